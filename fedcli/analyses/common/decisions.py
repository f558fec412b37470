"""Pieces from which the options of a `Decision` are made."""

from collections.abc import Iterator

from fedcli.analyses.base import Decision
from specs.language.model import Criterion, EventSet, Facts, Study
from specs.language.model.base import walk
from specs.language.structure import is_population

YEAR = 365


def sources_of(study: Study, events: EventSet) -> dict[str, EventSet]:
    direct = {name: study.events[name] for name in events.sources}
    return direct | {name: found for one in direct.values() for name, found in sources_of(study, one).items()}


def observed_for(before: int) -> Facts:
    return Facts.model_validate({"observed": {"before": before}})


def observed_lines(*sets: EventSet) -> int:
    return sum(isinstance(node, Facts) and node.observed is not None for node in walk(sets))


def with_criteria(study: Study, where: tuple[Criterion, ...]) -> Study:
    return study.replace(cohort=study.cohort.replace(where=where))


def with_keys(study: Study, **keys: object) -> Study:
    """The study with these keys of its one analysis changed."""
    return study.replace(analyses=(study.analyses[0].replace(**keys),))


def follow_up_lengths(study: Study, days: tuple[int, int | None] | None, **reset: object) -> Iterator[Decision]:
    """Offers ends for an open follow-up after an event. `reset` has the keys that must change with it."""
    if days and days[1] is None and not is_population(study.cohort):
        ends = [last for last in (30, 90, YEAR, 1826) if last > days[0]]
        limits = {f"{last:,} days": with_keys(study, days=(days[0], last), **reset) for last in ends}
        yield Decision("How long does follow-up last?", {"as long as possible": study} | limits)
