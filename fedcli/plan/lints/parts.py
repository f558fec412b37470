"""What several lints ask of a study."""

import re

from specs.model import (
    Compare,
    Criterion,
    EventSet,
    Incidence,
    Prevalence,
    Risk,
    Study,
    Survival,
)
from specs.structure import leaves, required

Followed = Risk | Survival | Incidence | Compare


def outcomes(analysis: Followed | Prevalence) -> tuple[str, ...]:
    return analysis.outcome if isinstance(analysis, Compare) else (analysis.outcome,)


def named_like(study: Study, events: EventSet, words: str) -> bool:
    """Whether each of its concept sets has a name with one of these words. The hub has no vocabulary to ask."""
    sets = [name for leaf in leaves(study, events) for name in leaf.concepts or [""]]
    titles = [name and (study.concepts[name].name or name.replace("_", " ")) for name in sets]
    return bool(titles) and all(re.search(rf"\b({words})", title, re.IGNORECASE) for title in titles)


def entry_sets(study: Study, events: EventSet) -> list[EventSet]:
    """The cohort, and the chain of single sets from which its entries come."""
    return [events, *(entry_sets(study, study.events[events.sources[0]]) if len(events.sources) == 1 else [])]


def requirements(study: Study) -> list[Criterion]:
    return [line for events in entry_sets(study, study.cohort) for line in required(events.where)]


def same_records(study: Study, one: EventSet, other: EventSet) -> bool:
    def read(events: EventSet) -> set[tuple[str, str]]:
        return {(table, name) for leaf in leaves(study, events) for table in leaf.table for name in leaf.concepts}

    return bool(read(one) & read(other))
