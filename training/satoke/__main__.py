from collections.abc import Sequence

from training import publish
from training.commands import run_command
from training.recipe import parse_recipe

from .recipe import SATokERecipe
from .run import run


def main(argv: Sequence[str] | None = None) -> None:
    recipe, hub = parse_recipe(SATokERecipe, publish.HubArguments, argv=argv)
    hub.output_dir = recipe.output_dir
    publish.begin(hub, starts=[recipe.encoder] if recipe.input_vectors == "encoder" else [])
    run(recipe)
    publish.finish(hub)


if __name__ == "__main__":
    run_command(main)
