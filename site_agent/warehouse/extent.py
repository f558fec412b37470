"""Which days a site's data cover, and so which dates cannot be real. docs/conventions.md states the rules."""

from datetime import date, timedelta
from itertools import accumulate

from pydantic import BaseModel

from site_agent.warehouse.facts import Fetch, ask, counts
from site_agent.warehouse.sql import sql
from specs.language.dates import month_end
from specs.language.omop import TABLES

OPENS, CLOSES = "observation_period_start_date", "observation_period_end_date"
NO_DATE = date(1900, 1, 1)  # it and every earlier day are what databases write for a missing date
EPOCH = date(1970, 1, 1)  # and so is this, unless the data reach back beyond it
_NEVER = date(2999, 1, 1)  # not even shifted data come so far
_FEW = 11  # fewer persons do not decide where everyone's data begin or end
_MONTH, _YEAR = timedelta(days=31), timedelta(days=366)
_RECORDS = [(one.cdm_name, one.start) for one in TABLES.values() if one.cdm_name != "payer_plan_period"]
_RELEASES = ("source_release_date", "cdm_release_date")
_STARTS, _ENDS = ("observation_period", OPENS), ("observation_period", CLOSES)


def day(value: date) -> str:
    return f"CAST('{value}' AS DATE)"


class Extent(BaseModel, frozen=True, extra="forbid"):
    """The days that a site's data cover. Its methods take the name of a date column, and give a test in SQL."""

    first: date = NO_DATE + timedelta(days=1)
    last: date = _NEVER  # the same for everyone: were it later for those with a late record, only cases would stay
    horizon: date = _NEVER  # up to it, the end of a period is taken as stated
    ceiling: date = _NEVER  # nothing has happened after it: today, unless dates are shifted
    epoch_is_real: bool = False
    open_ends: tuple[date, ...] = ()  # such as 2099-12-31, where shifted data could reach it

    def is_given(self, column: str) -> str:
        """Neither missing, nor a placeholder for that."""
        return f"({column} > {day(NO_DATE)}{'' if self.epoch_is_real else f' AND {column} <> {day(EPOCH)}'})"

    def is_real(self, column: str) -> str:
        return f"({self.is_given(column)} AND {column} <= {day(self.ceiling)})"

    def is_open(self, column: str, after: date) -> str:
        """Whether an end date stands for "not yet"."""
        return f"({' OR '.join([f'{column} > {day(after)}', *(f'{column} = {day(one)}' for one in self.open_ends)])})"

    def never_ends(self, column: str) -> str:
        """Whether a record's end stands for "not yet". A prescription or an implant may well run for years from now."""
        return self.is_open(column, self.ceiling + 10 * _YEAR)


Seen = list[tuple[date, int]]  # how many persons are seen last, or first, on each day, from the outside in


def find_extent(fetch: Fetch, today: date) -> Extent:
    """Works out the days that the data cover. It reads records only where periods and release date leave that open."""
    releases = (f"MAX(CASE WHEN {x} > {day(EPOCH)} AND {x} <= {day(today)} THEN {x} END)" for x in _RELEASES)
    in_future = f"{OPENS} > {day(today + _YEAR)} AND {OPENS} < {day(_NEVER)}"
    asked = {
        "persons": _persons("1 = 1"),
        "early": _persons(f"{OPENS} > {day(NO_DATE)} AND {OPENS} < {day(EPOCH)}"),
        "at_epoch": _persons(f"{OPENS} = {day(EPOCH)}"),
        "born_then": _persons(f"{OPENS} = {day(EPOCH)}", f"year_of_birth = {EPOCH.year}"),
        "future": _persons(in_future),
        "future_days": (f"COUNT(DISTINCT {OPENS})", f"observation_period WHERE {in_future}"),
        "unending": _persons(f"{CLOSES} IS NULL OR {CLOSES} > {day(today + _YEAR)}"),
    }
    facts = ask(fetch, asked | {"released": (f"COALESCE({', '.join(releases)})", "cdm_source")})
    n = {name: int(facts[name] or 0) for name in asked}
    enough = max(min(_FEW, (n["persons"] + 1) // 2), n["persons"] // 100, 1)
    many = max(enough, n["persons"] // 10)
    released = date.fromisoformat(facts["released"]) if facts["released"] else None
    from_birth = n["born_then"] >= enough and 2 * n["born_then"] > n["at_epoch"]
    extent = Extent(ceiling=today, epoch_is_real=n["early"] >= enough or from_birth)
    starts_later = n["future"] >= enough and (n["future_days"] >= _FEW or 2 * n["future"] >= n["persons"])
    if starts_later or (n["unending"] >= many and _runs_on(fetch, today + _YEAR, many)):
        released, extent = None, _shifted(fetch, enough, many)

    unstated = {
        "starts": _persons(f"{OPENS} IS NULL OR NOT {extent.is_given(OPENS)}"),
        "ends": _persons(
            f"{CLOSES} IS NULL OR NOT {extent.is_given(CLOSES)} OR {extent.is_open(CLOSES, released or extent.ceiling)}"
        ),
    }
    doubts = {name: int(persons or 0) >= min(enough, _FEW) for name, persons in ask(fetch, unstated).items()}
    earliest = _outermost(fetch, extent, _RECORDS if doubts["starts"] else [_STARTS], latest=False)
    first = _edge(_without_strays(earliest, many, -1), enough, -1) or extent.first
    if released and released < first:  # before all that it is said to release
        released = None
    dated = _RECORDS if doubts["ends"] else []
    # Deaths are often linked in after the release.
    dated = [one for one in dated if one[0] != "death"] if released else [*dated, _ENDS]
    latest = _without_strays(_outermost(fetch, extent, dated, latest=True), many, 1, released) if dated else []
    if released and sum(persons for seen, persons in latest if seen > released) < enough:
        last = horizon = released
    else:
        last = min(_edge(latest, enough, 1) or today, extent.ceiling)
        horizon = min(month_end(last + _MONTH), extent.ceiling) if released else extent.ceiling
    return extent.model_copy(update={"first": first, "last": last, "horizon": horizon})


def _persons(test: str, of_person: str = "1 = 1") -> tuple[str, str]:
    return (
        "COUNT(DISTINCT person_id)",
        f"observation_period WHERE ({test}) AND person_id IN (SELECT person_id FROM person WHERE {of_person})",
    )


def _runs_on(fetch: Fetch, after: date, many: int) -> bool:
    """Whether many persons have records after that day, and on more days than placeholders would give."""
    each = " UNION ALL ".join(
        f"SELECT person_id, {column} AS seen FROM {table} WHERE {column} > {day(after)} AND {column} < {day(_NEVER)}"
        for table, column in _RECORDS
    )
    query = f"SELECT COUNT(DISTINCT person_id) AS persons, COUNT(DISTINCT seen) AS dates FROM ({each}) AS t"
    (found,) = fetch(sql(query)).to_pylist()
    return bool(found["persons"] >= many and found["dates"] >= _FEW)


def _shifted(fetch: Fetch, enough: int, many: int) -> Extent:
    """Dates that were moved into the future say nothing of today, or of the release."""
    latest = _without_strays(_outermost(fetch, Extent(), _RECORDS, latest=True), many, 1)
    ceiling = min(_reached(latest, enough) + 50 * _YEAR, _NEVER) if latest else _NEVER
    centuries = [date(year, 12, 31) for year in range(2099, ceiling.year + 1, 100)]
    ending = counts(fetch, {str(one): f"observation_period WHERE {CLOSES} = {day(one)}" for one in centuries})
    return Extent(ceiling=ceiling, open_ends=tuple(one for one in centuries if ending[str(one)] >= enough))


def _outermost(fetch: Fetch, extent: Extent, dated: list[tuple[str, str]], latest: bool) -> Seen:
    extreme = "MAX" if latest else "MIN"
    each = " UNION ALL ".join(
        f"SELECT person_id, {extreme}({column}) AS seen FROM {table} "
        f"WHERE {extent.is_real(column)} AND NOT {extent.is_open(column, extent.ceiling)} GROUP BY person_id"
        for table, column in dated
    )
    query = f"""SELECT seen, COUNT(*) AS persons FROM (
                    SELECT {extreme}(seen) AS seen FROM ({each}) AS t
                    WHERE person_id IN (SELECT person_id FROM person) GROUP BY person_id
                ) AS outermost GROUP BY seen"""
    return sorted(((row["seen"], row["persons"]) for row in fetch(sql(query)).to_pylist()), reverse=latest)


def _reached(seen: Seen, persons: int) -> date:
    """The day by which so many are seen, or else all."""
    totals = zip(seen, accumulate(n for _, n in seen), strict=True)
    return next((one for (one, _), total in totals if total >= persons), seen[-1][0])


def _without_strays(seen: Seen, many: int, outward: int, released: date | None = None) -> Seen:
    """A stray lies beyond the release and the days of many persons, after a gap of over a year."""
    inside = max(_reached(seen, many), released or date.min) if seen else date.min
    for n, (one, _) in reversed(list(enumerate(seen))):
        if (gap := (one - inside) * outward) > _YEAR:
            return seen[n + 1 :]
        inside = one if gap > timedelta(0) else inside
    return seen


def _edge(seen: Seen, enough: int, outward: int) -> date | None:
    """Where enough persons are still seen. It leaves the site, so it is a day that many share, or a month's bound."""
    if not seen:
        return None
    reached = _reached(seen, enough)
    near = (one for one in seen if timedelta(0) <= (one[0] - reached) * outward <= _MONTH)
    shared = (one for one, persons in near if persons >= min(enough, _FEW))
    return next(shared, month_end(reached) if outward > 0 else reached.replace(day=1))
