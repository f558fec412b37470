"""Chooses the design that answers a question, and gives it its people and its strata."""

from dataclasses import replace

from fedcli.grammar import timing
from fedcli.grammar.comparisons import comparison
from fedcli.grammar.counts import count, records
from fedcli.grammar.distributions import mean, table
from fedcli.grammar.doubts import check_fit, check_meaning
from fedcli.grammar.draft import Data, Draft, one_age
from fedcli.grammar.implied import spelt_out
from fedcli.grammar.logic import anchor_of, combine, has_trait, is_op, operands, overlap, terms_in, with_terms
from fedcli.grammar.models import compared_further, modelled
from fedcli.grammar.pieces import Unclear
from fedcli.grammar.risks import incidence, risk
from fedcli.grammar.sentences import names, said
from fedcli.grammar.shares import share
from fedcli.grammar.syntax import Question, Term, Test, Tie, Trait
from fedcli.grammar.top_lists import top

_DESIGNS = {
    "count": count, "records": records, "share": share, "prevalence": share, "incidence": incidence, "risk": risk,
    "compare": comparison, "top": top, "mean": mean, "table": table,
}  # fmt: skip
_STANDARDS = ("europe2013", "us2000", "who2000")
_NOTES = {
    "scale": "Rates are given per 1,000 person-years, and shares in percent.",
    "pace": "Rates are given per 1,000 person-years, and shares in percent.",
    "extreme": "There is no smallest or largest value, since each is one patient's.",
}


def design_of(draft: Draft, question: Question) -> Data:
    named = _named([*question.tests, *question.groups], question.window)
    check_meaning(question)
    question = _with_either_sex(spelt_out(question))
    check_fit(question)
    question = _with_people(draft, question)
    spec = (modelled if question.model else _DESIGNS[question.kind])(draft, question)
    if question.kind == "compare":
        spec["analyses"] = [compared_further(draft, question, spec["analyses"][0])]
    if standard := next((one for one in _STANDARDS if one in question.options), None):
        if spec["analyses"][0]["kind"] not in ("prevalence", "incidence"):
            raise Unclear("Only a prevalence or an incidence can be standardised.", "Ask for one, or 'by age'.")
        spec["analyses"][0]["standardise"] = standard
    for option in sorted(question.options & set(_NOTES)):
        draft.choose(_NOTES[option])
    spec |= {"by": _strata(draft, question, spec)} | ({"period": draft.period.period()} if draft.period else {})
    if lost := [term for term in named if not (term.meaning.members or overlap([term], draft.used))]:
        raise Unclear(f"Could not place {lost[0].meaning.name} in this study.", "Say how it bears on the rest.")
    return spec


def _named(tests: list[Test], tie: Tie | None = None) -> list[Term]:
    """Every term, however deep. A design that has no use for one must refuse, and not pass over it."""
    terms = terms_in(*tests, *anchor_of(tie))
    inner = [_named(list(filter(None, [term.including, term.replaces])), term.tie) for term in terms]
    return terms + [term for some in inner for term in some]


def _with_either_sex(question: Question) -> Question:
    """A question about "men or women" is about everyone, unless they are compared."""
    either = [test for test in question.people if set(map(said, operands(test, "any"))) == {"female", "male"}]
    by = [*question.by, "sex"] if either and "contrast" in question.options else question.by
    return replace(question, people=[test for test in question.people if test not in either], by=by)


def _with_people(draft: Draft, question: Question) -> Question:
    people, asked, kind = list(question.people), question.asked, question.kind
    sexes = {term.meaning.sex for term in terms_in(*asked)}
    sex = sexes.pop() if len(sexes) == 1 and kind in ("prevalence", "share", "incidence", "risk") else None
    if sex and not has_trait("sex", *people) and "sex" not in question.by:
        draft.choose(f"Only {sex} patients count, as only they can have {names(terms_in(*asked))}.")
        people.append(Trait("sex", sex))
    if question.groups and kind != "compare" and not any(is_op(test, "not") for test in question.groups):
        people.append(combine("any", question.groups))
    if "onset" in question.by and kind == "count":
        about = [test for test in asked or people if terms_in(test)]
        if len(about) != 1:
            raise Unclear("Could not tell whose year of diagnosis is meant.", "Name one diagnosis or drug.")
        people, asked = [test for test in people if test not in about], [with_terms(about[0], new=True)]
    if kind == "count":  # traits describe the people, wherever they stand
        people, asked = people + [one for one in asked if not terms_in(one)], [one for one in asked if terms_in(one)]
    by = list(dict.fromkeys("year" if name == "onset" else name for name in question.by))
    return replace(question, people=one_age(people), asked=one_age(asked), by=by)


def _strata(draft: Draft, question: Question, spec: Data) -> list[str | Data]:
    step, groups = question.age_step, question.groups
    strata: list[str | Data] = [name for name in sorted(question.by) if name not in ("code", "follow_up")]
    if step and question.measure != "age":
        strata = [one for one in strata if one != "age"] + [{"age": list(range(step, 101, step))}]
    if not groups or question.kind == "compare":
        return strata
    if question.measure == "stay" and not any(is_op(test, "not") for test in groups):
        tests = [with_terms(test, days=(0, "end")) for test in groups]
    elif draft.present or spec["analyses"][0]["kind"] in ("risk", "survival") or not terms_in(*groups):
        tests = [timing.on_a_day(test, "now" if draft.present else "event") for test in groups]
    else:
        raise Unclear("Could not tell on which day people join each group.", "Ask about each group in turn.")
    may_be_both = terms_in(*tests) and not any(is_op(test, "not") for test in tests)
    both = [combine("all", tests)] if may_be_both else []
    return [*strata, {"name": "group", "groups": {said(test)[:100]: draft.criterion(test) for test in both + tests}}]
