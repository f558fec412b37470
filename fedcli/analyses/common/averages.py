"""The mean of a variable: its rows and its unit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from fedcli.analyses.common.distortions import Distortion, cut_values, open_ended, without_spoilt
from fedcli.pool.released import Released, Stratum
from fedcli.report.numbers import SUMMARIES
from fedcli.rows import Row
from fedcli.stats.means import Moments, deviations, means
from specs.analyses.common.characteristics import Characteristic
from specs.language.model import InUnit, Own, Study, Summary
from specs.protocol.draws import VALUE_STEPS
from specs.protocol.quantities import CENTRED, MEASURED, SQUARES, VALUES

_IN_DAYS = ("days_covered", "days_to_first", "length", "supply", "observed_before", "observed_after", "days_in_cohort")


def moments(cells: Released, stratum: Stratum, limits: tuple[float, float] | None = None) -> dict[str, Moments]:
    measured = cells.bounds(MEASURED, stratum)
    sites, centred = {}, [cells.cells(quantity, stratum) for quantity in CENTRED]
    for site, n in measured.items():
        if limits and len(sums := [one for sent in centred if site in sent and (one := sent[site].sum)]) == len(
            CENTRED
        ):
            sites[site] = Moments.of_centred(
                n, sums[0].scaled(1 / VALUE_STEPS), sums[1].scaled(1 / VALUE_STEPS), limits
            )
            sites[site] = replace(sites[site], dispersion=cells.if_entries_alike(site))
    values, squares = (cells.bounds(quantity, stratum, "sum", but_for=sites) for quantity in (VALUES, SQUARES))
    sent = [cells.cells(quantity, stratum) for quantity in (VALUES, SQUARES)]
    for site in values.keys() & squares.keys() & measured.keys():
        sites[site] = Moments(
            measured[site], values[site], squares[site], ((measured[site], sent[0][site], sent[1][site]),)
        )
    for site, clusters in cells.clusters(stratum).items():
        if (part := sites.get(site)) and part.n.low > 1:
            sites[site] = replace(part, dispersion=clusters.of_mean(part.variance().middle * (part.n.middle - 1)))
    return {site: sites[site] for site in measured if site in sites}


def average_rows(study: Study, line: Characteristic, cells: Released, stratum: Stratum) -> Iterator[Row]:
    """The mean and the standard deviation, without an estimate where too many values are cut or open-ended."""
    sites = moments(cells, stratum, line.limits)
    rows = means(cells.statistic("mean", stratum), sites, line.limits)
    rows += deviations(cells.statistic("sd", stratum), sites)
    return without_spoilt(cells, rows, *distortions_of(study, line, cells, stratum, sites))


def distortions_of(
    study: Study, line: Characteristic, cells: Released, stratum: Stratum, sites: dict[str, Moments]
) -> tuple[Distortion, Distortion]:
    return cut_values(line, cells, stratum, sites), open_ended(study, line.variable or "", cells, stratum, sites)


def unit_of(study: Study, name: str | None) -> str | None:
    variable = study.variables.get(name or "")
    if not isinstance(variable, InUnit):
        return None
    field = variable.field if isinstance(variable, Own | Summary) else None
    in_days = field in _IN_DAYS or (isinstance(variable, Summary) and variable.take in _IN_DAYS)
    return variable.unit or ("years" if field == "age" else "days" if in_days else None)


def characteristic_unit(study: Study, lines: Sequence[Characteristic], row: Row) -> str | None:
    """The unit of a row of Table 1."""
    if row.measure not in SUMMARIES:
        return None
    return unit_of(study, next(line.variable for line in lines if line.name == row.stratum["characteristic"]))


def mean_label(name: str, unit: str | None) -> str:
    return f"{name}, {unit}: mean (SD)" if unit else f"{name}: mean (SD)"
