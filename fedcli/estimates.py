"""From the sites' cells to the rows of a result, with their caveats: each analysis's, the attrition, and checks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from fedcli.analyses.base import kinds_of
from fedcli.answers import SiteAnswer, described
from fedcli.pool.attrition import attrition_rows
from fedcli.pool.caveats import faults
from fedcli.pool.plausibility import implausible
from fedcli.pool.released import Released
from fedcli.rows import Row
from fedcli.stats.rates import PROPORTION, ratios
from fedcli.stats.statistic import rest
from specs.language.model import Study
from specs.language.structure import attrition_steps
from specs.protocol import quantities
from specs.protocol.cells import ATTRITION, DIAGNOSTICS


@dataclass(frozen=True)
class Estimates:
    rows: list[Row]
    warnings: list[str]


@np.errstate(all="ignore")  # absurd bounds may overflow, and a row keeps only finite numbers
def estimate(study: Study, answers: list[SiteAnswer]) -> Estimates:
    """`study` is resolved. Rows are ordered by analysis, measure and stratum, with the sites before the pooled."""
    answers = [answer for answer in answers if answer.status == "ok"]
    persons = {name: site.persons[0] for name, site in described(answers).items()}
    rows: list[Row] = []
    warnings: list[str] = []
    for kind in kinds_of(study, answers):
        cells = kind.released()
        found = _by_measure(kind.pool(cells))
        notes = replace(kind, rows=found).caveats(cells)
        rows += found
        warnings += _headed(cells, [*faults(cells), *implausible(found, kind.frequency, persons), *notes])
    attrition, checks = Released(ATTRITION, answers), Released(DIAGNOSTICS, answers)
    rows += attrition_rows(attrition, len(attrition_steps(study)))
    rows += _by_measure(_data_check_rows(study, checks, attrition))
    warnings += _headed(attrition, faults(attrition)) + _headed(checks, faults(checks))
    return Estimates(rows, list(dict.fromkeys(warnings)))


def _by_measure(rows: Iterable[Row]) -> list[Row]:
    measures: dict[str, list[Row]] = {}
    for row in rows:
        measures.setdefault(row.measure, []).append(row)
    return [row for own in measures.values() for row in own]


def _headed(cells: Released, notes: Iterable[str]) -> list[str]:
    return [f"In '{cells.analysis}', {note}" for note in notes]


def _data_check_rows(study: Study, cells: Released, attrition: Released) -> Iterator[Row]:
    for events in map(quantities.WITH_RESULT.at, cells.labels(quantities.WITH_RESULT, {}, "events")):
        measured = cells.bounds(quantities.WITH_RESULT, events)
        for quantity in (quantities.UNKNOWN_UNIT, quantities.IMPLAUSIBLE, quantities.CENSORED_RESULT):
            yield from cells.share_rows(quantity.name, events, cells.bounds(quantity, events), measured)
    for quantity in quantities.SETTLED:
        counts = cells.bounds(quantity, {})
        if any(count.if_sure for count in counts.values()):
            yield from cells.share_rows(quantity.name, {}, counts, cells.bounds(quantities.PERSONS, {}))
    if attrition_steps(study)[1:2] == ["observation"]:
        remaining = quantities.REMAINING
        entered, observed = (attrition.bounds(remaining, remaining.at(step), "persons") for step in (1, 2))
        # With noise, those who leave are drawn themselves. The two steps share most of their noise.
        drawn = {site: cell.persons for site, cell in attrition.cells(quantities.LEAVING, remaining.at(2)).items()}
        outside = {
            site: replace(part, count=drawn.get(site) or rest(part.denominator, part.count))
            for site, part in cells.shares(observed, entered).items()
        }
        yield from ratios(cells.statistic("outside_observation", {}), outside, PROPORTION)
