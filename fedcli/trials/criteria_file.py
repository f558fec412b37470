"""A file of criteria: a text, a table whose rows are read as the lines of one, or a record of ClinicalTrials.gov."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from fedcli.trials.criteria_list import BULLET, HEADING, CriteriaList, CriterionLine, read_lines
from specs.errors import InvalidInput
from specs.support.files import read_bytes, text_of
from specs.support.spelling import squeezed
from specs.support.tables import TablePage, TableRow, UserTable, pages_in, table_on
from specs.support.terminal import plain

_ROLES = {
    "label": r"n[or]?|num(ber)?|id|item|order|seq(uence)?|ref|(criteri(on|a))(no|number|id)|ietestcd",
    "side": r"(criteri(on|a))?(type|kind|category|section)|ie|iecat|inex|inc(l|lude|lusion)?(or)?exc(l|lude|lusion)?",
    "text": r"(eligibility)?criteri(on|a)(text|description)?|text|description|wording|requirement|ietest",
    "note": r"(notes?|comments?|remarks?|rationale|reason|source|domain)",
}
_SIDE = re.compile(r"i|e|(in|ex)(cl?(usions?|uded?)?)?")
_LABEL = re.compile(r"(?:(i|e)(?:c|n|x|nc|xc|ncl|xcl)?[-_ .]?)?\d[\d.]*[a-z]?[.)]?|\(?([a-z])[.)]?|#", re.IGNORECASE)
_ERROR = re.compile(r"#[A-Z/0]+[?!]|#N/A")
_COLUMNS = "Keep each criterion whole in one column, headed 'Criterion', with 'Inclusion' or 'Exclusion' beside it."

_Lines = Iterator[tuple[int, str]]


def is_record(saved: bytes) -> bool:
    return bool(re.search(rb'"protocolSection"\s*:|"studies"\s*:\s*\[', saved.replace(b"\0", b"")))


def _from_record(text: str, source: str) -> CriteriaList:
    """The JSON of ClinicalTrials.gov's API, version 2. Its ages and sex become lines of their own."""
    try:
        data = json.loads(text)
        [study] = data.get("studies", [data])
        names, rules = (
            study["protocolSection"].get("identificationModule", {}),
            study["protocolSection"]["eligibilityModule"],
        )
        ages = {">=": rules.get("minimumAge", "N/A"), "<=": rules.get("maximumAge", "N/A")}
        fields = [f"Age {sign} {age.lower()}" for sign, age in ages.items() if age != "N/A"]
        fields += (
            [rules["sex"].capitalize()] if rules.get("sex", "ALL") != "ALL" and not rules.get("genderBased") else []
        )
        title = plain(": ".join(names[key] for key in ("nctId", "briefTitle") if key in names))[:300]
        found = read_lines(enumerate(rules["eligibilityCriteria"].splitlines(), 1), source)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        mend = "Save all that https://clinicaltrials.gov/api/v2/studies/NCT… gives for the trial."
        raise InvalidInput(f"{source} is not the record of one study, with its eligibility criteria.", mend) from None
    return replace(
        found, title=title or None, lines=[CriterionLine(0, plain(one), False) for one in fields] + found.lines
    )


def criteria_in(path: Path) -> CriteriaList:
    saved, tabular = read_bytes(path), path.suffix.lower() in (".csv", ".tsv")
    if is_record(saved):
        return _from_record(text_of(saved, str(path)), str(path))
    pages = pages_in(saved, str(path), _is_header)
    if len(pages) == 1 and not (pages[0].separator or pages[0].sheet):
        [split] = pages_in(saved, str(path), _is_marked)
        pages = [split] if tabular or split.separator == "\t" else pages
    if len(pages) == 1:
        return _read(pages[0], tabular)
    headed = [page for page in pages if _side(page.sheet) or any(_says_side(row.cells) for row in page.rows)]
    lists = [_read(page, tabular) for page in headed]
    sides = [side for one in lists for side in {line.excludes for line in one.lines}]
    if not lists or len(set(sides)) < len(sides):
        mend = "Keep one sheet, or one named Inclusion and one named Exclusion. Hide or delete the others."
        raise InvalidInput(f"{path}: could not tell which sheets hold the criteria.", mend)
    notes = [f"The sheet '{page.sheet}' has no inclusions or exclusions, and is left out." for page in pages]
    return replace(
        lists[0],
        lines=sorted((line for one in lists for line in one.lines), key=lambda line: line.excludes),
        notes=[note for one in lists for note in one.notes]
        + [note for note, page in zip(notes, pages, strict=True) if page not in headed],
    )


def _read(page: TablePage, tabular: bool) -> CriteriaList:
    source = f"{page.source}, sheet '{page.sheet}'" if page.sheet else page.source
    notes: list[str] = []
    if table := table_on(page, _is_header, lambda row: _is_marked(list(row.values()))):
        lines = _under_header(table, notes)
    elif page.sheet or page.separator:
        lines = (line for row in page.rows for line in _without_header(row, page))
    else:
        lines = (one for n, [text] in page.rows for one in _criterion(page, n, text.rstrip(",;\t" * tabular)))
    found = read_lines(lines, source, excludes=_side(page.sheet) == "Exclusion")
    return replace(found, notes=found.notes + notes)


def _side(cell: str) -> str:
    heading = HEADING.fullmatch(cell)
    if not (found := _SIDE.fullmatch(squeezed(heading[1] if heading and not heading[2] else cell))):
        return ""
    return "Inclusion" if found[0][0] == "i" else "Exclusion"


def _role(heading: str) -> str:
    if heading.strip() == "#":
        return "label"
    named = (role for role, pattern in _ROLES.items() if re.fullmatch(pattern, squeezed(heading)))
    return next(named, _side(heading) if HEADING.fullmatch(heading) else "")


def _is_header(cells: list[str]) -> bool:
    roles = set(map(_role, cells))
    return ("text" in roles and bool(roles & {"label", "side", "note"})) or {"Inclusion", "Exclusion"} <= roles


def _is_marked(cells: list[str]) -> bool:
    """Whether a row gives a criterion's side (in or out) or number in a cell of its own."""
    first, *rest = [cell for cell in cells if cell] or [""]
    sided = (_side(first) and ":" not in first) or (rest and len(rest[-1]) > 2 and _side(rest[-1]) and len(first) > 4)
    return bool(rest and (sided or (_LABEL.fullmatch(first) and first[-1].isdigit())))


def _says_side(cells: list[str]) -> bool:
    return any(_side(cell.strip().partition("\n")[0]) or _label_side(cell.strip()) for cell in cells)


def _label_side(label: str) -> str:
    """Protocols number their criteria I1, I2, E1 and so on."""
    return _side(found[1] or "") if (found := _LABEL.fullmatch(label)) else ""


def _under_header(table: UserTable, notes: list[str]) -> _Lines:
    roles = list(map(_role, table.header))
    width = len(roles)
    rows = [TableRow(line, cells + [""] * (width - len(cells))) for line, cells in table.rows if cells != table.header]
    for n, heading in enumerate(table.header):
        cells = [row.cells[n] for row in rows if row.cells[n]]
        if cells and roles[n] in ("", "label", "note") and all(map(_side, cells)):
            roles[n] = "side"
        elif not heading and all(map(_LABEL.fullmatch, cells)):
            roles[n] = "label"
        elif any(map(_side, cells)) and roles[n] in ("", "side"):
            roles[n] = "side"
        elif cells and (roles[n] == "note" or (roles[n] == "side" and roles.count("side") > 1)):
            roles[n] = "note"
            notes.append(f"The column '{heading}' is left out.")
        elif cells and (not roles[n] or (roles[n] == "text" and roles.count("text") > 1)):
            problem = f"{table.page.source}: could not tell what column {n + 1}, '{heading[:60]}', adds to a criterion."
            raise InvalidInput(problem, f"{_COLUMNS} Head any other column 'Notes'.")
    for line, cells in takewhile(lambda row: row.line < table.line, table.page.rows):
        title = " ".join(" ".join(cells).split())
        yield line, title if HEADING.fullmatch(title) else f"# {title}"
    texts = [n for n, role in enumerate(roles) if role in ("text", "Inclusion", "Exclusion")]
    for n in texts:
        if roles[n] != "text":
            yield table.line, roles[n]
        for line, cells in rows:
            if not cells[n] and (heads := next(filter(HEADING.fullmatch, cells), "")):
                yield line, heads
                continue
            marks = {role: cell for role, cell in zip(roles, cells, strict=True) if cell and roles[n] == "text"}
            yield from _criterion(table.page, line, cells[n], marks.get("side", ""), marks.get("label", ""))


def _without_header(row: TableRow, page: TablePage) -> _Lines:
    cells = [cell for cell in row.cells if cell.strip()]
    label = cells.pop(0) if cells[1:] and (_LABEL.fullmatch(cells[0].strip()) or _role(cells[0]) == "label") else ""
    side = next((cell for cell in cells if _side(cell)), "") if cells[1:] else ""
    if len(texts := [cell for cell in cells if cell != side]) != 1 or label.strip() in ("I", "E"):
        raise InvalidInput(f"{page.place(row.line)}: could not tell which cell is the criterion.", _COLUMNS)
    if _role(texts[0]) != "text":
        yield from _criterion(page, row.line, texts[0], side, label.strip())


def _criterion(page: TablePage, line: int, text: str, side: str = "", label: str = "") -> _Lines:
    """One row as a line. A row with no side (in or out) takes that of the row above, as under a merged cell."""
    if label and not (_LABEL.fullmatch(label) or _role(label) == "label"):
        raise InvalidInput(f"{page.place(line)}: '{label[:60]}' stands where a number belongs.", _COLUMNS)
    if _ERROR.fullmatch(text.strip()):  # it would pass for a comment
        mend = "Type the criterion again, with no sign such as - or = before it."
        raise InvalidInput(f"{page.place(line)} has {text.strip()} in place of a criterion.", mend)
    if side and not _side(side):
        raise InvalidInput(f"{page.place(line)}: '{side[:60]}' is neither Inclusion nor Exclusion.", _COLUMNS)
    if side := _side(side) or _label_side(label):
        yield line, side
    if label and text and not (BULLET.match(text) or HEADING.fullmatch(text) or text.startswith("#")):
        text = f"{'a' if re.fullmatch(r'[(]?[a-z][.)]?', label) else '1'}. {text}"
    yield line, text
