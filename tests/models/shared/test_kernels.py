import copy

import pytest
import torch
from transformers import RobertaConfig, RobertaModel

from modeling_discre.models.linker import encoder_linker
from modeling_discre.models.shared import kernels
from modeling_discre.models.shared.encoders import PRODUCTS, layer_states
from modeling_discre.phrases import bundled_encoder, phrase_vectors
from training.linker import low_rank

x86 = pytest.mark.skipif(not kernels.HAS_INT8, reason="these kernels are those of x86 processors")


def error(found, wanted):
    return float((found - wanted).norm() / wanted.norm())


@x86
def test_a_large_product_and_its_gradients_are_pytorchs_own(monkeypatch):
    monkeypatch.setattr(kernels, "HAS_ONEDNN", True)
    parts = [torch.randn(shape, requires_grad=True) for shape in ((2, 150, 200), (180, 200), (180,))]
    found, wanted = kernels.product(*parts), torch.nn.functional.linear(*parts)
    gradients = (torch.autograd.grad(result.square().sum(), parts) for result in (found, wanted))
    assert max(error(*pair) for pair in [(found.detach(), wanted.detach()), *zip(*gradients, strict=True)]) < 1e-5


@x86
@pytest.mark.parametrize("signs", [(1, 1), (-1, -1), (1, -1)])
def test_the_largest_integers_do_not_overflow(signs):
    weight, rows = torch.tensor(signs).float().repeat(16, 32), torch.ones(3, 64)
    rows[:, 0] = 0  # so that every other becomes the highest byte
    assert error(kernels.Int8Matrix(weight)(rows, torch.zeros(16)), rows @ weight.T) < 0.01


@x86
@pytest.mark.parametrize("skewed", [False, True])
def test_integers_bear_a_huge_dimension_and_a_row_is_alone(skewed):
    rows, weight, bias = torch.randn(80, 64), torch.randn(32, 64), torch.randn(32)
    rows[:, 5] *= 100
    weight[:, 5] /= 100
    rows = torch.nn.functional.gelu(rows) if skewed else rows
    layer = kernels.Int8Product(weight, bias, rows[40:])
    assert error(layer(rows), rows @ weight.T + bias) < 0.03
    assert torch.equal(layer(rows)[3:5], layer(rows[3:5]))


@pytest.fixture
def encoder():
    sizes = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "num_attention_heads": 2}
    return RobertaModel(RobertaConfig(vocab_size=50, initializer_range=0.2, **sizes)).eval()


def test_sequences_end_to_end_give_what_transformers_gives_for_a_padded_batch(encoder):
    ids, lengths = torch.randint(4, 50, (4, 9)), [9, 5, 5, 7]
    mask = torch.arange(9) < torch.tensor(lengths)[:, None]
    *_, found = layer_states(encoder_linker.module_layers(encoder), encoder.embeddings(input_ids=ids)[mask], lengths)
    torch.testing.assert_close(found, encoder(ids, mask).last_hidden_state[mask], atol=1e-5, rtol=1e-4)


@x86
def test_integers_follow_a_change_of_the_weights(encoder, monkeypatch):
    monkeypatch.setattr(encoder_linker, "HAS_INT8", True)
    monkeypatch.setattr(encoder_linker, "LEAST_INT8_WIDTH", 0)
    states = encoder_linker.sample_states(encoder)[:20]
    with torch.no_grad():
        for _ in range(2):
            layers = encoder_linker.integer_layers(encoder), encoder_linker.module_layers(encoder)
            assert 0 < error(*(list(layer_states(own, states, [20]))[-1] for own in layers)) < 0.06
            encoder.encoder.layer[0].output.dense.weight.neg_()


@x86
def test_an_adapter_gets_the_same_gradient_through_integers(encoder, monkeypatch):
    fixed, sample = encoder_linker.affine_layers(encoder), encoder_linker.sample_states(encoder)
    shapes = {name: getattr(fixed[0], name).weight.shape for name in PRODUCTS}
    factors = {
        name: (torch.randn(2, i) / 9, (torch.randn(o, 2) / 9).requires_grad_()) for name, (o, i) in shapes.items()
    }
    target, gradients = torch.randn(len(sample), 32), []
    monkeypatch.setattr(low_rank, "LEAST_INT8_WIDTH", 0)
    for integers in (True, False):
        monkeypatch.setattr(low_rank, "HAS_INT8", integers)
        *_, states = layer_states(low_rank.adapted_layers(fixed, sample, lambda _, name: factors[name]), sample, [128])
        gradients += torch.autograd.grad((states * target).sum(), factors["widen"][1])
    assert 0 < error(*gradients) < 0.1


def test_the_bundled_encoder_knows_what_phrases_mean():
    phrases = ["I can't sleep", "insomnia", "the price of petrol", "fuel costs", "\ud83d", "word " * 400]
    vectors = phrase_vectors(phrases)
    alike = vectors[:4] @ vectors[:4].T
    assert min(alike[0, 1], alike[2, 3]) > 0.5 > 0.2 > alike[:2, 2:].max()
    assert phrase_vectors(phrases[1:2]) == pytest.approx(vectors[1:2], abs=1e-5)


def test_an_encoder_that_has_run_can_be_copied():
    encoder = bundled_encoder()[0]
    ids = torch.tensor([[101, 2000, 102]])
    wanted, twin = encoder(ids, [6]), copy.deepcopy(encoder)
    assert torch.equal(twin(ids, [6]), wanted)
