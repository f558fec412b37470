"""The statistical methods in prose. Each is named only if the run has an estimate that used it."""

from collections.abc import Iterator

from fedcli.documents.report import Report
from fedcli.report.methods import POISSON, PROPORTIONS, SHARED_METHODS
from fedcli.report.numbers import TOTALS
from fedcli.rows import POOLED

_CENSORED = (
    "In a likelihood, a count known only to lie in a range contributed the probability of that whole range, so no "
    "site was dropped for having few cases."
)
_RANDOM = (
    "Beside the common effect, a Bayesian random-effects model was fitted by numerical integration where at least two "
    "sites informed it: normal on the logit scale for proportions, the log scale for rates and ratios, and their own "
    "for means. The mean had a flat prior. That of the standard deviation between sites (τ) was half-normal with scale "
    "0.6 for ratios, and otherwise half-t with 3 degrees of freedom and scale 0.75 (for means, 0.41 standard "
    "deviations). Estimates are posterior medians with central intervals, which for ratios were widened for the link "
    "between a site's ratio and its weight. τ² and I² are by restricted maximum likelihood."
)


def statistics(report: Report) -> Iterator[str]:
    if report.result.first_release:
        yield "The estimates are shown as fed 0.1.0 pooled them. Its manual gives its methods, under Statistics."
        return
    rows = [row for kind in report.analyses.values() for row in kind.rows]
    estimated = [row for row in rows if row.estimate is not None]
    measures = {row.measure for row in rows if row.estimate is not None or row.measure in TOTALS}
    methods = [*SHARED_METHODS, *(method for kind in report.analyses.values() for method in kind.methods)]
    used = {text for measure, text in methods if measure in measures}
    sentences = [text for text in dict.fromkeys(text for _, text in methods) if text in used]
    if used & {PROPORTIONS, POISSON} and any(row.count_low != row.count_high for row in rows if row.site != POOLED):
        sentences.append(_CENSORED)
    if any(row.ci_low is not None for row in rows):
        sentences.append("Confidence intervals are two-sided, at 95%.")
    if sentences:
        yield " ".join(sentences)
    if any(
        row.pooling == "random" and row.measure != "share" and "characteristic" not in row.stratum for row in estimated
    ):
        yield _RANDOM
