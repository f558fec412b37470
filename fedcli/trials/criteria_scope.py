"""Which of a trial's lines hold for every patient by themselves. Any other gets a `doubt`, and is not assessed."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from fedcli.trials.criteria_list import OTHER_SIDE, CriterionLine
from fedcli.trials.part_words import any_case

_NUMBERS = ("one", "two", "three", "four", "five")
_SO_MANY = any_case(
    rf"(.*?)\b(?:(all|each|both)|(?:any|either)|(?:(?:at least|any) )?(\d|{'|'.join(_NUMBERS)})(?: or more)?) of "
    r"(?:the following|these)(?: (?:\w+clusion )?criteria| conditions| diseases| medications| risk factors)?(.*?)\W*"
)
_FILLER = any_case(
    r"\b(patients?|participants?|subjects?|individuals?|must|should|will|who|meets?|meeting|fulfil+|have|has|having|be"
    r"|is|are|if|they|to|the|this|in|for|from|an?|all|study|trial|following|criteria|appl(y|ies)|met|order|only"
    r"|eligible|included|inclusion|enrol+(ed|ment)|participate|participation|presence|of|with|potential|main|key"
    r"|include|but are not limited)\b|\W"
)
_LET_IN = any_case(r"\b(eligible|included|inclusion|enrol+ed|participate|must|should)\b")
_LEFT_OUT = any_case(r"\b(excluded|exclusion|ineligible|not (be )?(eligible|included|enrol+ed)|(must|should) not)\b")
_TOPIC = any_case(
    r"((disease|patient) characteristics|prior.concurrent therapy|age|sex|performance status|life expectancy|other"
    r"|h(a?)ematopoietic|hepatic|renal|cardiovascular|pulmonary|(biologic |chemo|endocrine |radio)therapy|surgery"
    r"|medical conditions|laboratory( values)?|general)\W*"
)
_NOTHING = any_case(r"(n/?a|none|not specified|see disease characteristics|(note: )?other protocol.* apply)\W*")
_ORGANS = any_case(r"(.* ha(ve|s) )?(adequate|normal) [\w ,]*function((?!\b(or|one|any|either|unless)\b).)*:")
_LEADS_ON = any_case(r":\W*$|\b(the following|as follows|below)\b[^:\d]*$")
_COHORT = any_case(
    r"[^:]{0,40}(\b(cohort|arm|group|part|phase|stratum)s? (?-i:[A-Z]|\d\w?|I+[ab]?)\b|dose.(escalation|expansion)"
    r"|\b(cohort|arm|group|sub-?study)s?( only\b|\s*:|$))"
)
_OTHER_PEOPLE = any_case(
    r".*\b(controls|control (group|subject|participant|patient))|(case|donor|recipient|mother|caregiver)s\W*$|(for )?"
    r"(the )?(healthy \w+|(control|case|donor|recipient|mother|infant|child|parent|caregiver)(s|ren)?)( \w+){0,2} ?:"
)
_SUBGROUP = any_case(
    r"(for|if|among|in (?!the|good))\b|\W*((fe)?males?|(wo)?men|children|adults)\b([^:\d]{0,40}:|[^.]* (must|should)"
    r"| be )|(patient|participant|subject)s? (with|who|of|on|over|under|aged|\w+ing)\b[^.]* (must|should|need|may|can)"
)
_EXCEPTION = any_case(
    r"\W*(except|unless|note|nb\b|however|but\b|this\b)|[^.]*\b((is|are|be) (also |still )?(allowed|permitted|eligible"
    r"|acceptable)|(may|can) (still )?(be (enrol|includ)|enrol|participate)|not (be |an? )?(exclu|apply))"
)
_LINK = any_case(r"^(and/or|and|or)\b[\s,]*|[\s,;]*\b(and/or|and|or)[\]:]*$")
_FOR_SOME = "it may apply only to a subgroup, a cohort or an arm"


def scoped(lines: list[CriterionLine]) -> list[CriterionLine]:
    """The criteria, without preambles and sub-headings, and with each list's items worded to stand alone."""
    found = [line for line in lines if not line.number]  # a registry's fields hold for all
    sections = [list(own) for _, own in groupby(lines[len(found) :], lambda line: (line.section, line.excludes))]
    headed = [own[0].excludes for own in sections if own[0].section]
    several = headed.count(False) > 1 or any(_COHORT.fullmatch(own[-1].whole) for own in sections[:-1])
    for own in sections:
        others = any(_OTHER_PEOPLE.match(line.text) for one in own for line in (one, *one.items))
        if others or (not own[0].excludes and several):  # then the lines before were about the first group alone
            found = [replace(line, doubt=line.doubt or _FOR_SOME * bool(line.number)) for line in found]
        found += _siblings(own, not own[0].excludes, _FOR_SOME * (others or several), top=True)
    return found


def _siblings(lines: list[CriterionLine], all_hold: bool, doubt: str, top: bool) -> Iterator[CriterionLine]:
    """The lines of one list, of which all must hold or else any. A `doubt` that has no clear end covers the rest."""
    lines = [line for line in lines if line.items or not _NOTHING.fullmatch(line.text)]
    links = {(link[1] or link[2]).lower() for line in lines for link in _LINK.finditer(line.whole)}
    if any(link.endswith("or") == all_hold for link in links):
        doubt = doubt or f"'{'or' if all_hold else 'and'}' joins some lines of its list"
    for n, line in enumerate(lines):
        text = _LINK.sub("", line.text).strip("*_ ")
        plain = re.sub(r"\(.*?\)", "", line.whole)
        if not text:
            continue
        least, wording = _lead_in(text, line)
        opens = not line.items and bool(_LEADS_ON.search(text))
        is_preamble = wording == "{}" and (least == 1) == line.excludes and least in (1, -1)
        if top and (is_preamble or _TOPIC.fullmatch(text)) and (line.items or opens):
            items = [replace(one, text="Age " * text.lower().startswith("age") + one.text) for one in line.items]
            for one in _siblings(items, all_hold, doubt or line.doubt, top):
                yield replace(one, doubt=one.doubt or _exception(one, lines[n + 1 :]))
            continue
        heads = line.items and not line.bullet
        if re.search(r"^\W*(\w+ ){0,2}inclusion|eligible for study" if line.excludes else OTHER_SIDE, plain.lower()):
            doubt = doubt or f"line {line.number} may change between inclusions and exclusions"
        elif _COHORT.match(text) and not (line.bullet and line.items):
            doubt = doubt or _FOR_SOME
        elif (opens and not _ORGANS.fullmatch(text)) or (heads and not least):
            doubt = doubt or f"it may belong with line {line.number}, whose list is unclear"
        own = doubt or line.doubt or _FOR_SOME * bool(_SUBGROUP.match(text) or _COHORT.match(text))
        least = len(line.items) if least < 0 else least * (least <= len(line.items))
        items = list(_siblings(line.items, least == len(line.items), "", top=False)) if least else line.items
        joined = [replace(one, reads=wording.replace("{}", one.reads or one.text)) for one in items]
        least *= len(items) == len(line.items) and (wording == "{}" or not any(one.items for one in items))
        yield replace(line, text=text, items=joined, least=least, doubt=own or _exception(line, lines[n + 1 :]))


def _lead_in(text: str, line: CriterionLine) -> tuple[int, str]:
    """How many items must hold (-1 for all, 0 if it does not say), and the words around each item, at `{}`."""

    def content(words: str) -> str:
        return words if _FILLER.sub("", _LEFT_OUT.sub("", words) if line.excludes else words) else ""

    if line.excludes and _LET_IN.search(text) and not _LEFT_OUT.search(text):
        return 0, ""
    if not (found := _SO_MANY.fullmatch(text)):
        if text.endswith(":") and not content(text):
            return 1 if line.excludes else -1, "{}"
        return (-1, "{}") if _ORGANS.fullmatch(text) and not line.excludes else (0, "")
    before, every, number, after = found.groups("")
    wording = f"{content(before)}{{}}{content(after)}"
    if re.search(r"\b(no|not|none|never|without|free|absen\w+|only|exactly|than|most|up to)\b", wording, re.I):
        return 0, ""
    return -1 if every else int(number) if number.isdigit() else _NUMBERS.index(number.lower() or "one") + 1, wording


def _exception(line: CriterionLine, later: list[CriterionLine]) -> str:
    """An exception is to the line before it, to any that shares a word, or to the whole list above it."""
    named = re.findall(r"\b(?!years|months|within|[Hh]istory)\w{5,}|[A-Z]{3,}", _FILLER.sub(" ", line.whole))
    for n, other in enumerate(later):
        shares = any(word.lower() in other.whole.lower() for word in named)
        near, text = shares or not n or (line.bullet and not other.bullet), re.sub(r"\(.*?\)", "", other.text)
        if (near and _EXCEPTION.match(text)) or (shares and _SUBGROUP.match(text)):
            return f"line {other.number} may make an exception to it"
    return ""
