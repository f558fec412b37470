"""Tallies as noisy tables. This is where every kind's query holds each person to the `spread` of each table.

Nothing is taken on trust from a kind: rows are grouped by person here, and whoever would exceed it is shrunk.
"""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

import pyarrow as pa
from sqlglot import exp

from site_agent.compile.statement import Statement
from site_agent.compile.tally import (
    Aggregates,
    Headcount,
    Listing,
    Tally,
    Totals,
    count_strata,
    rankings,
    strata_of,
    totals_in,
)
from site_agent.privacy import caps
from site_agent.privacy.tables import ExactList, ExactNumber, ExactTable, Table, above_base, size_of
from site_agent.warehouse.sql import Sql, all_of, column, columns, flag, named, sql
from specs.protocol.quantities import CAPPED

_LIST_DEPTH = 4  # the noise of a list follows a row so many times smaller than its first


def tables_of(tally: Tally) -> dict[Table, list[int]]:
    """Each table, with the places of its counts."""
    found: dict[Table, list[int]] = {}
    for n, count in enumerate(tally.counts):
        found.setdefault(count.table, []).append(n)

    def completed(table: Table, counts: list[Headcount]) -> Table:
        if tally.listing:
            return replace(table, cells=None, form="list")
        signed = any(count.share and _is_sum(count) and count.share.cap.low < 0 for count in counts)
        return replace(table, cells=len(counts) * count_strata(tally.dimensions), form="signed" if signed else "counts")

    return {completed(table, [tally.counts[n] for n in places]): places for table, places in found.items()}


def with_cuts(count: Headcount) -> Headcount:
    """The persons whose share of this sum was cut to its cap."""
    keys = count.keys | CAPPED.at(count.quantity.name)
    return replace(count, quantity=CAPPED, keys=keys, table=count.table.secondary(), of_cuts=True)


def bounded_aggregates(statement: Statement, tally: Tally) -> Aggregates:
    """One total for each count, to which no person adds more than its table allows."""
    keys, own = columns(["person_id", *tally.keys]), [f"own_{n}" for n in range(len(tally.counts))]
    is_grouped = not tally.keys and _is_grouped_by_person(statement.query_of(tally.rows))
    each = named(**{name: _of_person(count, is_grouped) for name, count in zip(own, tally.counts, strict=True)})
    # A row in no stratum, such as an entry that was shifted past the last year, must not count against the spread.
    labelled = all_of(
        sql(":x BETWEEN 0 AND :last", x=column(one.column), last=len(one.labels) - 1) for one in tally.dimensions
    )
    template = (
        "SELECT :keys, :each FROM :rows"
        + " WHERE :labelled" * bool(tally.dimensions)
        + " GROUP BY :keys" * (not is_grouped)
    )
    rows = statement.make("per_person", template, keys=keys, each=each, rows=tally.rows, labelled=labelled)
    if sums := {own[n]: count.share.cap for n, count in enumerate(tally.counts) if count.share and _is_sum(count)}:
        rows = statement.changed(rows, **{name: caps.whole_within(column(name), cap) for name, cap in sums.items()})
    factors, totals = {}, columns(own)
    for n, (table, places) in enumerate(tables_of(tally).items()):
        unit = _unit([tally.counts[place] for place in places])
        if tally.listing and table.spread > 1:
            factors[f"factor_{n}"] = caps.in_first_stratum(columns(one.column for one in tally.dimensions))
        elif tally.keys or len(places) > table.spread:
            factors[f"factor_{n}"] = caps.shrinkage(
                [totals[place] for place in places], table.spread, unit, bool(tally.keys)
            )
        else:
            continue  # it has no more cells than one person may fill
        for place in places:
            totals[place] = caps.shrunk(totals[place], column(f"factor_{n}"), unit)
    return statement.changed(rows, **factors) if factors else rows, [sql("SUM(:x)", x=one) for one in totals]


def read_tables(
    result: pa.Table, tallies: Sequence[Tally], leftovers: Container[tuple[str, str]]
) -> Iterator[ExactTable]:
    """`leftovers` are labels, such as `unknown`, whose cells never call for finer noise."""
    for tally, rows in zip(tallies, totals_in(result, tallies), strict=True):
        if tally.listing:
            yield _list(tally, tally.listing, rows)
            continue
        for table, places in tables_of(tally).items():
            numbers, needed = [], []
            for stratum, labels in strata_of(tally.dimensions):
                totals = rows.get(tuple(map(str, labels)))
                for place in places:
                    count, value = tally.counts[place], int(totals[place]) if totals else 0
                    numbers.append(
                        ExactNumber(count.analysis, count.quantity.name, stratum | count.keys, value, _is_sum(count))
                    )
                    if (
                        count.needed
                        and table.form != "signed"
                        and not any(label in leftovers for label in stratum.items())
                    ):
                        needed.append(value)
            yield ExactTable(
                table, _unit([tally.counts[place] for place in places]), size_of(needed, table.negligible), numbers
            )


def _list(tally: Tally, listing: Listing, rows: Totals) -> ExactTable:
    [table], lists = tables_of(tally), []
    assert len(tally.counts) == 1 and not tally.counts[0].share
    for one in rankings(tally, listing, rows):
        above, base = {label: n for label, n in one.persons.items() if n}, None
        if table.spread > 1:
            above, base = above_base(above, table.spread - 1)
        lists.append(ExactList(one.analysis, one.stratum, one.key, above, base, one.most))
    largest = max((n for one in lists for n in one.rows.values()), default=0)
    return ExactTable(table, 1, largest // _LIST_DEPTH, lists=lists)


def _is_grouped_by_person(query: Sql | None) -> bool:
    """Whether the SQL itself shows that there is one row for each person, which spares grouping them again."""
    person = column("person_id")
    group = query.args.get("group") if isinstance(query, exp.Select) and person in query.selects else None
    return bool(group and group.expressions == [person])


def _of_person(count: Headcount, is_grouped: bool) -> Sql:
    if not count.share:
        counted = flag(count.when) if count.when else sql("1")
        return counted if is_grouped else sql("MAX(:x)", x=counted)
    total, was_cut = caps.person_total(count.when, count.share, capped=True, one_row=is_grouped)
    return was_cut if count.of_cuts else total


def _is_sum(count: Headcount) -> bool:
    return bool(count.share) and not count.of_cuts


def _unit(counts: Sequence[Headcount]) -> int:
    return max(int(count.share.cap.high) if count.share and _is_sum(count) else 1 for count in counts)
