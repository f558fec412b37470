"""Criteria (true or false) and variables (a number), each about one anchor event."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, Tag, model_validator

from specs.language.model.base import (
    ANY_TIME,
    ConceptId,
    ConceptSetName,
    DateRange,
    Days,
    EventName,
    Node,
    Number,
    Optional,
    Range,
    Several,
    Text,
    VariableName,
    Window,
    by_key,
)
from specs.library.units import unit_named

RecordNumber = Literal[
    "value", "times_high", "times_low", "range_low", "range_high", "supply", "quantity", "refills", "records",
    "length",
]  # fmt: skip
PersonNumber = Literal["age", "observed_before", "observed_after", "days_in_cohort"]
CONCEPT_FIELDS = (
    "concept", "source_concept", "value_concept", "unit_concept", "type", "status", "route", "specialty",
    "visit_type", "discharged_to",
)  # fmt: skip
NUMBER_FIELDS: tuple[str, ...] = get_args(RecordNumber)
MAX_SPACED = 10

Unit = Annotated[str, AfterValidator(lambda text: unit_named(text).name)]


class InUnit(Node):
    """Values are converted to `unit`. `assume_unit` reads those without one as that; `raw` converts nothing."""

    unit: Unit | None = None
    assume_unit: Unit | None = None
    raw: bool = False

    def check_unit(self, needed: bool) -> None:
        if not needed and (self.unit or self.assume_unit or self.raw):
            raise ValueError("only `value` has a unit")
        if needed and not (self.unit or self.raw):
            raise ValueError("a value needs its `unit`, such as mg/dL, or `raw: true` to take it as recorded")
        if self.raw and (self.unit or self.assume_unit):
            raise ValueError("`raw` takes values as recorded, so it goes without a unit")


class ValueRange(Range, InUnit):
    @model_validator(mode="after")
    def _has_unit(self) -> Self:
        self.check_unit(needed=True)
        return self


class AgeRange(Range):
    """Completed years; with `by_year`, the index year minus the year of birth, as ATLAS counts."""

    by_year: bool = False


class Observed(Node):
    """At least so many days of unbroken observation before and after the anchor's start."""

    before: Days = 0
    after: Days = 0


class Nearby(Node):
    """Which events go with an anchor: those that start in `days` and end in `ends`.

    They lie in the anchor's observation period, unless `anywhere` is set.
    """

    days: Window = ANY_TIME
    ends: Window = ANY_TIME
    same_visit: bool = False
    anywhere: bool = False

    @property
    def field_read(self) -> str | None:
        """The field of those events that it reads, if any."""
        return None


Distinct = Literal["days", "concepts", "visits"]


class _Variable(Node):
    name: Text | None = Field(None, description="Its wording in the headline and the read-back.")


class Summary(_Variable, Nearby, InUnit):
    """A number from the events of a set that go with the anchor."""

    take: Literal["count", "first", "last", "min", "max", "mean", "sum", "days_covered", "days_to_first"]
    of: EventName
    field: RecordNumber = "value"
    distinct: Distinct | None = None

    @property
    def reads_field(self) -> bool:
        return self.take not in ("count", "days_covered", "days_to_first")

    @property
    def field_read(self) -> str | None:
        return self.field if self.reads_field else self.distinct

    @model_validator(mode="after")
    def _options_fit(self) -> Self:
        self.check_unit(needed=self.reads_field and self.field == "value")
        if self.distinct and self.take != "count":
            raise ValueError("`distinct` goes with `take: count`")
        if self.field != "value" and not self.reads_field:
            raise ValueError(f"`take: {self.take}` reads no `field`")
        return self


class Own(_Variable, InUnit):
    """A number of the anchor itself, or of its person."""

    field: RecordNumber | PersonNumber

    @model_validator(mode="after")
    def _has_unit(self) -> Self:
        self.check_unit(needed=self.field == "value")
        return self


Operands = Annotated[tuple[VariableName | Number, ...], Field(min_length=2, max_length=10)]


class Arithmetic(_Variable):
    """Variables and numbers combined from left to right. A missing one, or a division by 0, gives no value."""

    add: Operands | None = None
    subtract: Operands | None = None
    multiply: Operands | None = None
    divide: Operands | None = None

    @property
    def operation(self) -> tuple[str, tuple[str | float, ...]]:
        return next((name, operands) for name, operands in self if isinstance(operands, tuple))

    @model_validator(mode="after")
    def _one_operation(self) -> Self:
        if sum(isinstance(operands, tuple) for _, operands in self) != 1:
            raise ValueError("takes one of add, subtract, multiply and divide; name a variable for each step")
        return self


class Sequence(_Variable, Nearby):
    """The `first` so many of some sets, in the order in which they started: a treatment pathway."""

    sequence: Annotated[tuple[EventName, ...], Field(min_length=2, max_length=15)]
    first: Annotated[int, Field(strict=True, ge=1, le=10)] = 3


Variable = Annotated[
    Annotated[Summary, Tag("Summary")]
    | Annotated[Own, Tag("Own")]
    | Annotated[Arithmetic, Tag("Arithmetic")]
    | Annotated[Sequence, Tag("Sequence")],
    by_key(
        {"take": "Summary", "sequence": "Sequence", "field": "Own"}
        | dict.fromkeys(("add", "subtract", "multiply", "divide"), "Arithmetic"),
        "a variable, with one of the keys take, field, sequence, add, subtract, multiply and divide",
    ),
]


class _Criterion(Node):
    name: Text | None = Field(None, description="Its label in the attrition table or in Table 1.")
    optional: Optional = False


class All(_Criterion):
    all: "Criteria"


class AnyOf(_Criterion):
    any: "Criteria"


class Not(_Criterion):
    not_: "Criterion" = Field(alias="not")


class SoMany(_Criterion):
    """At least, or at most, so many `of` some criteria hold."""

    at_least: Annotated[int, Field(strict=True, ge=0)] | None = None
    at_most: Annotated[int, Field(strict=True, ge=0)] | None = None
    of: "Criteria"

    @model_validator(mode="after")
    def _can_hold(self) -> Self:
        if self.at_least is None and self.at_most is None:
            raise ValueError("needs `at_least` or `at_most`")
        most = len(self.of) if self.at_most is None else min(self.at_most, len(self.of))
        if (self.at_least or 0) > most:
            raise ValueError(f"asks for at least {self.at_least}, but at most {most} can hold")
        return self


class Has(_Criterion, Nearby):
    """The anchor has events of a set: one or more, or `count` of them, each `apart` days after the last."""

    has: EventName
    count: Range = Range.model_construct(ge=1.0)
    distinct: Distinct | None = None
    apart: Range | None = None

    @property
    def field_read(self) -> str | None:
        return self.distinct

    @model_validator(mode="after")
    def _spacing_fits(self) -> Self:
        if self.apart and (self.distinct or self.count.limits() not in _SPACED_COUNTS):
            raise ValueError(f"`apart` goes with `count: {{ge: N}}`, N from 2 to {MAX_SPACED}, and no `distinct`")
        return self


_SPACED_COUNTS = [[("ge", n)] for n in range(2, MAX_SPACED + 1)]


class Compared(_Criterion, Range):
    """A variable lies in a range."""

    variable: VariableName


def _group(value: Any) -> Any:
    return "_".join(value.lower().split()) if isinstance(value, str) else value


Sex = Annotated[Literal["female", "male"], BeforeValidator(_group)]
Race = Annotated[Literal["white", "black", "asian", "american_indian", "pacific_islander"], BeforeValidator(_group)]
Ethnicity = Annotated[Literal["hispanic", "not_hispanic"], BeforeValidator(_group)]
Concepts = Annotated[Several[ConceptSetName | ConceptId], Field(min_length=1)]


class Facts(_Criterion):
    """What holds for the anchor's person, its date and its own record. Every key that is given must hold.

    A concept field takes names of concept sets, or bare concept ids, which stand for themselves alone.
    Sex, race and ethnicity take such ids too.
    """

    age: AgeRange | None = None
    sex: Annotated[Several[Sex | ConceptId], Field(min_length=1)] | None = None
    race: Annotated[Several[Race | ConceptId], Field(min_length=1)] | None = None
    ethnicity: Annotated[Several[Ethnicity | ConceptId], Field(min_length=1)] | None = None
    date: DateRange | None = None
    end_date: DateRange | None = None
    observed: Observed | None = None

    value: ValueRange | None = None
    times_high: Range | None = Field(None, description="The value over the top of its normal range.")
    times_low: Range | None = Field(None, description="The value over the bottom of its normal range.")
    range_low: Range | None = None
    range_high: Range | None = None
    supply: Range | None = None
    quantity: Range | None = None
    refills: Range | None = None
    records: Range | None = Field(None, description="How many records an era was built from.")
    length: Range | None = Field(None, description="Days from start to end, both counted.")
    gap: Range | None = Field(None, description="Days from the end of the person's previous event.")
    change: ValueRange | None = Field(None, description="The value minus that of the previous event.")

    concept: Concepts | None = None
    source_concept: Concepts | None = None
    value_concept: Concepts | None = None
    unit_concept: Concepts | None = None
    type: Concepts | None = None
    status: Concepts | None = None
    route: Concepts | None = None
    specialty: Concepts | None = None
    visit_type: Concepts | None = None
    discharged_to: Concepts | None = None

    def given(self) -> list[tuple[str, Any]]:
        return [(key, value) for key, value in self if value is not None and key not in _Criterion.model_fields]

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if blank := [key for key, value in self if value is None and key in self.model_fields_set - {"name"}]:
            raise ValueError(f"'{blank[0]}' has no value: give it one, or remove it")
        if not self.given():
            raise ValueError("is empty: a criterion has a key such as has, age, sex, date, observed or any")
        return self


Criterion = Annotated[
    Annotated[All, Tag("All")]
    | Annotated[AnyOf, Tag("AnyOf")]
    | Annotated[Not, Tag("Not")]
    | Annotated[SoMany, Tag("SoMany")]
    | Annotated[Has, Tag("Has")]
    | Annotated[Compared, Tag("Compared")]
    | Annotated[Facts, Tag("Facts")],
    by_key(
        {"all": "All", "any": "AnyOf", "not": "Not", "has": "Has", "variable": "Compared"}
        | dict.fromkeys(("at_least", "at_most", "of"), "SoMany"),
        "a criterion, such as {age: {ge: 18}} or {has: diabetes, days: [null, 0]}",
        otherwise="Facts",
    ),
]
Criteria = Annotated[tuple[Criterion, ...], Field(min_length=1)]
