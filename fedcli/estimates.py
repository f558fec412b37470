"""From the sites' cells to the rows of a result, with their caveats."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from fedcli.analyses.base import kinds_of
from fedcli.answers import SiteAnswer
from fedcli.pool.caveats import faults
from fedcli.pool.plausibility import implausible
from fedcli.pool.released import Released
from fedcli.pool.study_rows import attrition_rows, data_check_rows
from fedcli.rows import Row
from specs.language.model import Study
from specs.protocol.cells import ATTRITION, DIAGNOSTICS


@dataclass(frozen=True)
class Estimates:
    rows: list[Row]
    warnings: list[str]


@np.errstate(all="ignore")  # absurd bounds may overflow, and a row keeps only finite numbers
def estimate(study: Study, answers: list[SiteAnswer]) -> Estimates:
    """`study` is resolved. Rows are ordered by analysis, measure and stratum, with the sites before the pooled."""
    answers = [answer for answer in answers if answer.status == "ok"]
    persons = {one.name: one.description.persons[0] for one in answers if one.description}
    rows: list[Row] = []
    warnings: list[str] = []
    for kind in kinds_of(study, answers):
        cells = kind.released()
        found = _by_measure(kind.pool(cells))
        notes = replace(kind, rows=found).caveats(cells)
        rows += found
        warnings += _headed(cells, [*faults(cells), *implausible(found, kind.frequency, persons), *notes])
    attrition, checks = Released(ATTRITION, answers), Released(DIAGNOSTICS, answers)
    rows += attrition_rows(study, attrition)
    rows += _by_measure(data_check_rows(study, checks, attrition))
    warnings += _headed(attrition, faults(attrition)) + _headed(checks, faults(checks))
    return Estimates(rows, list(dict.fromkeys(warnings)))


def _by_measure(rows: Iterable[Row]) -> list[Row]:
    measures: dict[str, list[Row]] = {}
    for row in rows:
        measures.setdefault(row.measure, []).append(row)
    return [row for own in measures.values() for row in own]


def _headed(cells: Released, notes: Iterable[str]) -> list[str]:
    return [f"In '{cells.analysis}', {note}" for note in notes]
