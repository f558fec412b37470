"""A text of inclusion and exclusion lines, as trial protocols and registries write them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from specs.errors import InvalidInput
from specs.support.terminal import plain

MAX_LINES = 60
_DOTS = "•·▪◦‣●○■□➢\uf0b7\uf0a7"  # the last two are Word's, in its symbol fonts
_SIGNS = f"-*–—+{_DOTS}"
BULLET = re.compile(rf"(?:[{_SIGNS}]\s+|[{_DOTS}]|\(?(?:\d\d?|[a-z]|[ivx]{{2,4}})[.)]\s+|\(?[A-Z]\)\s+)")
HEADING = re.compile(
    r"[\s#*_=]*(?:\d+(?:\.\d+)*\.?\s+)?(?:(?:key|main|major|general) )?(in|ex)clu(?:sions?|ded?)(?: criteri(?:a|on))?"
    r"[\s*_=.–-]*(?::[\s*_]*(.*))?",
    re.IGNORECASE,
)
_PREAMBLE = re.compile(
    r"(?:(?:patient|participant|subject)s? )?(?:(?:must|should|who) )?(?:meet(?:ing)? |fulfil+ )?(all|any) of the "
    r"following(?: (?:in|ex)clusion)?(?: criteria)?(?: (?:are|will be) (?:excluded|eligible|included))?:",
    re.IGNORECASE,
)
_OVERALL = re.compile(r"[\s#*_=]*(?:\d+\.?\s+)?(?:eligibility(?: criteria)?|criteria)[\s*_=:]*", re.IGNORECASE)
_LIKE_A_HEADING = re.compile(r"\b(?:exclusions?|non-?inclusions?|ineligib\w+|not eligible)\b", re.IGNORECASE)
_LINK = re.compile(r"^(and/or|and|or)\b[\s,]*|[\s,;]*\b(and/or|and|or)$", re.IGNORECASE)
_RULE = re.compile(r"[-=_*~#\s]*")
_LAYOUT = "Write one criterion to a line, under the headings 'Inclusion:' and 'Exclusion:'."


@dataclass
class CriterionLine:
    number: int
    text: str
    excludes: bool
    indent: int = 0
    bullet: str = ""  # its kind: "1", "a" or the sign itself
    has_list: bool = False  # of its own, which is part of its text

    @property
    def label(self) -> str:
        return f"Excluded: {self.text}" if self.excludes else self.text


@dataclass
class CriteriaList:
    title: str | None = None
    lines: list[CriterionLine] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # on the lines that are no criteria


def read_lines(lines: Iterable[tuple[int, str]], source: str, excludes: bool = False) -> CriteriaList:
    """Lines under no heading are inclusions, unless an inclusion heading follows: then one may be the title."""
    reader = _Reader(source, heading=CriterionLine(0, "", True) if excludes else None)
    for number, written in ((number, part) for number, text in lines for part in text.splitlines()):
        reader.take(number, written.expandtabs(4))
        if len(reader.found.lines) > MAX_LINES:
            raise InvalidInput(f"{source} has more than {MAX_LINES} criteria.", "Keep those that records can show.")
    if not reader.found.lines:
        raise InvalidInput(f"{source} has no criteria.", _LAYOUT)
    for line in reader.found.lines:
        reader.check_alone(line)
    return reader.found


@dataclass
class _Reader:
    source: str
    found: CriteriaList = field(default_factory=CriteriaList)
    heading: CriterionLine | None = None
    marked: bool = False  # that heading is Markdown's, so a line with '#' may be another
    item: CriterionLine | None = None  # the line that the next may continue, even if it is commented out
    opens: bool = False  # the last line was a heading

    def take(self, number: int, written: str) -> None:
        excludes = bool(self.heading and self.heading.excludes)
        line = _line(number, " ".join(plain(written).split()), excludes, len(written) - len(written.lstrip()))
        if _RULE.fullmatch(line.text) or (not self.heading and _OVERALL.fullmatch(line.text)):
            return
        if heading := HEADING.fullmatch(line.text):
            self._head(replace(line, text=heading[2] or "", excludes=heading[1].lower() == "ex"))
            self.marked = line.text.startswith("#")
        elif line.text.startswith("#") and not line.bullet:
            self._comment(line)
        elif not (self.opens and (says := _PREAMBLE.fullmatch(line.text)) and (says[1].lower() == "any") == excludes):
            self._criterion(line)
        self.opens = bool(heading)

    def _head(self, heading: CriterionLine) -> None:
        if self.found.lines and not (self.heading or heading.excludes or heading.text):
            self._take_as_title(*self.found.lines)
        parts = filter(None, map(str.strip, heading.text.split(";")))
        self.found.lines += [CriterionLine(heading.number, part, heading.excludes) for part in parts]
        self.heading, self.item = heading, None

    def _take_as_title(self, line: CriterionLine, *more: CriterionLine) -> None:
        if more or line.bullet or re.search(r"[<>≤≥]|^ages?d?\b", line.text, re.IGNORECASE):
            mend = "Move the criteria under a heading, and start any other line with '#'."
            raise self._unclear(line, "whether what stands above the first heading is a title or criteria", mend)
        self.found.title = " · ".join(filter(None, [self.found.title, line.text.rstrip(":")]))[:300]
        self.found.notes.append(f"What stands above the first heading (line {line.number}) is the title.")
        self.found.lines = []

    def _comment(self, line: CriterionLine) -> None:
        said = _line(line.number, line.text.lstrip("# "), line.excludes, (self.item or line).indent)
        started = bool(self.found.lines or self.heading)
        heads = (started and line.text.startswith("##")) or self.marked or _LIKE_A_HEADING.search(said.text)
        if heads and not said.bullet and not (not started and re.search("(?<!non-)inclusion", said.text.lower())):
            raise self._unclear(line, "whether it is a comment or a heading", f"Remove it. {_LAYOUT}")
        if started or self.found.title:
            self.found.notes.append(f"Line {line.number} is a comment, and is left out: {line.text[:80]}")
        else:
            self.found.title = line.text.strip("# ")[:300]
        self.item = said if said.bullet else None

    def _criterion(self, line: CriterionLine) -> None:
        item, heading = self.item, self.heading
        if item and _continues(line, item):
            if not any(item is one for one in self.found.lines):
                mend = "Start it with '#' too, or write it as a criterion of its own."
                raise self._unclear(line, "whether it continues the line that is commented out", mend)
            item.text += f" [{line.text}]" if line.bullet else f" {line.text}"
            item.has_list |= bool(line.bullet)
            return
        if heading and heading.text and heading.bullet and line.bullet == heading.bullet:
            raise self._unclear(line, f"whether it is under the heading of line {heading.number}", _LAYOUT)
        self.found.lines.append(line)
        self.item = line

    def check_alone(self, line: CriterionLine) -> None:
        """Refuses a word between lines unless it says what holds anyway: all inclusions, and any exclusion."""
        if line.text.endswith(":"):
            mend = f"Join its list to it with 'and' or 'or', or remove it. {_LAYOUT}"
            raise self._unclear(line, "which lines belong to it", mend)
        if not line.excludes and _LIKE_A_HEADING.search(line.text):
            raise self._unclear(line, "whether exclusions begin here", _LAYOUT)
        for link in _LINK.finditer(line.text):
            if (link[1] or link[2]).lower().endswith("or") != line.excludes:
                raise self._unclear(line, "which lines it joins", "Write those that belong together as one line.")
        line.text = _LINK.sub("", line.text) or line.text

    def _unclear(self, line: CriterionLine, what: str, mend: str) -> InvalidInput:
        return InvalidInput(f"{self.source}, line {line.number}, '{line.text[:200]}': could not tell {what}.", mend)


def _line(number: int, text: str, excludes: bool, indent: int) -> CriterionLine:
    if not (bullet := BULLET.match(text)):
        return CriterionLine(number, text, excludes, indent)
    sign = bullet[0].lstrip("(")[0]
    kind = "1" if sign.isdigit() else "a" if sign.isalpha() else sign
    return CriterionLine(number, text[bullet.end() :].strip(), excludes, indent, kind)


def _continues(line: CriterionLine, item: CriterionLine) -> bool:
    """Whether a line is the item's wrapped text or sub-list. Pasting often loses an indent, but keeps bullets."""
    deeper = line.indent > item.indent + 1
    if line.bullet:
        return deeper or bool(item.bullet and line.bullet != item.bullet and (item.bullet + line.bullet).strip(_SIGNS))
    return deeper or bool(item.bullet and (line.indent > item.indent or line.text[0].islower()))
