"""Trains the linker, the model behind `--model accurate`."""
