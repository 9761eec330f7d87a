"""Trains the tagger and vocabulary that every DiscRE processor carries."""

from training.moved import released_names

__getattr__ = released_names(__name__)
