"""The commonest concepts among some people, or the commonest nodes of a set from the graph."""

from dataclasses import replace

from fedcli.grammar.counts import cohort_of, entry_terms, note_timing
from fedcli.grammar.draft import Data, Draft
from fedcli.grammar.inspection import affirmed, has_age, one_outcome, terms_in
from fedcli.grammar.logic import two_readings
from fedcli.grammar.phrases import CATEGORIES
from fedcli.grammar.risks import entry_dates, exposure_of, followed, window_days
from fedcli.grammar.statements import Assertion, conjuncts, described
from fedcli.grammar.syntax import After, Clause, Dates, Question, Remark, Term, said
from specs.errors import NotUnderstood
from specs.support.limits import MAX_SETS

_MOST_RANKED = MAX_SETS - 20  # each node takes an event set, and one more for dates or ages


def top(draft: Draft, question: Question, found: list[Assertion], loose: list[Dates], after: list[After]) -> Data:
    near: Data = {}
    period = None
    if after:
        exposure, tests = exposure_of(conjuncts(found), after)
        cohort = followed(draft, exposure, tests, entry_dates(exposure, loose, terms_in(*tests)))
        windowed = any(one.duration for one in after)
        near["days"] = [1, window_days(draft, after, "A list has at most one time window.") if windowed else None]
        tests = [*tests, *exposure]
    else:
        tests, period = described(found, loose)
        entry = entry_terms(tests)
        cohort = cohort_of(draft, tests, entry)
        near["anywhere"] = True
        note_timing(draft, tests)
    at_ages = [] if after else draft.cohort("", [test for test in tests if has_age(test)])["where"]
    if isinstance(question.outcome, Term) and question.outcome.meaning.members:
        analysis = _ranked_nodes(draft, replace(question.outcome, dates=period), question.limit, near, at_ages)
    else:
        if question.outcome:
            listed = draft.records([replace(term, dates=period) for term in one_outcome(question.outcome)])
            events: Data = {"of": listed, "where": []}
        else:
            events = _category(draft, question.head, affirmed(*tests), period)
        events["where"] += at_ages
        analysis = {"kind": "top", "limit": question.limit, "of": draft.declare("listed", events)} | near
        draft.choose("The list ranks concepts as the sites record them, by persons; related ones are not added up.")
    if at_ages:
        draft.choose("Only records made at those ages are listed.")
    spec: Data = {"cohort": cohort, "analyses": [analysis]}
    if period and not terms_in(*tests):
        spec["period"] = period.period()
    return spec


def _ranked_nodes(draft: Draft, term: Term, limit: int, near: Data, where: list[Data]) -> Data:
    """Ranks a graph set's nodes. A `top` analysis would rank concepts, and so split a disease among its subtypes."""
    members = term.meaning.members
    if len(members) > (most := _MOST_RANKED // (1 + bool(term.dates) + bool(where))):
        raise NotUnderstood(
            f"There are {len(members)} {term.meaning.name}, and this question can rank at most {most}.",
            "`fed graph concepts` lists them. Ask how many patients have any, or for the most common conditions.",
        )
    draft.choose(term.meaning.origin)
    draft.choose("Each is counted with all its concepts and their descendants, and a person once under each.")
    lines: dict[str, Data] = {}
    for member in members:
        records = draft.records([replace(term, meaning=member)])
        records = draft.declare(f"listed_{records}", {"of": records, "where": where}) if where else records
        name = member.key if member.name in lines else member.name
        lines[name] = {"name": name, "where": {"has": records} | near}
    return {"kind": "baseline", "name": "top", "top": limit, "characteristics": list(lines.values())}


def check_left_out(question: Question, remarks: list[Remark]) -> None:
    """Refuses "excluding metformin" in a list of drugs, which could shorten the list or narrow the people."""
    if question.kind != "top":
        return
    kinds = [term.table for term in terms_in(question.outcome)] if question.outcome else None
    for term in terms_in(*(one.test for one in remarks if isinstance(one, Clause) and one.left_out)):
        if term.table in (kinds or CATEGORIES[question.head]):
            raise two_readings(
                f"a list without {said(term)}",
                f"people with no {said(term)}",
                "For the first, ask for a longer list. For the second, write 'excluding patients with …'.",
            )


def _category(draft: Draft, word: str, defining: list[Term], period: Dates | None) -> Data:
    tables = CATEGORIES[word]
    where = [period.criterion()] if period else []
    own = [term for term in defining if term.table in tables]
    if own := [term for term in own if term.meaning.concepts and not term.meaning.concepts.codes]:
        where.append({"not": {"concept": list(dict.fromkeys(term.meaning.key for term in own))}})
        draft.choose(f"The list leaves out what selected the people: {', '.join(dict.fromkeys(map(said, own)))}.")
    return {"table": list(tables), "where": where}
