"""Questions that could be given a study, but perhaps not the one meant. Each is refused, with ways to say it."""

from fedcli.grammar import timing
from fedcli.grammar.lexicon import GIVEN
from fedcli.grammar.logic import affirmed, has_trait, negate, terms_in
from fedcli.grammar.pieces import Unclear, two_readings
from fedcli.grammar.sentences import names, said
from fedcli.grammar.syntax import OF_STAYS, Question, Term

_OF_COMPARISONS = {"on_treatment": "on treatment", "intention_to_treat": "intention to treat", "matched": "matched"}
_OF_COMPARISONS |= {
    "overlap": "overlap weights",
    "target": "weighted to the target",
    "sensitivity": "sensitivity analyses",
}


def check_meaning(question: Question) -> None:
    """Before its kind is settled."""
    if both := [test for test in question.tests if negate(test) in question.tests]:
        raise Unclear(f"Nobody has {said(both[0])} and also has not.", "Ask 'with vs without', or each in turn.")
    for term in terms_in(*question.tests):
        _check_term(question, term)
    if question.kind == "share" and has_trait("alive", *question.asked):
        raise Unclear("The share that is alive needs a time to count to.", "Ask for '5-year survival after X'.")
    if question.cases:
        _check_case(question, question.cases[0])


def _check_term(question: Question, term: Term) -> None:
    if term.latest and not term.result and question.kind != "mean":
        problem = f"Could not place the latest {said(term)}: only a result has one."
        raise Unclear(problem, "", [(r"\b(last|latest) ", "")])
    since = term.dates or question.period
    state = term.course in ("lasting", "taken") and term.when in ("ever", "state", "now") and not term.new
    if question.tense == "perfect" and since and not since.end and state and term in affirmed(*question.about):
        past = (r"\bhave (been on|had)\b", "took" if term.table == "drug" else "had a diagnosis of")
        raise two_readings(f"at some time {since.said}", "all that time", [past])
    events = [one for one in affirmed(*question.people) if timing.is_episode(one) and one.span > term.span]
    if term.new and term.table == "drug" and question.kind == "count" and events and not (question.asked or term.tie):
        raise two_readings(f"{names(events)} first", f"{term.meaning.name} first", "{} after starting")
    on = [one for one in terms_in(*question.tests) if timing.is_on(one) and (one.when == "now" or one.table == "drug")]
    lately = term.tie and term.tie.how == "within" and not term.tie.anchor and term.when == "recorded"
    effect = (
        term.course == "acute"
        and term.when == "state"
        and any(one.when == "now" and one.span > term.span for one in affirmed(*question.tests) if one in on)
    )
    dated = term.new or lately or effect or (term.dates and not (term.back and term.when == "state"))
    untimed = not (question.tense or (term.tie and not lately) or "now" in question.options)
    if on and dated and untimed and term.table in ("condition", "procedure") and question.kind in ("count", "records"):
        denied, taken = r"\b(no|w/o|without)\b", r"\b(?<!while )(?<!are )(?<!not )(not )?on\b"
        ways = ([(denied, f"{way} not on"), (taken, rf"{way} \g<0>")] for way in ("who are", "while"))
        raise two_readings(f"on {names(on)} at the time", "on it now", *ways)


def _check_case(question: Question, case: Term) -> None:
    kind, timed = question.kind, case.tie or case.dates or question.period or question.calendar
    if kind == "rate" and case.course == "lasting" and not (case.new or case.tie or case.when == "later"):
        ways = ("incidence", "prevalence")
        raise two_readings(*ways, *([(r"\brates?\b", way)] for way in ways))
    episode = any(map(timing.is_episode, question.people))
    if kind == "rate" and case.table in GIVEN and case.course == "done" and not (timed or episode or case.result):
        raise two_readings("in the past year", "ever", "{} in the past year", "{} at any time")
    repeats = case.table in ("visit", "measurement") and not (case.result or case.change or episode)
    if "often" in question.options and repeats and not (case.tie and case.tie.days):
        each = said(case) if case.table == "visit" else f"{said(case)} tests"
        raise two_readings("the share with any", "the number for each person", f"mean number of {each} per patient")
    if kind == "share" and case.lasted and not terms_in(*question.people):
        stopping = f"What share stop {case.meaning.name} within 1 year?"
        raise two_readings("a share of everyone", "a share of those who start", stopping)
    if case.table == "measurement" and not (case.result or case.counted) and case.tie and question.calendar:
        raise two_readings(f"a change in {said(case)}, which needs a spec", "being tested")
    if (
        kind == "share"
        and case.table == "procedure"
        and case.when == "state"
        and not timed
        and any(one.result for one in affirmed(*question.people))
    ):
        raise two_readings("soon after the result", "at any time", "{} within 7 days after", "{} at any time")
    if kind == "records":
        _check_records(question, case, bool(timed))
    named = [term for term in affirmed(*question.people) if 0 <= case.span[0] - term.span[1] <= 1]
    of_illness = any(one.course == "lasting" and not one.counted for one in named)  # "cancer mortality"
    if case.counted == "rate" and of_illness and not (case.change or case.tie):
        readings, end = (
            ("deaths from it, which records do not show", "deaths of any cause in those with it"),
            named[0].span[1],
        )
        raise two_readings(*readings, [((end, end), " patients")])


def _check_records(question: Question, case: Term, timed: bool) -> None:
    if case.course == "lasting" and timed and not case.new and "coded" not in question.options:
        ways = ([(r"\bdiagnoses\b", way)] for way in ("new cases", "records"))
        raise two_readings("new cases", "every record of it", *ways)
    if case.table == "visit" and any(term.table == "visit" for term in terms_in(*question.people)):
        raise Unclear("Could not tell how the two visits are joined.", "Write 'within 1 day of'.")
    if case.change == "readmission":
        as_rate = [(r"how many|(number|count) of", "rate of")]
        raise Unclear("Readmissions are given as a rate, after each person's first stay.", "", as_rate)


def check_fit(question: Question) -> None:
    """Refuses the parts that do not go with its kind."""
    kind, options, period = question.kind, question.options, question.period
    ties = [tie for tie in (question.window, *(term.tie for term in terms_in(*question.asked))) if tie]
    if kind != "compare" and (design := sorted(options & set(_OF_COMPARISONS))):
        raise Unclear(f"Could not place '{_OF_COMPARISONS[design[0]]}' outside a comparison.", "Write 'while on X'.")
    for name, kinds in (("code", ("count", "records")), ("follow_up", ("risk",))):
        if name in question.by and kind not in kinds:
            raise Unclear(f"Could not place 'by {name.replace('_', '-')}' here.", f"It goes with a {kinds[0]}.")
    if kind == "top" and (question.calendar or "age" in question.by):
        raise Unclear(f"Could not place 'by {question.calendar or 'age'}' in a list.", "Ask about one at a time.")
    if question.window and kind not in ("top", "mean", "table", "risk", "compare"):
        raise Unclear("Could not tell which event the time window applies to.", "Write 'had X within 90 days of Y'.")
    if kind in ("risk", "incidence") and any(tie.how not in ("after", "within", "while") for tie in ties):
        raise Unclear("A risk or an incidence looks ahead of an event.", "Ask 'What proportion had X before Y?'")
    if kind not in ("count", "records", "share") and any(tie.least or tie.how == "around" for tie in ties):
        instead = "Write 'within 90 days after', or ask for a count."
        raise Unclear("Could not place that distance in time here.", instead)
    of_stay = any(one.change in OF_STAYS and not one.tie for one in question.cases)
    if kind == "risk" and "year" in question.by and not (of_stay or any(0 < (tie.days or 0) <= 366 for tie in ties)):
        ways = ("by year of follow-up", "by year of diagnosis")
        yearly = r"\b((by|per|each) (calendar )?year|annually|yearly)\b"
        raise two_readings(*ways, [("^(annual|yearly)", "1-year")], *([(yearly, way)] for way in ways))
    if "onset" in question.by and kind not in ("count", "risk", "mean"):
        raise two_readings("by calendar year", "by the year of diagnosis", [(r"year of (first )?\w+", "year")])
    if (question.covariates or question.controls) and kind != "compare" and not question.model:
        problem = "Only a comparison or a regression is adjusted."
        raise Unclear(problem, "", [(r"^(what is the )?(risk|rate|incidence|prevalence)", "regression")])
    if "scale" in options and kind in ("count", "records"):
        raise Unclear("A count has no denominator.", "Ask for an incidence, a share, or the number per patient.")
    if "point" in options and period and period.start != period.end:
        raise Unclear("A point prevalence is on one day.", "Write 'on 2024-12-31'.", [("point ", "")])
    if "contrast" in options and not (question.by or question.groups or question.age_step):
        raise Unclear("Could not tell which groups are compared.", "End with 'by sex', or 'with vs without X'.")
    beside = question.asked[1:] if kind == "risk" else question.asked
    if any(term.change in OF_STAYS for term in terms_in(*question.people, *beside)):
        raise Unclear("A readmission or a death in hospital must be what is asked.", "Write 'readmission rate for X'.")
