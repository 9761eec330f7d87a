"""The linker's adapter while it learns: starting one, going on from a saved one, and saving it with its heads."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import nn
from transformers import AutoConfig, AutoModel
from transformers.utils import PROCESSOR_NAME, SAFE_WEIGHTS_NAME, cached_file

from modeling_discre import LinkerConfig, LinkerModel, LinkerProcessor
from modeling_discre.models.linker.adapter_linker import TOKENIZER_FILE, sha256
from modeling_discre.models.linker.encoder_linker import affine_layers, linear_modules, sample_states
from modeling_discre.models.linker.tokenization_linker import social_tokenizer, vocabulary_roles
from modeling_discre.models.shared.encoders import PRODUCTS

from .low_rank import LowRank, adapted_layers


def fresh_linker(encoder: str, scale: float, **settings: object) -> tuple[LinkerModel, LinkerProcessor]:
    """The encoder's weights under new heads. The config records the files that an adapter will need."""
    files = {name: cached_file(encoder, name) for name in (SAFE_WEIGHTS_NAME, TOKENIZER_FILE)}
    processor = LinkerProcessor(social_tokenizer(files[TOKENIZER_FILE]))
    adapter = {"encoder": encoder, "sha256": {name: sha256(path) for name, path in files.items()}, "scale": scale}
    if not Path(encoder).is_dir():
        adapter["revision"] = Path(files[SAFE_WEIGHTS_NAME]).parent.name  # the cache has a folder for each commit
    if (snapshot := Path(files[SAFE_WEIGHTS_NAME]).parent).parent.name == "snapshots":  # of the Hub's cache
        adapter["revision"] = snapshot.name
    # Dropout inside the encoder would take a third of the time on a CPU.
    plain = AutoConfig.from_pretrained(encoder, hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0)
    marker = processor.tokenizer.mask_token_id
    model = LinkerModel(LinkerConfig(encoder_config=plain, marker_id=marker, adapter=adapter, **settings))
    model.encoder = AutoModel.from_pretrained(encoder, config=plain, add_pooling_layer=False)
    model.encoder.requires_grad_(False)
    model.token_roles.copy_(torch.tensor(vocabulary_roles(processor.tokenizer)))
    return model, processor


class Adapter(nn.Module):
    """An update of each linear module above the `fixed` layers. The model then reads through it."""

    def __init__(self, model: LinkerModel, fixed: int, rank: int, scale: float) -> None:
        super().__init__()
        names = {module: name for name, module in model.named_modules()}
        self.scale, self.names, self.updates = scale, [], nn.ModuleList()
        self.groups: dict[tuple[int, str], list[LowRank]] = {}
        for number, layer in list(enumerate(model.encoder.encoder.layer))[fixed:]:
            for product, modules in zip(PRODUCTS, linear_modules(layer), strict=True):
                self.groups[number, product] = [LowRank(m.out_features, m.in_features, rank) for m in modules]
                self.updates.extend(self.groups[number, product])
                self.names += [names[module] for module in modules]
        for update in self.updates:
            nn.init.zeros_(update.get_parameter("up.weight"))
        self.to(model.device)
        layers = adapted_layers(affine_layers(model.encoder), sample_states(model.encoder), self._factors)
        model.encoder_layers = lambda: layers  # type: ignore[method-assign]

    def _factors(self, layer: int, product: str) -> tuple[torch.Tensor, torch.Tensor] | None:
        if not (updates := self.groups.get((layer, product))):
            return None
        down = torch.cat([update.down.weight for update in updates])
        return self.scale * down, torch.block_diag(*(update.up.weight for update in updates))

    def named_weights(self) -> Iterator[tuple[str, torch.Tensor]]:
        """As PEFT names them."""
        for name, update in zip(self.names, self.updates, strict=True):
            yield f"{name}.lora_A.weight", update.get_parameter("down.weight")
            yield f"{name}.lora_B.weight", update.get_parameter("up.weight")


def _own_weights(model: LinkerModel, adapter: Adapter) -> dict[str, torch.Tensor]:
    heads = {name: weight for name, weight in model.state_dict().items() if not name.startswith("encoder.")}
    return heads | dict(adapter.named_weights())


@torch.no_grad()
def start_from(folder: str, model: LinkerModel, adapter: Adapter, share: float = 1.0) -> set[str]:
    """Moves the weights that `share` of the way to a saved adapter's, and names the model's parts that it had.

    A head or a sense that it lacks stays as it is, and so does the first pass if it read other layers.
    """
    saved, config = load_file(Path(folder, SAFE_WEIGHTS_NAME)), LinkerConfig.from_pretrained(folder)
    if not config.adapter or config.adapter["sha256"] != model.config.adapter["sha256"]:
        raise ValueError(
            f"{folder} is not an adapter over {model.config.adapter['encoder']}. Give another --init_from."
        )
    if config.cut_layers != model.config.cut_layers:
        saved = {name: weight for name, weight in saved.items() if not name.startswith("cutter.")}
    senses: Any = [model.config.senses.index(sense) for sense in config.senses]
    for name, weight in _own_weights(model, adapter).items():
        if name in saved:
            rows = senses if name.startswith("heads.sense.") else ...
            weight[rows] = weight[rows].lerp(saved[name].to(weight), share)
    return {name.partition(".")[0] for name in saved}


def save_adapter(model: LinkerModel, adapter: Adapter, processor: LinkerProcessor, folder: str | Path) -> None:
    """Everything but the encoder's own weights and tokenizer, in half precision."""
    weights = {name: weight.detach().cpu().half().contiguous() for name, weight in _own_weights(model, adapter).items()}
    Path(folder).mkdir(parents=True, exist_ok=True)
    save_file(weights, Path(folder, SAFE_WEIGHTS_NAME), metadata={"format": "pt"})
    model.config.architectures, model.config.dtype = [type(model).__name__], torch.float32
    model.config.encoder_config.dtype, model.config.encoder_config.name_or_path = torch.float32, ""
    model.config.save_pretrained(folder)
    settings = {name: value for name, value in processor.to_dict().items() if name != "auto_map"}
    text = json.dumps({**settings, "has_tokenizer": False}, indent=2)
    Path(folder, PROCESSOR_NAME).write_text(text + "\n", encoding="utf-8")
