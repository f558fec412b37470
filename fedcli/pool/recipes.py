"""Which cells make which measures, for each kind of analysis."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from fedcli.pool.axes import axis_of
from fedcli.pool.capped import CutEvents, CutValues
from fedcli.pool.cooccurrence import cooccurrence_rows
from fedcli.pool.curves import risk_rows, survival_rows
from fedcli.pool.doubts import without_spoilt
from fedcli.pool.feasibility import feasibility_rows
from fedcli.pool.open_ended import OpenEnded
from fedcli.pool.released import Released, Stratum
from fedcli.rows import UNBINNED, Row
from fedcli.stats import standardisation
from fedcli.stats.leave_one_out import with_influence
from fedcli.stats.means import Moments, deviations, means
from fedcli.stats.quantiles import Histogram, quantiles
from fedcli.stats.rates import PROPORTION, RATE, Ratio, ratios, summed
from fedcli.stats.statistic import NOTHING, rest, totals
from specs.analyses.baseline import Baseline
from specs.analyses.cooccurrence import Cooccurrence
from specs.analyses.count import Count
from specs.analyses.distribution import Distribution
from specs.analyses.feasibility import Feasibility
from specs.analyses.incidence import Incidence
from specs.analyses.prevalence import Prevalence
from specs.analyses.risk import Risk
from specs.analyses.survival import Survival
from specs.analyses.top import Top
from specs.language.labels import bin_labels
from specs.language.model import Analysis, Study
from specs.language.structure import attrition_steps
from specs.protocol.cells import SETTLED
from specs.protocol.counts import Bounds

Rows = Iterator[Row]
_QUARTILES = {"q1": 0.25, "median": 0.5, "q3": 0.75}
_proportions, _rates = partial(ratios, scale=PROPORTION), partial(ratios, scale=RATE)


def analysis_rows(study: Study, analysis: Analysis, cells: Released) -> Rows:
    cut = [CutEvents(analysis.cap, cells)] if isinstance(analysis, Incidence) else []
    for stratum in cells.strata():
        members = cells.bounds("members", stratum, "persons" if isinstance(analysis, Incidence) else "size")
        match analysis:
            case Count():
                yield from totals(cells.line(analysis.per, stratum), members)
            case Prevalence():
                sites = occurrence(analysis, cells, stratum)
                yield from with_influence(cells.line("prevalence", stratum), sites, _proportions)
            case Risk():
                yield from risk_rows(analysis, cells, stratum, members)
            case Incidence():
                rates = with_influence(cells.line("rate", stratum), occurrence(analysis, cells, stratum), _rates)
                yield from without_spoilt(cells, rates, *cut)
                yield from totals(cells.line("at_risk", stratum), members)
            case Survival():
                yield from survival_rows(analysis, cells, stratum, members)
            case Distribution():
                yield from _distribution(study, analysis, cells, stratum, members)
            case Baseline():
                yield from _baseline(study, analysis, cells, stratum, members)
            case Feasibility():
                yield from feasibility_rows(study, analysis, cells)
            case Cooccurrence():
                yield from cooccurrence_rows(analysis, cells, stratum)
            case Top():
                yield from _top(analysis, "sequence" if analysis.of in study.variables else "concept", cells, stratum)
    if isinstance(analysis, Prevalence | Incidence) and analysis.standardise:
        yield from without_spoilt(
            cells, _standardised(analysis, standardisation.weights(analysis.standardise), cells), *cut
        )


def attrition_rows(study: Study, cells: Released) -> Rows:
    steps = [{"step": str(step + 1)} for step in range(len(attrition_steps(study)))]
    for quantity in ("remaining", "unmeasured"):
        for step in steps:
            yield from totals(cells.line(quantity, step), cells.bounds(quantity, step, "persons"))


def diagnostic_rows(study: Study, cells: Released, attrition: Released) -> Rows:
    for name in cells.labels("measured", {}, "events"):
        measured = cells.bounds("measured", {"events": name})
        for quantity in ("unknown_unit", "implausible", "censored"):
            yield from _share(cells, quantity, quantity, {"events": name}, measured)
    for quantity in SETTLED:
        if any(found.low for found in cells.bounds(quantity, {}).values()):
            yield from _share(cells, quantity, quantity, {}, cells.bounds("persons", {}))
    if attrition_steps(study)[1:2] == ["observation"]:
        entered, observed = (attrition.bounds("remaining", {"step": step}, "persons") for step in "12")
        yield from ratios(cells.line("outside_observation", {}), _others(cells, observed, entered), PROPORTION)


def _share(cells: Released, measure: str, quantity: str, stratum: Stratum, wholes: dict[str, Bounds]) -> list[Row]:
    return ratios(cells.line(measure, stratum), cells.shares(cells.bounds(quantity, stratum), wholes), PROPORTION)


def _others(cells: Released, parts: dict[str, Bounds], wholes: dict[str, Bounds]) -> dict[str, Ratio]:
    pairs = cells.shares(parts, wholes)
    return {site: replace(pair, count=rest(pair.denominator, pair.count)) for site, pair in pairs.items()}


def occurrence(analysis: Prevalence | Incidence, cells: Released, stratum: Stratum) -> dict[str, Ratio]:
    if isinstance(analysis, Incidence):
        return cells.rates(stratum, recurrent=analysis.washout is not None)
    return cells.shares(cells.bounds("cases", stratum, "persons"), cells.bounds("members", stratum, "persons"))


def _standardised(
    analysis: Prevalence | Incidence, weights: dict[standardisation.Band, float], cells: Released
) -> Rows:
    measure, scale = ("rate", RATE) if isinstance(analysis, Incidence) else ("prevalence", PROPORTION)
    strata = cells.strata("standard_age", "standard_sex")
    shown: set[standardisation.Band] = set()
    for stratum in strata:
        found = {
            (age, sex): occurrence(analysis, cells, stratum | {"standard_age": age, "standard_sex": sex})
            for age, sex in weights
        }
        sites = {
            site: {band: parts.get(site, Ratio(NOTHING, NOTHING)) for band, parts in found.items()}
            for site in cells.sites
            if any(site in parts for parts in found.values())
        }
        # The whole cohort comes first, and fixes the bands, so that strata can be compared too.
        shown = shown or {band for bands in sites.values() for band in standardisation.covered(bands)}
        within = {band: weight * (band in shown) for band, weight in weights.items()}
        crude = occurrence(analysis, cells, stratum) | {
            site: replace(summed(sites[site].values()), count=cell.size)
            for site, cell in cells.cells("banded_cases", stratum).items()
            if site in sites
        }
        yield from standardisation.standardised(
            cells.line(f"standardised_{measure}", stratum), sites, crude, within, scale
        )
    if not strata:
        cells.notes.append("no site sent counts by age and sex, so nothing is standardised.")
    if 0 < len(shown) < len(weights):
        cells.notes.append(
            f"the age and sex bands with enough persons cover only {sum(weights[band] for band in shown):.0%} of the "
            "standard population. All standardised figures here are for those bands, and compare with no others."
        )


def moments(cells: Released, stratum: Stratum) -> dict[str, Moments]:
    measured = cells.bounds("measured", stratum)
    values, squares = (cells.bounds(quantity, stratum, "sum") for quantity in ("values", "squares"))
    sent = [cells.cells(quantity, stratum) for quantity in ("values", "squares")]
    sites = {
        site: Moments(n, values[site], squares[site], ((n, sent[0][site], sent[1][site]),))
        for site, n in measured.items()
        if site in values and site in squares
    }
    for site, clusters in cells.clusters(stratum).items():
        if (part := sites.get(site)) and part.n.low > 1:
            sites[site] = replace(part, dispersion=clusters.of_mean(part.variance().middle * (part.n.middle - 1)))
    return sites


def _sent(cells: Released, quantity: str, stratum: Stratum) -> dict[str, Bounds]:
    """Of a quantity that only some variables have, from the sites that are sure to have such persons."""
    return {site: cell.size for site, cell in cells.cells(quantity, stratum).items() if cell.size.low > 0}


def _averages(
    study: Study, variable: str, limits: tuple[float, float] | None, cells: Released, stratum: Stratum
) -> Rows:
    sites = moments(cells, stratum)
    rows = [*means(cells.line("mean", stratum), sites, limits), *deviations(cells.line("sd", stratum), sites)]
    cut = CutValues(stratum.get("characteristic", variable), limits, cells, stratum, sites)
    return without_spoilt(cells, rows, cut, OpenEnded(study, variable, cells, stratum, sites))


def _missing(cells: Released, stratum: Stratum, members: dict[str, Bounds]) -> list[Row]:
    return ratios(
        cells.line("missing", stratum), _others(cells, cells.bounds("measured", stratum), members), PROPORTION
    )


def _distribution(
    study: Study, analysis: Distribution, cells: Released, stratum: Stratum, members: dict[str, Bounds]
) -> Rows:
    yield from _averages(study, analysis.variable, analysis.limits, cells, stratum)
    measured = cells.bounds("measured", stratum)
    axis = axis_of(study, analysis.variable, analysis.cuts or ())
    bins = [stratum | {"bin": label} for label in bin_labels(axis.cuts)]
    unbinned = _sent(cells, "unbinned", stratum)
    sites = {
        site: Histogram(measured[site], run, unbinned.get(site, Bounds(0, 0)))
        for site, run in cells.runs("binned", bins).items()
        if site in measured
    }
    for measure, share in _QUARTILES.items():
        yield from quantiles(cells.line(measure, stratum), sites, axis, share)
    for bin_ in bins:
        yield from _share(cells, "share", "binned", bin_, measured)
    if unbinned:
        counts = {site: cell.size for site, cell in cells.cells("unbinned", stratum).items()}
        yield from ratios(cells.line("share", stratum | {"bin": UNBINNED}), cells.shares(counts, measured), PROPORTION)
    yield from _missing(cells, stratum, members)


def _baseline(study: Study, analysis: Baseline, cells: Released, stratum: Stratum, members: dict[str, Bounds]) -> Rows:
    yield from totals(cells.line("persons", stratum), members)
    for characteristic in analysis.characteristics:
        line = stratum | {"characteristic": characteristic.name}
        if characteristic.variable:
            yield from _averages(study, characteristic.variable, characteristic.limits, cells, line)
            yield from _missing(cells, line, members)
        else:
            yield from _share(cells, "share", "cases", line, members)


def listed_counts(cells: Released, stratum: Stratum, row: Stratum) -> dict[str, Bounds]:
    """A row that a site did not list has the bounds of any row left out there."""
    listed = {site: cell.persons for site, cell in cells.cells("listed", stratum | row).items()}
    return cells.bounds("unlisted", stratum) | listed


def _top(analysis: Top, key: str, cells: Released, stratum: Stratum) -> Rows:
    members = cells.bounds("members", stratum)
    listed = {label: listed_counts(cells, stratum, {key: label}) for label in cells.labels("listed", stratum, key)}

    def rank(label: str) -> tuple[float, int, str]:
        id_ = int(label) if re.fullmatch(r"-?[0-9]{1,19}", label) else 0
        return -sum(count.low for count in listed[label].values()), id_, label

    for label in sorted(listed, key=rank)[: analysis.limit]:
        counts = {site: listed[label][site] for site in members if site in listed[label]}
        if any(count.hidden for count in counts.values()):
            cells.notes.append(
                "a row that a site did not list is pooled as a range up to that site's limit, never as 0."
            )
        yield from ratios(cells.line("share", stratum | {key: label}), cells.shares(counts, members), PROPORTION)
