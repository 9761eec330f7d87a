"""Fits SATokE to a corpus, and trains a classifier over it: `accelerate launch -m training.satoke RECIPE.yaml`."""
