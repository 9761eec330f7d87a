"""How the command's time and memory grow with a corpus, and with one document.

python -m training.benchmarks.scale [--posts 100000 1000000] [--lengths 125000 1000000] [--texts FILE]
"""

import argparse
import csv
import json
import os
import platform
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Any

RESULTS_VERSION = 1
JOBS = {"parse": ["parse", "-o", "out.jsonl"], "embed": ["embed", "-o", "out.parquet"]}
# What each kind leaves out. Without spaces a link would run to the end of the document, and spare all the work.
DOCUMENT_KINDS = {
    "ordinary": r"(?!)",
    "no_spaces": r"(?i:https?:|www\.|pic\.twitter)\S*|\s",
    "no_punctuation": r"[^\w ]|_",
}

# A child's peak memory starts at its parent's, so the command is started from a process that holds nothing.
# Its processes share pages, so Linux's proportional sizes are added up. No sum is below the largest one's own peak.
_LAUNCHER = """
import contextlib, psutil, resource, sys, time
start, peak, command = time.perf_counter(), 0, psutil.Popen(sys.argv[1:])
while command.poll() is None:
    with contextlib.suppress(psutil.Error):
        sizes = [getattr(one.memory_full_info(), "pss", 0) for one in [command, *command.children(recursive=True)]]
        peak = max(peak, sum(sizes))
        command.wait(1)
largest = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(time.perf_counter() - start, max(peak, largest))
sys.exit(command.returncode)
"""


def measure(arguments: Sequence[str], folder: str) -> dict[str, Any]:
    """Runs `discre`. `seconds` is the whole process; `working_seconds` leaves out importing and loading the model."""
    command = [sys.executable, "-c", _LAUNCHER, sys.executable, "-m", "discre_cli", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    summary = re.search(r"^([\d,]+) texts?.* in ([\d,.]+) s", done.stderr, re.MULTILINE)
    if done.returncode or not summary:
        sys.exit(f"discre {' '.join(arguments)} failed with status {done.returncode}:\n{done.stderr}")
    seconds, peak = map(float, done.stdout.split())
    return {
        "texts": int(summary[1].replace(",", "")),
        "seconds": round(seconds, 2),
        "working_seconds": float(summary[2].replace(",", "")),
        "peak_memory_mb": round(peak / 1e6),
    }


def measure_corpus(texts: list[str], count: int, job: str, options: Sequence[str]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        with open(Path(folder, "posts.csv"), "w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(["id", "text"])
            writer.writerows(enumerate(islice(cycle(texts), count), 10**18))
        result = measure([*JOBS[job], "posts.csv", *options], folder)
    return {"job": job, **result, "texts_per_second": round(result["texts"] / max(result["working_seconds"], 0.01))}


def long_document(texts: list[str], kind: str, length: int) -> str:
    text = re.sub(DOCUMENT_KINDS[kind], "", " ".join(" ".join(texts[:length]).split()))
    return (text * (length // len(text) + 1))[:length]


def measure_document(texts: list[str], kind: str, length: int, options: Sequence[str]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "document.txt").write_text(long_document(texts, kind, length), encoding="utf-8")
        reading = ["document.txt", "--format", "document", "--max-chars", str(length)]
        result = measure([*JOBS["parse"], *reading, *options], folder)
    return {"kind": kind, "characters": length, **result}


def _read_texts(source: str | None) -> list[str]:
    if source:
        from modeling_discre.formats.posts import PostReader

        return [text for posts in PostReader(source) for text in posts.texts]
    import random

    from dataset_scripts.posts import read_posts

    texts = [post.text for post in read_posts()]
    random.Random(0).shuffle(texts)  # so that every size has the same mix of sources
    return texts


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--posts", type=int, nargs="*", default=[100_000, 1_000_000], help="sizes of the corpora")
    parser.add_argument("--jobs", nargs="*", choices=JOBS, default=list(JOBS))
    parser.add_argument("--lengths", type=int, nargs="*", default=[250_000, 500_000, 1_000_000], help="in characters")
    parser.add_argument("--kinds", nargs="*", choices=DOCUMENT_KINDS, default=list(DOCUMENT_KINDS))
    parser.add_argument("--texts", help="a file of posts, repeated as needed (default: the training pool)")
    parser.add_argument("--model", help="a checkpoint's folder (default: the bundled one)")
    parser.add_argument("--output", type=Path, default=Path(__file__).parents[2] / "model_cards/results/scale.json")
    arguments = parser.parse_args(argv)

    from modeling_discre import DEFAULT_CHECKPOINT
    from modeling_discre.runs.job import checkpoint_fingerprint

    texts = _read_texts(arguments.texts)
    options = ["--model", os.path.abspath(arguments.model)] if arguments.model else []
    results: dict[str, Any] = {
        "format_version": RESULTS_VERSION,
        "fingerprint": checkpoint_fingerprint(arguments.model or DEFAULT_CHECKPOINT),
        "machine": platform.machine(),
        "cores": len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count(),
        "source": Path(arguments.texts).name if arguments.texts else "the training pool",
        "distinct_texts": len(set(texts)),
        "mean_characters": round(sum(map(len, texts)) / len(texts), 1),
        "corpora": [],
        "documents": [],
    }

    def record(section: str, result: dict[str, Any]) -> None:
        print(json.dumps(result), flush=True)
        results[section].append(result)

    for kind in arguments.kinds:
        for length in arguments.lengths:
            record("documents", measure_document(texts, kind, length, options))
    for job in arguments.jobs:
        for count in arguments.posts:
            record("corpora", measure_corpus(texts, count, job, options))
    arguments.output.parent.mkdir(parents=True, exist_ok=True)
    arguments.output.write_text(json.dumps(results, indent=2) + "\n")


if __name__ == "__main__":
    main()
