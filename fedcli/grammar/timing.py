"""What "have", "on" and "had" mean in time. Questions and criteria share these rules, so a wording has one meaning."""

from dataclasses import replace
from typing import Literal

from fedcli.grammar.dates import past, spoken
from fedcli.grammar.logic import alternatives, each_term
from fedcli.grammar.pieces import Unclear
from fedcli.grammar.sentences import said
from fedcli.grammar.syntax import Dates, Term, Test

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
    happens = term.is_first or term.change or term.tie
    return (term.when in ("state", "now", "active") or lasting) and not happens


def has_it(term: Term) -> bool:
    """Whether it is a lasting illness that describes the people, as in "diabetics"."""
    return term.course == "lasting" and term.when == "state" and not term.is_first


def is_on(term: Term) -> bool:
    """Whether it is a treatment that goes on: "on warfarin", "undergoing dialysis"."""
    ongoing = term.course == "taken" or term.meaning.ongoing or (term.when, term.table) == ("now", "procedure")
    return ongoing and is_state(term) and not term.dates


def is_episode(test: Test) -> bool:
    """Whether it is an acute illness or a visit that the question is set in, as against a history of one."""
    terms = alternatives(test)
    return bool(terms) and all(
        (term.course in ("acute", "landmark") or term.table == "visit")
        and term.when not in ("prior", "lifetime")
        and term.meaning.key != PREGNANCY
        for term in terms
    )


def _reaches(term: Term) -> bool:
    """Whether a record that began before a period counts in it, for which its end must be reliable."""
    has_end = term.course == "taken" or term.meaning.key == PREGNANCY
    return has_end and term.times == 1 and not (term.is_first or term.change) and term.counted != "records"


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
        problem = "Could not place a death before the event that the time counts from."
        raise Unclear(problem, "Make death what is asked.")
    if term.tie:
        raise Unclear(f"Could not place the order of {said(term)} beside another event.", "Ask about two events.")
    if term.meaning.key == "smoking" and term.when in ("state", "now"):  # those who stopped keep their old records
        term = replace(term, when="active")
    if term.lasted and term.table != "visit":
        return _lasting(term, day)
    if term.dates and term.dates.back:
        return _lately(term, term.dates.back, day, term.dates.said)
    if term.dates:
        return replace(in_period(term, term.dates), days=(None, 0))
    if term.table == "visit" and term.counted == "persons" and day == "event":  # "in inpatients"
        return replace(term, days=(None, 0), ends=(0, None))
    if term.when == "recent" or (term.when == "active" and term.course in ("lasting", "landmark")):
        days = ACTIVE_DAYS if term.course == "lasting" else RECENT_DAYS
        return _lately(term, days, day, f"in the past {spoken(days)}")
    if is_state(term) and term.result and term.times == 1:
        return replace(term, latest=True, days=(1 - RESULT_DAYS, 0))
    if is_on(term) and day == "event" and term.table == "drug":
        return replace(term, in_courses=True, days=(None, -1), ends=(0, None))
    if is_on(term):
        return _lately(replace(term, counted=""), RECENT_DAYS, day, "" if day == "event" else "now")
    passes = term.course == "acute" or (term.when != "state" and term.course == "landmark")
    if is_state(term) and term.times == 1 and passes:
        return _lately(term, RECENT_DAYS, day, f"in the past {RECENT_DAYS} days")
    return replace(term, days=(None, -1 if term.when == "prior" and day == "event" else 0))


def _lately(term: Term, days: int, day: Day, words: str) -> Term:
    term = replace(term, dates=None, timed=_with(term.timed, words.replace("past 1 ", "past ")))
    reaching = _reaches(term)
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
    return replace(term, when="now", in_courses=True, days=(None, -term.lasted), ends=(ends, None), timed=timed)


def _with(*words: str) -> str:
    return " ".join(filter(None, words))


def carries_over(term: Term, dates: Dates) -> bool:
    """Someone who "had diabetes in 2022" may have been diagnosed long before."""
    return may_be_earlier(term) and bool(dates.start and dates.end) and not (dates.back or dates.others)


def may_be_earlier(term: Term) -> bool:
    """Whether it is a lasting illness that people have, whenever it was recorded."""
    of_records = term.is_first or term.given or term.times > 1 or term.counted == "records"
    return term.course == "lasting" and term.when in ("state", "now", "ever", "prior") and not of_records


def in_period(term: Term, dates: Dates) -> Term:
    if carries_over(term, dates) or (term.when == "prior" and not dates.back):
        by_end = Dates(f"by {dates.end}", None, dates.end) if dates.end else None
        return replace(term, dates=by_end, timed=_with(term.timed, dates.said))
    recorded = "recorded" if term.course == "lasting" and not (term.is_first or term.timed) else ""
    return replace(term, dates=dates, reaching=_reaches(term), timed=_with(term.timed, recorded, dates.said))


def same_events(some: list[Term], others: list[Term]) -> bool:
    return {(one.meaning, one.result) for one in some} == {(one.meaning, one.result) for one in others}
