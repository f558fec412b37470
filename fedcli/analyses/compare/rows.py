"""The rows of a comparison: its ratios, each arm's rates and curve, Table 1 and the preference scores."""

from collections.abc import Iterator
from dataclasses import replace

from fedcli.analyses.common.averages import distortions_of, moments
from fedcli.analyses.common.counts import listed_counts
from fedcli.analyses.common.curves import curve_rows
from fedcli.analyses.common.distortions import spoils, without_spoilt
from fedcli.analyses.compare.risks import risk_rows
from fedcli.analyses.compare.weighted import WeightedArms, arms_of
from fedcli.pool.released import Counts, Released, Stratum
from fedcli.rows import Row
from fedcli.stats.balance import differences, spread_of
from fedcli.stats.cox import is_concave
from fedcli.stats.effects import CoxModel, detectable, hazard_ratios, rate_ratios
from fedcli.stats.equal_follow_up import Weighted, from_profile, from_weights
from fedcli.stats.means import deviations, means
from fedcli.stats.rate_ratio import ArmRates, Effective
from fedcli.stats.rates import RATE, CountRatio, plain_shares, ratios
from fedcli.stats.statistic import rest, total, with_influence
from specs.analyses.common.characteristics import Characteristic
from specs.analyses.compare import Compare
from specs.analyses.compare.cells import (
    FULL_WEIGHT,
    ONLY_A_LIMIT,
    PERSON_WEIGHTS,
    PREFERENCE_CUTS,
    PROFILE,
    SQUARED_WEIGHTS,
    WEIGHTS,
)
from specs.language.labels import bin_labels
from specs.language.model import Study
from specs.protocol.counts import Bounds
from specs.protocol.quantities import BINNED, CASES, LISTED, MEASURED, MEMBERS, OPEN_ENDED, REMAINING

ARMS = ("target", "comparator")
EQUIPOISE = (0.3, 0.7)


def comparison_rows(study: Study, analysis: Compare, cells: Released) -> Iterator[Row]:
    for outcome in analysis.outcome:
        for row in _outcome(analysis, cells, {"outcome": outcome}):
            unnamed = {key: label for key, label in row.stratum.items() if key != "outcome"}
            yield row if len(analysis.outcome) > 1 else replace(row, stratum=unnamed)
    for control in analysis.negative_controls:
        keys = {"outcome": control}
        sites = rates_by_arm(cells, keys)
        yield from rate_ratios(cells.statistic("control_rate_ratio", keys), sites)
        yield from hazard_ratios(cells.statistic("control_hazard_ratio", keys), models(cells, keys, sites))
    weighted = WeightedArms(cells, {"outcome": analysis.outcome[0]}) if analysis.weight else None
    for stage in ("before", "after") if analysis.match else ("before",):
        yield from _table_one(study, analysis, cells, {"stage": stage}, weighted)
    if weighted:
        yield from weighted.table_rows()
    if analysis.adjustment:
        yield from _preference(cells)


def rates_by_arm(cells: Released, keys: Stratum) -> dict[str, ArmRates]:
    """The arms' rates at equal times since index. A site that sends neither model nor weights keeps its plain rates."""
    sites, arms = plain_rates(cells, keys), arms_of(keys)
    if any(cells.every(PERSON_WEIGHTS)):
        return WeightedArms(cells, keys).rates(sites)
    persons = [cells.bounds(MEMBERS, arm, "persons") for arm in arms]
    sums = [[cells.cells(quantity, arm) for quantity in (WEIGHTS, SQUARED_WEIGHTS)] for arm in arms]
    fits = models(cells, keys, sites)
    for site, plain in sites.items():
        if site in fits:
            sites[site] = from_profile(fits[site].profile, (plain.target.count, plain.comparator.count))
        elif all(site in one for pair in sums for one in pair) and all(one[site].low for one in persons):
            parts = [Weighted(n[site], *(one[site] for one in pair)) for n, pair in zip(persons, sums, strict=True)]
            sites[site] = from_weights(*parts, full_weight=FULL_WEIGHT)
    return sites


def plain_rates(cells: Released, keys: Stratum) -> dict[str, ArmRates]:
    target, comparator = (cells.rates(arm, recurrent=False) for arm in arms_of(keys))
    for site in target.keys() ^ comparator.keys():
        cells.lacking[site].add("counts of one arm")
    return {site: ArmRates(target[site], comparator[site]) for site in target if site in comparator}


def models(cells: Released, keys: Stratum, sites: dict[str, ArmRates]) -> dict[str, CoxModel]:
    """The Cox model of each site that shared a usable likelihood, and has persons in both arms."""
    sent = {site: cell.profile for site, cell in cells.cells(PROFILE, keys).items() if cell.profile}
    found = {}
    for site, arms in sites.items():
        if site in sent and not is_concave(sent[site]):
            cells.lacking[site].add(PROFILE.name)
        elif site in sent and all(arm.denominator.high for arm in arms):
            found[site] = CoxModel(arms.cases, sent[site])
    return found


def _outcome(analysis: Compare, cells: Released, outcome: Stratum) -> Iterator[Row]:
    for stratum in cells.strata("outcome", "arm"):
        keys = stratum | outcome
        sites, plain = rates_by_arm(cells, keys), plain_rates(cells, keys)
        # On public data the hazard ratio is the answer. By intention to treat, the rate ratio beside it is the plain
        # one, which is what textbooks print for such data.
        fits = models(cells, keys, plain)
        public = all(site in fits and arms.cases.exact for site, arms in plain.items())
        reported = plain if public and not analysis.on_treatment else sites
        yield from with_influence(cells.statistic("rate_ratio", keys), reported, rate_ratios)
        if not (stratum or analysis.weight):
            yield from rate_ratios(cells.statistic("plain_rate_ratio", keys), plain)
        yield from with_influence(cells.statistic("hazard_ratio", keys), models(cells, keys, sites), hazard_ratios)
        for arm in arms_of(keys):
            yield from ratios(cells.statistic("rate", arm), cells.rates(arm, recurrent=False), RATE)
            yield from cells.total_rows("at_risk", arm, MEMBERS, "persons")
    risks = []
    for arm in arms_of(outcome):
        members = cells.bounds(MEMBERS, arm, "persons")
        risks.append(cells.shares(cells.bounds(CASES, arm), members))
        for step in range(1, analysis.followed_step + bool(analysis.match) + 1):
            yield from cells.total_rows("remaining", arm | {"step": str(step)}, REMAINING)
        if analysis.at and not analysis.weight:
            yield from curve_rows(analysis.at, cells, arm, members)
    if analysis.at:
        yield from risk_rows(analysis, cells, outcome)
    if analysis.weight:
        yield from WeightedArms(cells, outcome).size_rows()
    both = {site: ArmRates(risk, risks[1][site]) for site, risk in risks[0].items() if site in risks[1]}
    aligned = rates_by_arm(cells, outcome).items()
    both |= {site: arms for site, arms in aligned if isinstance(arms.target, Effective)}
    yield from detectable(cells.statistic("mdrr", outcome), both)


def _table_one(
    study: Study, analysis: Compare, cells: Released, stage: Stratum, weighted: WeightedArms | None
) -> Iterator[Row]:
    """With `weighted`, each line before weighting is followed by the same line after it."""
    arms = arms_of(stage)
    members = [cells.bounds(MEMBERS, arm) for arm in arms]
    for arm in arms:
        yield from cells.total_rows("persons", arm, MEMBERS)
    judged = analysis.confounders(study)
    for covariate in analysis.covariates:
        if covariate.variable:
            rows = _averaged(study, cells, stage, covariate, weighted)
        else:
            keys = stage | {"characteristic": covariate.name}
            rows = _counted(cells, keys, [cells.bounds(CASES, arm) for arm in arms_of(keys)], members, weighted)
        yield from (row for row in rows if row.measure != "smd" or covariate in judged)
    if analysis.all_common:
        concepts = dict.fromkeys(concept for arm in arms for concept in cells.labels(LISTED, arm, "concept"))
        for concept in concepts:
            counts = [listed_counts(cells, arm, {"concept": concept}) for arm in arms]
            yield from _counted(cells, stage | {"concept": concept}, counts, members, weighted)


def _averaged(
    study: Study, cells: Released, stage: Stratum, covariate: Characteristic, weighted: WeightedArms | None
) -> Iterator[Row]:
    """A numeric covariate in each arm. If open-ended values spoil its means, their shares are compared in its place."""
    keys, spreads, distortions = stage | {"characteristic": covariate.name}, [], []
    for arm in arms_of(keys):
        sites = moments(cells, arm)
        distortions.append(distortions_of(study, covariate, cells, arm, sites))
        rows = [row for row in means(cells.statistic("mean", arm), sites, covariate.limits) if row.pooling != "random"]
        rows += deviations(cells.statistic("sd", arm), sites)
        yield from without_spoilt(cells, rows, *distortions[-1])
        spreads.append({site: spread_of(part) for site, part in sites.items()})
    cuts, open_ends = zip(*distortions, strict=True)
    rows = differences(cells.statistic("smd", keys), *spreads)
    line = {"characteristic": covariate.name}
    after = weighted.line("mean", line, spreads, of=line) if weighted else []
    yield from without_spoilt(cells, rows + after, *cuts, *open_ends)
    if any(spoils(one, row) for one in open_ends for row in rows if row.pooling):
        counts = [{site: cell.size for site, cell in cells.cells(OPEN_ENDED, arm).items()} for arm in arms_of(keys)]
        measured = [cells.bounds(MEASURED, arm) for arm in arms_of(keys)]
        limited = stage | {"characteristic": covariate.name + ONLY_A_LIMIT}
        yield from _counted(cells, limited, counts, measured, weighted, of=line)


def _counted(
    cells: Released,
    keys: Stratum,
    counts: list[Counts],
    members: list[Counts],
    weighted: WeightedArms | None,
    of: Stratum | None = None,
) -> Iterator[Row]:
    spreads = []
    for arm, own, persons in zip(arms_of(keys), counts, members, strict=True):
        sites = cells.shares(own, persons)
        yield from plain_shares(cells.statistic("share", arm), sites)
        spreads.append({site: spread_of(part) for site, part in sites.items()})
    yield from differences(cells.statistic("smd", keys), *spreads)
    if weighted:
        yield from weighted.line("share", {key: keys[key] for key in keys if key != "stage"}, spreads, of or {})


def _preference(cells: Released) -> Iterator[Row]:
    """Each arm's histogram of preference scores, and the share of all persons whose score is in equipoise."""
    first, last = (PREFERENCE_CUTS.index(cut) + 1 for cut in EQUIPOISE)
    central: list[dict[str, CountRatio]] = []
    for arm in arms_of({}):
        members = cells.bounds(MEMBERS, arm | {"stage": "before"})
        bins = [arm | {"bin": label} for label in bin_labels(PREFERENCE_CUTS)]
        for bin_ in bins:
            yield from plain_shares(cells.statistic("share", bin_), cells.shares(cells.bounds(BINNED, bin_), members))
        inside = {}
        for site, run in cells.runs(BINNED, bins).items():
            if site in members:
                added, left = total(run[first:last]), rest(members[site], total(run[:first] + run[last:]))
                inside[site] = Bounds(*sorted((max(added.low, left.low), min(added.high, left.high))))
        central.append(cells.shares(inside, members))
    both = {
        site: CountRatio(part.count + central[1][site].count, part.denominator + central[1][site].denominator)
        for site, part in central[0].items()
        if site in central[1]
    }
    yield from plain_shares(cells.statistic("equipoise", {}), both)
