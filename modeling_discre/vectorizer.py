"""DiscRE's vectors as a scikit-learn transformer."""

from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import validate_data

from .loading import load_parser
from .runs.job import checkpoint_fingerprint


class DiscREVectorizer(TransformerMixin, BaseEstimator):
    """Turns each text, or each `(arg1, arg2)` pair, into its message vector.

    It takes a list or a column of texts or pairs, or a table with one column (texts) or two (pairs). It learns
    nothing: `fit` only notes the checkpoint's fingerprint, so that a saved pipeline refuses another checkpoint's
    vectors, and a table's columns, so that it refuses them in another order. A pickle holds no weights.

    >>> make_pipeline(DiscREVectorizer(), StandardScaler(), LinearSVC(C=0.001)).fit(texts, labels)

    Args:
        model: `fast` (the default), another bundled model, a checkpoint's folder or a Hub id.
        device: cpu, cuda, cuda:N or mps; by default the CPU.
    """

    def __init__(self, model: str | Path | None = None, device: str | None = None) -> None:
        self.model = model
        self.device = device

    def fit(self, X: Any, y: Any = None) -> "DiscREVectorizer":
        """Loads the checkpoint, and records it in `fingerprint_` and a table's columns in `feature_names_in_`."""
        for name in ("_loaded", "feature_names_in_", "n_features_in_"):
            self.__dict__.pop(name, None)
        if _is_table(X):
            validate_data(self, X, skip_check_array=True)
        self.fingerprint_ = self._load()[1]
        return self

    def transform(self, X: Any) -> np.ndarray:
        """float32 [texts, dimension]."""
        if _is_table(X) and hasattr(self, "n_features_in_"):
            validate_data(self, X, reset=False, skip_check_array=True)
        parser, fingerprint = self._load()
        if fingerprint != getattr(self, "fingerprint_", fingerprint):
            raise ValueError(
                f"This vectorizer was fitted with the checkpoint {self.fingerprint_}, and "
                f"{self.model or 'the bundled one'} is {fingerprint}. Their vectors don't mix: fit the pipeline "
                "again, or set `model` to the earlier checkpoint."
            )
        return parser.embed(_samples(X))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """A name for each dimension. Those that are a sense's probability are named after the sense."""
        if input_features is not None and list(input_features) != list(
            vars(self).get("feature_names_in_", input_features)
        ):
            raise ValueError(f"input_features is not equal to feature_names_in_, which is {self.feature_names_in_}.")
        parser = self._load()[0]
        names = getattr(parser.model.config, "message_feature_names", None)
        return np.array(names or [f"dimension_{i}" for i in range(parser.embed([]).shape[1])], dtype=object)

    def _load(self) -> tuple[Any, str]:
        settings = self.model, self.device
        if vars(self).get("_loaded", [None])[0] != settings:
            parser = load_parser(*settings)
            self._loaded = settings, parser, checkpoint_fingerprint(parser.model.name_or_path)
        return self._loaded[1:]

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_loaded"}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.transformer_tags.preserves_dtype = []
        return tags


def _is_table(X: Any) -> bool:
    return len(getattr(X, "shape", ())) == 2


def _samples(X: Any) -> list[Any]:
    if isinstance(X, str | bytes | dict):
        raise ValueError(f"Give a list of texts, not one {type(X).__name__}: transform([text]).")
    if not _is_table(X):
        return list(X)
    if X.shape[1] not in (1, 2):
        raise ValueError(f"The table has {X.shape[1]} columns. Give one of texts, or two of arguments.")
    return [row[0] if len(row) == 1 else tuple(row) for row in np.asarray(X, dtype=object)]
