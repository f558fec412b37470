"""What a question implies without saying it. Each step gives the question with that spelt out."""

from dataclasses import replace

from fedcli.grammar import timing
from fedcli.grammar.dates import past, spoken
from fedcli.grammar.lexicon import GIVEN
from fedcli.grammar.logic import affirmed, alternatives, anchor_of, combine, each_term_of, terms_in, with_terms
from fedcli.grammar.pieces import Unclear, two_readings
from fedcli.grammar.syntax import OF_STAYS, Question, Term, Test, Tie
from fedcli.grammar.tense import is_present
from fedcli.grammar.terms import defined


def spelt_out(question: Question) -> Question:
    for step in (_order, _operations, _diagnoses, _stay, _care, _overlap, _windows, _kind):
        question = step(question)
    return question


def _asking(question: Question, tests: list[Test]) -> Question:
    """Only these are asked, and the rest describes the people."""
    return replace(question, people=[test for test in question.tests if test not in tests], asked=tests)


def _order(question: Question) -> Question:
    """What comes last is what is asked: "started X and got Y", "X and then Y", "admitted and readmitted"."""
    later = [test for test in question.tests if any(one.when == "later" for one in terms_in(test))]
    if len([test for test in later if not terms_in(test)[0].tie]) > 1:
        raise Unclear("Could not place three events in order.", "Ask about two, or write a spec with a `sequence`.")
    if later and question.kind in ("count", "share", "rate", "incidence", "risk"):
        return each_term_of(_asking(question, later), _as_taken)
    if stays := [test for test in question.people if any(one.change in OF_STAYS for one in terms_in(test))]:
        return _asking(question, stays) if question.kind == "count" and not question.asked else question
    first, *rest = (alternatives(test) for test in question.asked or [combine("all", [])])
    started = first and first[0].new and first[0].table == "drug"
    if started and any(one and one[0].table != "drug" and one[0].when != "state" for one in rest):
        return _asking(question, question.asked[1:])
    return question


def _as_taken(term: Term) -> Term:
    return replace(term, when="ever") if (term.course, term.when) == ("taken", "state") else term


def _operations(question: Question) -> Question:
    """Those "undergoing surgery" have had it, where those "undergoing dialysis" are on it."""

    def done(term: Term) -> Term:
        once = (term.when, term.table) == ("now", "procedure") and not term.meaning.ongoing
        return replace(term, when="ever") if once else term

    return each_term_of(question, done)


def _diagnoses(question: Question) -> Question:
    """A lasting illness is diagnosed once. With no time given, those who are "diagnosed with" it have it."""
    timed = question.period or question.calendar

    def diagnosed(term: Term) -> Term:
        if term.course != "lasting" or term.counted == "records" or term.times > 1:
            return term
        if term.when == "recorded" and (term.dates or term.tie or (timed and term in affirmed(*question.about))):
            return replace(term, first=not term.new)
        has_it = term.when in ("recorded", "ever") and not (term.dates or term.tie or timed)
        return replace(term, when="state") if has_it and question.tense not in ("past", "perfect") else term

    return each_term_of(question, diagnosed)


def _stay(question: Question) -> Question:
    """Patients with pneumonia who were admitted, were admitted for it."""
    tests = question.tests if len(question.asked) > 1 else question.people
    stays = [test for test in tests if isinstance(test, Term) and test.table == "visit" and test.meaning.concepts]
    stays = [stay for stay in stays if not (stay.including or stay.tie or stay.times > 1 or stay.change in OF_STAYS)]
    reasons = [test for test in question.people if timing.is_episode(test) and terms_in(test)[0].table == "condition"]
    if len(stays) != 1 or len(reasons) != 1 or any(term.tie or term.dates for term in terms_in(*reasons)):
        return question
    question = replace(question, people=[test for test in question.people if test not in reasons])
    reason = with_terms(reasons[0], when="state", counted="")
    question = each_term_of(question, lambda term: replace(term, including=reason) if term == stays[0] else term)
    asked = [test for test in question.asked if test != replace(stays[0], including=reason)]
    return _asking(question, asked) if asked else question


def _care(question: Question) -> Question:
    """Both "CT for headache" and "mean age in pneumonia" are about each episode, and not about the past 90 days."""
    acute = any(timing.is_episode(test) and terms_in(test)[0].course == "acute" for test in question.people)
    care = [term for term in terms_in(*question.asked) if term.table in GIVEN and term.when == "state"]
    passing = any(term.course == "acute" for term in affirmed(*question.asked))
    if passing and "also" in question.options and any(map(timing.is_episode, question.people)):
        return replace(question, asked=[with_terms(test, when="ever") for test in question.asked], tense="past")
    tests = [test for test in question.people if terms_in(test) and all(map(_is_done_once, terms_in(test)))]
    if acute and question.kind == "count" and tests and not question.asked:  # "UTI, no urine culture"
        return replace(_asking(question, tests), asked=[with_terms(test, when="ever") for test in tests], tense="past")
    if not acute or question.period or "now" in question.options:
        return question
    if question.kind in ("mean", "table"):
        return replace(question, tense="past")
    if question.kind in ("share", "rate") and care and not any(term.dates for term in care):
        asked = [with_terms(test, when="ever") for test in question.asked]
        return replace(question, asked=asked, tense="past")
    return question


def _is_done_once(term: Term) -> bool:
    done = term.course == "done" and term.table in GIVEN
    return done and timing.is_state(term) and not (term.result or timing.is_on(term))


def _overlap(question: Question) -> Question:
    """Two drugs are taken "at the same time" if either is supplied during a course of the other."""
    if len(question.asked) == 2 and all(term.tie and term.tie.how == "around" for term in terms_in(*question.asked)):
        one, other = question.asked  # "within 30 days of each other"
        return replace(question, people=[*question.people, with_terms(one, tie=None, when="lifetime")], asked=[other])
    if "together" not in question.options or (question.tense == "present" and is_present(question)):
        return question
    drugs = [test for test in question.tests if {term.course for term in alternatives(test)} == {"taken"}]
    if len(drugs) != 2 or any(term.tie or term.new or term.lasted for term in terms_in(*drugs)):
        raise Unclear("Could not tell what is at the same time.", "Write 'X while on Y', or 'X within 7 days of Y'.")
    dates = next((term.dates for term in terms_in(*drugs) if term.dates), None)
    during = [
        with_terms(one, when="ever", dates=dates, tie=Tie("while", anchor=with_terms(other, dates=None)))
        for one, other in (drugs, drugs[::-1])
    ]
    people = [with_terms(one, when="lifetime") if one in drugs else one for one in question.people if one != drugs[1]]
    asked = [test for test in question.asked if test not in drugs]
    return replace(question, people=people, asked=[*asked, combine("any", during)])


def _windows(question: Question) -> Question:
    """A bare "within 2 years" follows an event if there is one, and may else mean the past 2 years."""
    ahead = question.kind not in ("count", "records", "share", "prevalence") or any(
        not timing.is_state(term) or term.course not in ("lasting", "taken") for term in affirmed(*question.people)
    )

    def placed(term: Term) -> Term:
        tie, asked = term.tie, term in terms_in(*question.asked)
        if not (tie and tie.how == "within" and tie.days and not (tie.anchor or tie.tables)):
            return term
        days = spoken(tie.days)
        lately = [(tie.span, f"in the past {days}")]
        if term.times > 1:
            raise two_readings(f"in the past {days}", f"in any {days}", lately)
        if asked and (ahead or term.when == "later" or term.change or term.table == "death"):
            return replace(term, tie=replace(tie, how="after"))
        if question.tense != "past" or term not in affirmed(*question.about):
            return replace(term, tie=None, dates=past(tie.days))
        since = ([(tie.span, f"within {days} of {start}")] for start in ("diagnosis", "starting"))
        raise two_readings(f"in the past {days}", f"within {days} of an event", lately, *since)

    return each_term_of(question, placed)


def _kind(question: Question) -> Question:
    """With a window after an event, a count, a share or a rate is a risk."""
    kind, cases = question.kind, question.cases
    if not cases or kind in ("compare", "top", "mean"):
        return replace(question, kind="share" if kind == "rate" else kind)
    case, tie = cases[0], cases[0].tie
    if case.change == "in_hospital" and kind in ("count", "records"):
        stay = Tie("while", anchor=Term(defined("inpatient_visit")))
        return replace(question, asked=[replace(case, change="", tie=stay.joined(tie))])
    if case.change in OF_STAYS or (case.change and kind == "rate") or _looks_ahead(question, case):
        return replace(question, kind="risk")
    if kind not in ("rate", "incidence"):
        return question
    events = affirmed(*question.people, *anchor_of(tie))
    if kind == "rate" and case.table == "death" and any(term.course in ("acute", "done") for term in events):
        return replace(question, kind="risk")
    episode = not tie and any(map(timing.is_episode, question.people))
    acute = episode and any(term.course != "landmark" for term in events if timing.is_episode(term))
    if acute and "pace" not in question.options and case.course in ("acute", "taken", "done") and case.table != "death":
        return replace(question, kind="share", tense="past")  # "AKI rate in sepsis"
    if kind == "rate" and case.table in GIVEN and not (tie and case.result):
        return replace(question, kind="share")
    asked = [with_terms(question.asked[0], tie=Tie("after"))] if episode else question.asked
    return replace(question, kind="incidence", asked=asked)


def _looks_ahead(question: Question, case: Term) -> bool:
    """A count of those with "X within 30 days of a visit" takes any visit, where a risk takes each person's first."""
    tie = case.tie
    if not (tie and tie.days) or tie.how in ("before", "around") or case.times > 1 or "pace" in question.options:
        return False
    anchors = terms_in(tie.anchor) if tie.anchor else []
    recurs = any(
        not term.is_first and (term.table == "visit" or term.course == "acute" or term.counted == "records")
        for term in anchors
    )
    return bool(anchors or not tie.anchor) and not (recurs and question.kind in ("count", "records"))
