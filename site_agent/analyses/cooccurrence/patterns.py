"""Counts the members who share a stratum and a pattern of conditions. These counts never leave the site."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from site_agent.compile.anchors import Anchors
from site_agent.compile.members import followed_to, members
from site_agent.compile.records import records
from site_agent.compile.statement import Relation, Statement
from site_agent.compile.strata import at_index, band, dimensions, index_strata
from site_agent.compile.tally import Dimension, count_strata
from site_agent.warehouse.sql import Sql, add_days, column, columns, earliest, latest, named, sql, union
from specs.analyses.cooccurrence import CONFOUNDER_CUTS, Cooccurrence
from specs.language.model import EventSet

_VISITS = EventSet(table=("visit",))
_LEVELS = 16  # more than any confounder has, so that their levels are the digits of one number


@dataclass(frozen=True)
class Patterns:
    """The query's rows are `persons` by `pattern`, `matched` and each dimension.

    Bit n of a pattern stands for condition n. Those with one `matched` are alike in every confounder.
    """

    analysis: str
    conditions: Sequence[str]
    pairs: frozenset[tuple[str, str]]
    adjusted: bool
    dimensions: Sequence[Dimension]
    query: Sql

    @property
    def cells(self) -> int:
        rows = 1 + (count_strata(self.dimensions) if self.dimensions else 0)
        return rows * (1 + len(self.conditions) + (5 if self.adjusted else 3) * len(self.pairs))


def patterns(
    statement: Statement, analysis: Cooccurrence, conditions: Sequence[str], pairs: Iterable[tuple[str, str]]
) -> Patterns:
    """`conditions` and `pairs` are those that the site can answer for."""
    study, anchors = statement.study, members(statement, "first")
    strata = index_strata(anchors)
    followed = _followed(anchors, analysis, **strata)
    marks = [
        sql("SELECT person_id, start_date, CAST(:bit AS BIGINT) AS mark FROM :rows", bit=1 << n, rows=rows.table)
        for n, rows in enumerate(map(statement.events, conditions))
    ]
    persons = Anchors(statement, followed, study.cohort)
    marked = statement.add("marked", union(marks))
    pattern, matched = _over_follow_up(persons, marked, "BIT_OR(:x)", "mark"), sql("a.matched")
    if "visit_days" in analysis.adjust:
        days = _over_follow_up(persons, records(statement, _VISITS), "COUNT(DISTINCT :x)", "start_date")
        matched = _digits([matched, band(days, CONFOUNDER_CUTS["visit_days"])])
    rows = persons.select("patterns", keep=list(strata), matched=matched, pattern=pattern)
    template = "SELECT :keys, COUNT(*) AS persons FROM :rows GROUP BY :keys"
    query = statement.finish(sql(template, keys=columns(rows.columns), rows=rows.table))
    by = dimensions(statement, study.period)
    return Patterns(analysis.label, conditions, frozenset(pairs), bool(analysis.adjust), by, query)


def _followed(anchors: Anchors, analysis: Cooccurrence, **strata: Sql) -> Relation:
    """Each member who is followed on some day of the window, with the first and the last such day."""
    first, last = (None if day is None else add_days(sql("a.start_date"), day) for day in analysis.days)
    observed = anchors.observation()[0]
    opens, closes = latest(observed, first), earliest(followed_to(anchors), last)
    levels = {
        "age": band(anchors.number("age"), CONFOUNDER_CUTS["age"]),
        "sex": at_index(anchors, "sex"),
        "follow_up": band(sql("days_from(:x, :y) + 1", x=opens, y=closes), CONFOUNDER_CUTS["follow_up"]),
    }
    return anchors.select(
        "followed",
        sql(":observed IS NOT NULL AND :opens <= :closes", observed=observed, opens=opens, closes=closes),
        ["person_id"],
        opens=opens,
        closes=closes,
        matched=_digits([level for name, level in levels.items() if name in analysis.adjust]),
        **strata,
    )


def _digits(levels: list[Sql]) -> Sql:
    if len(levels) < 2:
        return levels[0] if levels else sql("0")
    return sql(":others * :base + :last", others=_digits(levels[:-1]), base=_LEVELS, last=levels[-1])


def _over_follow_up(persons: Anchors, events: Relation, aggregate: str, of: str) -> Sql:
    """An aggregate of the events that start during a person's follow-up, and 0 if there are none."""
    # DuckDB is quicker with the dates here than in the join.
    during = sql("CASE WHEN r.start_date BETWEEN a.opens AND a.closes THEN :x END", x=column(of, "r"))
    found = persons.statement.make(
        "during",
        "SELECT r.person_id, :result FROM :events r JOIN :followed a ON a.person_id = r.person_id GROUP BY r.person_id",
        result=named(result=sql(aggregate, x=during)),
        events=events,
        followed=persons.rows,
    )
    return sql("COALESCE(:x, 0)", x=column("result", persons.join(found, lambda: (found.name, ["person_id"]))))
