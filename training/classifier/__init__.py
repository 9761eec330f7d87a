"""Fine-tunes the baselines: a Hub encoder or a DiscRE checkpoint, on one of this project's tasks or a table."""

from training.moved import released_names

__getattr__ = released_names(__name__)
