"""Folds a term with the words that describe it, and terms into lists. A list with two readings is refused."""

import re
from dataclasses import replace

from fedcli.grammar.dates import lasted
from fedcli.grammar.lexicon import Sense, sense
from fedcli.grammar.logic import alternatives, combine, each_term, is_op, leaves, negate, terms_in, with_terms
from fedcli.grammar.pieces import Match, Piece, Unclear, fold, two_readings, unplaced
from fedcli.grammar.quantities import least_of, repeated, unit_of
from fedcli.grammar.sentences import said
from fedcli.grammar.syntax import Logic, Term, Test, Tie, Trait
from fedcli.grammar.terms import ANY_VISIT, defined, in_library

# A label says no more than the result that follows it: "severe renal impairment (eGFR < 30)".
_DEGREES = (
    "severe|moderate|significant|adequate|normal|abnormal|impaired|poor|poorly|controlled|uncontrolled|clinically"
)
_STATES = "function|dysfunction|impairment|insufficiency|disease|failure|chronic|morbid|morbidly|arterial"
_LABELS = {
    "body_mass_index": "obese|obesity|overweight|underweight",
    "egfr|creatinine": "renal|kidney|ckd",
    "aminotransferase|bilirubin|phosphatase": "hepatic|liver",
    "blood_pressure": "hypertension|hypotension|hypertensive",
    "hemoglobin|hematocrit|platelet|neutrophil|white": "ana?emia|thrombocytopenia|neutropenia|bone|marrow|ha?ematologic",
    "potassium|sodium|calcium|glucose|triglycerides": r"hyp(o|er)\w+a?emia",
    "lvef": "left|ventricular|systolic|lv",
}
_EVENTS = {
    "discharge": ("inpatient_visit", "stop"),
    "readmission": ("inpatient_visit", "readmission"),
    "revisit": ("emergency_visit", "readmission"),
    "in_emergency": ("emergency_visit", ""),
    "hospital_death": ("death", "in_hospital"),
}
_ADDING = ("include", "including", "indicating", "showing", "with", "along with", "together with")
_LIST = "term (link+ term)*"


def with_events(pieces: list[Piece]) -> list[Piece]:
    """Before the numbers: "died" is a verb and a term, and a gloss says a name twice."""
    fold(pieces, "ask term", _refuse_prev)
    pieces = fold(pieces, "event (term|noun|category)?", _setting)
    pieces = fold(pieces, "event", _event)
    pieces = fold(pieces, "(term|unknown) open (term|unknown) close", _gloss)
    pieces = fold(
        pieces,
        "(?<=term|people) onward (?=term|age|trait|cmp|mark|not|verb)",
        lambda found: found.make("link", "and") if found[0].text == "+" else None,
    )
    pieces = fold(pieces, "(?<=not|link) from (?=term)", lambda found: [])
    pieces = fold(
        pieces,
        "(?<=people|who|not|aux) noun (?=term)",
        lambda found: found.make("verb", "treatment now present") if found[0].text == "use" else None,
    )
    pieces = fold(pieces, "tie (mark|verb|people|aux)* (term|unknown)", lambda found: _named_again(found, pieces))
    return fold(pieces, "term slash term", _slash)


def _named_again(found: Match, pieces: list[Piece]) -> list[Piece] | None:
    """After "peptic ulcer", "before the ulcer" is about that one."""
    earlier = [
        one
        for one in pieces
        if one.kind == "term" and one.span < found[0].span and one.text.endswith(f" {found[-1].text}")
    ]
    return [*found[:-1], replace(earlier[0], span=found[-1].span)] if len(earlier) == 1 else None


def _refuse_prev(found: Match) -> None:
    if found[0].text == "prev":
        raise two_readings("previous", "prevalence", [(found[0].span, "prior")], [(found[0].span, "prevalence of")])


def _setting(found: Match) -> list[Piece] | None:
    """ "Inpatient falls" are during a stay. Alone, "ED" has other meanings."""
    if found[0].value != "setting":
        return None
    if not found[1:] or any(term.table == "visit" for term in terms_in(*found.all("term"))):
        raise unplaced(found[0], "", f"{found[0].text} visits")
    visit = Term(defined("inpatient_visit" if found[0].text == "inpatient" else "emergency_visit"), span=found[0].span)
    return [found[1], replace(found[0], kind="tie", value="while"), replace(found[0], kind="term", value=visit)]


def _event(found: Match) -> list[Piece]:
    key, word = found[0].value, found[0].text
    name, change = _EVENTS.get(key, (key, ""))
    term = Term(
        defined(name), change=change, counted="persons" * word.startswith(("inpts", "inpatients")), span=found[0].span
    )
    if key == "in_emergency":
        return found.make("tie", "while") + found.make("term", term)
    if term.counted or re.search(
        r"encounter|volume|ments|ion|admits?\b|charges?\b|death|[ta]ality|dying|stay|visits?\b|backs?$|returns?$", word
    ):
        return found.make("term", replace(term, counted="rate") if word.endswith("ality") else term)
    tense = (
        "present"
        if word in ("die", "dies", "smoke")
        else "past" * bool(re.match("died|bled|passed|visit|went|came|att|ret", word))
    )
    return found.make("verb", f"any {'active' if word == 'smoke' else 'ever'} {tense}") + found.make("term", term)


def _seen(found: Match) -> list[Piece]:
    """People who were "seen in 2022" had a visit then. Of anything else, or with no time, it says nothing."""
    before, seen = found[0], Match(found[1:2])
    lasting = (
        before.kind == "term"
        and found.all("dates")
        and all(
            one.course == "lasting" and not one.counted.startswith(("rec", "cas")) for one in terms_in(before.value)
        )
    )
    if len(found) < 3 or not (lasting or before.kind in ("people", "fact", "who", "not", "link", "aux")):
        return [before, *found[2:]]
    return [
        before,
        *seen.make("verb", "any ever"),
        *seen.make("term", Term(defined(ANY_VISIT), span=found[1].span)),
        found[2],
    ]


def _it(found: Match, pieces: list[Piece]) -> list[Piece] | None:
    """What people "stop", with "it" or with nothing, is the one drug that the question names."""
    drugs = [one for one in pieces if one.kind == "term" and terms_in(one.value)[0].table == "drug"]
    if len(drugs) != 1 or drugs[0].span > found[0].span or sense(found[0].value).when != "stop":
        return None
    return [
        found[0],
        replace(drugs[0], value=each_term(drugs[0].value, lambda term: Term(term.meaning)), span=found[-1].span),
    ]


def _at_least(found: Match, thing: Test) -> list[Piece] | None:
    """Those who had "two eGFR results" may have had more."""
    countable = isinstance(thing, Term) and (thing.counted == "records" or thing.table in ("visit", "measurement"))
    return (
        found.make("limit", {"ge": found[0].value})
        if countable and 1 < found[0].value.number < 10 and not found[0].value.unit
        else None
    )


def _refuse_class(found: Match) -> None:
    if "drug" in found[1].value and terms_in(found[0].value)[0].counted != "persons":
        edit = [(found.make("")[0].span, f"{found[1].text} in patients with {found[0].text}")]
        raise two_readings(f"{found[1].text} of that kind", f"all {found[1].text} of those patients", edit)


def _at_age(found: Match, pieces: list[Piece]) -> list[Piece] | None:
    """ "Before 50" and "diagnosed under 50" give the age at the record."""
    before, value = pieces[pieces.index(found[0]) - 1], found[0].value
    if found[0].kind == "amount":
        return (
            found.make("fact", Trait("age", {"eq": int(value.number)}))
            if not value.unit and value.number in range(16, 100)
            else None
        )
    diagnosed = (
        sense(before.value).when in ("recorded", "new") and getattr(value, "key", "") == "age" and not value.word
    )
    return [replace(found[0], kind="tied", value=Tie("while")), found[0]] if diagnosed else None


def _naive(found: Match) -> list[Piece]:
    return [replace(found[1], kind="not", text="never"), found[0]]


def _progression(found: Match) -> list[Piece] | None:
    if any(term.table != "condition" for term in terms_in(*found.all("term"))):
        return None
    first, then = (piece for piece in found if piece.kind == "term")
    return [
        first,
        replace(first, kind="people", value=""),
        replace(found[-2], kind="verb", value="any later present"),
        then,
    ]


def _verb_after(found: Match) -> list[Piece] | None:
    """ "Dialysis start" and "Parkinson's diagnosed in 2020"."""
    word = sense(found[1].value)
    return (
        found.make("term", applied(word, found[0].value, found[1]))
        if word.when in ("new", "recorded", "stop")
        else None
    )


def _lasted(found: Match, pieces: list[Piece]) -> list[Piece] | None:
    """ "PPI use > 1 year"."""
    taken = all(term.table in ("drug", "visit") for term in terms_in(pieces[pieces.index(found[0]) - 1].value))
    return lasted(found[0]) if taken else None


def _passive(found: Match) -> list[Piece]:
    """ "Before insulin was started" is "before starting insulin"."""
    return [
        found[0],
        *(piece for piece in found[1:] if piece.kind != "aux" and piece.kind != "term"),
        *(one for one in found if one.kind == "term"),
    ]


def _gloss(found: Match) -> list[Piece] | None:
    """Drops the second name in "chronic kidney disease (CKD)", and joins "diabetes (type 2)"."""
    name, gloss = found[0], found[2]
    if key := in_library(f"{name.text} {gloss.text}"):
        return found.make("term", Term(defined(key), span=found.make("")[0].span))
    short, long = sorted((name.text, gloss.text), key=len)
    initials = " " not in short and len(short) < 7 and re.match(".*".join(map(re.escape, short.rstrip("s"))), long)
    same = name.kind == gloss.kind == "term" and name.value == gloss.value
    known = next((one for one in (name, gloss) if one.kind == "term" and one.text == long), name if same else None)
    known = known or (gloss if gloss.kind == "term" and initials and len(short) == len(long.split()) > 2 else None)
    return [replace(known, span=found.make("")[0].span)] if known and (same or initials) else None


def _slash(found: Match) -> list[Piece] | None:
    """Between drugs, a slash is a combination."""
    drugs = any(term.table == "drug" for term in terms_in(*found.all("term")))
    return None if drugs else [found[0], replace(found[1], kind="link", value="or"), found[2]]


def with_mentions(pieces: list[Piece], shares: bool) -> list[Piece]:
    pieces = fold(pieces, "verb it | verb (?!term|mark|pair|open|to)", lambda found: _it(found, pieces))
    pieces = fold(
        pieces,
        "verb limit",
        lambda found: found[1:] if found[0].text == "on" and unit_of(found[1].value) == "times" else None,
    )
    pieces = fold(
        pieces,
        "by term people",
        lambda found: (
            [*found.make("measure", "each"), replace(found[0], kind="among"), *found[1:]]
            if found[0].text == "per"
            else None
        ),
    )
    pieces = fold(
        pieces,
        "fact stratum",
        lambda found: found[:1] if getattr(found[0].value, "key", "") == found[1].value != "age" else None,
    )
    pieces = fold(pieces, "old", lambda found: found.make("age") if found[0].text == "of age" else None)
    pieces = fold(
        pieces, "(including|verb|like) (?=ask|strata)", lambda found: [] if found[0].text in _ADDING else None
    )
    pieces = fold(pieces, "link (?=stop|ask|$)", lambda found: [] if found[0].text == "yet" else None)
    pieces = fold(
        pieces,
        "strata window",
        lambda found: found[:1] if found[0].value[-1] == "age" and found[1].value.how == "at" else None,
    )
    pieces = fold(pieces, "prep (?=who term)", lambda found: [])  # "in whom"
    pieces = fold(pieces, "(?<=dates) only | (?<=stratum|strata) slash (?=stratum)", lambda found: [])
    pieces = fold(pieces, "to (?=people|fact)", lambda found: found.make("among"))
    if "adherence" in Match(pieces).all("measure"):
        pieces = fold(pieces, "to", lambda found: found.make("verb", "treatment now"))
    pieces = fold(pieces, "open (mark|strata|dates|ask|option|link)+ close", lambda found: found[1:-1])
    pieces = fold(pieces, "term (noun|category)+", _with_nouns)
    fold(pieces, "term category", _refuse_class)
    pieces = fold(
        pieces,
        "^ tied (?=term (verb|link|not|without))",
        lambda found: found.make("mark", "any prior") if found[0].text == "post" else None,
    )
    pieces = fold(
        pieces,
        "amount",
        lambda found: found.make("limit", {"ge": found[0].value}) if found[0].value.unit == "times" else None,
    )
    pieces = fold(pieces, "(?<=tied) amount | (?<=verb) fact", lambda found: _at_age(found, pieces))
    pieces = fold(fold(pieces, ". seen (dates|window)?", _seen), "seen", lambda found: [])
    pieces = fold(pieces, "amount (?=term)", lambda found: _at_least(found, pieces[pieces.index(found[0]) + 1].value))
    pieces = fold(pieces, "(?<=mark) noun (?=term)", lambda found: found.make("mark", found[0].value))  # "new dx af"
    pieces = fold(
        fold(pieces, "term naive", _naive),
        "progression? term to term",
        lambda found: _progression(found) if "wait" not in Match(pieces).all("measure") else None,
    )
    pieces = fold(pieces, "(tied|measure|who) term aux mark? verb (?!term|mark|pair|open)", _passive)
    pieces = fold(
        pieces,
        "reasons (?=term)",
        lambda found: (
            found.make("category", "condition") + found.make("among")
            if _is_visit(pieces[pieces.index(found[0]) + 1].value)
            else None
        ),
    )
    pieces = fold(pieces, "term people | people prep", _users)
    pieces = fold(pieces, "limit (mark* term | noun (prep|mark) term)", _repeats)
    fold(pieces, "not (term|unknown) people? (open|link|stop)* (open|defined) term", _refuse_gloss)
    pieces = fold(
        pieces,
        "mark? (term|unknown) people? (open|link? defined|stop|verb)+ term (link+ term)* close?",
        lambda found: _label(found, shares),
    )
    pieces = fold(
        pieces,
        f"(term link+)* term dates? (prep|including|who? aux? verb|who? aux) mark? {_LIST} (?!people|fact)",
        lambda found: None if shares and terms_in(found[0].value)[0].counted == "persons" else _reason(found),
    )
    pieces = fold(pieces, "term term", _adjacent)
    pieces = fold(pieces, "tied term term", lambda found: [found[2], *found[:2]] if found[0].text == "post" else None)
    pieces = fold(pieces, "term verb (?=dates|window|tied|strata|stop|link|$)", _verb_after)
    pieces = fold(pieces, "(?<=term) limit", lambda found: _lasted(found, pieces))
    pieces = fold(pieces, "term open like (term|unknown|link|stop)+ close", _examples)
    pieces = fold(pieces, "verb link without (term|unknown)", lambda found: [] if found.one("link") == "or" else None)
    pieces = fold(pieces, "category like", lambda found: [replace(found[0], kind="pair", value="any")])
    pieces = fold(pieces, "open term (link term)+ close", _bracketed)
    return fold(pieces, "fact ((link|slash|versus)+ prep? fact)+", _facts)


def _bracketed(found: Match) -> list[Piece]:
    return [
        replace(one, value="or") if one.kind == "link" and set(found.all("link")) == {","} else one for one in found
    ]


def with_lists(pieces: list[Piece], excludes: bool) -> list[Piece]:
    """In a line that `excludes`, a list of several things is any of them."""
    pieces = fold(pieces, "pair category? stop", lambda found: found[:1])
    pieces = fold(pieces, "(limit|amount) prep (tied|tie)? category? stop? (?=term link)", _so_many_of)
    for _ in range(3):  # the depth of parentheses
        pieces = fold(
            pieces,
            f"(limit prep)? pair? mark* {_LIST} (link+ pair? mark* {_LIST})*",
            lambda found: _list(found, excludes),
        )
        pieces = fold(pieces, "open (term|fact) close", lambda found: found.make(found[1].kind, found[1].value))
        pieces = fold(pieces, "term term", _members)
    return pieces


def _so_many_of(found: Match) -> list[Piece] | None:
    """ "Any two of the following drugs:" is at least two."""
    limit = found.one("limit") or {"ge": found[0].value}
    return [replace(found[0], kind="limit", value=limit), found[1]] if found[1].text == "of" else None


def applied(word: Sense, test: Test, piece: Piece) -> Test:
    """What a verb or a mark says of the terms after it. In "on insulin and obese", it stops at the second."""

    def fits(term: Term) -> bool:
        coded = (term.meaning.concepts and term.meaning.concepts.codes) or (
            term.counted == "records" and "receiv" in piece.text
        )
        return term.table in word.tables or bool(term.meaning.parts or coded)

    terms = terms_in(test)
    stray = [
        term
        for term in terms
        if not fits(term) and (term is terms[0] or not (term.result or term.table == "condition"))
    ]
    if (stray and not (stray[0].result and word.tables == ("condition",))) or word.when in ("high", "low"):
        kind = (stray or terms)[0]
        raise Unclear(
            f"Could not place '{piece.text}' before {said(kind)}: it is a {kind.table}.", "", [(piece.span, "with")]
        )
    gets = piece.text in ("get", "gets", "getting", "got")  # one gets a lasting illness once
    return each_term(
        test,
        lambda term: _told(term, "later" if gets and term.course == "lasting" else word.when) if fits(term) else term,
    )


def _told(term: Term, when: str) -> Term:
    if when in ("records", "cases"):
        return replace(term, counted=when)
    if when in ("new", "first", "latest"):
        starts = when == "new" or (when == "first" and term.course == "taken")
        return replace(
            term,
            new=term.new or starts,
            first=term.first or (when == "first" and not starts),
            latest=term.latest or when == "latest",
        )
    if when in ("stop", "switch"):
        return replace(term, change=when, when="ever")
    return replace(term, when=when) if term.when == "state" or when in ("prior", "lifetime") else term


def _with_nouns(found: Match) -> list[Piece] | None:
    test = found[0].value
    for piece in found[1:]:
        word = sense(piece.value) if piece.kind == "noun" else Sense(tuple(piece.value.split()))
        vaccine = word.tables == ("procedure",) and all(term.course == "done" for term in terms_in(test))
        if not (vaccine or all(term.table in word.tables for term in terms_in(test))):
            return None
        test = each_term(test, lambda term, when=word.when: _told(term, when))  # type: ignore[misc]
    return found.make("term", test)


def _users(found: Match) -> list[Piece] | None:
    if not (when := found.one("people")) or found.one("prep", "of") != "of":
        return None
    if not found.all("term"):
        return [found[0], replace(found[1], kind="verb", value=f"treatment {when}")]
    return [replace(found[0], value=applied(sense(f"treatment {when}"), found[0].value, found[1])), found[1]]


def _marked(marks: list[Piece], test: Test) -> Test:
    for mark in reversed(marks):
        test = applied(sense(mark.value), test, mark)
    return test


def _repeats(found: Match) -> list[Piece] | None:
    if unit_of(found[0].value) not in ("", "times"):
        return None
    test = _marked([one for one in found if one.kind in ("mark", "noun")], found[-1].value)
    return found.make("term", repeated(test, found[0]))


def _label(found: Match, shares: bool) -> list[Piece] | None:
    at = next(n for n, piece in enumerate(found) if piece.kind in ("open", "defined", "stop", "verb", "link"))
    inner = [piece for piece in found[at:] if piece.kind in ("term", "link")]
    inner = inner[next(n for n, piece in enumerate(inner) if piece.kind == "term") :]
    results = terms_in(*(piece.value for piece in inner if piece.kind == "term"))
    label, by_verb = found[1 if found[0].kind == "mark" else 0], [one.text for one in found if one.kind == "verb"]
    if not all(term.result for term in results) or len(found.all("open")) != len(found.all("close")):
        return None
    own = "|".join(words for keys, words in _LABELS.items() if any(re.search(keys, one.meaning.key) for one in results))
    words = label.text.split()
    says = own and any(re.fullmatch(own, word) for word in words)
    says = says and all(re.fullmatch(f"{own}|{_DEGREES}|{_STATES}", word) for word in words)
    if by_verb and (shares or by_verb != ["with"] or not (label.kind == "unknown" or "obes" in label.text)):
        return None
    marks = [one for one in found[:1] if one.kind == "mark" and sense(one.value).when not in ("high", "low")]
    if says or found.all("defined"):
        return [*marks, replace(label, kind="open"), *inner, replace(label, kind="close")]
    if found.all("open") and label.kind == "term" and len(inner) == 1:
        return [*marks, *found.make("term", combine("all", [label.value, inner[0].value]))]
    return None


def _refuse_gloss(found: Match) -> None:
    """In "non-obese (BMI < 28)", the result may be that of the obese or of the others."""
    if found[0].text == "non":
        raise two_readings(f"not {found[-1].text}", found[-1].text, [(found.make("")[0].span, found[-1].text)])


def _is_visit(test: Test) -> bool:
    return isinstance(test, Term) and test.table == "visit" and not test.including


def _reason(found: Match) -> list[Piece] | None:
    """A visit for something is one during which it was recorded."""
    at = next(n for n, piece in enumerate(found) if piece.kind not in ("term", "link", "dates", "who"))
    plural = (
        found[0].text.endswith("s") and not terms_in(found[0].value)[0].counted
    )  # "admissions had", not "the admitted had"
    start, at = at, at + (found[at].kind == "aux" and found[at + 1].kind == "verb")
    visits, after = [one.value for one in found[:at] if one.kind == "term"], found[at + 1 :]
    visits = [
        operand.parts[0] if is_op(operand, "not") and isinstance(operand, Logic) else operand for operand in visits
    ]
    reasons = [one for one in after if one.kind == "term"]
    linked = found[at].kind == "including" or found[at].value == "for" or found[at].text in ("with", "w", "w /")
    linked = (linked and (plural or start == at)) or (plural and (found[at].kind == "aux" or "carr" in found[at].text))
    while reasons and not all(
        one.table in ("condition", "procedure") and one.counted != "persons" for one in terms_in(reasons[-1].value)
    ):
        reasons.pop()
    if not (linked and reasons and all(map(_is_visit, visits))):
        return None
    if set(Match(after[: after.index(reasons[-1])]).all("link")) - {"or", ","}:
        reasons = reasons[:1]
    including = combine("any", [with_terms(one.value, counted="") for one in reasons])
    done = [
        replace(one, value=with_terms(one.value, including=including)) if one.kind == "term" else one
        for one in found[:start]
        if one.kind != "who"
    ]
    return [*done, *after[after.index(reasons[-1]) + 1 :]]


def _adjacent(found: Match) -> list[Piece] | None:
    """ "Asthma admissions" are for asthma."""
    reason, visit = found.all("term")
    if found[1].text in ("sodium", "potassium", "calcium") and terms_in(reason)[0].table == "drug":
        return found[:1]
    if (
        _is_visit(visit)
        and isinstance(reason, Term)
        and reason.table in ("condition", "procedure")
        and reason.counted != "persons"
    ):
        return found.make("term", replace(visit, including=reason))
    figure = isinstance(reason, Term) and (
        reason.counted == "rate"
        or reason.change == "readmission"
        or (reason.table == "measurement" and not reason.result)
    )
    first, second = terms_in(reason)[0], terms_in(visit)[0]
    described = second.counted == "persons" or (
        second.course == "lasting"
        and (first.table == "procedure" or " use" in found[0].text or " upt" in found[0].text)
    )
    if (figure and second.table in ("condition", "procedure")) or (
        described and first.counted != "persons"
    ):  # "a1c t2dm"
        return [found[0], replace(found[1], kind="among", value=""), found[1]]
    if first.result or (first.course == "lasting" and second.course == "taken"):  # "k > 6 esrd", "gout allopurinol"
        return [found[0], replace(found[1], kind="link", value=","), found[1]]
    return None


def _examples(found: Match) -> list[Piece] | None:
    """Examples add nothing to a class, but what it is said to be "including" may."""
    if found.one("like") and found.all("unknown"):
        return None
    return found.make("term", combine("any", found.all("term") if found.one("like") else found.all("term")[:1]))


def _members(found: Match) -> list[Piece] | None:
    """In "a sulfonylurea (glipizide or glyburide)", those listed count."""
    group, listed = found.all("term")
    same = len({term.table for term in terms_in(group, listed)}) == 1
    return found.make("term", listed) if same and found[1].text[0] == "(" and isinstance(group, Term) else None


def _facts(found: Match) -> list[Piece] | None:
    """ "Men and women" is either group, with the answer split between them."""
    last = (
        max(n for n, piece in enumerate(found) if piece.kind == "link" and piece.value != ",")
        if set(found.all("link")) - {","}
        else 0
    )
    if commas := [
        n for n, piece in enumerate(found) if piece.value == "," and n > last > 0
    ]:  # "male or female, over 18"
        return [*(_facts(Match(found[: commas[0]])) or found[: commas[0]]), *found[commas[0] :]]
    facts, links = found.all("fact"), set(found.all("link")) - {","}
    keys = [{(leaf.key, str(leaf.value)) for leaf in leaves(fact) if isinstance(leaf, Trait)} for fact in facts]
    differ = {key for key, _ in set.union(*keys) - set.intersection(*keys)}
    if (
        links == {"or"}
        and len(differ) > 1
        and "age" in differ
        and "sex" in differ
        and not all(isinstance(one, Logic) for one in facts)
    ):
        raise Unclear("Could not tell what the 'or' between an age and a sex joins.", "Ask about each in turn.")
    if links == {"or"} or found.all("slash"):
        return found.make("fact", combine("any", facts))
    named = all(leaf.word for leaf in leaves(*facts) if isinstance(leaf, Trait))
    if differ == {"race", "ethnicity"} and links:
        raise two_readings("both at once", "either", [(found[1].span, "")], [(found[1].span, "or")])
    if len(differ) != 1 or not all(differ & {key for key, _ in one} for one in keys):
        return None
    if differ == {"age"}:
        return found.make("groups", tuple(facts)) if named or found.all("versus") else None
    return found.make("fact", combine("any", facts)) + found.make("strata", list(differ))


def _list(found: Match, excludes: bool) -> list[Piece] | None:
    """A mark reaches along the list, up to the next one: "history of stroke or TIA"."""
    inner = next((n for n, piece in enumerate(found) if piece.kind == "pair" and Match(found[:n]).all("term")), None)
    if inner:
        found = Match([*found[:inner], *(_list(Match(found[inner:]), excludes) or [])])
    items: list[Piece] = []
    links, marks, link = [], [], ""
    for before, piece in zip([found[0], *found], found, strict=False):
        if piece.kind == "link":
            link = f"{link} {piece.value}".strip()
        elif piece.kind == "mark":
            marks = [*marks, piece] if before.kind == "mark" and before is not piece else [piece]
        elif piece.kind == "term":
            inherited = before.kind != "mark"
            kept = [one for one in marks if not inherited or _reaches(sense(one.value), piece.value)]
            items.append(replace(piece, value=_marked(kept, piece.value)))
            links, link = links + [link] * bool(link), ""
    if len(items) == 1:
        return [*(one for one in found if one.kind in ("limit", "prep", "pair")), *found.make("term", items[0].value)]
    tests = _shared_result([item.value for item in items])
    if found.all("limit"):
        least, fewer = least_of(found[0])
        some = Logic("at_least", tuple(tests), least) if least > 1 else combine("any", tests)
        if least > len(tests) or {"and", "or"} <= set(found.all("link")):
            raise unplaced(found[0], "Write 'at least 2 of X, Y and Z'.")
        return found.make("term", negate(some) if fewer else some)
    if found.one("pair") == "any" or (found.one("pair") == "or" and found[0].text != "either"):  # "such as", "any of"
        return found.make("term", combine("any", tests))
    if "nor" in found.all("link") + found.all("pair"):
        return (
            found.make("term", negate(combine("any", tests)))
            if found.one("pair") == "nor" and "and" not in links
            else None
        )
    if excludes and not found.all("pair") and (links[0] == "," or _are_persons(tests)):
        links = ["or" if one == "," or n == len(links) - 1 else one for n, one in enumerate(links)]
    if set(links) == {","} and len({terms_in(test)[0].table for test in tests}) == len(tests):
        return [one for item in items for one in (replace(item, kind="link", value=","), item)][1:]  # "gout, warfarin"
    whole = joined(
        [replace(item, value=test) for item, test in zip(items, tests, strict=True)], links, found.one("pair")
    )
    return [replace(found.make("term", whole)[0], text="both " * (found.one("pair") == "and") + found.make("")[0].text)]


def _are_persons(tests: list[Test]) -> bool:
    return all(term.counted == "persons" for term in terms_in(*tests))


def _reaches(word: Sense, test: Test) -> bool:
    return all(term.table in word.tables and (not term.result or word.when == "latest") for term in terms_in(test))


def _shared_result(tests: list[Test]) -> list[Test]:
    """In "ALT or AST over 100", the threshold is for both."""
    for n in reversed(range(len(tests) - 1)):
        one, following = tests[n], tests[n + 1]
        if isinstance(one, Term) and one.table == "measurement" and not one.result and isinstance(following, Term):
            if following.result and (following.result.field != "value" or "transferase" in one.meaning.key):
                tests[n] = replace(one, result=following.result)
            elif following.result and one.counted != "records":
                raise two_readings(f"any {said(one)} test", f"{said(one)} with the same threshold")
        if isinstance(one, Term) and one.times > 1 and alternatives(following) and terms_in(following)[0].times == 1:
            if terms_in(following)[0].table == one.table:
                raise two_readings(f"{one.times} of {one.meaning.name} alone", f"{one.times} in all")
    return tests


def joined(items: list[Piece], links: list[str], pair: str | None = None) -> Test:
    """A list with one kind of conjunction, or with two where a comma sets one apart: "A and B, or C"."""
    tests = [item.value for item in items]
    words = {link.strip(", ").replace("but", "and") for link in links} - {""}
    if not words and links and pair in ("or", "and"):
        words = {str(pair)}
    if len(words) == 1 and (links[-1] != "," or pair):
        return combine("any" if words == {"or"} else "all", tests)
    if not links:
        return tests[0]  # type: ignore[no-any-return]
    if len(words) < 2:
        gap = (items[-2].span[1], items[-1].span[0])
        raise two_readings(said(combine("all", tests)), said(combine("any", tests)), [(gap, " and ")], [(gap, " or ")])
    outer = {link for link in links if link.startswith(",")}
    if len(outer) == 1 and (word := min(outer).strip(", ")) and word not in links:
        return _split(items, links, word)[0]
    (one, first), (other, second) = (_split(items, links, word) for word in ("or", "and"))
    raise two_readings(said(one), said(other), first, second)


def _split(items: list[Piece], links: list[str], word: str) -> tuple[Test, list[tuple[tuple[int, int], str]]]:
    """The list cut at one of its conjunctions, and the parentheses that would say so."""
    runs = [[items[0]]]
    for link, item in zip(links, items[1:], strict=True):
        runs += [[]] * link.endswith(word)
        runs[-1].append(item)
    edits = [
        ((at, at), sign) for run in runs if run[1:] for at, sign in ((run[0].span[0], "("), (run[-1].span[1], ")"))
    ]
    parts = [combine("any" if word == "and" else "all", [item.value for item in run]) for run in runs]
    return combine("all" if word == "and" else "any", parts), edits
