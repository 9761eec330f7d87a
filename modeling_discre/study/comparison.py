"""`compare`: from posts in groups to shares, rates and their differences."""

import os
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from ..formats.outputs.replacing import seal
from ..formats.outputs.saved import input_files
from ..runs import Options
from ..view import figures
from ..view.comparison_page import comparison_page, comparison_section
from ..view.comparison_text import render_comparison
from ..view.findings import SHARE, Findings, full_measure, no_disputes
from .adjusting import Adjustment
from .checking import Check, Corrected
from .clusters import Clusters
from .coders import Panel, sheet_sources
from .covariates import Covariates
from .estimates import Column, Estimates, disagreement_notes, result_table
from .grouping import Grouping
from .methods import methods_paragraph
from .outcomes import Outcomes, all_outcomes, full_name
from .posts import Parsed, with_words
from .reading import open_parsed
from .saving import TABLE_ENDINGS, checked_path, replacing, write_tables
from .tally import Tally
from .wording import Wording

COMPARISON_VERSION = 1
ENDINGS = (".html", *TABLE_ENDINGS, *figures.ENDINGS)
Output = str | os.PathLike


class Comparison(Findings):
    """What `compare` found. A notebook shows it as the report, and `rich.print` draws it in a terminal."""

    def figure(self, measure: str = SHARE) -> Any:
        """A Matplotlib figure of the tested differences in the `share` of posts or the `rate` per 100 words."""
        return figures.draw(self, full_measure(measure))

    def save(self, output: Output, measure: str = SHARE) -> None:
        """Writes the report (.html), the table (.csv, .parquet, .jsonl) or the figure of a measure (.svg, .png)."""
        path = _checked_output(output)
        facts = {"format_version": COMPARISON_VERSION, "command": "compare", "fingerprint": self.fingerprint}
        if path.suffix.lower() in TABLE_ENDINGS:
            table = pa.Table.from_pandas(self.table, preserve_index=False).replace_schema_metadata()
            facts |= {"by": self.by, "adjust": self.covariates, "methods": self.methods, "notes": self.notes}
            disputes = self.disputes.drop(columns="text").to_dict("records")  # a table holds no post
            return write_tables([table], path, facts | ({"disputes": disputes} if disputes else {}))
        with replacing(path) as unfinished:
            if path.suffix.lower() == ".html":
                unfinished.write_text(comparison_page(self, facts, full_measure(measure)), encoding="utf-8")
            else:
                figures.save(self.figure(measure), unfinished, self.methods)
            if path.suffix.lower() != ".png":
                seal(unfinished)

    def _repr_html_(self) -> str:
        return comparison_section(self)

    def __rich__(self) -> Any:
        return render_comparison(self)

    def __repr__(self) -> str:
        return f"<Comparison of {self.groups['posts'].sum():,} posts in {len(self.names):,} group(s)>"


def _checked_output(output: Output, inputs: Sequence[str] = ()) -> Path:
    path = checked_path(output, ENDINGS, inputs)
    if path.suffix.lower() in figures.ENDINGS:
        figures.require_matplotlib()
    return path


def _columns(parsed: Parsed, labels_texts: bool) -> list[Column]:
    """Each outcome with and without implicit relations, unless there is only one way to count."""
    names = {
        full_name(name, parsed.senses): name for name in all_outcomes(parsed.selection, parsed.classes, parsed.senses)
    }
    ways = [False] if labels_texts else [True] if parsed.selection.explicit_only else [False, True]
    return [Column(name, title, explicit_only) for title, name in names.items() for explicit_only in ways]


def study_notes(parsed: Parsed, grouping: Grouping, clusters: Clusters) -> list[str]:
    notes = [*parsed.notes, *grouping.notes()]
    if empty := grouping.empty.total():
        notes.append(f"{empty:,} post(s) have no words, and count as posts without a relation")
    if clusters.title and not clusters.column:
        notes.append("the posts are clustered by writer; --cluster none treats them as independent")
    if clusters.title and clusters.without_writer:
        notes.append(f"{clusters.without_writer:,} post(s) have no {clusters.title}, and each counts as independent")
    if grouping.by and len(grouping.posts) == 1 and not grouping.is_scale:
        notes.append(
            f"there is only one {grouping.periods.unit if grouping.periods else 'group'}, so nothing to compare"
        )
    return notes


def _wording(wording: Wording, grouping: Grouping, outcomes: Outcomes, estimates: Estimates) -> dict[str, Any]:
    phrases, examples = [], {}
    groups = {name: grouping.seen.index(name) for name in estimates.names}
    if grouping.is_scale:
        wording.merge_groups()
    for name, title in {column.name: column.title for column in estimates.columns}.items():
        outcome = outcomes.names.index(name) if name in outcomes.names else -1
        for group in estimates.names:
            phrases += [(title, group, *found) for found in wording.phrases(groups[group], outcome)]
            examples[title, group] = wording.examples(groups[group], outcome)
    return {
        "connectives": pd.DataFrame(phrases, columns=["outcome", "group", "connective", "posts"]),
        "examples": examples,
    }


def compare(
    source: Any,
    output: Output | Sequence[Output] | None = None,
    *,
    by: str | None = None,
    groups: str | Sequence[str] | None = None,
    reference: str | None = None,
    adjust: str | Sequence[str] | None = None,
    cluster: str | None = None,
    every: str | None = None,
    date_format: str | None = None,
    checked: Any = None,
    measure: str = SHARE,
    **options: Any,
) -> Comparison:
    """Compares how often groups of posts use each class of relation, and saves the result to each `output`.

    `source` is posts, as for `parse_corpus`, or what `parse` gave for them. The other arguments are the options of
    `discre compare`, with underscores. `checked` is a filled sheet from `sample`, as a file or a pandas table, or a
    list with one for each coder.

    >>> found = compare("posts.csv", "report.html", by="condition")
    >>> found.differences.query("p_holm < 0.05")
    """
    grouping, measure = Grouping(by, every, date_format, groups, slopes=reference is None), full_measure(measure)
    clusters, wording = Clusters(cluster, grouping), Wording()
    covariates, sheets = Covariates(adjust, grouping, clusters.column), sheet_sources(checked)
    outputs = [output] if isinstance(output, str | os.PathLike) else output or ()
    inputs = [file for given in (source, *sheets) for file in input_files(given)]
    paths = [_checked_output(path, inputs) for path in outputs]
    check = Check(Panel(sheets), options.get("language")) if sheets else None
    first_rules = check is not None and check.frame.first_rules

    with (
        open_parsed(source, Options(**options, keep=covariates.keep), foreign_texts=first_rules) as parsed,
        closing(Tally(outcomes := Outcomes(parsed))) as tally,
    ):
        if check and parsed.senses:
            check.labels(parsed.senses)  # a slip in the sheet shows before the posts are parsed
        for members in grouping.members(with_words(parsed.batches), covariates.most_cells):
            hits = outcomes.hits(members.batch.found, members.counted)
            about = clusters.writers(members), clusters.copies(members), covariates.read(members, parsed.columns)
            tally.add(members, hits, *about)
            wording.add(members, hits)
            if check:
                check.see(members, hits, *about)
        estimates = Estimates(tally, grouping, _columns(parsed, wording.labels_texts), reference, clusters)
        adjustment = Adjustment(estimates, grouping, covariates)

    corrected = Corrected(check, parsed, estimates, grouping, outcomes) if check else None
    table = result_table(
        [*estimates.rows(grouping), *adjustment.rows(), *(corrected.rows(adjustment) if corrected else ())]
    )
    notes = [*study_notes(parsed, grouping, clusters), *estimates.notes(), *adjustment.notes()]
    both = table["relations"].nunique() > 1
    comparison = Comparison(
        table=table,
        groups=estimates.group_table(grouping),
        **_wording(wording, grouping, outcomes, estimates),
        notes=[*notes, *(corrected.notes if corrected else ()), *disagreement_notes(table)],
        methods=methods_paragraph(parsed, grouping, estimates, both, adjustment, corrected),
        covariates=[variable.name for variable in adjustment.variables],
        disputes=corrected.verdict.disputes() if corrected else no_disputes(),
        fingerprint=parsed.fingerprint,
        title=parsed.title,
        by=by,
        every=every,
    )
    for path in paths:
        comparison.save(path, measure)
    return comparison
