"""How much of a line can be assessed. A part never turns away a patient whom the whole line admits."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from fedcli.trials.criteria_list import CriterionLine
from specs.errors import NotUnderstood

SEX = r"(?:fe)?males?|(?:wo)?men|boys|girls"
_KINDS = rf"{SEX}|adults?|child(?:ren)?|adolescents?|infants?"
_PEOPLE = rf"{_KINDS}|(?:(?:in|out)?patient|subject|participant|individual|volunteer)s?"
_WHO = re.compile(
    r"(?:(?:all|any|healthy|(?:non-)?pregnant|\w+menopausal|infertile|obese|surgical),? )*"
    rf"((?:(?:{_PEOPLE}|age[ds]?|years?|yrs|old(?:er)?|over|above|under|between|and|or|to|of|the|at least|more|than"
    r"|inclusive|\d+)\b[\s,:()–-]*|[<>≤≥=(]\s*)+?)(?<!\band )(?<!\bor )\b((?:and )?(?:with|whom?|having|able|willing"
    r"|scheduled|undergoing|presenting|diagnosed|admitted|referred|receiving|requiring|as of"
    r"|at (?:the )?(?:time|screening))\b.*)",
    re.IGNORECASE,
)
# Words by which the rest of a line could admit other people, or make its start a mere condition.
_WIDENS = re.compile(
    rf"\b({_PEOPLE}|those|their|anyone|age[ds]?|old|older|younger|must|should|will|may|can|needs?|required|eligible"
    r"|allowed|permitted|unless|except|if|also|otherwise|however|or (with|who|ha\w+|history|prior|any)|(?-i:OR))\b"
    r"|child.?bearing|reproductive|contracep|menopaus|steril|pregnancy test|partner|sexual",
    re.IGNORECASE,
)
_DEMAND = re.compile(r"(?:(?:the |all )?(?:patient|subject|participant)s? )?(?:must|should|able|willing) (.*)", re.I)


@dataclass
class Assessment:
    line: CriterionLine
    kept: CriterionLine | None  # the line itself, a part of it, or nothing
    why: str = ""  # not all of it is kept


def assess(line: CriterionLine, read: Callable[[CriterionLine], object]) -> Assessment:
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
        found = [assess(item, read) for item in line.items]
        why, items = next((one.why for one in found if one.why), ""), [one.kept for one in found if one.kept]
        narrows = items and line.least == (1 if line.excludes else len(line.items))
        part = replace(line, items=items, least=min(line.least, len(items))) if narrows else None
        return Assessment(line, part if why else line, why)
    why = "it does not say how many of its list must hold" if line.items else fault(line)
    starts = [] if line.excludes or line.reads not in ("", line.text) else _starts(line.whole)
    parts = (replace(line, text=start, reads="", items=[]) for start in starts)
    return Assessment(line, next((part for part in parts if not fault(part)), None) if why else line, why)


def _starts(text: str) -> list[str]:
    """An inclusion's first sentence, and its leading age or sex, where the rest can only narrow them."""
    first, *rest = re.split(r"(?<=[\w)%]\.) (?=[A-Z])", text)
    starts = [first] if rest and all(one and not _WIDENS.search(one[1]) for one in map(_DEMAND.match, rest)) else []
    if (who := _WHO.fullmatch(first if starts else text)) and not _WIDENS.search(who[2]):
        words = who[1].lower()
        bound = re.search(rf"\b({_PEOPLE})\b", words) or not re.search(r"\bor\b", who[2])  # an 'or' cannot escape it
        if bound and (re.search(r"\d", words) or len(re.findall(rf"\b({_KINDS})\b", words)) == 1):
            starts.append(who[1].rstrip(" ,:"))
    return starts
