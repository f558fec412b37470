"""The small values that a spec is made of: names, days, dates and comparisons."""

import datetime
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    PlainValidator,
    SerializerFunctionWrapHandler,
    WithJsonSchema,
    model_serializer,
    model_validator,
)

MAX_DAYS = 60_000
T = TypeVar("T")

_LEADING = ("version", "id", "kind", "name", "has", "take", "sequence", "variable", "outcome")
_ONE_OR_SEVERAL = ("table", "concepts", "sex", "race", "ethnicity", "censor", "intersect", "subtract")


def _short(key: str, value: Any) -> Any:
    if isinstance(value, list | tuple):
        return value[0] if len(value) == 1 and key in _ONE_OR_SEVERAL else [_short("", item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


Optional = Annotated[bool, Field(description="A site that lacks what this needs answers without it, and says so.")]


class Node(BaseModel):
    """A part of a spec: immutable, checked when it is built, and without unknown keys."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", validate_by_name=True, serialize_by_alias=True, defer_build=True
    )
    takes_sequences: ClassVar[bool] = False  # the variables that it names are pathways, where others' are numbers

    @model_serializer(mode="wrap")
    def _as_written(self, plain: SerializerFunctionWrapHandler) -> Any:
        """Serialises as people write specs: the key that names the part first, and a list of one as its item."""
        data = plain(self)
        if list(data) == ["id"]:
            return data["id"]
        keys = [*(key for key in _LEADING if key in data), *data]
        return {key: _short(key, data[key]) for key in keys}

    def replace(self, **changes: object) -> Self:
        return self.model_copy(update=changes)

    def as_data(self) -> dict[str, Any]:
        """Plain data without the options that are off, so an older site refuses only what is in use."""
        return self.model_dump(mode="json", exclude_defaults=True)


def walk(part: object) -> Iterator[Node]:
    """Every node in a part of a spec, outermost first."""
    if isinstance(part, Node):
        yield part
        part = part.__dict__
    if isinstance(part, dict | tuple | list):
        for child in filter(None, part.values() if isinstance(part, dict) else part):
            yield from walk(child)


def rewrite(part: Any, change: Callable[[Node], Node]) -> Any:
    """A copy of a part of a spec, with `change` applied to every node, innermost first."""
    if isinstance(part, Node):
        return change(part.replace(**{key: rewrite(child, change) for key, child in part if child is not None}))
    if isinstance(part, dict):
        return {key: rewrite(child, change) for key, child in part.items()}
    return tuple(rewrite(child, change) for child in part) if isinstance(part, tuple) else part


@cache
def fields_marked(node: type[Node], mark: type[T]) -> list[tuple[str, T]]:
    """The fields whose type carries such a mark at any depth, as `Several[EventName] | None` carries `RefersTo`."""

    def marks(*types: object) -> list[T]:
        return [found for one in types for found in ([one] if isinstance(one, mark) else marks(*get_args(one)))]

    fields = node.model_fields.items()
    return [(key, found[0]) for key, field in fields if (found := marks(field.annotation, *field.metadata))]


def by_key(tags: Mapping[str, str], expected: str, otherwise: str | None = None) -> Discriminator:
    """Tells the members of a union apart by a key that only one of them has. Tags are class names."""

    def tag(value: object) -> str | None:
        if isinstance(value, Node):
            return type(value).__name__
        if isinstance(value, dict):
            return next((name for key, name in tags.items() if key in value), otherwise)
        return tags.get("") if isinstance(value, str) else None

    return Discriminator(tag, custom_error_type="shape", custom_error_message=f"expected {expected}")


def _listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _printable(text: str) -> str:
    if not text.isprintable():
        raise ValueError("holds a line break or a control character")
    return text


def lower_case(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


class _OrOne:
    """Tells the JSON Schema that a list of one may be written as its item."""

    def __get_pydantic_json_schema__(self, core: Any, schema_of: Callable[[Any], dict[str, Any]]) -> dict[str, Any]:
        listed = schema_of(core)
        return {"anyOf": [listed, listed["items"]]}


Several = Annotated[tuple[T, ...], BeforeValidator(_listed), _OrOne()]
Name = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(_printable)]
Text = Annotated[str, Field(max_length=2000), AfterValidator(lambda text: _printable(" ".join(text.split())))]
Number = Annotated[float, Field(strict=True, allow_inf_nan=False, ge=-1e12, le=1e12)]
Days = Annotated[int, Field(strict=True, ge=0, le=MAX_DAYS)]
SignedDays = Annotated[int, Field(strict=True, ge=-MAX_DAYS, le=MAX_DAYS)]  # from an event: negative is before it
ConceptId = Annotated[int, Field(strict=True, ge=-(2**63), lt=2**63)]
Section = Literal["concepts", "events", "variables"]


@dataclass(frozen=True)
class RefersTo:
    """Marks a field that names something declared elsewhere in the study.

    Nothing else lists references: checking names, filling them in from the library and the steward's rules all follow
    these marks. A name is looked for in each of `sections` in turn. `keyword` is a value that is no name.
    """

    sections: tuple[Section, ...]
    keyword: str | None = None


ConceptSetName = Annotated[Name, RefersTo(("concepts",))]
EventName = Annotated[Name, RefersTo(("events",))]
VariableName = Annotated[Name, RefersTo(("variables",))]

_DAY = r"^(start|end|observation_start|observation_end)([+-]\d{1,9})?$"


class Offset(NamedTuple):
    origin: str
    days: int


def offset(day: int | str) -> Offset:
    """`30` is 30 days from the anchor's start, and `end+30` is 30 days from its end."""
    if isinstance(day, int):
        return Offset("start", day)
    found = re.match(_DAY, day)
    if not found:
        raise ValueError(f"'{day}' is no day: write a whole number, or one from the end such as end+30")
    return Offset(found[1], int(found[2] or 0))


def day_from(origin: str, days: int) -> int | str:
    """The opposite of `offset`."""
    return days if origin == "start" else origin + (f"{days:+d}" if days else "")


def _day(value: object) -> int | str:
    if isinstance(value, bool) or not isinstance(value, int | str):
        raise ValueError("a day is a whole number, or one from the end such as end+30")
    origin, days = offset(value if isinstance(value, int) else value.replace(" ", "").lower())
    if abs(days) > MAX_DAYS:
        raise ValueError(f"a day lies within {MAX_DAYS:,} of the index date; write null for no limit")
    return day_from(origin, days)


def _ordered(window: tuple[int | str | None, int | str | None]) -> tuple[int | str | None, int | str | None]:
    if window[0] is not None and window[1] is not None:
        first, last = offset(window[0]), offset(window[1])
        if first.origin == last.origin and first.days > last.days:
            raise ValueError(f"the window opens on day {window[0]}, after it closes on day {window[1]}")
    return window


Day = Annotated[
    int | str,
    PlainValidator(_day),
    WithJsonSchema({"anyOf": [{"type": "integer"}, {"type": "string", "pattern": _DAY}]}),
]
Window = Annotated[tuple[Day | None, Day | None], AfterValidator(_ordered)]
ANY_TIME = (None, None)

DATA_END = "data_end"  # at each site, the earlier of the study's today and the last day of its data
RELATIVE_DATE = re.compile(rf"(today|{DATA_END})((?:[+-]\d{{1,5}}[dmy]){{0,3}})")


def _date(value: object) -> datetime.date | str:
    text = str(value).strip().lower()
    if RELATIVE_DATE.fullmatch(text.replace(" ", "")):
        return text.replace(" ", "")
    spelled = re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[ t]00:00(?::00)?)?", text)
    if not (found := spelled or re.fullmatch(r"(\d{4})(\d\d)(\d\d)", text)):
        raise ValueError(f"'{value}' is no date: write the year first (2024-03-31), or today, today-1y or data_end")
    day = datetime.date(*map(int, found.groups()))
    if not 1800 <= day.year <= 2999:
        raise ValueError(f"{day} is outside the years 1800 to 2999")
    return day


class MayBeRelative:
    """Marks a date that may be written as `today-1y`, which the hub works out, or `data_end-1y`, which a site does."""


def origin_of(when: object) -> str | None:
    """`today` or `data_end`, if this is a date that counts from one."""
    found = RELATIVE_DATE.fullmatch(when) if isinstance(when, str) else None
    return found[1] if found else None


When = Annotated[
    datetime.date | str,
    MayBeRelative(),
    PlainValidator(_date),
    WithJsonSchema({"type": "string", "description": "2024-03-31, today, data_end, or such as today-1y (d, m or y)"}),
]


def _day_or_date(value: object) -> int | str | datetime.date:
    return _date(value) if re.match(rf"\d{{4}}[-/.]|today|{DATA_END}", str(value).strip().lower()) else _day(value)


_DAY_OR_DATE = (_DAY + r"|^\d{4}-\d\d-\d\d$", f"^{RELATIVE_DATE.pattern}$")
DayOrDate = Annotated[
    int | str | datetime.date,
    MayBeRelative(),
    PlainValidator(_day_or_date),
    WithJsonSchema({"anyOf": [{"type": "integer"}, *({"type": "string", "pattern": one} for one in _DAY_OR_DATE)]}),
]


def fixed(when: datetime.date | str) -> datetime.date:
    """The date of a spec in which none is relative any more."""
    if isinstance(when, str):
        raise TypeError(f"the date '{when}' has not been resolved")
    return when


OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "ge": operator.ge,
    "gt": operator.gt,
    "eq": operator.eq,
    "le": operator.le,
    "lt": operator.lt,
}


class _Limits(Node):
    def limits(self) -> list[tuple[str, Any]]:
        return [(name, getattr(self, name)) for name in OPERATORS if getattr(self, name) is not None]

    @model_validator(mode="after")
    def _can_hold(self) -> Self:
        limits = self.limits()
        if not limits:
            raise ValueError("needs one of lt, le, eq, ge and gt")
        known = [(name, limit) for name, limit in limits if not isinstance(limit, str)]
        for below, low in ((name, limit) for name, limit in known if name in ("ge", "gt", "eq")):
            for above, high in ((name, limit) for name, limit in known if name in ("le", "lt", "eq")):
                if low > high or (low == high and (below == "gt" or above == "lt")):
                    raise ValueError(f"nothing is both {below} {low} and {above} {high}; use `any` for either")
        return self


class Range(_Limits):
    """A comparison with a number. Every limit that is given must hold; a missing value fails it."""

    ge: Number | None = None
    gt: Number | None = None
    eq: Number | None = None
    le: Number | None = None
    lt: Number | None = None

    def holds(self, number: float) -> bool:
        return all(OPERATORS[name](number, limit) for name, limit in self.limits())


class DateRange(_Limits):
    """A comparison with a date."""

    ge: When | None = None
    gt: When | None = None
    eq: When | None = None
    le: When | None = None
    lt: When | None = None


class Period(Node):
    """Calendar time, with both ends included. A missing end is open."""

    from_: When | None = Field(None, alias="from")
    to: When | None = None

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if self.from_ is None and self.to is None:
            raise ValueError("needs `from`, `to` or both")
        first, last = self.from_, self.to
        if isinstance(first, datetime.date) and isinstance(last, datetime.date) and first > last:
            raise ValueError(f"starts on {first}, after it ends on {last}")
        return self
