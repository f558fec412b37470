"""How a comparison is adjusted, and how long its persons are followed."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from specs.language.model import Node
from specs.language.model.base import Days, EventName, Number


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

    target: EventName
    comparator: EventName
    gap: Days = Field(30, description="The most uncovered days within one course of treatment.")
    grace: Days = 0


class Weighting(Node):
    """Weights from a propensity score: to the `overlap` of the arms, or standardised to the `target` arm."""

    to: Literal["overlap", "target"] = "overlap"
    all_common: bool = Field(False, description="Add every common condition and drug observed before index.")

    def most(self, arm: str) -> int:
        """What one person may weigh at a site that rounds. Odds have no limit of their own, and the gate needs one."""
        return 10 if (self.to, arm) == ("target", "comparator") else 1


def _switch(value: object) -> object:
    return ({} if value else None) if isinstance(value, bool) else value


def _weights(value: object) -> object:
    return {"to": value} if isinstance(value, str) else _switch(value)


Match = Annotated[Matching | None, BeforeValidator(_switch, json_schema_input_type=Matching | bool | None)]
Weight = Annotated[
    Weighting | None,
    BeforeValidator(_weights, json_schema_input_type=Weighting | Literal["overlap", "target"] | bool | None),
]
