"""How much of a line can be assessed. A part never turns away a patient whom the whole line admits."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from fedcli.grammar.eligibility import outline
from fedcli.grammar.terms import Search
from fedcli.trials import part_words as words
from fedcli.trials.criteria_list import CriterionLine
from specs.errors import NotUnderstood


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
    cut, bare = _alternatives if line.excludes else _start, replace(line, reads="", items=[])
    texts = cut(line.whole.rstrip(".,; "), search, lambda text: not fault(replace(bare, text=text)))
    several = replace(bare, text="Any of:", items=[replace(bare, text=text) for text in texts], least=1)
    return Assessment(line, several if texts[1:] else next(iter(several.items), None), why)


def _start(text: str, search: Search, reads: Callable[[str], bool]) -> list[str]:
    """An inclusion's longest start that is read, with its adjectives or without, where the rest can only narrow it."""
    text, *later = words.SENTENCE.split(text)
    shape = outline(text, search)
    if not (shape and all(one and not words.WIDENS.search(one[1]) for one in map(words.DEMAND.match, later))):
        return []
    for end in [len(shape), *reversed([tail.start() for tail in words.TAIL.finditer(shape)])]:
        head, rest = text[:end].rstrip(" ,:"), text[end:]
        persons = re.fullmatch(r"[^CDMP]*[WT][^CDMP]*", shape[:end])  # whom no 'or' can escape
        sure = not (words.UNSURE.search(rest) or words.ESCAPES.search(shape, end))
        narrows = not words.WIDENS.search(rest) and (persons or sure)
        for start in filter(reads, dict.fromkeys([head, words.NARROWS.sub("", head)] if narrows else [])):
            own = outline(start, search)
            unsure = "M" in own and (not re.search("M[ _]*(of |between )?N", own) or words.OTHER_LIMIT.match(rest))
            other_ages = "N" not in own and words.OWN_AGES.search(text)  # "children up to 21"
            if not (unsure or other_ages or words.NEGATES.search(f"{start} {own}")):
                timed = words.TIMED.search(rest if start == head else text) and re.search("[CDM]|P{9}", own)
                return list(filter(reads, [start + " at any time" * bool(timed)]))  # the lost time may be longer
    return []


def _alternatives(text: str, search: Search, reads: Callable[[str], bool]) -> list[str]:
    """The items of an exclusion's list that no word outside them can qualify, but for a time, which they take."""
    first, *later = words.SENTENCE.split(words.LEFT_OUT.sub("", text))
    if (excepts := words.EXCEPTS.search(text)) or (not later and reads(first)):
        return [] if excepts else [first]
    links = list(words.OR.finditer(shape := outline(first, search)))
    spans = zip([0, *(link.end() for link in links)], [*(link.start() for link in links), len(shape)], strict=True)
    items = [(first[at:to], shape[at:to]) for at, to in spans]
    alone = _standing_alone(items, [link[0] for link in links], bool(later)) if links else []
    return [
        one
        for one in alone
        if reads(one) and not (one.startswith("with ") and " with " not in f" {items[0][0]}".lower())
    ]


def _standing_alone(items: list[tuple[str, str]], links: list[str], goes_on: bool) -> Iterator[str]:
    """An item shares the last opening words before it, such as "history of", and the first time after it."""
    untimed = [words.TIME.sub("", shape) for _, shape in items]
    names, opener = [words.OPENER.sub("", one) for one in untimed], ""
    for n, (text, shape) in enumerate(items):
        if words.NESTS.search(" ".join(names[:n])) or words.NEGATES.search(" ".join(untimed[: n + 1])):
            return
        opener = (own := text[: len(untimed[n]) - len(names[n])]) or opener
        end = next((at for at in range(n + 1, len(items)) if words.NEW_START.match(untimed[at])), len(items))
        after, ended = names[n + 1 : end], "or" in "".join(links[n : n + 1])
        kind = words.DRUG if "D" in shape else words.ILLNESS
        listed = [words.CLOSED.fullmatch(one) or (words.PLAIN.fullmatch(one) and kind.search(one)) for one in after]
        if words.CLOSED.fullmatch(shape):
            shares = "M" in shape and words.SHARED.search(",".join([*names[:n], "", *links[n:], *names[n:]]))
            apart = own or all(kind.search(one) or words.NO_QUALIFIER.search(one) or "N" in one for one in names[:n])
            if apart and not shares and (ended or not after or listed[0] or words.NO_QUALIFIER.search(after[0])):
                yield text
        elif "H" in shape[: len(own)] or all(re.fullmatch("[CDP]+ ?_*", name) for name in names[:n]):
            times = [one[time.start() :] for one, outlined in items[n:end] if (time := words.TIME.search(outlined))]
            is_name = not (goes_on or re.search("[MN]", names[n]) or words.ADJECTIVE.search(text))
            if is_name and (all(listed) or (ended and shape != untimed[n])):
                yield f"{opener * (not own)}{text}{times[0] if times and shape == untimed[n] else ''}"
