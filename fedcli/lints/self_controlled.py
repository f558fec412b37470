"""Traps in a design whose cases are their own controls."""

from collections.abc import Iterator

from fedcli.lints.inspection import common_mark, entry_sets, requirements, same_records, sees_past
from specs.analyses.self_controlled import SelfControlled
from specs.language.model import Facts, Has, Study
from specs.language.structure import has_deaths, is_population


def self_control_traps(study: Study) -> Iterator[str]:
    for analysis in study.analyses:
        if isinstance(analysis, SelfControlled):
            yield from (f"In '{analysis.label}', {trap}" for trap in _traps(study, analysis))


def _traps(study: Study, analysis: SelfControlled) -> Iterator[str]:
    name, outcome, lines = analysis.outcome, study.events[analysis.outcome], requirements(study)
    if has_deaths(study, outcome):
        yield f"'{name}' includes deaths, which end observation and bias the ratio. Leave them out, or use `compare`."
    if common_mark(study, outcome, lambda known: known.slow):
        yield f"'{name}' is slow to show, so its date says little about when it began. Use `compare`, with a lag."
    washout = any(isinstance(line, Facts) and line.observed and line.observed.before for line in lines)
    if common_mark(study, outcome, lambda known: known.course) == "lasting" and not washout:
        yield (
            f"'{name}' lasts, so old cases are first recorded when observation begins, and pass for new ones. "
            "Add `observed: {before: 365}` to the cohort."
        )
    if analysis.recurrent and not any(one.episodes for one in entry_sets(study, outcome)):
        yield f"each day with a record of '{name}' counts, and one illness may leave many. `episodes` would join them."
    about_outcome = (
        one for one in lines if isinstance(one, Has) and same_records(study, study.events[one.has], outcome)
    )
    if any(one.days[1] is not None and sees_past(study, one, 0) for one in about_outcome):
        yield f"the cohort is chosen by when '{name}' occurs, which is what the ratio measures. Drop that criterion."
    if any(window.first == 0 for window in analysis.risk_windows):
        yield "a risk window holds day 0, when the outcome may be the reason for the exposure. Open it on day 1."
    if not (analysis.age or analysis.control) and is_population(study.cohort):
        yield "years of control time are not adjusted for age. Drop `age: false`, or give a `control` window."
