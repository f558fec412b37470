"""Denominators that hold persons who cannot have the outcome."""

from collections.abc import Iterator
from operator import attrgetter

from fedcli.lints.inspection import Followed, common_mark, entry_sets, outcomes, requirements, same_records
from specs.analyses.compare import Compare
from specs.analyses.incidence import Incidence
from specs.analyses.prevalence import Prevalence
from specs.language.model import EventSet, Facts, Has, Not, Study
from specs.language.omop import DEMOGRAPHICS
from specs.language.structure import closes_by, leaves, reachable


def denominator_traps(study: Study) -> Iterator[str]:
    yield from _nobody(study)
    for analysis in study.analyses:
        if isinstance(analysis, Followed | Prevalence):
            for outcome in outcomes(analysis):
                for check in (_other_sex, _decided_by_entry, _unmeasured):
                    yield from check(study, analysis, outcome)


def _other_sex(study: Study, analysis: Followed | Prevalence, outcome: str) -> Iterator[str]:
    if not (sex := common_mark(study, study.events[outcome], attrgetter("sex"))):
        return
    own = {sex, *DEMOGRAPHICS["sex"][sex]}
    lines = requirements(study)
    needed = [study.events[one.has] for one in lines if isinstance(one, Has) and not one.count.holds(0)]
    restricted = any(isinstance(line, Facts) and line.sex and own.issuperset(line.sex) for line in lines)
    implied = any(common_mark(study, events, attrgetter("sex")) == sex for events in [study.cohort, *needed])
    if not (restricted or implied):
        yield (
            f"'{outcome}' occurs in one sex, but the denominator of '{analysis.label}' is not limited to it. "
            f"Add: sex: {sex}."
        )


def _decided_by_entry(study: Study, analysis: Followed | Prevalence, outcome: str) -> Iterator[str]:
    """Warns where the entry criteria settle the outcome: nobody can have it, or everyone already has."""
    first, last = (None, None) if isinstance(analysis, Prevalence) else analysis.days or (0, None)
    first_cases_only = isinstance(analysis, Compare) or (isinstance(analysis, Incidence) and analysis.washout is None)
    if any(events.shift for events in entry_sets(study, study.cohort)):
        return
    for line in requirements(study):
        has = line.not_ if isinstance(line, Not) else line
        if not isinstance(has, Has) or has.has != outcome or has.same_visit or has.ends != (None, None):
            continue
        if has.count.holds(1) == has.count.holds(0) or has.count.holds(1) != has.count.holds(2):
            continue
        if isinstance(line, Not) == has.count.holds(1):
            if _spans(has, first, last):
                yield (
                    f"The cohort excludes everyone with '{outcome}' during '{analysis.label}', so nobody can have the "
                    "outcome. Exclude only earlier cases: days: [null, 0]."
                )
        elif first_cases_only and closes_by(has, (first or 0) - 1):
            yield (
                f"Everyone in the cohort has had '{outcome}', and '{analysis.label}' excludes earlier cases, so nobody "
                "is at risk. For recurrence, use `incidence` with a `washout`, or `risk`."
            )


def _spans(has: Has, first: int | None, last: int | None) -> bool:
    opens, closes = has.days
    early = opens is None or (isinstance(opens, int) and first is not None and opens <= first)
    return early and (closes is None or (isinstance(closes, int) and last is not None and closes >= last))


def _unmeasured(study: Study, analysis: Followed | Prevalence, outcome: str) -> Iterator[str]:
    events = study.events[outcome]
    results = [node for node in reachable(study, events) if isinstance(node, Facts)]
    # Persons who enter by being observed have no records of their own: what they must have is tested.
    sought = [one for one in reachable(study, events) if isinstance(one, EventSet) and one.table == ("measurement",)]
    tests = leaves(study, events) or sought
    if not all(leaf.table == ("measurement",) for leaf in tests):
        return
    if not any(one.value or one.times_high or one.times_low or one.value_concept for one in results):
        return
    used = [node for node in reachable(study, study.cohort) if isinstance(node, EventSet)]
    if not any(same_records(study, one, test) for one in used for test in tests):
        yield (
            f"Only those who were tested can have '{outcome}', and '{analysis.label}' counts the others as free of it. "
            "For the share among the tested, require the test in the cohort."
        )


def _nobody(study: Study) -> Iterator[str]:
    facts = [line for line in requirements(study) if isinstance(line, Facts)]
    for kind, groups in DEMOGRAPHICS.items():
        lines = [wanted for one in facts if (wanted := getattr(one, kind))]
        allowed = [{concept for group in wanted for concept in groups.get(group, [group])} for wanted in lines]
        if allowed and not set.intersection(*allowed):
            yield f"Nobody can meet all the lines on {kind}. For either group, list them in one line."
