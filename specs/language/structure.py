"""What the parts of a study use: other names, record fields and tables.

An *anchor* is the event that a criterion or a variable is about; in `by` and in analyses, it is the cohort entry.
"""

import datetime
from collections.abc import Iterable, Iterator
from typing import get_args

from specs.language.dates import counted_from
from specs.language.model import EVERYONE, Analysis, CohortAnalysis, EventSet, OnDate, Step, Study
from specs.language.model.base import Node, Period, RefersTo, Section, fields_marked, fixed, offset, walk
from specs.language.model.criteria import CONCEPT_FIELDS, All, Criterion, Facts, InUnit, Nearby, Own, Summary
from specs.language.omop import TABLES

_VALUE = ("value", "unit_concept", "concept")
_READS = {
    "value": _VALUE,
    "change": _VALUE,
    "times_high": ("value", "range_high"),
    "times_low": ("value", "range_low"),
    **{
        name: (name,)
        for name in (*CONCEPT_FIELDS, "range_low", "range_high", "supply", "quantity", "refills", "records")
    },
    "concepts": ("concept",),
    "visits": ("visit",),
}


def names_used(node: Node, study: Study) -> Iterator[tuple[Section, str]]:
    """The names that this node itself refers to."""
    for key, mark in fields_marked(type(node), RefersTo):
        given = getattr(node, key)
        for name in given if isinstance(given, tuple) else (given,):
            if isinstance(name, str) and name != mark.keyword:
                yield next((one for one in mark.sections if name in getattr(study, one)), mark.sections[-1]), name


def sets_named(study: Study, *nodes: Node) -> list[str]:
    """The event sets that these nodes themselves refer to."""
    return [name for node in nodes for section, name in names_used(node, study) if section == "events"]


def reachable(study: Study, *parts: object, sections: tuple[Section, ...] = ("events", "variables")) -> list[Node]:
    """The nodes of these parts, and of everything that they name, directly or not."""
    nodes, seen = list(walk(parts)), set()
    for node in nodes:
        for section, name in names_used(node, study):
            if section in sections and (section, name) not in seen:
                seen.add((section, name))
                nodes.extend(walk(getattr(study, section)[name]))
    return nodes


def in_use(study: Study) -> list[Node]:
    return reachable(study, study.cohort, study.by, study.analyses)


def unused(study: Study) -> list[tuple[Section, str]]:
    """The names that are declared, and have no effect on the answer."""
    used = {use for node in in_use(study) for use in names_used(node, study)}
    declared = [(section, name) for section in get_args(Section) for name in getattr(study, section)]
    return [one for one in declared if one not in used]


def unworded(study: Study) -> Study:
    """Without the title, and the names of the cohort, event sets and variables. No number depends on those."""
    return study.replace(
        title=None,
        cohort=study.cohort.replace(name=None),
        events={key: one.replace(name=None) for key, one in study.events.items()},
        variables={key: one.replace(name=None) for key, one in study.variables.items()},
    )


def anchored(study: Study) -> list[tuple[Node, EventSet]]:
    """Each part of a criterion or variable in use, with the set whose events it is about."""
    about: list[tuple[object, EventSet]] = [(n.where, n) for n in in_use(study) if isinstance(n, EventSet)]
    about.append(((study.by, study.analyses), study.cohort))
    return [(node, events) for part, events in about for node in reachable(study, part, sections=("variables",))]


def fields_read(key: str) -> tuple[str, ...]:
    return _READS.get(key, ())


def anchor_fields(node: Node) -> set[str]:
    """The fields that this node reads from its anchor."""
    keys = [key for key, _ in node.given()] if isinstance(node, Facts) else []
    if isinstance(node, Own):
        keys = [node.field]
    if isinstance(node, Nearby) and node.same_visit:
        keys = ["visits"]
    return _fields_for(keys)


def match_fields(node: Node) -> set[str]:
    """The fields that this node reads from the set that it looks at."""
    keys = ["visits" if node.same_visit else None, node.field_read] if isinstance(node, Nearby) else []
    return _fields_for(filter(None, keys))


def _fields_for(keys: Iterable[str]) -> set[str]:
    """A value is always read with its test and its unit, which tell a placeholder from a result."""
    read = {field for key in keys for field in fields_read(key)}
    return read.union(_VALUE) if "value" in read else read


def reads_results(study: Study, variable: str) -> bool:
    """Whether a variable is worked out from test results, which may be only limits such as ">60"."""
    nodes = reachable(study, study.variables[variable], sections=("variables",))
    return any("value" in anchor_fields(node) | match_fields(node) for node in nodes)


def results_read(study: Study) -> dict[str, InUnit | None]:
    """The sets from tables whose values are read, each with the first unit that they are read in, if any."""
    found: dict[str, InUnit | None] = {}
    for node, events in anchored(study):
        unit = node if isinstance(node, InUnit) and node.unit else None
        if unit or "value" in anchor_fields(node) or (isinstance(node, Summary) and "value" in match_fields(node)):
            read = leaves(study, study.events[node.of] if isinstance(node, Summary) else events)
            for name in (name for name, one in study.events.items() if any(one is leaf for leaf in read)):
                found[name] = found.get(name) or unit
    return found


def source_fields(study: Study, events: EventSet) -> frozenset[str]:
    """The fields that a set's `where` can read."""
    offered = [TABLES[table].fields for table in events.table]
    offered += [fields(study, study.events[name]) for name in events.sources]
    return frozenset.intersection(*offered) if offered else frozenset()


def fields(study: Study, events: EventSet) -> frozenset[str]:
    return frozenset() if events.episodes else source_fields(study, events)


def leaves(study: Study, events: EventSet) -> list[EventSet]:
    """The sets read from tables, from which this one's events come."""
    if events.table:
        return [events]
    return [leaf for name in events.sources for leaf in leaves(study, study.events[name])]


def is_death(study: Study, name: str) -> bool:
    return are_deaths(study, study.events[name])


def are_deaths(study: Study, events: EventSet) -> bool:
    return {table for leaf in leaves(study, events) for table in leaf.table} == {"death"}


def has_deaths(study: Study, events: EventSet) -> bool:
    """Whether a set holds deaths. In a union with observation periods they do not count: they only end those."""
    tables = {table for leaf in leaves(study, events) for table in leaf.table}
    return "death" in tables and "observation_period" not in tables


def is_population(cohort: EventSet) -> bool:
    """Whether persons enter by being observed, and not by an event."""
    return cohort.entry == EVERYONE or not isinstance(cohort.entry, str)


def enters_within(node: Node) -> bool:
    """Whether it is a cohort of those observed in the days up to a date, and not only on it."""
    return isinstance(node, EventSet) and isinstance(node.entry, OnDate) and node.entry.within > 1


def interval(study: Study, analysis: Analysis) -> Period | None:
    """The days in both a resolved study's period and the analysis's own, as at a site whose data reach today."""

    def day(when: datetime.date | str) -> datetime.date:
        return counted_from(fixed(study.as_of), when) if isinstance(when, str) and study.as_of else fixed(when)

    periods = [one for one in (study.period, analysis.own_period) if one]
    first = max((one.from_ for one in periods if one.from_), key=day, default=None)
    last = min((one.to for one in periods if one.to), key=day, default=None)
    return Period.model_construct(from_=first, to=last) if first or last else None


def closes_by(node: Nearby, day: int) -> bool:
    """Whether a window holds only events that have started by that day after the anchor."""
    closes = [offset(last) for last in (node.days[1], node.ends[1]) if last is not None]
    return any(one.origin == "start" and one.days <= day for one in closes)


def required(lines: tuple[Criterion, ...]) -> list[Criterion]:
    """The criteria that must each hold: the lines, with any `all` opened."""
    return [one for line in lines for one in (required(line.all) if isinstance(line, All) else [line])]


def cohort_analysis(study: Study) -> CohortAnalysis | None:
    return next((one for one in study.analyses if isinstance(one, CohortAnalysis)), None)


def attrition_steps(study: Study) -> list[Step]:
    """The lines of the attrition table. A cell's `step` counts them from 1."""
    cohort = study.cohort
    if own := cohort_analysis(study):
        return own.steps(study)
    steps: list[Step] = ["entry"]
    if not is_population(cohort):
        steps += ["observation", "period"] if study.period else ["observation"]
    steps += cohort.where
    if isinstance(cohort.pick, int) or cohort.intersect or cohort.subtract or cohort.shift:
        steps.append("kept")
    return steps
