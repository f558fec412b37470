"""How long after observation a site still learns of a death, as it does when linked to a registry.

Survivors are followed for death just as long. Were only the dead followed, their share would be overstated.
"""

import datetime
import math
from dataclasses import dataclass

from site_agent.compile.anchors import Anchors
from site_agent.compile.intervals import subtract
from site_agent.compile.local import LocalData
from site_agent.compile.profile import Profile
from site_agent.compile.statement import EVENT, Relation, Statement
from site_agent.warehouse.sql import Sql, add_days, column, earliest, latest, sql
from specs.language.dates import month_end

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

    def after(self, observed: Sql) -> Sql:
        """The last day traced, for one who is observed up to that day."""
        return latest(observed, earliest(self.until, None if self.days is None else add_days(observed, self.days)))


def tracing(local: LocalData) -> Tracing:
    """How long the site traces deaths. It is judged from all of the site's deaths, and never from a few."""
    return local.fact(("tracing", Profile(local).capture), Tracing, lambda: _tracing(local))


def _tracing(local: LocalData) -> Tracing:
    until = local.warehouse.timeline.extent.last
    few = max(local.min_persons, math.ceil(_STRAY * local.warehouse.timeline.persons["dead"]))
    lags = local.ask(sql(f"{_LAGS} ORDER BY 1 DESC LIMIT :few", few=few))
    if len(lags) < few or lags[-1] <= 0:
        return Tracing(0, until)
    latest = "SELECT death_date FROM people WHERE death_date IS NOT NULL ORDER BY 1 DESC LIMIT :few"
    last = local.ask(sql(latest, few=few))[-1]
    days = next((step for step in _STEPS if step >= lags[-1]), None)
    return Tracing(days, until if last <= until else month_end(last))


def last_observed(anchors: Anchors) -> Sql:
    statement = anchors.statement
    template = "SELECT person_id, MAX(observation_end) AS last_day FROM periods GROUP BY person_id"
    rows = statement.once("last observed", lambda: statement.make("last_observed", template))
    return column("last_day", anchors.join("last observed", lambda: (rows.name, ["person_id"])))


def without_untraced(statement: Statement, spells: Relation) -> Relation:
    """Cuts from the spells the days between observation periods on which no death is traced."""
    if (days := tracing(statement.local).days) is None:
        return spells
    gaps = statement.make(
        "between_periods",
        """SELECT o.person_id, :opens AS start_date, 0 AS record_id, p.death_date, add_days(
               LEAD(o.observation_start) OVER (PARTITION BY o.person_id ORDER BY o.observation_start), -1
           ) AS end_date FROM periods o JOIN people p ON p.person_id = o.person_id""",
        opens=add_days(sql("o.observation_end"), days + 1),
    )
    survived = sql("start_date <= end_date AND (death_date IS NULL OR death_date > end_date)")
    return subtract(statement, spells, statement.where(gaps, survived, EVENT))
