"""All that a checkpoint needs to run. The folder is flat, so its files can be saved beside the weights."""
