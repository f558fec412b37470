"""The data checks of laboratory values."""

from site_agent.compile.records import records
from site_agent.compile.results import converted_value, usable_value
from site_agent.compile.statement import Statement
from site_agent.compile.tally import Quantity, Tally
from site_agent.warehouse.sql import sql
from specs import model
from specs.cells import DIAGNOSTICS
from specs.model import InUnit
from specs.structure import anchored, leaves


def value_checks(statement: Statement) -> list[Tally]:
    """For each table read for values in a unit: the persons with values, and with some that could not be used."""
    study = statement.study
    units: dict[str, InUnit] = {}
    for node, events in anchored(study):
        if isinstance(node, InUnit) and node.unit:
            read = leaves(study, study.events[node.of] if isinstance(node, model.Summary) else events)
            units |= {
                name: node for name, one in study.events.items() if name not in units and any(one is r for r in read)
            }
    tallies = []
    for name, unit in units.items():
        analytes = statement.analytes(study.events[name])
        rows = statement.make(
            "measured",
            """SELECT r.person_id, :converted AS converted, :plausible AS plausible FROM :records r
               WHERE r.value IS NOT NULL AND r.person_id IN (SELECT person_id FROM people)""",
            converted=converted_value("r", unit, analytes),
            plausible=usable_value("r", unit, analytes),
            records=records(statement, study.events[name]),
        )
        tests = {
            "measured": None,
            "unknown_unit": sql("converted IS NULL"),
            "implausible": sql("converted IS NOT NULL AND plausible IS NULL"),
        }
        tallies.append(
            Tally(rows, [Quantity(DIAGNOSTICS, key, test, keys={"events": name}) for key, test in tests.items()])
        )
    return tallies
