"""Trains DiscRE, the bundled `discre` included."""

from training.moved import released_names

__getattr__ = released_names(__name__)
