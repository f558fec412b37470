"""Changes to the previous question: "now by sex", "only since 2020", "what about metformin?", "only in north"."""

import datetime
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from fedcli.grammar import timing
from fedcli.grammar.logic import each_term, each_term_of, has_trait, is_op, leaves, negate, terms_in
from fedcli.grammar.pieces import Match, Span, Unclear, two_readings
from fedcli.grammar.sentences import names
from fedcli.grammar.slots import Reader, leaving_out
from fedcli.grammar.syntax import Dates, Question, Term, Test, Tie, Trait
from fedcli.grammar.terms import Search, Vocabulary
from specs.errors import NotUnderstood

_LEAD = re.compile(
    r"((?:(?:and|but|now|also|only|just|same|same for|what about|how about|restrict to|limit to|instead),? )*)"
    r"(.*?)((?:,? (?:only|instead|too|as well|now))*)[?.! ]*",
    re.IGNORECASE | re.DOTALL,
)
_ADDS, _NARROWS = re.compile(r"^and\b|\b(also|too|as well)\b"), re.compile(r"\b(only|just|restrict|limit)\b")
_SWAPS = re.compile(r"\b(instead|same|about|now)\b|^and\b")
_AGAIN = "Ask the whole question again."


def follow_up(previous: str, text: str, search: Search, *, sites: Sequence[str] = ()) -> str:
    """The question to plan next: `previous` with `text` as a follow-up, or `text` alone if it asks something itself."""
    cues, change = _parts(text)
    try:
        pieces = Reader(Vocabulary(search), datetime.date.today(), sites).pieces(change)
    except NotUnderstood:
        return f"{previous}; {text.strip()}" if previous and cues and not re.search("how many", change, re.I) else text
    heads = [piece for piece in pieces if piece.kind in ("ask", "measure", "category", "versus")]
    own = any(piece.value not in ("trend", "split") for piece in heads)
    bare = pieces[:1] and pieces[0].kind == "term" and not cues  # "diabetics on insulin" is a question
    terms = Match(pieces).all("term")
    whole = own or bare or (terms and not cues and pieces[0].kind in ("people", "fact", "window", "list"))
    return f"{previous}; {text.strip()}" if previous and not whole else text


def _parts(text: str) -> tuple[str, str]:
    """The words that say how it changes the question, and the change, which keeps its place in the text."""
    indent = len(text) - len(text.lstrip())
    found = _LEAD.fullmatch(text.strip())
    assert found, "every part of the pattern is optional"
    return f"{found[1]}{found[3]}".lower().strip(), " " * (indent + len(found[1])) + found[2]


def revised(question: Question, text: str, reader: Reader, start: int = 0) -> Question:
    """A breakdown, a date, a window or a trait replaces the one before it. A term is swapped, or narrows the people."""
    (cues, words), span = _parts(text), (start, start + len(text))
    change = reader.question(" " * start + words, whole=False)
    if change == Question(tense=change.tense):
        raise Unclear(f"Could not tell what '{text.strip()}' changes.", _AGAIN)
    bare = re.match(r"\s*(above|below|over|under|[<>≤≥]).? ?[\d.]+\W*$", words)
    if bare and any(term.result for term in terms_in(*question.tests)):
        raise two_readings("an age", "another threshold", [(span, f" only those aged {words.strip()}")])
    asks = change.measure or change.listed or (change.kind and not (change.by or change.groups))
    if change.tense or asks or (change.kind and change.tests):
        raise Unclear(f"Could not place '{text.strip()}' as a follow-up.", _AGAIN)
    adds, narrows = bool(_ADDS.search(cues)), bool(_NARROWS.search(cues))
    by = list(dict.fromkeys(question.by + change.by)) if adds or not (change.by or change.groups) else change.by
    sites = change if "sites" in change.options else question
    question = replace(
        question, by=by, only=sites.only, without=sites.without, options=question.options | change.options,
        age_step=change.age_step or (question.age_step if "age" in by else None),
        groups=change.groups or question.groups, controls=change.controls or question.controls,
        covariates=question.covariates + [one for one in change.covariates if one not in question.covariates],
    )  # fmt: skip
    more_people = change.people and not words.strip().startswith(("who", "on "))
    if re.search("also|too|as well", cues) and (change.period or more_people):
        raise Unclear(f"Could not add '{text.strip()}' to what was asked.", _AGAIN)
    question = _with_dates(question, change.period, narrows) if change.period else question
    question = _with_window(question, change.window) if change.window else question
    return _with_people(question, change.people, cues, words, span)


def _with_people(question: Question, tests: list[Test], cues: str, words: str, span: Span) -> Question:
    new, narrows, opener = terms_in(*tests), _NARROWS.search(cues), next(iter(words.split()), "")
    if opener == "excluding" and {term.table for term in new} & set(question.listed) and "patients" not in words:
        raise leaving_out(names(new))
    if flipped := [test for test in question.people if any(_reverses(one, test) for one in tests)]:
        return replace(question, people=[test for test in question.people if test not in flipped] + tests)
    traits = {leaf.key for leaf in leaves(*tests) if isinstance(leaf, Trait)}
    if not (new or narrows) and any(has_trait(key, *question.asked) for key in traits):
        return replace(question, asked=[test for test in question.asked if terms_in(test)] + tests)
    swaps = new and not narrows and (_SWAPS.search(cues) or "too" in cues) and not _describes(question, new, words)
    if swaps and (swapped := _swapped(question, tests, cues, span)):
        return swapped
    keys = traits - {"age"} if narrows else traits
    old = [test for test in question.people if all(isinstance(one, Trait) and one.key in keys for one in leaves(test))]
    return replace(question, people=[test for test in question.people if test not in old] + tests)


def _reverses(new: Test, old: Test) -> bool:
    opposite = new == negate(old) or old == negate(new)
    return opposite or (is_op(new, "not") and timing.same_events(terms_in(new), terms_in(old)))


def _describes(question: Question, new: list[Term], words: str) -> bool:
    """Whether the terms say more of the people, as in "and who take insulin", and so replace nothing."""
    opener, tables = words.split()[0], {term.table for term in terms_in(*question.people)}
    if opener.lower() in ("who", "excluding", "without", "not"):
        return True
    if re.search(r"\b(patients|pts|people|those)\b", words) and not tables & {term.table for term in new}:
        return True
    return opener in ("in", "among") and new[0].table not in tables


def _swapped(question: Question, tests: list[Test], cues: str, span: Span) -> Question | None:
    """Puts a term in the place of the one earlier term of its kind. With none of its kind, it narrows the people."""
    new = terms_in(*tests)
    anchors = [one.tie.anchor for one in terms_in(*question.asked) if one.tie and one.tie.anchor]
    anchors += [one.including for one in terms_in(*question.asked, *question.people) if one.including]
    anchors += [question.window.anchor] if question.window and question.window.anchor else []
    earlier = terms_in(*question.people, *question.asked, *question.groups, *anchors)
    alike = [one for one in earlier if one.table == new[0].table or (timing.is_on(one) and timing.is_on(new[0]))]
    old = list({term.meaning.key: term for term in alike}.values())
    if not old and not re.search("instead|about", cues):
        return None
    if len(old) != 1 or len(tests) != 1 or tests != new or "too" in cues or "also" in cues:
        ways = [[(term.span, new[0].meaning.name), ((span[0] - 1, span[1]), "")] for term in old]
        narrow = [(span, f" only patients with {names(new)}")]
        instead = f"{names(new)} in place of {names(old) or 'something'}"
        raise two_readings(instead, f"{names(new)} as well", *ways[:2], narrow)

    def swap(term: Term) -> Test:
        term = replace(term, tie=_retied(term.tie, swap), including=term.including and each_term(term.including, swap))
        if term.meaning != old[0].meaning:
            return term
        if term.result and not new[0].result:
            raise Unclear(f"Could not tell the threshold for {names(new)}.", "Give it.")
        return replace(term, meaning=new[0].meaning, result=new[0].result)

    groups = tuple(each_term(test, swap) for test in question.groups)
    return replace(each_term_of(question, swap), groups=groups, window=_retied(question.window, swap))


def _retied(tie: Tie | None, change: Callable[[Term], Test]) -> Tie | None:
    return replace(tie, anchor=each_term(tie.anchor, change)) if tie and tie.anchor else tie


def _with_window(question: Question, window: Tie) -> Question:
    untied = question.kind in ("count", "records", "prevalence") and not any(t.tie for t in terms_in(*question.asked))
    if window.anchor or window.tables or not window.days or untied:
        raise Unclear("Could not tell what the time counts from.", _AGAIN, [(r"\bwithin\b", "in the past")])

    def lengthened(tie: Tie | None) -> Tie:
        return window.joined(tie and replace(tie, days=None))

    if not terms_in(*question.asked):
        return replace(question, window=lengthened(question.window))
    asked = [each_term(test, lambda term: replace(term, tie=lengthened(term.tie))) for test in question.asked]
    return replace(question, asked=asked)


def _with_dates(question: Question, new: Dates, narrows: bool) -> Question:
    """An open range that `narrows` keeps the earlier bound on its open side: "before 2022", then "only since 2020"."""
    anchors = [one.tie.anchor for one in terms_in(*question.asked) if one.tie and one.tie.anchor]
    own = {term.dates for term in terms_in(*question.people, *question.asked, *anchors)} - {None}
    if len(own | {question.period} - {None}) > 1:
        raise Unclear("The question has several dates.", _AGAIN)
    old = question.period or next(iter(own), None)
    if narrows and old and not (old.others or old.back or (new.start and new.end)):
        start, end = new.start or old.start, new.end or old.end
        new = Dates(f"from {start} to {end}", start, end) if start and end and start <= end else new

    def dated(term: Term) -> Term:
        return replace(term, dates=term.dates and new, tie=_retied(term.tie, dated))

    return replace(each_term_of(question, dated), period=None if own else new)
