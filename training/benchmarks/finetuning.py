"""How long `discre train` takes from the default model, from its start to its card.

python -m training.benchmarks.finetuning
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from modeling_discre import load_dataset
from training.shared.commands import run_command

from .speed import RESULTS, hardware


def sentence(results: Path) -> str:
    """The stored result, for the manual."""
    run = json.loads((results / "finetuning.json").read_bytes())
    return (
        f"From `fast`, the whole command took {run['processor_seconds']} seconds of one core for {run['rows']:,} "
        f"causality posts, and stopped\nafter {run['epochs']} epochs. {run['hardware']}."
    )


def children_seconds() -> float:
    """Of the processor, so that other programs don't count."""
    return os.times().children_user + os.times().children_system


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--rows", type=int, default=2000)
    options.add_argument("-o", "--output", type=Path, default=RESULTS.with_name("finetuning.json"))
    arguments = options.parse_args()
    rows = load_dataset("causal_explanations")["train"].shuffle(seed=0).take(arguments.rows)
    with tempfile.TemporaryDirectory() as folder:
        data = str(Path(folder, "rows.csv"))
        rows.select_columns(["text", "label"]).to_csv(data)
        command = [sys.executable, "-m", "discre_cli", "train", data, "-o", folder, "--device", "cpu"]
        began = children_seconds()
        done = subprocess.run(command, env=os.environ | {"OMP_NUM_THREADS": "1"}, capture_output=True, check=True)
    results = {
        "format_version": 1,
        "hardware": hardware(),
        "rows": len(rows),
        "epochs": done.stderr.count(b"Epoch "),
        "processor_seconds": round(children_seconds() - began),
    }
    arguments.output.write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")
    print(json.dumps(results, indent=1))


if __name__ == "__main__":
    run_command(main)
