from collections.abc import Sequence

from training.shared import hub
from training.shared.commands import run_command
from training.shared.recipe import parse_recipe

from .recipe import SATokERecipe
from .run import run


def main(argv: Sequence[str] | None = None) -> None:
    recipe, upload = parse_recipe(SATokERecipe, hub.HubArguments, argv=argv)
    upload.output_dir = recipe.output_dir
    hub.begin(upload, starts=[recipe.encoder] if recipe.input_vectors == "encoder" else [])
    run(recipe)
    hub.finish(upload)


if __name__ == "__main__":
    run_command(main)
