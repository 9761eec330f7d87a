"""Where an output may go."""

import os
import re

_ADDRESS = re.compile(r"\w[\w+.:-]+:/")  # one slash, since `Path` drops the second; one letter is a drive


def check_local(output: str | os.PathLike) -> None:
    """Refuses an address such as s3://bucket/x, which would otherwise become a local folder called `s3:`."""
    if _ADDRESS.match(str(output).replace(os.sep, "/")):
        raise ValueError(
            f"{output} is not a local path. Write to a local file or a mounted folder, then copy it there."
        )
