"""The rows of a feasibility count: who is eligible, how fast more become so, and how long recruitment would take."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date

from fedcli.analyses.feasibility.pace import Pace, pooled_pace
from fedcli.pool.released import Counts, Released, Stratum
from fedcli.rows import POOLED, Row
from fedcli.stats.rates import plain_shares
from fedcli.stats.statistic import NOTHING, Value, total, totals, with_counts
from specs.analyses.feasibility import Feasibility
from specs.analyses.feasibility import cells as quantities
from specs.analyses.feasibility.criteria import MONTHS, coded_sets, labs, month_labels, needs_hindsight
from specs.language.model import Study
from specs.language.readback.words import listed
from specs.language.structure import attrition_steps
from specs.protocol.counts import Bounds
from specs.protocol.quantities import MEMBERS


@dataclass(frozen=True)
class _Year:
    """What a site counted in the year up to its screening day."""

    day: date
    months: int  # how many of the latest months it counted the newly eligible in
    new: Bounds
    again: tuple[Bounds, Bounds]


def counted_only(cells: Released) -> list[str]:
    """The sites that answered the study with `count_only`. In a schedule's run, others may have answered all of it."""
    sent = {site for site, _ in cells.every(quantities.SCREENED)}
    sent -= {site for quantity in (quantities.FIRST_ELIGIBLE, quantities.SEEN) for site, _ in cells.every(quantity)}
    return [site for site in cells.sites if site in sent]


def feasibility_rows(study: Study, analysis: Feasibility, cells: Released) -> Iterator[Row]:
    yield from cells.total_rows("persons", {}, MEMBERS)
    days: dict[str, date] = {}
    for site, cell in cells.every(quantities.SCREENED):
        with suppress(KeyError, ValueError):
            if (day := date.fromisoformat(cell.stratum["date"])).year > 1:
                days[site] = day
                yield cells.statistic("screened", {"date": day.isoformat()}).row(site, Value(cell.persons))
    brief = counted_only(cells)
    if brief != cells.sites:
        # A total of some sites would be read beside the eligible of all.
        yield from (row for row in _beyond_the_count(study, analysis, cells, days) if not (brief and row.pooling))
    for site in brief:
        cells.lacking.pop(site, None)
    if brief and not analysis.count_only:
        cells.notes.append(
            f"only the eligible were counted at {listed(brief)}, to spare your allowance until the schedule is "
            "approved there. `fed feasibility` runs the whole study."
        )


def _beyond_the_count(study: Study, analysis: Feasibility, cells: Released, days: dict[str, date]) -> Iterator[Row]:
    def share(measure: str, parts: Counts, wholes: Counts, stratum: Stratum) -> list[Row]:
        return plain_shares(cells.statistic(measure, stratum), cells.shares(parts, wholes))

    for number, step in enumerate(attrition_steps(study), 1):
        if not isinstance(step, str):
            yield from _without(cells, quantities.WITHOUT.at(number))
    years = _years(cells, days)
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


def _without(cells: Released, step: Stratum) -> Iterator[Row]:
    """Noise may put a figure under the eligible. It is raised to them, but the total is of the figures as they came."""
    eligible, kept_out = cells.bounds(MEMBERS, {}), cells.cells(quantities.KEPT_OUT, step)
    counts = {site: cell.persons for site, cell in cells.cells(quantities.WITHOUT, step).items()}
    counts |= {site: eligible[site] + cell.persons for site, cell in kept_out.items() if site in eligible}
    for site in eligible.keys() - counts.keys():
        cells.lacking[site].add(quantities.WITHOUT.name)
    counts = {site: counts[site] for site in eligible if site in counts}
    floors = eligible | {POOLED: total(eligible[site] for site in counts)}
    for row in totals(cells.statistic("persons_without", step), counts):
        count, floor = counts.get(row.site) or total(counts.values()), floors[row.site]
        lift = max(floor.middle - count.middle, 0) if count.sd else 0
        raised = with_counts(row, count + Bounds(lift, lift), None)
        yield replace(raised, count_low=max(raised.count_low or 0, int(floor.low)))


def _years(cells: Released, days: dict[str, date]) -> dict[str, _Year]:
    new = dict(cells.every(quantities.FIRST_ELIGIBLE))
    halves = [cells.cells(quantities.ELIGIBLE_AGAIN, quantities.ELIGIBLE_AGAIN.at(half)) for half in (1, 2)]
    found = {}
    for site, day in days.items():
        with suppress(KeyError, ValueError):
            months = int(new[site].stratum["months"])
            first, second = (half[site].persons if months == MONTHS else NOTHING for half in halves)
            if 0 <= months <= MONTHS:
                found[site] = _Year(day, months, new[site].persons, (first, second))
    for site in cells.cells(MEMBERS, {}).keys() - found.keys():
        cells.lacking[site].add(quantities.SCREENED.name)
    return {site: found[site] for site in cells.sites if site in found}


def _by_month(cells: Released, years: dict[str, _Year]) -> Iterator[Row]:
    """A month has a total only if every site with a pace has it: one that a site's data lack is not 0 there."""
    sites = {site: _months_of(cells, site, year) for site, year in years.items() if year.months}
    for month in sorted(set().union(*sites.values())):
        counts = {site: months[month] for site, months in sites.items() if month in months}
        rows = totals(cells.statistic("newly_eligible", {"month": month}), counts)
        yield from (row for row in rows if not row.pooling or len(counts) == len(sites))


def _months_of(cells: Released, site: str, year: _Year) -> dict[str, Bounds]:
    """With noise, the months are moved alike to add up to the year's own count, which is far finer than their sum."""
    labels = month_labels(year.day)[: year.months]
    sent = {month: cells.cells(quantities.NEWLY_ELIGIBLE, quantities.NEWLY_ELIGIBLE.at(month)) for month in labels}
    months = {month: sites[site].persons for month, sites in sent.items() if site in sites}
    summed = total(months.values())
    shift = (year.new.middle - summed.middle) / year.months if summed.sd and len(months) == year.months else 0
    return {month: count + Bounds(shift, shift) for month, count in months.items()}


def _recruitment(analysis: Feasibility, cells: Released, years: dict[str, _Year]) -> Iterator[Row]:
    eligible = cells.bounds(MEMBERS, {})
    sites = {
        site: Pace(eligible[site], year.new, year.months, year.again)
        for site, year in years.items()
        if site in eligible and year.months
    }
    if young := [site for site, year in years.items() if not year.months]:
        cells.notes.append(
            f"the pace leaves out {listed(young)}, where the data began too lately to tell newly eligible patients "
            "from long-standing ones."
        )
    pooled = pooled_pace(total(eligible.values()), sites.values())
    values = {site: pace.per_month() for site, pace in sites.items()}
    everyone = replace(pooled.per_month(), count=total(pace.new for pace in sites.values()))
    yield from cells.statistic("newly_eligible_per_month", {}).rows(values, everyone, sites)
    if analysis.target:
        needed = analysis.target / analysis.enrolling
        values = {site: pace.months_to(needed) for site, pace in sites.items()}
        yield from cells.statistic("months_to_target", {}).rows(values, pooled.months_to(needed), sites)
        if analysis.enrolling == 1:
            cells.notes.append(
                "the months to the target assume that every eligible patient enrols. Give the share that would, "
                "as --enrolling or the spec's `enrolling`."
            )
