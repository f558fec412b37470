"""Prevalence and incidence: follow-up is cut into pieces, one for each cell that it passes through."""

from collections.abc import Callable, Sequence

from site_agent.compile.anchors import Anchors
from site_agent.compile.cohort import dates_of
from site_agent.compile.intervals import merge, subtract
from site_agent.compile.members import (
    followed_to,
    goes_past_observation,
    is_recurrent,
    longest_follow_up,
    members,
    sought_until,
)
from site_agent.compile.mortality import last_observed, without_untraced
from site_agent.compile.statement import Relation, Statement
from site_agent.compile.strata import at_index, calendar, dimension, split_by_age, split_by_calendar
from site_agent.compile.tally import Dimension, Quantity, Share, Tally
from site_agent.warehouse.sql import Sql, add_days, column, columns, earliest, latest, sql
from specs.analyses.incidence import Incidence
from specs.analyses.prevalence import Prevalence
from specs.language.labels import MONTHS_IN, STANDARD_AGES, age_labels
from specs.language.model import CALENDAR, AgeBands, Stratum
from specs.language.omop import DEMOGRAPHICS
from specs.language.structure import interval, is_death, is_population


def _breakdowns(statement: Statement, analysis: Prevalence | Incidence) -> list[list[tuple[Stratum, Dimension]]]:
    period = interval(statement.study, analysis)
    strata = [(one, dimension(statement, one, f"stratum_{n}", period)) for n, one in enumerate(statement.study.by)]
    breakdowns = [[], strata] if strata else [[]]
    if analysis.standardise:
        standard: list[tuple[Stratum, Dimension]] = [
            (AgeBands(age=STANDARD_AGES), Dimension("standard_age", "standard_age", age_labels(STANDARD_AGES))),
            ("sex", Dimension("standard_sex", "standard_sex", list(DEMOGRAPHICS["sex"]))),
        ]
        others = [pair for pair in strata if pair[1].key not in ("age", "sex")]
        breakdowns += [standard, others + standard] if others else [standard]
    return breakdowns


def _pieces(
    statement: Statement,
    analysis: Prevalence | Incidence,
    strata: Sequence[tuple[Stratum, Dimension]],
    span: Callable[[Anchors], tuple[Sql, Sql, Sql]],
    trim: Callable[[Relation], Relation] = lambda spells: spells,
) -> Relation:
    """`span` gives an entry's first day, its last, and a test for whether it takes part."""
    anchors, period = members(statement, "time"), interval(statement.study, analysis)
    point = isinstance(analysis, Prevalence) and analysis.point
    first, last = dates_of(period)
    if point and not any(one in CALENDAR for one, _ in strata):
        last = first
    opens, closes, takes_part = span(anchors)
    fixed = {
        cut.column: at_index(anchors, one) for one, cut in strata if not (one in CALENDAR or isinstance(one, AgeBands))
    }
    keep = ["person_id", "record_id"]
    spells = anchors.select(
        "spells", takes_part, keep, start_date=latest(opens, first), end_date=earliest(closes, last), **fixed
    )
    spells = statement.where(spells, sql("start_date <= end_date"))
    if is_recurrent(statement):
        spells = merge(statement, spells, by=["person_id", *fixed])
    spells = trim(spells)
    for stratum, cut in strata:
        if isinstance(stratum, str) and stratum in CALENDAR:
            spans = [(start, start if point else end) for start, end in calendar(statement, stratum, period)]
            spells = split_by_calendar(statement, spells, cut.column, spans)
    for stratum, cut in strata:
        if isinstance(stratum, AgeBands):
            spells = split_by_age(statement, spells, cut.column, stratum)
    return spells


def _history(statement: Statement, outcome: str) -> Relation:
    def observed() -> Relation:
        rows = statement.events(outcome)
        if is_death(statement.study, outcome):
            return rows
        return statement.where(statement.observed(rows), sql("observation_start IS NOT NULL"))

    return statement.once(("history", outcome), observed)


def _onsets(statement: Statement, outcome: str) -> Relation:
    template = "SELECT person_id, MIN(start_date) AS start_date FROM :rows GROUP BY person_id"
    return statement.once(
        ("onsets", outcome), lambda: statement.make("onsets", template, rows=_history(statement, outcome))
    )


def prevalence(statement: Statement, analysis: Prevalence) -> list[Tally]:
    records, recent = _onsets(statement, analysis.outcome), sql("1 = 1")
    if analysis.lookback is not None:
        records = _history(statement, analysis.outcome)
        since = add_days(sql("r.start_date"), -analysis.lookback)
        recent = sql(":end >= :since", end=column(records.end, "m"), since=since)
    quantities = [Quantity(analysis.label, "members"), Quantity(analysis.label, "cases", sql("found IS NOT NULL"))]
    tallies = []
    for strata in _breakdowns(statement, analysis):
        pieces = _pieces(statement, analysis, strata, lambda anchors: _span(anchors, analysis, sql("a.start_date")))
        rows = statement.make(
            "prevalent",
            """SELECT :all, m.person_id AS found FROM :pieces r LEFT JOIN :records m
               ON m.person_id = r.person_id AND m.start_date <= r.end_date AND :recent""",
            all=pieces.select("r"),
            pieces=pieces,
            records=records,
            recent=recent,
        )
        cuts = [cut for _, cut in strata]
        tallies.append(Tally(rows, quantities, cuts))
        if cuts and cuts[-1].key == "standard_sex" and not analysis.point:
            tallies.append(_banded_cases(statement, analysis, rows, cuts))
    return tallies


def _banded_cases(statement: Statement, analysis: Prevalence, rows: Relation, cuts: list[Dimension]) -> Tally:
    """The sum of the standard bands' cases. It is more than the cases, since some age through several bands."""
    *others, age, sex = cuts
    banded = statement.make(
        "banded_cases",
        "SELECT DISTINCT :keys FROM :rows WHERE found IS NOT NULL AND standard_age < :ages AND standard_sex < :sexes",
        keys=columns(["person_id", *(cut.column for cut in cuts)]),
        rows=rows,
        ages=len(age.labels),
        sexes=len(sex.labels),
    )
    return Tally(banded, [Quantity(analysis.label, "banded_cases", share=Share(sql("1"), 1, len(age.labels)))], others)


def _span(
    anchors: Anchors, analysis: Prevalence | Incidence, opens: Sql, closes: Sql | None = None
) -> tuple[Sql, Sql, Sql]:
    """Who takes part does not depend on how long deaths are traced after observation, though their time does."""
    first, last = dates_of(interval(anchors.statement.study, analysis))
    deadline = earliest(closes, last) if closes or last else None
    observed = last_observed(anchors) if _bridges_periods(anchors.statement, analysis) else None
    until = earliest(sought_until(anchors, analysis.outcome, deadline, _is_last(anchors), observed=observed), closes)
    return opens, until, sql(":last >= :opens", last=followed_to(anchors), opens=latest(opens, first))


def _bridges_periods(statement: Statement, analysis: Prevalence | Incidence) -> bool:
    """Whether one entry is followed through all later observation periods, since a death in any of them counts."""
    return goes_past_observation(statement.study, analysis.outcome) and not is_population(statement.study.cohort)


def _is_last(anchors: Anchors) -> Sql:
    """In a population, a death after observation belongs to the person's last period alone."""
    if not is_population(anchors.statement.study.cohort):
        return sql("1 = 1")
    return sql(":x = 1", x=anchors.period("is_last"))


def incidence(statement: Statement, analysis: Incidence) -> list[Tally]:
    assert analysis.days and analysis.prior_observation is not None
    (first, last), prior = analysis.days, analysis.prior_observation

    def span(anchors: Anchors) -> tuple[Sql, Sql, Sql]:
        opens = latest(add_days(sql("a.start_date"), first), add_days(anchors.observation()[0], prior))
        return _span(anchors, analysis, opens, None if last is None else add_days(sql("a.start_date"), last))

    tallies = []
    for strata in _breakdowns(statement, analysis):
        pieces = _pieces(statement, analysis, strata, span, lambda spells: _at_risk(statement, analysis, spells))
        days = Share(sql("days_from(start_date, end_date) + 1"), 1, _most_days(statement, analysis, strata))
        events = None
        if analysis.washout is not None:
            events = Share(sql("events"), 1, min(analysis.cap, (days.high - 1) // (analysis.washout + 1) + 1))
        quantities = [
            Quantity(analysis.label, "members", share=days),
            Quantity(analysis.label, "cases", sql("events > 0"), events),
        ]
        tallies.append(Tally(_with_events(statement, analysis, pieces), quantities, [cut for _, cut in strata]))
    return tallies


def _at_risk(statement: Statement, analysis: Incidence, spells: Relation) -> Relation:
    if _bridges_periods(statement, analysis):
        spells = without_untraced(statement, spells)
    if analysis.washout is None:
        return statement.make(
            "at_risk",
            """SELECT :all FROM :spells r LEFT JOIN :onsets m ON m.person_id = r.person_id
               WHERE m.start_date IS NULL OR m.start_date >= r.start_date""",
            all=spells.select(
                "r", end_date=sql("LEAST(r.end_date, COALESCE(m.start_date, r.end_date))"), onset=sql("m.start_date")
            ),
            spells=spells,
            onsets=_onsets(statement, analysis.outcome),
        )
    return subtract(statement, spells, _washouts(statement, analysis.outcome, analysis.washout))


def _washouts(statement: Statement, outcome: str, days: int) -> Relation:
    """While a record lasts, and for so many days more. One that starts then is no new case, but has its own washout."""
    start, history = sql("start_date"), _history(statement, outcome)
    observed = None if is_death(statement.study, outcome) else sql("observation_end")
    end = latest(start, earliest(column(history.end), observed))
    return statement.changed(history, start_date=add_days(start, 1), end_date=add_days(end, days))


def _with_events(statement: Statement, analysis: Incidence, pieces: Relation) -> Relation:
    if analysis.washout is None:
        return statement.changed(pieces, events=sql("CASE WHEN onset = end_date THEN 1 ELSE 0 END"))
    return statement.make(
        "incident",
        """SELECT :all, COUNT(DISTINCT m.start_date) AS events FROM :pieces r LEFT JOIN :history m
           ON m.person_id = r.person_id AND m.start_date BETWEEN r.start_date AND r.end_date GROUP BY :all""",
        all=pieces.select("r"),
        pieces=pieces,
        history=_history(statement, analysis.outcome),
    )


def _most_days(statement: Statement, analysis: Incidence, strata: Sequence[tuple[Stratum, Dimension]]) -> int:
    """The most that one person can add to a cell."""
    assert analysis.days
    one_entry = not is_recurrent(statement) and not is_population(statement.study.cohort)
    limits = [longest_follow_up(statement, analysis.days if one_entry else (0, None))]
    limits += [MONTHS_IN[cut.key] * 61 // 2 + 1 for _, cut in strata if cut.key in MONTHS_IN]
    first, last = dates_of(interval(statement.study, analysis))
    return min(limits + ([(last - first).days + 1] if first and last else []))
