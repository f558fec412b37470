"""The data checks of laboratory values."""

from site_agent.compile.records import records
from site_agent.compile.results import converted_value, usable_value
from site_agent.compile.statement import Statement
from site_agent.compile.tally import Headcount, Tally
from site_agent.compile.values import CENSORING
from site_agent.warehouse.sql import column, sql
from specs.language.structure import results_read
from specs.protocol.cells import DIAGNOSTICS
from specs.protocol.quantities import CENSORED_RESULT, IMPLAUSIBLE, OPEN_ENDED_RESULT, UNKNOWN_UNIT, WITH_RESULT

_CHECKS = {
    UNKNOWN_UNIT: "converted IS NULL",
    IMPLAUSIBLE: "converted IS NOT NULL AND usable IS NULL",
    CENSORED_RESULT: "usable IS NOT NULL AND censoring <> 0",
    OPEN_ENDED_RESULT: "usable IS NOT NULL AND (censoring > 0 OR (censoring < 0 AND usable <= 0))",
}


def value_checks(statement: Statement) -> list[Tally]:
    """For each set whose values are read: the persons with values, and with some that are unusable or only limits."""
    tallies = []
    for name, unit in results_read(statement.study).items():
        events = statement.study.events[name]
        analytes, read = statement.analytes(events), records(statement, events)
        rows = statement.make(
            "measured",
            """SELECT r.person_id, :converted AS converted, :usable AS usable, :sign AS censoring FROM :records r
               WHERE r.value IS NOT NULL AND r.person_id IN (SELECT person_id FROM people)""",
            converted=converted_value("r", unit, analytes) if unit else column("value", "r"),
            usable=usable_value("r", unit, analytes),
            sign=column(CENSORING, "r") if CENSORING in read.columns else 0,
            records=read,
        )
        tests = {WITH_RESULT: None} | {key: sql(test) for key, test in _CHECKS.items()}
        tallies.append(
            Tally(rows, [Headcount(DIAGNOSTICS, key, test, keys=key.at(name)) for key, test in tests.items()])
        )
    return tallies
