"""From relations to findings: what `discre compare`, `discre causes` and `discre sample` do, from Python."""

from .causal_table import causes, write_causes
from .comparison import Comparison, compare
from .sampling import sample

__all__ = ["Comparison", "causes", "compare", "sample", "write_causes"]
