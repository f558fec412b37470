"""Known epidemiological traps in a valid spec. Each lint says what may be wrong, and how to mend it."""

from collections.abc import Iterator
from itertools import takewhile

from specs.model import (
    Compare,
    Criterion,
    EventSet,
    Facts,
    Has,
    Incidence,
    InUnit,
    Nearby,
    Not,
    Risk,
    Study,
    Survival,
)
from specs.omop import DEMOGRAPHICS
from specs.structure import closes_by, in_use, is_death, is_population, leaves, names_used, reachable, required

Followed = Risk | Survival | Incidence | Compare


def lint(study: Study) -> list[str]:
    """The study is resolved."""
    found = [*_unused(study), *_without_unit(study), *_records_as_persons(study), *_nobody(study)]
    for analysis in study.analyses:
        if isinstance(analysis, Followed):
            for check in (_prevalent_cases, _no_washout, _immortal_time, _index_day, _unequal_follow_up, _late_deaths):
                found += check(study, analysis)
    return list(dict.fromkeys(found))


def _entry_sets(study: Study, events: EventSet) -> list[EventSet]:
    """The cohort, and the chain of single sets from which its entries come."""
    return [events, *(_entry_sets(study, study.events[events.sources[0]]) if len(events.sources) == 1 else [])]


def _requirements(study: Study) -> list[Criterion]:
    return [line for events in _entry_sets(study, study.cohort) for line in required(events.where)]


def _same_records(study: Study, one: EventSet, other: EventSet) -> bool:
    def read(events: EventSet) -> set[tuple[str, str]]:
        return {(table, name) for leaf in leaves(study, events) for table in leaf.table for name in leaf.concepts}

    return bool(read(one) & read(other))


def _unused(study: Study) -> Iterator[str]:
    used = {use for node in in_use(study) for use in names_used(node, study)}
    for section in ("concepts", "events", "variables"):
        for name in getattr(study, section):
            if (section, name) not in used and name != "age":
                yield f"'{name}' is declared under `{section}` but never used, so it does not affect the answer."


def _without_unit(study: Study) -> Iterator[str]:
    nodes = in_use(study)
    by_unit = any(isinstance(node, Facts) and node.unit_concept for node in nodes)
    if not by_unit and any(isinstance(node, InUnit) and node.raw for node in nodes):
        yield "A value is read as recorded (`raw`), so sites that use other units will be wrong. Name its `unit`."


def _records_as_persons(study: Study) -> Iterator[str]:
    grouped = any(events.episodes for events in _entry_sets(study, study.cohort))
    of_visits = all(leaf.table == ("visit",) for leaf in leaves(study, study.cohort))
    for analysis in study.analyses:
        if getattr(analysis, "per", None) != "events":
            continue
        if study.cohort.picked != "all":
            yield f"'{analysis.label}' counts events, but the cohort keeps one per person. Give it `pick: all`."
        elif not (grouped or of_visits):
            yield f"'{analysis.label}' counts records, and one illness may leave many. `episodes` would join them."


def _nobody(study: Study) -> Iterator[str]:
    facts = [line for line in _requirements(study) if isinstance(line, Facts)]
    for kind, groups in DEMOGRAPHICS.items():
        lines = [wanted for one in facts if (wanted := getattr(one, kind))]
        allowed = [{concept for group in wanted for concept in groups.get(group, [group])} for wanted in lines]
        if allowed and not set.intersection(*allowed):
            yield f"Nobody can meet all the lines on {kind}. For either group, list them in one line."


def _prevalent_cases(study: Study, analysis: Followed) -> Iterator[str]:
    if isinstance(analysis, Incidence | Compare):  # they exclude earlier cases themselves
        return
    outcome = study.events[analysis.outcome]
    if not all("condition" in leaf.table for leaf in leaves(study, outcome)):
        return
    excluded = [line.not_ for line in _requirements(study) if isinstance(line, Not)]
    excluded += [line for line in _requirements(study) if isinstance(line, Has) and line.count.holds(0)]
    named = [study.events[node.has] for node in reachable(study, excluded, sections=()) if isinstance(node, Has)]
    if not any(events is outcome or _same_records(study, events, outcome) for events in [*named, study.cohort]):
        yield (
            f"In '{analysis.label}', persons who already had '{analysis.outcome}' can count as new cases. "
            f"To exclude them, add: not: {{has: {analysis.outcome}, days: [null, 0]}}."
        )


def _no_washout(study: Study, analysis: Followed) -> Iterator[str]:
    drugs = [leaf for leaf in leaves(study, study.cohort) if any("drug" in table for table in leaf.table)]
    observed = any(isinstance(line, Facts) and line.observed and line.observed.before for line in _requirements(study))
    if drugs and not observed and not (isinstance(analysis, Incidence) and analysis.prior_observation):
        yield (
            "No prior observation is required, so a first record of the drug may be that of a long-time user. "
            "For new users, add: observed: {before: 365}."
        )
    if isinstance(analysis, Incidence) and is_population(study.cohort) and not analysis.prior_observation:
        yield f"'{analysis.label}' needs no prior observation, so old cases count as new on their first record."


def _immortal_time(study: Study, analysis: Followed) -> Iterator[str]:
    assert analysis.days
    opens = analysis.days[0]
    # The days of a set's criteria count from before its own shift, so they say nothing of the index date.
    unshifted = takewhile(lambda events: not (events.shift and events.shift.start), _entry_sets(study, study.cohort))
    lines = [events.where for events in unshifted]
    arms = (analysis.target, analysis.comparator) if isinstance(analysis, Compare) else ()
    for node in reachable(study, lines, study.by, arms, sections=("variables",)):
        if isinstance(node, Facts) and node.observed and node.observed.after > opens:
            reach = "continued observation"
        elif isinstance(node, Nearby) and not node.same_visit and not closes_by(node, opens):
            reach = " and ".join(f"'{name}'" for _, name in names_used(node, study))
        else:
            continue
        yield (
            f"Who is in the cohort or a group depends on {reach} after follow-up in '{analysis.label}' has begun. "
            "That looks into the future, and can make immortal time: close the window before follow-up opens."
        )


def _index_day(study: Study, analysis: Followed) -> Iterator[str]:
    assert analysis.days
    outcome = analysis.outcome[0] if isinstance(analysis, Compare) else analysis.outcome
    if analysis.days[0] == 0 and not is_population(study.cohort) and not is_death(study, outcome):
        yield (
            f"'{analysis.label}' counts an outcome on the index date, which may have come before the exposure "
            "or been its reason. Opening `days` at 1 avoids that."
        )


def _late_deaths(study: Study, analysis: Followed) -> Iterator[str]:
    outcomes = analysis.outcome if isinstance(analysis, Compare) else [analysis.outcome]
    if not (isinstance(analysis, Risk) or study.cohort.exit) and any(is_death(study, name) for name in outcomes):
        yield (
            f"'{analysis.label}' counts deaths after observation ends, but not the survivors' time then, which can "
            "overstate mortality. To stop both there, give the cohort exit: {day: observation_end}."
        )


def _unequal_follow_up(study: Study, analysis: Followed) -> Iterator[str]:
    if isinstance(analysis, Risk) and (analysis.days[1] is None or analysis.days[1] > 366):
        yield (
            f"'{analysis.label}' is a plain share over long follow-up, in which some are followed far less than "
            "others. `survival` or `incidence` allows for that."
        )
