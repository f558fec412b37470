"""Who is counted: the living as they are now, or anyone to whom something has happened."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from fedcli.grammar import timing
from fedcli.grammar.dates import spoken
from fedcli.grammar.draft import Data, Draft
from fedcli.grammar.lexicon import GIVEN
from fedcli.grammar.logic import affirmed, alternatives, combine, each_term, has_trait, terms_in
from fedcli.grammar.pieces import Unclear, two_readings
from fedcli.grammar.sentences import names, population, said
from fedcli.grammar.syntax import Dates, Logic, Question, Term, Test, Tie, Trait
from fedcli.grammar.terms import ANY_VISIT
from fedcli.grammar.timing import is_on, is_state, on_a_day
from specs.language.model import CALENDAR, EVERYONE


@dataclass
class Frame:
    """A question's tests, each placed in time."""

    people: list[Test]
    asked: list[Test]
    present: bool
    period: Dates | None = None
    implied: tuple[Test, ...] = ()  # those of `people` that `asked` already holds, at its event


def frame_of(question: Question) -> Frame:
    present = timing.is_present(question)
    people, asked = list(question.people), list(question.asked)
    if not asked and not present:
        happened = [test for test in people if affirmed(test) and not all(map(is_state, terms_in(test)))]
        events = [
            test for test in people if any(term.course in ("acute", "landmark", "done") for term in affirmed(test))
        ]
        asked = (
            [test for test in happened if not _is_prior(test)]
            or events[-1:]
            or [one for one in people if terms_in(one)]
        )
        people = [test for test in people if test not in asked]
    if question.period:
        dated = asked if terms_in(*asked) else people
        dated[:] = [each_term(test, lambda term: _dated(term, question.period, dated)) for test in dated]
    if "also" in question.options:  # "also had" gives no order
        asked = (
            [
                each_term(test, lambda term: replace(term, when="lifetime") if term.when == "ever" else term)
                for test in asked
            ]
            if not any(map(_is_circumstance, people))
            else asked
        )
    if not present:
        anchors = _anchors(people, asked)
        frame = _in_the_past(anchors + people, asked, question.period)
        return replace(frame, implied=(*frame.implied, *frame.people[: len(anchors) * bool(affirmed(*asked))]))
    people, asked = ([on_a_day(_tied(test, people + asked), "now") for test in tests] for tests in (people, asked))
    return Frame(people, asked, True)


def _dated(term: Term, period: Dates | None, tests: list[Test]) -> Term:
    beside = len(terms_in(*tests)) > 1 and (term.when == "prior" or (period and period.back and timing.has_it(term)))
    return term if term.dates or term.when == "lifetime" or beside else replace(term, dates=period)


def _is_prior(test: Test) -> bool:
    return all(term.when == "prior" and not term.dates and not term.tie for term in terms_in(test))


def _anchors(people: list[Test], asked: list[Test]) -> list[Test]:
    """Those who "had X after Y" are taken from those with Y."""
    named = [term.tie.anchor for term in terms_in(*asked) if term.tie and term.tie.anchor] + [
        term.replaces for term in terms_in(*asked) if term.replaces
    ]
    named += [
        replace(term, change="", dates=None, tie=None)
        for term in terms_in(*asked)
        if term.change == "stop" and term.table == "drug"
    ]
    new = [one for one in named if alternatives(one) and not timing.overlap(alternatives(one), affirmed(*people))]
    return [each_term(one, lambda term: replace(term, when="lifetime")) for one in new[:1]]


def _tied(test: Test, tests: list[Test]) -> Test:
    if not affirmed(test):  # "no heart failure afterwards" allows no repeat of an old diagnosis either
        test = each_term(
            test,
            lambda term: (
                replace(term, counted="records")
                if term.tie and term.when in ("state", "ever") and term.course == "lasting"
                else term
            ),
        )
    return each_term(test, lambda term: timing.with_tie(term, [one for one in tests if one != test]))


def _in_the_past(people: list[Test], asked: list[Test], period: Dates | None) -> Frame:
    dates = {term.dates for term in terms_in(*asked)} - {None}
    period = period or (dates.pop() if len(dates) == 1 else None)
    asked = [each_term(test, lambda term: _ordered(term, people)) for test in asked]
    states = [test for test in people + asked if _is_circumstance(test)]
    events = [test for test in asked if _is_event(test) and test not in states]
    spared = [
        test for test in asked if isinstance(test, Logic) and test.op == "not" and timing.is_episode(test.parts[0])
    ]
    spared = [
        test for test in spared if terms_in(test)[0].table == "condition" and not events
    ]  # "had no bleed" while on it
    events += spared
    if not events and any(test in states for test in asked):  # "were on aspirin" at the stroke
        events = [test for test in people + asked if _is_event(test) and test not in states][-1:]
        events = events or [test for test in states if alternatives(test) and terms_in(test)[0].result][:1]
        events = (
            events
            or [one for one in people if alternatives(one) and one not in states and any(map(_is_prior, states))][:1]
        )
    states = [test for test in states if test not in events and events]
    timed = {}
    for n, test in enumerate(people + asked):
        placed = _tied(test, people + asked)
        if test in events and states:
            once = test in people and terms_in(test)[0].course == "lasting"
            bare = each_term(
                combine("all", states), lambda term: replace(term, dates=None) if term.dates == period else term
            )
            at = each_term(
                placed,
                lambda term: timing.while_true(
                    replace(term, when="ever", earliest=once, dates=term.dates or (period if test in people else None)),
                    bare,
                ),
            )  # noqa: B023
            timed[-n - 1] = _placed(at, None)
        timed[n] = _placed(placed, period if n < len(people) else None)
    held = [timed[n] for n, test in enumerate(people) if (test in states and not spared) or -n - 1 in timed]
    now_asked = [timed[n] for n in timed if n < 0]
    now_asked += [timed[n] for n, test in enumerate(asked, len(people)) if test not in states and -n - 1 not in timed]
    return Frame([timed[n] for n in range(len(people))], now_asked, False, period, tuple(held))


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
    options = [terms for terms in map(alternatives, people) if terms and terms[0].when not in ("prior", "lifetime")]
    options = [terms for terms in options if not timing.overlap(terms, [term]) or term.table == "visit"]
    started = [
        terms
        for terms in options
        if terms[0].new or (terms[0].table in ("drug", "procedure") and terms[0].when == "ever")
    ]
    episodes = [terms for terms in options if timing.is_episode(combine("any", terms))]
    acute = [terms for terms in episodes if terms[0].course != "landmark"]
    if pregnant := [terms[0] for terms in options if terms[0].meaning.key == timing.PREGNANCY]:
        return replace(term, tie=Tie("while", anchor=pregnant[0])) if term.course != "lasting" else term
    if term.when == "later" and options and not any(is_on(terms[0]) for terms in options):
        return replace(term, tie=Tie("after"))
    if acute and term.table == "death" and not term.dates:
        raise two_readings("soon after it", "at any time", "{} within 30 days", "{} at any time")
    care, during = term.table in (*GIVEN, "visit"), len(acute) == 1 and acute[0][0].table == "visit"
    if len(acute) == 1 and (care or term.course == "acute") and not (during and term.table == "visit"):
        return replace(
            term, tie=Tie("while" if during else "with", None if during else timing.CARE_DAYS, combine("any", acute[0]))
        )
    if len(episodes) == 1 and care and not (acute or term.dates):
        return replace(term, tie=Tie("with", anchor=combine("any", episodes[0])))
    if len(started) == 1 and (term.course != "lasting" or term.new) and term.table != "death":
        if term.when == "ever" and not term.dates and (term.result or term.meaning.is_indication):
            ways = (
                f"{{}} in the 30 days {way} {'starting ' * (started[0][0].table == 'drug')}{names(started[0])}"
                for way in ("before", "after")
            )
            raise two_readings(f"before {names(started[0])}", "after it", *ways)
        return replace(term, tie=Tie("after", anchor=combine("any", started[0])))
    if len(started) == 1 and started[0][0].new and term.course == "lasting" and is_state(term):
        return replace(term, when="prior")  # "of those who started X, how many had Y?"
    return replace(term, new=True) if term.when == "later" and term.course == "lasting" else term


def _placed(test: Test, period: Dates | None) -> Test:
    """Terms take their own dates. Those that describe the people hold in the `period`, or by its end."""

    def placed(term: Term) -> Term:
        if term.lasted:
            if term.table not in ("drug", "visit"):
                raise Unclear(f"Could not tell when {said(term)} had lasted so long.", "Ask in the present tense.")
            term = replace(
                term, in_courses=term.table == "drug", timed=f"{term.timed} for at least {spoken(term.lasted)}".strip()
            )
        if term.when == "recent":
            return on_a_day(term, "now")
        if term.dates:
            return timing.in_period(term, term.dates)
        if period and is_state(term) and (term.course in ("taken", "acute") or term.result):
            return timing.in_period(term, period)
        by_end = period and period.end and not (period.back or period.others) and term.when != "lifetime"
        term = replace(term, dates=Dates(f"by {period.end}", None, period.end)) if period and by_end else term
        return replace(term, when="ever") if is_on(term) or term.course == "taken" else term

    return each_term(test, placed)


def cohort_of(draft: Draft, frame: Frame, tests: Sequence[Test], by: Sequence[str] = ()) -> Data:
    """The persons who pass the tests, with a name that says so. Each enters at the record that the tests are about."""
    tests = sorted(tests, key=said)
    name = {"name": population(tests, frame.present)}
    if frame.present:
        windows = [term.dates.back for term in terms_in(*frame.people, *frame.asked) if term.dates and term.dates.back]
        unseen = [
            term.dates.back for term in terms_in(*tests, *frame.asked) if term.dates and term.meaning.key == ANY_VISIT
        ]
        unseen *= not any(term.meaning.key == ANY_VISIT for term in affirmed(*tests, *frame.asked))
        days = max(unseen) + timing.ACTIVE_DAYS if unseen else min([timing.ACTIVE_DAYS, *windows])
        draft.choose(
            f"The present tense is about the living who were observed in the last {days} days of their site's data. "
            "For everyone, use the past tense or give dates."
        )
        return draft.cohort({"date": "data_end", "within": days}, tests) | name
    calendar = next((unit for unit in by if unit in CALENDAR), None)
    entry = _entry(
        [test for test in sorted(frame.asked, key=said) if test in tests] + tests,
        bool(calendar) or "age" in by or has_trait("age", *tests),
    )
    unrecorded = frame.period and not calendar and not any(term.dates and term.dates.start for term in affirmed(*tests))
    if unrecorded and any(term.meaning.key == ANY_VISIT for term in terms_in(*tests)):
        raise Unclear("Could not tell who could have been seen in that time.", "Write 'not seen in the past 2 years'.")
    if not entry or unrecorded:  # then only being observed places a person in the period
        if calendar:
            raise Unclear(
                f"Could not tell which records 'by {calendar}' applies to.", "Ask 'How many patients had X, by year?'"
            )
        check_ages_followed(tests)
        draft.period = frame.period
        return draft.cohort(EVERYONE, tests) | name
    if has_trait("age", *tests) or "age" in by:
        draft.choose(f"Age is taken at the record of {names(entry)}.")
    if calendar:
        draft.choose(f"A person counts in each {calendar} in which a record of {names(entry)} starts.")
        entry = [replace(term, reaching=False) for term in timing.single_records(entry, f"'by {calendar}'")]
        tests = [test for test in tests if not timing.same_events(alternatives(test), entry)]
    rest = [test for test in tests if alternatives(test) != entry]
    if calendar or has_trait("age", *tests):  # an illness that began later was not theirs in that year, or at that age
        rest = [
            each_term(test, lambda one: replace(one, days=(None, 0)) if timing.has_it(one) else one) for test in rest
        ]
    elif len(affirmed(*rest)) and not any(term.timed for term in terms_in(*tests)):
        draft.choose("The records may be in any order, and years apart; write 'after' or 'while' to tie them.")
    return draft.cohort(draft.records(entry), rest) | name | ({"pick": "all"} if calendar else {})


def _entry(tests: Sequence[Test], needed: bool) -> list[Term]:
    """A record that began before the period, or a death after observation, is an entry only where one is `needed`."""
    options = [
        terms for terms in map(alternatives, tests) if terms and not any(one.times > 1 or one.latest for one in terms)
    ]
    carried = [
        terms
        for terms in options
        if any(
            one.timed and one.dates and (one.reaching or not one.dates.start) and one.course != "done" for one in terms
        )
    ]
    if carried and carried[0] is options[0]:
        return []
    return next((terms for terms in options if needed or terms[0].table != "death"), [])


def check_ages_followed(tests: Sequence[Test]) -> None:
    """Refuses an age test other than a plain range, since a population would be tested on its first day alone."""
    for test in tests:
        if has_trait("age", test) and not isinstance(test, Trait):
            raise Unclear(f"Could not place '{said(test)}' here.", "Ask for one range of ages, or 'by age'.")
