"""Chooses the design that answers a question, and refuses the parts that do not fit it."""

from dataclasses import replace

from fedcli.grammar import timing
from fedcli.grammar.comparisons import comparison
from fedcli.grammar.counts import count, records, share
from fedcli.grammar.dates import past, spoken
from fedcli.grammar.distributions import mean, table
from fedcli.grammar.draft import Data, Draft, one_age
from fedcli.grammar.logic import (
    affirmed,
    alternatives,
    combine,
    each_term,
    has_trait,
    is_op,
    operands,
    overlap,
    terms_in,
    with_terms,
)
from fedcli.grammar.pieces import Unclear, two_readings
from fedcli.grammar.risks import incidence, risk
from fedcli.grammar.sentences import names, said
from fedcli.grammar.slots import merged
from fedcli.grammar.syntax import Question, Term, Test, Tie, Trait
from fedcli.grammar.terms import defined
from fedcli.grammar.top_lists import top
from specs.language.model import CALENDAR

_DESIGNS = {
    "count": count, "records": records, "share": share, "prevalence": share, "incidence": incidence, "risk": risk,
    "compare": comparison, "top": top, "mean": mean, "table": table,
}  # fmt: skip
_OF_STAYS = ("readmission", "in_hospital")
_STANDARDS = ("europe2013", "us2000", "who2000")
_OF_COMPARISONS = {"on_treatment": "on treatment", "intention_to_treat": "intention to treat", "matched": "matched"}


def design_of(draft: Draft, question: Question) -> Data:
    if later := [test for test in question.asked if any(term.when == "later" for term in terms_in(test))]:
        question = replace(question, people=question.people + [one for one in question.asked if one not in later], asked=later)
    if len([test for test in question.people + question.asked if any(term.when == "later" and not term.tie for term in terms_in(test))]) > 1:
        raise Unclear("Could not place three events in order.", "Ask about two, or write a spec with a `sequence`.")
    named = _named(question.people + question.asked + [*question.groups], question.window)
    question = _with_kind(_with_windows(_with_overlap(_with_states(question))))
    question = _with_people(draft, question)
    _check_fit(question)
    spec = _DESIGNS[question.kind](draft, question)
    if standard := next((one for one in _STANDARDS if one in question.options), None):
        if spec["analyses"][0]["kind"] not in ("prevalence", "incidence"):
            raise Unclear("Only a prevalence or an incidence can be standardised.", "Ask for one, or 'by age'.")
        spec["analyses"][0]["standardise"] = standard
    if "scale" in question.options:
        draft.choose("Rates are given per 1,000 person-years, and shares in percent.")
    if "extreme" in question.options:
        draft.choose("There is no smallest or largest value, since each is one patient's.")
    spec |= {"by": _strata(draft, question, spec)} | ({"period": draft.period.period()} if draft.period else {})
    if lost := [term for term in named if not (term.meaning.members or overlap([term], draft.used))]:
        raise Unclear(f"Could not place {lost[0].meaning.name} in this study.", "Say how it bears on the rest.")
    return spec


def _named(tests: list[Test], tie: Tie | None = None) -> list[Term]:
    """Every term, however deep. A design that has no use for one must refuse, and not pass over it."""
    terms = terms_in(*tests, *filter(None, [tie and tie.anchor]))
    inner = [_named(list(filter(None, [term.including, term.replaces])), term.tie) for term in terms]
    return terms + [term for some in inner for term in some]


def _with_overlap(question: Question) -> Question:
    """Two drugs are taken "at the same time" if either is supplied during a course of the other."""
    if len(question.asked) == 2 and all((term.tie and term.tie.how) == "around" for term in terms_in(*question.asked)):
        one, other = question.asked  # "within 30 days of each other"
        question = replace(question, people=[*question.people, with_terms(one, tie=None, when="lifetime")], asked=[other])
    if "together" not in question.options or timing.is_present(question):
        return question
    drugs = [test for test in question.people + question.asked if {term.course for term in alternatives(test)} == {"taken"}]
    if len(drugs) != 2 or any(term.tie or term.new or term.lasted for term in terms_in(*drugs)):
        raise Unclear("Could not tell what happens at the same time.", "Write 'X while on Y', or 'X within 7 days of Y'.")
    dates = next((term.dates for term in terms_in(*drugs) if term.dates), None)
    during = [with_terms(one, when="ever", dates=dates, tie=Tie("while", anchor=with_terms(other, dates=None))) for one, other in (drugs, drugs[::-1])]
    people = [with_terms(test, when="lifetime") if test in drugs else test for test in question.people if test != drugs[1]]
    return replace(question, people=people, asked=[test for test in question.asked if test not in drugs] + [combine("any", during)])


def _with_states(question: Question) -> Question:
    """Those who are "diagnosed with" a lasting illness, and at no particular time, have it."""

    def plain(term: Term) -> Term:
        has_it = term.when in ("recorded", "ever") and term.course == "lasting" and not (term.dates or term.tie)
        return replace(term, when="state") if has_it else term

    if question.period or question.tense in ("past", "perfect") or set(question.by) & set(CALENDAR):
        return question
    return replace(question, **{slot: [each_term(test, plain) for test in getattr(question, slot)] for slot in ("people", "asked")})


def _with_windows(question: Question) -> Question:
    """A bare "within 2 years" follows an event if there is one, and may else mean the past 2 years."""
    events = [term for term in affirmed(*question.people) if not timing.is_state(term) or term.course not in ("lasting", "taken")]
    ahead = question.kind in ("risk", "rate", "incidence", "compare", "top", "mean")

    def placed(term: Term, asked: bool) -> Term:
        tie = term.tie
        if not (tie and tie.how == "within" and tie.days and not (tie.anchor or tie.tables)):
            return term
        if term.times > 1:
            raise two_readings(f"in the past {spoken(tie.days)}", f"in any {spoken(tie.days)}", [(tie.span, f"in the past {spoken(tie.days)}")])
        if asked and (ahead or events or term.when == "later" or term.change or term.table == "death"):
            return replace(term, tie=replace(tie, how="after"))
        if (not asked and question.asked) or term not in affirmed(*question.asked, *question.people) or question.tense != "past":
            return replace(term, tie=None, dates=past(tie.days))
        days, starts = spoken(tie.days), ("diagnosis", "starting")
        ways = [[(tie.span, text)] for text in (f"in the past {days}", *(f"within {days} of {one}" for one in starts))]
        raise two_readings(f"in the past {days}", f"within {days} of an event", *ways)

    people = [each_term(test, lambda term: placed(term, False)) for test in question.people]
    return replace(question, people=people, asked=[each_term(test, lambda term: placed(term, True)) for test in question.asked])


def _with_kind(question: Question) -> Question:
    """With a window after an event, a count, a share or a rate is a risk."""
    kind, cases = question.kind, alternatives(question.asked[0]) if len(question.asked) == 1 else []
    if not cases or kind in ("compare", "top", "mean"):
        return replace(question, kind="share" if kind == "rate" else kind)
    case, tie = cases[0], cases[0].tie
    if case.change == "in_hospital" and kind in ("count", "records"):
        stay = Tie("while", anchor=Term(defined("inpatient_visit")))
        return replace(question, asked=[replace(case, change="", tie=merged(tie, stay))])
    windowed = tie and tie.days and tie.how not in ("before", "around") and case.times == 1 and not isinstance(tie.anchor, Trait)
    if case.change in _OF_STAYS or (windowed and "pace" not in question.options) or (case.change and kind == "rate"):
        return replace(question, kind="risk")
    episode = any(term.table == "visit" or term.course == "acute" for term in affirmed(*question.people))
    if kind in ("rate", "incidence") and episode and not tie and case.table != "death":  # "AKI rate in sepsis"
        return replace(question, kind="share", tense="past")
    if kind != "rate":
        return question
    if case.table == "death" and any(term.course in ("acute", "done") for term in affirmed(*question.people, *filter(None, [tie and tie.anchor]))):
        return replace(question, kind="risk")
    if case.course == "lasting" and not (case.new or tie or case.when == "later"):
        ways = [f"{way} of {names(cases)}" for way in ("incidence", "prevalence")]
        raise two_readings(*ways, *([(r"\brates?\b", way)] for way in ("incidence", "prevalence")))
    if case.course == "done" and case.table != "death" and case.table != "visit" and not (tie or question.period or case.dates or case.when != "state" or set(question.by) & set(CALENDAR)):
        raise two_readings("in the past year", "ever", "{} in the past year", "{} at any time")
    care = case.table in ("drug", "procedure", "measurement")
    return replace(question, kind="share" if care and not tie else "incidence")


def _with_people(draft: Draft, question: Question) -> Question:
    people, asked = list(question.people), question.asked
    sexes = {term.meaning.sex for term in terms_in(*asked)}
    if question.kind in ("prevalence", "share", "incidence", "risk") and len(sexes) == 1 and (sex := sexes.pop()):
        if not has_trait("sex", *people) and "sex" not in question.by:
            draft.choose(f"Only {sex} patients count, as only they can have {names(terms_in(*asked))}.")
            people.append(Trait("sex", sex))
    if question.groups and question.kind != "compare" and not any(is_op(test, "not") for test in question.groups):
        people.append(combine("any", question.groups))
    either = {Trait("sex", "female"), Trait("sex", "male")}
    if "commoner" in question.options and any(set(operands(test, "any")) == either for test in people + asked):
        question = replace(question, by=list({*question.by, "sex"}))
    people = [test for test in people if terms_in(test) or has_trait("age", test) or set(operands(test, "any")) != either]
    ties = [term.tie for term in terms_in(*asked) if term.tie] + list(filter(None, [question.window]))
    if question.kind == "risk" and "year" in question.by and any((tie.days or 0) > 366 for tie in ties):
        ways = ("by year of follow-up", "by year of diagnosis")
        raise two_readings(*ways, *([(r"\b((by|per|each) (calendar )?year|annually|yearly)\b", way)] for way in ways))
    by = ["year" if name == "onset" else name for name in question.by]
    if "onset" in question.by and question.kind == "count":
        about = [test for test in asked or people if terms_in(test)]
        if len(about) != 1:
            raise Unclear("Could not tell whose year of diagnosis is meant.", "Name one diagnosis or drug.")
        people, asked = [test for test in people if test not in about], [with_terms(about[0], new=True)]
    elif "onset" in question.by and question.kind not in ("risk", "mean"):
        raise two_readings("by calendar year", "by the year of diagnosis", [(r"year of (first )?\w+", "year")])
    one_age(people + asked if question.kind == "count" else [])  # refuses traits that nobody has together
    if question.kind == "count" and not terms_in(*asked):
        people, asked = people + asked, []
    return replace(question, people=one_age(people), asked=one_age(asked), by=by)


def _check_fit(question: Question) -> None:
    kind = question.kind
    if kind != "compare" and (design := sorted(question.options & set(_OF_COMPARISONS))):
        raise Unclear(f"Could not place '{_OF_COMPARISONS[design[0]]}' outside a comparison.", "Write 'while taking X'.")
    for name, kinds in (("code", ("count", "records")), ("follow_up", ("risk",))):
        if name in question.by and kind not in kinds:
            raise Unclear(f"Could not place the breakdown by {name.replace('_', '-')} here.", f"It goes with a {kinds[0]}.")
    if kind == "top" and (over_time := {"age", *CALENDAR}.intersection(question.by)):
        raise Unclear(f"Could not place 'by {min(over_time)}' in a list.", "Ask about one at a time.")
    if question.window and kind not in ("top", "mean", "table", "risk", "compare"):
        raise Unclear("Could not tell which event the time window applies to.", "Write 'had X within 90 days of Y'.")
    lagged = [tie for tie in (question.window, *(term.tie for term in terms_in(*question.asked))) if tie and (tie.least or tie.how == "around")]
    if lagged and kind not in ("count", "records", "share"):
        raise Unclear("Could not place that distance in time here.", "Write 'within 90 days after', or ask for a count.")
    if "point" in question.options and question.period and question.period.start != question.period.end:
        raise Unclear("A point prevalence is on one day.", "Write 'on 2024-12-31'.", [("point ", "")])
    if "commoner" in question.options and not (question.by or question.groups):
        raise Unclear("Could not tell which groups are compared.", "End with 'by sex', or 'with vs without X'.")
    if any(term.change in _OF_STAYS for term in terms_in(*question.people, *question.asked[kind == "risk" :])):
        raise Unclear("A readmission, or a death in hospital, can only be what is asked.", "Write '30-day readmission rate for X'.")


def _strata(draft: Draft, question: Question, spec: Data) -> list[str | Data]:
    step = question.age_step
    strata: list[str | Data] = [name for name in sorted(question.by) if name not in ("code", "follow_up")]
    if step and question.measure != "age":
        strata = [one for one in strata if one != "age"] + [{"age": list(range(step, 101, step))}]
    if question.groups and question.kind != "compare":
        if not (draft.present or spec["analyses"][0]["kind"] in ("risk", "survival") or not terms_in(*question.groups)):
            raise Unclear("Could not tell on which day people join each group.", "Ask about each group in turn.")
        tests = [timing.on_a_day(test, "now" if draft.present else "event") for test in question.groups]
        both = [combine("all", tests)] * (bool(terms_in(*tests)) and not any(is_op(test, "not") for test in tests))
        strata.append({"name": "group", "groups": {said(test)[:100]: draft.criterion(test) for test in both + tests}})
    return strata
