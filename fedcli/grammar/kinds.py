"""Decides which kind of answer a question asks for."""

from fedcli.grammar.clauses import Clause, first_with_terms, is_test
from fedcli.grammar.lexicon import TREATMENT
from fedcli.grammar.logic import terms_in
from fedcli.grammar.pieces import Unclear, two_readings
from fedcli.grammar.syntax import Question

_KINDS = ("survival", "risk", "pace", "incidence", "prevalence", "mean", "rate", "share", "count")  # the first wins
_RIVALS = {"table", "top", "risk", "incidence", "prevalence", "mean"}
_TO_COMPARE = "Write 'Compare warfarin with apixaban for stroke'."
TWO_QUESTIONS = ("This asks two questions at once.", "Ask each in turn.")


def kind_of(asks: set[str], question: Question, found: list[Clause]) -> str:
    _check_one(asks, found)
    if _compares_treatments(asks, question, found):
        return _comparison(asks, first_with_terms(found))
    if "ratio" in asks:
        raise Unclear("A ratio of risks is between two treatments.", _TO_COMPARE)
    if question.listed:
        _check_list(asks, question, found)
    if "table" in asks or "top" in asks or question.listed:
        return "table" if "table" in asks else "top"
    if question.measure not in ("", "each") and "persons" in question.options and "mean" not in asks:
        raise two_readings("a count of people", f"the distribution of {question.measure}")
    if question.measure or ("mean" in asks and "survival" not in asks):
        if not question.measure and "count" in asks:
            question.measure = "each"
        measured = question.measure or any(term.table == "measurement" for one in found for term in one.terms)
        return "count" if (question.by or question.groups) and not measured else "mean"  # "distribution by sex"
    question.options |= asks & {"survival", "pace"}
    if kind := next((kind for kind in _KINDS if kind in asks), ""):
        return {"survival": "risk", "pace": "incidence"}.get(kind, kind)
    if "compare" in asks and not (question.by or question.groups):
        raise Unclear("Could not tell what is compared.", _TO_COMPARE)
    return _unsaid(asks, question, found)


def _check_one(asks: set[str], found: list[Clause]) -> None:
    openers = [one.opening[0] for one in found if one.opening.all("ask") and one.zone in ("head", "main")]
    if second := next((word for word in openers[1:] if word.kind in ("link", "stop")), None):
        raise Unclear(*TWO_QUESTIONS, [((second.span[0], 1000), "")])
    if len(rivals := asks & _RIVALS) > 1 and rivals != {"risk", "incidence"}:
        raise Unclear(*TWO_QUESTIONS)


def _compares_treatments(asks: set[str], question: Question, found: list[Clause]) -> bool:
    arms = terms_in(*question.groups)
    if not arms or question.measure or asks & {"count", "share", "mean", "prevalence"}:
        return False
    named = [one for one in found if one.terms and not one.subject]
    outcome = any(one.zone != "among" or "for" in one.opening.all("prep") for one in named)
    return all(term.table in TREATMENT for term in arms) and bool(outcome or asks & {"compare", "ratio"})


def _comparison(asks: set[str], first: Clause | None) -> str:
    """In a bare "A vs B for pneumonia", the illness may be the outcome or what is treated."""
    if first and first.names_tests:
        return "mean"
    if first and not asks:
        term, name, span = first.terms[0], first.piece.text, first.piece.span
        if term.course == "lasting" or (first.opening.all("prep") and term.meaning.is_indication):
            ways = [(span, f"risk of {name}")], [(span, f"death in patients with {name}")]
            raise two_readings(f"the risk of {name}", f"patients with {name}", *ways)
    return "compare"


def _check_list(asks: set[str], question: Question, found: list[Clause]) -> None:
    if "top" not in asks and asks - {"trend"}:
        why = "Could not tell which drugs, conditions or procedures are meant."
        raise Unclear(why, "Name one, or ask for the most common.")
    for clause in found:
        illness = any(term.course == "lasting" and term.counted != "persons" for term in clause.terms[:1])
        if "drug" in question.listed and illness and clause.stands_alone and clause.opening.all("prep") == ["for"]:
            edit = [(clause.piece.span, f"patients with {clause.piece.text}")]
            raise two_readings("the drugs that treat it", "all drugs of those with it", edit)


def _unsaid(asks: set[str], question: Question, found: list[Clause]) -> str:
    """What a bare phrase asks for: "diabetics on insulin", "statin use in diabetics", "30-day mortality"."""
    if not found and not (question.by or question.groups):
        raise Unclear("The question names nothing to count.", "", "How many patients are there?")
    if any(t.counted == "rate" or (one.is_bare and t.change == "readmission") for one in found for t in one.terms):
        return "rate"
    if not (first := first_with_terms(found)):
        return "count"
    term, name, trend = first.terms[0], first.piece.text, "trend" in asks
    if (
        question.calendar
        and sum(bool(one.counted == "records" or one.new) for clause in found for one in clause.terms) > 1
    ):
        raise Unclear(*TWO_QUESTIONS)
    if name.endswith(("uptake", "coverage")):
        return "prevalence"
    if first.stands_alone and is_test(term) and (not term.counted or name.endswith("results")) and term.times == 1:
        return "mean"
    bare = first.stands_alone or (trend and (first.is_bare or all(word.kind == "aux" for word in first.words)))
    leads = bare and first.zone in ("head", "main") and not first.opening.all("people")
    if not leads or term.counted in ("records", "cases") or term.table in ("visit", "death") or term.new:
        return "count"
    if trend and term.table == "condition" and term.counted != "persons":
        incidence, prevalence, span = f"incidence of {name}", f"prevalence of {name}", first.piece.span
        raise two_readings(incidence, prevalence, [(span, incidence)], [(span, prevalence)])
    among = any(clause.zone == "among" for clause in found) or terms_in(*question.groups)
    return "share" if (among and term.counted != "persons") or (trend and term.table == "drug") else "count"
