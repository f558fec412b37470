"""The figures that a site of version 0.1.0 gets wrong. Its answer to such a study is not pooled."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from fedcli.answers import SiteAnswer, said_once
from fedcli.outdated.comparisons import outdated_comparison
from fedcli.outdated.meanings import end_as_exit, late_deaths_dropped, survivors_not_traced, washout_from_start
from fedcli.outdated.trials import outdated_feasibility
from fedcli.pool.losses import ignores_when_lost
from specs.language.model import Study
from specs.protocol.cells import Cell
from specs.protocol.messages import SOUND_DESIGNS
from specs.support.terminal import plain

# Given a study and an older site's cells, what that site did in place of what is asked, such as "counts a washout from
# an outcome's start". None if its figures stand. There are no cells where a study is only checked.
Rule = Callable[[Study, list[Cell]], str | None]

_RULES: tuple[Rule, ...] = (
    end_as_exit,
    washout_from_start,
    late_deaths_dropped,
    survivors_not_traced,
    ignores_when_lost,
    outdated_comparison,
    outdated_feasibility,
)


def _faults(study: Study, answer: SiteAnswer) -> Iterator[str]:
    if answer.status == "ok" and answer.description and SOUND_DESIGNS not in answer.description.features:
        found = (rule(study, answer.cells) for rule in _RULES)
        yield from (f"version {answer.description.version}, which {fault}" for fault in found if fault)


def unless_outdated(study: Study, answer: SiteAnswer) -> SiteAnswer:
    """The answer, or in its place a refusal that names the upgrade. What the site released stays with the run."""
    if not (fault := next(_faults(study, answer), None)):
        return answer
    mend = "Ask the site's staff to upgrade site-agent, and then run the study anew."  # a resume gets the same answer
    message = f"It runs {fault}, so its figures are left out. {mend}"
    return replace(answer, status="refused", message=plain(message), warnings=[], cells=[])


def kept_figures(study: Study, answers: Iterable[SiteAnswer]) -> list[str]:
    """For a run that was pooled before the faults were known. It still shows what it showed."""
    mend = "These figures are shown as they were kept; `fed rerun` gives corrected ones."
    return said_once((one.name, plain(f"It ran {fault}. {mend}")) for one in answers for fault in _faults(study, one))
