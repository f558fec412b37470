"""A text of inclusion and exclusion lines, as trial protocols and registries write them."""

import re
from dataclasses import dataclass, field

from specs.console import plain
from specs.errors import InvalidInput

MAX_LINES = 60
_BULLET = re.compile(r"(?:[-*•·–▪◦‣+]\s+|[•·▪◦‣]|\(?(?:\d{1,2}|[a-z])[.)]\s+)")
_HEADING = re.compile(
    r"[\s#*_=]*(?:\d+(?:\.\d+)*\.?\s+)?(?:(?:key|main|major|general) )?(in|ex)clu(?:sions?|ded?)(?: criteri(?:a|on))?"
    r"[\s*_=]*(?:[:\t]+[\s*_]*(.*))?",
    re.IGNORECASE,
)
_RULE = re.compile(r"[-=_*~#\s]*")
_LAYOUT = "Write one criterion to a line, under the headings 'Inclusion:' and 'Exclusion:'."


@dataclass
class Line:
    number: int
    text: str
    excludes: bool
    indent: int = 0
    nested: bool = False  # it has, or is in, a list of its own

    @property
    def label(self) -> str:
        return f"Excluded: {self.text}" if self.excludes else self.text


@dataclass
class CriteriaList:
    title: str | None = None
    lines: list[Line] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # on the lines that are no criteria


def read_criteria(text: str, source: str) -> CriteriaList:
    """Lines under no heading are inclusions, unless an inclusion heading follows: then they are the title."""
    found, excludes, headed = CriteriaList(), False, False
    item: Line | None = None  # the bulleted line that an indented one would continue
    for number, written in enumerate(text.splitlines(), 1):
        line, indent = (
            plain(written.expandtabs(4)).strip(),
            len(written.expandtabs(4)) - len(written.expandtabs(4).lstrip()),
        )
        bullet = _BULLET.match(line)
        bare = line[bullet.end() :].strip() if bullet else line
        if _RULE.fullmatch(line):
            item = None
        elif heading := _HEADING.fullmatch(bare):
            excludes, item = heading[1].lower() == "ex", None
            if found.lines and not (headed or excludes or heading[2]):
                _take_as_title(found)
            headed = True
            found.lines += [
                Line(number, part.strip(), excludes) for part in (heading[2] or "").split(";") if part.strip()
            ]
        elif line.startswith("#"):
            if found.lines or headed or found.title:
                found.notes.append(f"Line {number} is a comment, and is left out: {line[:80]}")
            else:
                found.title = line.strip("# ")
        elif item and not bullet and (indent > item.indent or bare[0].islower()):
            item.text += f" {bare}"
        else:
            new = Line(number, bare, excludes, indent, nested=bare.endswith(":"))
            if item and bullet and (indent > item.indent + 1):
                new.nested = item.nested = True
            else:
                item = new if bullet else None
            found.lines.append(new)
        if len(found.lines) > MAX_LINES:
            raise InvalidInput(f"{source} has more than {MAX_LINES} criteria.", "Keep those that records can show.")
    if not found.lines:
        raise InvalidInput(f"{source} has no criteria.", _LAYOUT)
    return found


def _take_as_title(found: CriteriaList) -> None:
    above = [found.title or "", *(line.text.rstrip(":") for line in found.lines)]
    found.title = " · ".join(filter(None, above))[:300]
    if len(found.lines) > 1:
        numbers = ", ".join(str(line.number) for line in found.lines)
        found.notes.append(f"Lines {numbers} stand above the first heading, so they are the title and no criteria.")
    found.lines = []
