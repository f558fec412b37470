"""The terms of a regression, and the coefficients that they stand for, which both ends must order alike."""

from collections.abc import Sequence
from itertools import product
from typing import Annotated, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from specs.analyses.common.characteristics import ValueLimits
from specs.errors import Place
from specs.language.labels import UNKNOWN, leftover_labels, stratum_key, stratum_labels
from specs.language.model import CALENDAR, AgeBands, Criterion, Groups, Node, Stratum, Study, VariableBands
from specs.language.model.base import Name, Number, Text, VariableName
from specs.language.omop import DEMOGRAPHICS
from specs.language.readback.criteria import criterion_text
from specs.language.readback.names import Names
from specs.language.readback.words import listed, number
from specs.language.scales import default_limits

TIMES = " × "


def _not_calendar(categories: Stratum) -> Stratum:
    if categories in CALENDAR:
        raise ValueError("takes no calendar unit: write `groups` of dates, such as early: {date: {lt: 2020-01-01}}")
    return categories


class Term(Node):
    """A yes-or-no criterion, a number, a set of categories, or the interaction of two earlier terms.

    A term that is only a name is age, sex, race or ethnicity, or else a record of that event set before the index date.
    """

    name: Text | None = None
    where: Criterion | None = None
    variable: VariableName | None = None
    limits: ValueLimits | None = None
    per: Annotated[Number, Field(ge=1e-6, le=1e6, description="The change that a number's estimate is for.")] = 1
    centre: Number = Field(0, description="The value of a number at which the terms that it interacts with are given.")
    categories: Annotated[Stratum, AfterValidator(_not_calendar)] | None = None
    reference: Name | None = Field(None, description="By default, the first category that the cohort can have.")
    interaction: tuple[Text, Text] | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(one is not None for one in (self.where, self.variable, self.categories, self.interaction)) != 1:
            raise ValueError("needs exactly one of `where`, `variable`, `categories` and `interaction`")
        if not self.variable and (self.limits or self.per != 1 or self.centre):
            raise ValueError("`limits`, `per` and `centre` go only with `variable`")
        if self.where and not self.name:
            raise ValueError("needs a `name` for its `where`")
        if self.interaction and self.name:
            raise ValueError("an interaction is named after its terms: leave out `name`")
        if self.reference and not self.categories:
            raise ValueError("`reference` goes only with `categories`")
        if self.reference and self.reference not in self.levels:
            raise ValueError(f"`reference` must be one of: {', '.join(self.levels)}")
        if self.categories and len(self.levels) < 2:
            raise ValueError("needs at least two categories")
        return self

    @property
    def label(self) -> str:
        own = stratum_key(self.categories) if self.categories else self.variable
        return self.name or own or TIMES.join(self.interaction or ())

    @property
    def levels(self) -> list[str]:
        """In the order of their numbers at a site. A number has none, and an unknown category is a missing value."""
        if not self.categories:
            return ["no", "yes"] if self.where else []
        labels = stratum_labels(self.categories)
        return labels if isinstance(self.categories, Groups) else [one for one in labels if one != UNKNOWN]

    @property
    def base(self) -> int:
        """The level with which the others are compared."""
        return self.levels.index(self.reference) if self.reference else 0

    def level_label(self, level: int | None) -> str:
        return (
            f"{self.label}: {self.levels[level]}"
            if level is not None and (self.categories or not level)
            else self.label
        )

    def with_defaults(self, study: Study, place: Place) -> Self:
        if self.variable:
            return self.replace(limits=self.limits or default_limits(study, self.variable, place))
        if not self.categories or self.reference:
            return self
        key, ruled_out = stratum_key(self.categories), leftover_labels(study.replace(by=(self.categories,)))
        return self.replace(reference=next((x for x in self.levels if (key, x) not in ruled_out), self.levels[0]))

    def words(self, names: Names) -> str:
        if self.interaction:
            return f"the interaction of {listed(self.interaction)}"
        if self.where:
            meaning = criterion_text(names, self.where, names.member)
            return self.label if meaning == self.label else f"{self.label} ({meaning})"
        if self.variable:
            meaning = names.variable(self.variable)
            return f"{self.label} ({f'{meaning}, ' * (meaning != self.label)}for each {number(self.per)} more)"
        return f"{self.label} ({self._category_words(names)}; against {self.levels[self.base]})"

    def _category_words(self, names: Names) -> str:
        match self.categories:
            case Groups(groups=groups):
                each = (f"{label} [{criterion_text(names, rule, names.member)}]" for label, rule in groups.items())
                return f"the first that holds of {', '.join(each)}, or else other"
            case VariableBands(variable=variable):
                return f"{names.variable(variable)} {listed(self.levels, 'or')}"
            case AgeBands():
                return f"aged {listed(self.levels, 'or')}"
        return listed(self.levels, "or")


def _named(value: object) -> object:
    if not isinstance(value, str):
        return value
    if value == "age":
        return {"variable": value}
    return (
        {"categories": value} if value in DEMOGRAPHICS else {"name": value, "where": {"has": value, "days": (None, -1)}}
    )


WrittenTerm = Annotated[Term, BeforeValidator(_named, json_schema_input_type=Term | str)]


class Coefficient(NamedTuple):
    """Its column is the product of its factors: a term's number, or whether the term is at that level."""

    label: str
    factors: tuple[tuple[Term, int | None], ...]


def factors_of(term: Term, terms: Sequence[Term]) -> list[Term]:
    """The term itself, or the two of an interaction."""
    return [one for name in term.interaction for one in terms if one.label == name] if term.interaction else [term]


def coefficients(terms: Sequence[Term]) -> list[Coefficient]:
    def columns(term: Term) -> list[tuple[Term, int | None]]:
        return [(term, n) for n in range(len(term.levels)) if n != term.base] if term.levels else [(term, None)]

    return [
        Coefficient(TIMES.join(one.level_label(level) for one, level in factors), factors)
        for term in terms
        for factors in product(*map(columns, factors_of(term, terms)))
    ]
