"""The words that say what kind of answer is wanted, and how: they may stand anywhere in a question."""

from dataclasses import replace

from fedcli.grammar.clauses import Clause, is_test
from fedcli.grammar.lexicon import TREATMENT, sense
from fedcli.grammar.logic import negate, operands, terms_in, with_terms
from fedcli.grammar.mentions import applied
from fedcli.grammar.pieces import Match, Piece, Unclear, fold, two_readings
from fedcli.grammar.syntax import Question, Test, Tie
from specs.language.model import CALENDAR

_ARM = "((mark? people)? who? aux? (not|without)? verb? term people?)"
_KINDS = (
    "table",
    "top",
    "compare",
    "survival",
    "risk",
    "pace",
    "incidence",
    "prevalence",
    "mean",
    "rate",
    "share",
    "count",
)
_RIVALS = ("table", "top", "risk", "incidence", "prevalence", "mean")


def with_heads(pieces: list[Piece], question: Question) -> tuple[list[Piece], set[str]]:
    """Moves all but the clauses into the question's slots. Also gives the kinds of answer that the words name."""
    compares = "compare" in Match(pieces).all("ask")
    pieces = fold(pieces, "^ pick (ask|mark|amount)* term (link|stop) ask .* verb it", _any_member)
    pieces = fold(pieces, "pick", lambda found: found.make("list"))
    pieces = fold(pieces, "verb term? to term (from term)?", _switch)
    pieces = fold(pieces, "measure (mark|verb)? term (to|link) (mark|verb)? term | measure tied?", _wait)
    pieces = fold(pieces, "(?<=term) more (verb|prep) term versus (verb|prep)? term", _higher_on)
    pieces = fold(pieces, "more (?=prep fact)", lambda found: found.make("option", "contrast"))
    pieces = fold(pieces, f"aux? {_ARM} aux? more ask? (prep|verb|aux)? term window? versus aux? {_ARM}", _more)
    pieces = fold(
        pieces,
        "verb (versus|link) without term | (verb|prep) term versus people? without (?!term) | by (whether people? aux?)? verb? term",
        _with_and_without,
    )
    pieces = fold(pieces, f"(prep|among|between)? {_ARM} versus prep? {_ARM}", _versus)
    if compares and not Match(pieces).all("groups"):
        pieces = fold(pieces, f"(?<=ask) prep? {_ARM} (to|verb|link) {_ARM} | between {_ARM} link {_ARM}", _versus)
        pieces = fold(pieces, "(between|(?<=ask)) term people?", _pair)
    pieces = fold(
        pieces,
        "only? (not|without|excluding)? (prep|from)? site (link+ prep? site)* only?",
        lambda found: _sites(found, question),
    )
    if "top" in Match(pieces).all("ask"):  # in "drugs taken with warfarin", the verb is the list's
        pieces = fold(
            pieces, "verb (?=verb|tied|window|by)", lambda found: [] if sense(found[0].value).when != "new" else None
        )
    if any(piece.kind == "ask" and piece.text.startswith(("how often", "how freq", "frequency")) for piece in pieces):
        question.options.add("often")
    pieces = fold(pieces, "by (?=people|fact)", lambda found: found.make("among") if found[0].text == "by" else None)
    pieces = fold(pieces, "between (?=fact strata)", lambda found: found.make("among"))
    pieces = fold(pieces, "sites", lambda found: _sites(found, question))
    pieces = fold(pieces, "only fact | fact only", lambda found: [one for one in found if one.kind == "fact"])
    pieces = fold(
        pieces,
        "ask amount  | amount (ask|(?=category))",
        lambda found: _limit(found, question) if "top" in Match(pieces).all("ask") else None,
    )
    pieces = fold(pieces, "(ask|measure) (link+ ask)+", lambda found: [one for one in found if one.kind != "link"])
    asks = set(Match(pieces).all("ask"))
    kept: list[Piece] = []
    for piece in pieces:
        if _taken(piece, question, asks):
            kept = kept[:-1] if kept and kept[-1].kind in ("link", "prep", "between") and not _joins(piece) else kept
            kept += [replace(piece, kind="ask")] * (piece.kind in ("measure", "age", "category", "noun"))
        elif piece.kind == "list" and (asks or Match(pieces).all("category")):
            continue
        else:
            kept.append(piece)
    if "extreme" in asks and "mean" not in asks:
        raise Unclear(
            "A smallest or largest value is one patient's, and sites return only aggregates.",
            "",
            [(r"\b(min|max|\w+est)\b", "median")],
        )
    question.options |= asks & {"extreme", "point"} | ({"contrast"} if asks & {"commoner", "compare"} else set())
    asks |= {"prevalence"} if asks & {"point", "commoner"} else set()
    if "survival" in asks and question.measure == "treatment":  # "how long do they survive"
        question.measure = ""
    if {"trend", "season"} & asks and not set(question.by) & set(CALENDAR):
        question.by.append("month" if "season" in asks else "year")
    return fold(kept, "open (ask|stop)* close", lambda found: []), asks


def _joins(piece: Piece) -> bool:
    """Whether the word before it belongs to what follows it: "X and also Y"."""
    return piece.kind == "category" or (piece.kind == "option" and piece.value in ("also", "together"))


def _any_member(found: Match) -> list[Piece] | None:
    """ "Pick a statin and count those given it" is answered for each statin, so that the asker picks."""
    drug, *rest = found[next(n for n, piece in enumerate(found) if piece.kind == "term") :]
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
    at = next(n for n, piece in enumerate(found) if piece.kind == "to") + 1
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
    cut = next(n for n, piece in enumerate(found) if piece.kind in ("to", "link"))
    start, end = _arm(found[1:cut]), _arm(found[cut:])
    return [found[0], replace(found[-1], value=with_terms(end, tie=Tie("after", anchor=start)))]


def _higher_on(found: Match) -> list[Piece] | None:
    """ "Is the risk of stroke higher on A than on B?"."""
    arms = tuple(found.all("term"))
    return (
        [*found.make("groups", arms), replace(found[0], kind="ask", value="compare")]
        if all(term.table in TREATMENT for term in terms_in(*arms))
        else None
    )


def _arm(words: list[Piece]) -> Test:
    test: Test = Match(words).one("term")
    for word in reversed(words):
        test = applied(sense(word.value), test, word) if word.kind in ("verb", "mark") else test
    return negate(test) if any(word.kind in ("not", "without") for word in words) else test


def _versus(found: Match) -> list[Piece] | None:
    first = next(n for n, piece in enumerate(found) if piece.kind == "term")
    cut = next(n for n, piece in enumerate(found) if n > first and piece.kind != "people")
    if found[cut].kind != "versus" and found[cut].text not in ("with", "to", "and"):
        return None
    people = [
        piece
        for piece in found[:first]
        if piece.kind in ("people", "aux") and not (piece.kind == "people" and piece.value)
    ]
    return [*people[:1], *found.make("groups", (_arm(found[:cut]), _arm(found[cut + 1 :])))]


def _pair(found: Match) -> list[Piece] | None:
    arms = operands(found.one("term"), "all")
    return found.make("groups", arms) if len(arms) == 2 else None


def _more(found: Match) -> list[Piece]:
    more, than = (next(n for n, piece in enumerate(found) if piece.kind == kind) for kind in ("more", "versus"))
    outcome = [piece for piece in found[more:than] if piece.kind in ("ask", "term", "window")]
    groups = found.make("groups", (_arm(found[:more]), _arm(found[than:])))
    return [*groups, replace(found[more], kind="ask", value="compare"), *outcome]


def _with_and_without(found: Match) -> list[Piece]:
    return found.make("groups", (found.one("term"), negate(found.one("term"))))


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


def kind_of(asks: set[str], question: Question, found: list[Clause]) -> str:
    heads = [clause for clause in found if clause.opening.all("ask") and clause.zone in ("head", "main")]
    second = [one for one in heads[1:] if one.opening[0].kind in ("link", "stop")]
    rivals = [one for one in _RIVALS if one in asks]
    if second or (len(rivals) > 1 and set(rivals) != {"risk", "incidence"}):
        start = second[0].opening[0].span[0] if second else 0
        raise Unclear("This asks two questions at once.", "Ask each in turn.", *[[((start, 1000), "")]] * bool(start))
    terms = [term for clause in found for term in clause.terms]
    treatments = terms_in(*question.groups) and all(term.table in TREATMENT for term in terms_in(*question.groups))
    outcome = any(
        one.zone != "among" or "for" in one.opening.all("prep") for one in found if one.terms and not one.subject
    )
    if (
        treatments
        and not asks & {"count", "share", "mean", "prevalence"}
        and not question.measure
        and (outcome or asks & {"compare", "ratio"})
    ):
        first = next((one for one in found if one.terms), None)
        if first and all(map(is_test, first.terms)):
            return "mean"
        treated = first and (
            first.terms[0].course == "lasting" or (first.opening.all("prep") and first.terms[0].meaning.is_indication)
        )
        if not asks and first and treated:
            name, span = first.piece.text, first.piece.span
            raise two_readings(
                f"the risk of {name}",
                f"patients with {name}",
                [(span, f"risk of {name}")],
                [(span, f"death in patients with {name}")],
            )
        return "compare"
    if "ratio" in asks:
        raise Unclear(
            "A ratio of risks is between two treatments.", "Write 'Compare warfarin with apixaban for stroke'."
        )
    if question.listed and "top" not in asks and (asks - {"trend"}):
        raise Unclear(
            "Could not tell which drugs, conditions or procedures are meant.", "Name one, or ask for the most common."
        )
    for clause in found if "drug" in question.listed else ():
        if (
            clause.opening.all("prep") == ["for"]
            and clause.is_bare
            and not clause.subject
            and clause.terms
            and clause.terms[0].course == "lasting"
            and clause.terms[0].counted != "persons"
        ):
            raise two_readings(
                "the drugs that treat it",
                "all drugs of those with it",
                [(clause.piece.span, f"patients with {clause.piece.text}")],
            )
    if "table" in asks or "top" in asks or question.listed:
        return "table" if "table" in asks else "top"
    if question.measure or ("mean" in asks and "survival" not in asks):
        makeup = (
            not question.measure
            and not any(term.table == "measurement" for term in terms)
            and (question.by or question.groups)
        )
        question.measure = question.measure or "each" * ("count" in asks)
        return "count" if makeup and not question.measure else "mean"
    question.options |= asks & {"survival", "pace"}
    if kind := next((kind for kind in _KINDS[3:] if kind in asks), ""):
        return {"survival": "risk", "pace": "incidence"}.get(kind, kind)
    if "compare" in asks and not (question.by or question.groups):
        raise Unclear("Could not tell what is compared.", "Write 'Compare warfarin with apixaban for stroke'.")
    return _unsaid(asks, question, found)


def _unsaid(asks: set[str], question: Question, found: list[Clause]) -> str:
    """What a bare phrase asks for: "diabetics on insulin", "statin use in diabetics", "30-day mortality"."""
    first = next((clause for clause in found if clause.terms), None)
    if not found and not (question.by or question.groups):
        raise Unclear("The question names nothing to count.", "", "How many patients are there?")
    if any(
        term.counted == "rate" or term.change == "readmission"
        for one in found
        for term in one.terms
        if one.is_bare or term.counted == "rate"
    ):
        return "rate"
    if (
        first
        and first.is_bare
        and not first.subject
        and is_test(first.terms[0])
        and not first.terms[0].counted
        and first.terms[0].times == 1
    ):
        return "mean"
    bare = first and (first.is_bare or ("trend" in asks and all(word.kind == "aux" for word in first.words)))
    if not (
        first and bare and (not first.subject or "trend" in asks) and not first.opening.all("people")
    ) or first.zone not in ("head", "main"):
        return "count"
    term, among = first.terms[0], any(clause.zone == "among" for clause in found) or terms_in(*question.groups)
    if term.counted in ("records", "cases") or term.table in ("visit", "death") or term.new:
        return "count"
    if "trend" in asks and term.table == "condition" and term.counted != "persons":
        ways = [[(first.piece.span, f"{way} of {first.piece.text}")] for way in ("incidence", "prevalence")]
        raise two_readings(f"incidence of {first.piece.text}", f"prevalence of {first.piece.text}", *ways)
    return "share" if (among and term.counted != "persons") or ("trend" in asks and term.table == "drug") else "count"
