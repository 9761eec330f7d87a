"""Copies a trained DiscRE or SATokE checkpoint into the package, as its `fast` or its `satoke` model.

python -m training.publish.bundle runs/discre_default
"""

import argparse
import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

import torch

from modeling_discre.loading import BUNDLED, load_parser
from modeling_discre.train.facts import FACTS_FILE
from training.shared.commands import run_command

SIZE_LIMIT = 30_000_000
SATOKE_SIZE_LIMIT = 15_000_000


def _halved(model: Any) -> dict[str, torch.Tensor]:
    """Of SATokE only the word vectors: rounding its relation tensor would change how each sentence is fitted."""
    whole = model.config.model_type == "discre"
    return {name: w.half() if whole or "word_vectors" in name else w for name, w in model.state_dict().items()}


def bundle(checkpoint: Path, destination: Path | None = None) -> int:
    """Stores a model in half precision, without its code, which the package has. Returns the size in bytes."""
    parser = load_parser(checkpoint)
    model, kind = parser.model, parser.model.config.model_type
    if kind not in ("discre", "satoke"):
        raise ValueError(f"{checkpoint} is a {kind} model. Give a DiscRE or SATokE checkpoint.")
    name, limit = ("fast", SIZE_LIMIT) if kind == "discre" else ("satoke", SATOKE_SIZE_LIMIT)
    destination = destination or BUNDLED[name]
    with tempfile.TemporaryDirectory() as scratch:
        # The config still says float32, so the weights load as that: a float16 LSTM is several times slower.
        model.save_pretrained(scratch, state_dict=_halved(model))
        parser.processor.save_pretrained(scratch)
        for name, keys in {
            "config.json": ("auto_map", "custom_pipelines"),
            "processor_config.json": ("auto_map",),
        }.items():
            settings = json.loads(Path(scratch, name).read_text(encoding="utf-8"))
            kept = {key: value for key, value in settings.items() if key not in keys}
            Path(scratch, name).write_text(json.dumps(kept, indent=2) + "\n", encoding="utf-8")
        for file in Path(scratch).glob("tokenizer.json"):  # its indentation alone takes half a megabyte
            parser.processor.tokenizer.backend_tokenizer.save(str(file), pretty=False)
        files = [file for file in Path(scratch).iterdir() if file.suffix != ".py"] + list(checkpoint.glob(FACTS_FILE))
        size = sum(file.stat().st_size for file in files)
        if size > limit:
            raise ValueError(f"{checkpoint} takes {size:,} bytes, and the limit is {limit:,}. Train a smaller model.")
        destination.mkdir(parents=True, exist_ok=True)
        for file in files:
            shutil.copyfile(file, destination / file.name)
    return size


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("-o", "--output", type=Path, help="by default, that model's folder in the package")
    arguments = parser.parse_args()
    print(f"Bundled {arguments.checkpoint}: {bundle(arguments.checkpoint, arguments.output) / 1e6:.1f} MB")


if __name__ == "__main__":
    run_command(main)
