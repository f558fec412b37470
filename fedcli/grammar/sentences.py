"""What was counted, in words for the answer's first sentence. They come from the meaning, so paraphrases agree."""

from collections.abc import Iterable, Sequence

from fedcli.grammar.logic import affirmed, combine, is_op, leaves, terms_in, with_terms
from fedcli.grammar.syntax import Logic, Term, Test, Threshold, Trait

_SIGNS = {"gt": ">", "ge": "≥", "lt": "<", "le": "≤", "eq": "="}
_AGES = {"gt": "over {}", "ge": "{} or over", "lt": "under {}", "le": "{} or under", "eq": "{}"}


def said(test: Test) -> str:
    """A test as a noun."""
    if isinstance(test, Term):
        return _term(test)
    if isinstance(test, Trait):
        return _aged(test.value) if test.key == "age" else str(test.value or test.key).replace("_", " ")
    timed = {part.timed if isinstance(part, Term) else "" for part in test.parts}
    if test.op == "any" and len(timed) == 1 and (when := timed.pop()):
        return f"{said(with_terms(test, timed=''))} {when}"
    inner = [f"({said(part)})" if isinstance(part, Logic) and part.op != "not" else said(part) for part in test.parts]
    if test.op == "at_least":
        return f"at least {test.least} of {', '.join(inner)}"
    return f"not {inner[0]}" if test.op == "not" else (" and " if test.op == "all" else " or ").join(inner)


def _term(term: Term) -> str:
    name = {
        "readmission": "readmission" if "inpatient" in term.meaning.key else f"another {term.meaning.name}",
        "switch": f"a switch to {term.meaning.name}",
        "stop": f"{'discharge from' if term.table == 'visit' else 'stop of'} {term.meaning.name}",
    }.get(term.change, term.meaning.name)
    latest = "a latest" if term.latest and term.result else ""
    times = f"on at least {term.times} days" if term.times > 1 else ""
    return _phrase(latest, name, _reason(term), threshold(term.result) if term.result else "", times, term.timed)


def _reason(visit: Term) -> str:
    return f"for {said(visit.including)}" if visit.including else ""


def _phrase(*words: str) -> str:
    return " ".join(filter(None, words))


def names(terms: Iterable[Term]) -> str:
    return said(combine("any", list(terms)))


def threshold(result: Threshold) -> str:
    unit = result.unit or f"times the {'upper' if result.field == 'times_high' else 'lower'} limit of normal"
    limits = " and ".join(f"{_SIGNS[op]} {number:g}" for op, number in result.limits)
    return f"{limits} {unit}".replace(" 1 times", "").replace(" %", "%")


def _aged(limits: dict[str, int]) -> str:
    if set(limits) == {"ge", "le"}:
        return f"aged {limits['ge']} to {limits['le']}"
    return "aged " + " and ".join(_AGES[op].format(years) for op, years in limits.items())


def predicate(test: Test, present: bool, negated: bool = False) -> str:
    """What is true of the people: "are on metformin now", "had a stroke"."""
    if isinstance(test, Logic) and test.op == "not":
        return predicate(test.parts[0], present, not negated)
    verbs = {_verbs(leaf, present) for leaf in leaves(test)}
    if isinstance(test, Logic) and len(verbs) > 1:
        parts = [predicate(part, present) for part in test.parts]
        whole = {"all": " and ", "any": " or "}.get(test.op, ", ").join(parts)
        return f"{'do not meet' if negated else 'meet'} ({whole})" if negated or test.op == "at_least" else f"({whole})"
    if negated and isinstance(test, Term) and test.times > 1:
        return predicate(test, present).replace("on at least", "on fewer than")
    verb = verbs.pop()[negated]
    if isinstance(test, Logic) and all(term.change == "switch" for term in terms_in(test)) and terms_in(test):
        link = " and " if test.op == "all" or negated else " or "
        return link.join(predicate(part, present, negated) for part in test.parts)
    if isinstance(test, Term) and (test.change or test.table == "death"):
        thing = test.meaning.name if test.table == "drug" else _reason(test)
        return _phrase(verb, thing, f"from {said(test.replaces)}" if test.replaces else "", test.timed)
    return f"{verb} both {said(test)}" if negated and is_op(test, "all") else f"{verb} {said(test)}"


def _verbs(leaf: Term | Trait, present: bool) -> tuple[str, str]:
    """The verb for a term, and its negative."""
    be = "are" if present else "were"
    if isinstance(leaf, Trait):
        return be, f"{be} not"
    if leaf.table == "death":
        return "died", "did not die"
    if leaf.change:
        ends = ("stopped", "did not stop") if leaf.table == "drug" else ("left hospital", "did not leave hospital")
        switches = ("switched to", "did not switch to")
        return {"stop": ends, "switch": switches}.get(leaf.change, ("were readmitted", "were not readmitted"))
    if leaf.new and leaf.table == "condition":
        return "were newly diagnosed with", "had no new"
    if leaf.new and (leaf.table == "drug" or leaf.meaning.ongoing):
        return "started", "did not start"
    state = leaf.when in ("state", "now", "active")
    if leaf.course == "taken" or leaf.meaning.ongoing or (leaf.when == "now" and leaf.table == "procedure"):
        return (f"{be} on", f"{be} not on") if state else ("took", "did not take")
    if leaf.first and leaf.course == "lasting":
        return "were first diagnosed with", "were not first diagnosed with"
    if leaf.first:
        return "had a first", "had no first"
    holds = state and present and (leaf.course != "done" or leaf.result)
    return ("have", "do not have") if holds else ("had", "had no")


def population(tests: Sequence[Test], present: bool, noun: str = "") -> str:
    """As in "living women aged over 65 who have gout and are on allopurinol now"."""
    traits = {test.key: test for test in tests if isinstance(test, Trait) and test.key not in ("age", "alive")}
    if sex := traits.pop("sex", None):
        noun = f"{sex.value} {noun}" if noun else {"female": "women"}.get(sex.value, "men")
    ages = [test for test in tests if all(isinstance(leaf, Trait) and leaf.key == "age" for leaf in leaves(test))]
    said_already = [test for test in tests if any(one.timed.endswith(f" {said(test)}") for one in affirmed(*tests))]
    rest = [test for test in tests if not isinstance(test, Trait) and test not in ages + said_already]
    who = " and ".join(predicate(test, present) for test in rest)
    words = [*map(said, traits.values()), noun or "patients", " and ".join(map(said, ages)), who and f"who {who}"]
    return _phrase("living" if present else "", *words)[:1000]
