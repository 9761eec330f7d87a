"""Discourse relations from raw English text. Importing this registers the Auto classes and the pipeline task."""

from typing import TYPE_CHECKING, Any

from .loading import load_parser
from .models.configuration_discre import DiscREConfig
from .models.configuration_linker import LinkerConfig
from .models.configuration_satoke import SATokEConfig
from .models.configuration_student import StudentConfig
from .models.modeling_discre import DiscREForPreTraining, DiscREForSequenceClassification, DiscREModel
from .models.modeling_linker import LinkerForSequenceClassification, LinkerModel
from .models.modeling_satoke import SATokEForSequenceClassification, SATokEModel
from .models.modeling_student import StudentForSequenceClassification, StudentModel
from .models.processing_discre import DiscREProcessor
from .models.processing_linker import LinkerProcessor
from .models.processing_satoke import SATokEProcessor
from .models.processing_student import StudentProcessor
from .registration import DEFAULT_CHECKPOINT, FAST_CHECKPOINT, register
from .train.collator import DiscRECollator

if TYPE_CHECKING:
    from .data import load_dataset
    from .train.finetuning import fine_tune
    from .vectorizer import DiscREVectorizer

__all__ = [
    "DEFAULT_CHECKPOINT",
    "FAST_CHECKPOINT",
    "DiscRECollator",
    "DiscREConfig",
    "DiscREForPreTraining",
    "DiscREForSequenceClassification",
    "DiscREModel",
    "DiscREProcessor",
    "DiscREVectorizer",
    "LinkerConfig",
    "LinkerForSequenceClassification",
    "LinkerModel",
    "LinkerProcessor",
    "SATokEConfig",
    "SATokEForSequenceClassification",
    "SATokEModel",
    "SATokEProcessor",
    "StudentConfig",
    "StudentForSequenceClassification",
    "StudentModel",
    "StudentProcessor",
    "fine_tune",
    "load_dataset",
    "load_parser",
]

register()


def __getattr__(name: str) -> Any:
    if name == "DiscREVectorizer":  # on demand, since scikit-learn is slow to import
        from .vectorizer import DiscREVectorizer

        return DiscREVectorizer
    if name == "load_dataset":  # and so is `datasets`
        from .data import load_dataset

        return load_dataset
    if name == "fine_tune":  # and `Trainer`
        from .train.finetuning import fine_tune

        return fine_tune
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
