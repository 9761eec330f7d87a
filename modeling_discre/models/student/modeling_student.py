"""The student: a small network that gives what the linker gives, in one pass.

Convolutions over the words find the units and the connectives. Convolutions over the units then give each connective,
and each place where two units meet, pointers to its arguments and a sense. A judge weighs the places that have no
signal by their meaning, and a causal link's words are read again for its exact spans and its claim.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import nn
from transformers import PreTrainedModel

from ..links.linking import LinkerOutput, Links, ReadsLinks
from ..links.roles import MARKER, MUST_CUT
from ..links.spans import best_spans
from ..links.tags import CONNECTIVE, CONTINUES, EDGES, OUTSIDE, POINTERS
from ..shared.checkpoints import SavesCode
from ..shared.classifier_head import ClassifiesVectors
from ..shared.documents import RelationPrediction
from ..shared.recurrent import dropout, reduce_runs
from ..shared.vocabulary import EMPTY, SPECIAL_WORDS, SPELLING_ROWS
from .causes_student import CauseReader
from .configuration_student import StudentConfig
from .judge_student import Judge, Opinions, judged_places
from .layers_student import HEADS, Convolutions, Encoded, StudentHeads, Units, highest
from .tagged_student import Tagged, no_links, pointed_words, tagged_links

_EDGE_COLUMNS = [3 + pointer for pointer in EDGES]  # of `Links.ids`
# What a caller wants: vectors too, or only records, or only those of the links with a signal.
VECTORS, RECORDS, EXPLICIT = "vectors", "records", "explicit"


class StudentPreTrainedModel(SavesCode, PreTrainedModel):
    config_class = StudentConfig
    base_model_prefix = "student"
    _keys_to_ignore_on_load_unexpected = [r"^classifier\."]
    auto_map = {
        "AutoConfig": "configuration_student.StudentConfig",
        "AutoModel": "modeling_student.StudentModel",
        "AutoModelForSequenceClassification": "modeling_student.StudentForSequenceClassification",
        "AutoProcessor": "processing_student.StudentProcessor",
    }


class StudentModel(ReadsLinks, StudentPreTrainedModel):
    """Finds each text's units and links, and gives each link its senses and its vector, and each text a vector."""

    def __init__(self, config: StudentConfig) -> None:
        super().__init__(config)
        self.table = nn.Embedding(config.vocab_size + SPELLING_ROWS, config.hidden_size)
        self.roles = nn.Embedding(MARKER + 1, config.hidden_size)
        self.encoder = Convolutions(config.hidden_size, config.word_layers, config.word_kernel)
        self.heads = StudentHeads(config)
        self.causes = CauseReader(config) if config.reads_causes else None
        self.judge = Judge(config) if config.judge_shape else None
        self.post_init()

    def get_input_embeddings(self) -> nn.Module:
        return self.table

    def encode(self, vectors: torch.Tensor, roles: torch.Tensor, texts: torch.Tensor, pool: bool = False) -> Encoded:
        """Each word's state, from the sum of its rows in the table."""
        return self.encoder(dropout(vectors, self.config.dropout, self.training) + self.roles(roles), texts, pool)

    def _raw_links(self, words: torch.Tensor, units: Units, opens: torch.Tensor, joins: torch.Tensor) -> list[Any]:
        """A link for each word that `opens` a signal, and for each that `joins` its unit to an earlier one."""
        signalled, anchors = torch.stack([joins, opens > 0.5]).nonzero().T
        pointed = self.heads.point(words, units, anchors, signalled)
        chosen = pointed.candidates.gather(1, pointed.logits.argmax(-1))
        states = self.heads.link_states(words, units, anchors, signalled, chosen[:, HEADS])
        return [
            anchors,
            pointed_words(units, chosen),
            self.heads.sense(states).log_softmax(-1),
            torch.where(signalled.bool(), opens[anchors] if self.config.reads_causes else 1, pointed.related.sigmoid()),
            signalled.to(states.dtype),
            states,
        ]

    def _given_links(self, words: torch.Tensor, units: Units, opens: torch.Tensor, seams: torch.Tensor) -> list[Any]:
        """A given pair's link is a blend of an implicit one and of the likeliest connective in its second argument."""
        second, steps = units.of_words[seams], torch.arange(len(words), device=words.device)
        peaks = highest(opens[:, None], units.of_words, len(units.firsts))[:, 0]
        # In floats and from the unit's end, since Apple's GPUs can't reduce 64-bit integers.
        from_end = ((units.lasts[units.of_words] - steps) * (opens == peaks[units.of_words])).float()
        signals = units.lasts[second] - highest(from_end[:, None], units.of_words, len(peaks))[second, 0].long()
        heads, share = torch.stack([second - 1, second], -1), peaks[second, None]
        own = self.heads.link_states(words, units, seams, torch.zeros_like(seams), heads)
        other = self.heads.link_states(words, units, signals, torch.ones_like(seams), heads)
        senses = torch.lerp(self.heads.sense(own).softmax(-1), self.heads.sense(other).softmax(-1), share)
        return [
            torch.where(share[:, 0] > 0.5, signals, seams),
            pointed_words(units, heads.repeat_interleave(len(POINTERS) // 2, 1)),
            senses.clamp(min=1e-12).log(),
            torch.ones_like(share[:, 0]),
            share[:, 0],
            torch.lerp(own, other, share),
        ]

    def _links(self, words: Tagged) -> tuple[Links, Units]:
        units = self.heads.units(words.states, words.cuts, words.texts)
        found = [self._raw_links(words.states, units, words.opens * ~words.given, words.joins)]
        if words.seams.any():
            found.append(self._given_links(words.states, units, words.opens, words.seams.nonzero()[:, 0]))
        return tagged_links(found, words), units

    def _pooled(self, ids: torch.Tensor, encoded: Encoded, units: Units, lengths: torch.Tensor) -> torch.Tensor:
        rows = nn.functional.embedding_bag(ids, self.table.weight, lengths.cumsum(0) - lengths, mode="mean")
        peaks = *encoded.peaks, highest(units.peaks, units.texts, len(lengths))
        return torch.cat([reduce_runs(encoded.states, lengths, "mean"), rows, *peaks], -1)

    def _classes(self, links: Links) -> torch.Tensor:
        return self.level_probabilities(links.logits, links.signalled)[0]

    def _is_doubtful(self, links: Links, parted: torch.Tensor) -> torch.Tensor:
        """Whether the judge could matter to each. A purpose shows in its wording, which the convolutions read well."""
        gate = min(self.config.judge_gate, self.config.relation_threshold)
        likely = parted * links.related * self._classes(links).amax(1) >= gate
        purposes = links.ids.new_tensor([".Purpose" in sense for sense in self.config.senses], dtype=torch.bool)
        return likely & self._may_be_reported(parted) & ~purposes[links.logits.argmax(1)]

    def _blended(self, links: Links, opinions: Opinions) -> tuple[torch.Tensor, torch.Tensor]:
        """Their `related` and `logits`, once the judge has had its share."""
        config = self.config
        odds = torch.lerp(links.related.logit(1e-4), opinions.related, config.judge_share) + config.judge_bias
        odds = odds - config.likeness_weight * (config.least_likeness - opinions.likeness).relu()
        senses = torch.lerp(links.logits, opinions.senses.log_softmax(-1), config.judge_share)
        return odds.sigmoid(), senses.log_softmax(-1)

    def _judged(self, links: Links, words: Tagged, given: torch.Tensor, bounds: torch.Tensor) -> Links:
        """The links with the judge's opinion of those that have no signal. `given` and `bounds` are each link's."""
        anchors, related, logits = links.ids[:, 1], links.related, links.logits
        bare = (links.ids[:, 0] == OUTSIDE) & (words.opens[anchors] <= 0.5)
        if self.judge is None or not bare.any():
            return links
        # Both have learned whether two units are related, given that they are two: "I used | to draw" is one.
        parted = words.parts[anchors].where(bare & ~given, 1)
        if len(rows := (bare & (given | self._is_doubtful(links, parted))).nonzero()[:, 0]):
            places = judged_places(anchors[rows], bounds[rows], given[rows], self.config.judge_reach)
            chances, senses = self._blended(links.select(rows), self.judge(words.ids, places))
            chances = chances.where(~given[rows], 1)
            related, logits = related.index_copy(0, rows, chances), logits.index_copy(0, rows, senses)
        return links._replace(related=related * parted, logits=logits)

    def _with_causes(self, links: Links, words: torch.Tensor, wanted: torch.Tensor, bounds: torch.Tensor) -> Links:
        """The links with the exact spans and the claim of each causal one that is `wanted`."""
        if self.causes is None or not len(rows := (wanted & self.is_causal(self._classes(links))).nonzero()[:, 0]):
            return links
        anchors, signalled = links.ids[rows, 1], links.ids[rows, 0] != OUTSIDE
        read = self.causes(words, anchors, signalled.long(), bounds[rows])
        spans = best_spans(read.edges, anchors - read.starts, signalled) + read.starts[:, None]
        spans = torch.minimum(spans, bounds[rows, 1:] - 1)  # a text may be too short to hold two spans
        ids = links.ids.index_put((rows[:, None], rows.new_tensor(_EDGE_COLUMNS)), spans)
        return links._replace(ids=ids, claims=links.claims.index_copy(0, rows, read.claims))

    def _may_be_reported(self, chances: torch.Tensor) -> torch.Tensor:
        return chances >= self.config.relation_threshold - 1e-4

    def _finished(self, links: Links, words: Tagged, lengths: torch.Tensor, whole: bool) -> Links:
        """Judged, read for their causes, and counted in their own texts. Unless `whole`, only the likely ones."""
        anchors = links.ids[:, 1]
        firsts, given = anchors - words.positions[anchors], words.given[anchors]
        bounds = torch.stack([firsts, firsts + lengths[links.texts]], 1)
        links = self._judged(links, words, given, bounds)
        likely = self._may_be_reported(links.related) | (links.ids[:, 0] != OUTSIDE) | given
        if not whole and not likely.any():
            return no_links(words, len(self.config.senses))
        links = self._with_causes(links, words.states, likely & ~given, bounds)
        links = links._replace(ids=torch.cat([links.ids[:, :1], words.positions[links.ids[:, 1:]]], 1))
        if whole:
            return links
        return links._replace(states=links.states[:, :0]).select(likely.nonzero()[:, 0])

    def _tagged(
        self,
        input_ids: torch.Tensor,
        spelling_ids: torch.Tensor,
        cut_ids: torch.Tensor,
        mask: torch.Tensor,
        wanted: str,
    ) -> tuple[Tagged, Encoded]:
        ids = torch.cat([input_ids[..., None], spelling_ids + self.config.vocab_size], -1)
        texts, positions = mask.nonzero().T
        flat, opening = texts * mask.shape[1] + positions, positions == 0
        ids, roles = ids.flatten(0, 1).index_select(0, flat), cut_ids.flatten().index_select(0, flat)
        vectors = nn.functional.embedding_bag(ids, self.table.weight, mode="sum")
        encoded = self.encode(vectors, roles, texts, pool=wanted == VECTORS)
        given, seams = (cut_ids == MARKER).any(1)[texts], roles == MARKER
        cut_logits, signal_logits = self.heads.tag(encoded.states, given)
        parts = cut_logits.sigmoid().masked_fill_(roles == MUST_CUT, 1)
        joins = (parts > self.config.cut_threshold) & ~(given | opening)
        tags = signal_logits.T.contiguous().softmax(0)  # along so short a row, it would be several times slower
        opens = tags[CONNECTIVE:CONTINUES].sum(0) * (ids[:, 0] != SPECIAL_WORDS.index(EMPTY))
        sought = joins & self._may_be_reported(parts) if wanted == RECORDS else joins & (wanted != EXPLICIT)
        marks = given, seams, joins | seams | opening, sought, parts
        return Tagged(texts, positions, ids[:, 0], encoded.states, *marks, tags.T, opens), encoded

    def parse_for_records(
        self, documents: Sequence[Any], attention_mask: torch.Tensor, wanted: str = RECORDS, **ids: torch.Tensor
    ) -> RelationPrediction:
        """Spends no time on vectors, or on links too unlikely to be reported."""
        mask = attention_mask.bool()
        words = self._tagged(**ids, mask=mask, wanted=wanted)[0]
        unit_starts, words = mask.masked_scatter(mask, words.cuts), words.with_anchors(len(mask))
        if len(words.texts):
            links = self._finished(self._links(words)[0], words, mask.sum(1), whole=False)
        else:
            links = no_links(words, len(self.config.senses))
        return self.predicted(documents, links, unit_starts, words.states.new_zeros(len(mask), 0))

    def parse_for_explicit(self, documents: Sequence[Any], **inputs: Any) -> RelationPrediction:
        """Nor on the places that have no signal."""
        return self.parse_for_records(documents, **inputs, wanted=EXPLICIT)

    def parse_for_messages(self, documents: Sequence[Any], **inputs: Any) -> RelationPrediction:
        messages = self(**inputs, messages_only=True).message_embeddings
        return RelationPrediction(self.config.levels, [], messages.new_zeros(len(messages), 0, 0), messages)

    def forward(
        self,
        input_ids: torch.Tensor,
        spelling_ids: torch.Tensor,
        cut_ids: torch.Tensor,
        attention_mask: torch.Tensor | None = None,
        output_hidden_states: bool | None = None,
        return_dict: bool | None = None,
        output_attentions: bool | None = None,
        messages_only: bool = False,
    ) -> Any:
        """Takes texts or pairs of any length as the processor gives them, and returns a `LinkerOutput`.

        Convolutions have no attention weights, so `output_attentions` adds nothing. A message's vector is made without
        the judge, so `messages_only` gives the same one sooner, and leaves the links out.
        """
        mask = torch.ones_like(input_ids).bool() if attention_mask is None else attention_mask.bool()
        (words, encoded), lengths = self._tagged(input_ids, spelling_ids, cut_ids, mask, VECTORS), mask.sum(1)
        unit_starts, states, hidden = mask.masked_scatter(mask, words.cuts), words.states, None
        if self.config.output_hidden_states if output_hidden_states is None else output_hidden_states:
            hidden = (states.new_zeros(*mask.shape, states.shape[1]).index_put((words.texts, words.positions), states),)

        links, units = self._links(words)
        messages = self.message_vectors(links, self._pooled(words.ids, encoded, units, lengths))
        if messages_only:
            return LinkerOutput(message_embeddings=messages, hidden_states=hidden)
        output = self.gathered(self._finished(links, words, lengths, whole=True), unit_starts, messages, hidden)
        return output.to_tuple() if return_dict is False else output


class StudentForSequenceClassification(ClassifiesVectors, StudentPreTrainedModel):
    """Classifies a given pair or a whole message with the user's labels."""

    def __init__(self, config: StudentConfig) -> None:
        super().__init__(config)
        self.student = StudentModel(config)
        self.classifier = self.new_classifier()
        self.post_init()

    def train(self, mode: bool = True) -> Any:
        """Also fixes the parts that a message's vector doesn't pass through."""
        for part in filter(None, (self.student.judge, self.student.causes)):
            part.requires_grad_(False)
        return super().train(mode)

    def forward(
        self,
        input_ids: torch.Tensor,
        spelling_ids: torch.Tensor,
        cut_ids: torch.Tensor,
        attention_mask: torch.Tensor | None = None,
        labels: torch.Tensor | None = None,
        output_hidden_states: bool | None = None,
        return_dict: bool | None = None,
        output_attentions: bool | None = None,
    ) -> Any:
        """`labels` are class indices, a 0/1 matrix or numbers, as for any sequence classifier."""
        found = self.student(input_ids, spelling_ids, cut_ids, attention_mask, output_hidden_states, messages_only=True)
        return self.classified(found, labels, return_dict)
