"""The study's cohort as the analyses see it: its entries, and how long each is followed."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from site_agent.compile.anchors import Anchors
from site_agent.compile.cohort import dates_of, outgrowing
from site_agent.compile.mortality import tracing
from site_agent.compile.statement import Statement
from site_agent.warehouse.sql import Sql, add_days, all_of, any_of, case, earliest, latest, sql
from specs.language.ends import ends_at_discharge
from specs.language.model import EVERYONE, Study, Summary
from specs.language.structure import is_death

_NEVER = datetime.date(2999, 12, 31)


def is_recurrent(statement: Statement) -> bool:
    """Whether a person may have several entries."""
    cohort = statement.study.cohort
    return cohort.picked == "all" or bool(cohort.intersect or cohort.subtract or cohort.episodes)


def longest_follow_up(statement: Statement, days: tuple[int, int | None]) -> int:
    """The cap on one entry's days at risk. It rests on the spec, and on the years that the site says it covers."""
    capture = statement.profile.capture
    years = capture[1].year - capture[0].year + 1 if capture else 0
    limits = [min(max(2 * years, 20), 120) * 366]
    first, last = dates_of(statement.study.period)
    if first and last:
        limits.append((last - first).days + 1)
    return min(limits + ([] if days[1] is None else [days[1] - days[0] + 1]))


def members(statement: Statement, which: Literal["first", "all", "distinct", "time"]) -> Anchors:
    """`first` entries, `all` (perhaps with repeated rows), each `distinct` one, or all of their `time`."""
    cohort = statement.study.cohort
    if which == "time" and cohort.entry == EVERYONE and cohort.picked == "first":
        rows = statement.once("every period", lambda: statement.build(cohort, every_entry=True))
    else:
        rows = statement.once("cohort", lambda: statement.build(cohort))
    if is_recurrent(statement) and which == "first":
        rows = statement.once("first entries", lambda: statement.nth(rows, 1))
    elif is_recurrent(statement) and which == "distinct":
        rows = statement.distinct(rows)
    return Anchors(statement, rows, cohort)


def followed_to(anchors: Anchors) -> Sql:
    """The last day of follow-up, which precedes the index date for one who is not followed at all."""
    observed = sql("COALESCE(:last, add_days(a.start_date, -1))", last=anchors.observation()[1])
    died = sql("COALESCE(:death, a.end_date)", death=anchors.person("death_date"))
    return earliest(sql("a.end_date"), observed, died, dates_of(anchors.statement.study.period)[1])


def traced_until(anchors: Anchors, outcome: str, closes: Sql | None, *also: Sql, observed: Sql | None = None) -> Sql:
    """The last day on which the site would have learnt of the outcome.

    A death is traced past the entry's observation period, or past the day to which the person is `observed`.
    """
    followed = followed_to(anchors)
    if not (goes_on := _goes_on(anchors, outcome, closes, also)):
        return followed
    (test, last), traced = goes_on, tracing(anchors.statement.local).after(observed or anchors.observation()[1])
    alive = sql("COALESCE(:death, :never)", death=anchors.person("death_date"), never=_NEVER)
    return case([(test, latest(followed, earliest(traced, last, alive)))], followed)


def sought_until(anchors: Anchors, outcome: str, closes: Sql | None, *also: Sql, observed: Sql | None = None) -> Sql:
    """The last day on which the outcome counts. A death does so even as a stray, later than it is traced."""
    traced = traced_until(anchors, outcome, closes, *also, observed=observed)
    if not (goes_on := _goes_on(anchors, outcome, closes, also)):
        return traced
    (test, last), death = goes_on, anchors.person("death_date")
    return case([(all_of([test, sql(":death <= :last", death=death, last=last)]), death)], traced)


def goes_past_observation(study: Study, outcome: str) -> bool:
    return not study.cohort.exit and is_death(study, outcome)


def _goes_on(anchors: Anchors, outcome: str, closes: Sql | None, also: Sequence[Sql]) -> tuple[Sql, Sql] | None:
    """For death as the outcome: a test that only observation has ended, and the last day that the spec allows."""
    study = anchors.statement.study
    if not goes_past_observation(study, outcome):
        return None
    ages = (sql("COALESCE(:day, :never)", day=day, never=_NEVER) for day in outgrowing(anchors, study.cohort))
    last = earliest(_NEVER, closes, dates_of(study.period)[1], *ages)
    return all_of([sql("a.end_date >= a.observation_end"), *also]), last


@dataclass(frozen=True)
class TimeAtRisk:
    """How the time at risk of each entry ends, as expressions over the anchors."""

    at_risk: Sql
    day: Sql  # of the outcome, or else the last one followed
    ending: Sql


CASE, DEATH, CENSORED = 1, 2, 0  # a discharge that ends the cohort competes as a death does


def follow_up(anchors: Anchors, outcome: str, days: tuple[int, int | None], strays: bool = False) -> TimeAtRisk:
    """With `strays`, a death counts even if it is later than the site traces deaths, when no survivor is at risk."""
    start = sql("a.start_date")
    death = is_death(anchors.statement.study, outcome)
    first = anchors.evaluate(Summary(take="days_to_first", of=outcome, days=days, anywhere=death))
    closes = None if days[1] is None else add_days(start, days[1])
    last = (sought_until if strays else traced_until)(anchors, outcome, closes)
    is_case = sql(":first <= days_from(a.start_date, :last)", first=first, last=last)
    competing = [anchors.person("death_date"), *[sql("a.end_date")] * ends_at_discharge(anchors.statement.study)]
    died = any_of(sql(":day <= :last", day=day, last=earliest(last, closes)) for day in competing)
    return TimeAtRisk(
        at_risk=sql(":followed >= :opens", followed=followed_to(anchors), opens=add_days(start, days[0])),
        day=case([(is_case, first)], sql("days_from(a.start_date, :last)", last=earliest(last, closes))),
        ending=case([(is_case, CASE), (died, DEATH)], CENSORED),
    )
