"""python -m dataset_scripts NAME -o FOLDER [--push-to-hub ID]: the same command as `discre dataset`."""

import typer

from discre_cli.dataset import dataset as build

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
app.command()(build)

if __name__ == "__main__":
    app(prog_name="python -m dataset_scripts")
