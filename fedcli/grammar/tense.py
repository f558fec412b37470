"""Whether a question is about today's patients, or about anyone in the records."""

from fedcli.grammar.lexicon import GIVEN
from fedcli.grammar.logic import affirmed, has_trait, terms_in
from fedcli.grammar.syntax import Question
from fedcli.grammar.timing import has_it, is_on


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
    terse = not (tense or question.asked)
    if terse and any(term.back for term in terms) and any(is_on(term) or term.result for term in terms):
        return True  # as a trial's criteria are: "MI in the past year, LDL over 100"
    dated = any(term.dates and not term.back for term in terms)
    if any(term.new for term in terms_in(*about)) or (dated and tense != "present"):
        return False
    if windows := [term for term in terms_in(*about) if period or term.back]:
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
    never = not affirmed(*about[-1:]) and all(term.when == "lifetime" for term in terms_in(*about[-1:]))
    if never and any(is_on(term) and term.when == "now" for term in terms):
        return True  # "on methotrexate, never had a biologic"
    if tense == "perfect":
        return not affirmed(*about) if any(map(is_on, terms)) else has_trait("age", *tests)
    happened = any(term.dates or term.when in ("ever", "recorded", "lifetime") for term in terms_in(*about[-1:]))
    return tense != "past" and not happened
