"""Loads the pipeline, with plain errors for a wrong checkpoint or device."""

from pathlib import Path

import torch
from safetensors import SafetensorError
from transformers import AutoConfig, AutoProcessor

from .models.pipeline import DiscourseRelationsPipeline
from .registration import DEFAULT_CHECKPOINT, TASK, RelationModel

_MODEL_TYPES = ("discre", "satoke")


def _checked_device(name: str | None) -> torch.device:
    try:
        device = torch.device(name or "cpu")
    except RuntimeError:
        raise ValueError(f"There is no device called {name!r}. Choose cpu, cuda, cuda:N or mps.") from None
    counts = {"cpu": lambda: 1, "cuda": torch.cuda.device_count, "mps": torch.mps.device_count}
    if device.type not in counts or (device.index or 0) >= counts[device.type]():
        raise ValueError(f"PyTorch finds no device {name} on this machine. Use cpu, or install a build made for it.")
    return device


def load_parser(model: str | Path | None = None, device: str | None = None) -> DiscourseRelationsPipeline:
    """The `discourse-relations` pipeline for a folder or Hub id; by default the bundled checkpoint, on the CPU."""
    name, chosen = str(model or DEFAULT_CHECKPOINT), _checked_device(device)
    path = Path(name).expanduser()
    if path.exists() or isinstance(model, Path) or name.startswith((".", "/", "~")) or name.count("/") != 1:
        if not (path / "config.json").is_file():
            raise OSError(f"{name} is not a checkpoint. Give a folder that holds config.json, or a Hub id OWNER/NAME.")
        name = str(path)
    config = AutoConfig.from_pretrained(name, trust_remote_code=False)
    if config.model_type not in _MODEL_TYPES:
        raise ValueError(f"{name} is a {config.model_type} model. Give a DiscRE or SATokE checkpoint.")
    try:
        network, processor = RelationModel.from_pretrained(name), AutoProcessor.from_pretrained(name)
    except SafetensorError as error:
        raise OSError(f"The weights in {name} are damaged ({error}). Copy or download the checkpoint again.") from None
    return DiscourseRelationsPipeline(model=network, processor=processor, task=TASK, device=chosen)
