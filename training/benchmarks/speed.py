"""Posts a second from raw text: the default model and `accurate` beside bert-base and MiniLM-L6, in one run.

python -m training.benchmarks.speed [--model FOLDER] [--threads 2] [--accurate float32 bfloat16]
"""

import argparse
import json
import platform
import random
import re
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModel, AutoTokenizer

from modeling_discre.data.posts import EVALUATION_TWEETS
from modeling_discre.data.sources import fetch
from modeling_discre.loading import checkpoint_path, load_parser
from modeling_discre.runs.job import checkpoint_fingerprint
from training.shared.commands import run_command
from training.shared.encoder_features import BATCH_SIZE, mean_token_vectors

PEERS = {"bert-base": "google-bert/bert-base-uncased", "MiniLM-L6": "sentence-transformers/all-MiniLM-L6-v2"}
RESULTS = Path(__file__).parents[2] / "model_cards" / "results" / "speed.json"


def peer(name: str) -> Callable[[list[str]], object]:
    """A Hub encoder as it is best used: in batches, sorted by length."""
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)

    def embed(texts: list[str]) -> object:
        lengths = [len(ids) for ids in tokenizer(texts)["input_ids"]]
        texts = [text for _, text in sorted(zip(lengths, texts, strict=True))]
        return [
            mean_token_vectors(model, tokenizer, texts[i : i + BATCH_SIZE]) for i in range(0, len(texts), BATCH_SIZE)
        ]

    return embed


def profile(embed: Callable[[list[str]], object], texts: list[str]) -> dict[str, float]:
    """The shares of one call's time, on one thread."""
    torch.set_num_threads(1)
    with torch.profiler.profile() as profiler:
        began = time.perf_counter()
        embed(texts)
        microseconds = (time.perf_counter() - began) * 1e6
    events = profiler.key_averages()
    lstm = sum(event.cpu_time_total for event in events if event.key == "aten::lstm") / microseconds
    tensors = sum(event.self_cpu_time_total for event in events) / microseconds
    shares = {"LSTM kernels": lstm, "Other tensor operations": tensors - lstm, "Python and NumPy": 1 - tensors}
    return {part: round(share, 2) for part, share in shares.items()}


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return f"{found[1] if found else platform.machine()} ({torch.backends.cpu.get_cpu_capability()})"


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--model", help="by default the bundled checkpoint")
    precisions: dict[str, Any] = {"nargs": "*", "choices": ("float32", "bfloat16"), "default": ["float32"]}
    options.add_argument("--accurate", **precisions, help="the precisions to time it in; none leaves it out")
    options.add_argument("--threads", type=int, default=2)
    options.add_argument("--posts", type=int, default=600, help="in each round")
    options.add_argument("--rounds", type=int, default=3)
    options.add_argument("-o", "--output", type=Path, default=RESULTS)
    arguments = options.parse_args()
    torch.set_num_threads(arguments.threads)

    # Each round has tweets of its own, so that no cache has seen them. The first warms up, and isn't timed.
    tweets = [line for path in EVALUATION_TWEETS for line in fetch("tweeteval", path).read_text("utf-8").splitlines()]
    size = arguments.posts
    sample = random.Random(0).sample(tweets, size * (arguments.rounds + 2))
    warm_up, profiled, *rounds = (sample[start : start + size] for start in range(0, len(sample), size))
    models = {"DiscRE": load_parser(arguments.model).embed, **{label: peer(name) for label, name in PEERS.items()}}
    for dtype in arguments.accurate:  # to relations, which is more work than to vectors
        models["accurate" if dtype == "float32" else f"accurate in {dtype}"] = load_parser("accurate", dtype=dtype)
    rates: dict[str, list[float]] = {label: [] for label in models}
    for label, embed in models.items():
        embed(warm_up if label in ("DiscRE", "MiniLM-L6") else warm_up[:BATCH_SIZE])
    for texts in rounds:
        for label, embed in models.items():
            began = time.perf_counter()
            embed(texts)
            rates[label].append(len(texts) / (time.perf_counter() - began))

    medians = {label: round(statistics.median(values), 1) for label, values in rates.items()}
    results = {
        "format_version": 1,
        "fingerprint": checkpoint_fingerprint(checkpoint_path(arguments.model)),
        "accurate_fingerprint": checkpoint_fingerprint(checkpoint_path("accurate")) if arguments.accurate else None,
        "hardware": hardware(),
        "threads": arguments.threads,
        "posts": len(rounds[0]),
        "rounds": {label: [round(rate, 1) for rate in values] for label, values in rates.items()},
        "posts_per_second": medians,
        "profile": profile(models["DiscRE"], profiled),
    }
    arguments.output.write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")
    for label, rate in medians.items():
        print(f"{label:20} {rate:8.1f} posts a second, {rate / medians['bert-base']:.2f} times bert-base")


if __name__ == "__main__":
    run_command(main)
