"""What became of the native rows: exact figures for the site's staff, and coarse warnings for researchers."""

from collections.abc import Iterator

from pydantic import BaseModel

INFERRED = "observation periods are inferred from each person's first and last record"
UNMAPPED_SHARES = (50, 20, 5)  # the percentages that staff and researchers are told of


class Missed(BaseModel, frozen=True, extra="forbid"):
    missed: int
    of: int
    commonest: tuple[tuple[str, int], ...] = ()

    def __str__(self) -> str:
        return f"{self.missed:,} of {self.of:,} ({self.missed / (self.of or 1):.1%})"


class Account(BaseModel, frozen=True, extra="forbid"):
    """What became of the rows of one entry of the mapping file."""

    title: str
    read: int
    filtered: int
    unmet: tuple[str, ...] = ()  # what keep and drop list, and no row has
    empty: int = 0  # rows without a code, or without a date of death
    written: dict[str, int]
    unmapped_rows: Missed | None = None  # each code in a wide row counts as one
    unmapped_codes: Missed | None = None
    unknown_units: Missed | None = None
    wordy_values: Missed | None = None


class Unmapped(BaseModel, frozen=True, extra="forbid"):
    rows: Missed
    persons: int


class MappingReport(BaseModel, frozen=True, extra="forbid"):
    accounts: tuple[Account, ...]
    unmapped: dict[str, Unmapped]  # by OMOP table
    inferred_periods: bool
    unused: tuple[str, ...]  # tables of the source

    def much_unmapped(self, table: str) -> str | None:
        if found := self.unmapped.get(table):
            for share in UNMAPPED_SHARES:
                if 100 * found.rows.missed > share * found.rows.of:
                    return f"over {share}% of the {table} table has codes that map to no standard concept"
        return None

    def lines(self) -> Iterator[str]:
        for one in self.accounts:
            yield f"\n{one.title}"
            left = [f"{n:,} {why}" for n, why in ((one.filtered, "filtered out"), (one.empty, "empty")) if n]
            written = ", ".join(f"{rows:,} to {table}" for table, rows in one.written.items()) or "none"
            yield f"  Rows: {', '.join([f'{one.read:,} read', *left])}. Written: {written}."
            if one.unmet:
                yield f"  Check keep and drop, as no row has: {', '.join(one.unmet)}."
            if one.unmapped_rows:
                yield f"  Unmapped: {one.unmapped_rows} records, {one.unmapped_codes} codes."
                yield from _commonest(one.unmapped_rows)
            for title, share in (("Unknown units", one.unknown_units), ("Values that are no number", one.wordy_values)):
                if share and share.missed:
                    yield f"  {title}: {share}."
                    yield from _commonest(share)
        if self.unused:
            yield f"\nTables that the mapping does not use: {', '.join(self.unused)}."


def _commonest(share: Missed) -> Iterator[str]:
    if share.commonest:
        yield "    Commonest: " + ", ".join(f"{value[:30]} ({rows:,})" for value, rows in share.commonest)
