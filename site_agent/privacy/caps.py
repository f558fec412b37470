"""Caps on one person's share of a sum. A kind of analysis states the limits, and only this module applies them.

The gate rounds a sum by more than one person can move it, which needs a limit on what one person adds.
Noise needs a limit on what they add to a whole table: `shrinkage` and `shrunk` hold everyone to that.
`capped` is false only at a site whose data are public.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from site_agent.privacy.gate import ExactSum
from site_agent.warehouse.sql import Part, Sql, all_of, case, flag, sql, sum_of
from specs.protocol.draws import VALUE_STEPS

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True)
class Cap:
    """The least and the most that one person may add to one cell. Days and events are `whole` numbers."""

    low: float
    high: float
    whole: bool = False

    @property
    def squared(self) -> "Cap":
        ends = self.low**2, self.high**2
        return Cap(0 if self.low <= 0 <= self.high else min(ends), max(ends), self.whole)

    def times(self, other: "Cap") -> "Cap":
        ends = [a * b for a in (self.low, self.high) for b in (other.low, other.high)]
        return Cap(min(ends), max(ends), self.whole and other.whole)

    def cut(self, shares: "NDArray[np.float64]", capped: bool) -> "NDArray[np.float64]":
        """Applies the cap to shares that the agent works out itself, one for each person."""
        return shares.clip(self.low, self.high) if capped else shares

    def sum(self, total: float) -> ExactSum:
        """A total of shares that all lie within this cap, in the form that the gate takes."""
        return ExactSum(total, self.low, self.high, self.whole)


@dataclass(frozen=True)
class LimitedValue:
    """A measured value, cut to its limits row by row. A person with more than `most_rows` weighs as much as so many."""

    limited: Sql
    is_beyond: Sql
    most_rows: int


@dataclass(frozen=True)
class Share:
    """What each row adds to a sum in SQL, and the cap on one person's total."""

    amount: Sql
    cap: Cap
    value: LimitedValue | None = None  # without it, the amounts are days or events, and the person's total is cut


def row_share(most: int | None) -> Share | None:
    """Counts rows, up to `most` of one person. Without that, only persons are counted."""
    return Share(sql("1"), Cap(1, most, whole=True)) if most else None


def value_shares(value: Sql, limits: Cap, most_rows: int) -> tuple[Share, Share]:
    """The shares of a value's sum, and of the sum of its square."""
    limited = sql("GREATEST(LEAST(:x, :high), :low)", x=value, low=limits.low, high=limits.high)
    beyond, rows = sql(":x <> :limited", x=value, limited=limited), Cap(1, most_rows)
    square, limited_square = (sql(":x * :x", x=x) for x in (value, limited))
    return (
        Share(value, limits.times(rows), LimitedValue(limited, beyond, most_rows)),
        Share(square, limits.squared.times(rows), LimitedValue(limited_square, beyond, most_rows)),
    )


def centred_shares(value: Sql, limits: Cap, most_rows: int) -> tuple[Share, Share]:
    """The shares of the two `CENTRED` sums. Centring keeps the noise of the count of values out of their mean."""
    limited = sql("GREATEST(LEAST(:x, :high), :low)", x=value, low=limits.low, high=limits.high)
    middle, scale = (limits.low + limits.high) / 2, 2 * VALUE_STEPS / (limits.high - limits.low)
    u = sql("FLOOR((CAST(:x AS DOUBLE) - :middle) * :scale + 0.5)", x=limited, middle=middle, scale=scale)
    beyond, most = sql(":x <> :limited", x=value, limited=limited), VALUE_STEPS * most_rows
    steps = u, sql("CAST(:u AS DOUBLE) * :u / :steps", u=u, steps=VALUE_STEPS)
    values, squares = (
        Share(x, Cap(low, most), LimitedValue(x, beyond, most_rows)) for x, low in zip(steps, (-most, 0), strict=True)
    )
    return values, squares


def is_surplus_entry(most: int | None, ties: Sequence[Sql] = ()) -> Part:
    """1 for each of a person's entries after their first `most`. A site that caps leaves those out of a curve."""
    nth = sql("ROW_NUMBER() OVER (PARTITION BY person_id ORDER BY start_date, end_date, :ties)", ties=ties)
    return flag(sql(":nth > :most", nth=nth, most=most)) if most else 0


def contributes(when: Sql | None, share: Share | None, capped: bool) -> Sql:
    """1 if a row makes its person count. A value of 0 adds nothing, so it hides nobody else's and does not count."""
    tests = [when] if when else []
    if share and share.value:
        tests.append(sql(":x <> 0", x=share.value.limited if capped else share.amount))
    return flag(all_of(tests)) if tests else sql("1")


def person_total(when: Sql | None, share: Share, capped: bool, one_row: bool) -> tuple[Sql, Sql]:
    """What a person adds to a sum, from their rows for which `when` holds; and 1 if that was cut."""

    def total(amount: Part) -> Sql:
        each = sql("CAST(:x AS DOUBLE)", x=case([(when, amount)]) if when else amount)
        return each if one_row else sql("SUM(:x)", x=each)

    if not capped:
        return total(share.amount), sql("0")
    if value := share.value:
        rows, beyond = total(1), total(flag(value.is_beyond))
        amount = sql(":x * LEAST(1, :most / :rows)", x=total(value.limited), most=value.most_rows, rows=rows)
        return amount, flag(sql(":beyond > 0 OR :rows > :most", beyond=beyond, rows=rows, most=value.most_rows))
    limits: dict[str, Part] = {"x": total(share.amount), "low": share.cap.low, "high": share.cap.high}
    amount = sql("CASE WHEN :x < :low THEN :low WHEN :x > :high THEN :high ELSE :x END", **limits)
    return amount, flag(sql(":x < :low OR :x > :high", **limits))


def whole_within(total: Sql, cap: Cap) -> Sql:
    """A person's total in one cell of a noisy table: a whole number within the cap, or 0."""
    template = """CASE WHEN :x >= :high THEN :high WHEN :x > :low THEN FLOOR(:x + 0.5)
                  WHEN :x <= :low THEN :low ELSE 0 END"""
    return sql(template, x=total, low=int(max(min(cap.low, 0), -cap.high)), high=int(cap.high))


def shrinkage(totals: Sequence[Sql], spread: int, unit: int, has_strata: bool) -> Sql:
    """The factor that brings the sum of a person's squared totals, over all cells of a table, within its spread.

    Where the unit is 1 nobody can be made smaller, so someone who is in too many cells is in none.
    """
    squares = sum_of([sql("ABS(:x)" if unit == 1 else "CAST(:x AS DOUBLE) * :x", x=x) for x in totals])
    squares = sql("SUM(:x) OVER (PARTITION BY person_id)", x=squares) if has_strata else squares
    if unit == 1:
        return flag(sql(":squares <= :most", squares=squares, most=spread))
    return sql("SQRT(:most / GREATEST(:squares, :most))", most=float(spread * unit**2), squares=squares)


def in_first_stratum(strata: Sequence[Sql]) -> Sql:
    """The factor that keeps a person to one stratum of a list. Within it, `tables.above_base` limits their rows."""
    return (
        flag(sql("DENSE_RANK() OVER (PARTITION BY person_id ORDER BY :strata) = 1", strata=strata))
        if strata
        else sql("1")
    )


def shrunk(total: Sql, factor: Sql, unit: int) -> Sql:
    """Rounded towards 0, to stay whole and within the limit."""
    return sql(":x * :factor" if unit == 1 else "SIGN(:x) * FLOOR(ABS(:x) * :factor)", x=total, factor=factor)
