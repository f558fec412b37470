"""The words that say what kind of answer is wanted, and how: they may stand anywhere in a question."""

from dataclasses import replace
from itertools import pairwise

from fedcli.grammar.lexicon import TREATMENT, sense
from fedcli.grammar.logic import negate, operands, terms_in, with_terms
from fedcli.grammar.mentions import applied
from fedcli.grammar.pieces import Match, Piece, Rule, Unclear, fold
from fedcli.grammar.syntax import Question, Test, Tie
from specs.language.model import CALENDAR

_ARM = "((mark? people)? who? aux? (not|without)? verb? term people?)"
_WITH_AND_WITHOUT = (
    "verb (versus|link) without term | (verb|prep) term versus people? without (?!term)"
    " | by (whether people? aux?)? verb? term"
)
_SITES = "only? (not|without|excluding)? (prep|from)? site (link+ prep? site)* only?"


def with_heads(pieces: list[Piece], question: Question) -> tuple[list[Piece], set[str]]:
    """Moves all but the clauses into the question's slots. Also gives the kinds of answer that the words name."""
    pieces = fold(_with_groups(pieces), _SITES, lambda found: _sites(found, question))
    top = "top" in Match(pieces).all("ask")
    if top:  # in "drugs taken with warfarin", the verb is the list's
        pieces = fold(
            pieces, "verb (?=verb|tied|window|by)", lambda verb: [] if sense(verb[0].value).when != "new" else None
        )
    if any(piece.kind == "ask" and piece.text.startswith(("how often", "how freq", "frequency")) for piece in pieces):
        question.options.add("often")
    if any(one.value == "count" and other.kind in ("people", "fact", "term") for one, other in pairwise(pieces)):
        question.options.add("persons")
    pieces = fold(pieces, "by (?=people|fact)", lambda found: found.make("among") if found[0].text == "by" else None)
    pieces = fold(pieces, "between (?=fact strata)", lambda found: found.make("among"))
    pieces = without_only(fold(pieces, "sites", lambda found: _sites(found, question)))
    if top:
        pieces = fold(pieces, "ask amount | amount (ask|(?=category))", lambda found: _limit(found, question))
    pieces = fold(pieces, "(ask|measure) (link+ ask)+", lambda found: [one for one in found if one.kind != "link"])
    asks = set(Match(pieces).all("ask"))
    kept: list[Piece] = []
    for piece in pieces:
        if _taken(piece, question, asks):
            if kept and kept[-1].kind in ("link", "prep", "between") and not _joins(piece):
                kept.pop()
            if piece.kind in ("measure", "age", "category", "noun"):
                kept.append(replace(piece, kind="ask"))
        elif not (piece.kind == "list" and (asks or Match(pieces).all("category"))):
            kept.append(piece)
    if "extreme" in asks and "mean" not in asks:
        why = "A smallest or largest value is one patient's, and sites return only aggregates."
        raise Unclear(why, "", [(r"\b(min|max|\w+est)\b", "median")])
    asks |= {"ratio"} if "absolute" in asks else set()
    question.options |= asks & {"extreme", "point", "absolute"} | (
        {"contrast"} if asks & {"commoner", "compare"} else set()
    )
    asks |= {"prevalence"} if asks & {"point", "commoner"} else set()
    if "survival" in asks and question.measure == "treatment":  # "how long do they survive"
        question.measure = ""
    if {"trend", "season"} & asks and not set(question.by) & set(CALENDAR):
        question.by.append("month" if "season" in asks else "year")
    return fold(kept, "open (ask|stop)* close", lambda found: []), asks


def without_only(pieces: list[Piece]) -> list[Piece]:
    """Beside a trait, as in "women only", the word adds nothing."""
    return fold(pieces, "only fact | fact only", lambda found: [one for one in found if one.kind == "fact"])


def _with_groups(pieces: list[Piece]) -> list[Piece]:
    """Folds the wordings that set one term beside another: "A versus B", "from A to B"."""
    compares = "compare" in Match(pieces).all("ask")
    rules: list[tuple[str, Rule]] = [
        ("^ pick (ask|mark|amount)* term (link|stop) ask .* verb it", _any_member),
        ("pick", lambda found: found.make("list")),
        ("verb term? to term (from term)?", _switch),
        ("measure (mark|verb)? term (to|link) (mark|verb)? term | measure tied?", _wait),
        ("(?<=term) more (verb|prep) term versus (verb|prep)? term", _higher_on),
        ("more (?=prep fact)", lambda found: found.make("option", "contrast")),
        (f"aux? {_ARM} aux? more ask? (prep|verb|aux)? term window? versus aux? {_ARM}", _more),
        (_WITH_AND_WITHOUT, lambda found: found.make("groups", (found.one("term"), negate(found.one("term"))))),
        (f"(prep|among|between)? {_ARM} versus prep? {_ARM}", _versus),
    ]
    for pattern, rule in rules:
        pieces = fold(pieces, pattern, rule)
    if compares and not Match(pieces).all("groups"):
        pieces = fold(pieces, f"(?<=ask) prep? {_ARM} (to|verb|link) {_ARM} | between {_ARM} link {_ARM}", _versus)
        pieces = fold(pieces, "(between|(?<=ask)) term people?", _pair)
    return pieces


def _position(found: Match, *kinds: str) -> int:
    return next(n for n, piece in enumerate(found) if piece.kind in kinds)


def _joins(piece: Piece) -> bool:
    """Whether the word before it belongs to what follows it: "X and also Y"."""
    return piece.kind == "category" or (piece.kind == "option" and piece.value in ("also", "together"))


def _any_member(found: Match) -> list[Piece] | None:
    """Answers "pick a statin and count those given it" for each statin, so that the asker picks."""
    drug, *rest = found[_position(found, "term") :]
    if terms_in(drug.value)[0].table != "drug":
        return None
    people = [piece for piece in rest[:-2] if piece.kind not in ("ask", "stop", "link", "aux", "who", "prep")]
    listed = [replace(found[0], kind="ask", value="top"), drug, replace(found[0], kind="option", value="members")]
    return [*listed, *Match([drug]).make("among"), *people] if people else listed


def _taken(piece: Piece, question: Question, asks: set[str]) -> bool:
    kind, value = piece.kind, piece.value
    if kind in ("strata", "stratum"):
        question.by += [name for name in (value if kind == "strata" else [value]) if name not in question.by]
    elif kind == "step":
        question.age_step = value
    elif kind == "option":
        question.options.add(value)
    elif kind == "groups" and not question.groups:
        question.groups = value
    elif kind == "age" and "split" in asks and "mean" not in asks:
        question.by.append("age")
    elif kind in ("measure", "age") and question.measure in (
        "",
        value or "age",
        "treatment" if value == "stay" else "",
    ):
        question.measure = value or "age"
    elif (kind == "category" or (kind == "noun" and "top" in asks)) and not question.listed:
        question.listed = tuple(value.split()) if kind == "category" else sense(value).tables
        return len(question.listed) <= len(TREATMENT) + 1
    else:
        return False
    return True


def _switch(found: Match) -> list[Piece] | None:
    verb = sense(found[0].value)
    if verb.when != "switch":
        return None
    at = _position(found, "to") + 1
    old = [piece.value for n, piece in enumerate(found) if piece.kind == "term" and n != at]
    new = with_terms(applied(verb, found[at].value, found[0]), replaces=old[0] if old else None)
    return [replace(found[0], value=f"drug ever {verb.tense}"), replace(found[at], value=new)]


def _wait(found: Match) -> list[Piece] | None:
    if found.all("tied") and found[0].text == "how long" and found[1].value.how == "after":
        return [replace(found[0], value="wait"), found[1]]
    if found[0].value != "wait" or not (found.all("term") or found[0].text.endswith("between")):
        return None
    if not found.all("term"):
        raise Unclear("Could not tell between which two events the time runs.", "Write 'time from X to Y'.")
    cut = _position(found, "to", "link")
    start, end = _arm(found[1:cut]), _arm(found[cut:])
    return [found[0], replace(found[-1], value=with_terms(end, tie=Tie("after", anchor=start)))]


def _higher_on(found: Match) -> list[Piece] | None:
    """As in "Is the risk of stroke higher on A than on B?"."""
    arms = tuple(found.all("term"))
    if not all(term.table in TREATMENT for term in terms_in(*arms)):
        return None
    return [*found.make("groups", arms), replace(found[0], kind="ask", value="compare")]


def _arm(words: list[Piece]) -> Test:
    test: Test = Match(words).one("term")
    for word in reversed(words):
        test = applied(sense(word.value), test, word) if word.kind in ("verb", "mark") else test
    return negate(test) if any(word.kind in ("not", "without") for word in words) else test


def _versus(found: Match) -> list[Piece] | None:
    first = _position(found, "term")
    cut = next(n for n, piece in enumerate(found) if n > first and piece.kind != "people")
    if found[cut].kind != "versus" and found[cut].text not in ("with", "to", "and"):
        return None
    people = [piece for piece in found[:first] if piece.kind == "aux" or (piece.kind == "people" and not piece.value)]
    return [*people[:1], *found.make("groups", (_arm(found[:cut]), _arm(found[cut + 1 :])))]


def _pair(found: Match) -> list[Piece] | None:
    arms = operands(found.one("term"), "all")
    return found.make("groups", arms) if len(arms) == 2 else None


def _more(found: Match) -> list[Piece]:
    more, than = _position(found, "more"), _position(found, "versus")
    outcome = [piece for piece in found[more:than] if piece.kind in ("ask", "term", "window")]
    groups = found.make("groups", (_arm(found[:more]), _arm(found[than:])))
    return [*groups, replace(found[more], kind="ask", value="compare"), *outcome]


def _sites(found: Match, question: Question) -> list[Piece]:
    left_out = any(piece.kind in ("not", "without", "excluding") for piece in found)
    named = tuple(found.all("site"))
    question.only, question.without = ((), named) if left_out else (named, ())
    question.options.add("sites")
    return []


def _limit(found: Match, question: Question) -> list[Piece] | None:
    number, unit = found.one("amount")
    if found.one("ask", "top") != "top" or unit or number % 1 or question.limit != Question.limit:
        return None
    question.limit = int(number)
    return [piece for piece in found if piece.kind == "ask"]
