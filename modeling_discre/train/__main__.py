"""`accelerate launch -m modeling_discre.train DATA -o FOLDER` is `discre train`, in each of accelerate's processes."""

import os
import sys

from transformers.utils import logging

from discre_cli.main import main

if "TRANSFORMERS_VERBOSITY" not in os.environ:  # the command sets it, but -m has imported the library by then
    logging.set_verbosity_error()
    logging.disable_progress_bar()
main(["train", *sys.argv[1:]])
