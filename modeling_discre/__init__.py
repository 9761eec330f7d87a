"""Discourse relations from raw English text. Importing this registers the Auto classes and the pipeline task."""

from .loading import load_parser
from .models.configuration_discre import DiscREConfig
from .models.modeling_discre import DiscREForPreTraining, DiscREForSequenceClassification, DiscREModel
from .models.processing_discre import DiscREProcessor
from .registration import DEFAULT_CHECKPOINT, register

__all__ = [
    "DEFAULT_CHECKPOINT",
    "DiscREConfig",
    "DiscREForPreTraining",
    "DiscREForSequenceClassification",
    "DiscREModel",
    "DiscREProcessor",
    "load_parser",
]

register()
