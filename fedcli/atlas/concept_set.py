"""A concept set alone, as a study that counts the persons with a record of it."""

from fedcli.atlas.cohort import count_study
from fedcli.atlas.concepts import free_name, members, refuse_rounded_ids, slug
from fedcli.atlas.reader import Data, JsonPart, one_line
from specs.errors import InvalidInput
from specs.language.model import Study
from specs.language.omop import TABLES
from specs.support.concept_ids import whole_number
from specs.support.spelling import squeezed
from specs.support.tables import UserTable, table_in

_TABLE_OF = {table.domain: name for name, table in reversed(TABLES.items()) if table.domain}

# The headings of ATLAS's exports, in lower case and without spaces, and the same keys in its JSON.
_CONCEPT_COLUMNS = {
    "conceptid": "CONCEPT_ID", "id": "CONCEPT_ID", "conceptname": "CONCEPT_NAME", "domain": "DOMAIN_ID",
    "domainid": "DOMAIN_ID", "standardconcept": "STANDARD_CONCEPT", "standardconceptcaption": "STANDARD_CONCEPT",
    "conceptcode": "CONCEPT_CODE", "code": "CONCEPT_CODE",
    "vocabulary": "VOCABULARY_ID", "vocabularyid": "VOCABULARY_ID",
}  # fmt: skip
_FLAG_COLUMNS = {
    "exclude": "isExcluded", "isexcluded": "isExcluded", "descendants": "includeDescendants",
    "includedescendants": "includeDescendants", "mapped": "includeMapped", "includemapped": "includeMapped",
}  # fmt: skip
_DESCRIPTIVE_COLUMNS = (
    "conceptsetid", "conceptsetname", "name", "class", "conceptclassid", "validstartdate", "validenddate",
    "invalidreason", "rc", "drc", "pc", "dpc", "note", "notes", "comment", "comments",
)  # fmt: skip
_EXPORT = "In ATLAS, export one concept set, and give its conceptSetExpression.csv or its JSON."


def concept_set_study(items: list[JsonPart], title: str, source: str) -> Study:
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


def from_table(saved: bytes, title: str, source: str) -> Study:
    if not (table := table_in(saved, source, lambda cells: any(map(_is_id, cells)), _has_id)):
        raise InvalidInput(f"{source} is neither JSON nor a table with the heading 'Concept ID'.", _EXPORT)
    rows = _rows(table)
    # Beside "Concept Name", ATLAS's "Name" is that of the set.
    sets = {
        (row.get("conceptsetid"), row.get("conceptsetname") or ("conceptname" in row and row.get("name")))
        for row in rows.values()
    }
    if len(sets) > 1:
        raise InvalidInput(f"{source} holds {len(sets)} concept sets.", _EXPORT)
    items = [JsonPart(_item(row), place) for place, row in rows.items()]
    refuse_rounded_ids([item.data["concept"] for item in items], source)
    return concept_set_study(items, next((name for _, name in sets if name), title), source)


def _item(row: dict[str, str]) -> Data:
    concept = {key: row[column] for column, key in _CONCEPT_COLUMNS.items() if column in row}
    flags = {key: row[column] for column, key in _FLAG_COLUMNS.items() if column in row}
    return {"concept": {"CONCEPT_NAME": row.get("name"), **concept}, **flags}


def _is_id(heading: str) -> bool:
    return _CONCEPT_COLUMNS.get(squeezed(heading)) == "CONCEPT_ID"


def _has_id(row: dict[str, str]) -> bool:
    return any(_is_id(heading) and whole_number(cell) for heading, cell in row.items())


def _rows(table: UserTable) -> dict[str, dict[str, str]]:
    """The cells of each row by their headings, under the row's place in the file. Unknown columns are refused."""
    columns = list(map(squeezed, table.header))
    width = max(n for n, column in enumerate(columns, 1) if column)
    rows = {table.page.place(line): list(map(one_line, cells)) for line, cells in table.rows}
    for place, row in rows.items():
        if len(row) < width:
            raise InvalidInput(f"{place} has {len(row)} cells, and the header {width}.", _EXPORT)
    for n, column in enumerate(columns):
        known = column in (*_CONCEPT_COLUMNS, *_FLAG_COLUMNS, *_DESCRIPTIVE_COLUMNS) and column not in columns[:n]
        cells = ["".join(row[n : n + 1]) for row in rows.values()]
        numbers_rows = not column and cells == [str(number) for number in range(1, len(cells) + 1)]  # as R's write.csv
        if any(cells) and not (known or numbers_rows):
            problem = f"{table.page.source}: column {n + 1}, {table.header[n][:60]!r}, cannot be translated."
            raise InvalidInput(problem, "Delete the column if it does not change which concepts count.")
    return {place: {name: row[columns.index(name)] for name in columns if name} for place, row in rows.items()}
