"""Chooses the estimate of a run that partners join."""

from fedcli.analyses.base import kind_named, kinds_of
from fedcli.analyses.common.joinable import Joinable, RunSites
from fedcli.answers import SiteAnswer
from specs.errors import InvalidInput
from specs.language.model import Analysis, Study
from specs.language.model.study import analysis_kinds
from specs.language.readback.words import listed


def run_sites(
    study: Study, answers: list[SiteAnswer], measure: str, analysis_name: str | None, outcome: str | None
) -> RunSites:
    kind = _analysis(study, answers, measure, analysis_name)
    if outcome not in kind.outcomes and (outcome or len(kind.outcomes) > 1):
        problem = f"The outcomes of '{kind.analysis.label}' are {', '.join(kind.outcomes)}."
        raise InvalidInput(problem, "Choose with --outcome.")
    return kind.run_sites(kind.released(), measure, outcome or kind.outcomes[0])


def _analysis(study: Study, answers: list[SiteAnswer], measure: str, name: str | None) -> Joinable[Analysis]:
    joinable = [kind for kind in kinds_of(study, answers) if isinstance(kind, Joinable)]
    offered = [(kind, offer) for kind in joinable for offer in kind.partner_measures]
    fitting = [kind for kind, offer in offered if offer == measure and name in (None, kind.analysis.label)]
    if len(fitting) == 1:
        return fitting[0]
    if not offered:
        kinds = listed((kind for kind in analysis_kinds() if issubclass(kind_named(kind), Joinable)), "or")
        raise InvalidInput("The run has no estimate to pool with.", f"Partners can join a {kinds} analysis.")
    choices = "; ".join(f"--analysis {kind.analysis.label} --measure {offer}" for kind, offer in offered)
    problem = f"The run has {'more than one' if fitting else 'no'} {measure}" + (f" in '{name}'." if name else ".")
    raise InvalidInput(problem, f"Choose what the partners measured: {choices}.")
