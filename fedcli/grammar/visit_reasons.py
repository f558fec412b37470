"""Folds a visit with what it was for: "admissions for heart failure"."""

from dataclasses import replace

from fedcli.grammar.logic import combine, operands, terms_in, with_terms
from fedcli.grammar.pieces import Match, Piece
from fedcli.grammar.syntax import Term, Test

VISIT_FOR = (
    "(term link+)* term dates? (prep|including|who? aux? verb|who? aux) mark? term (link+ term)* (?!people|fact)"
)


def is_visit(test: Test) -> bool:
    return isinstance(test, Term) and test.table == "visit" and not test.including


def is_reason(test: Test) -> bool:
    return all(
        one.table in ("condition", "observation", "procedure") and one.counted != "persons" for one in terms_in(test)
    )


def reasons_asked(found: Match) -> list[Piece] | None:
    """The "reasons for admission" are the conditions among admissions."""
    return found.make("category", "condition") + found.make("among") if is_visit(found.after[0].value) else None


def visit_for(found: Match, shares: bool) -> list[Piece] | None:
    """A visit for something is one during which it was recorded."""
    counted = terms_in(found[0].value)[0].counted
    if shares and counted == "persons":
        return None
    start = next(n for n, piece in enumerate(found) if piece.kind not in ("term", "link", "dates", "who"))
    at = start + 1 if (found[start].kind, found[start + 1].kind) == ("aux", "verb") else start
    word, after = found[at], found[at + 1 :]
    plural = found[0].text.endswith("s") and not counted  # "admissions had", not "the admitted had"
    gives_reason = word.kind == "including" or word.value == "for" or word.text in ("with", "w", "w /")
    has = word.kind == "aux" or "carr" in word.text
    linked = (gives_reason or has) if plural else (gives_reason and start == at)
    visits = [operands(test, "not")[0] for test in Match(found[:at]).all("term")]
    reasons = [one for one in after if one.kind == "term"]
    while reasons and not is_reason(reasons[-1].value):
        reasons.pop()
    if not (linked and reasons and all(map(is_visit, visits))):
        return None
    if set(Match(after[: after.index(reasons[-1])]).all("link")) - {"or", ","}:
        reasons = reasons[:1]
    including = combine("any", [with_terms(one.value, counted="") for one in reasons])
    kept = [one for one in found[:start] if one.kind != "who"]
    done = [
        replace(one, value=with_terms(one.value, including=including)) if one.kind == "term" else one for one in kept
    ]
    return [*done, *after[after.index(reasons[-1]) + 1 :]]
