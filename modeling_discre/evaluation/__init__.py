"""Scores a parser, or any predictions, against a labelled corpus."""

from ..formats.corpora.schema import SCORED_TYPES
from .corpus import score_corpus
from .documents import score_documents, score_end_to_end
from .labels import score_labels
from .posts import connective_counts, connectives_found, match_counts, score_posts
from .scores import SCORES_FORMAT_VERSION, Row
from .senses import is_scored, score_parser, score_senses, sense_at_level

__all__ = [
    "SCORED_TYPES",
    "SCORES_FORMAT_VERSION",
    "Row",
    "connective_counts",
    "connectives_found",
    "is_scored",
    "match_counts",
    "score_corpus",
    "score_documents",
    "score_end_to_end",
    "score_labels",
    "score_parser",
    "score_posts",
    "score_senses",
    "sense_at_level",
]
