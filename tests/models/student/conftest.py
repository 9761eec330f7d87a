import pytest
import torch

from modeling_discre import StudentConfig, StudentModel, StudentProcessor, load_parser
from modeling_discre.models.shared.vocabulary import Vocabulary
from tests.models.linker.test_network import STORY

SIZES = {"hidden_size": 8, "word_layers": 2, "unit_size": 8, "unit_layers": 1, "head_size": 8, "pointer_size": 2}
SIZES |= {"cause_size": 4, "judge_layers": [1]}
JUDGE = {"vocab_size": 110, "width": 8, "inner": 8, "depth": 1, "heads": 2, "positions": 64}


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory):
    """A tiny random student. Its weights are large, so that it finds units and links of every kind."""
    folder, processor = tmp_path_factory.mktemp("tiny_student"), StudentProcessor(Vocabulary(STORY.lower().split()))
    config = StudentConfig(vocab_size=len(processor.vocabulary), relation_threshold=0.05, judge_shape=JUDGE, **SIZES)
    model = StudentModel(config)
    torch.manual_seed(0)
    for weight in model.parameters():
        torch.nn.init.normal_(weight, std=0.7)
    for name, stored in model.judge.named_buffers():
        stored.random_(1, 100) if name.endswith(("integers", "word_pieces")) else stored.uniform_(0, 0.02)
    for part in (model, processor):
        part.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def parser(checkpoint):
    return load_parser(checkpoint)
