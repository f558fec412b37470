"""`regression`: one outcome on several terms. Each site fits the model, and the hub pools the coefficients."""

from collections.abc import Iterator
from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from specs.analyses.common.characteristics import ValueLimits
from specs.analyses.common.counting import first_entry_rule
from specs.analyses.common.follow_up import EARLIER_CASES, death_rules, discharge_rule
from specs.analyses.regression.terms import Term, WrittenTerm, coefficients, factors_of
from specs.errors import Fault, Place
from specs.language.model import Analysis, Facts, Nearby, Own, Quantity, Study
from specs.language.model.base import Name, RefersTo, Several, SignedDays
from specs.language.readback.names import Names
from specs.language.readback.words import MEMBER, number, window
from specs.language.scales import default_limits
from specs.language.structure import closes_by, reachable, reads_results
from specs.protocol.quantities import CASES, FIT, LOST, MEMBERS

MEASURES = {"logistic": "odds_ratio", "poisson": "rate_ratio", "cox": "hazard_ratio", "linear": "difference"}
MOST_COEFFICIENTS = 100
EVENTS_EACH = 5  # the fewest for each coefficient (Vittinghoff and McCulloch, American Journal of Epidemiology 2007)

# MEMBERS and CASES are those in the model, and with `term` those at one level. LOST are left out of a logistic model.
# Without `term`, the next two are about any term and about the outcome.
MISSING = Quantity("missing")  # left out for want of a value
AT_LIMIT = Quantity("at_limit")  # in the model with a value that was cut to its limits, or is one such as ">60"
UNFITTED = Quantity("unfitted", ("why",))  # in place of FIT


class Why(StrEnum):
    """Why a site sends no model. Each covers both none and a few persons, so that it does not tell which."""

    FEW_EVENTS = "few_events"
    SMALL_LEVEL = "small_level"
    OVERLAP = "overlap"
    SEPARATION = "separation"


class Regression(Analysis):
    """Each term's association with the outcome, adjusted for the other terms and for site."""

    kind: Literal["regression"]
    model: Literal["logistic", "poisson", "cox", "linear"]
    outcome: Annotated[Name, RefersTo(("variables", "events"))]  # a variable in a linear model, and else an event set
    days: tuple[SignedDays | None, SignedDays | None] | None = Field(
        None, description="The first and last day at risk. In a logistic model they may instead end by the index date."
    )
    limits: ValueLimits | None = None  # of a linear model's outcome
    terms: Annotated[Several[WrittenTerm], Field(min_length=1, max_length=MOST_COEFFICIENTS)]

    quantities = (MEMBERS, CASES, LOST, MISSING, AT_LIMIT, UNFITTED, FIT)
    groupings = ("term",)

    @model_validator(mode="after")
    def _window_fits(self) -> Self:
        if self.model == "linear":
            if self.days:
                raise ValueError("a linear model takes no `days`: its outcome is a variable, which has its own")
            return self
        if self.limits or not self.days:
            raise ValueError(f"a {self.model} model needs `days`, such as [1, 90], and takes no `limits`")
        first, last = self.days
        if first is not None and last is not None and first > last:
            raise ValueError(f"the window opens on day {first}, after it closes on day {last}")
        if not self.follow_up and (self.model != "logistic" or last is None or last > 0):
            raise ValueError("`days` must open on day 0 or later, unless a logistic model's window closes by day 0")
        if self.model == "logistic" and last is None:
            raise ValueError("a logistic model needs a last day in `days`; `model: cox` follows to the end")
        return self

    @model_validator(mode="after")
    def _terms_fit(self) -> Self:
        earlier = [term.label for term in self.terms if not term.interaction]
        pairs = [frozenset(term.interaction) for term in self.terms if term.interaction]
        if any(len(pair & {*earlier}) < 2 for pair in pairs):
            raise ValueError(f"an interaction names two different terms, of: {', '.join(earlier)}")
        labels = [one.label for one in coefficients(self.terms)] if len({*earlier}) == len(earlier) else []
        labels += [term.level_label(term.base) for term in self.terms if term.levels]
        if len({*earlier}) < len(earlier) or len({*labels}) < len(labels) or len({*pairs}) < len(pairs):
            raise ValueError("two terms have the same name: drop one, or give each its own `name`")
        if (size := len(coefficients(self.terms))) > MOST_COEFFICIENTS:
            raise ValueError(f"its terms make {size:,} coefficients, and the limit is {MOST_COEFFICIENTS}")
        if idle := [term.label for term in self.terms if term.centre and not self.partners(term)]:
            raise ValueError(f"`centre` changes nothing in '{idle[0]}', which is in no interaction")
        return self

    @property
    def measure(self) -> str:
        return MEASURES[self.model]

    @property
    def follow_up(self) -> tuple[int, int | None] | None:
        """Its days at risk. A linear model has none, nor has an outcome that is sought before index."""
        first, last = self.days or (None, None)
        return None if first is None or first < 0 else (first, last)

    @property
    def follows_members(self) -> bool:  # type: ignore[override]
        return bool(self.follow_up)

    @property
    def has_window(self) -> bool:  # type: ignore[override]
        return bool(self.days)

    @property
    def plain_terms(self) -> list[Term]:
        return [term for term in self.terms if not term.interaction]

    def partners(self, term: Term) -> list[Term]:
        """The terms with which it interacts."""
        pairs = (factors_of(one, self.terms) for one in self.terms if term.label in (one.interaction or ()))
        return [other for pair in pairs for other in pair if other.label != term.label]

    def held_at(self, term: Term) -> str:
        """Where a term's own estimate holds, if it is in an interaction."""
        return " and ".join(
            f"{one.label} is {one.levels[one.base] if one.levels else number(one.centre)}"
            for one in self.partners(term)
        )

    def with_defaults(self, study: Study, place: Place) -> Self:
        is_linear = self.model == "linear"
        if is_linear != (self.outcome in study.variables):
            wanted, other = ("a variable", "logistic, poisson or cox") if is_linear else ("an event set", "linear")
            problem = f"the outcome of a {self.model} model is {wanted}, and '{self.outcome}' is not"
            raise Fault((*place, "outcome"), problem, f"Name {wanted}, or make the model {other}.")
        terms = tuple(term.with_defaults(study, (*place, "terms", n)) for n, term in enumerate(self.terms))
        limits = self.limits or (default_limits(study, self.outcome, place) if is_linear else None)
        return self.replace(terms=terms, limits=limits)

    def check(self, study: Study, place: Place) -> None:
        if study.by:
            raise Fault(
                ("by",), "a regression takes no strata", "Make each a term with `categories`, or an interaction."
            )
        for n, term in enumerate(self.terms):
            if self.model == "linear" and term.variable == self.outcome:
                raise Fault((*place, "terms", n), f"'{term.label}' is the outcome itself", "Leave that term out.")
            if self.follow_up and _looks_past(study, term, known_by := max(self.follow_up[0] - 1, 0)):
                problem = f"the term '{term.label}' looks into follow-up, which makes immortal time"
                mend = f"Close its window by day {known_by}, as in days: [null, {known_by}], or open `days` later."
                raise Fault((*place, "terms", n), problem, mend)

    def words(self, study: Study) -> str:
        names = Names(study)
        outcome = f"{names.event(self.outcome)} {window(self.days, MEMBER)}" if self.days else ""
        model = {
            "logistic": f"Logistic regression: odds ratios of {outcome}",
            "poisson": f"Poisson regression: rate ratios of {outcome}",
            "cox": f"Cox regression: hazard ratios of {outcome}",
        }.get(self.model) or f"Linear regression: differences in the mean of {names.variable(self.outcome)}"
        terms = "; ".join(term.words(names) for term in self.terms)
        return f"{model}, for these terms, each adjusted for site and for the others alone: {terms}."

    def rules(self, study: Study) -> Iterator[str]:
        yield from first_entry_rule(study, self)
        if self.follow_up:
            yield from self._follow_up_rules(study, self.follow_up[0])
        elif self.days:
            yield "The outcome is sought in the observed part of its window, however short that is."
        if self.model == "linear" or not all(term.where for term in self.plain_terms):
            yield "A person who lacks a number, or whose category is unknown, is left out of the model and counted."
        numbers = [(term.variable, term.limits) for term in self.terms] + [(self.outcome, self.limits)]
        for variable, limits in numbers:
            if variable and limits:
                yield (
                    f"Unless a site is exact, the model takes {Names(study).variable(variable)} outside "
                    f"{number(limits[0])} to {number(limits[1])} as the nearer limit."
                    + " A result such as “>60” counts as 60."
                    * reads_results(study, variable)
                )
        for term in self.terms:
            if held := self.held_at(term):
                yield f"Since it is in an interaction, the estimate for {term.label} is that where {held}."

    def _follow_up_rules(self, study: Study, opens: int) -> Iterator[str]:
        yield f"The model has those still followed on day {opens:,}, and each one's first outcome in the window."
        yield from death_rules(study, self.outcome)
        if self.model == "logistic":
            yield (
                "Those whose follow-up ends alive before the window closes are left out and counted, even if they had "
                "the outcome on an earlier day. Those who die without it count as not having it."
            )
            yield from discharge_rule(study)
        else:
            yield "Time at risk stops at the outcome, at death, or when follow-up ends."
        yield EARLIER_CASES


def _looks_past(study: Study, term: Term, day: int) -> bool:
    return any(
        (isinstance(node, Nearby) and not closes_by(node, day))
        or (isinstance(node, Own) and node.field in ("observed_after", "days_in_cohort"))
        or (isinstance(node, Facts) and node.observed and node.observed.after > day)
        for node in reachable(study, term, sections=("variables",))
    )
