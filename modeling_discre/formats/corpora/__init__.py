"""Labelled corpora in the standard formats, all read into one schema."""

from .examples import Examples, read_examples
from .lines import CorpusError
from .recognition import read_corpus, standard_format
from .schema import Corpus, Relation, argument_pair
from .sense_names import convert_sense, normalize_sense
from .texts import document_texts

__all__ = [
    "Corpus",
    "CorpusError",
    "Examples",
    "Relation",
    "argument_pair",
    "convert_sense",
    "document_texts",
    "normalize_sense",
    "read_corpus",
    "read_examples",
    "standard_format",
]
