"""Cumulative incidence, which allows for loss to follow-up: its rows, its words and its points."""

from collections import defaultdict
from collections.abc import Sequence

from fedcli.analyses.common.increments import life_tables
from fedcli.pool.released import Counts, Released, Stratum
from fedcli.report import numbers
from fedcli.report.blocks import Point
from fedcli.report.findings import Findings
from fedcli.rows import Row
from fedcli.stats.cumulative_incidence import is_whole, never_falling, weighted_curve, weighted_rows
from fedcli.stats.follow_up import Course
from fedcli.stats.rates import summed
from fedcli.stats.statistic import NOTHING
from specs.language.readback.words import listed
from specs.protocol.quantities import CASES, DEATHS, LOST, MEMBERS, UNSEEN, UNSEEN_VARIANCE

CURVE = "cumulative_incidence"


def curve_rows(at: Sequence[int], cells: Released, stratum: Stratum, members: Counts, first_day: int = 1) -> list[Row]:
    """The rows for each day. A subgroup or an arm has random effects only for the last, since they are slow to fit."""
    days = courses_by_day(cells, stratum, {day: {"day": str(day)} for day in at}, members, first_day)
    usable = [site for site in members if all(site in sites for sites in days.values())]
    if old := [site for site in usable if any(sites[site].outdated(curve=True) for sites in days.values())]:
        cells.notes.append(
            f"the curves leave out {', '.join(old)}, where site-agent needs an upgrade to allow for the days on which "
            "persons were lost to follow-up."
        )
    rows: list[Row] = []
    curves: dict[tuple[str, str | None], list[tuple[Row, float]]] = defaultdict(list)
    noted: set[str] = set()
    courses = [{site: sites[site] for site in usable if site not in old} for sites in days.values()]
    for day, sites, parts in zip(at, courses, weighted_curve(courses), strict=True):
        if (short := {site for site, course in sites.items() if course.too_short}) - noted:
            note_short_follow_up(cells, sites, stratum, day)
            noted |= short
        line = cells.statistic(CURVE, stratum | {"day": str(day)})
        for row in weighted_rows(line, sites, parts, random=not stratum or day == at[-1]):
            rows.append(row)
            if row.estimate is not None:
                count = summed(parts.values()).count if row.pooling else parts[row.site].count
                curves[row.site, row.pooling].append((row, count.sd))
    level = {name: never_falling(*zip(*curve, strict=True)) for name, curve in curves.items()}
    return [row if row.estimate is None else next(level[row.site, row.pooling]) for row in rows]


def courses_by_day(
    cells: Released, stratum: Stratum, days: dict[int, Stratum], members: Counts, first_day: int, most_entries: int = 1
) -> dict[int, dict[str, Course]]:
    """How follow-up had ended at each site by each of the `days`, whose cells have those further keys."""
    noisy = {site: count for site, count in members.items() if count.sd}
    plain = {site: count for site, count in members.items() if site not in noisy}
    tables = life_tables(cells, stratum, days, noisy, first_day) if noisy else {}
    drawn = {site: table.courses(list(days)) for site, table in tables.items()}
    found = {}
    for day, keys in days.items():
        sites = _courses_sent(cells, stratum | keys, plain, most_entries)
        sites |= {site: courses[day] for site, courses in drawn.items()}
        found[day] = {site: sites[site] for site in members if site in sites}
    return found


def _courses_sent(cells: Released, keys: Stratum, members: Counts, most_entries: int) -> dict[str, Course]:
    """From cells without noise. A site of version 0.1.0 sends no unseen cases, and may send no deaths."""
    others = set(cells.sites) - members.keys()
    cases, lost = (cells.bounds(quantity, keys, but_for=others) for quantity in (CASES, LOST))
    deaths = {site: cell.size for site, cell in cells.cells(DEATHS, keys).items()}
    sent = [cells.cells(quantity, keys) for quantity in (UNSEEN, UNSEEN_VARIANCE)]
    found = {}
    for site in (site for site in members if site in cases and site in lost):
        counts = [deaths.get(site, NOTHING), lost[site]]
        if most_entries > 1 and (persons := cells.cells(MEMBERS, keys)[site].persons.middle):
            # Persons in a hidden cell are taken to have the usual number of entries, and not the most allowed.
            typical = min(members[site].middle / persons / most_entries, 1)
            counts = [count.scaled(typical) if count.hidden else count for count in counts]
        own = tuple(one[site] for one in sent) if all(site in one for one in sent) else ()
        found[site] = Course(members[site], cases[site], counts[0], counts[1], own, most_entries)
    ended = {site: one.cases + one.deaths + one.lost for site, one in found.items()}
    # Entries are capped in each cell apart, so those of a person with many may add up to more than the members.
    sound = cells.shares(ended if most_entries == 1 else {site: cases[site] for site in found}, members)
    return {site: found[site] for site in sound}


def note_short_follow_up(cells: Released, sites: dict[str, Course], stratum: Stratum, day: int) -> None:
    """Notes the sites where nobody is followed to the day, and what that does to the pooled figure."""
    short = ", ".join(site for site, course in sites.items() if course.too_short)
    among = f" in the {stratum['arm']} arm" if "arm" in stratum else ""
    nobody = f"nobody{among} is known to be followed to day {day:,} at {short}"
    if not short or all(course.too_short for course in sites.values()):
        return
    overall, pooled = stratum.keys().isdisjoint(cells.keys), is_whole(sites)
    if overall and pooled:
        cells.notes.append(f"{nobody}, so what is pooled for that long comes from the other sites.")
    elif overall:
        cells.notes.append(f"{nobody}, so nothing is pooled for that long: the rest would be another population.")
    elif pooled:
        cells.notes.append(f"some strata are pooled without {short}, where nobody in them is followed long enough.")


def incidence_in_words(found: Findings, subject: str, row: Row | None) -> str:
    """The estimate for one day, naming the sites that do not follow anybody for that long."""
    if row is None or not row.denominator_high:
        return numbers.estimate_in_words(subject, row)
    sites = [one for one in found.rows if (one.measure, one.stratum) == (row.measure, row.stratum) and not one.pooling]
    if row.estimate is not None:
        left_out = [one.site for one in sites if one.denominator_high and one.site not in (row.sites_used or ())]
        without = f", without {listed(left_out)}, where follow-up is too short" if left_out else ""
        return numbers.estimate_in_words(subject, row) + without
    # A site that shows its counts and has no estimate lacks the follow-up.
    unknown = [one for one in sites if one.estimate is None and one.denominator_high]
    if short := [one.site for one in unknown if one.among.at_least > 0 and not numbers.is_hidden(one)]:
        where = f" at {listed(short)}" * (len(sites) > 1)
        return f"{subject} cannot be estimated: nobody{where} is known to be followed that long"
    if sum(one.estimate is not None for one in sites) > 1:
        return f"{subject} cannot be estimated: at some site nobody is known to be followed that long"
    return numbers.estimate_in_words(subject, row)


def curve_points(days: dict[int, Row], first_day: int) -> list[Point]:
    """A cumulative incidence from 0, or nothing if fewer than two of its days are known."""
    start = max(first_day - 1, 0)
    known = [
        Point(day, f"day {day:,}", row.estimate, row.ci_low, row.ci_high)
        for day, row in days.items()
        if row.estimate is not None
    ]
    return [Point(start, f"day {start:,}", 0, 0, 0), *known] if len(known) > 1 else []
