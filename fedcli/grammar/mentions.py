"""Folds a term with the words that describe it."""

from dataclasses import replace
from functools import partial

from fedcli.grammar.dates import lasted
from fedcli.grammar.labels import LABELLED, labelled, refuse_negated_label
from fedcli.grammar.lexicon import CONDITION, PROCEDURE, Sense, sense
from fedcli.grammar.logic import combine, each_term, terms_in
from fedcli.grammar.pieces import Match, Piece, Unclear, becomes, drop, folds, two_readings, unplaced, unwrap, worded
from fedcli.grammar.quantities import repeated, unit_of
from fedcli.grammar.sentences import said
from fedcli.grammar.syntax import Term, Test, Tie, Trait
from fedcli.grammar.terms import ANY_VISIT, defined
from fedcli.grammar.trait_lists import listed_traits
from fedcli.grammar.visit_reasons import VISIT_FOR, is_reason, is_visit, reasons_asked, visit_for

_TOGETHER = ("with", "together with", "along with", "combined with", "in combination with")
_ADDING = ("include", "including", "indicating", "showing", "with", "along with", "together with")


def _seen(found: Match) -> list[Piece]:
    """People who were "seen in 2022" had a visit then. Of anything else, or with no time, it says nothing."""
    before, seen = found[0], found[1]
    terms = terms_in(before.value) if before.kind == "term" and found.all("dates") else []
    lasting = terms and all(one.course == "lasting" and one.counted not in ("records", "cases") for one in terms)
    if len(found) < 3 or not (lasting or before.kind in ("people", "fact", "who", "not", "link", "aux")):
        return [before, *found[2:]]
    visit = Term(defined(ANY_VISIT), span=seen.span)
    return [before, seen.recast("verb", "any ever"), seen.recast("term", visit), found[2]]


def _it(found: Match) -> list[Piece] | None:
    """What people "stop", with "it" or with nothing, is the one drug that the question names."""
    row = [*found.before, *found, *found.after]
    drugs = [one for one in row if one.kind == "term" and terms_in(one.value)[0].table == "drug"]
    if len(drugs) != 1 or drugs[0].span > found[0].span or sense(found[0].value).when != "stop":
        return None
    drug = each_term(drugs[0].value, lambda term: Term(term.meaning))
    return [found[0], replace(drugs[0], value=drug, span=found[-1].span)]


def _at_least(found: Match) -> list[Piece] | None:
    """Those who had "two eGFR results" may have had more."""
    amount, thing = found[0].value, found.after[0].value
    countable = isinstance(thing, Term) and (thing.counted == "records" or thing.table in ("visit", "measurement"))
    return found.make("limit", {"ge": amount}) if countable and 1 < amount.number < 10 and not amount.unit else None


def _refuse_class(found: Match) -> None:
    if "drug" in found[1].value and terms_in(found[0].value)[0].counted != "persons":
        edit = [(found.whole.span, f"{found[1].text} in patients with {found[0].text}")]
        raise two_readings(f"{found[1].text} of that kind", f"all {found[1].text} of those patients", edit)


def _at_age(found: Match) -> list[Piece] | None:
    """The age at the record: "before 50", "diagnosed under 50"."""
    value = found[0].value
    if found[0].kind == "amount":
        is_age = not value.unit and value.number in range(16, 100)
        return found.make("fact", Trait("age", {"eq": int(value.number)})) if is_age else None
    diagnosed = sense(found.before[-1].value).when in ("recorded", "new")
    in_years = isinstance(value, Trait) and value.key == "age" and not value.word
    return [found[0].recast("tied", Tie("while")), found[0]] if diagnosed and in_years else None


def _progression(found: Match) -> list[Piece] | None:
    """In "prediabetes to diabetes", those with the first develop the second, unless the time between is asked for."""
    timed = "wait" in Match([*found.before, *found.after]).all("measure")
    if timed or any(term.table != "condition" for term in terms_in(*found.all("term"))):
        return None
    first, to, then = found[-3:]
    return [first, first.recast("people"), to.recast("verb", "any later present"), then]


def _verb_after(found: Match) -> list[Piece] | None:
    """The verb may follow its term: "dialysis start" and "Parkinson's diagnosed in 2020"."""
    word = sense(found[1].value)
    if word.when not in ("new", "recorded", "stop"):
        return None
    return found.make("term", applied(word, found[0].value, found[1]))


def _lasted(found: Match) -> list[Piece] | None:
    """After a drug or a stay, a limit is how long it lasted: "PPI use > 1 year"."""
    taken = all(term.table in ("drug", "visit") for term in terms_in(found.before[-1].value))
    return lasted(found[0]) if taken else None


def _passive(found: Match) -> list[Piece]:
    """Reads "before insulin was started" as "before starting insulin"."""
    opening, term, _, *verb = found
    return [opening, *verb, term]


def with_mentions(pieces: list[Piece], shares: bool) -> list[Piece]:
    """`shares`: a share or a prevalence is asked for. The order of the rules matters."""
    return folds(
        _without_fillers(pieces),
        ("term (noun|category)+", _with_nouns),
        ("term category", _refuse_class),
        ("^ tied (?=term (verb|link|not|without))", worded(becomes("mark", "any prior"), "post")),
        (
            "amount",
            lambda found: found.make("limit", {"ge": found[0].value}) if found[0].value.unit == "times" else None,
        ),
        ("(?<=tied) amount | (?<=verb) fact", _at_age),
        (". seen (dates|window)?", _seen),
        ("seen", drop),
        ("amount (?=term)", _at_least),
        ("(?<=mark) noun (?=term)", lambda found: found.make("mark", found[0].value)),  # "new dx af"
        ("term naive", lambda found: [replace(found[1], kind="not", text="never"), found[0]]),
        ("progression? term to term", _progression),
        ("(tied|measure|who) term aux mark? verb (?!term|mark|pair|open)", _passive),
        ("reasons (?=term)", reasons_asked),
        ("term people | people prep", _users),
        ("limit (mark* term | noun (prep|mark) term)", _repeats),
        ("not (term|unknown) people? (open|link|stop)* (open|defined) term", worded(refuse_negated_label, "non")),
        (LABELLED, lambda found: labelled(found, shares)),
        (VISIT_FOR, lambda found: visit_for(found, shares)),
        ("term term", _adjacent),
        ("tied term term", worded(lambda found: [found[2], *found[:2]], "post")),
        ("term verb (?=dates|window|tied|strata|stop|link|$)", _verb_after),
        ("(?<=term) limit", _lasted),
        ("term open like (term|unknown|link|stop)+ close", _examples),
        ("verb link without mark* (term|unknown)? link?", _with_or_without),
        ("category like", lambda found: [found[0].recast("pair", "any")]),
        ("open term (link term)+ close", _bracketed),
        ("fact ((link|slash|versus)+ (prep|among)? fact)+", listed_traits),
    )


def _without_fillers(pieces: list[Piece]) -> list[Piece]:
    """Drops the small words that add nothing where they stand, and settles those with several uses."""
    adherence = "adherence" in Match(pieces).all("measure")
    return folds(
        pieces,
        ("verb it | verb (?!term|mark|pair|open|to)", _it),
        ("verb limit", worded(lambda found: found[1:] if unit_of(found[1].value) == "times" else None, "on")),
        ("by term people", worded(_per_person, "per")),
        (
            "fact stratum",
            lambda found: found[:1] if getattr(found[0].value, "key", "") == found[1].value != "age" else None,
        ),
        ("apart", lambda found: [] if Match(found.before).all("limit") else None),  # repeats always are
        ("verb term link link term verb", worded(_refuse_pairs, *_TOGETHER)),
        ("old", worded(becomes("age"), "of age")),
        ("(including|verb|like) (?=ask|strata)", worded(drop, *_ADDING)),
        ("link (?=stop|ask|$)", worded(drop, "yet")),
        (
            "strata window",
            lambda found: found[:1] if found[0].value[-1] == "age" and found[1].value.how == "at" else None,
        ),
        ("prep (?=who term)", drop),  # "in whom"
        ("(?<=dates) only | (?<=stratum|strata) slash (?=stratum)", drop),
        ("to (?=people|fact)", becomes("among")),
        ("to", lambda found: found.make("verb", "treatment now") if adherence else None),
        ("open (mark|strata|dates|ask|option|link)+ close", unwrap),
    )


def _refuse_pairs(found: Match) -> None:
    raise Unclear("Could not tell what the 'or' joins.", "Write 'X and (Y or Z)'.")


def _per_person(found: Match) -> list[Piece]:
    return [*found.make("measure", "each"), replace(found[0], kind="among"), *found[1:]]


def _with_or_without(found: Match) -> list[Piece] | None:
    """One thing that people may have or not is no test of them."""
    if found[1].value != "or":
        return None
    if found[-1].kind in ("mark", "without") or (found[-1].kind == "link" and found[-1].value != ","):
        raise unplaced(found.whole, "Leave it out.")
    return found[-1:] if found[-1].kind == "link" else []


def _bracketed(found: Match) -> list[Piece]:
    """In parentheses, commas alone mean "or"."""
    commas = set(found.all("link")) == {","}
    return [replace(one, value="or") if commas and one.kind == "link" else one for one in found]


def applied(word: Sense, test: Test, piece: Piece) -> Test:
    """What a verb or a mark says of the terms after it. In "on insulin and obese", it stops at the second."""

    def fits(term: Term) -> bool:
        coded = term.meaning.concepts and term.meaning.concepts.codes
        received = term.counted == "records" and "receiv" in piece.text
        return term.table in word.tables or bool(term.meaning.parts or coded or received)

    def told(term: Term) -> Term:
        once = piece.text in ("get", "gets", "getting", "got") and term.course == "lasting"  # one gets diabetes once
        return _told(term, "later" if once else word.when) if fits(term) else term

    terms = terms_in(test)
    needing_it = [term for term in terms if term is terms[0] or not (term.result or term.table == "condition")]
    stray = [term for term in needing_it if not fits(term)]
    if (stray and not (stray[0].result and word.tables == CONDITION)) or word.when in ("high", "low"):
        term = (stray or terms)[0]
        message = f"Could not place '{piece.text}' before {said(term)}: it is a {term.table}."
        raise Unclear(message, "", [(piece.span, "with")])
    return each_term(test, told)


def _told(term: Term, when: str) -> Term:
    if when in ("records", "cases"):
        return replace(term, counted=when)
    if when == "new" or (when == "first" and term.course == "taken"):
        return replace(term, new=True)
    if when == "first":
        return replace(term, first=True)
    if when == "latest":
        return replace(term, latest=True)
    if when in ("stop", "switch"):
        return replace(term, change=when, when="ever")
    return replace(term, when=when) if term.when == "state" or when in ("prior", "lifetime") else term


def _with_nouns(found: Match) -> list[Piece] | None:
    test = found[0].value
    for piece in found[1:]:
        word = sense(piece.value) if piece.kind == "noun" else Sense(tuple(piece.value.split()))
        vaccine = word.tables == PROCEDURE and all(term.course == "done" for term in terms_in(test))
        if not (vaccine or all(term.table in word.tables for term in terms_in(test))):
            return None
        test = each_term(test, partial(_told, when=word.when))
    return found.make("term", test)


def _users(found: Match) -> list[Piece] | None:
    if not (when := found.one("people")) or found.one("prep", "of") != "of":
        return None
    if not found.all("term"):
        return [found[0], replace(found[1], kind="verb", value=f"treatment {when}")]
    return [replace(found[0], value=applied(sense(f"treatment {when}"), found[0].value, found[1])), found[1]]


def marked(marks: list[Piece], test: Test) -> Test:
    for mark in reversed(marks):
        test = applied(sense(mark.value), test, mark)
    return test


def _repeats(found: Match) -> list[Piece] | None:
    if unit_of(found[0].value) not in ("", "times"):
        return None
    test = marked([one for one in found if one.kind in ("mark", "noun")], found[-1].value)
    return found.make("term", repeated(test, found[0]))


def _adjacent(found: Match) -> list[Piece] | None:
    """Two terms with no word between them."""
    one, other = found.all("term")
    first, second = terms_in(one)[0], terms_in(other)[0]
    if found[1].text in ("sodium", "potassium", "calcium") and first.table == "drug":  # its salt
        return found[:1]
    if is_visit(other) and isinstance(one, Term) and is_reason(one):  # "asthma admissions"
        return found.make("term", replace(other, including=one))
    if is_visit(one) and isinstance(one, Term) and not one.counted and isinstance(other, Term) and is_reason(other):
        return found.make("term", replace(one, including=other))  # "ED visits asthma"
    measured = first.table == "measurement" and not first.result
    figure = isinstance(one, Term) and (measured or one.counted == "rate" or one.change == "readmission")
    care = first.table == "procedure" or " use" in found[0].text or " upt" in found[0].text
    described = first.counted != "persons" and (second.counted == "persons" or (care and second.course == "lasting"))
    if described or (figure and second.table in ("condition", "procedure")):  # "a1c t2dm"
        return [found[0], found[1].recast("among"), found[1]]
    if first.result or (first.course == "lasting" and second.course == "taken"):  # "k > 6 esrd", "gout allopurinol"
        return [found[0], found[1].recast("link", ","), found[1]]
    return None


def _examples(found: Match) -> list[Piece] | None:
    """Examples add nothing to a class, but what it is said to be "including" may."""
    if found.one("like") and found.all("unknown"):
        return None
    return found.make("term", combine("any", found.all("term") if found.one("like") else found.all("term")[:1]))
