"""What "have", "on" and "had" mean in time. Questions and criteria share these rules, so a wording has one meaning."""

from dataclasses import replace
from typing import Literal

from fedcli.grammar.dates import past, spoken
from fedcli.grammar.lexicon import GIVEN
from fedcli.grammar.logic import affirmed, alternatives, combine, each_term, has_trait, overlap, terms_in, with_terms
from fedcli.grammar.pieces import Unclear
from fedcli.grammar.sentences import names, predicate, said
from fedcli.grammar.syntax import Dates, Question, Term, Test, Tie, Trait

RECENT_DAYS = 90  # being on a drug, or having an acute illness
ACTIVE_DAYS = 365  # an "active" or "recent" lasting illness, and being a patient at all
RESULT_DAYS = 730  # how old a latest result may be
CARE_DAYS = 30  # care that belongs to an acute illness
PREGNANCY = "pregnancy"

# now: the end of a site's data; screening: a day in a study that stands for now; event: the day of another record
Day = Literal["now", "screening", "event"]


def is_state(term: Term) -> bool:
    """Whether it says how people are, and not what happened to them."""
    lasting = term.when in ("recorded", "ever") and term.course == "lasting" and not term.dates
    return (term.when in ("state", "now", "active") or lasting) and not (
        term.new or term.first or term.change or term.tie
    )


def has_it(term: Term) -> bool:
    """Whether it is a lasting illness that describes the people, as in "diabetics"."""
    return term.course == "lasting" and term.when == "state" and not (term.new or term.first)


def is_on(term: Term) -> bool:
    return (
        is_state(term)
        and not term.dates
        and (term.course == "taken" or term.meaning.ongoing or (term.when, term.table) == ("now", "procedure"))
    )


def is_episode(test: Test) -> bool:
    """Whether it is an acute illness or a visit that the question is set in, as against a history of one."""
    terms = alternatives(test)
    kinds = [term.course in ("acute", "landmark") or term.table == "visit" for term in terms]
    return (
        any(kinds)
        and all(kinds)
        and all(term.when not in ("prior", "lifetime") and term.meaning.key != PREGNANCY for term in terms)
    )


def _spans(term: Term) -> bool:
    """Whether a record's end can be relied on."""
    return (
        (term.course == "taken" or term.meaning.key == PREGNANCY)
        and not (term.new or term.first or term.change)
        and term.counted != "records"
    )


def on_a_day(test: Test, day: Day) -> Test:
    """The test as it holds on one day, which it never looks past."""
    return each_term(test, lambda term: _on_a_day(term, day))


def at_event(test: Test, event: Term) -> Test:
    """The test as it holds at a record. A drug may start with another drug, during a stay, or on leaving."""
    last = "end" if event.table == "visit" and not event.change else 0
    together = event.table in ("visit", "drug")
    held = on_a_day(test, "event")
    return each_term(
        held, lambda one: replace(one, days=(None, last)) if together and one.in_courses and not one.timed else one
    )


def _on_a_day(term: Term, day: Day) -> Term:
    if term.table == "death" and day == "event":
        raise Unclear(
            "Could not place a death before the event that the time counts from.", "Make death what is asked."
        )
    if term.lasted and term.table != "visit":
        return _lasting(term, day)
    if term.dates and term.dates.back:
        return _lately(term, term.dates.back, day, term.dates.said)
    if term.dates:
        return replace(in_period(term, term.dates), days=(None, 0))
    if term.when == "recent" or (term.when == "active" and term.course in ("lasting", "landmark")):
        days = ACTIVE_DAYS if term.course == "lasting" else RECENT_DAYS
        return _lately(term, days, day, f"in the past {spoken(days)}")
    if is_state(term) and term.result and term.times == 1:
        return replace(term, latest=True, days=(1 - RESULT_DAYS, 0))
    if is_on(term) and day == "event" and term.table == "drug":
        return replace(term, in_courses=True, days=(None, -1), ends=(0, None))
    if is_on(term):
        return _lately(replace(term, counted=""), RECENT_DAYS, day, "now" * (day != "event"))
    if (
        is_state(term)
        and term.times == 1
        and (term.course == "acute" or (term.when != "state" and term.course == "landmark"))
    ):
        return _lately(term, RECENT_DAYS, day, f"in the past {RECENT_DAYS} days")
    return replace(term, days=(None, -1 if term.when == "prior" and day == "event" else 0))


def _lately(term: Term, days: int, day: Day, words: str) -> Term:
    term = replace(term, dates=None, timed=_with(term.timed, words.replace("past 1 ", "past ")))
    reaching = _spans(term) and term.times == 1
    if day == "now":
        return replace(term, dates=past(days), reaching=reaching, days=(None, 0))
    return replace(term, days=(None, 0), ends=(1 - days, None)) if reaching else replace(term, days=(1 - days, 0))


def _lasting(term: Term, day: Day) -> Term:
    timed = f"for at least {spoken(term.lasted)}"
    if term.course == "lasting" and not term.dates:
        return replace(term, lasted=0, days=(None, -term.lasted), timed=timed)
    if term.course != "taken" or term.dates:
        raise Unclear(f"Could not tell how {said(term)} lasts {timed}.", "Leave the length of time out.")
    ends = 0 if day == "event" else 1 - RECENT_DAYS
    return replace(
        term, lasted=0, when="now", in_courses=True, days=(None, -term.lasted), ends=(ends, None), timed=timed
    )


def _with(*words: str) -> str:
    return " ".join(filter(None, words))


def carries_over(term: Term, dates: Dates) -> bool:
    """Someone who "had diabetes in 2022" may have been diagnosed long before."""
    plain = term.when in ("state", "now", "ever", "prior") and not (
        term.new or term.first or term.given or term.times > 1
    )
    return (
        term.course == "lasting"
        and plain
        and term.counted != "records"
        and bool(dates.start and dates.end)
        and not (dates.back or dates.others)
    )


def in_period(term: Term, dates: Dates) -> Term:
    if carries_over(term, dates) or (term.when == "prior" and not dates.back):
        return replace(
            term,
            dates=Dates(f"by {dates.end}", None, dates.end) if dates.end else None,
            timed=_with(term.timed, dates.said),
        )
    recorded = "recorded" * (term.course == "lasting" and not (term.new or term.first or term.timed))
    return replace(
        term, dates=dates, reaching=_spans(term) and term.times == 1, timed=_with(term.timed, recorded, dates.said)
    )


def is_present(question: Question) -> bool:
    """Whether a question is about the living, as they are now."""
    tests, about, period, tense = question.tests, question.about, question.period, question.tense
    terms = terms_in(*tests)
    if any(term.table == "death" for term in affirmed(*tests)) or (period and not period.back) or question.calendar:
        return False
    lasted = tense != "past" and any(term.lasted and term.table != "visit" for term in terms)
    if lasted or has_trait("alive", *tests) or any(term.when == "active" for term in terms_in(*question.asked)):
        return True
    if "now" in question.options:  # "had a stroke and are on a statin"
        return not any(term.tie for term in terms_in(*question.asked))
    if any(term.tie or term.first or term.change or term.when == "later" for term in terms_in(*about)):
        return False
    if not (tense or question.asked) and any(term.dates and term.dates.back for term in terms):
        if any(is_on(term) or term.result for term in terms):
            return True  # as a trial's criteria are: "MI in the past year, LDL over 100"
    if any(term.new for term in terms_in(*about)) or (
        tense != "present" and any(one.dates and not one.dates.back for one in terms)
    ):
        return False
    if windows := [term for term in terms_in(*about) if period or (term.dates and term.dates.back)]:
        # "Had an HbA1c in the past year" tells of today's patients, and "had a stroke" of anyone.
        routine = all(
            term.table in GIVEN or term.meaning.key == "outpatient_visit"
            for term in affirmed(*about)
            if term in windows and not (has_it(term) and windows[1:])
        )
        described = question.kind == "share" or len(tests) > 1 or not affirmed(*about)
        return routine and (described or tense == "present")
    if any(term.table == "visit" and term.times == 1 for term in affirmed(*tests) if not term.dates):
        return False
    if any(is_on(term) and term.when == "now" for term in terms) and not affirmed(*about[-1:]):
        if all(term.when == "lifetime" for term in terms_in(*about[-1:])):
            return True  # "on methotrexate, never had a biologic"
    if tense == "perfect":
        return not affirmed(*about) if any(map(is_on, terms)) else has_trait("age", *tests)
    happened = any(term.dates or term.when in ("ever", "recorded", "lifetime") for term in terms_in(*about[-1:]))
    return tense != "past" and not happened


def pointed_at(tie: Tie, tests: list[Test]) -> list[Term]:
    """The event that a tie names, or else the one that it points back at: "after diagnosis"."""
    options = [terms for terms in map(alternatives, tests) if terms and not any(one.table == "death" for one in terms)]
    if tie.anchor:
        events = alternatives(tie.anchor)
        if len(events) == 1 and events[0].table == "visit" and not events[0].including:
            return [_stay(events[0], options)]
        same = [
            terms
            for terms in options
            if same_events(terms, events) or (overlap(terms, events) and len(terms) == 1 and not events[0].result)
        ]
        options = [
            [replace(one, new=one.new or events[0].new, dates=one.dates or events[0].dates) for one in terms]
            for terms in same
        ] or [events]
    else:
        options = [terms for terms in options if all(term.table in (tie.tables or term.table) for term in terms)]
        ranks = (
            lambda one: one.new or one.first,
            lambda one: not is_state(one) and one.when != "prior",
            is_episode,
            is_on,
            lambda one: one.course != "lasting",
            lambda one: True,
        )
        options = next(filter(None, ([terms for terms in options if rank(terms[0])] for rank in ranks)), [])  # type: ignore[no-untyped-call]
    if len(options) != 1 or not options[0]:
        starts = [f"{{}} after {'starting ' * (terms[0].table == 'drug')}{names(terms)}" for terms in options if terms]
        raise Unclear("Could not tell which event the time counts from.", "Name it, as in 'after starting X'.", *starts)
    return single_records(options[0], "an order of events")


def _stay(visit: Term, options: list[list[Term]]) -> Term:
    """ "After discharge" is from the stay that the question names, or from one for the illness that it names."""
    stays = [terms[0] for terms in options if len(terms) == 1 and terms[0].meaning == visit.meaning]
    reasons = [terms for terms in options if all(one.table in ("condition", "procedure") for one in terms)]
    reasons = [terms for terms in reasons if terms[0].course != "lasting"] or reasons
    if stays:
        return replace(stays[0], change=visit.change, dates=stays[0].dates or visit.dates)
    if len(reasons) == 1 and (visit.change or reasons[0][0].course != "lasting"):
        including = combine("any", [Term(one.meaning) for one in reasons[0]])
        return replace(visit, including=including, dates=visit.dates or reasons[0][0].dates)
    return visit


def same_events(some: list[Term], others: list[Term]) -> bool:
    return {(one.meaning, one.result) for one in some} == {(one.meaning, one.result) for one in others}


def single_records(terms: list[Term], where: str) -> list[Term]:
    """Repeats and latest results describe a person over a span of time, and so have no day of their own."""
    if spanning := [term for term in terms if term.latest or term.times > 1 or term.lasted]:
        raise Unclear(f"Could not place {names(spanning)} in {where}: it has no day of its own.", "Ask for a count.")
    return terms


def is_response(cases: list[Term], events: list[Term]) -> bool:
    """Whether it is a treatment or test after a diagnosis or visit, and so often falls on that same day."""
    given = all(
        (term.table in GIVEN and not term.result) or (term.table == "visit" and events[0].table != "visit")
        for term in cases
    )
    return given and all(
        term.table in ("condition", "visit") or (term.table, cases[0].table) == ("procedure", "drug") for term in events
    )


def with_tie(term: Term, tests: list[Test]) -> Term:
    """Turns "before X", "after X" or "while on X" into what must hold at the record."""
    if not (tie := term.tie):
        return term
    onset = term.course == "lasting" and (term.when == "later" or tie.how == "after") and term.counted != "records"
    term = replace(term, first=term.first or (onset and not term.new and term.times == 1))
    term = replace(term, tie=None, when="ever" if term.when in ("state", "now", "later", "prior") else term.when)
    if isinstance(tie.anchor, Trait):
        return holding(term, tie.anchor, f"while {said(tie.anchor)}")
    if tie.how == "while" and tie.anchor and not any(one.table == "visit" for one in terms_in(tie.anchor)):
        return while_true(term, each_term(tie.anchor, lambda one: replace(one, when="now", new=False)))
    events = [
        in_period(replace(one, when="recorded"), one.dates) if one.dates else one for one in pointed_at(tie, tests)
    ]
    if tie.how in ("while", "at"):
        if events[0].table == "visit" and not (events[0].change and term.course == "taken"):
            return holding(
                term, with_terms(combine("any", events), days=(None, 0), ends=(0, None)), f"during {names(events)}"
            )
        if (term.course in ("taken", "lasting") or term.result) and len(events) == 1:
            event = replace(events[0], when="ever", earliest=events[0].course == "lasting")
            return while_true(event, replace(term, when="now"))
        raise Unclear(f"Could not place {said(term)} at {names(events)}.", "Write 'before' or 'within 30 days of'.")
    if (
        overlap([term], events)
        and not any(one.result or one.change for one in (term, *events))
        and term.table == "condition"
    ):
        raise Unclear(
            f"Could not tell a new {said(term)} from a repeated record of the first.", "A recurrence needs a spec."
        )
    span, same_day = tie.days, tie.how == "with" or term.table == "death" or is_response([term], events)
    far = f"at least {spoken(tie.least)} " if tie.least else f"within {spoken(span)} " if span else ""
    if tie.how == "around":
        days = (-(span or 0), span or 0)
        return holding(
            term,
            with_terms(combine("any", events), days=days, reaching=False),
            f"{far or 'on the day '}of {names(events)}",
        )
    words = f"{far}{'before' if tie.how == 'before' else 'after'}"
    days = (tie.least or 1, span) if tie.how == "before" else (span and -span, -(tie.least or (not same_day)))
    once = not span or (events[0].course in ("lasting", "taken") and events[0].counted != "records")
    anchors = [replace(one, days=days, earliest=once and not (one.first or one.new), reaching=False) for one in events]
    return holding(
        term,
        combine("any", anchors),
        f"{words} {'starting ' * (once and events[0].course == 'taken' and not events[0].change)}{names(events)}",
    )


def holding(term: Term, test: Test, words: str) -> Term:
    return term if test in term.given else replace(term, given=(*term.given, test), timed=_with(term.timed, words))


def while_true(term: Term, test: Test) -> Term:
    held = at_event(test, term)
    words = predicate(held, False)
    earlier = all(one.when == "prior" for one in terms_in(test))
    return holding(term, held, f"and before it {words}" if earlier else f"while they {words}".replace("they were ", ""))
