"""What the linker and its student share above their networks: the output, its calibration, and its decoding."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, islice
from typing import Any, NamedTuple

import torch
from transformers.utils import ModelOutput

from ..shared.documents import RelationPrediction
from ..shared.senses import sense_levels
from .decoding import NOT_CAUSAL, read_structure
from .tags import CONTINUES


@dataclass
class LinkerOutput(ModelOutput):
    """Tensors over links are [texts, most links, ...], and zero where `relation_mask` is false.

    A link is a connective, or a proposed cut at which there may be an implicit relation.
    """

    # [texts, 1, dimension]: the message vectors. `feature-extraction` returns the first field, for users to pool.
    text_features: torch.Tensor | None = None
    sense_logits: torch.Tensor | None = None  # of `config.senses`, before calibration
    related: torch.Tensor | None = None  # P(there is a relation)
    signalled: torch.Tensor | None = None  # P(a connective signals it)
    relation_mask: torch.Tensor | None = None
    # What signals the link (0 for nothing), then positions in `input_ids`: the signal's first and last token, and
    # the head, first and last token of Arg1 and of Arg2.
    link_ids: torch.Tensor | None = None
    unit_starts: torch.Tensor | None = None  # [texts, tokens]
    relation_embeddings: torch.Tensor | None = None  # each level's probabilities, then the link's state
    message_embeddings: torch.Tensor | None = None  # [texts, dimension]
    hidden_states: tuple[torch.Tensor, ...] | None = None  # those that the heads read, each [texts, tokens, size]
    claim_logits: torch.Tensor | None = None  # of asserted, reported, questioned and denied; for causal links


class Links(NamedTuple):
    """A row for each link, in any order."""

    texts: torch.Tensor
    ids: torch.Tensor
    logits: torch.Tensor
    related: torch.Tensor
    signalled: torch.Tensor
    states: torch.Tensor
    claims: torch.Tensor  # logits

    def select(self, rows: torch.Tensor) -> "Links":
        return Links(*(column.index_select(0, rows) for column in self))


class _Hierarchy(NamedTuple):
    bias: torch.Tensor  # of each sense, where there is no signal
    under: torch.Tensor  # [senses, the labels of every level]
    sizes: list[int]  # of the levels
    causal: int  # the place of Contingency in the first


@cache
def _hierarchy(senses: tuple[str, ...], biases: tuple[tuple[str, float], ...]) -> _Hierarchy:
    levels = sense_levels(senses)
    under = [[f"{sense}.".startswith(f"{label}.") for level in levels for label in level] for sense in senses]
    bias = [dict(biases).get(sense.split(".")[0], 0) for sense in senses]
    causal = levels[0].index("Contingency") if "Contingency" in levels[0] else -1
    with torch.inference_mode(False):  # training may use them later
        return _Hierarchy(torch.tensor(bias).float(), torch.tensor(under).float(), list(map(len, levels)), causal)


def _filled(counts: torch.Tensor) -> torch.Tensor:
    """[texts, most]: which places of a padded tensor are in use."""
    return torch.arange(int(counts.max()), device=counts.device) < counts[:, None]


def _padded(rows: torch.Tensor, filled: torch.Tensor) -> torch.Tensor:
    places = filled.flatten().nonzero()[:, 0]
    return rows.new_zeros(filled.numel(), *rows.shape[1:]).index_copy_(0, places, rows).unflatten(0, filled.shape)


def _by_text(rows: torch.Tensor, counts: torch.Tensor) -> list[list[Any]]:
    values = iter(rows.tolist())
    return [list(islice(values, count)) for count in counts.tolist()]


def _in_order(links: Links, width: int) -> Links:
    """By text, and then by anchor."""
    if len(links.texts) < 2:
        return links
    return links.select(((links.texts * width + links.ids[:, 1]) * CONTINUES + links.ids[:, 0]).argsort())


class ReadsLinks:
    """For a model whose `forward` returns what `gathered` makes."""

    config: Any
    __call__: Any

    def _hierarchy(self) -> _Hierarchy:
        return _hierarchy(tuple(self.config.senses), tuple((self.config.implicit_bias or {}).items()))

    def sense_probabilities(self, sense_logits: torch.Tensor, signalled: torch.Tensor) -> torch.Tensor:
        """Calibrated, for `config.senses`."""
        bias = self._hierarchy().bias.to(sense_logits)
        return torch.addcmul(sense_logits / self.config.temperature, 1 - signalled[..., None], bias).softmax(-1)

    def level_probabilities(self, sense_logits: torch.Tensor, signalled: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """Each level's calibrated probabilities. A label's is the sum of those of the senses under it."""
        hierarchy, senses = self._hierarchy(), self.sense_probabilities(sense_logits, signalled)
        return (senses @ hierarchy.under.to(senses)).split_with_sizes(hierarchy.sizes, -1)

    def is_causal(self, classes: torch.Tensor) -> torch.Tensor:
        """Whether each link's likeliest class is Contingency, from the probabilities of the first level."""
        return classes.argmax(-1) == self._hierarchy().causal

    def _relation_vectors(self, links: Links) -> torch.Tensor:
        return torch.cat([*self.level_probabilities(links.logits, links.signalled), links.states], -1)

    def message_vectors(self, links: Links, words: torch.Tensor) -> torch.Tensor:
        """`words` is the part of each text's vector that comes from them."""
        present = self._relation_vectors(links) * links.related[:, None]
        totals = present.new_zeros(len(words), present.shape[1]).index_add(0, links.texts, present)
        counts = present.new_zeros(len(words)).index_add(0, links.texts, links.related.to(present.dtype))
        senses = present[:, : -links.states.shape[1]]
        highest = senses.new_zeros(len(words), senses.shape[1]).scatter_reduce(
            0, links.texts[:, None].expand_as(senses), senses, "amax"
        )
        return torch.cat([totals / counts[:, None].clamp(min=1), highest, words], -1)

    def gathered(
        self, links: Links, unit_starts: torch.Tensor, messages: torch.Tensor, hidden: tuple[torch.Tensor, ...] | None
    ) -> LinkerOutput:
        """Each text's links in the order of their anchors."""
        links = _in_order(links, unit_starts.shape[1])
        filled = _filled(torch.bincount(links.texts, minlength=len(messages)))
        return LinkerOutput(
            text_features=messages[:, None],
            sense_logits=_padded(links.logits, filled),
            related=_padded(links.related, filled),
            signalled=_padded(links.signalled, filled),
            relation_mask=filled,
            link_ids=_padded(links.ids, filled),
            unit_starts=unit_starts,
            relation_embeddings=_padded(self._relation_vectors(links), filled),
            message_embeddings=messages,
            hidden_states=hidden,
            claim_logits=_padded(links.claims, filled) if self.config.reads_causes else None,
        )

    def links_of(self, output: Any) -> Links:
        """What `gathered` was given."""
        mask, labels = output.relation_mask, sum(self._hierarchy().sizes)
        claims = output.sense_logits[..., :0] if output.claim_logits is None else output.claim_logits
        parts = output.link_ids, output.sense_logits, output.related, output.signalled
        return Links(
            mask.nonzero()[:, 0], *(p[mask] for p in (*parts, output.relation_embeddings[..., labels:], claims))
        )

    def link_rows(self, links: Links, classes: torch.Tensor, texts: int) -> list[list[list[int]]]:
        """Each text's rows for `read_structure`, from links in their order."""
        rows = links.ids
        if self.config.reads_causes:
            rows = torch.cat([rows, links.claims.argmax(-1).where(self.is_causal(classes), NOT_CAUSAL)[:, None]], 1)
        return _by_text(rows, torch.bincount(links.texts, minlength=texts))

    def parse(self, documents: Sequence[Any], **inputs: Any) -> RelationPrediction:
        """What the pipeline reads."""
        return self.as_prediction(documents, self(**inputs))

    def parse_for_messages(self, documents: Sequence[Any], **inputs: Any) -> RelationPrediction:
        """The message vectors alone, which need no decoding."""
        output = self(**inputs)
        return RelationPrediction(self.config.levels, [], output.relation_embeddings[:, :0], output.message_embeddings)

    def as_prediction(self, documents: Sequence[Any], output: Any) -> RelationPrediction:
        return self.predicted(documents, self.links_of(output), output.unit_starts, output.message_embeddings)

    def predicted(
        self, documents: Sequence[Any], links: Links, unit_starts: torch.Tensor, messages: torch.Tensor
    ) -> RelationPrediction:
        """Turns positions into spans. Links whose arguments can't be told apart are left out."""
        links = _in_order(links, unit_starts.shape[1])
        levels = self.level_probabilities(links.logits, links.signalled)
        cuts = _by_text(unit_starts.nonzero()[:, 1], unit_starts.sum(1))
        rows = self.link_rows(links, levels[0], len(documents))
        structures, kept = zip(*map(read_structure, documents, cuts, rows), strict=True)
        firsts = accumulate(map(len, rows), initial=0)
        places = links.texts.new_tensor([first + i for first, own in zip(firsts, kept, strict=False) for i in own])
        columns = torch.cat([*levels, links.states, links.related[:, None]], 1).index_select(0, places)
        padded = _padded(columns, _filled(places.new_tensor(list(map(len, kept)))))
        *probabilities, _, related = padded.split_with_sizes([*self._hierarchy().sizes, links.states.shape[1], 1], -1)
        return RelationPrediction(
            levels=self.config.levels,
            probabilities=probabilities,
            relation_embeddings=padded[..., :-1],
            message_embeddings=messages,
            related=related[..., 0],
            threshold=self.config.relation_threshold,
            structures=list(structures),
            weighs_signals=self.config.reads_causes,
        )
