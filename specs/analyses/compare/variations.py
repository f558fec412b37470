"""Sensitivity analyses: named variations of one comparison."""

from specs.analyses.compare.design import Match, OnTreatment, Weight
from specs.language.model import Node
from specs.language.model.base import Days


class Variation(Node):
    """The comparison again, with these keys in the place of its own."""

    name: str
    days: tuple[Days, Days | None] | None = None
    washout: Days | None = None
    match: Match = None
    weight: Weight = None
    on_treatment: OnTreatment | None = None
