"""A concept set alone, as a study that counts the persons with a record of it."""

import csv
import io
import re

from fedcli.plan.atlas.cohort import count_study
from fedcli.plan.atlas.concepts import free_name, members, slug
from fedcli.plan.atlas.reader import Data, Part, one_line
from specs.errors import InvalidInput
from specs.model import Study
from specs.omop import TABLES

_TABLE_OF = {table.domain: name for name, table in reversed(TABLES.items()) if table.domain}

# The headings of ATLAS's exports, in lower case and without spaces, and the same keys in its JSON.
_CONCEPT_COLUMNS = {
    "conceptid": "CONCEPT_ID", "id": "CONCEPT_ID", "conceptname": "CONCEPT_NAME", "domain": "DOMAIN_ID",
    "domainid": "DOMAIN_ID", "standardconcept": "STANDARD_CONCEPT", "standardconceptcaption": "STANDARD_CONCEPT",
}  # fmt: skip
_FLAG_COLUMNS = {
    "exclude": "isExcluded", "isexcluded": "isExcluded", "descendants": "includeDescendants",
    "includedescendants": "includeDescendants", "mapped": "includeMapped", "includemapped": "includeMapped",
}  # fmt: skip
_DESCRIPTIVE_COLUMNS = (
    "conceptsetid", "conceptsetname", "name", "conceptcode", "code", "vocabulary", "vocabularyid", "class",
    "conceptclassid", "validstartdate", "validenddate", "invalidreason", "rc", "drc", "pc", "dpc",
)  # fmt: skip
_HEADER = re.compile(r"^(.*[,;\t])?[^\w\n,;\t]*(concept[ _]?)?id[^\w\n,;\t]*([,;\t].*)?$", re.IGNORECASE | re.MULTILINE)
_EXPORT = "In ATLAS, export one concept set, and give its conceptSetExpression.csv or its JSON."


def concept_set_study(items: list[Part], title: str, source: str) -> Study:
    definition = members(items)
    included = [item.part("concept") for item in items if not item.flag("isExcluded")]
    if not included:
        raise InvalidInput(f"{source}: the concept set includes no concept.", _EXPORT)
    for concept in included:
        concept.skip(concept.data)  # `members` has read them all
    tables = list(dict.fromkeys(concept.choice("DOMAIN_ID", _TABLE_OF) for concept in included))
    name = free_name([slug(title) or "concepts"], ())
    events: Data = {"table": tables, "concepts": name}
    if any(concept.text("STANDARD_CONCEPT").upper().startswith("N") for concept in included):
        # A non-standard concept is recorded as a source concept.
        events = {"table": tables, "where": {"any": [{"concept": name}, {"source_concept": name}]}}
    concepts = {name: {"name": title or None, **definition}}
    return count_study(f"Persons with a record of {title}", concepts, {name: events}, {"entry": name}, source)


def from_csv(text: str, title: str, source: str) -> Study:
    rows = _rows(text, source)
    # Beside "Concept Name", ATLAS's "Name" is that of the set.
    sets = {
        (row.get("conceptsetid"), row.get("conceptsetname") or ("conceptname" in row and row.get("name")))
        for row in rows.values()
    }
    if len(sets) > 1:
        raise InvalidInput(f"{source} holds {len(sets)} concept sets.", _EXPORT)
    items = [Part(_item(row), f"{source}, line {line}") for line, row in rows.items()]
    return concept_set_study(items, next((name for _, name in sets if name), title), source)


def _item(row: dict[str, str]) -> Data:
    concept = {key: row[column] for column, key in _CONCEPT_COLUMNS.items() if column in row}
    flags = {key: row[column] for column, key in _FLAG_COLUMNS.items() if column in row}
    return {"concept": {"CONCEPT_NAME": row.get("name"), **concept}, **flags}


def _rows(text: str, source: str) -> dict[int, dict[str, str]]:
    """As a spreadsheet may save it again: with another separator, and with title rows."""
    if not (header := _HEADER.search(text)):
        raise InvalidInput(f"{source} is neither JSON nor a table with the heading 'Concept ID'.", _EXPORT)
    first, delimiter = text.count("\n", 0, header.start()) + 1, max(",;\t", key=header[0].count)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True)
    try:
        numbered = [(reader.line_num, list(map(one_line, row))) for row in reader]
    except csv.Error as error:
        raise InvalidInput(f"{source}, line {reader.line_num}: {error}.", _EXPORT) from None
    rows = {line: row for line, row in numbered if any(row) and line >= first}
    headings = rows.pop(min(rows))
    columns = [re.sub(r"[\s_]", "", heading.lower()) for heading in headings]
    for line, row in rows.items():
        if len(row) != len(columns):
            raise InvalidInput(
                f"{source}, line {line}: it has {len(row)} cells under {len(columns)} headings.", _EXPORT
            )
    for n, column in enumerate(columns):
        known = column in (*_CONCEPT_COLUMNS, *_FLAG_COLUMNS, *_DESCRIPTIVE_COLUMNS) and column not in columns[:n]
        if not known and any(row[n] for row in rows.values()):
            problem = f"{source}: column {n + 1}, {headings[n][:60]!r}, cannot be translated."
            raise InvalidInput(problem, "Delete the column if it does not change which concepts count.")
    return {line: {column: row[columns.index(column)] for column in columns} for line, row in rows.items()}
