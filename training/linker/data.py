"""The passages that the linker and the student learn from, drawn for a whole run."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from transformers.hf_argparser import HfArg

from dataset_scripts import load_dataset
from dataset_scripts.labelled_posts import read_labelled_posts
from dataset_scripts.passage_texts import GENRES

from .german import commentaries
from .gum import gum_documents
from .labelled import Wording, agreeing_with_semeval, because_passages, labelled_pairs, labelled_passage
from .passages import Passage, tightened
from .plausible import as_running_text, cider_pairs, copa_passages, ecare_pairs
from .posts import post_pairs, post_passage
from .prose import dropped_pairs, prose_paragraphs
from .rewording import reworded, under_another_claim, with_synonym
from .signals import add_altlex, drop_connectives
from .strangers import strangers
from .typing_noise import retyped

_SOURCES = sorted({"because", "copa", "ecare", "gum", *(source for source, _ in GENRES.values())})
_SPONTANEOUS = ("comments", "tweets", "reactions", "dialogues", "written")  # the genres whose sentences are joined


@dataclass
class DataArguments:
    """Each figure is a number of passes over its source in the whole run."""

    cut_documents: float = HfArg(default=2.0, help="GDTB's documents, for the first pass.")
    cut_passages: float = HfArg(default=1.0, help="causal_passages, real and written, for the first pass.")
    passages: float = HfArg(default=2.0, help="The real passages of causal_passages.")
    passage_pairs: float = HfArg(default=0.1, help="Their relations, as given pairs.")
    written: float = HfArg(default=2.0, help="Its model-written texts.")
    hard: float = HfArg(default=0.0, help="Those written around a parser's errors, on top of that, for both passes.")
    reworded: float = HfArg(default=1.0, help="The relations of both, in other constructions and under other claims.")
    strangers: float = HfArg(default=0.5, help="Their sentences, joined to those of other writers.")
    documents: float = HfArg(default=5.0, help="GDTB's documents.")
    implicit_pairs: float = HfArg(default=2.0, help="Its implicit relations, as given pairs.")
    explicit_pairs: float = HfArg(default=1.0, help="Its other relations, as given pairs.")
    posts: float = HfArg(default=0.5, help="The model-labelled posts of twitter_relations.")
    post_pairs: float = HfArg(default=0.05, help="Their relations, as given pairs.")
    prose_pairs: float = HfArg(default=1.5, help="News and textbook sentences without their connectives.")
    ecare: float = HfArg(default=0.2, help="e-CARE's causes and effects.")
    copa: float = HfArg(default=1.0, help="Balanced COPA's causes and distractors, and CIDER's causes.")
    because: float = HfArg(default=3.0, help="BECAUSE's training sentences with causal wording.")
    german_documents: float = HfArg(default=0.0, help="The Potsdam Commentary Corpus's training half.")
    german_pairs: float = HfArg(default=0.0, help="Its relations, as given pairs.")

    @property
    def german(self) -> bool:
        return bool(self.german_documents or self.german_pairs)

    @property
    def sources(self) -> list[str]:
        return sorted([*_SOURCES, "pcc"]) if self.german else _SOURCES


def held_out_texts() -> list[str]:
    """Those of the dev and test splits that also stand in the sources of unlabelled text."""
    corpora = load_dataset("gdtb", "documents"), load_dataset("causal_passages")
    return [text for corpus in corpora for split, rows in corpus.items() if split != "train" for text in rows["text"]]


class TrainingText:
    def __init__(self, options: DataArguments, seed: int) -> None:
        self.options, self.rng = options, random.Random(seed)
        train, relations = (load_dataset("gdtb", name)["train"].to_list() for name in ("documents", "relations"))
        self.gum = [gum_documents(train, relations, natural) for natural in (True, False)]
        pcc = (load_dataset("pcc", name)["train"].to_list() for name in ("documents", "relations"))
        self.german = commentaries(*pcc) if options.german else []

        real, written = (load_dataset("causal_passages", name)["train"].to_list() for name in ("passages", "written"))
        self.real = list(agreeing_with_semeval(map(labelled_passage, real)))
        self.written = list(map(labelled_passage, written))
        self.hard = [passage for passage, row in zip(self.written, written, strict=True) if row["drawn"] == "flagged"]
        self.spontaneous = [labelled_passage(row) for row in real + written if row["genre"] in _SPONTANEOUS]
        labelled_anew = {row["text"] for row in real}
        self.posts = [post for post in read_labelled_posts()["train"] if post.text not in labelled_anew]
        self.wording = Wording(self.real + self.written)

    def _passes(self, passes: float, draw: Callable[[int], Iterable[Any]] | Sequence[Any]) -> list[Any]:
        """`draw` is one pass, or makes one from its number. The last may be partial."""
        drawn = []
        for number in range(int(-(-passes // 1))):
            items = list(draw(number) if callable(draw) else draw)
            drawn += self.rng.sample(items, round(len(items) * min(passes - number, 1)))
        return drawn

    def _spelled(self, number: int) -> list[Any]:
        """Each document has its natural spacing in two passes of three."""
        return [self.gum[(index + number) % 3 == 0][index] for index in range(len(self.gum[0]))]

    def _windows(self, passes: float) -> list[Passage]:
        def draw(number: int) -> Iterable[Passage]:
            return chain.from_iterable(each.windows(each.passage(), self.rng) for each in self._spelled(number))

        return [self.wording.left_open(window, has_purposes=True) for window in self._passes(passes, draw)]

    def _pairs(self, passes: float, implicit: bool) -> list[Passage]:
        def draw(number: int) -> list[Passage]:
            pairs = chain.from_iterable(each.pairs(self.rng, context=0.25) for each in self._spelled(number))
            return [pair for pair in pairs if implicit != bool(pair.relations[0].kind)]

        return self._passes(passes, draw)

    def _german_windows(self) -> list[Passage]:
        return self._passes(
            self.options.german_documents, lambda _: [w for c in self.german for w in c.windows(self.rng)]
        )

    def _reworded(self, _: int) -> Iterable[Passage]:
        made = (make(p, self.rng) for p in self.real + self.written for make in (reworded, under_another_claim))
        return filter(None, made)

    def _resignalled(self, passages: Iterable[Passage], drop: float, altlex: float) -> list[Passage]:
        return [add_altlex(drop_connectives(passage, self.rng, drop), self.rng, altlex) for passage in passages]

    def _varied(self, passages: Iterable[Passage], synonyms: float = 0.3) -> list[Passage]:
        rng = self.rng
        return [retyped(with_synonym(p, rng) if rng.random() < synonyms else p, rng) for p in passages]

    def for_cutter(self) -> dict[str, list[Passage]]:
        passes = self.options.cut_passages
        labelled = self._passes(passes, self.real + self.written) + self._passes(passes, self._reworded)
        return {
            "cut_documents": self._windows(self.options.cut_documents),
            "cut_passages": self._varied(labelled),
            "cut_hard": self._varied(self._passes(self.options.hard, self.hard)),
            "cut_german_documents": self._german_windows(),
        }

    def for_linker(self) -> dict[str, list[Passage]]:
        options, rng, passes = self.options, self.rng, self._passes
        posts = [self.wording.left_open(post_passage(post)) for post in passes(options.posts, self.posts)]
        causes = passes(options.ecare, lambda _: ecare_pairs(rng))
        drawn = {
            "passages": self._varied(self._resignalled(passes(options.passages, self.real), 0.05, 0.05)),
            "passage_pairs": passes(options.passage_pairs, [pair for p in self.real for pair in labelled_pairs(p)]),
            "written": self._varied(passes(options.written, self.written)),
            "hard": self._varied(passes(options.hard, self.hard), 0.1),
            "reworded": self._varied(passes(options.reworded, self._reworded), 0.5),
            "strangers": self._varied(passes(options.strangers, lambda _: strangers(self.spontaneous, rng))),
            "documents": self._resignalled(self._windows(options.documents), 0.2, 0.1),
            "implicit_pairs": self._resignalled(self._pairs(options.implicit_pairs, True), 0, 0.02),
            "explicit_pairs": self._resignalled(self._pairs(options.explicit_pairs, False), 0.15, 0),
            "posts": self._resignalled(posts, 0.03, 0.04),
            "post_pairs": passes(options.post_pairs, [pair for post in self.posts for pair in post_pairs(post)]),
            "prose_pairs": passes(options.prose_pairs, list(dropped_pairs(prose_paragraphs(held_out_texts())))),
            "ecare": [*causes[::2], *self._varied(map(as_running_text, causes[1::2]))],
            "copa": self._varied(passes(options.copa, lambda _: chain(copa_passages(rng), cider_pairs(rng)))),
            "because": passes(options.because, list(because_passages(load_dataset("because")["train"]))),
            "german_documents": self._german_windows(),
            "german_pairs": passes(options.german_pairs, [pair for each in self.german for pair in each.pairs()]),
        }
        return {name: list(map(tightened, passages)) for name, passages in drawn.items()}
