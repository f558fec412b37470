"""Many facts about whole tables in one statement, since a server may take a second over the least of them."""

from collections.abc import Callable, Mapping
from functools import cache

import pyarrow as pa

from site_agent.warehouse.sql import Sql, sql, union

Fetch = Callable[[Sql], pa.Table]
Fact = tuple[str, str]  # an aggregate, and its rows

RELEASED = "MAX(COALESCE(source_release_date, cdm_release_date))", "cdm_source"
EDITION = "MAX(vocabulary_version)", "vocabulary WHERE vocabulary_id = 'None'"


def ask(fetch: Fetch, facts: Mapping[str, Fact], recurring: bool = False) -> dict[str, str | None]:
    """Fetches facts, as text. A `recurring` statement is rendered once, so it must not read `people` or `periods`."""
    found = {row["n"]: row["found"] for row in fetch(_query(recurring, *facts.values())).to_pylist()} if facts else {}
    return {name: found[n] for n, name in enumerate(facts)}


def counts(fetch: Fetch, rows: Mapping[str, str]) -> dict[str, int]:
    found = ask(fetch, {name: ("COUNT(*)", one) for name, one in rows.items()})
    return {name: int(count or 0) for name, count in found.items()}


def sums(fetch: Fetch, asked: Mapping[str, Mapping[str, str]]) -> dict[str, dict[str, int]]:
    """For each set of rows, how many pass each of its named tests. It reads them once."""
    width, queries = max(map(len, asked.values())), []
    for n, (rows, tests) in enumerate(asked.items()):
        values = [f"SUM({one_if(test)})" for test in tests.values()] + ["0"] * (width - len(tests))
        queries.append(sql(f"SELECT {n} AS n, {', '.join(f'{x} AS v{i}' for i, x in enumerate(values))} FROM {rows}"))
    found = {row["n"]: row for row in fetch(union(queries)).to_pylist()}
    return {
        rows: {name: int(found[n][f"v{i}"] or 0) for i, name in enumerate(tests)}
        for n, (rows, tests) in enumerate(asked.items())
    }


def one_if(test: str) -> str:
    return f"CASE WHEN {test} THEN 1 ELSE 0 END"


def first_of(rows: str) -> Fact:
    """A fact that is null if there are no rows. It reads no further than the first."""
    return "MAX(one)", f"(SELECT 1 AS one FROM {rows} LIMIT 1) AS t"


@cache
def _query(recurring: bool, *facts: Fact) -> Sql:
    template = "SELECT {} AS n, CAST({} AS TEXT) AS found FROM {}"
    query = union([sql(template.format(n, *fact)) for n, fact in enumerate(facts)])
    query.meta["recurring"] = recurring
    return query
