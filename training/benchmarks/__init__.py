"""Speed and memory. Each command writes JSON into model_cards/results/."""
