"""Which cells make which measures of a `compare`."""

from collections.abc import Iterator
from dataclasses import replace

from fedcli.pool.capped import CutValues
from fedcli.pool.curves import curve_rows
from fedcli.pool.doubts import spoils, without_spoilt
from fedcli.pool.open_ended import OpenEnded
from fedcli.pool.recipes import listed_counts, moments
from fedcli.pool.released import Released, Stratum
from fedcli.rows import ONLY_A_LIMIT, Row
from fedcli.stats.balance import differences, spread_of
from fedcli.stats.cox import is_concave
from fedcli.stats.effects import CoxModel, detectable, hazard_ratios, rate_ratios
from fedcli.stats.equal_follow_up import Weighted, from_profile, from_weights
from fedcli.stats.leave_one_out import with_influence
from fedcli.stats.means import deviations, means
from fedcli.stats.rate_ratio import ArmRates, Effective
from fedcli.stats.rates import RATE, Ratio, plain_shares, ratios
from fedcli.stats.statistic import rest, total, totals
from specs.analyses.common.characteristics import Characteristic
from specs.analyses.compare import Compare
from specs.analyses.compare.cells import FULL_WEIGHT, PREFERENCE_CUTS
from specs.language.labels import bin_labels
from specs.language.model import Study
from specs.protocol.counts import Bounds

Rows = Iterator[Row]
ARMS = ("target", "comparator")
EQUIPOISE = (0.3, 0.7)
FOLLOWED, MATCHED = "4", "5"  # the last steps of an arm's attrition


def comparison_rows(study: Study, analysis: Compare, cells: Released) -> Rows:
    for outcome in analysis.outcome:
        for row in _outcome(analysis, cells, {"outcome": outcome}):
            unnamed = {key: label for key, label in row.stratum.items() if key != "outcome"}
            yield row if len(analysis.outcome) > 1 else replace(row, stratum=unnamed)
    for control in analysis.negative_controls:
        keys = {"outcome": control}
        sites = rates_by_arm(cells, keys)
        yield from rate_ratios(cells.line("control_rate_ratio", keys), sites)
        yield from hazard_ratios(cells.line("control_hazard_ratio", keys), models(cells, keys, sites))
    for stage in ("before", "after") if analysis.match else ("before",):
        yield from _table_one(study, analysis, cells, {"stage": stage})
    if analysis.match:
        yield from _preference(cells)


def rates_by_arm(cells: Released, keys: Stratum) -> dict[str, ArmRates]:
    """At equal times since index. A site that sends neither a model nor weights has its plain rates."""
    sites, arms = plain_rates(cells, keys), _arms(keys)
    persons = [cells.bounds("members", arm, "persons") for arm in arms]
    sums = [[cells.cells(quantity, arm) for quantity in ("weights", "squared_weights")] for arm in arms]
    fits = models(cells, keys, sites)
    for site, plain in sites.items():
        if site in fits:
            sites[site] = from_profile(fits[site].profile, (plain.target.count, plain.comparator.count))
        elif all(site in one for pair in sums for one in pair) and all(one[site].low for one in persons):
            parts = (
                Weighted(n[site], own[site], squares[site]) for n, (own, squares) in zip(persons, sums, strict=True)
            )
            sites[site] = from_weights(*parts, full_weight=FULL_WEIGHT)
    return sites


def reported_rates(analysis: Compare, cells: Released, keys: Stratum) -> dict[str, ArmRates]:
    """What an outcome's `rate_ratio` rests on.

    On public data the hazard ratio is the answer. By intention to treat, the rate ratio beside it is the plain one,
    which is what textbooks print for such data.
    """
    plain = plain_rates(cells, keys)
    fits = models(cells, keys, plain)
    public = all(site in fits and arms.cases.exact for site, arms in plain.items())
    return plain if public and not analysis.on_treatment else rates_by_arm(cells, keys)


def plain_rates(cells: Released, keys: Stratum) -> dict[str, ArmRates]:
    target, comparator = (cells.rates(arm, recurrent=False) for arm in _arms(keys))
    for site in target.keys() ^ comparator.keys():
        cells.lacking[site].add("counts of one arm")
    return {site: ArmRates(target[site], comparator[site]) for site in target if site in comparator}


def models(cells: Released, keys: Stratum, sites: dict[str, ArmRates]) -> dict[str, CoxModel]:
    sent = {site: cell.profile for site, cell in cells.cells("profile", keys).items() if cell.profile}
    found = {}
    for site, arms in sites.items():
        if site in sent and not is_concave(sent[site]):
            cells.lacking[site].add("profile")
        elif site in sent and all(arm.denominator.high for arm in arms):
            found[site] = CoxModel(arms.cases, sent[site])
    return found


def _arms(keys: Stratum) -> list[Stratum]:
    return [keys | {"arm": arm} for arm in ARMS]


def _outcome(analysis: Compare, cells: Released, outcome: Stratum) -> Rows:
    for stratum in cells.strata("outcome", "arm"):
        keys = stratum | outcome
        sites, plain = rates_by_arm(cells, keys), plain_rates(cells, keys)
        yield from with_influence(cells.line("rate_ratio", keys), reported_rates(analysis, cells, keys), rate_ratios)
        if not stratum:
            yield from rate_ratios(cells.line("plain_rate_ratio", keys), plain)
        yield from with_influence(cells.line("hazard_ratio", keys), models(cells, keys, sites), hazard_ratios)
        for arm in _arms(keys):
            yield from ratios(cells.line("rate", arm), cells.rates(arm, recurrent=False), RATE)
            yield from totals(cells.line("at_risk", arm), cells.bounds("members", arm, "persons"))
    risks = []
    for arm in _arms(outcome):
        members = cells.bounds("members", arm, "persons")
        risks.append(cells.shares(cells.bounds("cases", arm), members))
        for step in range(1, int(MATCHED if analysis.match else FOLLOWED) + 1):
            own = arm | {"step": str(step)}
            yield from totals(cells.line("remaining", own), cells.bounds("remaining", own))
        if analysis.at:
            yield from curve_rows(analysis.at, cells, arm, members)
    both = {site: ArmRates(risk, risks[1][site]) for site, risk in risks[0].items() if site in risks[1]}
    aligned = rates_by_arm(cells, outcome).items()
    both |= {site: arms for site, arms in aligned if isinstance(arms.target, Effective)}
    yield from detectable(cells.line("mdrr", outcome), both)


def _table_one(study: Study, analysis: Compare, cells: Released, stage: Stratum) -> Rows:
    arms = _arms(stage)
    members = [cells.bounds("members", arm) for arm in arms]
    for arm, persons in zip(arms, members, strict=True):
        yield from totals(cells.line("persons", arm), persons)
    judged = analysis.confounders(study)
    for covariate in analysis.covariates:
        if covariate.variable:
            rows = _averaged(study, cells, stage, covariate)
        else:
            keys = stage | {"characteristic": covariate.name}
            rows = _counted(cells, keys, [cells.bounds("cases", arm) for arm in _arms(keys)], members)
        yield from (row for row in rows if row.measure != "smd" or covariate in judged)
    if analysis.match and analysis.match.all_common:
        concepts = dict.fromkeys(concept for arm in arms for concept in cells.labels("listed", arm, "concept"))
        for concept in concepts:
            counts = [listed_counts(cells, arm, {"concept": concept}) for arm in arms]
            yield from _counted(cells, stage | {"concept": concept}, counts, members)


def _averaged(study: Study, cells: Released, stage: Stratum, covariate: Characteristic) -> Rows:
    """Where open-ended values leave no means to compare, the arms' shares of such values are compared."""
    keys, spreads, groups = stage | {"characteristic": covariate.name}, [], []
    cuts = []
    for arm in _arms(keys):
        sites = moments(cells, arm)
        cuts.append(CutValues(covariate.name, covariate.limits, cells, arm, sites))
        groups.append(OpenEnded(study, covariate.variable or "", cells, arm, sites))
        rows = [row for row in means(cells.line("mean", arm), sites, covariate.limits) if row.pooling != "random"]
        rows += deviations(cells.line("sd", arm), sites)
        yield from without_spoilt(cells, rows, cuts[-1], groups[-1])
        spreads.append({site: spread_of(part) for site, part in sites.items()})
    rows = differences(cells.line("smd", keys), *spreads)
    yield from without_spoilt(cells, rows, *cuts, *groups)
    if any(spoils(group, row) for group in groups for row in rows if row.pooling):
        counts = [{site: cell.size for site, cell in cells.cells("open_ended", arm).items()} for arm in _arms(keys)]
        measured = [cells.bounds("measured", arm) for arm in _arms(keys)]
        yield from _counted(cells, stage | {"characteristic": covariate.name + ONLY_A_LIMIT}, counts, measured)


def _counted(cells: Released, keys: Stratum, counts: list[dict[str, Bounds]], members: list[dict[str, Bounds]]) -> Rows:
    spreads = []
    for arm, own, persons in zip(_arms(keys), counts, members, strict=True):
        sites = cells.shares(own, persons)
        yield from plain_shares(cells.line("share", arm), sites)
        spreads.append({site: spread_of(part) for site, part in sites.items()})
    yield from differences(cells.line("smd", keys), *spreads)


def _preference(cells: Released) -> Rows:
    first, last = (PREFERENCE_CUTS.index(cut) + 1 for cut in EQUIPOISE)
    central: list[dict[str, Ratio]] = []
    for arm in _arms({}):
        members = cells.bounds("members", arm | {"stage": "before"})
        bins = [arm | {"bin": label} for label in bin_labels(PREFERENCE_CUTS)]
        for bin_ in bins:
            yield from plain_shares(cells.line("share", bin_), cells.shares(cells.bounds("binned", bin_), members))
        inside = {}
        for site, run in cells.runs("binned", bins).items():
            if site in members:
                added, left = total(run[first:last]), rest(members[site], total(run[:first] + run[last:]))
                inside[site] = Bounds(*sorted((max(added.low, left.low), min(added.high, left.high))))
        central.append(cells.shares(inside, members))
    both = {
        site: Ratio(part.count + central[1][site].count, part.denominator + central[1][site].denominator)
        for site, part in central[0].items()
        if site in central[1]
    }
    yield from plain_shares(cells.line("equipoise", {}), both)
