"""SQL that turns a source's value into a CDM type, or into NULL where that would take a guess."""

import re
from dataclasses import dataclass, replace

import duckdb

from specs.errors import InvalidInput

_NULL_WORDS = r"string_split('|NULL|NONE|NA|N/A|<NA>|\N|NAN|NAT|.', '|')"  # quicker to plan than a list
_TIMES = ("", " %H:%M:%S", " %H:%M", " %H:%M:%S.%f", " %I:%M:%S %p", " %I:%M %p")
_NAMED_MONTHS = ("%d-%b-%Y", "%d %b %Y", "%d%b%Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y")
_SAS_TIMES = ("%d%b%Y:%H:%M:%S", "%d%b%Y:%H:%M:%S.%f", "%d%b%Y:%H:%M")
_WHOLE_TYPES = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT")
# 8507.0 is how pandas and Oracle write an id, and 1.1e+07 how R does. 1.000 may mean a thousand, and a
# spreadsheet's 1.23E+17 has lost digits.
_WHOLE_NUMBER = r"\s*([-+]?\d+(\.(0|00|0{4,}))?|\d(\.\d{1,4})?e\+(0[5-9]|1[0-4]))\s*"
# As a decimal type pads its numbers. The group is what stays.
PADDING = r"\.0+$|(\.\d*[1-9])0+$"


@dataclass(frozen=True)
class Spelling:
    """How a table writes dates and numbers, where a single value cannot tell."""

    date_format: str | None = None
    decimal_comma: bool = False
    column_formats: tuple[tuple[str, str], ...] = ()  # the columns with a date format of their own

    def of(self, column: str) -> "Spelling":
        return replace(self, date_format=dict(self.column_formats).get(column, self.date_format))


def quoted(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def as_text(column: str, stored: str = "") -> str:
    return column if stored == "VARCHAR" else f"CAST({column} AS VARCHAR)"


def written(column: str, stored: str) -> str:
    """An id, a code or a flag as text: in a column of decimals, 7.00 is 7."""
    text = as_text(column, stored)
    return rf"regexp_replace({text}, '{PADDING}', '\1')" if stored.startswith("DECIMAL") else text


def is_number(stored: str) -> bool:
    return stored.endswith(("INT", "INTEGER", "FLOAT", "DOUBLE")) or stored.startswith("DECIMAL")


def is_blank(column: str, stored: str = "") -> str:
    return f"({column} IS NULL OR list_contains({_NULL_WORDS}, upper(trim({as_text(column, stored)}))))"


def fits(stored: str, wanted: str) -> bool:
    """Whether a plain cast keeps every value's meaning."""
    if wanted in ("BIGINT", "INTEGER"):
        return stored in _WHOLE_TYPES[: _WHOLE_TYPES.index(wanted) + 1]
    return wanted in ("DATE", "TIMESTAMP") and stored.startswith(("DATE", "TIMESTAMP"))


def parsed(column: str, stored: str, wanted: str, spelling: Spelling) -> str:
    if stored == wanted == "DOUBLE":
        return f"CASE WHEN isfinite({column}) THEN {column} END"
    # By way of text, a 32-bit 5.7 stays 5.7 and does not become 5.6999998.
    text = as_text(column, stored)
    if wanted == "DOUBLE":
        if spelling.decimal_comma and stored == "VARCHAR":
            text = f"replace(replace({text}, '.', '?'), ',', '.')"
        return f"CASE WHEN isfinite(TRY_CAST({text} AS DOUBLE)) THEN TRY_CAST({text} AS DOUBLE) END"
    if wanted in ("BIGINT", "INTEGER"):
        # A plain cast would round 1.5, and take 1E+17 or 0x1F.
        whole = f"TRY_CAST({text} AS {wanted})"
        return (
            f"CASE WHEN {as_text(whole)} = {text} THEN {whole} "
            f"WHEN regexp_full_match({text}, '{_WHOLE_NUMBER}') THEN {whole} END"
        )
    return _moment(text, wanted, spelling)


def _moment(text: str, wanted: str, spelling: Spelling) -> str:
    def written_as(*days: str, whole: tuple[str, ...] = ()) -> str:
        formats = quoted("\x1f".join((*whole, *(day + time for time in _TIMES for day in days))))
        return f"try_strptime(trim({text}), string_split({formats}, '\x1f'))"  # quicker to plan than a list

    def dated(moment: str) -> str:
        # A two-digit year would be read as one of the first century.
        return f"CASE WHEN {moment} >= DATE '0100-01-01' THEN CAST({moment} AS {wanted}) END"

    iso = f"CASE WHEN {text} LIKE '____-%' THEN TRY_CAST({text} AS {wanted}) END"
    if wanted == "TIMESTAMP":  # a plain cast takes PM for a time zone
        iso = f"CASE WHEN ends_with({text}, 'M') THEN {written_as('%Y-%m-%d')} ELSE {iso} END"
    eight_digits = f"strlen({text}) = 8 AND TRY_CAST({text} AS INTEGER) >= 10000101"
    athena = f"CASE WHEN {eight_digits} THEN CAST(try_strptime({text}, '%Y%m%d') AS {wanted}) END"  # needs no regex
    compact = rf"try_strptime(regexp_extract({text}, '^\s*(\d{{8}})(\.0)?\s*$', 1), '%Y%m%d')"
    loose = rf"TRY_CAST(regexp_extract({text}, '^\s*(\d{{4}}[-/].*?)\s*$', 1) AS {wanted})"
    ways = [iso, athena, f"CAST({compact} AS {wanted})", loose, dated(written_as(*_NAMED_MONTHS, whole=_SAS_TIMES))]
    if spelling.date_format:
        ways.insert(0, dated(written_as(spelling.date_format)))
    return f"coalesce({', '.join(ways)})"


def rival_spellings(value: str, wanted: str, spelling: Spelling) -> list[Spelling]:
    """The ways to write a table under which this unreadable value could be right."""
    if wanted == "DOUBLE" and "," in value and not spelling.decimal_comma:
        return [replace(spelling, decimal_comma=True)]
    numeric_date = re.match(r"\s*\d\d?([-/.])\d\d?\1\d{4}\b", value)
    if wanted in ("DATE", "TIMESTAMP") and numeric_date and not spelling.date_format:
        orders = (("%d", "%m", "%Y"), ("%m", "%d", "%Y"))
        return [replace(spelling, date_format=numeric_date[1].join(order)) for order in orders]
    return []


def check_date_format(date_format: str) -> None:
    mend = "Spell out the day, the month and a four-digit year, such as --date-format %d/%m/%Y."
    # A two-digit year would put a birth in 1950 into 2050.
    if not all(re.search(part, date_format) for part in ("%-?d", "%-?m|%b|%B", "%Y")):
        raise InvalidInput(f"--date-format {date_format!r} does not describe a whole date.", mend)
    try:
        with duckdb.connect() as engine:
            engine.execute(f"SELECT try_strptime('', {quoted(date_format)})")
    except duckdb.Error:
        raise InvalidInput(f"--date-format {date_format!r} is not a strptime format.", mend) from None
