"""What is asked about a cohort."""

from itertools import combinations
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from specs.language.model.base import MAX_DAYS, Days, Name, Node, Number, Period, Several, Text, When
from specs.language.model.criteria import Criterion, Nearby
from specs.language.model.strata import MAX_CUTS, Cuts, rising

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
    """The share with the outcome, of those at risk when the window opens. It allows for loss to follow-up."""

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


class _Curve(_Analysis):
    days: FollowUp
    at: Annotated[tuple[Days, ...], Field(max_length=MAX_CUTS), AfterValidator(rising)] = ()

    @model_validator(mode="after")
    def _grid_fits(self) -> Self:
        first, last = self.days
        if self.at and (self.at[0] < first or (last is not None and self.at[-1] > last)):
            raise ValueError("every day in `at` must lie within `days`")
        return self


class Survival(_Curve):
    """Cumulative incidence by each day in `at`, with death competing."""

    kind: Literal["survival"]
    outcome: Name

    @model_validator(mode="after")
    def _has_a_last_day(self) -> Self:
        if self.days[1] is None and not self.at:
            raise ValueError("needs a last day in `days`, or the days to report in `at`")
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
    """Table 1: age, sex and the listed characteristics at index. With `top`, the commonest of those listed."""

    kind: Literal["baseline"]
    characteristics: Several[Characteristic] = ()
    top: Annotated[int, Field(strict=True, ge=1, le=200)] | None = None

    @model_validator(mode="after")
    def _ranks_shares(self) -> Self:
        if self.top and not (self.characteristics and all(line.where for line in self.characteristics)):
            raise ValueError("`top` needs characteristics, each with `where`")
        if self.top and len({line.name for line in self.characteristics}) < len(self.characteristics):
            raise ValueError("two characteristics have the same name")
        return self


class Matching(Node):
    """Greedy matching on the logit of a propensity score, from the covariates, age, sex and year.

    Each target gets `ratio` comparators within `caliper` standard deviations, or is left out.
    """

    ratio: Literal[1, 2] = 1
    caliper: Annotated[Number, Field(gt=0, le=10)] = 0.2
    all_common: bool = Field(False, description="Add every common condition and drug observed before index.")
    seed: Annotated[int, Field(strict=True, ge=0, lt=2**32)] = 0


class OnTreatment(Node):
    """Follow-up ends `grace` days after the arm's own treatment, or on the day before the other arm's starts."""

    target: Name
    comparator: Name
    gap: Days = Field(30, description="The most uncovered days within one course of treatment.")
    grace: Days = 0


def _covariate(value: object) -> object:
    return {"name": value, "where": {"has": value, "days": (None, -1)}} if isinstance(value, str) else value


def _switch(value: object) -> object:
    return ({} if value else None) if isinstance(value, bool) else value


class Compare(_Curve):
    """Two arms, each a criterion at index. Those in both, or with the outcome before `days` opens, are removed.

    A covariate that is only a name means a record of that event set before the index date.
    """

    kind: Literal["compare"]
    target: Criterion
    comparator: Criterion
    outcome: Annotated[Several[Name], Field(min_length=1, max_length=10)]
    negative_controls: Annotated[Several[Name], Field(max_length=50)] = ()
    covariates: Several[
        Annotated[Characteristic, BeforeValidator(_covariate, json_schema_input_type=Characteristic | str)]
    ] = ()
    match: Annotated[Matching | None, BeforeValidator(_switch, json_schema_input_type=Matching | bool | None)] = None
    on_treatment: OnTreatment | None = None

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        if len({*self.outcome, *self.negative_controls}) < len(self.outcome) + len(self.negative_controls):
            raise ValueError("an event set comes twice among the outcomes and negative controls")
        if self.target.replace(name=None, optional=False).as_data() == (
            self.comparator.replace(name=None, optional=False).as_data()
        ):
            raise ValueError("the target and the comparator are the same")
        return self


_Span = Annotated[int, Field(strict=True, ge=1, le=3653)]


class Feasibility(_Analysis):
    """Who is eligible for a trial on a screening `date`, among the living who were recently seen.

    With `entry: everyone` the criteria are about that date; with an event, about an entry on or before it.
    """

    kind: Literal["feasibility"]
    date: When | None = Field(None, description="Today by default.")
    seen_by: Name | None = Field(None, description="The events that count as being seen; any visit by default.")
    seen_within: _Span = 365
    entered_within: _Span | None = Field(None, description="An entry event is at most so many days old at screening.")
    target: Annotated[int, Field(strict=True, ge=1, le=10**9)] | None = None
    enrolling: Annotated[Number, Field(ge=1e-6, le=1, description="The share of eligible patients who enrol.")] = 1
    outcome: Name | None = Field(None, description="An outcome that a site must record.")
    follow_up: _Span = 365


MAX_CONDITIONS = 50
Confounder = Literal["age", "sex", "follow_up", "visit_days"]
_Offset = Annotated[int, Field(strict=True, ge=-MAX_DAYS, le=MAX_DAYS)]


class Cooccurrence(_Analysis):
    """The odds ratio of each pair of conditions, Mantel–Haenszel adjusted. Which came first plays no part."""

    kind: Literal["cooccurrence"]
    conditions: Annotated[Several[Name], Field(min_length=2, max_length=MAX_CONDITIONS, description="Event sets.")]
    adjust: Several[Confounder] = get_args(Confounder)
    days: tuple[_Offset | None, _Offset | None] = Field(
        (0, None), description="The first and last day on which records count; null is as far as follow-up goes."
    )

    @model_validator(mode="after")
    def _fits(self) -> Self:
        for listed in (self.conditions, self.adjust):
            if twice := [name for name in listed if listed.count(name) > 1]:
                raise ValueError(f"'{twice[0]}' is listed twice")
        if self.days[0] is not None:
            _forward((self.days[0], self.days[1]))
        return self

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Each pair once, in the order of `conditions`."""
        return list(combinations(self.conditions, 2))


Analysis = Annotated[
    Count
    | Prevalence
    | Risk
    | Incidence
    | Survival
    | Distribution
    | Top
    | Baseline
    | Compare
    | Feasibility
    | Cooccurrence,
    Field(discriminator="kind"),
]
