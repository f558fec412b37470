"""A text of inclusion and exclusion lines, as trial protocols and registries write them."""

import re
from dataclasses import dataclass, field

from specs.console import plain
from specs.errors import InvalidInput

MAX_LINES = 60
_BULLET = re.compile(r"(?:[-*•·–▪◦‣+]\s+|[•·▪◦‣]|\(?(?:\d{1,2}|[a-z])[.)]\s+)")
_HEADING = re.compile(
    r"[\s#*_=]*(?:\d+(?:\.\d+)*\.?\s+)?(?:(?:key|main|major|general) )?(in|ex)clu(?:sions?|ded?)(?: criteri(?:a|on))?"
    r"[\s*_=]*(?::[\s*_]*(.*))?",
    re.IGNORECASE,
)
_PREAMBLE = re.compile(
    r"(?:(?:patient|participant|subject)s? )?(?:(?:must|should|who) )?(?:meet(?:ing)? |fulfil+ )?(all|any) of the "
    r"following(?: (?:in|ex)clusion)?(?: criteria)?(?: (?:are|will be) (?:excluded|eligible|included))?:",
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
    has_list: bool = False  # of its own, which is part of its text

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
    found, excludes, headed, opens = CriteriaList(), False, False, False
    item: Line | None = None  # the line that an indented one would continue
    wraps = False  # it has a bullet, so a line without one may continue it too
    for number, written in enumerate(text.expandtabs(4).splitlines(), 1):
        line, indent = plain(written).strip(), len(written) - len(written.lstrip())
        bullet = _BULLET.match(line)
        bare = line[bullet.end() :].strip() if bullet else line
        if _RULE.fullmatch(bare):
            continue
        if heading := _HEADING.fullmatch(bare):
            excludes, item = heading[1].lower() == "ex", None
            if found.lines and not (headed or excludes or heading[2]):
                _take_as_title(found)
            parts = filter(None, map(str.strip, (heading[2] or "").split(";")))
            found.lines += [Line(number, part, excludes) for part in parts]
            headed = True
        elif line.startswith("#"):
            if found.lines or headed or found.title:
                found.notes.append(f"Line {number} is a comment, and is left out: {line[:80]}")
            else:
                found.title = line.strip("# ")[:300]
        elif opens and (says := _PREAMBLE.fullmatch(bare)) and (says[1].lower() == "any") == excludes:
            pass  # it repeats what its heading means
        elif item and bullet and indent > item.indent + 1:
            item.text, item.has_list = f"{item.text} [{bare}]", True
        elif item and not bullet and (indent > item.indent or (wraps and bare[0].islower())):
            item.text += f" {bare}"
        else:
            found.lines.append(Line(number, bare, excludes, indent))
            item, wraps = found.lines[-1] if bullet or bare.endswith(":") else None, bool(bullet)
        opens = bool(heading)
        if len(found.lines) > MAX_LINES:
            raise InvalidInput(f"{source} has more than {MAX_LINES} criteria.", "Keep those that records can show.")
    if not found.lines:
        raise InvalidInput(f"{source} has no criteria.", _LAYOUT)
    if opener := next((line for line in found.lines if line.text.endswith(":")), None):
        raise InvalidInput(
            f"{source}, line {opener.number}, '{opener.text[:200]}': could not tell which lines belong to it.",
            f"Join its list to it with 'and' or 'or', or remove it. {_LAYOUT}",
        )
    return found


def _take_as_title(found: CriteriaList) -> None:
    above = [found.title or "", *(line.text.rstrip(":") for line in found.lines)]
    found.title = " · ".join(filter(None, above))[:300]
    numbers = ", ".join(str(line.number) for line in found.lines)
    found.notes.append(f"What stands above the first heading (line {numbers}) is the title, and no criterion.")
    found.lines = []
