"""Shows parsed texts: in a terminal, as a web page and in a notebook."""

from .report import Report

__all__ = ["Report"]
