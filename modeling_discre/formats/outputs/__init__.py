"""The files that `discre parse` and `discre embed` write."""

FORMAT_VERSION = 1
