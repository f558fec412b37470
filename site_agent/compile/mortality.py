"""How long after observation a site still learns of a death, as it does when linked to a registry.

Survivors are followed for death just as long. Were only the dead followed, their share would be overstated.
"""

import datetime
import math
from dataclasses import dataclass

from site_agent.compile.local import LocalData
from site_agent.warehouse.sql import sql
from specs.dates import month_end

_STEPS = (0, 30, 60, 90, 180, 365, 730)  # days; it leaves the site in person-time, so it is no one person's
_STRAY = 0.05  # the share of deaths that may come later still
_LAGS = """SELECT days_from(o.last_day, p.death_date) AS days_after FROM people p
           JOIN (SELECT person_id, MAX(observation_end) AS last_day FROM periods GROUP BY person_id) AS o
             ON o.person_id = p.person_id
           WHERE p.death_date IS NOT NULL"""


@dataclass(frozen=True)
class Tracing:
    days: int | None  # after the end of observation; None for as long as the data go
    until: datetime.date  # the end of the data, or of the deaths if that is later


def tracing(local: LocalData) -> Tracing:
    """It rests on the whole site, and on enough persons."""
    until = local.warehouse.timeline.extent.last
    few = max(local.min_persons, math.ceil(_STRAY * local.warehouse.timeline.persons["dead"]))
    lags = local.ask(sql(f"{_LAGS} ORDER BY 1 DESC LIMIT :few", few=few))
    if len(lags) < few or lags[-1] <= 0:
        return Tracing(0, until)
    latest = "SELECT death_date FROM people WHERE death_date IS NOT NULL ORDER BY 1 DESC LIMIT :few"
    last = local.ask(sql(latest, few=few))[-1]
    days = next((step for step in _STEPS if step >= lags[-1]), None)
    return Tracing(days, until if last <= until else month_end(last))
