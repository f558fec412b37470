"""Cumulative incidence by one day: each site's cases, weighted up for loss to follow-up, pooled as a proportion."""

from collections.abc import Iterable
from dataclasses import replace

from fedcli.rows import Row
from fedcli.stats.follow_up import Course
from fedcli.stats.rates import PROPORTION, CountRatio, plain_shares, ratios
from fedcli.stats.statistic import Statistic, Value, total
from specs.protocol.counts import Bounds

_ONE_STANDS_FOR_ALL, _SEVERAL_STAND_FOR_ALL = 0.95, 0.8  # if they have so much of the members


def weighted(sites: dict[str, Course]) -> dict[str, CountRatio]:
    """The cases that there would have been had nobody been lost, at the sites that were followed long enough."""
    missed = _missed(sites.values())
    return {site: _weighted(course, missed) for site, course in sites.items() if not course.too_short}


def _missed(courses: Iterable[Course]) -> float:
    """The share of the risk that the lost were not followed for, from the sites that show it, or else a half."""
    shown = [(one, max(one.unseen[0].middle, 0)) for one in courses if one.unseen and one.cases.low and one.lost.low]
    missing = sum(one.members.middle * unseen / (one.cases.middle + unseen) for one, unseen in shown)
    return min(missing / sum(one.lost.middle for one, _ in shown), 1) if shown else 0.5


def _weighted(course: Course, missed: float) -> CountRatio:
    members, cases, lost, most = course.members.middle, course.cases.middle, course.lost.middle, course.most
    if not (members and lost):
        return CountRatio(course.cases, course.members)
    if course.unseen:
        unseen, variance = max(course.unseen[0].middle, 0), course.unseen[1].high
        doubt = (course.unseen[0].high - course.unseen[0].low) / 2
    else:
        unseen = min(cases * missed * lost / max(members - missed * lost, 1), most.cases)
        variance, doubt = unseen * (1 + unseen / (cases or 1)), max(unseen, most.cases - unseen)
    weight = 1 + unseen / (cases or 1)
    count = Bounds(*(min(end * weight, course.members.high) for end in (course.cases.low, course.cases.high)))
    binomial = max(count.middle * (1 - count.middle / members), 0)
    # A few cases say little about the weight of the next, so one is added that came after all the losses.
    late = members / max(members - lost, 1)
    return CountRatio(count, course.members, (binomial + variance + doubt**2 / 3 + late**2) / (binomial + late))


def weighted_curve(days: list[dict[str, Course]]) -> list[dict[str, CountRatio]]:
    """`weighted` for each day. Where rounding makes a site's curve fall, isotonic regression levels it."""
    found = [weighted(sites) for sites in days]
    for site in days[0]:
        shown = [n for n, parts in enumerate(found) if site in parts and parts[site].count.low]
        counts = [found[n][site].count.middle for n in shown]
        if counts != sorted(counts):
            from scipy.optimize import isotonic_regression  # slow to import

            rising = isotonic_regression(counts, weights=[1 / (1 + _width(days[n][site]) ** 2) for n in shown]).x
            for n, count, fitted in zip(shown, counts, rising, strict=True):
                found[n][site] = replace(found[n][site], count=found[n][site].count.scaled(fitted / count))
    return found


def _width(course: Course) -> float:
    unseen = course.unseen[0] if course.unseen else Bounds(0, course.most.cases)
    return (course.cases + unseen).high - (course.cases + unseen).low


def is_whole(sites: dict[str, Course]) -> bool:
    """Whether the sites that were followed long enough hold enough of the members to stand for all."""
    long = [course.members.middle for course in sites.values() if course.members.high and not course.too_short]
    everyone = sum(course.members.middle for course in sites.values())
    return sum(long) >= (_SEVERAL_STAND_FOR_ALL if len(long) > 1 else _ONE_STANDS_FOR_ALL) * everyone


def weighted_rows(
    statistic: Statistic, sites: dict[str, Course], parts: dict[str, CountRatio], *, random: bool = True
) -> list[Row]:
    """Rows estimated from `parts`, the sites' weighted counts. The counts in the rows are the cases that were seen."""
    parts = {site: parts[site] for site in sites if site in parts}
    fitted = ratios(statistic, parts, PROPORTION) if random else plain_shares(statistic, parts)
    own = {row.site: row for row in fitted if not row.pooling}
    rows = [_counting(own.get(site) or statistic.row(site, Value()), [course]) for site, course in sites.items()]
    if parts and is_whole(sites):
        return rows + [_counting(row, [sites[site] for site in parts]) for row in fitted if row.pooling]
    used = [site for site, course in sites.items() if course.members.high]
    return [*rows, _counting(statistic.common(Value(), used), list(sites.values()))] if sites else []


def _counting(row: Row, courses: list[Course]) -> Row:
    cases, members = total(one.cases for one in courses), total(one.members for one in courses)
    row = replace(row, count_low=int(cases.low), count_high=int(cases.high))
    return replace(row, denominator_low=members.low, denominator_high=members.high)
