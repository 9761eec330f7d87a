"""Mean token vectors of a frozen Hub encoder, cached by text, so that each text costs one pass ever."""

import hashlib
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import torch
from huggingface_hub import cached_assets_path
from tqdm.auto import tqdm
from transformers import AutoModel, AutoTokenizer

BATCH_SIZE = 32


def mean_token_vectors(model: Any, tokenizer: Any, texts: Sequence[str]) -> np.ndarray:
    """One batch: the mean of the last layer over each text's tokens, up to the encoder's length limit."""
    batch = tokenizer(list(texts), padding=True, truncation=True, return_tensors="pt").to(model.device)
    with torch.inference_mode():
        states = model(**batch).last_hidden_state
    mask = batch["attention_mask"].unsqueeze(-1)
    return ((states * mask).sum(1) / mask.sum(1)).float().cpu().numpy()


def _cache_file(encoder: str) -> Path:
    """A local encoder may be retrained in place, so its files' sizes and times are part of its name."""
    files = sorted(Path(encoder).iterdir()) if Path(encoder).is_dir() else []
    identity = repr([encoder, [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]])
    name = f"{Path(encoder).name}-{hashlib.sha1(identity.encode()).hexdigest()[:8]}.v1.sqlite"
    return cached_assets_path("discre", "features") / name


def encoder_features(encoder: str, texts: Sequence[str]) -> np.ndarray:
    """[texts, hidden size]. An interrupted call keeps the batches that it finished."""
    keys = [hashlib.sha1(text.encode("utf-8", "surrogatepass")).digest() for text in texts]
    with closing(sqlite3.connect(_cache_file(encoder), timeout=600)) as cache:
        cache.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
        known = {key for (key,) in cache.execute("SELECT key FROM vectors")}
        missing = [(key, text) for key, text in dict(zip(keys, texts, strict=True)).items() if key not in known]
        if missing:
            tokenizer = AutoTokenizer.from_pretrained(encoder)
            model = AutoModel.from_pretrained(encoder).to("cuda" if torch.cuda.is_available() else "cpu")
            missing.sort(key=lambda item: len(tokenizer.tokenize(item[1])))
            for start in tqdm(range(0, len(missing), BATCH_SIZE), desc=encoder, unit="batch"):
                batch_keys, batch = zip(*missing[start : start + BATCH_SIZE], strict=True)
                vectors = mean_token_vectors(model, tokenizer, batch).astype(np.float16)
                with cache:
                    cache.executemany(
                        "INSERT OR REPLACE INTO vectors VALUES (?, ?)",
                        zip(batch_keys, (vector.tobytes() for vector in vectors), strict=True),
                    )
        rows = [cache.execute("SELECT vector FROM vectors WHERE key = ?", (key,)).fetchone()[0] for key in keys]
    return np.stack([np.frombuffer(row, np.float16) for row in rows]).astype(np.float32)
