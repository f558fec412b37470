"""Event sets and cohorts: rows of person, start and end."""

import datetime
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from specs.language.model.base import (
    MAX_DAYS,
    ConceptSetName,
    Day,
    DayOrDate,
    EventName,
    Name,
    Node,
    Optional,
    RefersTo,
    Several,
    Text,
    When,
    fixed,
    lower_case,
)
from specs.language.model.criteria import Criterion
from specs.language.omop import TABLES

EVERYONE = "everyone"


def _table(text: str) -> str:
    for name, table in TABLES.items():
        if text.strip().lower() in (name, table.cdm_name):
            return name
    raise ValueError(f"'{text}' is no table: choose from {', '.join(TABLES)}")


TableName = Annotated[str, AfterValidator(_table), Field(json_schema_extra={"examples": list(TABLES)})]
Pick = Annotated[
    Literal["first", "last", "all"] | Annotated[int, Field(strict=True, ge=1, le=1000)],
    BeforeValidator(lower_case),
]


class OnDate(Node):
    """Everyone who is alive on a date, and was observed `within` so many days that end on it.

    Each enters on their last observed day among those.
    """

    date: When
    within: Annotated[int, Field(strict=True, ge=1, le=MAX_DAYS)] = 1

    @property
    def first_day(self) -> datetime.date:
        """Of the days `within`, once the date is known."""
        return datetime.date.fromordinal(max(fixed(self.date).toordinal() - self.within + 1, 1))


class Shift(Node):
    """A new start and end, each a day counted from the old ones, or a date. An end never precedes its start."""

    start: DayOrDate = 0
    end: DayOrDate = "end"


class Episodes(Node):
    """Joins events that leave at most `gap` days uncovered between them; -1 joins only those that overlap.

    Episodes are cut to observed time, unless `anywhere` is set. With `stockpile`, an early refill starts when
    the supply before it runs out.
    """

    gap: Annotated[int, Field(strict=True, ge=-1, le=MAX_DAYS)] = 0
    stockpile: bool = False
    anywhere: bool = False


class Exit(Node):
    """A member leaves at the end of observation, or at the earliest of these."""

    day: Day | None = Field(None, description="A day from the entry event's start (365) or end (end+30).")
    end_of: EventName | None = Field(None, description="The end of this set's event that spans the index date.")
    censor: Several[EventName] = Field((), description="The first event of these sets from the index date on.")


class EventSet(Node):
    """Events from a `table`, `of` earlier sets, or a cohort's `entry`, then each step in the order listed."""

    name: Text | None = None
    table: Several[TableName] = ()
    concepts: Several[ConceptSetName] = ()
    atlas_ends: bool = Field(False, description="End a record that has no end on the next day, as ATLAS does.")
    of: Several[EventName] = ()
    entry: Annotated[Name, RefersTo(("events",), keyword=EVERYONE)] | OnDate | None = None
    where: Several[Criterion] = ()
    pick: Pick | None = Field(None, description="Per person: first, last, all, or the nth. A cohort: first.")
    exit: Exit | None = None
    shift: Shift | None = None
    episodes: Episodes | None = None
    intersect: Several[EventName] = ()
    subtract: Several[EventName] = ()
    optional: Optional = False

    @property
    def sources(self) -> tuple[str, ...]:
        """The earlier sets whose events it starts from."""
        return (self.entry,) if isinstance(self.entry, str) and self.entry != EVERYONE else self.of

    @property
    def picked(self) -> str | int:
        return self.pick or ("first" if self.entry else "all")

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if sum(map(bool, (self.table, self.of, self.entry))) != 1:
            raise ValueError("needs exactly one of `table`, `of` and `entry`")
        if (self.concepts or self.atlas_ends) and not self.table:
            raise ValueError("`concepts` and `atlas_ends` go with `table`; elsewhere write where: [{concept: …}]")
        if self.exit and not self.entry:
            raise ValueError("`exit` belongs to a cohort, which is written with `entry`")
        for table in self.table:
            if self.concepts and "concept" not in TABLES[table].columns:
                raise ValueError(f"the table {table} has no concepts")
        return self
