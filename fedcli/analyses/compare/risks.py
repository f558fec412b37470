"""Each arm's risk by the days of `at`, with their difference, their ratio and the number needed to treat."""

from collections.abc import Iterator
from dataclasses import replace

from fedcli.analyses.common.curves import CURVE, courses_by_day, note_short_follow_up
from fedcli.analyses.compare.weighted import WeightedArms, arms_of
from fedcli.pool.released import Released, Stratum
from fedcli.rows import Row
from fedcli.stats import risk_contrasts as contrasts
from fedcli.stats.cumulative_incidence import never_falling, stand_for_all, weighted_curve
from fedcli.stats.follow_up import Course
from fedcli.stats.rates import CountRatio, plain_shares
from fedcli.stats.statistic import Value, total, with_counts
from fedcli.stats.weighting import reweighted
from specs.analyses.compare import Compare
from specs.protocol.quantities import MEMBERS

RISK = "standardised_risk"
_CONTRASTS = {
    "risk_difference": contrasts.risk_difference,
    "risk_ratio": contrasts.risk_ratio,
    "number_needed_to_treat": contrasts.number_needed_to_treat,
}
_Day = tuple[dict[str, Course], dict[str, CountRatio]]  # one arm's sites, and the risks of those followed so long


def risk_rows(analysis: Compare, cells: Released, outcome: Stratum) -> Iterator[Row]:
    """Both arms take the same mix of sites, so that these compare within sites, as the rate ratio does."""
    arms, weighted = arms_of(outcome), WeightedArms(cells, outcome) if analysis.weight else None
    first, second = (cells.bounds(MEMBERS, arm, "persons") for arm in arms)
    both = [site for site in first if site in second and first[site].low and second[site].low]
    sizes = (
        weighted.sizes if weighted else {site: 1 / (1 / first[site].middle + 1 / second[site].middle) for site in both}
    )
    curves: list[list[Row]] = [[], []]
    for day, *parts in zip(
        analysis.at, *(_days(analysis, cells, arm, weighted, n) for n, arm in enumerate(arms)), strict=True
    ):
        used = [site for site in sizes if all(site in risks for _, risks in parts)]
        if not (used and stand_for_all([sizes[site] for site in used], sum(sizes.values()))):
            continue
        pair = []
        for arm, curve, (courses, risks) in zip(arms, curves, parts, strict=True):
            sites = {site: risks[site] for site in used}
            sites = sites if analysis.match else contrasts.standardised(sites, sizes)
            rows = plain_shares(cells.statistic(RISK, arm | {"day": str(day)}), sites)
            pair.append([_counted(row, courses) for row in rows])
            curve += pair[-1]
        yield from _contrasts(cells, outcome | {"day": str(day)}, *pair)
    for curve in curves:
        yield from curve
        if weighted:
            yield from _as_curve(curve)


def _days(analysis: Compare, cells: Released, arm: Stratum, weighted: WeightedArms | None, n: int) -> Iterator[_Day]:
    members = cells.bounds(MEMBERS, arm, "persons")
    days = courses_by_day(cells, arm, {day: {"day": str(day)} for day in analysis.at}, members, 1).values()
    usable = [site for site in members if all(site in day and not day[site].outdated(curve=True) for day in days)]
    courses, noted = [{site: day[site] for site in usable} for day in days], set[str]()
    for day, sites, risks in zip(analysis.at, courses, weighted_curve(courses), strict=True):
        if weighted:
            if sites.keys() - risks.keys() - noted:
                note_short_follow_up(cells, sites, arm, day)
                noted |= sites.keys() - risks.keys()
            weights = weighted.cases(n, day=str(day))
            risks = {site: reweighted(risk, weights[site]) for site, risk in risks.items() if site in weights}
        yield sites, risks


def _counted(row: Row, courses: dict[str, Course]) -> Row:
    """With the cases that were seen, and not the weighted ones."""
    own = [courses[site] for site in row.sites_used or [row.site]]
    return with_counts(row, total(one.cases for one in own), total(one.members for one in own))


def _contrasts(cells: Released, keys: Stratum, target: list[Row], comparator: list[Row]) -> Iterator[Row]:
    for measure, contrast in _CONTRASTS.items():
        values = {}
        for pair in zip(target, comparator, strict=True):
            risks = [contrasts.Risk(r.estimate, r.ci_low or 0, r.ci_high or 1) for r in pair if r.estimate is not None]
            values[pair[0].site] = contrast(*risks) if len(risks) == len(pair) else Value()
        pooled = values.pop(target[-1].site)
        yield from cells.statistic(measure, keys).rows(values, pooled, values)


def _as_curve(rows: list[Row]) -> Iterator[Row]:
    for site in dict.fromkeys(row.site for row in rows):
        own = [replace(row, measure=CURVE) for row in rows if row.site == site]
        shown = [row for row in own if row.estimate is not None]
        level = never_falling(shown, [0] * len(shown))
        yield from (row if row.estimate is None else next(level) for row in own)
