"""The SQL that holds each person to the `spread` of a noisy table, on rows that exceed it. No noise is added here."""

from typing import Any

from site_agent.compile.local import LocalData
from site_agent.compile.noisy_tables import bounded_aggregates, read_tables
from site_agent.compile.tally import Dimension, Headcount, Listing, Tally, tally_query
from site_agent.operation.proof.studies import spec_of
from site_agent.plan import StudyPlan
from site_agent.privacy.caps import Cap, Share
from site_agent.privacy.tables import Table
from site_agent.warehouse.sql import column, inline_rows, sql
from specs.protocol.quantities import MEMBERS

_ANY_STUDY = {"spec": {"cohort": {"entry": "everyone"}, "analyses": [{"kind": "count"}]}}  # for a statement to build on
_COLUMNS = ["person_id", "stratum", "amount", "item"]
_ROWS = [[1, 0, 6, 7], [1, 0, 24, 8], [2, 0, -8, 7], [2, 1, 9, 7], [3, 1, -3, 8]]
ANSWERS = {
    "one cell each": [1, 1],  # person 2 is in both strata, and so in neither
    "two cells each": [2, 2],
    "sums": [4, 4],  # person 1's 30 is cut to 10, and person 2's -8 and 9 shrink to -6 and 7; so 10 - 6, and 7 - 3
    "lists": [{"7": 2, "8": 1}, {"8": 1}],  # person 2 counts in the first stratum alone
}


def run(local: LocalData) -> dict[str, Any]:
    statement = StudyPlan(spec_of(_ANY_STUDY), local).statement
    rows, by = statement.add("rows", inline_rows(_COLUMNS, _ROWS)), [Dimension("stratum", "stratum", ["0", "1"])]
    counts = [
        Headcount("one cell each", MEMBERS),
        Headcount("two cells each", MEMBERS, table=Table(spread=2)),
        Headcount("sums", MEMBERS, sql("amount <> 0"), Share(column("amount"), Cap(-10, 10, whole=True))),
    ]
    listed = Headcount("lists", MEMBERS, table=Table(spread=3))
    tallies = [Tally(rows, counts, by), Tally(rows, [listed], by, listing=Listing("item", "item", str, 2))]
    query = tally_query(statement, tallies, [bounded_aggregates(statement, one) for one in tallies])
    tables = read_tables(local.warehouse.fetch(query), tallies, ())
    return {
        name: [one.rows for one in table.lists] or [one.value for one in table.numbers]
        for name, table in zip(ANSWERS, tables, strict=True)
    }
