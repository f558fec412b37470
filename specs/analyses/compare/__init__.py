"""`compare`: the rate of an outcome in one arm against another, crude, matched or weighted."""

from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from specs.analyses.common.characteristics import AGE, Characteristic, limit_rules, with_age_and_sex
from specs.analyses.common.counting import first_entry_rule
from specs.analyses.common.follow_up import AALEN_JOHANSEN, PERSON_TIME, Curve, death_rules, discharge_rule
from specs.analyses.compare.arms import AGE_AT_INDEX, INDEX_DATE, bare, confounders, divides
from specs.analyses.compare.cells import GROUPINGS, QUANTITIES
from specs.analyses.compare.design import Match, Matching, OnTreatment, Weight, Weighting
from specs.analyses.compare.variations import Variation, check_variations, variation_words
from specs.errors import Fault, Place
from specs.language.model import Criterion, Has, Nearby, Study
from specs.language.model.base import Days, EventName, Several
from specs.language.readback.criteria import criterion_text
from specs.language.readback.names import Names
from specs.language.readback.words import MEMBER, days, listed, number, window
from specs.language.structure import closes_by, reachable


def _covariate(value: object) -> object:
    return {"name": value, "where": {"has": value, "days": (None, -1)}} if isinstance(value, str) else value


class Compare(Curve):
    """Two arms, each a criterion at index. Those in both, or with the outcome before `days` opens, are removed.

    A covariate that is only a name means a record of that event set before the index date.
    """

    kind: Literal["compare"]
    target: Criterion
    comparator: Criterion
    outcome: Annotated[Several[EventName], Field(min_length=1, max_length=10)]
    negative_controls: Annotated[Several[EventName], Field(max_length=50)] = ()
    covariates: Several[
        Annotated[Characteristic, BeforeValidator(_covariate, json_schema_input_type=Characteristic | str)]
    ] = ()
    match: Match = None
    weight: Weight = None
    washout: Days | None = Field(None, description="The least days of observation before index, beyond the cohort's.")
    variations: Annotated[Several[Variation], Field(max_length=10)] = ()
    on_treatment: OnTreatment | None = None

    quantities = QUANTITIES
    groupings = GROUPINGS
    implied_variables = AGE

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        if len({*self.outcome, *self.negative_controls}) < len(self.outcome) + len(self.negative_controls):
            raise ValueError("an event set comes twice among the outcomes and negative controls")
        if bare(self.target).as_data() == bare(self.comparator).as_data():
            raise ValueError("the target and the comparator are the same")
        if self.match and self.weight:
            raise ValueError("has both `match` and `weight`: keep one, and put the other in `variations`")
        return self

    @property
    def adjustment(self) -> Matching | Weighting | None:
        """What is done with the propensity score. A crude comparison has none."""
        return self.match or self.weight

    @property
    def all_common(self) -> bool:
        return bool(self.adjustment and self.adjustment.all_common)

    @property
    def design(self) -> str:
        return "matched" if self.match else "weighted" if self.weight else "crude"

    @property
    def adjusting(self) -> str:
        return "weighting" if self.weight else "matching"

    @property
    def followed_step(self) -> int:
        """The step of `arm_steps` that leaves those who can be analysed. Only matching comes after it."""
        return 4 + bool(self.washout)

    @property
    def dispensable(self) -> tuple[str, ...]:
        return self.negative_controls

    def confounders(self, study: Study) -> list[Characteristic]:
        """The covariates that the propensity model and the check of balance take: those that define no arm."""
        return confounders(study, (self.target, self.comparator), self.covariates)

    def by_age(self, study: Study) -> bool:
        """Whether the arms are told apart by age."""
        return divides(study, (self.target, self.comparator), AGE_AT_INDEX)

    def by_date(self, study: Study) -> bool:
        return divides(study, (self.target, self.comparator), INDEX_DATE)

    def with_defaults(self, study: Study, place: Place) -> Self:
        return super().with_defaults(study, place).replace(covariates=with_age_and_sex(study, self.covariates, place))

    def variants(self) -> tuple[Self, ...]:
        return tuple(one.applied_to(self) for one in self.variations)

    def as_sent(self) -> Self:
        return self.replace(variations=())

    def check(self, study: Study, place: Place) -> None:
        check_variations(self, Names(study), place)
        for line in self.covariates:
            for node in reachable(study, line, sections=("variables",)):
                if isinstance(node, Nearby) and not closes_by(node, 0):
                    mend = "Close its window by then, as in days: [null, -1]."
                    raise Fault((*place, "covariates"), f"the covariate '{line.name}' looks past the index date", mend)

    def words(self, study: Study) -> str:
        names = Names(study)
        target, comparator = (criterion_text(names, arm, names.member) for arm in (self.target, self.comparator))
        sentences = [
            f"The rate of {names.events(self.outcome, 'and, separately, of')} {window(self.days, MEMBER)}, "
            f"in the target arm ({target}) against the comparator arm ({comparator}).",
            _follow_up(names, self.on_treatment),
            self._adjustment(names),
        ]
        if self.washout:
            sentences.insert(1, f"Washout: at least {days(self.washout)} of observation before index.")
        if self.negative_controls:
            sentences.append(f"Negative controls: {names.events(self.negative_controls, 'and')}.")
        sentences.append(f"Cumulative incidence by day {listed(map(str, self.at))}.")
        return " ".join([*sentences, *variation_words(self, names)])

    def _adjustment(self, names: Names) -> str:
        how = self.adjustment
        lines = self.confounders(names.study) if how else self.covariates
        terms = [line.words(names) for line in lines]
        if not how:
            return f"Crude: nothing is adjusted for. The arms are described by: {'; '.join(terms)}."
        covariates = "; ".join(terms + ["calendar year"] * (not self.by_date(names.study))) or "nothing"
        common = "; and every condition and drug that 1% or more had before the index date" * how.all_common
        if isinstance(how, Weighting):
            whom = "the persons who could have had either treatment" if how.to == "overlap" else "the target arm"
            return (
                f"Weighted at each site to {whom} ({how.to} weights), by a propensity score from: {covariates}{common}."
            )
        return (
            f"Matched {how.ratio}:1 at each site, within {number(how.caliper)} standard deviations of the "
            f"logit of a propensity score (seed {how.seed}) from: {covariates}{common}."
        )

    def rules(self, study: Study) -> Iterator[str]:
        yield from first_entry_rule(study, self)
        yield from death_rules(study, *self.outcome)
        yield from discharge_rule(study)
        yield "Persons in both arms are left out, and for each outcome so are those who had it before follow-up opens."
        yield PERSON_TIME
        yield "The arms are compared at equal times since index, and so only for as long as both are followed."
        yield AALEN_JOHANSEN
        if self.match:
            yield "Matching is done anew for each outcome and subgroup; those who find no match are left out."
        if self.weight and (most := self.weight.most("comparator")) > 1:
            yield f"Unless a site is exact, no comparator weighs more than {most} times the usual."
        yield from limit_rules(study, *self.covariates)

    def arm_names(self, names: Names) -> dict[str, str]:
        """Short enough for a headline. An arm with no plain name goes by its role."""
        found = {}
        for role, arm in {"target": self.target, "comparator": self.comparator}.items():
            plain = isinstance(arm, Has) and arm == Has(has=arm.has, days=(0, 0), anywhere=arm.anywhere)
            found[role] = arm.name or (names.subject(arm.has) if plain and isinstance(arm, Has) else f"the {role} arm")
        return found if len(set(found.values())) > 1 else {role: f"the {role} arm" for role in found}

    def arm_steps(self, names: Names, outcome: str) -> list[str]:
        """The lines of a comparison's attrition. A cell's `step` counts them from 1."""
        opens = self.days[0]
        return [
            "In the cohort, and in this arm",
            "Not in the other arm too",
            *([f"Observed for {days(self.washout)} before index"] if self.washout else []),
            f"No {names.event(outcome)} {window((None, opens - 1), MEMBER)}",
            f"Still followed{' and treated' if self.on_treatment else ''} on day {opens:,}",
            *(["Matched"] if self.match else []),
        ]


def _follow_up(names: Names, treatment: OnTreatment | None) -> str:
    if not treatment:
        return "Intention to treat: persons stay in their arm whatever they take later."
    after = f"{days(treatment.grace)} after" if treatment.grace else "with"
    return (
        f"On treatment: follow-up ends {after} the first course of {names.event(treatment.target)} (target) or "
        f"{names.event(treatment.comparator)} (comparator), with gaps of at most {days(treatment.gap)}, "
        "or on the day before the other treatment starts."
    )
