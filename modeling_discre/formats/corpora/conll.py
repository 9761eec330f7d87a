"""The CoNLL-2015 and 2016 shared tasks' `relations.json`: an object a line."""

import json
from pathlib import Path
from typing import Any

from .lines import located, numbered_lines
from .schema import UNSPECIFIED, Corpus, Spans


def read_conll(path: Path, corpus: Corpus) -> None:
    """Add the file's relations to the corpus."""
    for number, line in numbered_lines(path):
        with located(path, number):
            try:
                relation = json.loads(line)
            except json.JSONDecodeError as error:
                raise ValueError(f"it is not valid JSON ({error.msg})") from error
            (arg1, arg1_spans), (arg2, arg2_spans), (connective, connective_spans) = (
                _text_and_spans(relation[part]) for part in ("Arg1", "Arg2", "Connective")
            )
            senses = relation["Sense"]
            corpus.add(
                str(relation["DocID"]),
                str(relation["Type"] or ("Explicit" if connective_spans else UNSPECIFIED)),  # blank in a blind test
                arg1,
                arg2,
                [senses] if isinstance(senses, str) else map(str, senses),
                arg1_spans=arg1_spans,
                arg2_spans=arg2_spans,
                connective=connective,
                connective_spans=connective_spans,
            )


def _text_and_spans(part: Any) -> tuple[str, Spans]:
    if not isinstance(part["RawText"], str):
        raise ValueError("a RawText is not a string")
    return part["RawText"], sorted([int(start), int(end)] for start, end in part.get("CharacterSpanList", []))
