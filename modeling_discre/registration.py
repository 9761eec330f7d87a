"""Makes the models known to the Auto classes, and the task to `pipeline`."""

from pathlib import Path
from typing import Any

from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForPreTraining,
    AutoModelForSequenceClassification,
    AutoProcessor,
)
from transformers.pipelines import PIPELINE_REGISTRY

from .models.configuration_discre import DiscREConfig
from .models.configuration_satoke import SATokEConfig
from .models.modeling_discre import DiscREForPreTraining, DiscREForSequenceClassification, DiscREModel
from .models.modeling_satoke import SATokEForSequenceClassification, SATokEModel
from .models.pipeline import DiscourseRelationsPipeline
from .models.processing_discre import DiscREProcessor
from .models.processing_satoke import SATokEProcessor

TASK = "discourse-relations"
DEFAULT_CHECKPOINT = str(Path(__file__).with_name("pretrained"))


class RelationModel:
    """Loads a classifier's checkpoint with its head, and any other as a base model."""

    @staticmethod
    def from_pretrained(name: str, **kwargs: Any) -> Any:
        config = AutoConfig.from_pretrained(name, **kwargs)
        classifier = any(kind.endswith("ForSequenceClassification") for kind in config.architectures or ())
        auto_class = AutoModelForSequenceClassification if classifier else AutoModel
        return auto_class.from_pretrained(name, **kwargs)


def register() -> None:
    AutoConfig.register(DiscREConfig.model_type, DiscREConfig, exist_ok=True)
    AutoModel.register(DiscREConfig, DiscREModel, exist_ok=True)
    AutoModelForPreTraining.register(DiscREConfig, DiscREForPreTraining, exist_ok=True)
    AutoModelForSequenceClassification.register(DiscREConfig, DiscREForSequenceClassification, exist_ok=True)
    AutoProcessor.register(DiscREConfig, DiscREProcessor, exist_ok=True)
    AutoConfig.register(SATokEConfig.model_type, SATokEConfig, exist_ok=True)
    AutoModel.register(SATokEConfig, SATokEModel, exist_ok=True)
    AutoModelForSequenceClassification.register(SATokEConfig, SATokEForSequenceClassification, exist_ok=True)
    AutoProcessor.register(SATokEConfig, SATokEProcessor, exist_ok=True)
    PIPELINE_REGISTRY.register_pipeline(
        TASK, DiscourseRelationsPipeline, pt_model=RelationModel, default={"model": (DEFAULT_CHECKPOINT, None)}
    )
