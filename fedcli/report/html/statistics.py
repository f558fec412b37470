"""The statistical methods in prose. Each is named only if the run has an estimate that used it."""

from collections.abc import Iterator

from fedcli.result import Result
from fedcli.rows import POOLED

_METHODS = {
    ("persons", "events"): "Counts were added across sites, with their lower and their upper bounds added apart.",
    ("risk", "prevalence", "share"): (
        "Proportions were estimated by maximum binomial likelihood. Intervals are Clopper and Pearson's under 100 "
        "cases or non-cases, and profile-likelihood intervals otherwise."
    ),
    ("rate",): (
        "Rates per 1,000 person-years were estimated by maximum Poisson likelihood. Intervals are Garwood's under 100 "
        "cases, and profile-likelihood intervals otherwise."
    ),
    ("standardised_rate",): (
        "Rates were directly standardised by ten-year age band and sex, with Fay and Feuer's intervals."
    ),
    ("standardised_prevalence",): (
        "Prevalence was directly standardised by ten-year age band and sex, with Clopper and Pearson's intervals on "
        "the effective number of persons."
    ),
    ("standardised_rate", "standardised_prevalence"): (
        "A band's hidden or rounded count was placed within its bounds by a smooth curve over age, and the doubt that "
        "remained was added to the variance."
    ),
    ("crude_risk",): (
        "Where over 5% may have been lost to follow-up at a site, the risk was each site's Aalen–Johansen estimate, "
        "with death as a competing event."
    ),
    ("cumulative_incidence",): (
        "Cumulative incidence was estimated by Aalen and Johansen's method, with death as a competing event."
    ),
    ("newly_eligible_per_month",): (
        "The pace of newly eligible patients is their count in the past year over the months that the data cover, "
        "with Garwood's Poisson limits. Months to a target assume that this pace holds."
    ),
    ("mean",): "Means and standard deviations came from the sites' sums and sums of squares.",
    ("median",): "Quartiles were interpolated within the bins of the histogram.",
    ("rate_ratio",): (
        "Rate ratios were stratified by site. Cases were weighted so that both arms had the same number at risk on "
        "each day since index, except beside a hazard ratio by intention to treat on public data."
    ),
    ("odds_ratio", "holm_p"): (
        "Odds ratios are Mantel and Haenszel's, over strata of site and the confounders, with Robins, Breslow and "
        "Greenland's intervals, widened for rounding. A hidden sum was taken as a Poisson count known only to lie "
        "within the site's limit. Tests were corrected for the number of pairs by Holm's method."
    ),
    ("hazard_ratio",): (
        "For hazard ratios, the sites that share models each fitted a Cox model and returned its log likelihood on a "
        "fixed grid. The sum of these profiles is that of a Cox model stratified by site."
    ),
}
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


def statistics(result: Result) -> Iterator[str]:
    if result.first_release:
        yield "The estimates are shown as fed 0.1.0 pooled them. Its manual gives its methods, under Statistics."
        return
    analyses = {analysis.label for analysis in result.study.analyses}
    rows = [row for row in result.estimates if row.analysis in analyses]
    estimated = [row for row in rows if row.estimate is not None]
    measures = {row.measure for row in estimated} | ({row.measure for row in rows} & {"persons", "events"})
    sentences = [text for used, text in _METHODS.items() if measures.intersection(used)]
    ranged = any(row.count_low != row.count_high for row in rows if row.site != POOLED)
    if ranged and measures & {"risk", "prevalence", "share", "rate", "rate_ratio"}:
        sentences.append(_CENSORED)
    if any(row.ci_low is not None for row in rows):
        sentences.append("Confidence intervals are two-sided, at 95%.")
    if sentences:
        yield " ".join(sentences)
    if any(
        row.pooling == "random" and row.measure != "share" and "characteristic" not in row.stratum for row in estimated
    ):
        yield _RANDOM
