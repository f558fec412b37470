"""The parts of a cohort or an event set that version 0.1.0 reads in another way, whatever the analysis."""

from specs.language.ends import reads_own_end
from specs.language.model import EventSet, Facts, Nearby, Study
from specs.language.structure import cohort_analysis, has_deaths, in_use, reachable, required
from specs.protocol.cells import ATTRITION, Cell


def end_as_exit(study: Study) -> str | None:
    if reads_own_end(study):
        return "takes `length` and `end` to the end of observation, and not from the entry event"
    return None


def late_deaths_dropped(study: Study, cells: list[Cell]) -> str | None:
    sets = [one for one in in_use(study) if isinstance(one, EventSet) and _needs_late_deaths(study, one)]
    steps = [cell.persons for cell in cells if cell.analysis == ATTRITION and cell.stratum.get("step") in ("1", "2")]
    none_dropped = cohort_analysis(study) or not cells or (len(steps) == 2 and steps[0].exact and steps[0] == steps[1])
    if any(one is not study.cohort or not none_dropped for one in sets):
        return "leaves out deaths after observation ends"
    return None


def _needs_late_deaths(study: Study, events: EventSet) -> bool:
    if not has_deaths(study, events) or _only_observed(study, events):
        return False
    windows = [one for one in reachable(study, events.where, sections=("variables",)) if isinstance(one, Nearby)]
    days = [day for one in windows for day in (*one.days, *one.ends)] + [day for _, day in events.shift or ()]
    return bool(events.entry) or not all(one.anywhere for one in windows) or any("observation" in str(d) for d in days)


def _only_observed(study: Study, events: EventSet) -> bool:
    if events.shift:
        return False
    if any(isinstance(line, Facts) and line.observed for line in required(events.where)):
        return True
    return bool(events.sources) and all(_only_observed(study, study.events[name]) for name in events.sources)
