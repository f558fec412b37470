"""What is asked about a cohort."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from specs.model.base import Days, Name, Node, Number, Period, Several, Text
from specs.model.criteria import Criterion, Nearby
from specs.model.strata import MAX_CUTS, Cuts, rising

Standard = Literal["who2000", "europe2013", "us2000"]
ValueLimits = Annotated[tuple[Number, Number], AfterValidator(rising)]


def _forward(days: tuple[int, int | None]) -> tuple[int, int | None]:
    if days[1] is not None and days[0] > days[1]:
        raise ValueError(f"follow-up opens on day {days[0]}, after it closes on day {days[1]}")
    return days


FollowUp = Annotated[
    tuple[Days, Days | None],
    AfterValidator(_forward),
    Field(description="The first and last day at risk; null follows to the end."),
]


Cap = Annotated[
    int, Field(strict=True, ge=1, le=100_000, description="At a site that rounds, the most events of one person.")
]


class _Analysis(Node):
    name: Name | None = Field(None, description="Unique in the study; by default its kind.")

    @property
    def label(self) -> str:
        return self.name or type(self).__name__.lower()


class _PerUnit(_Analysis):
    """It counts persons, or `events`: the cohort's entries, of which a person may have many."""

    per: Literal["persons", "events"] = "persons"
    cap: Cap = 50


class Count(_PerUnit):
    kind: Literal["count"]


class Risk(_PerUnit):
    """Cases over those at risk when the window opens."""

    kind: Literal["risk"]
    outcome: Name
    days: FollowUp


class _OverTime(_Analysis):
    """It splits follow-up at calendar and age-band boundaries. Its `period` limits time, and not entry."""

    outcome: Name
    period: Period | None = None
    standardise: Standard | None = None


class Prevalence(_OverTime):
    """Of those observed in an interval (`point`: on its first day), the share with a record by its end."""

    kind: Literal["prevalence"]
    point: bool = False
    lookback: Days | None = Field(None, description="Days before the interval; all history by default.")


class Incidence(_OverTime):
    """New cases per 1,000 person-years."""

    kind: Literal["incidence"]
    days: FollowUp | None = Field(None, description="[1, null] after an event, [0, null] in a population.")
    washout: Days | None = Field(None, description="Days not at risk after a record; for ever by default.")
    prior_observation: Days | None = Field(None, description="365 days in a population, 0 after an event.")
    cap: Cap = 50


class Survival(_Analysis):
    """Cumulative incidence by each day in `at`, with death competing."""

    kind: Literal["survival"]
    outcome: Name
    days: FollowUp
    at: Annotated[tuple[Days, ...], Field(max_length=MAX_CUTS), AfterValidator(rising)] = ()

    @model_validator(mode="after")
    def _grid_fits(self) -> Self:
        first, last = self.days
        if last is None and not self.at:
            raise ValueError("needs a last day in `days`, or the days to report in `at`")
        if self.at and (self.at[0] < first or (last is not None and self.at[-1] > last)):
            raise ValueError("every day in `at` must lie within `days`")
        return self


class Measure(Node):
    """A variable to average. At a site that rounds, a value outside `limits` counts as the nearer limit."""

    variable: Name
    limits: ValueLimits | None = None


class Distribution(_PerUnit, Measure):
    """A histogram with bins that start at `cuts`, with the mean and the quartiles."""

    kind: Literal["distribution"]
    cuts: Cuts | None = None


class Top(_Analysis, Nearby):
    """The commonest concepts `of` a set near the index date, or the commonest values of a sequence."""

    kind: Literal["top"]
    of: Name
    field: Literal["concept", "source_concept", "value_concept", "route", "type", "specialty"] = "concept"
    limit: Annotated[int, Field(strict=True, ge=1, le=200)] = 10


class Characteristic(Node):
    """A line of Table 1: the share for whom a criterion holds, or the mean of a variable."""

    name: Text
    where: Criterion | None = None
    variable: Name | None = None
    limits: ValueLimits | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.where is None) == (self.variable is None) or (self.limits and not self.variable):
            raise ValueError("needs either `where`, or `variable` with optional `limits`")
        return self


class Baseline(_Analysis):
    """Table 1: age, sex and the listed characteristics at index."""

    kind: Literal["baseline"]
    characteristics: Several[Characteristic] = ()


Analysis = Annotated[
    Count | Prevalence | Risk | Incidence | Survival | Distribution | Top | Baseline,
    Field(discriminator="kind"),
]
