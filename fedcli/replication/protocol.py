"""A published study in an epidemiologist's words. A key that is left out is one that the paper does not state."""

from importlib.resources import files
from pathlib import Path
from typing import Annotated, Literal, Self, get_args

from pydantic import BeforeValidator, Discriminator, Field, Tag, ValidationError, model_validator

from specs.errors import Fault, InvalidInput
from specs.language.explanation import explained
from specs.language.model.base import Days, Node, Number, Period, Several, Text, Window
from specs.support.documents import check_version, document
from specs.support.files import read_text
from specs.support.limits import check_shape

RatioName = Literal["hazard_ratio", "subdistribution_hazard_ratio", "rate_ratio", "risk_ratio", "odds_ratio"]
MEASURES: dict[str, str] = {name: name.replace("_", " ") for name in get_args(RatioName)}
_REFERENCE = "docs/replication.md lists every key, and `fed replicate celecoxib_gi_bleed --show` prints an example."


def _keyword(value: object) -> object:
    """`Hazard ratio` and `intention-to-treat` are keywords too, and so is either spelling of randomisation."""
    if not isinstance(value, str):
        return value
    return "_".join(value.lower().replace("-", " ").replace("ization", "isation").split())


def _id_as_term(value: object) -> object:
    return f"concept {value}" if type(value) is int else value


_Keyword = BeforeValidator(_keyword)
Words = Annotated[Text, Field(min_length=1)]
Terms = Annotated[Several[Annotated[Words, BeforeValidator(_id_as_term)]], Field(max_length=50)]
SomeTerms = Annotated[Terms, Field(min_length=1)]
_Ratio = Annotated[Number, Field(ge=1e-4, le=1e4)]
_Count = Annotated[int, Field(strict=True, ge=0, le=10**10)]


class _Part(Node):
    @model_validator(mode="before")
    @classmethod
    def _blank_is_unstated(cls, data: object) -> object:
        if not isinstance(data, dict):
            return data
        return {key: value for key, value in data.items() if value is not None or key not in cls.model_fields}


class Estimand(_Part):
    measure: Annotated[RatioName, _Keyword]
    effect: Annotated[Literal["intention_to_treat", "on_treatment"] | None, _Keyword] = None


class Treatments(_Part):
    target: SomeTerms
    comparator: SomeTerms


class TimeZero(_Part):
    """The first record of either treatment, or else the first record of what `at` names."""

    at: Terms = ()
    assigned_within_days: Annotated[Days | Literal["ever"] | None, _Keyword] = None
    washout_days: Days | None = None

    @model_validator(mode="after")
    def _assigned(self) -> Self:
        if self.at and self.assigned_within_days is None:
            raise ValueError("`at` needs `assigned_within_days`; leave both out for the start of treatment")
        if self.assigned_within_days and not self.at:
            raise ValueError("`assigned_within_days` needs `at`, the event from which those days count")
        return self


class Recorded(_Part):
    """A record in a window of days from time zero. Unlike a line of text, it can look past time zero."""

    has: SomeTerms
    days: Window


_Line = Annotated[
    Annotated[Words, Tag("text")] | Annotated[Recorded, Tag("window")],
    Discriminator(lambda line: "window" if isinstance(line, dict | Recorded) else "text"),
]
_Lines = Annotated[Several[_Line], Field(max_length=30)]


class Eligibility(_Part):
    include: _Lines = ()
    exclude: _Lines = ()
    observed_after_days: Days = 0


class StatedFollowUp(_Part):
    from_day: Days | None = None
    to_day: Days | None = None

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.to_day is not None and self.to_day < self.first_day:
            raise ValueError(f"it starts on day {self.first_day}, after it ends on day {self.to_day}")
        return self

    @property
    def first_day(self) -> int:
        return 1 if self.from_day is None else self.from_day


class Censoring(_Part):
    """What ends follow-up, besides the end of observation and death."""

    events: Terms = ()
    gap_days: Days | None = None
    grace_days: Days | None = None


class CompetingRisks(_Part):
    events: Terms = ()
    handling: Annotated[Literal["censoring", "subdistribution"], _Keyword] = "censoring"


class Adjustment(_Part):
    method: Annotated[
        Literal["none", "matching", "weighting", "stratification", "regression", "randomisation"], _Keyword
    ]
    covariates: Annotated[Terms, Field(max_length=50)] = ()
    all_common: Annotated[bool, Field(strict=True)] = False
    ratio: Annotated[int, Field(strict=True, ge=1, le=100)] | None = None
    caliper: Annotated[Number, Field(gt=0, le=10)] | None = None

    @model_validator(mode="after")
    def _fits_the_method(self) -> Self:
        if self.method != "matching" and (self.ratio or self.caliper):
            raise ValueError("`ratio` and `caliper` go with `method: matching`")
        if self.method == "none" and (self.covariates or self.all_common):
            raise ValueError("`method: none` adjusts for nothing, so it has no covariates")
        return self


class PerArm(_Part):
    target: _Count
    comparator: _Count


class Published(_Part):
    """The paper's ratio, of the target arm over the comparator."""

    estimate: _Ratio
    ci_low: _Ratio
    ci_high: _Ratio
    confidence: Annotated[Number, Field(ge=80, le=99.9)] = 95
    persons: PerArm | None = None
    events: PerArm | None = None

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if not self.ci_low <= self.estimate <= self.ci_high or self.ci_low == self.ci_high:
            raise ValueError(f"{self.estimate:g} is not inside its interval, {self.ci_low:g} to {self.ci_high:g}")
        if self.persons and self.events and any(n > getattr(self.persons, arm) for arm, n in self.events):
            raise ValueError("an arm has more events than persons")
        return self


class StatedOutcome(_Part):
    """The first record of any of its terms. `name` is the paper's own, where the terms only stand in for it."""

    outcome: SomeTerms
    name: Words | None = None
    published: Published


class Protocol(_Part):
    version: Literal[1]
    title: Annotated[Words, Field(max_length=280)]
    citation: Words
    source: Words | None = None  # where the figures were read, and whether they were checked
    estimand: Estimand
    treatments: Treatments
    time_zero: TimeZero = TimeZero()
    period: Period | None = None
    eligibility: Eligibility = Eligibility()
    outcomes: Annotated[Several[StatedOutcome], Field(min_length=1, max_length=10)]
    follow_up: StatedFollowUp = StatedFollowUp()
    censoring: Censoring | None = None
    competing_risks: CompetingRisks | None = None
    adjustment: Adjustment
    negative_controls: Terms = ()
    departures: Annotated[Several[Words], Field(max_length=50)] = ()


def shipped() -> dict[str, str]:
    """The text of each protocol that comes with fed."""
    found = (one for one in (files(__package__) / "protocols").iterdir() if one.name.endswith(".yaml"))
    return {one.name.removesuffix(".yaml"): one.read_text(encoding="utf-8") for one in sorted(found, key=str)}


def protocol_text(given: str) -> str:
    """The text of a protocol's file or, if there is no such file, of the shipped protocol with that name."""
    path, known = Path(given), shipped()
    if given in known and not path.is_file():
        return known[given]
    try:
        return read_text(path)
    except InvalidInput as error:
        raise InvalidInput(error.message, f"{error.suggestion} fed's own protocols: {', '.join(known)}.") from None


def read_protocol(text: str, source: str) -> Protocol:
    with document(text, source) as (data, tree):
        try:
            if not isinstance(data, dict):
                raise Fault((), "it holds no protocol")
            check_shape(data)
            if {"cohort", "analyses"} <= data.keys():
                raise Fault((), "it is a spec, and not a protocol", "Run a spec with `fed run`.")
            check_version(data)
            protocol = Protocol.model_validate(data)
            _check(protocol)
        except (ValidationError, Fault) as error:
            raise explained(error, data, source, tree, _REFERENCE) from None
    return protocol


def _check(protocol: Protocol) -> None:
    """Refuses keys that would have no effect, or that contradict each other."""
    on_treatment, censoring = protocol.estimand.effect == "on_treatment", protocol.censoring or Censoring()
    if not on_treatment and (censoring.gap_days, censoring.grace_days) != (None, None):
        raise Fault(("censoring",), "`gap_days` and `grace_days` go with the estimand's `effect: on_treatment`")
    if on_treatment and protocol.time_zero.at:
        raise Fault(("time_zero", "at"), "follow-up on treatment needs time zero at the start of treatment")
    risks = protocol.competing_risks
    if risks and risks.handling == "subdistribution" and not risks.events:
        raise Fault(("competing_risks",), "`handling: subdistribution` needs the competing `events`")
