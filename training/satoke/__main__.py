import sys

from training import publish
from training.recipe import parse_recipe

from .recipe import SATokERecipe
from .run import run

if __name__ == "__main__":
    try:
        recipe, hub = parse_recipe(SATokERecipe, publish.HubArguments)
        hub.output_dir = recipe.output_dir
        publish.begin(hub, starts=[recipe.encoder] if recipe.input_vectors == "encoder" else [])
        run(recipe)
        publish.finish(hub)
    except (ValueError, OSError) as error:
        sys.exit(f"Error: {error}")
