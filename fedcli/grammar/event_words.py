"""Folds the words that name an event, and second names for a term."""

import re
from dataclasses import replace

from fedcli.grammar.logic import terms_in
from fedcli.grammar.pieces import Match, Piece, becomes, drop, folds, two_readings, unplaced, worded
from fedcli.grammar.syntax import Term
from fedcli.grammar.terms import defined, in_library

_EVENTS = {
    "discharge": ("inpatient_visit", "stop"),
    "readmission": ("inpatient_visit", "readmission"),
    "revisit": ("emergency_visit", "readmission"),
    "in_emergency": ("emergency_visit", ""),
    "hospital_death": ("death", "in_hospital"),
}
_NOUNS = r"encounter|volume|ments|ion|admits?\b|charges?\b|death|[ta]ality|dying|stay|visits?\b|backs?$|returns?$"
_PAST_VERBS = "died|bled|passed|visit|went|came|att|ret"


def with_events(pieces: list[Piece]) -> list[Piece]:
    """Before the numbers: "died" is a verb and a term, and a gloss says a name twice."""
    return folds(
        pieces,
        ("ask term", worded(_refuse_prev, "prev")),
        ("event (term|noun|category)?", _setting),
        ("event", _event),
        ("(term|unknown) open (term|unknown) close", _gloss),
        ("(?<=term|people) onward (?=term|age|trait|cmp|mark|not|verb)", worded(becomes("link", "and"), "+")),
        ("(?<=not|link) from (?=term)", drop),
        ("(?<=people|who|not|aux) noun (?=term)", worded(becomes("verb", "treatment now present"), "use")),
        ("tie (mark|verb|people|aux)* (term|unknown)", _named_again),
        ("term slash term", _slash),
    )


def _named_again(found: Match) -> list[Piece] | None:
    """After "peptic ulcer", "before the ulcer" is about that one."""
    terms = [one for one in found.before if one.kind == "term" and one.span < found[0].span]
    earlier = [one for one in terms if one.text.endswith(f" {found[-1].text}")]
    return [*found[:-1], replace(earlier[0], span=found[-1].span)] if len(earlier) == 1 else None


def _refuse_prev(found: Match) -> None:
    raise two_readings("previous", "prevalence", [(found[0].span, "prior")], [(found[0].span, "prevalence of")])


def _setting(found: Match) -> list[Piece] | None:
    """The falls of "inpatient falls" are during a stay. Alone, "ED" has other meanings."""
    if found[0].value != "setting":
        return None
    if not found[1:] or any(term.table == "visit" for term in terms_in(*found.all("term"))):
        raise unplaced(found[0], "", f"{found[0].text} visits")
    visit = Term(defined("inpatient_visit" if found[0].text == "inpatient" else "emergency_visit"), span=found[0].span)
    return [found[1], replace(found[0], kind="tie", value="while"), replace(found[0], kind="term", value=visit)]


def _event(found: Match) -> list[Piece]:
    key, word = found[0].value, found[0].text
    name, change = _EVENTS.get(key, (key, ""))
    counted = "persons" if word.startswith(("inpts", "inpatients")) else ""
    term = Term(defined(name), change=change, counted=counted, span=found[0].span)
    if key == "in_emergency":
        return found.make("tie", "while") + found.make("term", term)
    if counted or re.search(_NOUNS, word):
        return found.make("term", replace(term, counted="rate") if word.endswith("ality") else term)
    tense = "present" if word in ("die", "dies", "smoke") else "past" if re.match(_PAST_VERBS, word) else ""
    return found.make("verb", f"any {'active' if word == 'smoke' else 'ever'} {tense}") + found.make("term", term)


def _gloss(found: Match) -> list[Piece] | None:
    """Drops the second name in "chronic kidney disease (CKD)", and joins "diabetes (type 2)"."""
    name, gloss = found[0], found[2]
    if key := in_library(f"{name.text} {gloss.text}"):
        return found.make("term", Term(defined(key), span=found.whole.span))
    short, long = sorted((name.text, gloss.text), key=len)
    initials = " " not in short and len(short) < 7 and re.match(".*".join(map(re.escape, short.rstrip("s"))), long)
    same = name.kind == gloss.kind == "term" and name.value == gloss.value
    known = next((one for one in (name, gloss) if one.kind == "term" and one.text == long), name if same else None)
    known = known or (gloss if gloss.kind == "term" and initials and len(short) == len(long.split()) > 2 else None)
    return [replace(known, span=found.whole.span)] if known and (same or initials) else None


def _slash(found: Match) -> list[Piece] | None:
    """Between drugs, a slash is a combination."""
    drugs = any(term.table == "drug" for term in terms_in(*found.all("term")))
    return None if drugs else [found[0], replace(found[1], kind="link", value="or"), found[2]]
