"""The mapping file. Its errors name the line and a next step."""

import datetime
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from site_agent.warehouse.cdm import standard_name
from site_agent.warehouse.values import check_date_format
from specs.errors import Fault, InvalidInput, Place
from specs.language.explanation import explained
from specs.language.omop import DEMOGRAPHICS, OPERATORS
from specs.library.units import unit_named
from specs.support.documents import check_version, document
from specs.support.files import read_text

TODO = "TODO"
GROUPS = {
    kind: {name: ids[0] for name, ids in groups.items()} | {"unknown": 0} for kind, groups in DEMOGRAPHICS.items()
}
# Where the lines of one claim disagree, the first of these wins.
VISIT_KINDS = {
    "emergency_inpatient": 262,
    "inpatient": 9201,
    "emergency": 9203,
    "long_term_care": 42898160,
    "outpatient": 9202,
    "unknown": 0,
}
Domain = Literal["condition", "drug", "procedure", "measurement", "observation", "device"]
_REFERENCE = "docs/mapping.md lists every key."


def _listed(value: object) -> object:
    return value if isinstance(value, list) else [value]


def _worded(value: object) -> object:
    """YAML reads 9 as a number and true as a truth value; a table's cell is text."""
    return str(value).lower() if isinstance(value, bool) else str(value) if isinstance(value, int | float) else value


def _date_format(text: str) -> str:
    try:
        check_date_format(text)
    except InvalidInput:
        raise ValueError('should spell out the day, the month and a four-digit year, such as "%d/%m/%Y"') from None
    return text


def _unit(text: str) -> str:
    try:
        return unit_named(text).name
    except ValueError as error:
        raise ValueError(str(error).partition(";")[0]) from None


Text = Annotated[str, BeforeValidator(_worded)]
Code = Annotated[Text, AfterValidator(lambda text: text.strip().upper())]
Cell = Annotated[Code, AfterValidator(lambda text: re.sub(r"^(-?\d+)\.0$", r"\1", text))]  # as `rows.plain` has it
Name = Annotated[Text, Field(min_length=1), AfterValidator(standard_name)]
Cells = Annotated[tuple[Cell, ...], BeforeValidator(_listed)]
Choices = Annotated[tuple[Text, ...], BeforeValidator(_listed), Field(min_length=1)]
DateFormat = Annotated[str, AfterValidator(_date_format)]


class MappingPart(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)
    short: ClassVar[str | None] = None  # the key that a bare value stands for

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: object) -> object:
        if not isinstance(data, dict):
            return {cls.short: data} if cls.short else data
        if unknown := [key for key in data if key not in cls.model_fields]:
            raise ValueError(f"unknown key {unknown[0]!r}; the keys here are {', '.join(cls.model_fields)}")
        return data


class Day(MappingPart):
    short = "column"
    column: Name
    format: DateFormat | None = None


class Lookup(MappingPart):
    """One meaning for every row, or one for each value of a column."""

    short = "always"
    always: Choices | None = None
    column: Name | None = None
    values: dict[Cell, Choices] = {}
    other: Choices | None = None

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if not self._is_whole():
            raise ValueError("should be one meaning for all rows, or a column with the meaning of its values")
        return self

    def _is_whole(self) -> bool:
        return bool(self.column and self.values and not self.always) or self.model_fields_set == {"always"}

    def meanings(self) -> list[tuple[str, ...]]:
        return [one for one in (self.always, *self.values.values(), self.other) if one]


class CodeSystem(Lookup):
    before: Choices | None = None
    switch: datetime.date | None = None
    after: Choices | None = None

    def _is_whole(self) -> bool:
        if self.before or self.switch or self.after:
            if not (self.before and self.switch and self.after) or len(self.model_fields_set) > 3:
                raise ValueError("should have before, switch and after, and nothing else")
            return True
        return super()._is_whole()


def _among(names: dict[str, int]) -> AfterValidator:
    def check(lookup: Lookup) -> Lookup:
        for meaning in lookup.meanings():
            if len(meaning) > 1 or meaning[0] not in names:
                raise ValueError(f"{', '.join(meaning)!r} is not one of {', '.join(names)}")
        return lookup

    return AfterValidator(check)


class TableUse(MappingPart):
    """One use of a native table."""

    table: Name
    person: Name
    keep: dict[Name, Cells] = {}
    drop: dict[Name, Cells] = {}

    def days(self) -> list[Day]:
        return [value for _, value in self if isinstance(value, Day)]

    def columns(self) -> list[tuple[str, str]]:
        """The columns that the entry uses, each with the type that it is read as."""
        looked_up = [value.column for _, value in self if isinstance(value, Lookup)]
        texts = [self.person, *self.keep, *self.drop, *looked_up]
        typed = [*((one, "VARCHAR") for one in texts), *((day.column, "DATE") for day in self.days()), *self._own()]
        return [(name, kind) for name, kind in typed if name]

    def _own(self) -> list[tuple[str | None, str]]:
        return []


class Persons(TableUse):
    birth_date: Day | None = None
    birth_year: Name | None = None
    sex: Annotated[Lookup, _among(GROUPS["sex"])] | None = None
    race: Annotated[Lookup, _among(GROUPS["race"])] | None = None
    ethnicity: Annotated[Lookup, _among(GROUPS["ethnicity"])] | None = None

    @model_validator(mode="after")
    def _born(self) -> Self:
        if not (self.birth_date or self.birth_year):
            raise ValueError("needs birth_date or birth_year")
        return self

    def _own(self) -> list[tuple[str | None, str]]:
        return [(self.birth_year, "INTEGER")]


class Deaths(TableUse):
    date: Day


class Periods(TableUse):
    start: Day
    end: Day


class Visits(TableUse):
    start: Day
    end: Day | None = None
    kind: Annotated[Lookup, _among(VISIT_KINDS)]
    id: Name | None = None

    def _own(self) -> list[tuple[str | None, str]]:
        return [(self.id, "VARCHAR")]


class VisitLink(MappingPart):
    short = "column"
    column: Name
    table: Name | None = None


class Records(TableUse):
    start: Day
    end: Day | None = None
    codes: Annotated[tuple[Name, ...], BeforeValidator(_listed), Field(min_length=1)]
    vocabulary: CodeSystem
    domain: Domain
    local_codes: dict[Code, Annotated[str, AfterValidator(str.upper)]] = {}
    visit: VisitLink | None = None
    supply: Name | None = None
    quantity: Name | None = None
    value: Name | None = None
    operator: Annotated[Lookup, _among(OPERATORS)] | None = None
    decimal_mark: Literal[".", ","] | None = None
    unit: Name | None = None
    local_units: dict[Code, Annotated[Text, AfterValidator(_unit)]] = {}
    range_low: Name | None = None
    range_high: Name | None = None

    def _own(self) -> list[tuple[str | None, str]]:
        texts = (*self.codes, self.visit.column if self.visit else None, self.value, self.unit)
        numbers = (self.quantity, self.range_low, self.range_high)
        return [*((one, "VARCHAR") for one in texts), *((one, "DOUBLE") for one in numbers), (self.supply, "INTEGER")]


AnyEntry = Persons | Deaths | Periods | Visits | Records


def _spans(value: object) -> object:
    if value != "from_records" and not (isinstance(value, list) and value):
        raise ValueError("should be a list of tables with enrolment spans, or from_records")
    return [] if value == "from_records" else value


class Mapping(MappingPart):
    version: Literal[1]
    source: Annotated[Text, Field(min_length=1, repr=False)]
    source_schema: Text | None = None
    date_format: DateFormat | None = None
    data_through: datetime.date | None = None
    persons: Annotated[tuple[Persons, ...], Field(min_length=1)]
    deaths: tuple[Deaths, ...] = ()
    periods: Annotated[tuple[Periods, ...], BeforeValidator(_spans)]  # empty: inferred from the records
    visits: tuple[Visits, ...] = ()
    records: tuple[Records, ...] = ()

    def entries(self) -> Iterator[tuple[Place, AnyEntry]]:
        for section in ("persons", "deaths", "periods", "visits", "records"):
            yield from (((section, n), entry) for n, entry in enumerate(getattr(self, section)))

    def visit_tables(self, entry: Records) -> list[str]:
        """The tables of visits whose ids the entry's `visit` could mean."""
        tables = sorted({one.table for one in self.visits if one.id})
        if entry.visit and entry.visit.table:
            return [table for table in tables if table == entry.visit.table]
        return [entry.table] if entry.table in tables else tables


@dataclass(frozen=True)
class MappingFile:
    path: Path
    mapping: Mapping
    tree: Any

    def fault(self, place: Place, problem: str, mend: str) -> InvalidInput:
        return explained(Fault(place, problem, mend), None, str(self.path), self.tree, _REFERENCE)


def read_mapping(path: Path) -> MappingFile:
    with document(read_text(path), str(path)) as (data, tree):
        try:
            if not isinstance(data, dict):
                raise Fault((), "it holds no mapping", "Draft one with site-agent map SOURCE --vocabulary ATHENA.")
            check_version(data)
            if places := list(unsettled(data)):
                more = f" (and {len(places) - 1} more)" if len(places) > 1 else ""
                mend = f"Settle each {TODO} as the comment above it says."
                raise Fault(places[0], f"this is still {TODO}{more}", mend)
            file = MappingFile(path, Mapping.model_validate(data), tree)
        except (ValidationError, Fault) as error:
            raise explained(error, data, str(path), tree, _REFERENCE) from None
    for n, entry in enumerate(file.mapping.records):
        if entry.visit and len(file.mapping.visit_tables(entry)) != 1:
            mend = "List the table under visits, with its id, and write visit: {column: COLUMN, table: TABLE}."
            raise file.fault(("records", n, "visit"), "it is not clear which visits this names", mend)
    return file


def unsettled(data: object, place: Place = ()) -> Iterator[Place]:
    if isinstance(data, dict | list):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield from unsettled(value, (*place, key))
    elif data == TODO:
        yield place
