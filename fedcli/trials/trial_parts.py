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
    cut, bare = _alternatives if line.excludes else _conjuncts, replace(line, reads="", items=[])
    texts = cut(line.whole.rstrip(".,; "), search, lambda text: not fault(replace(bare, text=text)))
    parts, least = [replace(bare, text=text) for text in texts], 1 if line.excludes else len(texts)
    several = replace(bare, text="Any of:" if line.excludes else "All of:", items=parts, least=least)
    return Assessment(line, several if parts[1:] else next(iter(parts), None), why)


def _conjuncts(text: str, search: Search, reads: Reads) -> list[str]:
    """An inclusion's longest start, and its later ages and results, where all the rest can only narrow them."""
    text, *later = words.SENTENCE.split(text)
    shape = outline(text, search)
    if not (shape and all(one and not words.WIDENS.search(one[1]) for one in map(words.DEMAND.match, later))):
        return []
    limits = [one.span(1) for one in words.LIMIT.finditer(shape) if not words.NESTS_LIMIT.search(shape[: one.start()])]
    limits = [(at, to) for at, to in limits if not words.OTHER_LIMIT.match(text, to) and reads(text[at:to])]
    for end in [len(shape), *reversed([tail.start() for tail in words.TAIL.finditer(shape)]), 0]:
        own = [span for span in limits if span[0] >= end]
        gaps = list(zip([end, *(to for _, to in own)], [*(at for at, _ in own), None], strict=True))
        rest, outlined = (" ".join(one[at:to] for at, to in gaps) for one in (text, shape))
        persons = re.fullmatch(r"[^CDMP]*[WT][^CDMP]*", shape[:end]) and not own  # whom no 'or' can escape
        widens = words.WIDENS.search(rest if end else words.SUBJECT.sub(" ", rest, 1))
        if not widens and (persons or not (words.ESCAPES.search(outlined) or words.UNSURE.search(rest))):
            starts = list(_starts(text[:end].rstrip(" ,:"), rest, search, reads))[:1] if end else []
            if starts or not end:
                return starts + [text[at:to] for at, to in own]
    return []


def _starts(text: str, rest: str, search: Search, reads: Reads) -> Iterator[str]:
    """With its adjectives, and without. One that loses a time holds at any time, since its record may be that old."""
    for start in filter(reads, dict.fromkeys([text, words.NARROWS.sub("", text)])):
        shape = outline(start, search)
        unsure = "M" in shape and (words.NO_RESULT.search(shape) or words.OTHER_LIMIT.match(rest))
        ages = "N" not in shape and words.OWN_AGES.search(f"{start} {rest}")
        if not (unsure or ages or words.NEGATES.search(f"{start} {shape}")):
            timed = words.TIMED.search(rest + text * (start != text)) and re.search("[CDM]|gnancy", shape + start.lower())
            yield from filter(reads, [f"{start} at any time"]) if timed else [start]


def _alternatives(text: str, search: Search, reads: Reads) -> list[str]:
    """The items of an exclusion's list that no word outside them can qualify, but for a time, which they take."""
    if words.EXCEPTS.search(text):
        return []
    text, *later = words.SENTENCE.split(text)
    if (label := re.match(r"[CDMP]+: (?=[WT]+ )", outline(text, search))) and not later:  # "Pregnancy: women who"
        text = text[label.end() :]
    if reads(text := words.LEFT_OUT.sub("", text)) and not later:
        return [text]
    shape = outline(text, search)
    links = list(words.OR.finditer(shape))
    spans = zip([0, *(link.end() for link in links)], [*(link.start() for link in links), len(shape)], strict=True)
    items = [(text[at:to], shape[at:to]) for at, to in spans]
    return list(filter(reads, _standing_alone(items, [link[0] for link in links], bool(later)))) if links else []


def _standing_alone(items: list[tuple[str, str]], links: list[str], goes_on: bool) -> Iterator[str]:
    """An item shares the last opening words before it, such as "history of", and the first time after it."""
    untimed = [words.TIME.sub("", shape) for _, shape in items]
    names, opener = [words.OPENER.sub("", one) for one in untimed], ""
    for n, (text, shape) in enumerate(items):
        if words.NESTS.search(" ".join(names[:n])) or words.NEGATES.search(" ".join(untimed[:n])):
            return
        opener = (own := text[: len(untimed[n]) - len(names[n])]) or opener
        kind = words.DRUG if "D" in names[n] else words.ILLNESS
        listed = [
            words.CLOSED.fullmatch(name) or (words.PLAIN.fullmatch(name) and (kind.search(name) or name != whole))
            for name, whole in zip(names[n + 1 :], untimed[n + 1 :], strict=True)
        ]
        shares = n > 0 and re.fullmatch(r"M+|[a-z]+" if "M" in shape else r".* .*", names[n - 1])  # "ALT or AST > 99"
        if words.CLOSED.fullmatch(shape):
            ends = not listed or "or" in links[n] or listed[0] or words.NO_QUALIFIER.search(names[n + 1])
            yield from [text] if ends and not ("M" in shape and (shares or re.search(r"\band\b", " ".join(links[n:] + names[n:])))) else []
            continue
        covered = (shares and n == 1 and " " not in text) or words.QUALIFIES.search(" ".join(one for one, _ in items[:n]))
        if all(listed) and (own or not covered) and not (goes_on or re.search("[MN]", names[n]) or words.ADJECTIVE.search(text)):
            times = [one[time.start() :] for one, outlined in items[n:] if (time := words.TIME.search(outlined))]
            yield f"{opener * (not own)}{text}{times[0] if times and shape == untimed[n] else ''}"
