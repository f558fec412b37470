"""Reads partners' estimates from a table."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from fedcli.partners.measures import SPELLINGS, Partner, measure_named
from fedcli.rows import RATIOS
from specs.errors import InvalidInput
from specs.support.spelling import squeezed
from specs.support.tables import read_table
from specs.support.terminal import plain

MOST_ROWS = 200
_NAMES = ("site", "sitename", "study", "studyname", "name", "partner", "hospital", "slab", "studlab", "author", "trial")
_ESTIMATES = ("estimate", "est", "effect", "effectsize", "pointestimate", *SPELLINGS)
_RATIOS = ("", "estimate", *(word for word, measure in SPELLINGS.items() if measure in RATIOS))
_LOGS = {log + word: word for word in _RATIOS for log in ("log", "ln")}
_HEADINGS = {
    **dict.fromkeys(_ESTIMATES, "estimate"),
    **dict.fromkeys(("yi", *filter(_LOGS.get, _LOGS)), "yi"),
    **dict.fromkeys(("low", "lower", "lb", "lcl", "lci", "ll", "lowerbound", "lowerlimit", "conflow"), "ci_low"),
    **dict.fromkeys(("high", "upper", "ub", "ucl", "uci", "ul", "upperbound", "upperlimit", "confhigh"), "ci_high"),
    **dict.fromkeys(("se", "stderr", "stderror", "standarderror"), "se"),
    **dict.fromkeys(("sei", "logse", *(f"se{log}" for log in _LOGS)), "sei"),
    **dict.fromkeys(("vi", "variance"), "vi"),
    **{heading: heading for heading in ("measure", "year", *_NAMES)},
}
_FORMS = [
    *(("yi", spread) for spread in ("vi", "sei", "se")),
    ("estimate", "ci_low", "ci_high"),
    *(("estimate", spread) for spread in ("sei", "se")),
]
_COLUMNS = (
    "Name the columns site, estimate, ci_low and ci_high; or site, estimate and se; or study, yi and vi (or sei)."
)
_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?")
_LIKE_A_NUMBER = re.compile(r"[\We]*\d[\W\de]*", re.IGNORECASE)
_MAY_BE_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_PERCENT = re.compile(r"(?<![0-9])(?<![0-9] )%")  # in a heading, and not that of "95% CI"


def read_estimates(path: Path | str) -> list[Partner]:
    if not (table := read_table(Path(path), lambda cells: _form(map(_role, cells)), _has_numbers)):
        problem = f"{path} has no header that names an estimate with its interval or standard error."
        raise InvalidInput(problem, _COLUMNS)
    header, lines = table.header, table.rows
    roles = [_role(heading) for heading in header]
    form = _form(roles)
    first = min(n for cells in (header, *(row.cells for row in lines)) for n, cell in enumerate(cells) if cell)
    if roles[first] is None and not set(_NAMES) & set(roles):
        roles[first] = "name"
    name = next((role for role in _NAMES if role in roles), "")
    for role in (*form, name, "measure"):
        if role and roles.count(role) > 1:
            twice = " and ".join(f"'{heading}'" for heading in header if _role(heading) == role)
            raise InvalidInput(f"{path}: the columns {twice} both stand for {role}.", "Keep only one of them.")
    if not 0 < len(lines) <= MOST_ROWS:
        raise InvalidInput(f"{path} has {len(lines):,} rows under its header.", f"Give from 1 to {MOST_ROWS}.")
    heading = squeezed(written := header[roles.index(form[0])])
    implied = SPELLINGS.get(_LOGS[heading], "") if heading in _LOGS else SPELLINGS.get(heading, "")
    implied = implied.replace("estimate", "ratio" if heading in _LOGS else "")
    records = {
        table.page.place(line): {role: cell for role, cell in zip(roles, cells, strict=False) if role}
        for line, cells in lines
    }
    texts = [record.get(role, "") for record in records.values() for role in form]
    marks = _decimal_marks(texts)
    percent = bool(_PERCENT.search(written)) or _all_percent(records, form)
    partners = []
    for (place, record), (number, _) in zip(records.items(), lines, strict=True):
        label = _label(record.get(name, "")) if name else f"line {number}"
        if not label:
            raise InvalidInput(f"{place} has no {name}.", "Name it, or delete the line.")
        numbers = {role: _number(record.get(role, ""), f"{place}, column {role}", marks) for role in form}
        measure = measure_named(record["measure"], place) if record.get("measure") else implied or None
        partners.append(replace(_partner(label, numbers, place), measure=measure, percent=percent))
    if percent and table.page.sheet and not any("%" in text for text in texts):
        _refuse_fractions(partners, f"{path}: the heading '{written[:60]}'")
    return _told_apart(partners, [record.get("year", "") for record in records.values()])


def _refuse_fractions(partners: list[Partner], heading: str) -> None:
    """Refuses numbers up to 1 under a heading with %: a cell that shows 12% holds 0.12, and formats are not read."""
    if all(abs(partner.estimate) <= 1 for partner in partners):
        mend = "If the cells are formatted as percentages, take % out of the heading. If not, save the sheet as CSV."
        raise InvalidInput(f"{heading} has %, and its numbers may be fractions or percentages.", mend)


def _all_percent(records: dict[str, dict[str, str]], form: tuple[str, ...]) -> bool:
    signed = {row[role].endswith("%"): place for place, row in records.items() for role in form if row.get(role)}
    if len(signed) > 1:
        problem = f"{signed[False]} has a number without %, and others in the file have it."
        raise InvalidInput(problem, "Write % after every number, or after none.")
    return True in signed


def _role(heading: str) -> str | None:
    word = squeezed(heading)
    return _HEADINGS.get(word) or _HEADINGS.get(re.sub("95|ci", "", word))


def _form(roles: Iterable[str | None]) -> tuple[str, ...]:
    given = set(roles)
    return next((form for form in _FORMS if set(form) <= given), ())


def _has_numbers(row: dict[str, str]) -> bool:
    return bool(_form(_role(heading) for heading, cell in row.items() if _LIKE_A_NUMBER.fullmatch(cell)))


def _label(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", plain(cell)).split())


def _bare(cell: str) -> str:
    return cell.replace("\N{MINUS SIGN}", "-").removesuffix("%").strip()


def _decimal_marks(cells: list[str]) -> set[str]:
    """The marks that some cell surely uses for decimals, since they cannot part thousands there. By default a point."""
    clear = [text for text in map(_bare, cells) if not _MAY_BE_THOUSANDS.fullmatch(text)]
    return {mark for text in clear for mark in ".," if mark in text} or {"."}


def _number(cell: str, place: str, decimal_marks: set[str]) -> float:
    text = _bare(cell)
    if _MAY_BE_THOUSANDS.fullmatch(text) and decimal_marks != {mark := text[-4]}:
        mend = f"Write {text.replace(mark, '')}, or {text}0 for a decimal."
        raise InvalidInput(f"{place}: the '{mark}' in {text} may mark decimals or thousands.", mend)
    if not _NUMBER.fullmatch(text) or not math.isfinite(number := float(text.replace(",", "."))):
        problem = f"'{cell[:40]}' is not a number" if cell else "the number is missing"
        raise InvalidInput(f"{place}: {problem}.", "Give the number, or delete the line.")
    return number


def _partner(name: str, numbers: dict[str, float], place: str) -> Partner:
    (first, estimate), (second, spread), *_ = numbers.items()
    if second == "ci_low":
        low, high = spread, numbers["ci_high"]
        if not (low <= estimate <= high and low < high):
            problem = "has no width" if low == high else f"does not hold its estimate, {estimate:g}"
            mend = "Check the order of the columns, and that all three are on one scale."
            raise InvalidInput(f"{place}: the interval {low:g} to {high:g} {problem}.", mend)
        return Partner(name, estimate, (low, high), place=place)
    if spread <= 0:
        raise InvalidInput(f"{place}: {second} is {spread:g}.", "It must be above 0.")
    se, linked = math.sqrt(spread) if second == "vi" else spread, first == "yi"
    return Partner(name, estimate, se=se, linked_estimate=linked, linked_se=linked or second == "sei", place=place)


def _told_apart(partners: list[Partner], years: list[str]) -> list[Partner]:
    """Adds the year to the names that come twice, as those of studies by one author do."""
    uses = Counter((partner.name, partner.measure) for partner in partners)
    return [
        replace(one, name=f"{one.name} {plain(year)}".strip()) if uses[one.name, one.measure] > 1 else one
        for one, year in zip(partners, years, strict=True)
    ]
