import sys

from training.recipe import parse_recipe

from .recipe import SATokERecipe
from .run import run

if __name__ == "__main__":
    try:
        run(*parse_recipe(SATokERecipe))
    except (ValueError, OSError) as error:
        sys.exit(f"Error: {error}")
