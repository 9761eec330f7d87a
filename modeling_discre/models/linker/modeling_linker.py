"""The linker: one transformer that cuts a text into units, links them and names the links.

A first pass over the encoder's lower layers proposes units. The second reads the text with a marker before each unit,
where a connective could stand. It confirms the units, tags connectives, and gives each marker and each connective a
sense and pointers to its two arguments.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import nn
from transformers import AutoModel, PreTrainedModel
from transformers import initialization as init

from ..links.linking import Links, ReadsLinks
from ..links.roles import MARKER, MAY_CUT, MUST_CUT, OPENS_WORD
from ..links.spans import best_spans
from ..links.tags import CONNECTIVE, CONTINUES, EDGES, IMPLICIT_LINK, NO_CUT, OUTSIDE, POINTERS
from ..shared.checkpoints import SavesCode
from ..shared.classifier_head import ClassifiesVectors
from ..shared.encoders import Layer, layer_states
from .adapter_linker import merged_weights
from .configuration_linker import LinkerConfig
from .encoder_linker import forget_integers, integer_layers, module_layers
from .layers_linker import Cutter, Heads, Standardize
from .windows_linker import ID, POSITION, ROLE, Windows, window_batches, with_markers


class LinkerPreTrainedModel(SavesCode, PreTrainedModel):
    config_class = LinkerConfig
    base_model_prefix = "linker"
    _supports_sdpa = True
    _keys_to_ignore_on_load_unexpected = [r"^classifier\."]
    auto_map = {
        "AutoConfig": "configuration_linker.LinkerConfig",
        "AutoModel": "modeling_linker.LinkerModel",
        "AutoModelForSequenceClassification": "modeling_linker.LinkerForSequenceClassification",
        "AutoProcessor": "processing_linker.LinkerProcessor",
    }

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, Standardize):
            init.zeros_(module.mean)
            init.ones_(module.deviation)
        elif isinstance(module, LinkerModel):
            init.constant_(module.token_roles, MAY_CUT)
        else:
            super()._init_weights(module)

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        """A checkpoint that holds only an adapter is merged with its encoder, and from then on is an ordinary model."""
        name, config = pretrained_model_name_or_path, kwargs.pop("config", None)
        if config is None:
            config, unused = LinkerConfig.from_pretrained(name, return_unused_kwargs=True, **kwargs)
            kwargs = {key: value for key, value in kwargs.items() if key in unused or not hasattr(config, key)}
        if not config.adapter:
            return super().from_pretrained(name, *args, config=config, **kwargs)
        weights = merged_weights(name, config.adapter, **kwargs)
        loaded = super().from_pretrained(None, *args, config=config, state_dict=weights, **kwargs)
        model = loaded[0] if isinstance(loaded, tuple) else loaded
        model.config.adapter = None
        model.name_or_path = model.config.name_or_path = str(name)
        return loaded


class LinkerModel(ReadsLinks, LinkerPreTrainedModel):
    """Finds each text's units and links, and gives each link its senses and its vector, and each text a vector."""

    may_use_integers = True

    def __init__(self, config: LinkerConfig) -> None:
        super().__init__(config)
        self.encoder = AutoModel.from_config(config.encoder_config, add_pooling_layer=False)
        self.cutter, self.heads = Cutter(config), Heads(config)
        self.token_roles: torch.Tensor
        self.register_buffer("token_roles", torch.full([config.encoder_config.vocab_size], float(MAY_CUT)))
        self.post_init()

    def get_input_embeddings(self) -> nn.Module:
        return self.encoder.get_input_embeddings()

    def set_encoder_dtype(self, dtype: torch.dtype | None) -> None:
        """With None, the encoder multiplies in 8-bit integers where that is faster. The heads stay in float32."""
        self.encoder.to(dtype or torch.float32)
        self.may_use_integers = dtype is None

    def train(self, mode: bool = True) -> Any:
        if mode:
            forget_integers(self.encoder)
        return super().train(mode)

    def encoder_layers(self) -> list[Layer]:
        reads_only = self.may_use_integers and not (self.training or torch.is_grad_enabled())
        return (reads_only and integer_layers(self.encoder)) or module_layers(self.encoder)

    def encode(self, ids: torch.Tensor, mask: torch.Tensor, layers: Sequence[int]) -> torch.Tensor:
        """[tokens where `mask` is true, size]: the states of these layers, side by side. Those above are not run."""
        embedded, lengths = self.encoder.embeddings(input_ids=ids)[mask], mask.sum(1).tolist()
        states = enumerate(layer_states(self.encoder_layers()[: max(layers)], embedded, lengths), 1)
        kept = {number: rows for number, rows in states if number in layers}
        return torch.cat([kept[number] for number in layers], -1)

    def cut_logits(self, tokens: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        """The first pass: a logit for each token where `mask` is true."""
        return self.cutter(self.encode(tokens[..., ID], mask, [self.config.cut_layers]), mask)

    def read(self, tokens: torch.Tensor, mask: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The second pass: each token's standardised state, and the features that the heads make of it."""
        states = self.heads.standardize(self.encode(tokens[..., ID], mask, self.config.read_layers))
        states = states.new_zeros(*mask.shape, states.shape[1]).index_put((mask,), states)
        return states, self.heads.features(states, tokens[..., ROLE])

    @torch.no_grad()
    def _marked(self, rows: torch.Tensor, mask: torch.Tensor) -> tuple[list[torch.Tensor], torch.Tensor]:
        """Each text's sequence with its markers, and whether it is a given pair.

        A given pair has one marker, in place of the separators between its arguments.
        """
        sequences = [row[real][1:-1] for row, real in zip(rows, mask, strict=True)]
        separators = [sequence[:, ID] == self.config.encoder_config.eos_token_id for sequence in sequences]
        given = torch.stack([separator.any() for separator in separators])
        cuts = rows[..., ROLE] == MUST_CUT
        raw = [sequence[:0] if pair else sequence for sequence, pair in zip(sequences, given, strict=True)]
        for texts, tokens, real, core in window_batches(raw, self.config):
            likely = self.cut_logits(tokens, real).sigmoid() > self.config.cut_threshold
            cut = core & (tokens[..., ROLE] == MAY_CUT) & real.masked_scatter(real, likely)
            cuts[texts[cut.nonzero()[:, 0]], tokens[cut][:, POSITION]] = True

        marked = []
        for text, (sequence, separator) in enumerate(zip(sequences, separators, strict=True)):
            if given[text]:
                at = int(separator.nonzero()[0])
                marker = sequence.new_tensor([[self.config.marker_id, sequence[separator][-1, POSITION] + 1, MARKER]])
                marked.append(torch.cat([sequence[:at], marker, sequence[at:][~separator[at:]]]))
            else:
                # The first marker is no link, so it has no position. An empty text is that marker alone.
                rest = cuts[text, sequence[:, POSITION]]
                rest[:1] = False
                opening = sequence.new_tensor([[self.config.marker_id, -1, MARKER]])
                marked.append(torch.cat([opening, with_markers(sequence, rest, self.config.marker_id)]))
        return marked, given

    def _links(self, batch: Windows, given: torch.Tensor, states: torch.Tensor, features: torch.Tensor) -> Links:
        heads, roles, positions = self.heads, batch.tokens[..., ROLE], batch.tokens[..., POSITION]
        steps = torch.arange(roles.shape[1], device=roles.device)
        tags = heads.signal_logits(features, given).softmax(-1)
        opens = tags[..., CONNECTIVE:CONTINUES].sum(-1) * ((roles >= OPENS_WORD) & (roles < MARKER))
        markers = (roles == MARKER) & (positions >= 0)
        windows, places = (batch.core & (markers | ((opens > 0.5) & ~given[:, None]))).nonzero().T

        # A given pair's link is a blend of its marker and of the likeliest connective after it.
        pair, at_marker = given[windows], markers[windows, places]
        likeliest, found = (opens[windows] * (steps > places[:, None])).max(-1)
        signals = torch.where(pair, found, places)
        signalled = torch.where(pair, likeliest, (~at_marker).to(likeliest.dtype))
        own, other = heads.link_states(states[windows, places]), heads.link_states(states[windows, signals])
        share = signalled[:, None]
        senses = (1 - share) * heads.sense(own).softmax(-1) + share * heads.sense(other).softmax(-1)
        implicit = heads.boundary(features[windows, places]).softmax(-1)[:, IMPLICIT_LINK]

        kinds = (tags[windows, signals, CONNECTIVE:CONTINUES].argmax(-1) + CONNECTIVE) * (signalled > 0.5)
        goes_on = (tags.argmax(-1) == CONTINUES) & (roles < MARKER)
        lasts = (~goes_on[windows] & (steps > signals[:, None])).long().argmax(-1) - 1
        pointer_logits = heads.pointer_logits(features, roles, windows, places)
        pointed, sure = self._pointed(pointer_logits, roles[windows]), torch.ones_like(implicit)
        if self.config.reads_causes:
            pointed[:, EDGES] = best_spans(pointer_logits[:, EDGES], places, ~at_marker)
            sure = opens[windows, places].where(~pair, 1)
        tokens = torch.cat([torch.where(kinds > OUTSIDE, signals, places)[:, None], lasts[:, None], pointed], -1)
        return Links(
            batch.texts[windows],
            torch.cat([kinds[:, None], positions[windows[:, None], tokens]], -1),
            senses.clamp(min=1e-12).log(),
            torch.where(at_marker & ~pair, implicit, sure),
            signalled,
            torch.lerp(own, other, share),
            heads.claim(own) if heads.claim else own[:, :0],
        )

    @staticmethod
    def _pointed(logits: torch.Tensor, roles: torch.Tensor) -> torch.Tensor:
        """Each pointer's likeliest token. A head's is taken from the unit that has most of its probability."""
        chances, units = logits.softmax(-1), (roles == MARKER).cumsum(1)[:, None].expand_as(logits)
        totals = torch.zeros_like(chances).scatter_add(-1, units, chances)
        is_head = chances.new_tensor([name.endswith("head") for name in POINTERS], dtype=torch.bool)[:, None]
        return (chances * ((units == totals.argmax(-1, keepdim=True)) | ~is_head)).argmax(-1)

    def forward(
        self,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor | None = None,
        cut_ids: torch.Tensor | None = None,
        output_hidden_states: bool | None = None,
        return_dict: bool | None = None,
        output_attentions: bool | None = None,
    ) -> Any:
        """Takes texts or pairs of any length as the tokenizer gives them, and returns a `LinkerOutput`.

        `cut_ids`, which the processor adds, say where a unit may or must start. Without them it may at any word,
        so line breaks and abbreviations go unnoticed. A text is read in windows, so `output_attentions` adds nothing.
        """
        mask = torch.ones_like(input_ids).bool() if attention_mask is None else attention_mask.bool()
        roles = self.token_roles[input_ids].long() if cut_ids is None else cut_ids
        positions = torch.arange(input_ids.shape[1], device=input_ids.device).expand_as(input_ids)
        marked, given = self._marked(torch.stack([input_ids, positions, roles], -1), mask)

        size, empty = self.config.state_size, self.heads.standardize.mean.new_zeros
        keep_states = self.config.output_hidden_states if output_hidden_states is None else output_hidden_states
        totals, hidden = empty(len(marked), size), empty(*input_ids.shape, size) if keep_states else None
        unit_starts, found = mask & (roles == MUST_CUT) & ~given[:, None], []
        for batch in window_batches(marked, self.config):
            states, features = self.read(batch.tokens, batch.mask)
            found.append(self._links(batch, given[batch.texts], states, features))
            totals = totals.index_add(0, batch.texts, (states * batch.core[..., None]).sum(1))
            texts, at = batch.texts[:, None].expand_as(batch.core), batch.tokens[..., POSITION]
            is_marker = batch.tokens[..., ROLE] == MARKER
            confirmed = (self.heads.boundary(features).softmax(-1)[..., NO_CUT] < 0.5) | given[texts]
            cuts = batch.core & is_marker & (at >= 0) & confirmed
            unit_starts[texts[cuts], at[cuts]] = True
            if hidden is not None:
                words = batch.core & ~is_marker
                hidden = hidden.index_put((texts[words], at[words]), states[words])

        links = Links(*map(torch.cat, zip(*found, strict=True)))
        means = totals / totals.new_tensor([[len(sequence)] for sequence in marked])
        layers = None if hidden is None else hidden.split(self.config.hidden_size, -1)
        output = self.gathered(links, unit_starts, self.message_vectors(links, means), layers)
        return output.to_tuple() if return_dict is False else output


class LinkerForSequenceClassification(ClassifiesVectors, LinkerPreTrainedModel):
    """Classifies a given pair or a whole message with the user's labels. The encoder's lowest layers stay fixed."""

    def __init__(self, config: LinkerConfig) -> None:
        super().__init__(config)
        self.linker = LinkerModel(config)
        self.classifier = self.new_classifier()
        self.post_init()

    def train(self, mode: bool = True) -> Any:
        """Also fixes what the loss can't reach, and what the first pass reads, which would drift from its head."""
        super().train(mode)
        encoder, heads = self.linker.encoder, self.linker.heads
        fixed = max(self.config.cut_layers, len(encoder.encoder.layer) // 3)  # a third, which spares time and memory
        lower = [encoder.embeddings, *encoder.encoder.layer[:fixed], self.linker.cutter]
        for module in [*lower, *(module for module in heads.children() if module is not heads.anchor)]:
            module.requires_grad_(False).eval()
        return self

    def forward(
        self,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor | None = None,
        cut_ids: torch.Tensor | None = None,
        labels: torch.Tensor | None = None,
        output_hidden_states: bool | None = None,
        return_dict: bool | None = None,
        output_attentions: bool | None = None,
    ) -> Any:
        """`labels` are class indices, a 0/1 matrix or numbers, as for any sequence classifier."""
        return self.classified(
            self.linker(input_ids, attention_mask, cut_ids, output_hidden_states), labels, return_dict
        )
