"""Places a question's tests in time: on the last day of the data, or around the events that it asks about."""

from dataclasses import dataclass, replace

from fedcli.grammar import ties, timing
from fedcli.grammar.dates import spoken
from fedcli.grammar.lexicon import GIVEN
from fedcli.grammar.logic import (
    affirmed,
    alternatives,
    anchor_of,
    combine,
    each_term,
    options_in,
    overlap,
    terms_in,
    with_terms,
)
from fedcli.grammar.pieces import Unclear, two_readings
from fedcli.grammar.sentences import names, said
from fedcli.grammar.syntax import Dates, Logic, Question, Term, Test, Tie
from fedcli.grammar.tense import is_present
from fedcli.grammar.timing import is_on, is_state, on_a_day


@dataclass
class Frame:
    """A question's tests, each placed in time."""

    people: list[Test]
    asked: list[Test]
    present: bool
    period: Dates | None = None
    implied: tuple[Test, ...] = ()  # those of `people` that `asked` already holds, at its event


def frame_of(question: Question) -> Frame:
    present = is_present(question)
    people, asked = list(question.people), list(question.asked)
    if not asked and not present:
        asked = _taken_as_asked(people)
        people = [test for test in people if test not in asked]
    if question.period and terms_in(*asked):
        asked = _dated(asked, question.period)
    elif question.period:
        people = _dated(people, question.period)
    if "also" in question.options and not any(map(_is_circumstance, people)):  # "also had" gives no order
        asked = [each_term(test, _unordered) for test in asked]
    if not present:
        anchors = _anchors(people, asked)
        frame = _in_the_past(anchors + people, asked, question.period)
        return replace(frame, implied=(*frame.implied, *frame.people[: len(anchors)])) if affirmed(*asked) else frame
    people, asked = ([on_a_day(_tied(test, people + asked), "now") for test in tests] for tests in (people, asked))
    return Frame(people, asked, True)


def _taken_as_asked(people: list[Test]) -> list[Test]:
    """Where nothing is asked in so many words, it is what happened to the people."""
    happened = [test for test in people if affirmed(test) and not all(map(is_state, terms_in(test)))]
    happened = [test for test in happened if not _is_prior(test)]
    events = [test for test in people if any(one.course in ("acute", "landmark", "done") for one in affirmed(test))]
    return happened or events[-1:] or [test for test in people if terms_in(test)]


def _unordered(term: Term) -> Term:
    return replace(term, when="lifetime") if term.when == "ever" else term


def _dated(tests: list[Test], period: Dates) -> list[Test]:
    def dated(term: Term) -> Term:
        background = len(terms_in(*tests)) > 1 and (term.when == "prior" or (period.back and timing.has_it(term)))
        return term if term.dates or term.when == "lifetime" or background else replace(term, dates=period)

    return [each_term(test, dated) for test in tests]


def _is_prior(test: Test) -> bool:
    return all(term.when == "prior" and not term.dates and not term.tie for term in terms_in(test))


def _anchors(people: list[Test], asked: list[Test]) -> list[Test]:
    """Those who "had X after Y" are taken from those with Y."""
    terms = terms_in(*asked)
    named = [anchor for term in terms for anchor in anchor_of(term.tie)]
    named += [term.replaces for term in terms if term.replaces]
    named += [
        replace(one, change="", dates=None, tie=None) for one in terms if (one.change, one.table) == ("stop", "drug")
    ]
    new = [one for one in named if alternatives(one) and not overlap(alternatives(one), affirmed(*people))]
    return [with_terms(one, when="lifetime") for one in new[:1]]


def _tied(test: Test, tests: list[Test]) -> Test:
    def tied(term: Term) -> Term:
        if not affirmed(test) and term.tie and term.when in ("state", "ever") and term.course == "lasting":
            term = replace(term, counted="records")  # "no heart failure afterwards" allows no repeat of an old record
        return ties.with_tie(term, [one for one in tests if one != test])

    return each_term(test, tied)


def _in_the_past(people: list[Test], asked: list[Test], period: Dates | None) -> Frame:
    """In "patients on warfarin who had a bleed", the circumstance (warfarin) must hold at the event (the bleed)."""
    dates = {term.dates for term in terms_in(*asked)} - {None}
    period = period or (dates.pop() if len(dates) == 1 else None)
    asked = [each_term(test, lambda term: _ordered(term, people)) for test in asked]
    tests = people + asked
    events = list(filter(_is_occasion, asked))
    spared = [] if events else list(filter(_is_spared, asked))
    events = events or spared or _occasion_among(people, asked)
    circumstances = [test for test in tests if events and test not in events and _is_circumstance(test)]
    events = [test for test in tests if circumstances and test in events]

    ordered = [term for test in events for term in terms_in(test) if term.tie and term.tie.how == "before"]
    if ordered and any(test in asked for test in circumstances):
        raise two_readings(f"{names(terms_in(*circumstances))} at {names(ordered)}", "at the later event")

    def at_event(event: Test) -> Test:
        held = combine("all", circumstances)
        held = each_term(held, lambda term: replace(term, dates=None) if term.dates == period else term)
        once = event in people and terms_in(event)[0].course == "lasting"

        def holding(term: Term) -> Term:
            dates = term.dates or (period if event in people else None)
            return ties.while_true(replace(term, when="ever", earliest=once, dates=dates), held)

        return _placed(each_term(_tied(event, tests), holding), None)

    who = [(test, _placed(_tied(test, tests), period)) for test in people]
    what = [(test, _placed(_tied(test, tests), None)) for test in asked]
    implied = tuple(placed for test, placed in who if test in events or (test in circumstances and not spared))
    rest = [placed for test, placed in what if test not in events + circumstances]
    return Frame([placed for _, placed in who], [*map(at_event, events), *rest], False, period, implied)


def _is_occasion(test: Test) -> bool:
    return _is_event(test) and not _is_circumstance(test)


def _is_spared(test: Test) -> bool:
    """Whether it is an illness that did not happen: "had no bleed"."""
    denied = isinstance(test, Logic) and test.op == "not" and timing.is_episode(test.parts[0])
    return denied and terms_in(test)[0].table == "condition"


def _occasion_among(people: list[Test], asked: list[Test]) -> list[Test]:
    """When a circumstance that is asked about must hold: "of those with a stroke, how many were on aspirin?"."""
    if not any(map(_is_circumstance, asked)):
        return []
    circumstances = list(filter(_is_circumstance, people + asked))
    events = list(filter(_is_occasion, people + asked))
    results = [test for test in circumstances if alternatives(test) and terms_in(test)[0].result]
    others = [test for test in people if alternatives(test) and test not in circumstances]
    return events[-1:] or results[:1] or (others[:1] if any(map(_is_prior, circumstances)) else [])


def _is_circumstance(test: Test) -> bool:
    """What can hold at the time of an event: being on a drug, a result, or a history."""
    terms = terms_in(test)
    at_the_time = all(
        is_on(replace(term, dates=None)) or (is_state(term) and term.result and term.times == 1) for term in terms
    )
    return bool(terms) and (at_the_time or _is_prior(test))


def _is_event(test: Test) -> bool:
    terms = alternatives(test)
    return bool(terms) and all(
        (term.course != "lasting" or not is_state(replace(term, dates=None)))
        and term.when != "lifetime"
        and not term.latest
        for term in terms
    )


def _ordered(term: Term, people: list[Test]) -> Term:
    """Gives what is asked the order that the words imply: it follows a treatment, and care follows an acute illness."""
    if term.tie or term.when in ("prior", "lifetime") or is_on(replace(term, dates=None)) or term.change:
        return term
    options = [terms for terms in options_in(people) if terms[0].when not in ("prior", "lifetime")]
    options = [terms for terms in options if not overlap(terms, [term]) or term.table == "visit"]
    started = [terms for terms in options if terms[0].new or _was_treated(terms[0])]
    episodes = [terms for terms in options if timing.is_episode(combine("any", terms))]
    acute = [terms for terms in episodes if terms[0].course != "landmark"]
    if pregnant := [terms[0] for terms in options if terms[0].meaning.key == timing.PREGNANCY]:
        return replace(term, tie=Tie("while", anchor=pregnant[0])) if term.course != "lasting" else term
    if (
        term.table == "visit"
        and len(acute) == 1
        and acute[0][0].table == "visit"
        and not (term.dates or term.times > 1)
    ):
        raise two_readings("straight after it", "at any time", "{} within 1 day", "{} at any time")
    if term.when == "later" and options and not any(is_on(terms[0]) for terms in options):
        return replace(term, tie=Tie("after"))
    if acute and term.table == "death" and not term.dates:
        raise two_readings("soon after it", "at any time", "{} within 30 days", "{} at any time")
    care, during = term.table in (*GIVEN, "visit"), len(acute) == 1 and acute[0][0].table == "visit"
    if len(acute) == 1 and (care or term.course == "acute") and not (during and term.table == "visit"):
        tie = Tie("while") if during else Tie("with", timing.CARE_DAYS)
        return replace(term, tie=replace(tie, anchor=combine("any", acute[0])))
    if len(episodes) == 1 and care and not (acute or term.dates):
        return replace(term, tie=Tie("with", anchor=combine("any", episodes[0])))
    if len(started) == 1 and (term.course != "lasting" or term.new) and term.table != "death":
        if term.when == "ever" and not term.dates and (term.result or term.meaning.is_indication):
            ways = (f"{{}} in the 30 days {way} {ties.start_of(started[0])}" for way in ("before", "after"))
            raise two_readings(f"before {names(started[0])}", "after it", *ways)
        return replace(term, tie=Tie("after", anchor=combine("any", started[0])))
    if len(started) == 1 and started[0][0].new and term.course == "lasting" and is_state(term):
        return replace(term, when="prior")  # "of those who started X, how many had Y?"
    return replace(term, new=True) if term.when == "later" and term.course == "lasting" else term


def _was_treated(term: Term) -> bool:
    return term.table in ("drug", "procedure") and term.when == "ever"


def _placed(test: Test, period: Dates | None) -> Test:
    """Terms take their own dates. Those that describe the people hold in the `period`, or by its end."""

    def placed(term: Term) -> Test:
        if term.lasted:
            if term.table not in ("drug", "visit"):
                raise Unclear(f"Could not tell when {said(term)} had lasted so long.", "Ask in the present tense.")
            timed = f"{term.timed} for at least {spoken(term.lasted)}".strip()
            term = replace(term, in_courses=term.table == "drug", timed=timed)
        if term.when == "recent":
            return on_a_day(term, "now")
        if term.dates:
            return timing.in_period(term, term.dates)
        if period and is_state(term) and (term.course in ("taken", "acute") or term.result):
            return timing.in_period(term, period)
        if period and period.end and not (period.back or period.others) and term.when != "lifetime":
            term = replace(term, dates=Dates(f"by {period.end}", None, period.end))
        return replace(term, when="ever") if is_on(term) or term.course == "taken" else term

    return each_term(test, placed)
