"""Cumulative incidence by one day: each site's cases, weighted up for loss to follow-up, pooled as a proportion."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from fedcli.rows import Row
from fedcli.stats.follow_up import Course, NoisyCourse
from fedcli.stats.rates import PROPORTION, CountRatio, plain_shares, ratios
from fedcli.stats.statistic import Statistic, Value, total, with_counts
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
    if isinstance(course, NoisyCourse):
        staying = course.members.middle - course.lost.middle if course.lost.low > 0 else course.members.middle
        return _dispersed(course.weighted, course.members, max(staying, course.followed.sd, 1), course.added_variance)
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
    return _dispersed(count, course.members, max(members - lost, 1), variance + doubt**2 / 3)


def _dispersed(count: Bounds, members: Bounds, never_lost: float, added_variance: float) -> CountRatio:
    size, cases = max(members.middle, never_lost), max(count.middle, 0)
    binomial = max(cases * (1 - cases / size), 0)
    # A few cases say little about the weight of the next, so one is added that came after all the losses.
    late = size / never_lost
    return CountRatio(count, members, (binomial + added_variance + late**2) / (binomial + late))


def weighted_curve(days: list[dict[str, Course]]) -> list[dict[str, CountRatio]]:
    """`weighted` for each day. Where rounding makes a site's curve fall, isotonic regression levels it."""
    found = [weighted(sites) for sites in days]
    for site in days[0]:
        if isinstance(days[0][site], NoisyCourse):
            continue  # levelled before it is added, noise would bias the sum. `never_falling` levels its rows
        shown = [n for n, parts in enumerate(found) if site in parts and parts[site].count.low]
        counts = [found[n][site].count.middle for n in shown]
        level = _isotonic(counts, [1 / (1 + _width(days[n][site]) ** 2) for n in shown])
        for n, count, fitted in zip(shown, counts, level, strict=True):
            found[n][site] = replace(found[n][site], count=found[n][site].count.scaled(fitted / count))
    return found


def _width(course: Course) -> float:
    unseen = course.unseen[0] if course.unseen else Bounds(0, course.most.cases)
    return (course.cases + unseen).high - (course.cases + unseen).low


def is_whole(sites: dict[str, Course]) -> bool:
    """Whether the sites that were followed long enough hold enough of the members to stand for all."""
    long = [max(one.members.middle, 0) for one in sites.values() if one.members.high and not one.too_short]
    return stand_for_all(long, sum(max(one.members.middle, 0) for one in sites.values()))


def stand_for_all(sizes: Sequence[float], everyone: float) -> bool:
    """Whether sites of these sizes hold enough of everyone."""
    return sum(sizes) >= (_SEVERAL_STAND_FOR_ALL if len(sizes) > 1 else _ONE_STANDS_FOR_ALL) * everyone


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
    return with_counts(row, total(one.cases for one in courses), total(one.members for one in courses))


def never_falling(curve: Sequence[Row], noise: Sequence[float]) -> Iterator[Row]:
    """The rows of one curve that have an estimate, in the order of their days, with the sd of each weighted count."""
    estimates = [row.estimate or 0 for row in curve]
    if not all(noise):
        # Each day is pooled alone and may lack a site, which can put it under an earlier one.
        for row, estimate in zip(curve, accumulate(estimates, max), strict=True):
            yield replace(row, estimate=estimate, ci_high=row.ci_high and max(row.ci_high, estimate))
        return
    # Raising each day to the highest before it would ride on the peaks of the noise, so the days are averaged.
    # But with little loss the last day rests on the total's own draw, which is the best there is, and stays as it is.
    weights = [sd**-2 for sd in noise]
    if weights[-1] == max(weights[-2:]):
        level = [min(one, estimates[-1]) for one in _isotonic(estimates[:-1], weights[:-1])] + estimates[-1:]
    else:
        level = _isotonic(estimates, weights)
    for row, estimate in zip(curve, level, strict=True):
        high = max(min(row.ci_high or 1, curve[-1].ci_high or 1), estimate)
        yield replace(row, estimate=estimate, ci_low=min(row.ci_low or 0, estimate), ci_high=high)


def _isotonic(values: list[float], weights: list[float]) -> list[float]:
    if values == sorted(values):
        return values
    from scipy.optimize import isotonic_regression  # slow to import

    return list(map(float, isotonic_regression(values, weights=weights).x))
