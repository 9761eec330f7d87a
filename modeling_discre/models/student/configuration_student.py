"""The settings of the student: the small network behind `--model fast`."""

from typing import Any

from transformers import PreTrainedConfig

from ..links.configuration_links import FORMAT_VERSION, SENSES, NamesFeatures
from ..shared.capabilities import Capabilities
from ..shared.checkpoints import check_format_version


def inner_size(size: int) -> int:
    """The number of features inside a convolution of that width."""
    return size * 3 // 2


class StudentConfig(NamesFeatures, Capabilities, PreTrainedConfig):
    """Configures `StudentModel` and the classifier built on it.

    Args:
        senses: The leaves of the sense hierarchy, as dotted paths.
        vocab_size: The processor's words. The table has a row for each, and then the rows for spelling.
        hidden_size, word_layers, word_kernel: The width, number and span of the convolutions over words.
        unit_size, unit_layers, unit_kernel: The same for those over units.
        head_size, pointer_size: The widths of a link's state and of each of its pointers.
        reach: The most units between a link's anchor and either end of its arguments.
        cause_size, cause_reach: The width of the BiLSTM that reads around a causal link, and its words on each side.
        judge_shape: That of the sentence encoder that judges places with no signal. Without it, none is judged.
        judge_layers: Those of its layers that the judge reads, counted from 1.
        judge_reach: The words that it reads on each side; in a given pair, three times as many.
        judge_gate: The least score, by the convolutions, at which a place is judged.
        judge_share: The judge's share in a judged place's logits. The convolutions have the rest.
        judge_bias: Added to a judged place's log odds of a relation.
        least_likeness, likeness_weight: Where the cosine of a place's two sides is below the first, those log odds fall
            by the second times the gap.
        cut_threshold: The least probability at which a unit starts.
        relation_threshold: The least score at which a relation is reported.
        temperature: Divides the logits of the senses.
        implicit_bias: Added to the logits of each class's senses where there is no connective.
        doubt_limits: For a "text" and for a given "pair", the doubt above which `--model auto` has it read again.
        dropout: The rate on the words' vectors, on the units' and on the links'.
        finetuning_learning_rate: The rate that `discre train` starts from.
    """

    model_type = "discre_student"

    format_version: int = FORMAT_VERSION
    senses: list[str] | tuple[str, ...] = SENSES
    vocab_size: int = 44_000
    hidden_size: int = 128
    word_layers: int = 4
    word_kernel: int = 7
    unit_size: int = 192
    unit_layers: int = 2
    unit_kernel: int = 5
    head_size: int = 256
    pointer_size: int = 24
    reach: int = 6
    cause_size: int = 96
    cause_reach: int = 40
    judge_shape: Any = None
    judge_layers: list[int] | tuple[int, ...] = (2, 4, 6)
    judge_reach: int = 16
    judge_gate: float = 0.4
    judge_share: float = 0.3
    judge_bias: float = 0.75
    least_likeness: float = 0.22
    likeness_weight: float = 15.0
    cut_threshold: float = 0.5
    relation_threshold: float = 0.5
    temperature: float = 1.0
    implicit_bias: dict[str, float] | None = None
    doubt_limits: dict[str, float] | None = None
    dropout: float = 0.15
    finetuning_learning_rate: float = 1e-3

    def __post_init__(self, **kwargs: Any) -> None:
        check_format_version(self.format_version, FORMAT_VERSION, "This checkpoint")
        if not self.word_kernel % 2 or not self.unit_kernel % 2:
            raise ValueError("word_kernel and unit_kernel must be odd, so that each has a middle.")
        self.senses, self.judge_layers = list(self.senses), list(self.judge_layers)
        super().__post_init__(**kwargs)

    @property
    def is_small(self) -> bool:
        return True

    @property
    def state_size(self) -> int:
        """What words add to a text's vector: the means of their states and rows, then their features' maxima."""
        return 2 * self.hidden_size + self.word_layers * inner_size(self.hidden_size) + self.unit_size

    @property
    def message_maxima(self) -> list[bool]:
        maxima = self.state_size - 2 * self.hidden_size
        return [*super().message_maxima[:-maxima], *[True] * maxima]
