"""The rows of a feasibility count: who is eligible, how fast more become so, and how long recruitment would take."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from fedcli.pool.released import Counts, Released, Stratum
from fedcli.rows import Row
from fedcli.stats.rates import plain_shares
from fedcli.stats.statistic import NOTHING, WIDEST, Value, total, totals
from specs.analyses.feasibility import Feasibility
from specs.analyses.feasibility import cells as quantities
from specs.analyses.feasibility.criteria import MONTHS, coded_sets, labs, month_labels, needs_hindsight
from specs.language.model import Study
from specs.language.readback.words import listed
from specs.language.structure import attrition_steps
from specs.protocol.counts import Bounds
from specs.protocol.quantities import MEMBERS

_HALF = MONTHS // 2
_NEVER = 10**12  # months


@dataclass(frozen=True)
class _Supply:
    """The patients that a trial can ask: the eligible, the newly eligible, and those who become eligible again."""

    eligible: float
    rate: float
    again: tuple[float, float]  # in the first and the second half of a year
    kept: float  # each later half-year brings back this share of what the one before it did

    def after(self, months: float) -> float:
        first, second = self.again
        halves = months / _HALF
        later = max(halves - 2, 0)
        tail = later if self.kept == 1 else self.kept * (1 - self.kept**later) / (1 - self.kept)
        after_first = min(max(halves - 1, 0), 1) + tail
        return self.eligible + self.rate * months + first * min(halves, 1) + second * after_first

    def months_to(self, needed: float) -> float:
        from scipy.optimize import brentq

        if self.eligible >= needed:
            return 0
        if self.after(_NEVER) < needed:
            return math.inf
        return round(float(brentq(lambda months: self.after(months) - needed, 0, _NEVER, maxiter=500)), 9)


@dataclass(frozen=True)
class _Pace:
    """How fast patients become eligible, at one site or at all."""

    eligible: Bounds
    new: Bounds
    months: float  # in which the new ones came
    again: tuple[Bounds, Bounds]

    @property
    def rate(self) -> float | None:
        return self.new.middle / self.months if self.new.high <= WIDEST * self.new.low else None

    @property
    def rate_interval(self) -> tuple[float, float]:
        """Garwood's 95% limits: the lower from the least that the count can be, the upper from the most."""
        from scipy.special import gammaincinv

        low = float(gammaincinv(self.new.low, 0.025)) if self.new.low else 0
        return low / self.months, float(gammaincinv(self.new.high + 1, 0.975)) / self.months

    def per_month(self) -> Value:
        return Value(self.new, Bounds(self.months, self.months), self.rate, self.rate_interval)

    def months_to(self, needed: float) -> Value:
        """Lapsed patients come back ever more slowly. At worst none does after a year; at best they never slow."""
        (slowest, fastest), (first, second) = self.rate_interval, self.again
        usual = (first.middle if first.low else 0, second.middle if second.low else 0)
        likely = _Supply(self.eligible.middle, self.rate or 0, usual, min(usual[1] / usual[0], 1) if usual[0] else 0)
        best = _Supply(self.eligible.high, fastest, (_by_chance(first.high, 1), _by_chance(second.high, 1)), 1)
        worst = _Supply(self.eligible.low, slowest, (_by_chance(first.low, -1), _by_chance(second.low, -1)), 0)
        known = self.rate is not None or self.eligible.low >= needed
        interval = best.months_to(needed), worst.months_to(needed)
        return Value(estimate=likely.months_to(needed) if known else None, ci=interval)


def _by_chance(count: float, side: int) -> float:
    """Roughly the lower (`side` -1) or upper (1) 95% limit of a Poisson count."""
    return max(count + side * 2 * math.sqrt(count), 0)


@dataclass(frozen=True)
class _Year:
    """What a site counted in the year up to its screening day."""

    day: date
    screened: Bounds
    months: int  # how many of the latest months it counted the newly eligible in
    new: Bounds
    again: tuple[Bounds, Bounds]


def feasibility_rows(study: Study, analysis: Feasibility, cells: Released) -> Iterator[Row]:

    def share(measure: str, parts: Counts, wholes: Counts, stratum: Stratum) -> list[Row]:
        return plain_shares(cells.statistic(measure, stratum), cells.shares(parts, wholes))

    yield from cells.total_rows("persons", {}, MEMBERS)
    for number, step in enumerate(attrition_steps(study), 1):
        if not isinstance(step, str):
            yield from cells.total_rows("persons_without", quantities.WITHOUT.at(number), quantities.WITHOUT)
    years = _years(cells)
    for site, year in years.items():
        yield cells.statistic("screened", {"date": year.day.isoformat()}).row(site, Value(year.screened))
    for month in reversed(month_labels(analysis.date_asked)):
        yield from cells.total_rows("seen", quantities.SEEN.at(month), quantities.SEEN)
    if needs_hindsight(study):
        cells.notes.append(
            "there is no pace: a set under `events` rests on later records, so the day on which a patient became "
            "eligible is unknown. For a pace, make its records the `entry`, and its tests the cohort's own criteria."
        )
    else:
        yield from _by_month(cells, years)
        yield from _recruitment(analysis, cells, years)
    for name in coded_sets(study, study.cohort):
        yield from cells.total_rows("recorded", quantities.RECORDED.at(name), quantities.RECORDED)
    for lab in map(quantities.TESTED.at, labs(study)):
        tested = cells.bounds(quantities.TESTED, lab)
        yield from share("tested", tested, cells.bounds(quantities.CANDIDATES, {}), lab)
        yield from share("usable", cells.bounds(quantities.USABLE, lab), tested, lab)
    for quantity in (quantities.UNTESTED, quantities.UNCONFIRMED) if labs(study) and years else ():
        yield from cells.total_rows(quantity.name, {}, quantity)
    if analysis.outcome:
        yield from cells.total_rows("with_outcome", {}, quantities.OUTCOME)
    yield from share("followed", cells.bounds(quantities.FOLLOWED, {}), cells.bounds(quantities.EARLIER, {}), {})


def _years(cells: Released) -> dict[str, _Year]:
    new = dict(cells.every(quantities.FIRST_ELIGIBLE))
    halves = [cells.cells(quantities.ELIGIBLE_AGAIN, quantities.ELIGIBLE_AGAIN.at(half)) for half in (1, 2)]
    found = {}
    for site, cell in cells.every(quantities.SCREENED):
        with suppress(KeyError, ValueError):
            day, months = date.fromisoformat(cell.stratum["date"]), int(new[site].stratum["months"])
            first, second = (half[site].persons if months == MONTHS else NOTHING for half in halves)
            if 0 <= months <= MONTHS and day.year > 1:
                found[site] = _Year(day, cell.persons, months, new[site].persons, (first, second))
    for site in cells.cells(MEMBERS, {}).keys() - found.keys():
        cells.lacking[site].add(quantities.SCREENED.name)
    return {site: found[site] for site in cells.sites if site in found}


def _by_month(cells: Released, years: dict[str, _Year]) -> Iterator[Row]:
    """A month has a total only if every site with a pace has it: one that a site's data lack is not 0 there."""
    covered = {site: month_labels(year.day)[: year.months] for site, year in years.items() if year.months}
    for month in sorted(set().union(*covered.values())):
        sent = cells.cells(quantities.NEWLY_ELIGIBLE, quantities.NEWLY_ELIGIBLE.at(month))
        counts = {site: sent[site].persons for site, months in covered.items() if month in months and site in sent}
        rows = totals(cells.statistic("newly_eligible", {"month": month}), counts)
        yield from (row for row in rows if not row.pooling or len(counts) == len(covered))


def _recruitment(analysis: Feasibility, cells: Released, years: dict[str, _Year]) -> Iterator[Row]:
    eligible = cells.bounds(MEMBERS, {})
    sites = {
        site: _Pace(eligible[site], year.new, year.months, year.again)
        for site, year in years.items()
        if site in eligible and year.months
    }
    if young := [site for site, year in years.items() if not year.months]:
        cells.notes.append(
            f"the pace leaves out {listed(young)}, where the data began too lately to tell newly eligible patients "
            "from long-standing ones."
        )
    everyone = total(pace.new for pace in sites.values())
    rate = sum(pace.new.middle / pace.months for pace in sites.values())
    first, second = (total(pace.again[half] for pace in sites.values()) for half in (0, 1))
    pooled = _Pace(total(eligible.values()), everyone, everyone.middle / rate if rate else MONTHS, (first, second))
    values = {site: pace.per_month() for site, pace in sites.items()}
    yield from cells.statistic("newly_eligible_per_month", {}).rows(values, pooled.per_month(), sites)
    if analysis.target:
        needed = analysis.target / analysis.enrolling
        values = {site: pace.months_to(needed) for site, pace in sites.items()}
        yield from cells.statistic("months_to_target", {}).rows(values, pooled.months_to(needed), sites)
        if analysis.enrolling == 1:
            cells.notes.append(
                "the months to the target assume that every eligible patient enrols. Give the share that would, "
                "as --enrolling or the spec's `enrolling`."
            )
