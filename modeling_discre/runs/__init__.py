"""Runs a model over a corpus of any size: what `discre parse` and `discre embed` do, from Python."""

from .corpus import Summary, embed_corpus, parse_corpus

__all__ = ["Summary", "embed_corpus", "parse_corpus"]
