"""Pools the estimates of partners who run no agent, alone or beside a run's sites."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from fedcli.analyses.base import kind_named, kinds_of
from fedcli.analyses.common.joinable import Joinable, RunSites
from fedcli.answers import SiteAnswer
from fedcli.estimates import Estimates
from fedcli.partners.measures import Normal, Partner, as_normal, back, chosen_measure, in_fractions, lopsided
from fedcli.pool.caveats import STRONG_I2
from fedcli.rows import POOLED, RATIOS, Row
from fedcli.stats.effects import Evidence, pooled_effect
from fedcli.stats.intervals import Z
from fedcli.stats.likelihood import Concatenated, Likelihood, NormalLikelihood
from fedcli.stats.reml import LEAST_SITES, knapp_hartung
from fedcli.stats.statistic import Statistic, Value, leave_one_out, with_random
from specs.errors import InvalidInput
from specs.language.model import Analysis, Study
from specs.language.model.study import analysis_kinds
from specs.language.readback.words import listed

# As RevMan, Stata, R and spreadsheets name such rows: "Total (95% CI)", "Overall, DL", "RE Model", "Grand total".
_SUMMARY = re.compile(
    rf"({POOLED}|(sub-?|grand )?totals?|overall|sum|summary|average|combined|all|meta-analysis|[cefr]e model"
    r"|(random|fixed|common)([- ]effects?)?)( (estimate|effect|result|model|sites|studies|trials))* *([(,:].*)?"
)
_UNNAMED = {
    "estimate": "The estimates are pooled on the scale that they are in. If they are logs of ratios, --measure shows "
    "them as ratios.",
    "ratio": "The estimates are pooled as ratios, on the log scale.",
}


@np.errstate(all="ignore")
def pool_partners(
    partners: Sequence[Partner],
    measure: str | None = None,
    run: tuple[Study, list[SiteAnswer]] | None = None,
    *,
    analysis: str | None = None,
    outcome: str | None = None,
) -> Estimates:
    """Without `measure`, the partners' own is taken. `analysis` and `outcome` choose within a run that has several."""
    chosen = chosen_measure(partners, measure)
    partners = [in_fractions(partner, chosen) for partner in partners]
    own = [partner for partner in partners if partner.measure in (None, chosen, "ratio" if chosen in RATIOS else None)]
    if not own:
        first = partners[0]
        raise InvalidInput(f"{first.place} has a {first.measure}, and no row a {chosen}.", "Check --measure.")
    sites = _run_sites(*run, chosen, analysis, outcome) if run else None
    _check_names(own, list(sites.evidence) if sites else [])
    normals = {partner.name: as_normal(partner, chosen) for partner in own}
    if sites:
        statistic, pool = sites.statistic, partial(_beside, sites=sites, normals=normals, measure=chosen)
        evidence = sites.evidence | dict.fromkeys(normals, Evidence(None))
        rows = [row for row in sites.rows if not row.pooling]
        pooled = pool(statistic, evidence) + leave_one_out(statistic, evidence, pool)
    else:
        statistic, pool = Statistic("partners", chosen, {}), partial(_alone, measure=chosen)
        rows, pooled = [], pool(statistic, normals) + leave_one_out(statistic, normals, pool)
    for one in own:
        as_reported = Value(estimate=one.estimate, ci=one.ci) if one.ci else _value(normals[one.name], chosen)
        rows.append(statistic.row(one.name, as_reported))
    warnings = [_UNNAMED[chosen]] if chosen in _UNNAMED and not measure else []
    if others := [f"{one.name} ({one.measure})" for one in partners if one not in own]:
        warnings.append(f"Left out, since they give another measure than {chosen}: {', '.join(others)}.")
    return Estimates(rows + pooled, [*warnings, *_caveats(own, chosen, pooled[0], pooled[1], run[1] if run else [])])


def _check_names(partners: list[Partner], sites: list[str]) -> None:
    taken = {site.casefold(): "a site of the run" for site in sites}
    for partner in partners:
        name = partner.name.casefold()
        if _SUMMARY.fullmatch(name):
            raise InvalidInput(f"{partner.place}: '{partner.name}' looks like a sum of other rows.", "Delete the line.")
        if name in taken:
            mend = "Delete the line if it has the same persons, or else give it another name."
            raise InvalidInput(f"{partner.place}: '{partner.name}' is also the name of {taken[name]}.", mend)
        taken[name] = "an earlier row"


def _value(normal: Normal, measure: str) -> Value:
    estimate, low, high = (back(normal.estimate + side * Z * normal.se, measure) for side in (0, -1, 1))
    return Value(estimate=estimate, ci=(low, high))


def _alone(statistic: Statistic, normals: dict[str, Normal], measure: str) -> list[Row]:
    estimates, errors = np.array(list(normals.values())).T
    weights = errors**-2
    common = Normal(float(weights @ estimates / weights.sum()), float(weights.sum() ** -0.5))
    random = knapp_hartung(estimates, errors**2) if len(normals) >= LEAST_SITES else None
    rows = [statistic.common(_value(common, measure), normals)]
    return with_random(rows, random and random.mapped(partial(back, measure=measure)))


def _beside(
    statistic: Statistic, evidence: dict[str, Evidence], sites: RunSites, normals: dict[str, Normal], measure: str
) -> list[Row]:
    def likelihood(names: Sequence[str]) -> Likelihood:
        ours, theirs = [name for name in names if name not in normals], [normals[n] for n in names if n in normals]
        parts = [sites.likelihood(ours)] if ours else []
        return Concatenated([*parts, NormalLikelihood(theirs)] if theirs else parts)

    absolute = measure not in RATIOS
    rows = pooled_effect(statistic, evidence, likelihood, partial(back, measure=measure), absolute=absolute)
    return [replace(row, count_low=None, count_high=None, count=None, count_sd=None) for row in rows]


def _width(row: Row) -> float:
    return (row.ci_high or 0) - (row.ci_low or 0)


def _caveats(
    partners: list[Partner], measure: str, common: Row, random: Row, answers: list[SiteAnswer]
) -> Iterator[str]:
    if uneven := [partner.name for partner in partners if lopsided(partner, measure)]:
        yield (
            f"The estimate lies far from the middle of its interval for {', '.join(uneven)}. Check those rows: with "
            f"few events, or on another scale, a normal error fits them badly."
        )
    if absent := [answer.name for answer in answers if answer.name not in (common.sites_used or ())]:
        yield f"Left out, since the run has no {measure.replace('_', ' ')} from them: {', '.join(absent)}."
    if not answers and random.estimate is not None and _width(random) < _width(common):
        yield "The estimates agree so closely that the Hartung–Knapp interval is the narrower: quote the common one."
    if common.estimate is None:
        yield "There is no pooled estimate: counts are hidden, and fewer than two sites or partners show theirs."
    elif random.estimate is None:
        enough = "two sites or partners that inform them" if answers else "three estimates"
        yield f"Random effects need {enough}, so there is only a common effect."
    elif (random.i2 or 0) >= STRONG_I2:
        yield f"The estimates differ strongly (I² {random.i2:.0%}), so no single figure describes them all."
    if answers:
        unit = ", per 1,000 person-years," * (measure == "rate")
        yield f"The partners' estimates{unit} are taken on trust to answer the run's question, in other persons."


def _run_sites(
    study: Study, answers: list[SiteAnswer], measure: str, analysis_name: str | None, outcome: str | None
) -> RunSites:
    """Chooses the estimate of a run that the partners join."""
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
