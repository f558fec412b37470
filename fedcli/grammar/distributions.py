"""Table 1, and the distribution of an age, a result, a length of time or a number of visits."""

from dataclasses import replace

from fedcli.grammar import ties, timing
from fedcli.grammar.counts import members, one_outcome
from fedcli.grammar.dates import past
from fedcli.grammar.draft import Data, Draft
from fedcli.grammar.logic import affirmed, anchor_of, overlap, terms_in
from fedcli.grammar.pieces import ONLY_AGGREGATES, Unclear
from fedcli.grammar.risks import exposure_of, followed
from fedcli.grammar.sentences import names, population
from fedcli.grammar.syntax import Question, Term, Tie
from fedcli.grammar.terms import defined
from fedcli.grammar.thresholds import analyte_of
from specs.language.model import EVERYONE

_YEAR = 365
_SPANS: Data = {"limits": [0, 3650], "cuts": [8, 31, 61, 91, 181, 366, 731, 1826]}
_TABLE_1 = """hypertension diabetes hyperlipidemia obesity coronary_artery_disease heart_failure atrial_fibrillation
stroke chronic_kidney_disease copd asthma cancer depression dementia statins antihypertensives glucose_lowering_drugs"""

Measured = tuple[Data, list[Data]]  # a cohort, and the keys of each distribution


def mean(draft: Draft, question: Question) -> Data:
    measures = {
        "age": _age,
        "treatment": _course,
        "stay": _stay,
        "adherence": _adherence,
        "wait": _wait,
        "each": _each,
        "supply": _supply,
        "observed": _observed,
    }
    cohort, analyses = measures.get(question.measure, _results)(draft, question)
    return {"cohort": cohort, "analyses": [{"kind": "distribution"} | analysis for analysis in analyses]}


def _described(draft: Draft, question: Question, tie: Tie | None) -> Data:
    """The people now, or at the event that the question names: "at diagnosis", "starting metformin"."""
    if not tie:
        return members(draft, replace(question, asked=[], kind="count"))
    if tie.how != "at" or tie.days:
        instead = "Write 'at diagnosis' or 'when starting X'."
        raise Unclear("Could not tell on which day to describe the people.", instead)
    cohort = followed(draft, *exposure_of(question, tie), question.period)
    name = cohort["name"].replace(", followed from", " after").replace(" after a first ", " at a first ")
    return cohort | {"name": name.replace("a first death", "death")}


def table(draft: Draft, question: Question) -> Data:
    cohort = _described(draft, question, question.window)
    lines = []
    for term in (Term(defined(key)) for key in _TABLE_1.split()):
        if not overlap([term], terms_in(*question.people)):
            where = draft.criterion(timing.on_a_day(term, "screening")) | {"optional": True}
            lines.append({"name": term.meaning.name, "where": where})
    draft.choose(f"The table has common illnesses to that day, and drugs in the {timing.RECENT_DAYS} days up to it.")
    return {"cohort": cohort, "analyses": [{"kind": "baseline", "characteristics": lines}]}


def _age(draft: Draft, question: Question) -> Measured:
    cuts = {"cuts": list(range(question.age_step, 101, question.age_step))} if question.age_step else {}
    by = [*question.by, "age"]
    return _described(draft, replace(question, by=by), question.window), [{"variable": "age"} | cuts]


def _results(draft: Draft, question: Question) -> Measured:
    tests = terms_in(*question.asked)
    numbers = all(term.table == "measurement" and not term.result and term.times <= 1 for term in tests)
    if not (tests and numbers and tests == question.asked):
        instead = "Name a test, age, length of stay or length of treatment."
        raise Unclear("Could not tell which number to average.", instead)
    known = [analyte for term in tests if (analyte := analyte_of(term.meaning))]
    if len(known) < len(tests):
        raise Unclear(f"No usual unit is known for {names(tests)}.", "Name its `unit` in a spec.")
    every = bool(question.calendar)
    stay = next(
        (one for one in affirmed(*question.people) if timing.is_episode(one) and one.course != "landmark"), None
    )
    at_result = not tests[0].tie and (every or (question.period and not stay))
    if any(term.is_first for term in tests) and not stay:
        problem = f"Could not tell from when the first {names(tests)} counts."
        raise Unclear(problem, "Write 'at diagnosis', or 'latest'.")
    if not (stay or question.period or any(term.new or term.dates for term in terms_in(*question.people))):
        question = replace(question, options=question.options | {"now"})
    days = [0, "end" if stay.table == "visit" else timing.CARE_DAYS] if stay else [1 - timing.RESULT_DAYS, 0]
    taken = {"take": "first" if stay else "last", "days": [0, 0] if at_result else days, "anywhere": True}
    values = []
    for term, analyte in zip(tests, known, strict=True):
        result = {"of": draft.records([Term(term.meaning)]), "unit": analyte.unit, "name": term.meaning.name}
        values.append(draft.variable(f"result of {term.meaning.key}", taken | result))
    per = {"per": "events"} if every else {}
    analyses = [{"variable": value} | ({"name": value} if len(values) > 1 else {}) | per for value in values]
    if not at_result:
        latest = "latest result of the 2 years up to that day"
        draft.choose(f"Each person gives their {f'first result in their first {names([stay])}' if stay else latest}.")
        return _described(draft, question, tests[0].tie), analyses
    people = [timing.on_a_day(test, "event") for test in question.people]
    cohort = draft.cohort(draft.records([replace(tests[0], dates=question.period)]), people)
    cohort["where"].insert(0, {"variable": values[0], "ge": known[0].plausible[0]})
    draft.choose(
        "Every result counts, so those who are tested often weigh more."
        if every
        else "Each person gives their latest result in the period."
    )
    name = f"{population(people, False)}{f' {question.period.said}' if question.period else ''}"
    return cohort | {"pick": "all" if every else "last", "name": name}, analyses


def _new_users(draft: Draft, question: Question) -> tuple[Data, list[Term]]:
    named = question.asked if all(term.table == "drug" for term in terms_in(*question.asked)) else []
    other_time = question.window or any(term.tie and term.tie.how != "after" for term in terms_in(*question.tests))
    if other_time or (question.asked and not named):
        instead = "Write 'length of treatment with X', or 'time from X to Y'."
        raise Unclear("Could not tell which length of time is meant.", instead)
    drugs, tests = exposure_of(question, Tie("after", anchor=named[0] if len(named) == 1 else None, tables=("drug",)))
    return followed(draft, drugs, tests, question.period), [Term(term.meaning) for term in drugs]


def _course(draft: Draft, question: Question) -> Measured:
    cohort, drugs = _new_users(draft, question)
    courses = draft.courses(draft.records(drugs))
    days = {"take": "first", "of": courses, "field": "length", "days": [0, 0], "name": "length of the first course"}
    draft.choose("A course that is still running counts as far as the records go; ask what share stop within a year.")
    return cohort, [{"variable": draft.variable("course_length", days)} | _SPANS]


def _supply(draft: Draft, question: Question) -> Measured:
    cohort, _ = _new_users(draft, question)
    draft.choose("The supply is that of each person's first prescription.")
    return cohort, [{"variable": "supply", "limits": [0, 180], "cuts": [4, 8, 15, 31, 61, 91]}]


def _adherence(draft: Draft, question: Question) -> Measured:
    cohort, drugs = _new_users(draft, question)
    cohort["where"].insert(0, {"observed": {"after": _YEAR - 1}})
    supply = draft.declare("supply", {"of": draft.records(drugs), "episodes": {"stockpile": True}})
    days = draft.variable("days_covered", {"take": "days_covered", "of": supply, "days": [0, _YEAR - 1]})
    covered = draft.variable("proportion_covered", {"divide": [days, _YEAR], "name": "proportion of days covered"})
    draft.choose(
        f"Adherence is the proportion of the first {_YEAR} days that a supply covers, in those observed "
        "throughout; 0.8 or more is the usual meaning of adherent. It misleads for a drug given in short courses."
    )
    return cohort, [{"variable": covered, "cuts": [0.2, 0.4, 0.6, 0.8], "limits": [0, 1]}]


def _stay(draft: Draft, question: Question) -> Measured:
    tests = question.tests + anchor_of(question.window)
    kind = next((one.meaning for one in affirmed(*tests) if one.table == "visit"), defined("inpatient_visit"))
    if kind.key not in ("inpatient_visit", "icu_stay"):
        raise Unclear(f"Could not measure the length of {kind.name} in days.", "Ask about hospital or ICU stays.")
    [stay], rest = exposure_of(replace(question, people=tests), Tie("after", anchor=Term(kind, change="stop")))
    stay = replace(stay, change="", dates=stay.dates or question.period)
    people = [timing.at_event(test, Term(stay.meaning)) for test in rest]
    days = draft.variable("days_of_stay", {"field": "length"})
    nights = draft.variable("nights", {"subtract": [days, 1], "name": "number of nights"})
    draft.choose("Each stay counts (with noise, up to 2 a person), as the nights from admission to discharge.")
    name = names([stay]).replace("inpatient visit", "hospital stay").replace("stay", "stays", 1)
    name += f" {stay.dates.said}" if stay.dates else ""
    name += f" in {population(people, False)}" if people else ""
    cohort = draft.cohort(draft.records([stay]), people) | {"pick": "all", "name": name}
    return cohort, [{"variable": nights, "per": "events", "cap": 2, "limits": [0, 30], "cuts": [1, 2, 3, 5, 7, 14, 30]}]


def _wait(draft: Draft, question: Question) -> Measured:
    ends = one_outcome(question.asked)
    tie = ends[0].tie or Tie("after")
    if tie.how not in ("after", "within"):
        raise Unclear("Could not tell when the time starts.", "Write 'time from X to Y'.")
    started = ends[0].replaces or (Term(ends[0].meaning) if ends[0].change == "stop" else None)
    exposure, tests = exposure_of(question, replace(tie, anchor=tie.anchor or started))
    exposure = [replace(term, new=term.new or term.course == "lasting") for term in exposure]
    ends = [replace(term, tie=None, first=False) for term in ends]
    window = {"of": draft.records(ends), "days": [int(not ties.is_response(ends, exposure)), tie.days]}
    cohort = followed(draft, exposure, tests, question.period)
    cohort["where"].append({"has": window["of"], "days": window["days"]})
    cohort["name"] += f", who then had {names(ends)}"
    draft.choose(
        "Only those who reach the event count, so longer records give longer times; a risk allows for the rest."
    )
    days = draft.variable("wait", {"take": "days_to_first", "name": f"time to {names(ends)}"} | window)
    return cohort, [{"variable": days} | (_SPANS if not tie.days else {"limits": [0, tie.days]})]


def _observed(draft: Draft, question: Question) -> Measured:
    """The days of observation before or after a first event, or else in a person's first period."""
    tie = question.window or Tie("after")
    if tie.days or tie.how not in ("before", "after") or (question.period and not terms_in(*question.people)):
        raise Unclear("Could not tell which time of observation is meant.", "Write 'observation time before X'.")
    if question.window or terms_in(*question.people):
        cohort = followed(draft, *exposure_of(question, tie), question.period)
    else:
        name = f"{population(question.people, False)}, from their first observed day"
        cohort = draft.cohort(EVERYONE, question.people) | {"name": name}
    return cohort, [{"variable": f"observed_{tie.how}", "limits": [0, 40 * _YEAR]}]


def _each(draft: Draft, question: Question) -> Measured:
    """Visits or other records per person, those with none included."""
    things = one_outcome(question.asked)
    if any(term.table == "measurement" and term.counted != "records" for term in things):
        raise Unclear(ONLY_AGGREGATES, "", [(r"(per|for each) (patient|person)", "")])
    ongoing = any(term.course in ("lasting", "taken") and term.counted != "records" for term in things)
    if ongoing or question.calendar or any(term.tie for term in things):
        instead = "Ask for visits, tests or prescriptions, in one period."
        raise Unclear(f"Could not tell how to count {names(things)} per person.", instead)
    period = question.period or past(_YEAR)
    reasons = [term.including for term in things if term.including and terms_in(term.including)[0].course == "lasting"]
    people = question.people or reasons[:1]  # "COPD admissions per patient"
    who = replace(question, asked=[], kind="count", period=None if period.back else period, people=people)
    cohort = members(draft, who)
    if cohort["entry"] == EVERYONE or not period.back:
        draft.period = period if cohort["entry"] == EVERYONE else None
    name = f"number of {names(things)} {period.said}"
    records = draft.records([replace(term, dates=period) for term in things])
    counted = {"take": "count", "of": records, "anywhere": True, "distinct": "days", "name": name}
    draft.choose("Records of one day count once, and people with none count as 0, however briefly they were observed.")
    variable = draft.variable("per_person", counted)
    return cohort, [{"variable": variable, "limits": [0, 50], "cuts": [1, 2, 3, 5, 10, 20]}]
