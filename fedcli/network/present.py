"""`data_end` and `within` for a site of version 0.1.0, in the language that it knows."""

import datetime
from collections.abc import Iterable
from contextlib import suppress

from specs import resolve
from specs.language.dates import month_end
from specs.language.load import parse
from specs.language.model import EventSet, OnDate, Study, fixed
from specs.protocol.cells import Cell
from specs.protocol.messages import SiteDescription


def months_covered(site: SiteDescription) -> Study | None:
    """A count whose strata name the last month of the site's data, up to its release.

    Its description gives only years, and its release may be dated months after its data end.
    """
    with suppress(ValueError):
        released = datetime.date.fromisoformat(site.release[:10])
        if site.years and 1800 <= site.years[0] <= site.years[1] and site.years[0] <= released.year <= 2999:
            period = {"from": datetime.date(min(site.years[1], released.year), 1, 1), "to": released}
            spec = {"version": 1, "title": "In which month the data end", "period": period, "by": "month"}
            return resolve(parse(spec | {"cohort": {"entry": "everyone"}, "analyses": {"kind": "count"}}), released)
    return None


def last_day(asked: Study, cells: Iterable[Cell]) -> datetime.date | None:
    """Of the site's data, from its answer to `months_covered`."""
    assert asked.period and asked.period.to
    with suppress(ValueError):
        month = max(cell.stratum.get("month", "") for cell in cells)
        return min(month_end(datetime.date.fromisoformat(f"{month}-01")), fixed(asked.period.to))
    return None


def is_covered(study: Study, first_year: int, last: datetime.date) -> bool:
    """Whether the data hold the cohort's entry date. The site cannot tell, once it is sent an entry on events."""
    entry = study.cohort.entry
    return not isinstance(entry, OnDate) or (first_year <= fixed(entry.date).year and fixed(entry.date) <= last)


def without_within(study: Study, site: SiteDescription) -> Study:
    """Each entry `within` some days becomes one on a set of its own. The study's dates are all known."""
    added: dict[str, EventSet] = {}

    def named(part: dict[str, object]) -> str:
        events = EventSet.model_validate(part)
        name = next((name for name, one in added.items() if one == events), f"alive_{len(added)}")
        while name in study.events or name in study.variables:
            name += "_"
        added[name] = events
        return name

    def entering(cohort: EventSet) -> EventSet:
        if not isinstance(cohort.entry, OnDate) or cohort.entry.within == 1:
            return cohort
        day, periods = cohort.entry.date, {"table": "observation_period"}
        open_then = {"where": {"date": {"le": day}, "end_date": {"ge": day}}, "shift": {"start": day, "end": day}}
        ended = {"where": {"end_date": {"ge": cohort.entry.first_day, "lt": day}}, "shift": {"start": "end"}}
        last: dict[str, object] = {"of": [named(periods | open_then), named(periods | ended)], "pick": "last"}
        if "death" in site.tables:
            dead = named({"table": "death", "where": {"date": {"lt": day}}})
            last["where"] = {"not": {"has": dead, "anywhere": True}}
        return cohort.replace(entry=named(last))

    events, cohort = {name: entering(one) for name, one in study.events.items()}, entering(study.cohort)
    return study.replace(events=added | events, cohort=cohort)
