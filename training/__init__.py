"""Trainers, experiments and benchmarks. They run from a clone and are not installed."""

from .moved import install

install()
