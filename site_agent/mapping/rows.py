"""The native rows of one entry of a mapping file: typed, filtered, and with SQL for each of their meanings."""

import difflib
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from site_agent.mapping.model import AnyEntry, Day, Lookup, MappingFile
from site_agent.mapping.native import Native
from site_agent.warehouse.mapping_report import Account, Missed
from site_agent.warehouse.values import Spelling, identifier, is_blank, quoted
from specs.errors import InvalidInput, Place

MOST_NAMED = 5
FIRST_DAY = "DATE '1900-01-02'"  # for no date, SQL Server writes the day before, and other systems an earlier one
_FORMAT_MEND = 'Correct it, or say in the mapping how dates are written: {column: NAME, format: "%d/%m/%Y"}.'


def plain(column: str) -> str:
    """Text without padding, and a whole number without the .0 that a column of floats gives it."""
    return rf"nullif(regexp_replace(trim({identifier(column)}), '^(-?\d+)\.0$', '\1'), '')"


def text(column: str | None) -> str:
    if not column:
        return "CAST(NULL AS VARCHAR)"
    return f"CASE WHEN NOT {is_blank(identifier(column))} THEN trim({identifier(column)}) END"


def key(column: str) -> str:
    return f"CASE WHEN NOT {is_blank(identifier(column))} THEN {plain(column)} END"


def hashed(value: str) -> str:
    """A number for a native id. It is the same in every import, whoever else is in it."""
    return f"CAST(md5_number({value}) % 9223372036854775807 AS BIGINT)"


def cases(subject: str, meanings: dict[str, str], otherwise: str = "NULL") -> str:
    whens = " ".join(f"WHEN {quoted(value)} THEN {meaning}" for value, meaning in meanings.items())
    return f"CASE {subject} {whens} ELSE {otherwise} END" if whens else otherwise


def day(one: Day | None) -> str:
    if not one:
        return "CAST(NULL AS DATE)"
    return f"CASE WHEN {identifier(one.column)} >= {FIRST_DAY} THEN {identifier(one.column)} END"


def nearest(name: str, known: Iterable[str]) -> str:
    by_case = {one.lower(): one for one in known}
    near = difflib.get_close_matches(name.lower(), by_case, 1)
    return (f"Did you mean {by_case[near[0]]}? " if near else "") + f"There are: {', '.join(by_case.values())}."


class Rows:
    def __init__(
        self, file: MappingFile, place: Place, entry: AnyEntry, native: Native, date_format: str | None
    ) -> None:
        self.file, self.place, self.entry, self.engine = file, place, entry, native.engine
        parts, types = native.parts(entry.table), dict(entry.columns())  # a date that is filtered on stays a date
        for part in parts:
            names = [name for name, _ in part.columns]
            if missing := [name for name in types if name not in names]:
                raise self.fault(f"{part.place} has no column {missing[0]}", nearest(missing[0], names))
        if twice := [name for name, kind in entry.columns() if kind != types[name]]:
            raise self.fault(f"{twice[0]} is used as two kinds of value", "Filter on and look up only text columns.")
        formats = tuple((one.column, one.format) for one in entry.days() if one.format)
        try:
            copy = native.copy(parts, types, Spelling(date_format, column_formats=formats))
        except InvalidInput as error:
            mend = _FORMAT_MEND if "--date-format" in error.suggestion else error.suggestion
            raise InvalidInput(error.message, mend) from None
        tests = [_is_one_of(*one) for one in entry.keep.items()]
        tests += [f"NOT {_is_one_of(*one)}" for one in entry.drop.items()]
        self.relation = f'(SELECT rowid AS "Row Number", * FROM {copy} WHERE {" AND ".join(tests) or "true"})'
        self.read, self.kept = self.count(copy), self.count(self.relation)
        if not self.read:
            raise self.fault(f"{entry.table} has no rows", "Export it again, or remove the entry.")
        if not self.kept:
            raise self.fault(f"keep and drop leave no row of {entry.table}", "Check the values that they list.")
        self.person = hashed(key(entry.person))
        self.numbers = partial(native.numbers, entry.table, parts)
        self._unmet = []
        for column, values in (*entry.keep.items(), *entry.drop.items()):
            met = self.ask(f"SELECT DISTINCT {_cell(column)} FROM {copy} WHERE {_is_one_of(column, values)}")
            self._unmet += [f"{column} {value!r}" for value in values if (value,) not in met]

    def fault(self, problem: str, mend: str, *at: str) -> InvalidInput:
        return self.file.fault((*self.place, *at), problem, mend)

    def ask(self, query: str) -> list[Any]:
        return self.engine.execute(query).fetchall()

    def count(self, relation: str) -> int:
        return int(self.ask(f"SELECT count(*) FROM {relation}")[0][0])

    def share(self, relation: str, value: str, missed: str) -> Missed:
        """How many of the rows that have the value are `missed`, and their commonest values."""
        counts = self.ask(f"SELECT count({value}) FILTER ({missed}), count({value}) FROM {relation}")[0]
        commonest = f"""SELECT {value}, count(*) FROM {relation} WHERE {missed} AND {value} IS NOT NULL
                        GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {MOST_NAMED}"""
        return Missed(missed=counts[0], of=counts[1], commonest=self.ask(commonest))

    def meaning(self, name: str, as_sql: Callable[[tuple[str, ...]], str]) -> str:
        """SQL for the entry's lookup of this name. A value that it does not list is refused, unless it is blank."""
        lookup: Lookup | None = getattr(self.entry, name)
        if not (lookup and lookup.column):
            return as_sql(lookup.always) if lookup and lookup.always else "NULL"
        if not lookup.other:
            unlisted = f"NOT {_is_one_of(lookup.column, lookup.values)}"
            if commonest := self.share(self.relation, key(lookup.column), unlisted).commonest:
                values = ", ".join(repr(value[:30]) for value, _ in commonest)
                mend = "Add them to values, or say with other what all the rest mean."
                raise self.fault(f"{lookup.column} has values that are not listed: {values}", mend, name)
        meanings = {value: as_sql(meaning) for value, meaning in lookup.values.items()}
        return cases(_cell(lookup.column), meanings, as_sql(lookup.other) if lookup.other else "NULL")

    def account(self, written: dict[str, int], of: str = "", **more: Any) -> Account:
        title = f"{self.entry.table}, as {self.place[0]}{of}"
        filtered = self.read - self.kept
        return Account(title=title, read=self.read, filtered=filtered, unmet=self._unmet, written=written, **more)


def _cell(column: str) -> str:
    return f"upper(coalesce({plain(column)}, ''))"


def _is_one_of(column: str, values: Iterable[str]) -> str:
    return f"{_cell(column)} IN ({', '.join(map(quoted, values)) or 'NULL'})"
