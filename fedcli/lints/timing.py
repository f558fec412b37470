"""Traps in time: earlier cases, the future, the first days, and follow-up of unequal length."""

from collections.abc import Iterator
from itertools import takewhile
from operator import attrgetter

from fedcli.lints.inspection import (
    OPEN,
    Followed,
    common_mark,
    dates,
    entry_sets,
    is_visit,
    outcomes,
    requirements,
    same_records,
    sees_past,
)
from specs.analyses.baseline import Baseline
from specs.analyses.compare import Compare
from specs.analyses.distribution import Distribution
from specs.analyses.incidence import Incidence
from specs.analyses.prevalence import Prevalence
from specs.analyses.risk import Risk
from specs.language.ends import ends_at_discharge
from specs.language.model import EVERYONE, EventSet, Facts, Has, Nearby, Not, Study, Summary, offset
from specs.language.model.base import ANY_TIME
from specs.language.structure import is_death, is_population, leaves, names_used, reachable, required, sets_named

_LEAST_LAG = 90  # days


def timing_traps(study: Study) -> Iterator[str]:
    checks = (_prevalent_cases, _no_washout, immortal_time, _index_day, _no_lag, _unequal_follow_up)
    for analysis in study.analyses:
        if isinstance(analysis, Followed):
            for check in checks:
                yield from check(study, analysis)
        elif isinstance(analysis, Baseline):
            yield from _baseline_from_the_future(study, analysis)
        elif isinstance(analysis, Distribution):
            yield from _totals_over_unequal_time(study, analysis)
        elif isinstance(analysis, Prevalence):
            yield from _acute_as_lasting(study, analysis)
    yield from _beyond_the_period(study)


def _prevalent_cases(study: Study, analysis: Followed) -> Iterator[str]:
    if isinstance(analysis, Incidence | Compare):  # they exclude earlier cases themselves
        return
    outcome = study.events[analysis.outcome]
    if is_visit(study, outcome) or not all("condition" in leaf.table for leaf in leaves(study, outcome)):
        return
    excluded = [line.not_ for line in requirements(study) if isinstance(line, Not)]
    excluded += [line for line in requirements(study) if isinstance(line, Has) and line.count.holds(0)]
    named = [study.events[node.has] for node in reachable(study, excluded, sections=()) if isinstance(node, Has)]
    if not any(events is outcome or same_records(study, events, outcome) for events in [*named, study.cohort]):
        harm = "count as at risk of a first one" if outcome.picked == "first" else "can count as new cases"
        yield (
            f"In '{analysis.label}', persons who already had '{analysis.outcome}' {harm}. "
            f"To exclude them, add: not: {{has: {analysis.outcome}, days: [null, 0]}}."
        )


def _acute_as_lasting(study: Study, analysis: Prevalence) -> Iterator[str]:
    outcome = study.events[analysis.outcome]
    history = outcome.pick == "first"  # as of those who have survived a stroke
    dated = history or analysis.lookback is not None or any(events.where for events in entry_sets(study, outcome))
    if (analysis.period or study.period) and not dated and common_mark(study, outcome, attrgetter("course")) == "acute":
        yield (
            f"'{analysis.outcome}' is acute, but '{analysis.label}' counts everyone who ever had it, however long "
            "before the period. For those who have it then, add: lookback: 0."
        )


def _no_washout(study: Study, analysis: Followed) -> Iterator[str]:
    observed = any(isinstance(line, Facts) and line.observed and line.observed.before for line in requirements(study))
    waits = isinstance(analysis, Incidence) and analysis.prior_observation
    if _enters_on_first_use(study) and not (observed or waits):
        yield (
            "No prior observation is required, so a first record of the drug may be that of a long-time user. "
            "For new users, add: observed: {before: 365}."
        )
    if isinstance(analysis, Incidence) and is_population(study.cohort) and not analysis.prior_observation:
        outcome = study.events[analysis.outcome]
        if not (is_death(study, analysis.outcome) or analysis.washout == 0 or is_visit(study, outcome)):
            yield f"'{analysis.label}' has no `prior_observation`, so an old case may count as new on its first record."


def immortal_time(study: Study, analysis: Followed) -> Iterator[str]:
    assert analysis.days
    opens = analysis.days[0]
    # The days of a set's criteria count from before its own shift, so they say nothing of the index date.
    unshifted = takewhile(lambda events: not (events.shift and events.shift.start), entry_sets(study, study.cohort))
    lines = [events.where for events in unshifted]
    arms = (analysis.target, analysis.comparator) if isinstance(analysis, Compare) else ()
    for node in reachable(study, lines, study.by, arms, sections=("variables",)):
        if isinstance(node, Facts) and node.observed and node.observed.after > opens:
            reach = "continued observation"
        elif isinstance(node, Nearby) and sees_past(study, node, opens):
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
    # What follows a visit, such as a test or an admission, often does so on the same day.
    follows = is_death(study, outcome) or is_visit(study, study.cohort)
    follows = follows or _cannot_precede(study, study.events[outcome])
    if analysis.days[0] == 0 and not is_population(study.cohort) and not follows:
        yield (
            f"'{analysis.label}' counts an outcome on the index date, which may have come before the exposure "
            "or been its reason. Opening `days` at 1 avoids that."
        )


def _cannot_precede(study: Study, outcome: EventSet) -> bool:
    """Whether the outcome is a drug after a diagnosis, or the end of what the cohort entered on."""
    tables = [{table for leaf in leaves(study, one) for table in leaf.table} for one in (study.cohort, outcome)]
    ends = any(events.shift and events.shift.start == "end" for events in entry_sets(study, outcome))
    return tables == [{"condition"}, {"drug"}] or (ends and same_records(study, outcome, study.cohort))


def _unequal_follow_up(study: Study, analysis: Followed) -> Iterator[str]:
    if isinstance(analysis, Risk) and analysis.days[1] is None and not ends_at_discharge(study):
        yield (
            f"'{analysis.label}' is a plain share over long follow-up, in which some are followed far less than "
            "others. `survival` or `incidence` allows for that."
        )


def _no_lag(study: Study, analysis: Followed) -> Iterator[str]:
    assert analysis.days
    if analysis.days[0] < _LEAST_LAG and _enters_on_a_drug(study):
        for outcome in outcomes(analysis):
            if common_mark(study, study.events[outcome], attrgetter("slow")):
                yield (
                    f"'{outcome}' develops slowly, so a case soon after the start was there before, and its early "
                    f"signs may have prompted the drug. Open `days` of '{analysis.label}' later, such as at 180."
                )


def _enters_on_first_use(study: Study) -> bool:
    """Whether persons enter on their first record of a drug, rather than on every fill or on stopping it."""
    sets = entry_sets(study, study.cohort)
    stops = any(one.shift and str(one.shift.start).startswith("end") for one in sets)
    return _enters_on_a_drug(study) and any(one.picked == "first" for one in sets) and not stops


def _enters_on_a_drug(study: Study) -> bool:
    return any("drug" in table for leaf in leaves(study, study.cohort) for table in leaf.table)


def _baseline_from_the_future(study: Study, analysis: Baseline) -> Iterator[str]:
    if is_population(study.cohort):  # its index date is only the first day observed
        return
    beside_follow_up = any(isinstance(one, Followed) for one in study.analyses)
    for line in analysis.characteristics:
        nodes = reachable(study, line, sections=("variables",))
        later = [node for node in nodes if isinstance(node, Nearby) and sees_past(study, node, 0)]
        # A stated window looks ahead on purpose, unless it blurs the Table 1 of a follow-up by spanning the index date.
        unstated = any(node.days == (None, None) and not (node.anywhere or _is_dated(study, node)) for node in later)
        spanning = any(node.days[0] is None or offset(node.days[0]).days < 0 for node in later)
        if unstated or (spanning and beside_follow_up):
            yield (
                f"'{line.name}' in '{analysis.label}' looks into the future: it counts records after the index date. "
                "For a baseline, close its window: days: [null, 0]."
            )


def _is_dated(study: Study, node: Nearby) -> bool:
    """Whether dates in the spec give the sets that it looks at a last day."""
    sets = (study.events[name] for name in sets_named(study, node))
    return all(dates(study, events)[1] != OPEN[1] for events in sets)


def _totals_over_unequal_time(study: Study, analysis: Distribution) -> Iterator[str]:
    variable = study.variables[analysis.variable]
    if not (isinstance(variable, Summary) and variable.take in ("count", "sum", "days_covered")):
        return
    events = study.events[variable.of]
    lines = [line for one in entry_sets(study, events) for line in required(one.where) if isinstance(line, Facts)]
    lasts = any(line.end_date and (line.end_date.ge or line.end_date.gt) for line in lines)  # so old ones drop out
    ends = list(zip(variable.days, dates(study, events), OPEN, strict=True))[lasts:]
    undated = (day for day, date, none in ends if date == none)
    if any(day is None or offset(day).origin.startswith("observation") for day in undated) and not variable.same_visit:
        period = " `period` does not cut it." if study.period else ""
        yield (
            f"'{analysis.variable}' adds up over an open window, so it grows with how long a person is observed. "
            f"Give it a fixed window that `observed` guarantees, or use `incidence` for a rate.{period}"
        )


def _holds_on_any_day(study: Study, events: EventSet) -> bool:
    lines = [line.not_ if isinstance(line, Not) else line for line in required(events.where)]
    windows = {(one.anywhere, one.days, one.ends) if isinstance(one, Has) else None for one in lines}
    return windows == {(True, ANY_TIME, ANY_TIME)}


def _beyond_the_period(study: Study) -> Iterator[str]:
    # These count from any day on, so it is all the same on which day they enter.
    lasting = {one.outcome for one in study.analyses if isinstance(one, Prevalence) and one.lookback is None}
    for name, events in study.events.items():
        if study.period and events.entry == EVERYONE and not (name in lasting and _holds_on_any_day(study, events)):
            yield (
                f"`period` bounds only the study's own cohort, so '{name}' enters on the first day ever observed. "
                "To bound time alone, give `period` to the analysis instead."
            )
