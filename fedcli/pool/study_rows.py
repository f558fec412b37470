"""The rows that every study has, whatever its analyses: the attrition and the data checks."""

from collections.abc import Iterator

from fedcli.pool.released import Released
from fedcli.pool.shares import rest_rows, share_rows
from fedcli.rows import Row
from fedcli.stats.statistic import totals
from specs.language.model import Study
from specs.language.structure import attrition_steps
from specs.protocol.quantities import (
    CENSORED_RESULT,
    IMPLAUSIBLE,
    PERSONS,
    REMAINING,
    SETTLED,
    UNKNOWN_UNIT,
    UNMEASURED,
    WITH_RESULT,
)


def attrition_rows(study: Study, cells: Released) -> Iterator[Row]:
    for quantity in (REMAINING, UNMEASURED):
        for step in map(quantity.at, range(1, len(attrition_steps(study)) + 1)):
            yield from totals(cells.statistic(quantity.name, step), cells.bounds(quantity, step, "persons"))


def data_check_rows(study: Study, cells: Released, attrition: Released) -> Iterator[Row]:
    for events in map(WITH_RESULT.at, cells.labels(WITH_RESULT, {}, "events")):
        measured = cells.bounds(WITH_RESULT, events)
        for quantity in (UNKNOWN_UNIT, IMPLAUSIBLE, CENSORED_RESULT):
            yield from share_rows(cells, quantity.name, events, cells.bounds(quantity, events), measured)
    for quantity in SETTLED:
        if any(found.low for found in cells.bounds(quantity, {}).values()):
            yield from share_rows(cells, quantity.name, {}, cells.bounds(quantity, {}), cells.bounds(PERSONS, {}))
    if attrition_steps(study)[1:2] == ["observation"]:
        entered, observed = (attrition.bounds(REMAINING, REMAINING.at(step), "persons") for step in (1, 2))
        yield from rest_rows(cells, "outside_observation", {}, observed, entered)
