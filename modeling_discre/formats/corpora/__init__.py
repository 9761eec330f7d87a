"""Labelled corpora in the standard formats, all read into one schema."""

from .lines import CorpusError
from .recognition import read_corpus
from .schema import Corpus, Relation, argument_pair
from .sense_names import convert_sense, normalize_sense

__all__ = ["Corpus", "CorpusError", "Relation", "argument_pair", "convert_sense", "normalize_sense", "read_corpus"]
