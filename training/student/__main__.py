from training.shared.commands import run_command

from .run import main

if __name__ == "__main__":
    run_command(main)
