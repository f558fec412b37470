"""The study model: frozen pydantic classes, one for each part of the spec language."""

from specs.language.model.base import ANY_TIME, DateRange, Node, Period, Range, Window, fixed, offset, walk
from specs.language.model.concepts import ConceptItem, ConceptSet, FromGraph
from specs.language.model.criteria import (
    CONCEPT_FIELDS,
    NUMBER_FIELDS,
    AgeRange,
    All,
    AnyOf,
    Arithmetic,
    Compared,
    Criterion,
    Facts,
    Has,
    InUnit,
    Nearby,
    Not,
    Observed,
    Own,
    Sequence,
    SoMany,
    Summary,
    ValueRange,
    Variable,
)
from specs.language.model.events import EVERYONE, Episodes, EventSet, Exit, OnDate, Shift
from specs.language.model.strata import CALENDAR, AgeBands, Groups, Stratum, VariableBands
from specs.language.model.study import Analysis, CohortAnalysis, Quantity, Step, Study, analysis_kinds

__all__ = [
    "ANY_TIME", "CALENDAR", "CONCEPT_FIELDS", "EVERYONE", "NUMBER_FIELDS", "AgeBands", "AgeRange", "All", "Analysis",
    "AnyOf", "Arithmetic", "CohortAnalysis", "Compared", "ConceptItem", "ConceptSet", "Criterion", "DateRange",
    "Episodes", "EventSet", "Exit", "Facts", "FromGraph", "Groups", "Has", "InUnit", "Nearby", "Node", "Not",
    "Observed", "OnDate", "Own", "Period", "Quantity", "Range", "Sequence", "Shift", "SoMany", "Step", "Stratum",
    "Study", "Summary", "ValueRange", "Variable", "VariableBands", "Window", "analysis_kinds", "fixed", "offset",
    "walk",
]  # fmt: skip
