"""The papers' tables and figures. Each command writes JSON into model_cards/results/."""
