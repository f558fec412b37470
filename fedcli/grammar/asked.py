"""Finds the clauses that say what is asked: the X of "prevalence of X", or of "What share of diabetics have X?"."""

import re

from fedcli.grammar import timing
from fedcli.grammar.clauses import Clause, first_with_terms, is_plural, is_test
from fedcli.grammar.kinds import TWO_QUESTIONS
from fedcli.grammar.logic import operands
from fedcli.grammar.pieces import Piece, Unclear, two_readings
from fedcli.grammar.statements import statements
from fedcli.grammar.syntax import Question

_OF_A_THING = ("prevalence", "incidence", "rate", "risk", "compare")  # as against of people


def asked_in(question: Question, found: list[Clause], pieces: list[Piece], asks: set[str]) -> list[Clause]:
    """The clauses that say what is asked. The others describe the people."""
    main, head = ([one for one in found if one.zone == zone] for zone in ("main", "head"))
    thing = _thing(question, found, head, pieces)
    if "survival" in question.options or question.kind == "table" or question.listed:
        return []
    if question.kind == "top":
        return thing or [one for one in found if any(term.meaning.members for term in one.terms)][:1]
    if question.kind == "mean" and not question.measure:
        return [one for one in found if one.names_tests] or thing
    if question.kind == "mean":
        of_drugs = question.measure in ("treatment", "adherence", "supply")
        named = [one for one in main + head if one.terms and (one.terms[0].table == "drug" or not of_drugs)]
        return [] if question.measure in ("age", "observed") else thing or named[-1:]
    if question.kind == "count":
        if thing and _counts_things(thing, found, asks) and "together" not in question.options:
            question.kind = "records"
        if thing and re.search("code|record|entries", thing[0].piece.text):
            question.options.add("coded")
        return thing if question.kind == "records" else main
    if question.kind == "compare" or (thing and question.kind in _OF_A_THING):
        return thing
    return _shared(found, head, main)


def _counts_things(thing: list[Clause], found: list[Clause], asks: set[str]) -> bool:
    """Whether visits, tests or episodes are counted. A bare "stroke" or "CABG on statin" names people."""
    terms = thing[0].qualified
    if len(operands(thing[0].test(), "all")) > 1:
        return False
    others = [one for one in found if one.terms and one not in thing and one.zone != "among"]
    of_people = any(term.lasted or term.times > 1 or term.when == "prior" for term in terms)
    if of_people or any(one.zone == "main" or one.tense for one in others):
        return False
    records = re.search("code|record|entries|diagnoses", thing[0].piece.text)
    if any(term.course == "lasting" and not (term.new or records) for term in terms):
        return False
    plain = [term for term in terms if not (term.counted or term.new)]
    if any(term.result for term in plain):
        return False
    return bool(asks - {"trend", "season"}) or not any(
        is_test(term) or (term.table == "condition" and not asks) or (term.table == "procedure" and others)
        for term in plain
    )


def _shared(found: list[Clause], head: list[Clause], main: list[Clause]) -> list[Clause]:
    """What a share is asked of: the main clause, or else the last."""
    first = first_with_terms(found)
    leads = first and first.stands_alone and not first.opening.all("people") and first.zone != "among"
    if first and leads and first.opening.all("ask") and (is_plural(first) or first.terms[0].including):
        edit = [(r"\b(admissions|hospitali[sz]ations)\b( (are|were))?( for)?", "admitted patients with")]
        why = "A share is of people, and not of their records or events."
        raise Unclear(why, "Write 'What share of patients with X …?'", edit)
    runs = statements(head)
    if main:
        return main
    if not runs:
        why = "Could not tell what is asked of the people."
        raise Unclear(why, "Write 'What proportion of patients with X have Y?'")
    last = runs[-1][0]
    if first and runs[1:] and not any(one.terms for one in runs[-1]):
        if last.words.all("who") or last.words.all("aux"):
            return runs[-1]
        start = last.piece.span[0]
        raise two_readings(f"the share who are {last.piece.text}", "a share of those", [((start, start), "who are ")])
    if first and leads and first not in runs[-1] and first.terms[0].counted != "persons":
        term, name = first.terms[0], first.piece.text
        side_effect = term.course == "acute" and last.verb.when == "now" and not term.meaning.is_indication
        illness = last.is_bare and any(one.course in ("lasting", "acute") for one in last.terms)
        if term.course == "done" or side_effect or illness:
            reworded = f"patients with {name} have" if last.is_bare else f"patients with {name}"
            raise two_readings(f"the share with {name}", "a share of those with it", [(first.piece.span, reworded)])
    named = [run for run in runs if any(one.terms for one in run)]
    return ([run for run in named if not run[0].is_bare] or named or runs)[-1]


def _thing(question: Question, found: list[Clause], head: list[Clause], pieces: list[Piece]) -> list[Clause]:
    """The X of "prevalence of X" or of "X prevalence"."""

    def is_thing(clause: Clause) -> bool:
        of_people = clause.opening.all("people") and not (question.kind == "compare" and clause.is_bare)
        persons = question.kind != "prevalence" and any(one.counted == "persons" for one in clause.terms)
        bare = clause.is_bare or (question.kind in _OF_A_THING and clause.words.all("verb") and not clause.tense)
        return bool(clause.terms and bare and not (persons or of_people or clause.subject))

    def precedes_ask(clause: Clause) -> bool:
        later = [one for one in pieces[pieces.index(clause.piece) + 1 :] if one.kind != "aux" or question.kind != "top"]
        kinds = ["of" if one.value == "of" else one.kind for one in later[len(clause.after) :]]
        return kinds[:1] == ["ask"] and kinds[1:2] not in (["of"], ["people"]) and clause.zone != "among"

    if question.kind == "compare":
        outcomes = [one for one in found if one.terms and (one.zone == "head" or "for" in one.opening.all("prep"))]
        return [one for one in outcomes if is_thing(one)][:1]
    things = list(filter(is_thing, found))
    rates = [one for one in things if any(term.counted == "rate" or term.change == "readmission" for term in one.terms)]
    rates += filter(precedes_ask, things)
    first = first_with_terms(found)
    on_drug = rates and rates[0].verb.when == "now" and first not in rates
    if first and on_drug and first.stands_alone and timing.is_episode(first.piece.value):
        return [first]  # "angioedema on lisinopril rate"
    if rates and any(one.conjunction for one in found[found.index(rates[0]) :][:2]):
        raise Unclear(*TWO_QUESTIONS)
    return rates[:1] or (statements(head)[0] if head and is_thing(head[0]) else [])
