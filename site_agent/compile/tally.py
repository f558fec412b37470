"""Counts persons in cells. A tally is one relation, with what to count in it; all of a study's are one statement."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations_with_replacement, product

import pyarrow as pa

from site_agent.compile.statement import Relation, Statement
from site_agent.privacy.caps import Share, contributes, person_total
from site_agent.privacy.gate import Exact, Ranking
from site_agent.privacy.tables import Table
from site_agent.warehouse.sql import Part, Sql, column, columns, named, sql, union
from specs.language.model import Quantity
from specs.protocol.quantities import CAPPED, CASES, DENOMINATORS, PRODUCTS, RECURRING


@dataclass(frozen=True)
class Dimension:
    """One item of `by`: a column that holds the number of each row's label. Every label gets cells, even if empty."""

    key: str
    column: str
    labels: Sequence[str]


def strata_of(dimensions: Sequence[Dimension]) -> Iterator[tuple[dict[str, str], tuple[int, ...]]]:
    """Each combination of labels, with their numbers."""
    for numbers in product(*(range(len(one.labels)) for one in dimensions)):
        yield {one.key: one.labels[n] for one, n in zip(dimensions, numbers, strict=True)}, numbers


def count_strata(dimensions: Sequence[Dimension]) -> int:
    return math.prod(len(one.labels) for one in dimensions)


@dataclass(frozen=True)
class Listing:
    """A column whose values are not known beforehand. The gate lets up to `most` of them leave."""

    key: str
    column: str
    label: Callable[[str], str]
    most: int
    # If given, no value leaves. It turns their counts, and whether the site caps shares, into `most` + 1 cells.
    summary: Callable[[Ranking, bool], Iterator[Exact]] | None = None


@dataclass(frozen=True)
class Headcount:
    """One cell in each stratum: the persons with a row for which `when` holds, and the sum of their `share`.

    With noise it is one number: the sum if there is a share, or else the persons.
    """

    analysis: str
    quantity: Quantity
    when: Sql | None = None
    share: Share | None = None
    keys: dict[str, str] = field(default_factory=dict)
    table: Table = field(default_factory=Table)
    needed: bool = True  # the noise of its table follows its size
    of_cuts: bool = False  # with noise: it counts the persons whose share was cut, and not the share


@dataclass(frozen=True)
class Tally:
    rows: Relation
    counts: Sequence[Headcount]
    dimensions: Sequence[Dimension] = ()
    one_each: bool = False  # a person has at most one row in a cell
    listing: Listing | None = None

    @property
    def products(self) -> dict[Quantity, tuple[int, int]]:
        """If it sums both parts of a ratio: each of the `PRODUCTS`, with the places of its two factors in `counts`."""
        summed = {one.quantity: n for n, one in enumerate(self.counts) if one.share and not one.keys}
        for y, x in DENOMINATORS.items():
            if y in summed and x in summed:
                return dict(zip(PRODUCTS, combinations_with_replacement((summed[y], summed[x]), 2), strict=True))
        return {}

    @property
    def recurring(self) -> list[int]:
        """The place of that ratio's numerator, if it counts cases."""
        return [y for y, x in self.products.values() if y == x and self.counts[y].quantity == CASES]

    @property
    def cells(self) -> int:
        per_row = self.listing.most + 1 if self.listing else len([*self.counts, *self.products, *self.recurring])
        return per_row * count_strata(self.dimensions)

    @property
    def keys(self) -> list[str]:
        return [one.column for one in self.dimensions] + ([self.listing.column] if self.listing else [])


Aggregates = tuple[Relation, list[Sql]]  # a tally's rows, one for each person and stratum, and the totals over them
Totals = dict[tuple[str | None, ...], list[float]]  # by the numbers of a stratum's labels, and any listed value


def tally_query(statement: Statement, tallies: Sequence[Tally], parts: Sequence[Aggregates]) -> Sql:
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


def aggregates(statement: Statement, tally: Tally, capped: bool) -> Aggregates:
    """For each count its persons and, with a share, the sum and the persons whose share was cut; then products."""
    each: dict[str, Sql] = {}
    totals = []
    for n, count in enumerate(tally.counts):
        counted = contributes(count.when, count.share, capped)
        each[f"n{n}"] = counted if tally.one_each else sql("MAX(:x)", x=counted)
        totals.append(sql("SUM(:x)", x=column(f"n{n}")))
        if share := count.share:
            each[f"s{n}"], each[f"c{n}"] = person_total(count.when, share, capped, tally.one_each)
            totals += [sql("SUM(:x)", x=column(f"{name}{n}")) for name in "sc"]
    totals += [sql("SUM(:y * :x)", y=column(f"s{y}"), x=column(f"s{x}")) for y, x in tally.products.values()]
    totals += [sql("SUM(CASE WHEN :y > 1 THEN 1 ELSE 0 END)", y=column(f"s{y}")) for y in tally.recurring]
    keys = columns(["person_id", *tally.keys])
    template = "SELECT :keys, :each FROM :rows" + " GROUP BY :keys" * (not tally.one_each)
    return statement.make("per_person", template, keys=keys, each=named(**each), rows=tally.rows), totals


def totals_in(result: pa.Table, tallies: Sequence[Tally]) -> list[Totals]:
    found: list[Totals] = [{} for _ in tallies]
    first_value = result.column_names.index("value_0")
    for row in zip(*(one.to_pylist() for one in result.columns), strict=True):
        keys = row[1 : 1 + len(tallies[row[0]].keys)]
        found[row[0]][keys] = [value or 0 for value in row[first_value:]]
    return found


def rankings(tally: Tally, listing: Listing, rows: Totals) -> Iterator[Ranking]:
    """Two values may have one label, as the sets `a` and `b` together do beside a set named `a + b`. They are added."""
    listed: dict[tuple[str | None, ...], Counter[str]] = {}
    for keys, values in rows.items():
        if keys[-1] is not None:
            listed.setdefault(keys[:-1], Counter())[listing.label(keys[-1])] += int(values[0])
    for stratum, numbers in strata_of(tally.dimensions):
        persons = dict(listed.get(tuple(map(str, numbers)), {}))
        yield Ranking(tally.counts[0].analysis, stratum, listing.key, persons, listing.most)


def read_tallies(result: pa.Table, tallies: Sequence[Tally], capped: bool) -> Iterator[Exact | Ranking]:
    for tally, rows in zip(tallies, totals_in(result, tallies), strict=True):
        if listing := tally.listing:
            for ranking in rankings(tally, listing, rows):
                yield from listing.summary(ranking, capped) if listing.summary else [ranking]
        else:
            for stratum, numbers in strata_of(tally.dimensions):
                yield from _cells(tally, stratum, iter(rows.get(tuple(map(str, numbers)), ())), capped)


def _cells(tally: Tally, stratum: dict[str, str], values: Iterator[float], capped: bool) -> Iterator[Exact]:
    """Reads one row of the result, in the order of `aggregates`."""
    cells, caps = [], {n: one.share.cap for n, one in enumerate(tally.counts) if one.share}
    for n, count in enumerate(tally.counts):
        cells.append(Exact(count.analysis, count.quantity, stratum | count.keys, int(next(values, 0))))
        if n not in caps:
            yield cells[n]
            continue
        yield replace(cells[n], sum=caps[n].sum(next(values, 0)))
        cut = int(next(values, 0))
        if capped and not stratum:
            yield Exact(count.analysis, CAPPED, count.keys | CAPPED.at(count.quantity.name), cut)
    for quantity, (y, x) in tally.products.items():
        # A product has the persons of its first factor, and so is hidden when they are.
        cap = caps[y].squared if y == x else caps[y].times(caps[x])
        yield replace(cells[y], quantity=quantity, sum=cap.sum(next(values, 0)))
    for y in tally.recurring:
        yield Exact(cells[y].analysis, RECURRING, stratum, int(next(values, 0)))
