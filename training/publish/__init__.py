"""What leaves the project: uploads, bundled checkpoints, and the cards and tables in the docs."""

from training.moved import released_names

__getattr__ = released_names(__name__)
