"""A run's sites on their own likelihoods, with partners' normal estimates beside them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from fedcli.answers import SiteAnswer
from fedcli.pool.comparison import models, rates_by_arm
from fedcli.pool.curves import risk_parts, risk_rows
from fedcli.pool.recipes import occurrence
from fedcli.pool.released import Released, released
from fedcli.rows import Row
from fedcli.stats.cox import CoxLikelihood
from fedcli.stats.effects import Evidence, hazard_evidence, hazard_ratios, rate_evidence, rate_ratios
from fedcli.stats.likelihood import Likelihood
from fedcli.stats.rate_ratio import RateRatioLikelihood
from fedcli.stats.rates import PROPORTION, RATE, likelihood_of, ratios
from fedcli.stats.statistic import Statistic
from specs.analyses.compare import Compare
from specs.analyses.incidence import Incidence
from specs.analyses.prevalence import Prevalence
from specs.analyses.risk import Risk
from specs.errors import InvalidInput
from specs.language.model import Analysis, Study

_MEASURES = {
    Compare: ("rate_ratio", "hazard_ratio"),
    Risk: ("risk",),
    Prevalence: ("prevalence",),
    Incidence: ("rate",),
}


class RunSites(NamedTuple):
    line: Statistic
    rows: list[Row]  # as the run gives them
    evidence: dict[str, Evidence]
    likelihood: Callable[[Sequence[str]], Likelihood]


def run_sites(
    study: Study, answers: list[SiteAnswer], measure: str, analysis_name: str | None, outcome: str | None
) -> RunSites:
    analysis = _analysis(study, measure, analysis_name)
    cells = released(study, analysis, [answer for answer in answers if answer.status == "ok"])
    outcomes = analysis.outcome if isinstance(analysis, Compare) else (getattr(analysis, "outcome", ""),)
    if outcome not in outcomes and (outcome or len(outcomes) > 1):
        raise InvalidInput(f"The outcomes of '{analysis.label}' are {', '.join(outcomes)}.", "Choose with --outcome.")
    keys = {"outcome": outcome or outcomes[0]}
    line = cells.line(measure, keys if len(outcomes) > 1 else {})
    if isinstance(analysis, Risk | Prevalence | Incidence):
        return _one_arm(line, analysis, cells)
    arms = rates_by_arm(cells, keys)
    if measure == "rate_ratio":
        evidence = {site: rate_evidence(part) for site, part in arms.items()}
        return RunSites(line, rate_ratios(line, arms), evidence, lambda on: RateRatioLikelihood([arms[s] for s in on]))
    fits = models(cells, keys, arms)
    evidence = {site: hazard_evidence(fit) for site, fit in fits.items()}
    return RunSites(line, hazard_ratios(line, fits), evidence, lambda on: CoxLikelihood([fits[s].profile for s in on]))


def _one_arm(line: Statistic, analysis: Risk | Prevalence | Incidence, cells: Released) -> RunSites:
    scale = RATE if isinstance(analysis, Incidence) else PROPORTION
    if isinstance(analysis, Risk):
        parts = risk_parts(analysis, cells)
        rows = [row for row in risk_rows(analysis, cells, {}, cells.bounds("members", {})) if row.measure == "risk"]
    else:
        parts = occurrence(analysis, cells, {})
        rows = ratios(line, parts, scale)
    evidence = {
        site: Evidence(part.count, part.denominator.high > 0, part.denominator.low > 0, part.hidden)
        for site, part in parts.items()
    }
    return RunSites(line, rows, evidence, lambda on: likelihood_of([parts[s] for s in on], scale))


def _analysis(study: Study, measure: str, name: str | None) -> Analysis:
    offered = [(one, offer) for one in study.analyses for offer in _MEASURES.get(type(one), ())]
    fitting = [one for one, offer in offered if offer == measure and name in (None, one.label)]
    if len(fitting) == 1:
        return fitting[0]
    if not offered:
        mend = "Partners can join a risk, prevalence, incidence or compare analysis."
        raise InvalidInput("The run has no estimate to pool with.", mend)
    choices = "; ".join(f"--analysis {one.label} --measure {offer}" for one, offer in offered)
    problem = f"The run has {'more than one' if fitting else 'no'} {measure}" + (f" in '{name}'." if name else ".")
    raise InvalidInput(problem, f"Choose what the partners measured: {choices}.")
