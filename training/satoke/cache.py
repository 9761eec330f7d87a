"""Keeps finished work under a name made from everything that it depends on, so that nothing stale is ever read."""

import hashlib
import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import cached_assets_path
from safetensors.torch import load_file, save_file

from .recipe import SATokERecipe

FORMAT_VERSION = 1  # part of every name: raise it when a file's layout, or the way it is worked out, changes


def _tensor_digest(tensor: torch.Tensor) -> str:
    return hashlib.sha256(tensor.detach().cpu().contiguous().numpy().data).hexdigest()


def cache_path(recipe: SATokERecipe, kind: str, inputs: Any) -> Path:
    """`inputs` is any JSON, in which tensors may stand."""
    folder = Path(recipe.cache_dir) if recipe.cache_dir else cached_assets_path("discre", "satoke")
    folder.mkdir(parents=True, exist_ok=True)
    digest = hashlib.sha256(json.dumps(inputs, sort_keys=True, default=_tensor_digest).encode()).hexdigest()
    return folder / f"{kind}-v{FORMAT_VERSION}-{digest[:16]}"


def cached_json(path: Path, compute: Callable[[], Any]) -> Any:
    file, partial = path.with_suffix(".json"), path.with_suffix(".partial")
    if not file.exists():
        partial.write_text(json.dumps(compute()), encoding="utf-8")
        partial.replace(file)
    return json.loads(file.read_text(encoding="utf-8"))


def cached_tensors(path: Path, compute: Callable[[], dict[str, torch.Tensor]]) -> dict[str, torch.Tensor]:
    """`compute` may keep checkpoints in a folder at `path`, which goes once its result is safe."""
    file, partial = path.with_suffix(".safetensors"), path.with_suffix(".partial")
    if not file.exists():
        save_file({name: tensor.detach().cpu().contiguous() for name, tensor in compute().items()}, partial)
        partial.replace(file)
        shutil.rmtree(path, ignore_errors=True)
    return load_file(file)


def source_identity(name: str) -> list[Any]:
    """Stands for a model or file in a cache's inputs. What is on disk may change in place, so its times count."""
    path = Path(name.removeprefix("spacy:").removeprefix("hub:"))
    files = sorted(path.iterdir()) if path.is_dir() else [path] if path.exists() else []
    return [name, [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]]
