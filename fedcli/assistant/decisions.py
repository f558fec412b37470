"""The consequential choices that a study leaves open, read from the spec itself, whoever planned it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from specs.analyses.compare import Compare
from specs.analyses.incidence import Incidence
from specs.analyses.prevalence import Prevalence
from specs.analyses.risk import Risk
from specs.analyses.survival import Survival
from specs.language.definitions import definition_of, definitions
from specs.language.model import EVERYONE, Criterion, EventSet, Facts, Study
from specs.language.model.base import walk
from specs.language.model.criteria import Not
from specs.language.structure import is_population, leaves, names_used, reachable

YEAR = 365


@dataclass(frozen=True)
class Decision:
    question: str
    options: dict[str, Study]  # the first is the study as it stands
    rewords: bool = False  # another option answers a question other than the one typed


def next_decision(study: Study, settled: Callable[[str], bool]) -> Decision | None:
    """One at a time, since each answer changes the study that the next is about."""
    found = (one for find in (_concepts, _users, _denominator, _lookback, _follow_up) for one in find(study))
    return next((one for one in found if len(one.options) > 1 and not settled(one.question)), None)


def _concepts(study: Study) -> Iterator[Decision]:
    """Where the library has narrower definitions of who enters, or of an outcome."""
    outcomes = [getattr(analysis, "outcome", ()) for analysis in study.analyses]
    names = [name for outcome in outcomes for name in ([outcome] if isinstance(outcome, str) else outcome)]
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
    chain = _sources(study, cohort)
    drugs = {name: events for name, events in chain.items() if events.table}
    if any(one.table != ("drug",) for one in leaves(study, cohort)) or any(
        one.shift for one in [cohort, *chain.values()]
    ):
        return
    washouts = [line for line in cohort.where if _washout(line)]
    if _observed_lines(cohort, *chain.values()) != len(washouts) or any(
        one.where or one.pick for one in drugs.values()
    ):
        return  # its own rules say more than these options could
    days = max(map(_washout, washouts), default=0)
    first = any(events.pick == "first" and not events.where for events in chain.values())
    none_earlier = [Not.model_validate({"not": {"has": name, "days": [None, -1], "anywhere": True}}) for name in drugs]
    others = [line for line in cohort.where if line not in washouts]

    def new(before: int) -> tuple[str, Study]:
        where = (_observed(before), *([] if first else none_earlier), *others)
        return f"new users, with no record of it in at least {before} observed days before", _with(study, where)

    if days and not first:
        return
    everyone = "prevalent users too, who may have started before their records begin"
    options = {new(days)[0]: study} if days else {everyone: study}
    options = options | dict(new(before) for before in (180, YEAR) if before != days)
    yield Decision("Which users count?", options | ({everyone: _with(study, tuple(others))} if days else {}))


def _denominator(study: Study) -> Iterator[Decision]:
    analysis = study.analyses[0]
    if len(study.analyses) > 1 or not isinstance(analysis, Prevalence) or analysis.point:
        return
    options = {"those observed on any day of the period": study}
    if study.cohort.entry == EVERYONE and not _observed_lines(study.cohort):
        known = _with(study, (_observed(YEAR), *study.cohort.where))
        options[f"only those observed for {YEAR} days, whose history is better known"] = known
    if _has_start(study, analysis):
        options["those observed on its first day (point prevalence)"] = _changed(study, point=True)
    yield Decision("Who is in the denominator?", options)


def _lookback(study: Study) -> Iterator[Decision]:
    analysis = study.analyses[0]
    if len(study.analyses) > 1 or not isinstance(analysis, Prevalence):
        return
    outcome = study.events[analysis.outcome]
    dated = any(one.where for one in [outcome, *_sources(study, outcome).values()])
    if analysis.lookback is None and _has_start(study, analysis) and not dated:
        options = {
            "any earlier record, which suits a lasting illness": study,
            f"a record in the period or the {YEAR} days before it": _changed(study, lookback=YEAR),
            "a record in the period": _changed(study, lookback=0),
        }
        yield Decision("Which records make a case?", options)


def _follow_up(study: Study) -> Iterator[Decision]:
    analysis = study.analyses[0]
    if len(study.analyses) > 1 or not isinstance(analysis, Risk | Survival | Incidence | Compare):
        return
    if is_population(study.cohort) or not analysis.days or analysis.days[1] is not None:
        return
    opens, curve = analysis.days[0], {"at": ()} if isinstance(analysis, Survival | Compare) else {}
    limits = {
        f"{last:,} days": _changed(study, days=(opens, last), **curve) for last in (30, 90, YEAR, 1826) if last > opens
    }
    yield Decision("How long does follow-up last?", {"as long as possible": study} | limits)


def _sources(study: Study, events: EventSet) -> dict[str, EventSet]:
    direct = {name: study.events[name] for name in events.sources}
    return direct | {name: found for one in direct.values() for name, found in _sources(study, one).items()}


def _washout(line: Criterion) -> int:
    """The days, if this line asks for prior observation and nothing else."""
    if isinstance(line, Facts) and line.observed and len(line.given()) == 1 and not line.observed.after:
        return line.observed.before
    return 0


def _observed(before: int) -> Facts:
    return Facts.model_validate({"observed": {"before": before}})


def _observed_lines(*sets: EventSet) -> int:
    return sum(isinstance(node, Facts) and node.observed is not None for node in walk(sets))


def _has_start(study: Study, analysis: Prevalence) -> bool:
    period = analysis.period or study.period
    return bool(period and period.from_)


def _with(study: Study, where: tuple[Criterion, ...]) -> Study:
    return study.replace(cohort=study.cohort.replace(where=where))


def _changed(study: Study, **keys: object) -> Study:
    return study.replace(analyses=(study.analyses[0].replace(**keys),))
