"""The methods of a run in prose, written from its spec and from what the sites said of themselves."""

from collections.abc import Iterable, Iterator

from fedcli.answers import described, with_noise
from fedcli.documents.report import Report
from fedcli.report import numbers
from fedcli.report.blocks import Block, Paragraph, Section, TableBlock, TableLine
from fedcli.report.forest import absent
from fedcli.report.methods import OF_RANGES, POISSON, PROPORTIONS, SHARED_METHODS
from fedcli.rows import POOLED
from specs.language.readback.words import during, listed
from specs.protocol.messages import Disclosure, SiteDescription

_CENSORED = (
    "In a likelihood, a count known only to lie in a range contributed the probability of that whole range, so no "
    "site was dropped for having few cases."
)
_NOISE = (
    "each number was released with discrete Gaussian noise of a known standard deviation, which gives each person "
    "zero-concentrated differential privacy"
)
_ALLOWS_FOR_NOISE = "Estimates and their intervals allow for the noise that sites added, as well as for chance."
_NOISY_LIKELIHOOD = (
    "A noisy count's likelihood was summed over the true counts that could have given it, and its intervals are "
    "profile-likelihood intervals however few the cases."
)
_RANDOM = (
    "Beside the common effect, a Bayesian random-effects model was fitted by numerical integration where at least two "
    "sites informed it: normal on the logit scale for proportions, the log scale for rates and ratios, and their own "
    "for means. The mean had a flat prior. That of the standard deviation between sites (τ) was half-normal with scale "
    "0.6 for ratios, and otherwise half-t with 3 degrees of freedom and scale 0.75 (for means, 0.41 standard "
    "deviations). Estimates are posterior medians with central intervals, which for ratios were widened for the link "
    "between a site's ratio and its weight. τ² and I² are by restricted maximum likelihood."
)


def methods(report: Report) -> Section:
    reading = report.reading
    strata = [f"Results were also stratified by: {'; '.join(reading.strata)}."] if reading.strata else []
    parts: dict[str, Iterable[Block]] = {
        "Design and data sources": _design(report),
        "Cohort": _cohort(report),
        "Outcomes and measures": map(Paragraph, [*reading.analyses.values(), *strata]),
        "Definitions": [Paragraph(line, "bullet") for line in [*reading.definitions, *reading.conventions]],
        "Statistical analysis": map(Paragraph, statistics(report)),
        "Disclosure control": _disclosure(report),
    }
    blocks: list[Block] = []
    for heading, part in parts.items():
        if written := list(part):
            blocks += [Paragraph(heading, "heading"), *written]
    return Section("Methods", blocks)


def _design(report: Report) -> Iterator[Block]:
    result, designs = report.result, dict.fromkeys(kind.design for kind in report.analyses.values() if kind.design)
    # "comparative cohort" already says "cohort"
    design = " and ".join(one for one in designs if sum(one in other for other in designs) == 1) or "descriptive"
    asked, answered = len(result.answers), sum(answer.status == "ok" for answer in result.answers)
    period = f", {during(result.study.period)}" if result.study.period else ""
    who = "" if answered == asked else f", of which {answered or 'none'} answered"
    yield Paragraph(
        f"This was a retrospective {design} study of {'synthetic ' * result.demo}health records in the OMOP Common "
        f"Data Model{period}. One specification was sent to {asked} site{'s' * (asked > 1)}{who}. A site ran it on its "
        "own data and returned only aggregates; no patient-level record left it."
    )
    up = described(result.answers)
    lines = [TableLine(one.name, _source(up[one.name])) if one.name in up else absent(one) for one in result.answers]
    yield TableBlock(["Site", "Persons", "Years", "Data release", "CDM", "Vocabulary"], lines, "Data sources")


def _source(site: SiteDescription) -> list[str]:
    years = "–".join(map(str, site.years or ()))
    cells = [numbers.bounds(*site.persons), years, site.release, site.cdm_version, site.vocabulary_version]
    return [cell or numbers.NOTHING for cell in cells]


def _cohort(report: Report) -> Iterator[Block]:
    steps = "; ".join(f"({number}) {step.rstrip('.')}" for number, step in enumerate(report.reading.steps, 1))
    yield Paragraph(" ".join(f"{line.removesuffix('.')}." for line in report.reading.cohort))
    sets = " The appendix lists every concept set in full." if report.result.study.concepts else ""
    yield Paragraph(f"Persons were selected in this order: {steps}.{sets}")


def _disclosure(report: Report) -> Iterator[Block]:
    rules: dict[str, list[str]] = {}
    result, models = report.result, sorted({kind.shared_model for kind in report.analyses.values()} - {""})
    sites = {name: site.disclosure for name, site in described(result.answers).items()}
    noisy = with_noise(result.answers)
    for name, policy in sites.items():
        rules.setdefault(_NOISE if name in noisy else _rule(policy, models), []).append(name)
    text = " ".join(f"At {listed(names)}, {rule}." for rule, names in rules.items())
    if noisy:
        text += (
            " A noisy count was pooled as it was, even if below 0. It is shown with the reach (±) of the"
            " range that holds the true count 95 times in 100, or as that range if it reaches 0."
        )
    if not all(policy.exact or name in noisy for name, policy in sites.items()):
        text += (
            " A hidden or rounded count is shown as the range that it lies in, and was never taken as 0. Such a range"
            " is not a confidence interval."
        )
    if text:
        yield Paragraph(text)


def _rule(policy: Disclosure, models: list[str]) -> str:
    if policy.exact:
        return "counts were exact, because the data are declared public or synthetic"
    rule = f"counts of fewer than {policy.min_cell} persons were hidden"
    if policy.round_to > 1:
        rule += f" and all others were released as ranges of {policy.round_to}"
    for model in models:
        rule += f"; the likelihood of the {model} was {'shared' if policy.share_models else 'not shared'}"
    return rule


def statistics(report: Report) -> Iterator[str]:
    """The statistical methods. Each is named only if the run has an estimate that used it."""
    if report.result.first_release:
        yield "The estimates are shown as fed 0.1.0 pooled them. Its manual gives its methods, under Statistics."
        return
    rows = [row for kind in report.with_variants.values() for row in kind.rows]
    measures = {row.measure for row in rows if row.estimate is not None or row.measure in numbers.TOTALS}
    methods = [*SHARED_METHODS, *(method for kind in report.analyses.values() for method in kind.methods)]
    used = {text for measure, text in methods if measure in measures}
    if len(with_noise(answers := report.result.answers)) == sum(answer.status == "ok" for answer in answers):
        used -= set(OF_RANGES)
    sentences = [text for text in dict.fromkeys(text for _, text in methods) if text in used]
    own = [row for row in rows if row.site != POOLED]
    if used & {PROPORTIONS, POISSON} and any(row.count_low != row.count_high and not row.count_sd for row in own):
        sentences.append(_CENSORED)
    if any(row.ci_low is not None for row in rows) and any(map(numbers.is_noisy, own)):
        sentences += [_ALLOWS_FOR_NOISE, *[_NOISY_LIKELIHOOD] * bool(used & {PROPORTIONS, POISSON})]
    if any(row.ci_low is not None for row in rows):
        sentences.append("Confidence intervals are two-sided, at 95%.")
    if sentences:
        yield " ".join(sentences)
    random = [row for row in rows if row.pooling == "random" and row.estimate is not None]
    if any(row.measure != "share" and "characteristic" not in row.stratum for row in random):
        yield _RANDOM
