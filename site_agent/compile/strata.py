"""Strata: taken at index, or found by splitting follow-up at calendar and age-band boundaries."""

import datetime
import math
from collections.abc import Iterable, Sequence
from itertools import pairwise

from site_agent.compile.anchors import Anchors, birthday
from site_agent.compile.cohort import dates_of
from site_agent.compile.local import Span
from site_agent.compile.statement import Relation, Statement
from site_agent.compile.tally import Dimension
from site_agent.compile.values import SqlBounds
from site_agent.warehouse.sql import Sql, all_of, among, case, column, inline_rows, sql
from specs.language.labels import MONTHS_IN, age_starts, calendar_label, stratum_key, stratum_labels
from specs.language.model import AgeBands, Groups, Period, Stratum, VariableBands
from specs.language.omop import DEMOGRAPHICS
from specs.language.structure import has_deaths

_FEWEST_DAYS = {"year": 365, "quarter": 90, "month": 28}
# Deaths may be recorded past the capture. This is the last day from which there are enough of them to be shown.
_LATE_DEATH = "SELECT death_date FROM people WHERE death_date IS NOT NULL ORDER BY 1 DESC LIMIT 1 OFFSET :skip"


def calendar(statement: Statement, unit: str, period: Period | None) -> list[Span]:
    """The years, quarters or months that lie in both the period and the site's capture, cut to the period."""
    if not statement.profile.capture:
        return []
    first, last = dates_of(period)
    opens, closes = statement.profile.capture
    if has_deaths(statement.study, statement.study.cohort):
        late = max([closes, *statement.local.ask(sql(_LATE_DEATH, skip=statement.local.min_persons - 1))])
        closes = (statement.local.reach(("late deaths",), (opens, late)) or (opens, late))[1]
    opens, closes, months = max(opens, first or opens), min(closes, last or closes), MONTHS_IN[unit]
    numbers = range(_month_number(opens) // months * months, _month_number(closes) + months + 1, months)
    starts = [datetime.date(n // 12, n % 12 + 1, 1) for n in numbers]
    spans = [(start, after - datetime.timedelta(days=1)) for start, after in pairwise(starts)]
    return [(max(start, first or start), min(end, last or end)) for start, end in spans]


def _month_number(day: datetime.date) -> int:
    return day.year * 12 + day.month - 1


def index_strata(anchors: Anchors) -> dict[str, Sql]:
    """A column for each of the study's strata, taken at index."""
    return {f"stratum_{n}": at_index(anchors, one) for n, one in enumerate(anchors.statement.study.by)}


def dimensions(statement: Statement, period: Period | None) -> list[Dimension]:
    """The labels of those columns. Calendar strata cover the `period`."""

    def dimension(stratum: Stratum, name: str) -> Dimension:
        if isinstance(stratum, str) and stratum in MONTHS_IN:
            spans = calendar(statement, stratum, period)
            return Dimension(stratum, name, [calendar_label(stratum, day) for day, _ in spans])
        return Dimension(stratum_key(stratum), name, stratum_labels(stratum))

    return [dimension(one, f"stratum_{n}") for n, one in enumerate(statement.study.by)]


def captured_days(statement: Statement, period: Period | None, until: datetime.date | None = None) -> int:
    """The days that lie in both the period and the site's capture, which may be drawn out `until` a later day."""
    (first, last), (opens, closes) = (
        dates_of(period),
        statement.profile.capture or (datetime.date.min, datetime.date.max),
    )
    closes = max(closes, until or closes)
    return max((min(closes, last or closes) - max(opens, first or opens)).days + 1, 1)


def passed_through(strata: Iterable[tuple[Stratum, Dimension]], days: int) -> int:
    """The most strata of age and the calendar that one person can be in within so many days."""
    steps, intervals = 0, 1
    for stratum, dimension in strata:
        if isinstance(stratum, AgeBands):
            birthdays = age_starts(stratum.age)[1:]
            steps += max((sum(0 <= later - one < days / 365 for later in birthdays) for one in birthdays), default=0)
        elif isinstance(stratum, str) and stratum in MONTHS_IN:
            touched = (days - 2) // _FEWEST_DAYS[stratum] + 2
            intervals = max(intervals, min(len(dimension.labels), touched))
    return intervals + steps


def chosen_by_entry(strata: Iterable[tuple[Stratum, Dimension]]) -> int:
    """The strata of groups and bands, in any of which each entry of one person may be."""
    return math.prod(len(cut.labels) for one, cut in strata if isinstance(one, Groups | VariableBands))


def at_index(anchors: Anchors, stratum: Stratum) -> Sql:
    """The number of the anchor's label."""
    match stratum:
        case AgeBands():
            return band(anchors.number("age"), age_starts(stratum.age)[1:])
        case VariableBands():
            return settled_band(anchors.bounds(stratum.variable), stratum.cuts)
        case Groups():
            tests = ((anchors.holds(criterion), n) for n, criterion in enumerate(stratum.groups.values()))
            return case(tests, stratum_labels(stratum).index("other"))
        case "year" | "quarter" | "month":
            spans, months = calendar(anchors.statement, stratum, anchors.statement.study.period), MONTHS_IN[stratum]
            template = "CAST(FLOOR((YEAR(a.start_date) * 12 + MONTH(a.start_date) - 1) / :months) AS INT) - :first"
            return sql(template, months=months, first=_month_number(spans[0][0]) // months if spans else 0)
    groups = DEMOGRAPHICS[stratum].values()
    return case(((among(anchors.person(stratum), ids), n) for n, ids in enumerate(groups)), len(groups))


def band(value: Sql, cuts: Sequence[float]) -> Sql:
    """0 below the first cut, and one past the last band for a missing value."""
    below = [(sql(":x < :cut", x=value, cut=cut), n) for n, cut in enumerate(cuts)]
    return case([*below, (sql(":x IS NOT NULL", x=value), len(cuts))], len(cuts) + 1)


def settled_band(value: SqlBounds, cuts: Sequence[float]) -> Sql:
    """A number that may lie in either of two bands counts as missing."""
    if value.is_exact:
        return band(value.low, cuts)
    from_cut = [[], *([sql(":x >= :cut", x=value.low, cut=cut)] for cut in cuts)]
    below_next = [*([sql(":x < :cut", x=value.high, cut=cut)] for cut in cuts), []]
    inside = (all_of(one + other) for one, other in zip(from_cut, below_next, strict=True))
    return case(((test, n) for n, test in enumerate(inside)), len(cuts) + 1)


def split_by_calendar(statement: Statement, spells: Relation, name: str, spans: Sequence[Span]) -> Relation:
    if not spans:
        return statement.where(statement.changed(spells, **{name: 0}), sql("1 = 0"))
    listed = inline_rows(("n", "opens", "closes"), [(n, *span) for n, span in enumerate(spans)])
    opens, closes = sql("GREATEST(r.start_date, c.opens)"), sql("LEAST(r.end_date, c.closes)")
    return statement.make(
        "by_calendar",
        "SELECT :all FROM :spells r JOIN :calendar c ON r.start_date <= c.closes AND r.end_date >= c.opens",
        all=spells.select("r", start_date=opens, end_date=closes, **{name: column("n", "c")}),
        spells=spells,
        calendar=statement.add("calendar", listed),
    )


def split_by_age(statement: Statement, spells: Relation, name: str, bands: AgeBands) -> Relation:
    """Time before birth, or of a person without a year of birth, is in the last band: unknown."""
    starts = age_starts(bands.age)
    limits = [*pairwise([*starts, None]), (None, 0)]
    birth = sql("p.birth_date")
    opens = sql("GREATEST(r.start_date, COALESCE(:day, r.start_date))", day=birthday(birth, sql("b.low")))
    closes = sql("LEAST(r.end_date, COALESCE(add_days(:day, -1), r.end_date))", day=birthday(birth, sql("b.high")))
    pieces = statement.make(
        "by_age",
        """SELECT :all FROM :spells r JOIN people p ON p.person_id = r.person_id CROSS JOIN :bands b
           WHERE b.low IS NULL OR p.birth_date IS NOT NULL""",
        all=spells.select("r", start_date=opens, end_date=closes, **{name: column("n", "b")}),
        spells=spells,
        bands=statement.add("bands", inline_rows(("n", "low", "high"), [(n, *pair) for n, pair in enumerate(limits)])),
    )
    return statement.where(pieces, sql("start_date <= end_date"))
