"""Discourse relations from raw English text. Importing this registers the Auto classes and the pipeline task."""

from .loading import load_parser
from .models.configuration_discre import DiscREConfig
from .models.configuration_satoke import SATokEConfig
from .models.modeling_discre import DiscREForPreTraining, DiscREForSequenceClassification, DiscREModel
from .models.modeling_satoke import SATokEForSequenceClassification, SATokEModel
from .models.processing_discre import DiscREProcessor
from .models.processing_satoke import SATokEProcessor
from .registration import DEFAULT_CHECKPOINT, register

__all__ = [
    "DEFAULT_CHECKPOINT",
    "DiscREConfig",
    "DiscREForPreTraining",
    "DiscREForSequenceClassification",
    "DiscREModel",
    "DiscREProcessor",
    "SATokEConfig",
    "SATokEForSequenceClassification",
    "SATokEModel",
    "SATokEProcessor",
    "load_parser",
]

register()
