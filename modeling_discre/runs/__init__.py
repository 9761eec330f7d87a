"""Runs a model over a corpus of any size: what `discre parse` and `discre embed` do, from Python."""

from .corpus import Options, Summary, embed_corpus, parse_corpus, parsed_posts

__all__ = ["Options", "Summary", "embed_corpus", "parse_corpus", "parsed_posts"]
