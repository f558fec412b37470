"""The consequential choices that a study leaves open, read from the spec itself, whoever planned it."""

from collections.abc import Callable, Iterable, Iterator

from fedcli.analyses.base import Decision, kinds_of
from fedcli.analyses.common.decisions import YEAR, observed_for, observed_lines, sources_of, with_criteria
from specs.language.definitions import definition_of, definitions
from specs.language.model import Criterion, Facts, Study
from specs.language.model.criteria import Not
from specs.language.structure import is_population, leaves, names_used, reachable


def next_decision(study: Study, settled: Callable[[str], bool]) -> Decision | None:
    """The first choice that is still open. They come one at a time, since each answer changes the study."""
    found = (one for find in (_concepts, _users, _of_the_analysis) for one in find(study))
    return next((one for one in found if len(one.options) > 1 and not settled(one.question)), None)


def _concepts(study: Study) -> Iterator[Decision]:
    """Where the library has narrower definitions of who enters, or of an outcome."""
    names = [name for kind in kinds_of(study) for name in kind.outcomes]
    nodes = reachable(study, study.cohort, [study.events[name] for name in names])
    used = {name for node in nodes for section, name in names_used(node, study) if section == "concepts"}
    for key, concepts in study.concepts.items():
        known = definitions().get(key)
        if key not in used or not known or known.tables != ("condition",) or definition_of(concepts) is not known:
            continue
        narrower = [definitions()[part] for part in known.parts]
        options = {one.name: study.replace(concepts=study.concepts | {key: one.concepts}) for one in narrower}
        yield Decision(f"Which concept is meant by {known.name}?", {f"any {known.name}": study} | options, True)


def _users(study: Study) -> Iterator[Decision]:
    cohort = study.cohort
    if is_population(cohort):
        return
    chain = sources_of(study, cohort)
    drugs = {name: events for name, events in chain.items() if events.table}
    shifted = any(one.shift for one in [cohort, *chain.values()])
    if shifted or any(one.table != ("drug",) for one in leaves(study, cohort)):
        return
    # The washout stands in the cohort, or in one of the sets that it is drawn from.
    holder = next((name for name, events in chain.items() if any(map(_washout, events.where))), None)
    held = chain[holder] if holder else cohort
    washouts = [line for line in held.where if _washout(line)]
    if observed_lines(cohort, *chain.values()) != len(washouts) or any(one.where or one.pick for one in drugs.values()):
        return  # its own rules say more than these options could
    days = max(map(_washout, washouts), default=0)
    first = any(events.pick == "first" and not events.where for events in chain.values())
    none_earlier = [Not.model_validate({"not": {"has": name, "days": [None, -1], "anywhere": True}}) for name in drugs]
    others = tuple(line for line in held.where if line not in washouts)

    def asking(where: tuple[Criterion, ...]) -> Study:
        if holder:
            return study.replace(events=study.events | {holder: held.replace(where=where)})
        return with_criteria(study, where)

    def new(before: int) -> tuple[str, Study]:
        where = (observed_for(before), *([] if first else none_earlier), *others)
        return f"new users, with no record of it in at least {before} observed days before", asking(where)

    if days and not first:
        return
    everyone = "prevalent users too, who may have started before their records begin"
    options = {new(days)[0]: study} if days else {everyone: study}
    options = options | dict(new(before) for before in (180, YEAR) if before != days)
    yield Decision("Which users count?", options | ({everyone: asking(others)} if days else {}))


def _of_the_analysis(study: Study) -> Iterable[Decision]:
    return kinds_of(study)[0].decisions() if len(study.analyses) == 1 else ()


def _washout(line: Criterion) -> int:
    """The days, if this line asks for prior observation and nothing else."""
    if isinstance(line, Facts) and line.observed and len(line.given()) == 1 and not line.observed.after:
        return line.observed.before
    return 0
