"""The paragraph that says how a comparison was made, for a paper's methods section."""

from importlib.metadata import PackageNotFoundError, version

from ..view.findings import DIFFERENCE
from .estimates import Contrast
from .grouping import Grouping
from .posts import Parsed


def _package() -> str:
    try:
        return f"discre {version('discre')}"
    except PackageNotFoundError:  # a clone that isn't installed
        return "discre"


def _data(parsed: Parsed, grouping: Grouping, both: bool) -> list[str]:
    selection, groups = parsed.selection, len(grouping.posts)
    checkpoint = f"checkpoint {parsed.fingerprint}" if parsed.fingerprint else "the input doesn't record its checkpoint"
    unit = grouping.periods.unit if grouping.periods else "group"
    by = f" in {groups:,} {unit}{'s' * (groups != 1)} by “{grouping.by}”" if grouping.by else ""
    sentences = [f"We labelled {grouping.posts.total():,} posts{by} automatically with {_package()} ({checkpoint})."]
    if parsed.english_only:
        sentences.append(
            f"Posts that py3langid identified as not English ({grouping.foreign.total():,}) were left out."
        )
    if grouping.unreadable:
        sentences.append(f"Rows that could not be parsed ({grouping.unreadable.total():,}) were left out.")
    if selection.min_score:
        sentences.append(f"Only relations with a score of at least {selection.min_score:g} were counted.")
    if selection.explicit_only:
        sentences.append("Only relations that a connective or a like phrase signals were counted.")
    if both:
        sentences.append("Each result is given with and without implicit relations, which no connective signals.")
    return sentences


def _contrasts(contrasts: list[Contrast], grouping: Grouping) -> list[str]:
    pairs, sentences = [contrast for contrast in contrasts if contrast.result == DIFFERENCE], []
    if grouping.periods and contrasts:
        sentences.append(f"A trend is the least-squares slope over the posts, per {grouping.periods.unit}.")
    if len(pairs) > 1:
        references = {pair.reference for pair in pairs}
        partner = f"“{pairs[0].reference}”" if len(references) == 1 else "every other"
        sentences.append(f"Each group was compared with {partner}.")
    return sentences + [
        "Intervals of differences and trends combine the score intervals of their two sides (MOVER; Newcombe 1998), "
        "with exact limits where fewer than five events are expected.",
        "To adjust for length, posts were compared only within bands of word count that are 10% wide, with "
        "Mantel-Haenszel weights.",
        "P-values were corrected by Holm's method over all outcomes and comparisons, separately for each measure, "
        "adjustment and set of relations. The intervals are not corrected.",
    ] * bool(contrasts)


def methods_paragraph(
    parsed: Parsed, grouping: Grouping, contrasts: list[Contrast], both: bool, cluster: str | None, checked: int
) -> str:
    errors = (
        f"Variances are clustered by “{cluster}” (CR3), with t critical values for the effective number of clusters."
        if cluster
        else "Posts were treated as independent."
    )
    correction = (
        f"A stratified random sample of {checked:,} posts was labelled separately. Precision and recall are weighted "
        "by its design, and corrected shares are prediction-powered estimates (Angelopoulos et al. 2023), stratified "
        "by the model's label. The other results describe the model's labels."
        if checked
        else "The intervals cover sampling error, and not the model's errors."
    )
    measures = (
        "We report the share of posts with at least one relation of a kind, and relations per 100 words, where words "
        "are separated by spaces. Their 95% intervals are Wilson and Poisson score intervals at the effective sample "
        "size of a robust variance."
    )
    return " ".join([*_data(parsed, grouping, both), measures, errors, *_contrasts(contrasts, grouping), correction])
