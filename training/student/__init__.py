"""Trains the default model, a small network, on the linker's labels and on those that the linker learned from."""
