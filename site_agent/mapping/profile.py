"""What the columns of a native table hold, judged by their values."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from site_agent.mapping.codes import resolve
from site_agent.mapping.native import Native
from site_agent.mapping.rows import key, text
from site_agent.warehouse.values import Spelling, identifier, parsed, rival_spellings

# Where two fit a column equally, the first is taken if they are of one domain.
VOCABULARIES = {
    "ICD10CM": "condition",
    "ICD9CM": "condition",
    "ICD10": "condition",
    "CPT4": "procedure",
    "HCPCS": "procedure",
    "ICD10PCS": "procedure",
    "ICD9Proc": "procedure",
    "NDC": "drug",
    "RxNorm": "drug",
    "CVX": "drug",
    "LOINC": "measurement",
    "SNOMED": None,
}
_SAMPLE = 500
_LONGEST_CODE = 20
_DATE_LIKE = r"\d\d?([-/.])(\d\d?|[A-Za-z]{3})\1\d\d(\d\d)?\b.*"


@dataclass
class Column:
    name: str
    filled: int
    distinct: int
    values: dict[str, int]  # the commonest, with their rows
    date_formats: list[str | None] = field(default_factory=list)  # that fit; None is a way that needs no format
    is_date: bool = False
    known: dict[str, dict[str, str | None]] = field(default_factory=dict)  # by vocabulary: codes, with their domain

    def named(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.name))

    def share(self, pattern: str) -> float:
        """The share of rows whose value fits the pattern."""
        fitting = sum(rows for value, rows in self.values.items() if re.fullmatch(pattern, value, re.IGNORECASE))
        return fitting / (sum(self.values.values()) or 1)


class Profile:
    def __init__(self, native: Native, name: str) -> None:
        self.name, self.engine = name, native.engine
        parts = native.parts(name)
        held = [[column for column, _ in part.columns if column] for part in parts]
        names = [one for one in (held[0] if held else []) if all(columns.count(one) == 1 for columns in held)]
        types = dict.fromkeys(names, "VARCHAR")
        self.relation = native.copy(parts, types, Spelling()) if names else "(SELECT 1 LIMIT 0)"
        self.rows = self.ask(f"SELECT count(*) FROM {self.relation}")[0][0]
        self.columns = [self._column(one) for one in names]
        self.dates = [one for one in self.columns if one.is_date]
        self.others = [one for one in self.columns if one.filled and not one.is_date]

    def ask(self, query: str, *values: object) -> list[Any]:
        return self.engine.execute(query, values).fetchall()

    def _column(self, name: str) -> Column:
        counted = f"SELECT * FROM (SELECT {text(name)} AS cell, count(*) AS n FROM {self.relation} GROUP BY 1)"
        counted += " WHERE cell IS NOT NULL"
        totals = "sum(n) OVER (), count(*) OVER ()"
        found = self.ask(f"SELECT cell, n, {totals} FROM ({counted}) ORDER BY n DESC, hash(cell) LIMIT {_SAMPLE}")
        filled, distinct = found[0][2:] if found else (0, 0)
        column = Column(name, filled, distinct, {cell: rows for cell, rows, *_ in found})
        if column.share(r"(18|19|20|99)\d{6}(\.0)?|.*\d[-/. ]?[\dA-Za-z]+[-/., ]+\d.*|\d\d?[A-Za-z]{3}\d{4}.*") > 0.9:
            self._try_dates(column, counted)
        return column

    def _try_dates(self, column: Column, counted: str) -> None:
        rivals = Counter(one for value in column.values for one in rival_spellings(value, "DATE", Spelling()))
        spellings = [Spelling(), *(one for one, _ in rivals.most_common(2))]
        tests = (f"count(*) FILTER (year({parsed('cell', 'VARCHAR', 'DATE', one)}) >= 1750)" for one in spellings)
        read = self.ask(f"SELECT {', '.join(tests)} FROM ({counted})")[0]
        if max(read) > 0.9 * column.distinct:
            fitting = [one.date_format for one, count in zip(spellings, read, strict=True) if count == max(read)]
            column.date_formats = [None] if None in fitting else fitting
        column.is_date = bool(column.date_formats) or column.share(_DATE_LIKE) > 0.9

    def match_codes(self, vocabularies: list[str]) -> None:
        codes = {value.upper() for one in self.others for value in one.values if len(value) <= _LONGEST_CODE}
        found: dict[str, dict[str, str | None]] = {name: {} for name in vocabularies}
        for row in resolve(self.engine, ((name, code) for name in vocabularies for code in codes)).to_pylist():
            found[row["choice"]][row["code"]] = row["domain"]
        for column in self.others:
            for name, known in found.items():
                if own := {value: known[value.upper()] for value in column.values if value.upper() in known}:
                    column.known[name] = own

    def holds(self, column: Column, of: Column) -> float:
        """The share of the sampled values of another table's column that are in this one."""
        self.engine.register("sampled", pa.table({"cell": pa.array(list(of.values), pa.string())}))
        own = f"SELECT {key(column.name)} FROM {self.relation}"
        found = self.ask(f"SELECT count(*) FROM sampled WHERE {key('cell')} IN ({own})")
        return float(found[0][0] / (len(of.values) or 1))

    def date_of(self, column: Column) -> str:
        return parsed(identifier(column.name), "VARCHAR", "DATE", Spelling(column.date_formats[0]))
