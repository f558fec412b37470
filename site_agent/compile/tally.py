"""Counts persons in cells. Every analysis ends in tallies, and all of a study's tallies are one statement."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations_with_replacement, product

import pyarrow as pa

from site_agent.compile.statement import Relation, Statement
from site_agent.privacy.gate import Exact, ExactSum, Ranking
from site_agent.warehouse.sql import Part, Sql, all_of, case, column, columns, flag, named, sql, union
from specs.protocol.clustering import PRODUCTS, RATIOS, RECURRING


@dataclass(frozen=True)
class Dimension:
    """A column of the rows that numbers a label. The spec fixes the labels, so it decides which cells appear."""

    key: str
    column: str
    labels: Sequence[str]


@dataclass(frozen=True)
class Listing:
    """A column whose values are not known beforehand. The gate decides which of them appear."""

    key: str
    column: str
    label: Callable[[str], str]
    most: int
    # With this, the values stay here and its `most` + 1 cells go to the gate. It is told whether shares are capped.
    summary: Callable[[Ranking, bool], Iterator[Exact]] | None = None


@dataclass(frozen=True)
class Values:
    """At a site that rounds each row adds `limited`, and a person with many weighs as much as `most` rows."""

    limited: Sql
    beyond_limits: Sql
    most: float


@dataclass(frozen=True)
class Share:
    """What each row adds to a sum, and the limits of one person's total."""

    amount: Sql
    low: float
    high: float
    values: Values | None = None  # otherwise it sums whole days or events


@dataclass(frozen=True)
class Quantity:
    """The persons with a row for which `when` holds."""

    analysis: str
    name: str
    when: Sql | None = None
    share: Share | None = None
    keys: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Tally:
    rows: Relation
    quantities: Sequence[Quantity]
    dimensions: Sequence[Dimension] = ()
    one_each: bool = False  # a person has at most one row in a cell
    listing: Listing | None = None

    @property
    def products(self) -> dict[str, tuple[int, int]]:
        """Where one person adds several events to a ratio: the quantities whose shares give its variance by person."""
        summed = {one.name: n for n, one in enumerate(self.quantities) if one.share and not one.keys}
        for y, x in RATIOS.items():
            if y in summed and x in summed:
                return dict(zip(PRODUCTS, combinations_with_replacement((summed[y], summed[x]), 2), strict=True))
        return {}

    @property
    def recurring(self) -> list[int]:
        """The numerator among those, if it counts events."""
        return [y for y, x in self.products.values() if y == x and self.quantities[y].name == "cases"]

    @property
    def cells(self) -> int:
        per_row = self.listing.most + 1 if self.listing else len([*self.quantities, *self.products, *self.recurring])
        return per_row * math.prod(len(dimension.labels) for dimension in self.dimensions)

    @property
    def keys(self) -> list[str]:
        return [one.column for one in self.dimensions] + ([self.listing.column] if self.listing else [])


def square_limits(low: float, high: float) -> tuple[float, float]:
    return 0 if low <= 0 <= high else min(low**2, high**2), max(low**2, high**2)


def tally_query(statement: Statement, tallies: Sequence[Tally], capped: bool) -> Sql:
    parts = [_aggregates(statement, tally, capped) for tally in tallies]
    keys, values = max(len(tally.keys) for tally in tallies), max(len(totals) for _, totals in parts)
    queries = []
    for n, (tally, (rows, totals)) in enumerate(zip(tallies, parts, strict=True)):
        labels: list[Part] = [*columns(tally.keys), *[None] * (keys - len(tally.keys))]
        numbers: list[Part] = [*totals, *[None] * (values - len(totals))]
        output = named(
            tally=n,
            **{f"key_{i}": sql("CAST(:x AS TEXT)", x=x) for i, x in enumerate(labels)},
            **{f"value_{i}": sql("CAST(:x AS DOUBLE)", x=x) for i, x in enumerate(numbers)},
        )
        template = "SELECT :output FROM :rows" + " GROUP BY :keys" * bool(tally.keys)
        queries.append(sql(template, output=output, rows=rows.table, keys=columns(tally.keys)))
    return statement.finish(union(queries))


def _aggregates(statement: Statement, tally: Tally, capped: bool) -> tuple[Relation, list[Sql]]:
    """For each quantity its persons and, with a share, the sum and the persons whose share was cut; then products."""
    each: dict[str, Sql] = {}
    totals = []
    for n, quantity in enumerate(tally.quantities):
        counted = _counted(quantity, capped)
        each[f"n{n}"] = counted if tally.one_each else sql("MAX(:x)", x=counted)
        totals.append(sql("SUM(:x)", x=column(f"n{n}")))
        if share := quantity.share:
            each[f"s{n}"], each[f"c{n}"] = _share(quantity.when, share, capped, tally.one_each)
            totals += [sql("SUM(:x)", x=column(f"{name}{n}")) for name in "sc"]
    totals += [sql("SUM(:y * :x)", y=column(f"s{y}"), x=column(f"s{x}")) for y, x in tally.products.values()]
    totals += [sql("SUM(CASE WHEN :y > 1 THEN 1 ELSE 0 END)", y=column(f"s{y}")) for y in tally.recurring]
    keys = columns(["person_id", *tally.keys])
    template = "SELECT :keys, :each FROM :rows" + " GROUP BY :keys" * (not tally.one_each)
    return statement.make("per_person", template, keys=keys, each=named(**each), rows=tally.rows), totals


def _counted(quantity: Quantity, capped: bool) -> Sql:
    """A sum of values rests on those whose value is not 0, so it is they who must be enough."""
    tests = [quantity.when] if quantity.when else []
    if (share := quantity.share) and share.values:
        tests.append(sql(":x <> 0", x=share.values.limited if capped else share.amount))
    return flag(all_of(tests)) if tests else sql("1")


def _share(when: Sql | None, share: Share, capped: bool, one_row: bool) -> tuple[Sql, Sql]:
    """What a person adds to a sum, and 1 if that was cut."""

    def total(amount: Part) -> Sql:
        each = sql("CAST(:x AS DOUBLE)", x=case([(when, amount)]) if when else amount)
        return each if one_row else sql("SUM(:x)", x=each)

    if not capped:
        return total(share.amount), sql("0")
    if values := share.values:
        rows, beyond = total(1), total(flag(values.beyond_limits))
        amount = sql(":x * LEAST(1, :most / :rows)", x=total(values.limited), most=values.most, rows=rows)
        return amount, flag(sql(":beyond > 0 OR :rows > :most", beyond=beyond, rows=rows, most=values.most))
    limits: dict[str, Part] = {"x": total(share.amount), "low": share.low, "high": share.high}
    amount = sql("CASE WHEN :x < :low THEN :low WHEN :x > :high THEN :high ELSE :x END", **limits)
    return amount, flag(sql(":x < :low OR :x > :high", **limits))


def read_tallies(result: pa.Table, tallies: Sequence[Tally], capped: bool) -> Iterator[Exact | Ranking]:
    found: list[dict[tuple[str | None, ...], list[float]]] = [{} for _ in tallies]
    first_value = result.column_names.index("value_0")
    for row in zip(*(one.to_pylist() for one in result.columns), strict=True):
        keys = row[1 : 1 + len(tallies[row[0]].keys)]
        found[row[0]][keys] = [value or 0 for value in row[first_value:]]
    for tally, rows in zip(tallies, found, strict=True):
        listed: dict[tuple[str | None, ...], dict[str, int]] = {}
        for keys, values in rows.items() if tally.listing else ():
            if tally.listing and keys[-1] is not None:
                listed.setdefault(keys[:-1], {})[tally.listing.label(keys[-1])] = int(values[0])
        for indexes in product(*(range(len(dimension.labels)) for dimension in tally.dimensions)):
            stratum = {one.key: one.labels[n] for one, n in zip(tally.dimensions, indexes, strict=True)}
            keys = tuple(map(str, indexes))
            if listing := tally.listing:
                rank = Ranking(tally.quantities[0].analysis, stratum, listing.key, listed.get(keys, {}), listing.most)
                yield from listing.summary(rank, capped) if listing.summary else [rank]
            else:
                yield from _cells(tally, stratum, iter(rows.get(keys, ())), capped)


def _cells(tally: Tally, stratum: dict[str, str], values: Iterator[float], capped: bool) -> Iterator[Exact]:
    cells = []
    for quantity in tally.quantities:
        cell = Exact(quantity.analysis, quantity.name, stratum | quantity.keys, int(next(values, 0)))
        cells.append(cell)
        if not (share := quantity.share):
            yield cell
            continue
        yield replace(cell, sum=ExactSum(next(values, 0), share.low, share.high, not share.values))
        cut = int(next(values, 0))
        if capped and not stratum:
            yield Exact(quantity.analysis, "capped", quantity.keys | {"of": quantity.name}, cut)
    for name, (y, x) in tally.products.items():
        # It rests on the persons of the numerator, if it has a part in it, and so is hidden when they are.
        yield replace(cells[y], quantity=name, sum=_product(next(values, 0), tally.quantities[y], tally.quantities[x]))
    for y in tally.recurring:
        yield Exact(cells[y].analysis, RECURRING, stratum, int(next(values, 0)))


def _product(total: float, one: Quantity, other: Quantity) -> ExactSum:
    y, x = one.share, other.share
    assert y and x
    ends = square_limits(y.low, y.high) if one is other else [a * b for a in (y.low, y.high) for b in (x.low, x.high)]
    return ExactSum(total, min(ends), max(ends), not (y.values or x.values))
