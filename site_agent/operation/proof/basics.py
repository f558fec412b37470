"""The pieces of SQL on which engines differ, each with the value that the compiler counts on."""

from datetime import date

from site_agent.warehouse.sql import Part, Sql, among, flag, inline_rows, sql

_LEAP, _ROWS = date(2020, 2, 29), inline_rows(["n"], [[2_000_000_000], [None], [2_000_000_001]])
_PARTS: dict[str, Part] = {"leap": _LEAP, "first": date.min, "last": date.max, "rows": _ROWS, "x": 6.8, "y": 6.5}
_KNOWN = {
    "add_days": ("add_days(:leap, 366)", date(2021, 3, 1)),
    "add_days from year 1": ("add_days(:first, 737483)", _LEAP),
    "days_from": ("days_from(:first, :last)", 3_652_058),
    "month_start": ("month_start(2020, 2)", date(2020, 2, 1)),
    "month_start of null": ("month_start(2020 + CAST(NULL AS INT), 2)", None),
    "YEAR, MONTH and DAY": ("YEAR(:leap) * 10000 + MONTH(:leap) * 100 + DAY(:leap)", 20200229),
    "LEAST past a null": ("LEAST(2, CAST(NULL AS INT), 3)", 2),
    "GREATEST past a null": ("GREATEST(:first, CAST(NULL AS DATE), :leap)", _LEAP),
    "division": ("CAST(7 / 2 AS DOUBLE)", 3.5),
    "FLOOR": ("CAST(FLOOR(8 / 3) AS INT)", 2),
    "ROUND": ("CASE WHEN ROUND(:x - :y, 9) = CAST('0.3' AS DOUBLE) THEN 1 ELSE 0 END", 1),
    "DOUBLE": ("ABS(CAST('-1.000000001e+100' AS DOUBLE))", 1.000000001e100),
    "CONCAT": ("CONCAT(CAST(CAST('9007199254740993' AS BIGINT) AS TEXT), ' ')", "9007199254740993 "),
    "SUM past 32 bits": ("(SELECT SUM(n) FROM (:rows) AS r)", 4_000_000_001),
    "COUNT": ("(SELECT COUNT(*) * 10 + COUNT(DISTINCT n) FROM (:rows) AS r)", 32),
    "OFFSET": ("(SELECT n FROM (:rows) AS r WHERE n > 0 ORDER BY n DESC LIMIT 1 OFFSET 1)", 2_000_000_000),
    "NULLS LAST": (
        """(SELECT MAX(nth) FROM (SELECT n, ROW_NUMBER() OVER (ORDER BY n NULLS LAST) AS nth FROM (:rows) AS r) AS o
            WHERE n IS NULL)""",
        3,
    ),
}

BASICS: dict[str, tuple[Sql, object]] = {name: (sql(text, **_PARTS), value) for name, (text, value) in _KNOWN.items()}
BASICS["a long list of ids"] = flag(among(sql("CAST(2999 AS BIGINT)"), range(-1, 3000))), 1
