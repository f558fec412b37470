"""Reads a text: finds its terms, numbers and times, and then fills a question's slots with them, in any order."""

import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from fedcli.grammar import dates, timing
from fedcli.grammar.asked import asked_in
from fedcli.grammar.clauses import Clause, clauses_in, tied
from fedcli.grammar.event_words import with_events
from fedcli.grammar.heads import with_heads
from fedcli.grammar.kinds import kind_of
from fedcli.grammar.lexicon import sense
from fedcli.grammar.logic import combine, negate, operands, terms_in
from fedcli.grammar.mentions import with_mentions
from fedcli.grammar.model_words import with_covariates, without_model
from fedcli.grammar.pieces import Match, Piece, Unclear, fold, two_readings, unplaced
from fedcli.grammar.quantities import with_quantities
from fedcli.grammar.scanning import scan
from fedcli.grammar.statements import statements, tests_of
from fedcli.grammar.syntax import Question, Test, Tie
from fedcli.grammar.term_lists import with_lists
from fedcli.grammar.terms import Vocabulary

_FOLLOWING_UP = {"absolute", "ratio", "risk", "survival", "rate", "incidence"}


@dataclass(frozen=True)
class Reader:
    vocabulary: Vocabulary
    today: datetime.date
    sites: Sequence[str] = ()
    criteria: bool = False  # the text is a line of a trial's

    def pieces(self, text: str, excludes: bool = False) -> list[Piece]:
        pieces = scan(text, self.vocabulary, self.sites, self.criteria)
        asks, events = set(Match(pieces).all("ask")), set(Match(pieces).all("event"))
        pieces = dates.with_breakdowns(dates.with_dates(with_events(pieces), self.today))
        follows_up = bool(
            asks & _FOLLOWING_UP or Match(pieces).all("model") or events & {"death", "readmission", "revisit"}
        )
        pieces = dates.with_windows(with_quantities(pieces), follows_up)
        pieces = fold(pieces, "years", lambda run: run.make("dates", dates.calendar_years(run[0].value, self.today)))
        pieces = with_mentions(with_covariates(pieces), bool(asks & {"share", "prevalence"}))
        for at, piece in enumerate(pieces):
            if piece.kind == "unknown":
                error = self.vocabulary.unknown(piece.text, piece.value)
                near = [f'"{one}"' if " " in one else one for one in self.vocabulary.nearest(piece.text, piece.value)]
                ways = [*near[:3], ""] if _may_be_dropped(pieces, at) else near[:3]
                raise Unclear(error.message, error.suggestion, *([(piece.span, way)] for way in ways))
        return with_lists(pieces, excludes)

    def question(self, text: str, whole: bool = True) -> Question:
        """Unless it is `whole`, it is a follow-up: all its clauses describe the people, and it has no kind."""
        question = Question()
        pieces, asks = with_heads(without_model(self.pieces(text), question), question)
        found, loose, rest = clauses_in(pieces)
        _look_back(found)
        found, ties = tied(found)
        ties += [(None, replace(word.value, span=word.span)) for word in loose if word.kind == "window"]
        question.kind = kind_of(asks, question, found) if whole or asks else ""
        asked = asked_in(question, found, pieces, asks) if question.kind else []
        _check_rest(rest, question)
        for host, tie in ties:
            _place_tie(question, tie, host, found, asked)
        _place_dates(question, found, asked, [word for word in loose if word.kind == "dates"])
        left_out = [clause for clause in found if clause.zone == "excluded"]
        if _says_now(found):
            question.options.add("now")
        question.asked = tests_of(asked)
        question.people += tests_of([one for one in found if one not in asked + left_out])
        question.people += _excluded(left_out, found, question.listed)
        question.tense = _tense(question, found, asked, whole)
        return question


def _may_be_dropped(pieces: list[Piece], at: int) -> bool:
    """Whether an unknown word stands just before a term, or just after one that ends the text."""
    if not at or " " in pieces[at].text or pieces[at - 1].kind == "not":
        return False
    return pieces[at + 1 if at + 1 < len(pieces) else at - 1].kind == "term"


def _tense(question: Question, found: list[Clause], asked: list[Clause], whole: bool) -> str:
    mains = [clause for clause in found if clause.zone == "main"]
    on = any(map(timing.is_on, terms_in(*question.asked or question.people[-1:])))
    if not mains and (not whole or (on and not found[-1].tense)):  # "patients who had a stroke, on statins"
        return ""
    return next((clause.tense for clause in (*asked, *mains, *found[::-1]) if clause.tense), "")


def _look_back(found: list[Clause]) -> None:
    """After an event, "in the previous year" is the year before it, and not the last of the data."""
    for n, clause in enumerate(found):
        event = any(term.new or term.first or term.dates for one in found[:n] for term in one.qualified)
        for at, word in enumerate(clause.after):
            if event and word.kind == "dates" and word.value.back and re.search("previous|prior|preceding", word.text):
                clause.after[at] = replace(word, kind="window", value=Tie("before", word.value.back))


def _says_now(found: list[Clause]) -> bool:
    """Whether people "are on" something beside what they "had". What they "were on" is then of any time."""
    on = [one for one in found if one.terms and one.verb.when == "now" and all(map(timing.is_on, one.qualified))]
    now = any(
        (one.tense == "present" and not one.words.all("without"))
        or "any now" in one.words.all("mark")
        or (one.link == "," and not one.tense)
        for one in on
    )
    past = [one for one in found if one.tense in ("past", "perfect")]
    for clause in on if now else ():
        clause.formerly = clause in past
    return bool(now and past)


def leaving_out(name: str) -> Unclear:
    edit = [(r"\b(excluding|except|other than)\b", "excluding patients with")]
    return two_readings(f"all but {name}", f"people with no {name}", edit)


def _excluded(left_out: list[Clause], found: list[Clause], listed: tuple[str, ...]) -> list[Test]:
    if not left_out:
        return []
    first, before = left_out[0], found[: found.index(left_out[0])]
    kinds = {term.table for clause in before[-1:] for term in clause.terms} | set(listed)
    if first.stands_alone and not first.opening.all("people") and kinds & {one.table for one in first.terms}:
        raise leaving_out(first.piece.text)
    if first.terms and len(operands(first.test(), "all")) > 1:
        edit = [(first.piece.span, first.piece.text.replace(" and ", " or "))]
        raise two_readings("those with all of them", "those with any", edit)
    return [negate(combine("all", tests_of(left_out)))]


def _check_rest(rest: Match, question: Question) -> None:
    """After the last term, only a list or a count of things may have its verb: "Which drugs do diabetics take?"."""
    of_things = question.kind in ("top", "records", "mean", "table")
    for word in rest:
        if (of_things and word.kind in ("aux", "who")) or (question.calendar and word.text in ("did", "been")):
            continue
        plain = word.kind == "verb" and sense(word.value).when in ("state", "now", "ever", "given", "recorded")
        now = word.kind == "mark" and sense(word.value).when in ("now", "active")
        closes = word.kind in ("people", "stop", "ask", "among") or word.value in (",", "be", "in", "of", "and") or now
        dangles = word is rest[-1] and word.kind in ("link", "prep", "among") and word.value != ","
        if dangles or not (closes or (of_things and plain)):
            raise Unclear(f"The question is not complete after '{word.text}'.", "", [(word.span, "")])


def _place_tie(question: Question, tie: Tie, host: Clause | None, found: list[Clause], asked: list[Clause]) -> None:
    """A tie goes with the clause before it if that tells of an event, and else with what is asked."""
    targets = [clause for clause in asked if clause.terms]
    if host and _keeps(host, tie, question, found, asked):
        targets = [host]
    elif host and host in targets:
        run = next(run for run in statements(asked) if host in run)
        ends_list = any(one.terms for one in run[: run.index(host)]) and not any(one.tie for one in run)
        if ends_list and tie.how not in ("while", "around"):
            raise two_readings(f"only {host.piece.text} {tie.how} it", "all of them")
        targets = [host]
    elif not targets and question.kind == "count":
        targets = [one for one in found if one.terms and one.tense][-1:]
    for target in targets:
        target.tie = tie.joined(target.tie)
    if not targets:
        question.window = tie.joined(question.window)


def _keeps(host: Clause, tie: Tie, question: Question, found: list[Clause], asked: list[Clause]) -> bool:
    """Whether a clause that describes the people keeps the tie that follows it."""
    terms = host.qualified
    if not terms or host in asked:
        return False
    placed = tie.anchor or tie.how in ("before", "within", "around")
    own = bool((placed and not host.subject) or (tie.anchor and any(term.new for term in terms)))
    happened = any(term.when not in ("state", "now") for term in terms)
    if not asked and question.kind == "count":
        return own or happened
    is_follow_up = tie.how == "within" or (tie.how == "after" and tie.days)
    return own and (_precedes(host, asked, found) or (happened and not is_follow_up))


def _precedes(clause: Clause, asked: list[Clause], found: list[Clause]) -> bool:
    return bool(asked) and found.index(clause) < found.index(asked[0])


def _place_dates(question: Question, found: list[Clause], asked: list[Clause], loose: list[Piece]) -> None:
    """Dates are the question's period, unless they follow an event that describes the people, or there are several."""

    def is_state(clause: Clause) -> bool:
        terms = clause.qualified
        looks_back = clause.after.one("dates").back and _precedes(clause, asked, found)
        if looks_back or clause.negated or any(term.new or term.when not in ("state", "now") for term in terms):
            return False
        last = clause is found[-1] and question.kind not in ("count", "share")
        lasts = all(term.course in ("lasting", "taken") and not term.result for term in terms)
        return lasts or (last and not (asked and timing.is_episode(clause.test())))

    periods = [one for one in found if one.after.all("dates") and (one in asked or is_state(one))]
    if len(periods) == 1 and not loose:
        [dated] = periods
        words = [word for word in dated.after if word.kind == "dates"]
        run = next(run for run in statements(asked if dated in asked else periods) if dated in run)
        others = [one for one in asked if one.terms and one is not dated] if dated in asked else []
        for one in others:
            if (one in run or dated.negated) and any(term.when == "ever" for term in one.qualified):
                end = (one.piece.span[1], one.piece.span[1])
                ways = [(end, f" {words[0].text}")], [(end, " at any time")]
                raise two_readings(f"only {dated.piece.text} {words[0].value.said}", f"{one.piece.text} too", *ways)
        if not others:
            loose, dated.after = words, Match(word for word in dated.after if word.kind != "dates")
    if len({word.value for word in loose}) > 1:
        raise unplaced(loose[-1], "Give one period, or put each straight after what it applies to.", "")
    question.period = loose[0].value if loose else None
