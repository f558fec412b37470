"""Rewords a question into the plainer English that the grammar reads. No rule here may change its meaning."""

import re

from fedcli.grammar.phrases import NUMBERS

_OPENING = (
    r"(^|(?<=, )(?=can |could |please ))(please,? )?((can|could|would) you (please )?)?"
    r"((tell|give|show)( me)? |provide |calculate |compute |estimate |find |determine |list |report "
    r"|i (want|would like) to know )?"
)
_HEADS = (
    r"\d|prop|perc|share|frac|%|risk|prev|number|count|total|overall|current|incid|rate|top|most|comorbid|common|mean"
    r"|median|average|distrib|breakdown|age|sex|gender|adher|trend|season|annual|yearly|quarterly|monthly"
)
_SPLIT = r"(broken down|break( it| this| that)? down|breakdown|split|stratif\w+|group(ed)?|categori[sz]ed?|separated)"
_AFTER_SPLIT = rf"{_SPLIT}( it| this| that)? (by|according to)"
_COMMONEST = r"(?:is|are|was|were) (?:the )?(most (?:common|frequent|\w+ly prescribed))\b"
_RULES = {
    # How a question is asked
    rf"(?:[?.,] (?:and )?(?:can you |please )?| )(?:with a (?:detailed )?|when )?{_AFTER_SPLIT}\b": ", by",
    _OPENING: "",
    r"^break down (?=the )": "",
    r"\bmost (?:often|commonly|frequently) (?:diagnosed|recorded)\b(?! with\b)": "most common",
    r"\bmost often prescribed\b": "most commonly prescribed",
    rf"^(?:which|what)(?: of)? ([\w '’-]+?) {_COMMONEST}": r"\2 \1",
    rf"^(?:among|of) (.+), which(?: ones?)? {_COMMONEST}": r"\2 \1",
    r"^(?:is|has) (.+?) (?:been )?(?:increas|decreas|ris|fall|chang)(?:ing|ed|en)\b": r"trend in \1",
    r"\bhow (?:does|do|did) (.+) (?:vary|differ) (?:by|across|with) ": r"\1, by ",
    rf"(^|(?<=, ))(what|which)(['’]s| is| was| are| were)? (?=(the )?({_HEADS}))": "",
    r"\b(what|which)( is| was)? (?=(the )?(prop|perc|share|frac|%))": "",
    r"^what(['’]s| is| was| are)? ": "",
    r"^how (common|prevalent) (is|are|was|were) ": "prevalence of ",
    r"\bhow often (?:is|are|was|were) (.+) (?:recorded|seen|diagnosed|found) (?=within)": r"proportion had \1 ",
    r"\bhow (?:has|have|did) (.+) changed?\b": r"trend in \1",
    r"\btrends? (?:or|and) (seasonality)": r"\1",
    r"\b(trend|seasonality)s?(?: (?:is|are) (?:there|seen|observed))? (?:in|of|for)\b": r"\1 in",
    r"\bof (them|these|those) (?=have|had|are|were|take|took|received)": "",
    r"\b(proportion|percentage|share|fraction) (that|who) ": r"\1 ",
    # Breakdowns
    r"\b(by|each)(?: the)? (?:specific|respective|individual) ": r"\1 ",
    r"(\bby|\band|\bper|,) year of (?:exposure|diagnosis)": r"\1 year",
    r"\b(annually|per annum|over time)\b": "by year",
    r"(?:\? )?\((by [^()]+|(?:[<>≤≥]|aged? )[^()]+)\)": r" \1",
    r"\((\d{4} ?[-–] ?\d{4})\)": r"in \1",
    # Short forms
    r"\b(do|does|did|have|has|had|is|are|was|were)n['’]?t\b": r"\1 not",
    r"\b(diabetic|asthmatic|hypertensive)s\b": r"\1 patients",
    r"\btype (\w+) (or|and) (\d)\b": r"type \1 \2 type \3",
    r"\beither (?=under|over|below|above|younger|older)": "",
    r"\b((greater|more|higher|older) than|above|over) or equal to\b|\bequal to or (greater|more) than\b|=>|>/=": "≥",
    r"\b((less|lower|younger) than|below|under) or equal to\b|\bequal to or less than\b|=<|</=": "≤",
    r"(\w+[- ](?:day|week|month|year)) incidence(?= of)": r"\1 risk",
    r"\b((?:risk|cumulative incidence) of .+) at (\w+ (?:day|week|month|year)s? (?:after|following))": r"\1 within \2",
    r"\b(least|than|most) twice\b": r"\1 2 times",
    r"\b(more than) once\b": r"\1 1 times",
    r"\bpost[- ](?=surgery|diagnosis)": "after ",
    r"\b(inpatient|outpatient|emergency|ed|er) encounter": r"\1 visit",
    r"\bduring (their )?treatment with\b": "while treated with",
    r"((?<=day )|(?<=week )|(?<=month )|(?<=year ))(all[- ]cause )?mortality( rate| risk)?(?= )": "risk of death",
    r"^(the )?(all[- ]cause )?(mortality|death) rate\b": "incidence of death",
    r"^(the )?(all[- ]cause )?mortality( risk)?(?= (within|after))": "risk of death",
    r"[?.! ]+$": "",
}


def reworded(question: str) -> str:
    text = question.lower()
    for pattern, wording in _RULES.items():
        text = re.sub(pattern, wording, text)
    return re.sub(r"(?:\b(\w+) )?decades?\b", _decades, text)


def _decades(found: re.Match[str]) -> str:
    word = found[1] or ""
    number = NUMBERS.get(word) or (int(word) if re.fullmatch("[0-9]{1,2}", word) else 0)
    return f"{10 * number} years" if number else found[0] if found[0].endswith("s") else f"{word} 10 years"
