"""The rows of `risk` and `survival`, and of a comparison's curves."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from fedcli.pool.released import Released, Stratum
from fedcli.rows import Row
from fedcli.stats.cumulative_incidence import is_whole, weighted, weighted_curve, weighted_rows
from fedcli.stats.follow_up import Course
from fedcli.stats.leave_one_out import with_influence
from fedcli.stats.rates import PROPORTION, Ratio, plain_shares, ratios
from fedcli.stats.statistic import NOTHING, Statistic
from specs.analyses.risk import Risk
from specs.analyses.survival import Survival
from specs.protocol.counts import Bounds
from specs.protocol.losses import QUANTITIES

Rows = Iterator[Row]


def risk_rows(analysis: Risk, cells: Released, stratum: Stratum, members: dict[str, Bounds]) -> Rows:
    line, crude = cells.line("risk", stratum), cells.shares(cells.bounds("cases", stratum), members)
    if sites := _losing(analysis, cells, stratum, members):
        _note_short(cells, sites, stratum, analysis.days[1] or 0)
        yield from with_influence(line, sites, partial(_risks, crude=crude))
        yield from plain_shares(cells.line("crude_risk", stratum), crude)
    else:
        yield from with_influence(line, crude, partial(ratios, scale=PROPORTION))
    if analysis.days[1] is not None:
        lost = cells.bounds("lost", stratum)
        yield from ratios(cells.line("lost_early", stratum), cells.shares(lost, members), PROPORTION)


def risk_parts(analysis: Risk, cells: Released) -> dict[str, Ratio]:
    """What the overall risk is pooled from."""
    members = cells.bounds("members", {})
    crude, sites = cells.shares(cells.bounds("cases", {}), members), _losing(analysis, cells, {}, members)
    return _clustered(weighted(sites), crude) if sites else crude


def _losing(analysis: Risk, cells: Released, stratum: Stratum, members: dict[str, Bounds]) -> dict[str, Course]:
    """Every site's course, if the risk has to allow for loss at any."""
    if analysis.days[1] is None or cells.until_discharge or not cells.cells(QUANTITIES[0], stratum):
        return {}
    sites = _courses(cells, stratum, members, analysis.cap if analysis.per == "events" else 1)
    return sites if any(course.much_lost for course in sites.values()) else {}


def _risks(line: Statistic, sites: dict[str, Course], crude: dict[str, Ratio]) -> list[Row]:
    return weighted_rows(line, sites, _clustered(weighted(sites), crude))


def _clustered(parts: dict[str, Ratio], crude: dict[str, Ratio]) -> dict[str, Ratio]:
    return {site: replace(one, dispersion=one.dispersion * crude[site].dispersion) for site, one in parts.items()}


def survival_rows(analysis: Survival, cells: Released, stratum: Stratum, members: dict[str, Bounds]) -> Rows:
    yield from curve_rows(analysis.at, cells, stratum, members)
    lost = cells.bounds("lost", stratum | {"day": str(analysis.at[-1])})
    yield from ratios(cells.line("lost_early", stratum), cells.shares(lost, members), PROPORTION)


def curve_rows(at: Sequence[int], cells: Released, stratum: Stratum, members: dict[str, Bounds]) -> Rows:
    """A subgroup or an arm has random effects for the last day only, since they are slow to fit."""
    days = {day: _courses(cells, stratum | {"day": str(day)}, members) for day in at}
    usable = [site for site in members if all(site in sites for sites in days.values())]
    if old := [site for site in usable if any(sites[site].outdated(curve=True) for sites in days.values())]:
        cells.notes.append(
            f"the curves leave out {', '.join(old)}, where site-agent needs an upgrade to allow for the days on which "
            "persons were lost to follow-up."
        )
    highest: dict[tuple[str, str | None], Row] = {}
    noted: set[str] = set()
    courses = [{site: sites[site] for site in usable if site not in old} for sites in days.values()]
    for day, sites, parts in zip(at, courses, weighted_curve(courses), strict=True):
        if (short := {site for site, course in sites.items() if course.too_short}) - noted:
            _note_short(cells, sites, stratum, day)
            noted |= short
        line = cells.line("cumulative_incidence", stratum | {"day": str(day)})
        for row in weighted_rows(line, sites, parts, random=not stratum or day == at[-1]):
            if row.estimate is None:
                yield row
            else:
                curve = row.site, row.pooling
                highest[curve] = _not_below(row, highest.get(curve, row))
                yield highest[curve]


def _not_below(row: Row, earlier: Row) -> Row:
    """Each day is pooled alone, and may lack a site, which can leave it under the one before."""
    estimate = max(row.estimate or 0, earlier.estimate or 0)
    return replace(row, estimate=estimate, ci_high=row.ci_high and max(row.ci_high, estimate))


def _courses(cells: Released, keys: Stratum, members: dict[str, Bounds], most_entries: int = 1) -> dict[str, Course]:
    """A site of version 0.1.0 sends nothing on what is unseen, nor a risk's deaths."""
    cases, lost = cells.bounds("cases", keys), cells.bounds("lost", keys)
    deaths = {site: cell.size for site, cell in cells.cells("deaths", keys).items()}
    sent = [cells.cells(quantity, keys) for quantity in QUANTITIES]
    found = {}
    for site in (site for site in members if site in cases and site in lost):
        counts = [deaths.get(site, NOTHING), lost[site]]
        if most_entries > 1 and (persons := cells.cells("members", keys)[site].persons.middle):
            # A hidden few have as many entries as others do, and not the most that they might.
            typical = min(members[site].middle / persons / most_entries, 1)
            counts = [count.scaled(typical) if count.hidden else count for count in counts]
        own = tuple(one[site] for one in sent) if all(site in one for one in sent) else ()
        found[site] = Course(members[site], cases[site], counts[0], counts[1], own, most_entries)
    ended = {site: one.cases + one.deaths + one.lost for site, one in found.items()}
    # Entries are capped in each cell apart, so those of a person with many may add up to more than the members.
    sound = cells.shares(ended if most_entries == 1 else {site: cases[site] for site in found}, members)
    return {site: found[site] for site in sound}


def _note_short(cells: Released, sites: dict[str, Course], stratum: Stratum, day: int) -> None:
    short = ", ".join(site for site, course in sites.items() if course.too_short)
    among = f" in the {stratum['arm']} arm" if "arm" in stratum else ""
    nobody = f"nobody{among} is known to be followed to day {day:,} at {short}"
    if not short or all(course.too_short for course in sites.values()):
        return
    if not is_whole(sites):
        if stratum.keys().isdisjoint(cells.keys):
            cells.notes.append(f"{nobody}, so nothing is pooled for that long: the rest would be another population.")
    elif stratum.keys().isdisjoint(cells.keys):
        cells.notes.append(f"{nobody}, so what is pooled for that long comes from the other sites.")
    else:
        cells.notes.append(f"some strata are pooled without {short}, where nobody in them is followed long enough.")
