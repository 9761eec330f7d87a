"""Makes a trained checkpoint the package's default.

python -m training.publish.bundle runs/discre_default
"""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

from modeling_discre import DEFAULT_CHECKPOINT, DiscREModel, DiscREProcessor
from modeling_discre.train.facts import FACTS_FILE
from training.shared.commands import run_command

SIZE_LIMIT = 30_000_000


def bundle(checkpoint: Path, destination: Path) -> int:
    """Stores the base model in half precision, without its code, which the package has. Returns the size in bytes."""
    model = DiscREModel.from_pretrained(checkpoint)
    with tempfile.TemporaryDirectory() as scratch:
        # The config still says float32, so the weights load as that: a float16 LSTM is several times slower.
        model.save_pretrained(scratch, state_dict={name: weight.half() for name, weight in model.state_dict().items()})
        DiscREProcessor.from_pretrained(checkpoint).save_pretrained(scratch)
        for name, keys in {
            "config.json": ("auto_map", "custom_pipelines"),
            "processor_config.json": ("auto_map",),
        }.items():
            settings = json.loads(Path(scratch, name).read_text(encoding="utf-8"))
            kept = {key: value for key, value in settings.items() if key not in keys}
            Path(scratch, name).write_text(json.dumps(kept, indent=2) + "\n", encoding="utf-8")
        files = [file for file in Path(scratch).iterdir() if file.suffix != ".py"] + list(checkpoint.glob(FACTS_FILE))
        size = sum(file.stat().st_size for file in files)
        if size > SIZE_LIMIT:
            raise ValueError(
                f"{checkpoint} takes {size:,} bytes, and the limit is {SIZE_LIMIT:,}. Train a smaller model."
            )
        destination.mkdir(parents=True, exist_ok=True)
        for file in files:
            shutil.copyfile(file, destination / file.name)
    return size


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("-o", "--output", type=Path, default=DEFAULT_CHECKPOINT)
    arguments = parser.parse_args()
    print(f"Wrote {arguments.output}: {bundle(arguments.checkpoint, arguments.output) / 1e6:.1f} MB")


if __name__ == "__main__":
    run_command(main)
