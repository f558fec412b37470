"""The figures that a site of version 0.1.0 gets wrong. Its answer to such a study is not pooled."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from fedcli.analyses.base import kinds_of
from fedcli.answers import SiteAnswer, said_once
from specs.language.ends import reads_own_end
from specs.language.model import EventSet, Facts, Nearby, Study
from specs.language.structure import cohort_analysis, has_deaths, in_use, reachable, required
from specs.protocol.cells import ATTRITION, Cell
from specs.protocol.messages import SOUND_DESIGNS
from specs.support.terminal import plain


def faults_then(study: Study, cells: list[Cell]) -> list[str]:
    """What a site that sent these cells did in place of what is asked. Empty if its figures stand."""
    found = [end_as_exit(study), late_deaths_dropped(study, cells)]
    for kind in kinds_of(study):
        found += kind.faults_then([cell for cell in cells if cell.analysis == kind.analysis.label])
    return list(dict.fromkeys(filter(None, found)))


def _faults(study: Study, answer: SiteAnswer) -> Iterator[str]:
    if answer.status == "ok" and answer.description and SOUND_DESIGNS not in answer.description.features:
        for fault in faults_then(study, answer.cells):
            yield f"version {answer.description.version}, which {fault}"


def unless_outdated(study: Study, answer: SiteAnswer) -> SiteAnswer:
    """The answer, or in its place a refusal that names the upgrade. What the site released stays with the run."""
    if not (fault := next(_faults(study, answer), None)):
        return answer
    mend = "Ask the site's staff to upgrade site-agent, and then run the study anew."  # a resume gets the same answer
    message = f"It runs {fault}, so its figures are left out. {mend}"
    return replace(answer, status="refused", message=plain(message), warnings=[], cells=[])


def kept_figures(study: Study, answers: Iterable[SiteAnswer]) -> list[str]:
    """Warnings for a kept run that pooled such answers before their faults were known."""
    mend = "These figures are shown as they were kept; `fed rerun` gives corrected ones."
    return said_once((one.name, plain(f"It ran {fault}. {mend}")) for one in answers for fault in _faults(study, one))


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
