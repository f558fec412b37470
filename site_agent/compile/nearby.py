"""What is found near an anchor: each function gives one row per distinct anchor, with its key and a `result`."""

from dataclasses import dataclass

from site_agent.compile.intervals import merge
from site_agent.compile.statement import OBSERVATION, OWN_END, Relation, Statement
from site_agent.compile.values import Steps, analytes_for, record_bounds, record_number, within
from site_agent.warehouse.sql import Sql, add_days, all_of, any_of, column, columns, earliest, latest, named, sql, union
from specs.language.model import Has, Nearby, Sequence, Summary, Window, offset

_DISTINCT = {"days": "start_date", "concepts": "concept", "visits": "visit"}
_AGGREGATES = {"min": "MIN(:x)", "max": "MAX(:x)", "mean": "AVG(:x)", "sum": "SUM(:x)"}


def day_of(day: int | str, rows: Relation, alias: str | None) -> Sql:
    origin, days = offset(day)
    return add_days(column({"start": "start_date", "end": rows.end}.get(origin, origin), alias), days)


def origins(*days: int | str | None) -> set[str]:
    return {offset(day).origin for day in days if day is not None}


def _inside(day: Sql, first: Sql | None, last: Sql | None) -> list[Sql]:
    tests = [sql(":day >= :first", day=day, first=first)] if first else []
    return tests + ([sql(":day <= :last", day=day, last=last)] if last else [])


@dataclass(frozen=True)
class Search:
    """The events that go with each anchor. `key` is all of an anchor that they depend on."""

    statement: Statement
    anchors: Relation
    where: Nearby

    @property
    def key(self) -> list[str]:
        used = origins(*self.where.days, *self.where.ends)
        return ["person_id", "start_date", *[self.anchors.end] * ("end" in used), *["visit"] * self.where.same_visit]

    @property
    def _distinct_anchors(self) -> Relation:
        return self.statement.distinct(self.anchors, self.key + [n for n in OBSERVATION if n in self.anchors.columns])

    def _bounds(self, window: Window) -> list[Sql | None]:
        return [None if day is None else day_of(day, self.anchors, "a") for day in window]

    def _tests(self, on_start: bool = True) -> list[Sql]:
        start = column("start_date", "m")
        tests = [sql("m.person_id = a.person_id")]
        if on_start:
            tests += _inside(start, *self._bounds(self.where.days))
        if on_start and not self.where.anywhere:
            tests += _inside(start, *columns(OBSERVATION, "a"))
        return tests + ([sql("m.visit = a.visit")] if self.where.same_visit else [])

    def matches(self, events: Relation, *tests: Sql, repeats: bool = False, **taken: Sql) -> Relation:
        """Joins each anchor to its events. `repeats` is quicker, but an anchor that comes twice finds each twice."""
        return self.statement.make(
            "near",
            "SELECT :key, :taken FROM :anchors a JOIN :events m ON :test",
            key=columns(self.key, "a"),
            taken=named(**taken),
            anchors=self.anchors if repeats else self._distinct_anchors,
            events=events,
            test=all_of([*(tests or self._tests()), *_inside(column(events.end, "m"), *self._bounds(self.where.ends))]),
        )

    def _grouped(self, rows: Relation, result: Sql) -> Relation:
        template = "SELECT :key, :result AS result FROM :rows GROUP BY :key"
        return self.statement.make("found", template, key=columns(self.key), result=result, rows=rows)

    def has(self, has: Has) -> Relation:
        """A number that meets `has.count` just when the true count does."""
        if has.apart:
            return self._spaced(has)
        whether = all(limit < 1 or (limit == 1 and name in ("ge", "lt")) for name, limit in has.count.limits())
        if whether and has.distinct in (None, "days"):
            return self._grouped(self.matches(self.statement.events(has.has), repeats=True), sql("1"))
        return self._count(has.has, has.distinct)

    def last_end(self, events: Relation) -> Relation:
        ends = self.matches(events.without(OWN_END), repeats=True, x=column("end_date", "m"))
        return self._grouped(ends, sql("MAX(x)"))

    def _count(self, name: str, distinct: str | None) -> Relation:
        events = self.statement.events(name)
        if distinct:
            return self._grouped(self.matches(events, x=column(_DISTINCT[distinct], "m")), sql("COUNT(DISTINCT x)"))
        return self._grouped(self.matches(self.statement.distinct(events)), sql("COUNT(*)"))

    def _spaced(self, has: Has) -> Relation:
        assert has.apart and has.count.ge
        days = self.matches(self.statement.events(has.has), day=column("start_date", "m"))
        chain = days = self.statement.distinct(days)
        for _ in range(int(has.count.ge) - 1):
            chain = self.statement.make(
                "chain",
                "SELECT DISTINCT :all FROM :days m JOIN :chain a ON :same AND m.day > a.day AND :spaced",
                all=days.select("m"),
                days=days,
                chain=chain,
                same=same_key(self.key, "m"),
                spaced=within(sql("days_from(a.day, m.day)"), has.apart),
            )
        return self._grouped(chain, sql("MAX(:n)", n=has.count.ge))

    def summary(self, summary: Summary) -> Relation:
        """A count, mean or the like for each anchor. Of censored values, `result` is its least and `high` its most."""
        events, day = self.statement.events(summary.of), column("start_date", "m")
        if summary.take == "count":
            return self._count(summary.of, summary.distinct)
        if summary.take == "days_to_first":
            return self._grouped(self.matches(events, repeats=True, day=day), sql("days_from(start_date, MIN(day))"))
        if summary.take == "days_covered":
            return self._days_covered(events)
        analytes = analytes_for(self.statement, summary.field, self.statement.study.events[summary.of])
        number = sql("CAST(:x AS DOUBLE)", x=record_number(summary.field, "m", summary, analytes, events.end))
        steps = Steps(self.statement, "m")
        read = record_bounds(number, summary.field, events, steps)
        ends = {"result": read.low} if read.is_exact else {"result": read.low, "high": read.high}
        values = self.matches(steps.over(self.statement.distinct(events)), repeats=False, day=day, **ends)
        values = self.statement.where(values, any_of(sql(":x IS NOT NULL", x=end) for end in columns(ends)))

        def taken(label: str, rows: Relation, take: str, by: list[str]) -> Relation:
            found = named(**{end: _aggregate(take, end, read.is_exact) for end in ends})
            template = "SELECT :by, :found FROM :rows GROUP BY :by"
            return self.statement.make(label, template, by=columns(by), found=found, rows=rows)

        if summary.take in ("first", "last") or (summary.field == "value" and summary.take != "sum"):
            values = taken("daily", values, "mean", [*self.key, "day"])
        if summary.take in ("first", "last"):
            return self.statement.nth(values, 1, by=self.key, order=["day"], last=summary.take == "last")
        return taken("found", values, summary.take, self.key)

    def _days_covered(self, events: Relation) -> Relation:
        first, last = self._bounds(self.where.days)
        observed = [None, None] if self.where.anywhere else columns(OBSERVATION, "a")
        start = latest(column("start_date", "m"), first, observed[0])
        end = earliest(column("end_date", "m"), last, observed[1])
        # An anchor outside observation has nulls there, which LEAST and GREATEST would pass over.
        unobserved = not self.where.anywhere or origins(*self.where.days) & set(OBSERVATION)
        tests = [*self._tests(on_start=False), sql(":start <= :end", start=start, end=end)]
        tests += [sql("a.observation_start IS NOT NULL")] if unobserved else []
        pieces = self.matches(events, *tests, opens=start, closes=end)
        anchor = [f"anchor_{name}" for name in self.key]
        pieces = self.statement.make(
            "pieces",
            "SELECT :key, opens AS start_date, closes AS end_date, 0 AS record_id FROM :pieces",
            key=named(**dict(zip(anchor, columns(self.key), strict=True))),
            pieces=pieces,
        )
        return self.statement.make(
            "covered",
            "SELECT :key, SUM(days_from(c.start_date, c.end_date) + 1) AS result FROM :merged c GROUP BY :anchor",
            key=named(**dict(zip(self.key, columns(anchor), strict=True))),
            anchor=columns(anchor),
            merged=merge(self.statement, pieces, by=anchor),
        )

    def sequence(self, sequence: Sequence) -> Relation:
        """The order in which the sets start, as text: for each step, a number with a bit for each set that starts."""
        template = "SELECT :key, MIN(day) AS day, :bit AS step FROM :near GROUP BY :key"
        near = [self.matches(self.statement.events(name), day=column("start_date", "m")) for name in sequence.sequence]
        key = columns(self.key)
        starts = union([sql(template, key=key, bit=2**n, near=rows.table) for n, rows in enumerate(near)])
        steps = self.statement.make(
            "steps",
            """SELECT :key, SUM(step) AS step, ROW_NUMBER() OVER (PARTITION BY :key ORDER BY day) AS nth
               FROM :starts GROUP BY :key, day""",
            key=key,
            starts=self.statement.add("starts", starts),
        )
        step = "CAST(COALESCE(MAX(CASE WHEN nth = :n THEN step END), 0) AS TEXT)"
        parts = [part for n in range(sequence.first) for part in (sql(step, n=n + 1), sql("' '"))]
        return self._grouped(steps, sql("CONCAT(:parts)", parts=parts))


def _aggregate(take: str, end: str, exact: bool) -> Sql:
    """An open end stays open, except that the least of several has a top if any has, and likewise the greatest."""
    found = sql(_AGGREGATES[take], x=column(end))
    if exact or (take, end) in (("min", "high"), ("max", "result")):
        return found
    return sql("CASE WHEN COUNT(:x) = COUNT(*) THEN :found END", x=column(end), found=found)


def same_key(key: list[str], alias: str) -> Sql:
    return all_of(sql(":theirs = :ours", theirs=column(name, alias), ours=column(name, "a")) for name in key)


def sequence_label(sequence: Sequence, result: str) -> str:
    steps = [[name for n, name in enumerate(sequence.sequence) if int(bits) >> n & 1] for bits in result.split()]
    return " → ".join(" + ".join(step) for step in steps if step)
