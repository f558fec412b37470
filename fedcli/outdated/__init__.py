"""The figures that a site of version 0.1.0 gets wrong. Its answer to such a study is not pooled."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from fedcli.analyses.base import kinds_of
from fedcli.answers import SiteAnswer, said_once
from fedcli.outdated.meanings import end_as_exit, late_deaths_dropped
from specs.language.model import Study
from specs.protocol.cells import Cell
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
