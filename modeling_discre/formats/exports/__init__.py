"""Platforms' exports: a small adaptor for each, over the general readers."""

from .adaptor import Tally
from .opening import SOURCES, open_export

__all__ = ["SOURCES", "Tally", "open_export"]
