"""SQL Server's and Snowflake's SQL, without their servers: read back as that dialect by sqlglot, and run on DuckDB.

This shows that a rewrite keeps its meaning as sqlglot understands the dialect, and not that a server accepts it.
"""

import datetime
import os

import duckdb
import pytest
import sqlglot
from sqlglot import exp

from site_agent.operation.proof import prove
from site_agent.operation.proof.inline import Inline
from site_agent.operation.proof.studies import STUDIES
from site_agent.warehouse.cdm import TABLES
from site_agent.warehouse.dialects.snowflake import SNOWFLAKE
from site_agent.warehouse.dialects.sqlserver import SQLSERVER
from site_agent.warehouse.extent import find_extent
from site_agent.warehouse.observed import count_faults
from site_agent.warehouse.sql import add_days, among, flag, inline_rows, sql
from site_agent.warehouse.survey import faults_in

# As the vendors document them.
_MACROS = """
CREATE MACRO vendor_add(day, n) AS day + CAST(n AS INT);
CREATE MACRO vendor_split(text, mark) AS TABLE SELECT UNNEST(string_split(text, mark)) AS value"""


class ReadBack:
    interrupt = close = None

    def __init__(self, dialect):
        self.dialect, self.connection = dialect, duckdb.connect().execute(_MACROS)

    def fetch(self, query):
        text = self.dialect.render(query).replace("DATEADD(DAY,", "vendor_add(").replace("STRING_SPLIT", "vendor_split")
        tree = sqlglot.parse_one(text, self.dialect.name)
        if self.dialect is SQLSERVER:
            assert not list(against_tsql(tree))
        for node in reversed(list(tree.dfs())):
            if isinstance(node, exp.Anonymous) and node.name == "vendor_add":
                node.set("expressions", node.expressions[::-1])
            elif isinstance(node, exp.DataType) and node.is_type("float"):
                node.replace(exp.DataType.build("DOUBLE"))
            elif isinstance(node, exp.TimeStrToTime):
                node.replace(node.this)
        text = tree.sql("duckdb", copy=False).replace("INNER JOIN LATERAL", "CROSS JOIN LATERAL")
        found = self.connection.sql(text).to_arrow_table()
        return found.rename_columns([name.lower() for name in found.column_names])


def against_tsql(tree):
    """What SQL Server refuses, and DuckDB would run."""
    for node in tree.walk():
        match node:
            case exp.With() if node.parent is not tree:
                yield "a nested WITH"
            case exp.Boolean():
                yield "TRUE or FALSE"
            case exp.Anonymous() if node.name.upper() == "BIT_OR":
                yield "BIT_OR"
            case exp.Select():
                if any(isinstance(one.unalias().unnest(), exp.Predicate | exp.Connector) for one in node.selects):
                    yield "a test as a value"
                if node.parent and node.args.get("order") and not (node.args.get("limit") or node.args.get("offset")):
                    yield "ORDER BY in a subquery"
            case exp.Group() if not all(one.find(exp.Column) for one in node.expressions):
                yield "GROUP BY a constant"
            case exp.Sum() | exp.Min() | exp.Max() | exp.Avg() | exp.Count() if node.find(exp.Select):
                yield "a query in an aggregate"
            case exp.Case() | exp.Coalesce() if levels(node) > 10:
                yield "over 10 levels of CASE"


def levels(node):
    return isinstance(node, exp.Case | exp.Coalesce) + levels(node.parent) if node else 0


both = pytest.mark.parametrize("dialect", [SQLSERVER, SNOWFLAKE], ids=lambda one: one.name)


@both
def test_the_known_answers_survive(dialect, monkeypatch):
    if not os.environ.get("FED_FUZZ"):
        few = ("episodes and days", "entry by age", "distribution and top", "compare", "excluded concepts")
        few += ("cooccurrence",)
        monkeypatch.setattr("site_agent.operation.proof.STUDIES", {name: STUDIES[name] for name in few})
    assert [fault for verdict in prove(ReadBack(dialect)) for fault in verdict.faults] == []


@both
def test_the_extent_of_the_data_and_their_faults_are_found(dialect):
    fetch = Inline(ReadBack(dialect)).fetch
    extent = find_extent(fetch, datetime.date(2022, 1, 1))
    assert (extent.first, extent.last) == (datetime.date(2020, 1, 1), datetime.date(2020, 12, 31))
    timeline = count_faults(fetch, extent)
    assert [timeline.persons[one] for one in ("all", "odd_death", "no_start", "no_end", "merged")] == [4, 2, 1, 2, 1]
    assert faults_in(fetch, timeline, dict.fromkeys(TABLES, 0) | {"drug_exposure": 9})["faulty_rows"] == {
        "orphan": {"drug_exposure": 1}
    }


@both
def test_a_very_long_list_keeps_every_id(dialect):
    rows = inline_rows(["n"], [[n] for n in (-1, 0, 15_999, 16_000, 16_001, 16_002)])
    query = sql("SELECT n FROM (:rows) AS r WHERE NOT :test ORDER BY n", rows=rows, test=among(sql("n"), range(16_002)))
    assert ReadBack(dialect).fetch(query)["n"].to_pylist() == [-1, 16_002]


def test_sql_server_takes_deeply_nested_criteria():
    test = sql("n = 1")
    for _ in range(25):
        test = sql(":held = 0", held=flag(test))
    rows = inline_rows(["n"], [[1], [2]])
    query = sql("SELECT n, :held AS held FROM (:rows) AS r WHERE :test", held=flag(test), rows=rows, test=test)
    assert ReadBack(SQLSERVER).fetch(query).to_pylist() == [{"n": 2, "held": 1}]


def test_sql_server_keeps_dates_within_its_calendar():
    first, last = datetime.date.min, datetime.date.max
    days = [add_days(last, 1), add_days(first, -1), *(sql(f"add_days(:day, 1 + {n})", day=last) for n in (9, "NULL"))]
    found = ReadBack(SQLSERVER).fetch(sql("SELECT :days", days=days))
    assert [one[0].as_py() for one in found.columns] == [last, first, last, None]


def test_sql_server_takes_a_preview_of_an_ordered_query():
    inner = sql("WITH rows_1 AS (SELECT 1 AS n) SELECT * FROM rows_1 ORDER BY n")
    assert ReadBack(SQLSERVER).fetch(sql("SELECT * FROM (:inner) AS q LIMIT 0", inner=inner)).to_pydict() == {"n": []}
