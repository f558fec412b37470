"""How much of a line can be assessed. A part never turns away a patient whom the whole line admits."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from fedcli.grammar.eligibility import outline
from fedcli.grammar.terms import Search
from fedcli.trials import part_words as words
from fedcli.trials.criteria_list import CriterionLine
from specs.errors import NotUnderstood

Reads = Callable[[str], bool]


@dataclass
class Assessment:
    line: CriterionLine
    kept: CriterionLine | None  # the line itself, a part of it, or nothing
    why: str = ""  # not all of it is kept


def assess(line: CriterionLine, read: Callable[[CriterionLine], object], search: Search) -> Assessment:
    """`read` raises NotUnderstood for a text that it cannot read."""

    def fault(one: CriterionLine) -> str:
        try:
            read(one)
        except NotUnderstood as error:
            return error.message
        return ""

    def alone(text: str) -> CriterionLine:
        return replace(line, text=text, reads="", items=[])

    if line.doubt:
        return Assessment(line, None, line.doubt)
    if line.least:
        found = [assess(item, read, search) for item in line.items]
        why, items = next((one.why for one in found if one.why), ""), [one.kept for one in found if one.kept]
        narrows = items and line.least == (1 if line.excludes else len(line.items))
        part = replace(line, items=items, least=min(line.least, len(items))) if narrows else None
        return Assessment(line, part if why else line, why)
    why = "it does not say how many of its list must hold" if line.items else fault(line)
    if not why or line.reads not in ("", line.text):
        return Assessment(line, None if why else line, why)
    cut = _alternatives if line.excludes else _conjuncts
    parts = [alone(text) for text in cut(line.whole.rstrip(".,; "), search, lambda text: not fault(alone(text)))]
    several = replace(alone("Any of:" if line.excludes else "All of:"), items=parts, least=1 if line.excludes else len(parts))
    return Assessment(line, several if parts[1:] else next(iter(parts), None), why)


def _conjuncts(text: str, search: Search, reads: Reads) -> list[str]:
    """An inclusion's longest start, and its later ages and results, where all the rest can only narrow them."""
    text, *later = words.SENTENCE.split(text)
    if not all(one and not words.WIDENS.search(one[1]) for one in map(words.DEMAND.match, later)):
        return []
    shape = outline(text, search)
    limits = [] if words.NOT_ALL.search(shape) else [one for one in words.LIMIT.finditer(shape) if reads(text[slice(*one.span(1))])]
    for end in [len(shape), *reversed([tail.start() for tail in words.TAIL.finditer(shape)]), 0]:
        own = [one.span(1) for one in limits if one.start(1) >= end]
        gaps = list(zip([end, *(stop for _, stop in own)], [*(start for start, _ in own), None], strict=True))
        rest, outlined = (" ".join(one[start:stop] for start, stop in gaps) for one in (text, shape))
        if not shape or words.WIDENS.search(rest if end else words.SUBJECT.sub(" ", rest, 1)):
            continue
        persons = re.fullmatch(r"[^CDMP]*[WT][^CDMP]*", shape[:end]) and not own  # which no 'or' can escape
        if persons or not (words.ESCAPES.search(outlined) or words.UNSURE.search(rest)):
            start = _start(text[:end].rstrip(" ,:"), rest, search, reads)
            if start or not end:
                return [*filter(None, [start]), *(text[slice(*span)] for span in own)]
    return []


def _start(text: str, rest: str, search: Search, reads: Reads) -> str:
    """It may lose its adjectives. If it loses a time, it holds at any time, since a record may be that old."""
    for start in filter(reads, dict.fromkeys([text, words.NARROWS.sub("", text)] if text else [])):
        shape = outline(start, search)
        unsure = "M" in shape and (words.NO_RESULT.search(shape) or words.OTHER_LIMIT.match(rest))
        if not (unsure or words.NEGATES.search(f"{start} {shape}")):
            timed = words.TIMED.search(rest) or (start != text and words.TIMED.search(text))
            widest = f"{start} at any time" if timed and re.search("[CDM]", shape) else start
            return widest if widest == start or reads(widest) else ""
    return ""


def _alternatives(text: str, search: Search, reads: Reads) -> list[str]:
    """The items of an exclusion's list that no word outside them can qualify, but for a time, which they take."""
    if words.EXCEPTS.search(text):
        return []
    text, *later = words.SENTENCE.split(text)
    text = words.UNRECORDED.sub("", text)
    if not later and reads(text):
        return [text]
    shape = outline(text, search)
    links = [link.span() for link in words.OR.finditer(shape)]
    spans = zip([0, *(end for _, end in links)], [*(start for start, _ in links), len(shape)], strict=True)
    items = [(text[start:end], shape[start:end]) for start, end in spans]
    return [item for item in _standing_alone(items, closed_only=bool(later)) if reads(item)] if links else []


def _standing_alone(items: list[tuple[str, str]], closed_only: bool) -> Iterator[str]:
    """A pregnancy, an age or a result is closed: it is whole, whatever follows it."""
    bare = [words.TIME.sub("", shape) for _, shape in items]
    opener = ""
    for n, (text, shape) in enumerate(items):
        opening = words.OPENER.match(shape)
        own, named = (text[: opening.end()], bare[n][opening.end() :]) if opening else ("", bare[n])
        opener, before = own or opener, [words.OPENER.sub("", one) for one in bare[:n]]
        if any(words.NESTS.search(one) for one in before) or words.NEGATES.search(" ".join(bare[:n])):
            return
        after = [words.OPENER.sub("", one) for one in bare[n + 1 :]]
        if words.CLOSED.fullmatch(shape):
            if not (before[-1:] and re.fullmatch(r"M+|[a-z]+", before[-1]) and "M" in shape) and not ("M" in shape and any(map(words.OTHER_LIMIT.match, after[:1]))):
                yield text
            continue
        kind = words.DRUG if "D" in named else words.ILLNESS
        listed = all(words.CLOSED.fullmatch(one) or words.PLAIN.fullmatch(one) and (kind.search(one) or one != whole) for one, whole in zip(after, bare[n + 1 :], strict=True))
        shares = n == 1 and " " in before[0] and " " not in text  # "viral meningitis or pneumonia"
        covered = not own and (shares or any(words.QUALIFIES.search(one) for one, _ in items[:n]))
        if listed and not (covered or closed_only or re.search("[MN]", named) or words.ADJECTIVE.search(text)):
            times = [one[time.start() :] for one, outlined in items[n:] if (time := words.TIME.search(outlined))]
            yield f"{opener * (not own)}{text}{times[0] if times and shape == bare[n] else ''}"
