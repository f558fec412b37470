"""The layout of a trial's criteria: the side that each line is on, its wrapped text, and its own list."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from specs.errors import InvalidInput
from specs.support.terminal import plain

MAX_LINES = 500
_DOTS = "•·▪◦‣●○■□➢\uf0b7\uf0a7"  # the last two are Word's, in its symbol fonts
BULLET = re.compile(rf"[-*–—+{_DOTS}]\s+|[{_DOTS}]|\(\d\d?\)|\(?(?:\d\d?|[a-z]|[ivx]{{2,4}})\\?[.)]\s+|\(?[A-Z]\)\s+")
HEADING = re.compile(
    r"[\s#*_=]*(?:\d+(?:\.\d+)*\.?\s+)?(?:(?:key|main|major|general|patient|subject|participant) )?"
    r"(in|ex)clu(?:sions?|ded?)(?: criteri(?:a|on))?[\s*_=.–-]*(?::[\s*_]*(.*))?",
    re.IGNORECASE,
)
OTHER_SIDE = re.compile(
    r"\b(?:exclu(?:sion|ded?\b)|non-?inclu|ineligib|eligible for study"  # the registry's page goes on with the last
    r"|(?:can|\b)not (?:be )?(?:eligib|includ|enrol|take part|participate|join))",
    re.IGNORECASE,
)
_OVERALL = re.compile(r"[\s#*_=]*(\d+\.?\s+)?((eligibility|participation|criteria|description) ?)*[\s*_=:~-]*", re.I)
_RUNS_ON = re.compile(r"(with(in|out)?|in|if|of|for|to|at|that|which|who|during|due|[a-z]+ing)\b|\(")
_LAYOUT = "Write one criterion to a line, under the headings 'Inclusion:' and 'Exclusion:'."


@dataclass
class CriterionLine:
    number: int  # 0 for a field of a registry's record
    text: str
    excludes: bool
    indent: int = 0
    bullet: str = ""  # its kind: "1", "a" or "-"
    section: int = 0  # the line of the heading that stands alone above it
    items: list["CriterionLine"] = field(default_factory=list)  # its own list
    least: int = 0  # how many of those must hold, if it says so
    reads: str = ""  # of an item: its text within the words that lead in to its list
    doubt: str = ""  # why it may not hold for every patient as it stands

    @property
    def whole(self) -> str:
        return " ".join([self.text, *(f"[{item.whole}]" for item in self.items)])

    @property
    def label(self) -> str:
        return f"{'Excluded: ' * self.excludes}{self.whole}"[:2000]


@dataclass
class CriteriaList:
    title: str | None = None
    lines: list[CriterionLine] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # on the lines that are no criteria


def read_lines(lines: Iterable[tuple[int, str]], source: str, excludes: bool = False) -> CriteriaList:
    """Lines under no heading are inclusions, unless an inclusion heading follows: then one may be the title."""
    reader = _Reader(source, heading=CriterionLine(0, "", True) if excludes else None)
    written = [(number, part.expandtabs(4)) for number, text in lines for part in text.splitlines() if part.strip()]
    if len(written) > MAX_LINES:
        raise InvalidInput(f"{source} has more than {MAX_LINES} lines.", "Keep only one trial's criteria in it.")
    for number, text in written:
        reader.take(_line(number, " ".join(plain(text).split()), len(text) - len(text.lstrip())))
    if not reader.found.lines:
        raise InvalidInput(f"{source} has no criteria.", _LAYOUT)
    return reader.found


@dataclass
class _Reader:
    source: str
    found: CriteriaList = field(default_factory=CriteriaList)
    heading: CriterionLine | None = None
    marked: bool = False  # that heading is Markdown's, so a line with '#' may be another
    above: list[CriterionLine] = field(default_factory=list)  # the last line, after those in whose lists it is

    def take(self, line: CriterionLine) -> None:
        if not line.text.strip("-=_*~# ") or (not self.heading and _OVERALL.fullmatch(line.text)):
            return
        if heading := HEADING.fullmatch(line.text):
            self._head(replace(line, text=heading[2] or "", excludes=heading[1].lower() == "ex"))
            self.marked = line.text.startswith("#")
        elif line.text.startswith("#") and not line.bullet:
            self._comment(line)
        elif self.heading and self.heading.text and line.bullet and line.bullet == self.heading.bullet:
            where = f"{self.source}, line {line.number}, '{line.text[:200]}'"
            raise InvalidInput(f"{where}: could not tell whether it is under the heading before it.", _LAYOUT)
        else:
            self._criterion(line)

    def _head(self, heading: CriterionLine) -> None:
        if (before := self.found.lines) and not (self.heading or heading.excludes or heading.text):
            first = before[0]
            if before[1:] or first.items or first.bullet or re.search(r"[<>≤≥]|^ages?d?\b", first.text, re.I):
                self.found.lines = [replace(line, doubt="it stands above the first heading") for line in before]
            else:
                self.found.title = " · ".join(filter(None, [self.found.title, before.pop().text.rstrip(":")]))[:300]
                self.found.notes.append(f"What stands above the first heading (line {first.number}) is the title.")
        self.heading, self.above = replace(heading, section=heading.number), []
        for part in filter(None, map(str.strip, heading.text.split(";"))):
            self.above = []
            self._criterion(CriterionLine(heading.number, part, heading.excludes, heading.indent))

    def _comment(self, line: CriterionLine) -> None:
        said = _line(line.number, line.text.lstrip("# "), (self.above or [line])[0].indent)
        started = bool(self.found.lines or self.heading)
        heads = (started and line.text.startswith("##")) or self.marked or OTHER_SIDE.search(said.text)
        if heads and not said.bullet and not (not started and re.search("(?<!non-)inclusion", said.text.lower())):
            self.above = []
            self._criterion(replace(said, text=f"{said.text.strip('*:')}:"))
            return
        if started or self.found.title:
            self.found.notes.append(f"Line {line.number} is a comment, and is left out: {line.text[:80]}")
        else:
            self.found.title = line.text.strip("# ")[:300]
        self.above = [replace(said, doubt="it continues a line that is commented out")] if said.bullet else []

    def _criterion(self, line: CriterionLine) -> None:
        if heading := self.heading:
            heading.section *= line.number > heading.number  # a table's row gives its side on its own line
            line.excludes, line.section = heading.excludes, heading.section
        wraps = bool(self.above) and _wraps(line, self.above[-1])
        if wraps and not self.above[0].doubt:
            self.above[-1].text += f" {line.text}"
            return
        depth = next((n for n, one in enumerate(self.above) if not (wraps or _is_under(line, one))), len(self.above))
        if depth and self.above[0].doubt:
            self.found.lines.append(replace(line, doubt=self.above[0].doubt))
        else:
            (self.above[depth - 1].items if depth else self.found.lines).append(line)
            self.above[min(depth, 9) :] = [line]


def _line(number: int, text: str, indent: int) -> CriterionLine:
    bullet = BULLET.match(text)
    sign = bullet[0].lstrip("(")[0] if bullet else ""
    text = re.sub(r"\\(?=[^\w\s])", "", text[bullet.end() if bullet else 0 :])  # Markdown's escapes: "\>= 18"
    kind = "1" if sign.isdigit() else "a" if sign.isalpha() else sign and "-"
    return CriterionLine(number, "".join(filter(str.isprintable, text)).strip(), False, indent, kind)


def _wraps(line: CriterionLine, last: CriterionLine) -> bool:
    """Whether a line goes on with the text of the last. Pasting often loses an indent, but keeps bullets."""
    if line.bullet or last.text.endswith(":"):
        return False
    is_full = len(last.text) >= 60 and line.text[0].islower()
    runs_on = (is_full or _RUNS_ON.match(line.text)) and re.fullmatch(r"[A-Z].*[^.;]", last.text)
    hangs = last.bullet and (line.indent > last.indent or line.text[0].islower())
    return bool(line.indent > last.indent + 1 or hangs or runs_on)


def _is_under(line: CriterionLine, above: CriterionLine) -> bool:
    if abs(line.indent - above.indent) > 1 or line.bullet == above.bullet:
        return line.indent > above.indent + 1
    return bool(line.bullet) or (above.text.endswith(":") and not any(item.bullet for item in above.items))
