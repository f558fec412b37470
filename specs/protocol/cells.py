"""What leaves a site: cells, as an Arrow IPC stream.

A cell is a number of persons, in some cases with a sum or a likelihood profile. A histogram is a run of cells
with a `bin` or `day`. Each cell has the study's strata (none in the overall row) and the keys in braces:

| analysis     | quantity                                                                                  |
|--------------|-------------------------------------------------------------------------------------------|
| attrition    | `remaining` {step}; `unmeasured` {step}: lost at that step without a value. No strata      |
| diagnostics  | `measured`, `unknown_unit`, `implausible`, `censored` and `open_ended` {events}: persons   |
|              | with such a value.                                                                        |
|              | `persons` at the site, and of them each of SETTLED. No strata, and any may be absent       |
| count        | `members`                                                                                 |
| prevalence   | `members`, `cases`; again with {standard_age, standard_sex} when standardised, and then   |
|              | over a period `banded_cases` (sum: the bands in which each is a case), in the same strata |
| risk         | `members` (at risk), `cases`; if the window has a last day, `deaths`, `lost` (alive, no   |
|              | case, and not followed to it), and the sums `unseen` and `unseen_variance` (specs.protocol.losses) |
| incidence    | `members` (sum: person-days), `cases` (sum: events, with a washout); standardised as above |
| survival     | `members`; `cases`, `deaths` and `lost` {day}, each counted from the start; the sums      |
|              | `unseen` and `unseen_variance` {day}                                                      |
| distribution | `members`, `measured`, `values` (sum), `squares` (sum), `binned` {bin}                    |
| baseline     | `members`; {characteristic}: `cases`, or `measured`, `values` and `squares`               |
| top          | `members`, `listed` {concept} or {sequence}, `unlisted`: the bounds of any row left out   |

Where a cohort ends with a visit, `deaths` includes discharges. Someone who dies later than the site traces deaths is
`lost` until then.

A variable that rests on results adds, beside `measured`, those among them whose value is `open_ended`, as ">60" is, and
in a `distribution` those who are `unbinned`, because their value may lie in either of two bins.

Events that recur (a finite `washout`, or `per: events` in `risk` and `distribution`) add what a variance by person
needs. With y and x as a person's `cases` and `members`, or `values` and `measured`, these are the sums
`numerator_squared` (y²), `numerator_by_denominator` (xy) and `denominator_squared` (x²), and the persons with a
`recurring` case.

A `feasibility` has its funnel as the attrition, and:

- `members`: the eligible; `without` {step}: the eligible if that criterion were left out.
- `screened` {date}: the funnel's first step again, under the day on which the site screened.
- `first_eligible` {months}: for the first time, in so many months up to that day; `newly_eligible` {month}: in each.
  Without a month, it is their total over the year up to the date asked for, which only a 0.1.0 hub reads.
- `eligible_again` {half}: those who had lapsed when the year began, and came back in its first or second half.
- `seen` {month}: all persons with a visit, in the year up to the date asked for.
- `recorded` {events}: all persons with the set's codes; `outcome`: all with the outcome in the past year.
- `candidates`, who meet the criteria that need no lab result, and of them `tested` and `usable` {events}. For want
  of a result, some are not eligible (`untested`), and some are (`unconfirmed`).
- `earlier`: those eligible long enough ago for the follow-up, and of them `followed`.

A `compare` has, with {arm} as `target` or `comparator`:

- for each outcome and negative control {outcome}: `members` (sum: person-days) and `cases` {arm}, and, where the
  site shares models, `profile`: the Cox log likelihood at each point of PROFILE_GRID, then its slope at each.
  `weights` and `squared_weights` {arm} are the cases again, with the sum of 100 times each one's weight, or of its
  square. The weight is the smaller arm's number at risk on that day over its own arm's.
  Outcomes have these in each stratum too. A negative control that the site cannot see is absent.
- for each outcome: `remaining` {arm, step}, which counts those in the arm, in no other, without the outcome earlier,
  still followed, and matched; and the cells of `survival` with {arm, day}.
- for the first outcome's persons, with {arm, stage} `before` and, if matched, `after`: the cells of `baseline`, and
  with `all_common` those of `top`. If matched, `binned` {arm, bin}: preference scores before matching.

A `cooccurrence` has `members`, `cases` {condition}, and five cells for each pair {first, second}. A condition that the
site cannot see is absent, with its pairs. Of a stratum's n persons, a have both, b and c one only, and d neither:

- `both`: all a.
- `concordant` (sum of ad/n), whose persons are the fewer of all a and all d; `discordant` (sum of bc/n), likewise.
- `concordant_split` and `discordant_split`: the same, with each term times (b + c)/n. They give the variance.
- With nothing in `adjust` there are no sums, and so no `_split` cells.

The persons of `values` and `squares` are those whose value is not 0. The bounds of a sum are the bounds of its
persons times bounds on their mean share. With `per: events`, the sum of a counted cell is its number of events. Where
sums are capped, the overall row has `capped` {of}: the persons whose share of that quantity was cut.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import pyarrow as pa

from specs.protocol.counts import Bounds
from specs.support.limits import MAX_CELLS

FORMAT_VERSION = b"1"
PROFILE_GRID = tuple(math.log(100) * (n - 32) / 32 for n in range(65))  # log hazard ratios, from 0.01 to 100
ATTRITION = "attrition"
DIAGNOSTICS = "diagnostics"
# The persons whose timeline a rule has changed, by cause. They are of the whole site, so no spec can pick among them.
SETTLED = ("contradicting_rows", "impossible_birth", "impossible_death", "impossible_observation", "impossible_record")

_FIELDS: dict[str, pa.DataType] = {
    "analysis": pa.string(),
    "quantity": pa.string(),
    "stratum": pa.map_(pa.string(), pa.string()),
    "persons_low": pa.int64(),
    "persons_high": pa.int64(),
    "sum_low": pa.float64(),
    "sum_high": pa.float64(),
    "profile": pa.list_(pa.float64()),
}
SCHEMA = pa.schema(_FIELDS, metadata={b"fed.cells": FORMAT_VERSION})


@dataclass(frozen=True)
class Cell:
    analysis: str
    quantity: str
    stratum: dict[str, str]
    persons: Bounds
    sum: Bounds | None = None
    profile: tuple[float, ...] | None = None

    @property
    def size(self) -> Bounds:
        """Its sum if it has one, or else its persons."""
        return self.sum or self.persons

    @property
    def mean_share(self) -> Bounds | None:
        """Narrower than the sum's bounds over the persons', since it does not count their rounding twice."""
        if not (self.sum and self.persons.low):
            return None
        (low, high), few, many = (self.sum.low, self.sum.high), self.persons.low, self.persons.high
        ends = low / (few if low > 0 else many), high / (many if high > 0 else few)
        return Bounds(min(ends), max(ends))


def to_arrow(cells: Iterable[Cell]) -> bytes:
    rows = [
        {
            "analysis": cell.analysis,
            "quantity": cell.quantity,
            "stratum": list(cell.stratum.items()),
            "persons_low": int(cell.persons.low),
            "persons_high": int(cell.persons.high),
            "sum_low": cell.sum and float(cell.sum.low),
            "sum_high": cell.sum and float(cell.sum.high),
            "profile": cell.profile,
        }
        for cell in cells
    ]
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, SCHEMA) as writer:
        writer.write_table(pa.Table.from_pylist(rows, SCHEMA))
    return sink.getvalue().to_pybytes()


def from_arrow(stream: bytes) -> list[Cell]:
    """Raises ValueError for bytes that are not well-formed cells. Columns added by a later version are ignored."""
    try:
        table = pa.ipc.open_stream(stream).read_all().select(SCHEMA.names)
        table.validate(full=True)
    except (pa.ArrowException, KeyError, OSError) as error:
        raise ValueError("it is not an Arrow stream of cells") from error
    if table.schema.types != SCHEMA.types or (table.schema.metadata or {}).get(b"fed.cells") != FORMAT_VERSION:
        raise ValueError("its cells are in a format that this version does not read")
    if table.num_rows > MAX_CELLS:
        raise ValueError(f"it has more than {MAX_CELLS:,} cells")
    if any(table[name].null_count for name in SCHEMA.names[:5]):
        raise ValueError("a cell lacks its name or its count")
    cells = [
        Cell(
            row["analysis"],
            row["quantity"],
            dict(row["stratum"]),
            _bounds(row["persons_low"], row["persons_high"], least=0),
            None if row["sum_low"] is None else _bounds(row["sum_low"], row["sum_high"], least=-math.inf),
            None if row["profile"] is None else tuple(row["profile"]),
        )
        for row in table.to_pylist()
    ]
    if any(None in cell.stratum.values() for cell in cells):
        raise ValueError("a stratum lacks its label")
    if any(point is None or not math.isfinite(point) for cell in cells for point in cell.profile or ()):
        raise ValueError("a likelihood profile is not finite")
    if any(cell.profile is not None and len(cell.profile) != 2 * len(PROFILE_GRID) for cell in cells):
        raise ValueError("a likelihood profile has the wrong length")
    if len({(cell.analysis, cell.quantity, frozenset(cell.stratum.items())) for cell in cells}) < len(cells):
        raise ValueError("a cell comes twice")
    return cells


def _bounds(low: float, high: float | None, least: float) -> Bounds:
    if high is None or not (least <= low <= high and math.isfinite(high - low)):
        raise ValueError("a count is negative, not finite, or has its bounds in the wrong order")
    return Bounds(low, high)
