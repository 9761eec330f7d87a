"""How the modules here behave as commands."""

import sys
from collections.abc import Callable


def run_command(main: Callable[[], object]) -> None:
    """Bad input ends the command with its message, and no traceback."""
    try:
        main()
    except (OSError, ValueError) as error:
        sys.exit(f"Error: {error}")
