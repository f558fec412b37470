"""`cooccurrence`: which conditions are recorded in the same persons more often than by chance."""

from collections.abc import Iterator
from itertools import combinations
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, model_validator

from specs.analyses.common.counting import first_entry_rule
from specs.analyses.common.follow_up import forward
from specs.language.labels import STANDARD_AGES
from specs.language.model import Analysis, Quantity, Study
from specs.language.model.base import EventName, Several, SignedDays
from specs.language.readback.names import Names
from specs.language.readback.words import MEMBER, listed, number, window
from specs.protocol.quantities import CASES, MEMBERS

MAX_CONDITIONS = 50
Confounder = Literal["age", "sex", "follow_up", "visit_days"]
_CONFOUNDERS = {"age": "age", "sex": "sex", "follow_up": "length of follow-up", "visit_days": "days with a visit"}
# Each starts a band of a confounder: years of age, days followed, and days with a visit.
CONFOUNDER_CUTS = {
    "age": STANDARD_AGES,
    "follow_up": (365, 730, 1826, 3652),
    "visit_days": (2, 4, 8, 16, 32, 64, 128),
}

# The cells of a pair of conditions. Of the n persons who are alike in the confounders, a have both, b and c have one
# only, and d neither. With nothing in `adjust` there are no sums, and no split cells.
_PAIR = ("first", "second")
BOTH = Quantity("both", _PAIR)  # all a
CONCORDANT = Quantity("concordant", _PAIR)  # sum: ad/n. Its persons are the fewer of all a and all d
DISCORDANT = Quantity("discordant", _PAIR)  # sum: bc/n. Its persons are the fewer of all b and all c
CONCORDANT_SPLIT = Quantity("concordant_split", _PAIR)  # the same with each term times (b + c)/n, for the variance
DISCORDANT_SPLIT = Quantity("discordant_split", _PAIR)


class Cooccurrence(Analysis):
    """The odds ratio of each pair of conditions, Mantel–Haenszel adjusted. Which came first plays no part."""

    kind: Literal["cooccurrence"]
    conditions: Annotated[Several[EventName], Field(min_length=2, max_length=MAX_CONDITIONS, description="Event sets.")]
    adjust: Several[Confounder] = get_args(Confounder)
    days: tuple[SignedDays | None, SignedDays | None] = Field(
        (0, None), description="The first and last day on which records count; null is as far as follow-up goes."
    )

    quantities = (MEMBERS, CASES, BOTH, CONCORDANT, DISCORDANT, CONCORDANT_SPLIT, DISCORDANT_SPLIT)
    groupings = ("condition",)  # each has its cases. One that the site cannot see is absent, with its pairs
    has_window = True
    fewer_cells = "Use fewer strata or fewer conditions."

    @model_validator(mode="after")
    def _fits(self) -> Self:
        for names in (self.conditions, self.adjust):
            if twice := [name for name in names if names.count(name) > 1]:
                raise ValueError(f"'{twice[0]}' is listed twice")
        if self.days[0] is not None:
            forward((self.days[0], self.days[1]))
        return self

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Each pair once, in the order of `conditions`."""
        return list(combinations(self.conditions, 2))

    @property
    def dispensable(self) -> tuple[str, ...]:
        return self.conditions

    @property
    def least_cells(self) -> int:
        return (5 if self.adjust else 3) * len(self.pairs)

    @property
    def adjustment(self) -> str:
        return f"adjusted for {listed(_CONFOUNDERS[name] for name in self.adjust)}" if self.adjust else "unadjusted"

    def words(self, study: Study) -> str:
        pairs = f"each of the {len(self.pairs):,} pairs among" if len(self.pairs) > 1 else "having both of"
        return (
            f"Co-occurrence: the odds ratio for {pairs} {Names(study).events(self.conditions, 'and')}, "
            f"{self.adjustment}. A record counts {window(self.days, MEMBER)}, until follow-up ends. "
            "Which came first plays no part."
        )

    def rules(self, study: Study) -> Iterator[str]:
        yield from first_entry_rule(study, self)
        units = {"age": " years at index", "follow_up": " days"}
        if bands := "; ".join(
            f"{_CONFOUNDERS[name]} at {listed(map(number, CONFOUNDER_CUTS[name]))}{units.get(name, '')}"
            for name in self.adjust
            if name in CONFOUNDER_CUTS
        ):
            yield f"Odds ratios are Mantel–Haenszel's, within each site and within bands cut for {bands}."
