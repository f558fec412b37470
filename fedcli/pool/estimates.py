"""From the sites' cells to the rows of a result, with their caveats."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from fedcli.answers import SiteAnswer
from fedcli.pool.caveats import caveats, faults
from fedcli.pool.comparison import comparison_rows
from fedcli.pool.comparison_caveats import comparison_caveats
from fedcli.pool.plausibility import implausible
from fedcli.pool.recipes import analysis_rows, attrition_rows, diagnostic_rows
from fedcli.pool.released import Released, released
from fedcli.rows import Row
from specs.analyses.compare import Compare
from specs.language.model import Study
from specs.language.readback.names import Names
from specs.protocol.cells import ATTRITION, DIAGNOSTICS


@dataclass(frozen=True)
class Estimates:
    rows: list[Row]
    warnings: list[str]


@np.errstate(all="ignore")  # absurd bounds may overflow, and a row keeps only finite numbers
def estimate(study: Study, answers: list[SiteAnswer]) -> Estimates:
    """`study` is resolved. Rows are ordered by analysis, measure and stratum, with the sites before the pooled."""
    answered = [answer for answer in answers if answer.status == "ok"]
    persons = {one.name: one.description.persons[0] for one in answered if one.description}
    rows: list[Row] = []
    warnings: list[str] = []
    for analysis in study.analyses:
        cells = released(study, analysis, answered)
        if isinstance(analysis, Compare):
            found = _by_measure(comparison_rows(study, analysis, cells))
            notes = comparison_caveats(analysis, cells, found, Names(study), concept_names(answered))
        else:
            found = _by_measure(analysis_rows(study, analysis, cells))
            notes = caveats(analysis, cells, found)
        rows += found
        warnings += _headed(cells, [*faults(cells), *implausible(found, persons), *notes])
    attrition, diagnostics = Released(ATTRITION, [], answered), Released(DIAGNOSTICS, [], answered)
    rows += attrition_rows(study, attrition)
    rows += _by_measure(diagnostic_rows(study, diagnostics, attrition))
    warnings += _headed(attrition, faults(attrition)) + _headed(diagnostics, faults(diagnostics))
    return Estimates(rows, list(dict.fromkeys(warnings)))


def concept_names(answers: Sequence[SiteAnswer]) -> dict[str, str]:
    """By id, as the first site to name each one does."""
    return {str(concept): name for answer in reversed(answers) for concept, name in answer.concept_names.items()}


def _by_measure(rows: Iterable[Row]) -> list[Row]:
    measures: dict[str, list[Row]] = {}
    for row in rows:
        measures.setdefault(row.measure, []).append(row)
    return [row for own in measures.values() for row in own]


def _headed(cells: Released, notes: Iterable[str]) -> list[str]:
    return [f"In '{cells.analysis}', {note}" for note in notes]
