"""The study model: frozen pydantic classes, one for each part of the spec language."""

from specs.model.analyses import (
    Analysis,
    Baseline,
    Characteristic,
    Count,
    Distribution,
    Incidence,
    Prevalence,
    Risk,
    Survival,
    Top,
)
from specs.model.base import ANY_TIME, DateRange, Node, Period, Range, Window, fixed, offset, walk
from specs.model.concepts import ConceptItem, ConceptSet
from specs.model.criteria import (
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
from specs.model.events import EVERYONE, Episodes, EventSet, Exit, OnDate, Shift
from specs.model.strata import CALENDAR, AgeBands, Groups, Stratum, VariableBands
from specs.model.study import Study

__all__ = [
    "ANY_TIME", "CALENDAR", "CONCEPT_FIELDS", "EVERYONE", "NUMBER_FIELDS", "AgeBands", "AgeRange", "All",
    "Analysis", "AnyOf", "Arithmetic", "Baseline", "Characteristic", "Compared", "ConceptItem", "ConceptSet",
    "Count", "Criterion", "DateRange", "Distribution", "Episodes", "EventSet", "Exit", "Facts", "Groups", "Has",
    "InUnit", "Incidence", "Nearby", "Node", "Not", "Observed", "OnDate", "Own", "Period", "Prevalence", "Range",
    "Risk", "Sequence", "Shift", "SoMany", "Stratum", "Study", "Summary", "Survival", "Top", "ValueRange",
    "Variable", "VariableBands", "Window", "fixed", "offset", "walk",
]  # fmt: skip
