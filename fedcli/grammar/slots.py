"""Reads a text: finds its terms, numbers and times, and then fills a question's slots with them, in any order."""

import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from fedcli.grammar import dates, timing
from fedcli.grammar.clauses import Clause, clauses_in, is_plural, is_test, meaning_of, statements, tied
from fedcli.grammar.event_words import with_events
from fedcli.grammar.heads import kind_of, with_heads
from fedcli.grammar.lexicon import sense
from fedcli.grammar.logic import combine, negate, operands, terms_in
from fedcli.grammar.mentions import with_mentions
from fedcli.grammar.pieces import Match, Piece, Unclear, fold, two_readings, unplaced
from fedcli.grammar.quantities import with_quantities
from fedcli.grammar.scanning import scan
from fedcli.grammar.syntax import Dates, Question, Test, Tie
from fedcli.grammar.term_lists import with_lists
from fedcli.grammar.terms import Vocabulary

_OF_A_THING = ("prevalence", "incidence", "rate", "risk", "compare")  # as against of people
_FOLLOWING_UP = ("risk", "survival", "rate", "incidence")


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
        pieces = dates.with_windows(
            with_quantities(pieces), bool(asks & {*_FOLLOWING_UP} or events & {"death", "readmission", "revisit"})
        )
        pieces = fold(
            pieces, "years", lambda found: found.make("dates", dates.calendar_years(found[0].value, self.today))
        )
        pieces = with_mentions(pieces, bool(asks & {"share", "prevalence"}))
        if unknown := next((piece for piece in pieces if piece.kind == "unknown"), None):
            error = self.vocabulary.unknown(unknown.text, unknown.value)
            near = [
                f'"{name}"' if " " in name else name for name in self.vocabulary.nearest(unknown.text, unknown.value)
            ]
            at = pieces.index(unknown)
            idle = (
                " " not in unknown.text
                and {one.kind for one in pieces[at + 1 : at + 2]} <= {"term"}
                and Match(pieces).all("term")
            )
            ways = [
                *near[:3],
                *[""]
                * bool(
                    idle and at and pieces[at - 1].kind != "not" and (pieces[at + 1 :] or pieces[at - 1].kind == "term")
                ),
            ]
            raise Unclear(error.message, error.suggestion, *([(unknown.span, text)] for text in ways))
        return with_lists(pieces, excludes)

    def question(self, text: str, whole: bool = True) -> Question:
        """Unless it is `whole`, it is a follow-up: all its clauses describe the people, and it has no kind."""
        question = Question()
        pieces, asks = with_heads(self.pieces(text), question)
        found, loose, rest = clauses_in(pieces)
        _look_back(found)
        found, ties = tied(found)
        ties += [(None, replace(word.value, span=word.span)) for word in loose if word.kind == "window"]
        question.kind = kind_of(asks, question, found) if whole or asks else ""
        asked = _asked(question, found, pieces, asks) if question.kind else []
        _check_rest(rest, question)
        _place_ties(question, ties, found, asked)
        _place_dates(question, found, asked, [word for word in loose if word.kind == "dates"])
        left_out = [clause for clause in found if clause.zone == "excluded"]
        if _says_now(found):
            question.options.add("now")
        question.asked = _tests(asked)
        question.people += _tests([one for one in found if one not in asked + left_out]) + _excluded(
            left_out, found, question.listed
        )
        mains = [clause for clause in found if clause.zone == "main"]
        question.tense = (
            next((clause.tense for clause in (*asked, *mains, *found[::-1]) if clause.tense), "")
            if whole or mains
            else ""
        )
        if (
            not mains
            and any(timing.is_on(term) for term in terms_in(*question.asked or question.people[-1:]))
            and not found[-1].tense
        ):
            question.tense = ""  # "patients who had a stroke, on statins"
        return question


def _look_back(found: list[Clause]) -> None:
    """After an event, "in the previous year" is the year before it, and not the last of the data."""
    for n, clause in enumerate(found):
        event = any(term.new or term.first or term.dates for one in found[:n] for term in terms_in(one.test()))
        for at, word in enumerate(clause.after):
            if event and word.kind == "dates" and word.value.back and re.search("previous|prior|preceding", word.text):
                clause.after[at] = replace(word, kind="window", value=Tie("before", word.value.back))


def _says_now(found: list[Clause]) -> bool:
    """Whether people "are on" something beside what they "had". What they "were on" is then of any time."""
    on = [one for one in found if one.terms and one.verb.when == "now" and all(map(timing.is_on, terms_in(one.test())))]
    now = [
        one
        for one in on
        if (one.tense == "present" and not one.words.all("without"))
        or "any now" in one.words.all("mark")
        or (one.link == "," and not one.tense)
    ]
    past = [one for one in found if one.tense in ("past", "perfect")]
    for clause in on if now else ():
        clause.formerly = clause in past
    return bool(now and past)


def _tests(found: list[Clause]) -> list[Test]:
    return [test for run in statements(found) for test in operands(meaning_of(run), "all")]


def leaving_out(name: str) -> Unclear:
    return two_readings(
        f"all but {name}", f"people with no {name}", [(r"\b(excluding|except|other than)\b", "excluding patients with")]
    )


def _excluded(left_out: list[Clause], found: list[Clause], listed: tuple[str, ...]) -> list[Test]:
    if not left_out:
        return []
    first, before = left_out[0], found[: found.index(left_out[0])]
    kinds = {term.table for clause in before[-1:] for term in clause.terms} | set(listed)
    if (
        first.is_bare
        and not (first.opening.all("people") or first.subject)
        and kinds & {one.table for one in first.terms}
    ):
        raise leaving_out(first.piece.text)
    if first.terms and len(operands(first.test(), "all")) > 1:
        raise two_readings(
            "those with all of them", "those with any", [(first.piece.span, first.piece.text.replace(" and ", " or "))]
        )
    return [negate(combine("all", _tests(left_out)))]


def _asked(question: Question, found: list[Clause], pieces: list[Piece], asks: set[str]) -> list[Clause]:
    """The clauses that say what is asked. The others describe the people."""
    main, head = ([one for one in found if one.zone == zone] for zone in ("main", "head"))
    thing = _thing(question, found, head, pieces)
    if "survival" in question.options or question.kind == "table" or question.listed:
        return []
    if question.kind == "top":
        return [one for one in found if any(term.meaning.members for term in one.terms)][:1] * (not thing) or thing
    if question.kind == "mean" and not question.measure:
        return [one for one in found if one.terms and all(map(is_test, one.terms))] or thing
    if question.kind == "mean":
        of_drugs = question.measure in ("treatment", "adherence", "supply")
        named = [one for one in main + head if one.terms and (one.terms[0].table == "drug" or not of_drugs)]
        return [] if question.measure in ("age", "observed") else thing or named[-1:]
    if question.kind == "count":
        question.kind = (
            "records"
            if thing and _counts_things(thing, found, asks) and "together" not in question.options
            else "count"
        )
        if thing and re.search("code|record|entries", thing[0].piece.text):
            question.options.add("coded")
        return thing if question.kind == "records" else main
    if question.kind == "compare" or (thing and question.kind in _OF_A_THING):
        return thing
    return _shared(found, head, main)


def _counts_things(thing: list[Clause], found: list[Clause], asks: set[str]) -> bool:
    """Whether visits, tests or episodes are counted. A bare "stroke" or "CABG on statin" names people."""
    terms = terms_in(thing[0].test())
    if len(operands(thing[0].test(), "all")) > 1:
        return False
    others = [one for one in found if one.terms and one not in thing and one.zone != "among"]
    if any(one.zone == "main" or one.tense for one in others) or any(
        term.lasted or term.times > 1 or term.when == "prior" for term in terms
    ):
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
    first = next((one for one in found if one.terms), None)
    leads = first and first.is_bare and not (first.subject or first.opening.all("people")) and first.zone != "among"
    if first and leads and first.opening.all("ask") and (is_plural(first) or first.terms[0].including):
        edit = [(r"\b(admissions|hospitali[sz]ations)\b( (are|were))?( for)?", "admitted patients with")]
        raise Unclear(
            "A share is of people, and not of their records or events.",
            "Write 'What share of patients with X …?'",
            edit,
        )
    runs = statements(head)
    if main or not runs:
        if not main:
            raise Unclear(
                "Could not tell what is asked of the people.", "Write 'What proportion of patients with X have Y?'"
            )
        return main
    last = runs[-1][0]
    if first and runs[1:] and not any(one.terms for one in runs[-1]):
        if last.words.all("who") or last.words.all("aux"):
            return runs[-1]
        raise two_readings(
            f"the share who are {last.piece.text}", "a share of those", [((last.piece.span[0],) * 2, "who are ")]
        )
    if first and leads and first not in runs[-1] and first.terms[0].counted != "persons":
        effect = (
            first.terms[0].course == "acute" and last.verb.when == "now" and not first.terms[0].meaning.is_indication
        )
        if (
            first.terms[0].course == "done"
            or effect
            or (last.is_bare and any(term.course in ("lasting", "acute") for term in last.terms))
        ):
            edit = [(first.piece.span, f"patients with {first.piece.text}{' have' * last.is_bare}")]
            raise two_readings(f"the share with {first.piece.text}", "a share of those with it", edit)
    named = [run for run in runs if any(one.terms for one in run)]
    return ([run for run in named if not run[0].is_bare] or named or runs)[-1]


def _thing(question: Question, found: list[Clause], head: list[Clause], pieces: list[Piece]) -> list[Clause]:
    """The X of "prevalence of X" or of "X prevalence"."""

    def is_thing(clause: Clause) -> bool:
        described = clause.subject or (
            clause.opening.all("people") and not (question.kind == "compare" and clause.is_bare)
        )
        persons = question.kind != "prevalence" and any(one.counted == "persons" for one in clause.terms)
        bare = clause.is_bare or (question.kind in _OF_A_THING and clause.words.all("verb") and not clause.tense)
        return bool(clause.terms and bare and not (persons or described))

    if question.kind == "compare":
        outcomes = [one for one in found if one.terms and (one.zone == "head" or "for" in one.opening.all("prep"))]
        return [one for one in outcomes if is_thing(one)][:1]
    rates = [
        one
        for one in found
        if is_thing(one) and any(t.counted == "rate" or t.change == "readmission" for t in one.terms)
    ]
    for clause in found:
        following = [
            piece.kind if piece.value != "of" else "of"
            for piece in pieces[pieces.index(clause.piece) + 1 :]
            if piece.kind != "aux" or question.kind != "top"
        ]
        following = following[len(clause.after) :]
        if (
            is_thing(clause)
            and following[:1] == ["ask"]
            and following[1:2] not in (["of"], ["people"])
            and clause.zone != "among"
        ):
            rates.append(clause)
    first = next((one for one in found if one.terms), None)
    if (
        rates
        and first
        and first not in rates
        and first.is_bare
        and not first.subject
        and rates[0].verb.when == "now"
        and timing.is_episode(first.piece.value)
    ):
        return [first]  # "angioedema on lisinopril rate"
    if rates and any(one.link.strip(", ") for one in found[found.index(rates[0]) :][:2]):
        raise Unclear("This asks two questions at once.", "Ask each in turn.")
    return rates[:1] or (statements(head)[0] if head and is_thing(head[0]) else [])


def _check_rest(rest: Match, question: Question) -> None:
    """After the last term, only a list or a count of things may have its verb: "Which drugs do diabetics take?"."""
    of_things = question.kind in ("top", "records", "mean", "table")
    for word in rest:
        if of_things and word.kind in ("aux", "who"):
            continue
        plain = word.kind == "verb" and sense(word.value).when in ("state", "now", "ever", "given", "recorded")
        now = word.kind == "mark" and sense(word.value).when in ("now", "active")
        closes = word.kind in ("people", "stop", "ask", "among") or word.value in (",", "be", "in", "of", "and") or now
        if not (closes or (of_things and plain)) or (
            word is rest[-1] and word.kind in ("link", "prep", "among") and word.value != ","
        ):
            raise Unclear(f"The question is not complete after '{word.text}'.", "", [(word.span, "")])


def _place_ties(
    question: Question, ties: list[tuple[Clause | None, Tie]], found: list[Clause], asked: list[Clause]
) -> None:
    """A tie goes with the clause before it if that tells of an event, and else with what is asked."""
    for host, tie in ties:
        own = (
            host
            and host.terms
            and host not in asked
            and not host.subject
            and (tie.anchor or tie.how in ("before", "within", "around"))
        )
        own = own or (host and host not in asked and tie.anchor and any(term.new for term in terms_in(host.test())))
        earlier = host and asked and found.index(host) < found.index(asked[0])
        happened = host and any(term.when not in ("state", "now") for term in terms_in(host.test()))
        only = host and host.terms and not asked and question.kind == "count" and (own or happened)
        if only or (
            own and host and (earlier or (happened and (tie.how != "after" or not tie.days) and tie.how != "within"))
        ):
            targets = [host]
        elif host in asked and host and host.terms:
            run = next(run for run in statements(asked) if host in run)
            if (
                any(one.terms for one in run[: run.index(host)])
                and not any(one.tie for one in run)
                and tie.how not in ("while", "around")
            ):
                raise two_readings(f"only {host.piece.text} {tie.how} it", "all of them")
            targets = [host]
        else:
            told = [one for one in found if one.terms and one.tense][-1:] * (question.kind == "count")
            targets = [clause for clause in asked if clause.terms] or told
        for target in targets:
            target.tie = tie.joined(target.tie)
        if not targets:
            question.window = tie.joined(question.window)


def _place_dates(question: Question, found: list[Clause], asked: list[Clause], loose: list[Piece]) -> None:
    """Dates are the question's period, unless they follow an event that describes the people, or there are several."""
    dated = [clause for clause in found if clause.after.all("dates")]

    def is_state(clause: Clause) -> bool:
        terms = terms_in(clause.test())
        back = clause.after.one("dates").back and (asked[:1] and found.index(clause) < found.index(asked[0]))
        last = (
            clause is found[-1]
            and question.kind not in ("count", "share")
            and not (asked and timing.is_episode(clause.test()))
        )
        return (
            not back
            and not clause.negated
            and all(
                term.when in ("state", "now")
                and not term.new
                and (last or term.course in ("lasting", "taken"))
                and (last or not term.result)
                for term in terms
            )
        )

    periods = [one for one in dated if one in asked or is_state(one)]
    if len(periods) == 1 and not loose:
        run = next(run for run in statements(asked if periods[0] in asked else periods) if periods[0] in run)
        others = [one for one in asked if one.terms and one is not periods[0]] if periods[0] in asked else []
        if undated := [
            one
            for one in others
            if (one in run or periods[0].negated) and any(t.when == "ever" for t in terms_in(one.test()))
        ]:
            [word] = [one for one in periods[0].after if one.kind == "dates"]
            both = [((undated[0].piece.span[1],) * 2, f" {word.text}")]
            ever = [((undated[0].piece.span[1],) * 2, " at any time")]
            raise two_readings(
                f"only {periods[0].piece.text} {word.value.said}", f"{undated[0].piece.text} too", both, ever
            )
        if not others:
            loose = [one for one in periods[0].after if one.kind == "dates"]
            periods[0].after = Match(one for one in periods[0].after if one.kind != "dates")
    if len({word.value for word in loose}) > 1:
        raise unplaced(loose[-1], "Give one period, or put each straight after what it applies to.", "")
    period: Dates | None = loose[0].value if loose else None
    question.period = period
