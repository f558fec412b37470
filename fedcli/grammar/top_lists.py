"""The commonest concepts among some people, or the commonest nodes of a set from the graph."""

from dataclasses import replace

from fedcli.grammar import timing
from fedcli.grammar.counts import members, one_outcome
from fedcli.grammar.dates import past, spoken
from fedcli.grammar.draft import Data, Draft
from fedcli.grammar.logic import affirmed, has_trait
from fedcli.grammar.pieces import Unclear
from fedcli.grammar.risks import exposure_of, followed
from fedcli.grammar.sentences import names
from fedcli.grammar.syntax import Question, Term, Tie
from fedcli.grammar.terms import Meaning, key_for
from specs.language.model import ConceptSet
from specs.support.limits import MAX_SETS

_MOST_RANKED = MAX_SETS - 20  # each node takes an event set, and one more for dates or ages


def top(draft: Draft, question: Question) -> Data:
    things = one_outcome(question.asked) if not question.listed else []
    tie, period = next((term.tie for term in things), question.window), question.period
    if "members" in question.options:
        draft.choose(f"The choice is left to you: the commonest of {names(things)} are listed, with the users of each.")
        question = replace(question, tense="past")
    things = [replace(term, tie=None) for term in things]
    at = tie.anchor if tie and tie.how in ("while", "at") else None
    if at and all(one.table == "visit" and not one.change for one in affirmed(at)):
        question, tie = replace(question, people=[*question.people, at], window=None), None  # every such visit
    defining = affirmed(*question.people)
    where: list[Data] = []
    tables = question.listed or things[0].meaning.tables
    if not tie and "condition" not in tables and [term.course for term in defining].count("acute") == 1:
        tie = Tie("with", timing.CARE_DAYS)  # "antibiotics for a UTI"
    if tie:
        exposure, tests = exposure_of(question, tie)
        cohort, defining, period = followed(draft, exposure, tests, period), defining + exposure, None
        near, when = _window(tie, exposure[0], tables)
    else:
        cohort, near = members(draft, replace(question, asked=[], kind="count")), {"anywhere": True}
        stays = [replace(term, change="") for term in defining if term.table == "visit"]
        lately = timing.RECENT_DAYS if any(map(timing.is_on, defining)) else timing.ACTIVE_DAYS
        period = period or (past(lately) if draft.present and "drug" in tables else None)
        times = ["during those visits" if stays else "", period.said if period else ""]
        when = " ".join(filter(None, times)) or "at any time"
        where += [period.criterion(reaching=tables == ("drug",))] if period else []
        where += [draft.criterion(replace(term, days=(None, 0), ends=(0, None))) for term in stays]
        if draft.present:
            near["days"] = [None, 0]
        else:
            where += [draft.criterion(test) for test in question.people if has_trait("age", test)]
    if len(things) == 1 and (nodes := things[0].meaning.members or _ingredients(things[0].meaning)):
        return {"cohort": cohort, "analyses": [_ranked(draft, things[0], nodes, question.limit, near, where)]}
    own = [one for one in defining if one.table in tables and one.meaning.concepts and not one.meaning.concepts.codes]
    if own and not things:
        where.append({"not": {"concept": sorted({term.meaning.key for term in own})}})
        left_out = ", ".join(sorted({one.meaning.name for one in own}))
        draft.choose(f"The list leaves out what selected the people: {left_out}.")
    draft.choose("The list ranks concepts as the sites record them, by persons; related ones are not added up.")
    source = {"of": draft.records(things)} if things else {"table": list(tables)}
    name = f"{names(things) or ' and '.join(f'{table}s' for table in tables)} {when}"
    listed = draft.declare("listed", source | {"where": where, "name": name})
    return {"cohort": cohort, "analyses": [{"kind": "top", "limit": question.limit, "of": listed} | near]}


def _window(tie: Tie, event: Term, tables: tuple[str, ...]) -> tuple[Data, str]:
    """The days around the event whose records are listed, and the words for them."""
    span = f"in the {spoken(tie.days)} " if tie.days else ""
    if tie.how == "before":
        return {"days": [tie.days and -tie.days, -1]}, f"{span}before it"
    if tie.how in ("after", "within", "with"):
        same_day = event.table in ("condition", "visit") and "condition" not in tables
        return {"days": [0 if same_day else 1, tie.days]}, f"{span}after it"
    if event.table != "visit":
        raise Unclear("Could not place that time in a list.", "Write 'in the 30 days before' or 'after'.")
    return {"days": [0, "end"]}, f"{span}{'on the day of' if event.change else 'during'} it"


def _ingredients(drugs: Meaning) -> tuple[Meaning, ...]:
    """Those that a class lists."""
    if drugs.tables != ("drug",) or not drugs.concepts or drugs.concepts.exclude:
        return ()
    named = [(item.name, ConceptSet(name=item.name, include=(item,))) for item in drugs.concepts.include if item.name]
    if not 1 < len(named) == len(drugs.concepts.include) <= _MOST_RANKED // 2:
        return ()
    return tuple(Meaning(key_for(f"{drugs.key} {name}"), name, drugs.tables, one) for name, one in named)


def _ranked(draft: Draft, term: Term, nodes: tuple[Meaning, ...], limit: int, near: Data, where: list[Data]) -> Data:
    """Ranks a set's members. A `top` analysis would split a disease among its subtypes, and a drug among products."""
    if len(nodes) > (most := _MOST_RANKED // (1 + bool(where))):
        raise Unclear(
            f"There are {len(nodes)} {term.meaning.name}, and this question can rank at most {most}.",
            "`fed graph concepts` lists them. Ask how many patients have any, or for the most common conditions.",
        )
    if term.meaning.origin:
        draft.choose(term.meaning.origin)
    draft.choose("Each is counted with all its concepts and their descendants, and a person once under each.")
    lines: dict[str, Data] = {}
    for member in nodes:
        records = draft.records([replace(term, meaning=member)])
        records = draft.declare(f"listed_{records}", {"of": records, "where": where}) if where else records
        name = member.key if member.name in lines else member.name
        lines[name] = {"name": name, "where": {"has": records, "optional": True} | near}
    return {"kind": "baseline", "name": "top", "top": limit, "characteristics": list(lines.values())}
