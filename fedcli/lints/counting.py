"""Traps in what is counted or compared."""

from collections.abc import Iterator

from fedcli.lints.inspection import entry_sets
from specs.analyses.distribution import Distribution
from specs.language.model import Analysis, Facts, Has, InUnit, Own, Study
from specs.language.structure import in_use, leaves, unused


def counting_traps(study: Study) -> Iterator[str]:
    for section, name in unused(study):
        if name != "age":
            yield f"'{name}' is declared under `{section}` but never used, so it does not affect the answer."
    nodes = in_use(study)
    by_unit = any(isinstance(node, Facts) and node.unit_concept for node in nodes)
    if not by_unit and any(isinstance(node, InUnit) and node.raw for node in nodes):
        yield "A value is read as recorded (`raw`), so sites that use other units will be wrong. Name its `unit`."
    yield from _records_as_persons(study)
    yield from _repeated_records(study)


def _records_as_persons(study: Study) -> Iterator[str]:
    grouped = any(events.episodes for events in entry_sets(study, study.cohort))
    # A visit, a test or a procedure is one record. An illness or a course of a drug is many.
    repeats = any(table in ("condition", "drug") for leaf in leaves(study, study.cohort) for table in leaf.table)
    for analysis in study.analyses:
        if getattr(analysis, "per", None) != "events":
            continue
        if study.cohort.picked != "all":
            yield f"'{analysis.label}' counts events, but the cohort keeps one per person. Give it `pick: all`."
        elif repeats and not grouped and not _describes_fills(study, analysis):
            yield f"'{analysis.label}' counts records, and one illness may leave many. `episodes` would join them."


def _describes_fills(study: Study, analysis: Analysis) -> bool:
    variable = study.variables[analysis.variable] if isinstance(analysis, Distribution) else None
    return isinstance(variable, Own) and variable.field in ("supply", "quantity", "refills")


def _repeated_records(study: Study) -> Iterator[str]:
    for node in in_use(study):
        if isinstance(node, Has) and not (node.distinct or node.apart or node.count.holds(0) or node.count.holds(1)):
            events = study.events[node.has]
            if not events.episodes and all(leaf.table == ("condition",) for leaf in leaves(study, events)):
                yield (
                    f"Records of '{node.has}' from one day count as several, so one visit can confirm itself. "
                    "Add `distinct: days`, or `apart`."
                )
