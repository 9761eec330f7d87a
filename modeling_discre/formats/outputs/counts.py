"""Running totals of a corpus, for the closing summary and the report."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any

from .results import Record, sense_class


@dataclass
class Counts:
    """`texts` is every input row, the `empty` and the `skipped` among them."""

    texts: int = 0
    empty: int = 0
    skipped: int = 0
    texts_with_relations: int = 0
    relations: int = 0
    explicit: int = 0
    senses: Counter[str] = field(default_factory=Counter)  # relations of each sense
    classes: Counter[str] = field(default_factory=Counter)  # relations of each class
    texts_by_class: Counter[str] = field(default_factory=Counter)  # texts with at least one relation of the class

    def count_relations(self, records: Iterable[Record]) -> None:
        found = [record["relations"] for record in records if record["relations"]]
        relations = [relation for relations in found for relation in relations]
        self.texts_with_relations += len(found)
        self.relations += len(relations)
        self.explicit += sum(relation["connective"] is not None for relation in relations)
        self.senses.update(relation["sense"] for relation in relations)
        self.classes.update(map(sense_class, relations))
        self.texts_by_class.update(name for relations in found for name in sorted(set(map(sense_class, relations))))

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))

    @classmethod
    def from_json(cls, saved: dict) -> "Counts":
        values: dict[str, Any] = {name: Counter(n) if isinstance(n, dict) else n for name, n in saved.items()}
        return cls(**values)
