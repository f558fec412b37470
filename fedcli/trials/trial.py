"""A trial's criteria, from a list of lines or from a spec, as a study with one `feasibility` analysis.

What is not assessed is listed in the analysis. Leaving it out can only raise the count, which is then an upper bound.
"""

import datetime
import json
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from fedcli.coder.ranking import Expand
from fedcli.grammar.draft import Data, Draft, declare_in
from fedcli.grammar.eligibility import REQUIREMENT, TWO_FACED, eligibility
from fedcli.grammar.lexicon import ANY_TABLE
from fedcli.grammar.syntax import Term
from fedcli.grammar.terms import Search, Vocabulary
from fedcli.trials.contradictions import contradicted, rivals
from fedcli.trials.criteria_list import CriteriaList, CriterionLine
from fedcli.trials.criteria_scope import scoped
from fedcli.trials.trial_parts import Assessment, assess
from specs.analyses.feasibility import screening
from specs.errors import NotUnderstood
from specs.language.load import parse
from specs.language.model import EVERYONE, EventSet, Has, Not, SoMany, Study
from specs.language.structure import reachable
from specs.support.terminal import plain

_UNRECORDED = re.compile(
    r"consent|\bassent|willing|\bagree|\brefus|\b(un|in)?ab(le|ility) to|compl(y|iance)|investigat|opinion|judge?ment"
    r"|discretion|contracept|birth control|life expectancy|english|\bspeak|\b(plan|intend)\w* to"
    r"|(participat|enrol)\w* .*\b(trial|stud[yi])",
    re.IGNORECASE,
)
_ABOUT_ENTRY = (
    "The criteria, age included, are about a patient's entry, however long ago. "
    "Write `entry: everyone` to make them about the screening date."
)


def by_grammar(
    criteria: CriteriaList, search: Search, as_of: datetime.date, expand: Expand | None = None
) -> tuple[Data, list[str]]:
    """The spec, and the choices made. `expand` finds an exclusion that takes in an inclusion's narrower term."""

    step = partial(line_step, search=search, as_of=as_of)
    found = [assess(line, lambda one: step(one, Draft()), search) for line in scoped(criteria.lines)]
    return _spec(criteria, found, step, expand)


def line_step(line: CriterionLine, draft: Draft, search: Search, as_of: datetime.date) -> Data:
    def holds(one: CriterionLine) -> Data:
        if not one.items:
            parts = eligibility(one.reads or one.text, draft, search, as_of, one.excludes)
        elif (parts := list(map(holds, one.items)))[one.least :]:
            return {"any": parts} if one.least == 1 else {"at_least": one.least, "of": parts}
        return parts[0] if len(parts) == 1 else {"all": parts}

    return _step(line, holds(line))


def _for_a_model(criteria: CriteriaList) -> dict[str, Assessment]:
    found = {}
    for n, line in enumerate(scoped(criteria.lines), 1):
        two_faced = line.excludes and not line.least and REQUIREMENT.search(line.reads or line.text)
        why = line.doubt or TWO_FACED * bool(two_faced)
        found[f"criterion {n}"] = Assessment(line, None if why else line, why)
    return found


def model_question(criteria: CriteriaList) -> str:
    found = _for_a_model(criteria)
    if not (asked := {name: one.line.whole for name, one in found.items() if one.kept}):
        raise refusal(list(map(_note, found.values())))
    return (
        "Write a trial's criteria as a `count` of a cohort with `entry: {date: today}`. Give `where` exactly one "
        "criterion for each line below, in order, with its key as the `name`. It holds for one of whom the line "
        "is true: some lines exclude, and are negated afterwards. No window may reach past day 0. Leave out a line "
        "that records cannot show in full, or that is about some patients only, and do not run the study. "
        f"Square brackets hold a line's own list. {json.dumps(asked, ensure_ascii=False)}"
    )


def from_model(criteria: CriteriaList, study: Study, expand: Expand | None = None) -> Data:
    """The spec from a model's study, which has at most one criterion for each line."""
    data, found = study.as_data(), _for_a_model(criteria)
    written = {step.get("name"): step | {"name": None} for step in data["cohort"].get("where", [])}
    if (
        len(study.cohort.where) > sum(bool(one.kept) for name, one in found.items() if name in written)
        or study.cohort.sources
    ):
        raise NotUnderstood("The model added a criterion that no line asks for.", "Try again, or use --model none.")
    for name in found.keys() - written:
        found[name].kept, found[name].why = None, found[name].why or "the model left it out"

    def step(line: CriterionLine, draft: Draft) -> Data:
        for section, declared in draft.definitions().items():
            declared.update(data.get(section, {}))
        return _step(line, next(written[name] for name, one in found.items() if one.kept is line))

    return _spec(criteria, list(found.values()), step, expand)[0]


def _step(line: CriterionLine, holds: Data) -> Data:
    return ({"not": holds} if line.excludes else holds) | {"name": line.label}


def _spec(
    criteria: CriteriaList, found: list[Assessment], step: Callable[[CriterionLine, Draft], Data], expand: Expand | None
) -> tuple[Data, list[str]]:
    """It is written afresh while any lines are at odds, so that those leave no set or choice behind."""
    at_odds = rivals(found)
    while True:
        for one in filter(lambda one: one.kept, at_odds):
            one.kept, one.why = None, "it is at odds with another line, so it may be for one group or have an exception"
        draft, kept, notes = Draft(), [one for one in found if one.kept], [_note(one) for one in found if one.why]
        if not (where := [step(one.kept, draft) for one in kept if one.kept]):
            raise refusal(notes)
        spec = {"version": 1, "title": criteria.title, **draft.definitions()}
        spec |= {
            "cohort": {"entry": EVERYONE, "where": where},
            "analyses": [{"kind": "feasibility", "not_assessed": notes}],
        }
        study = parse(spec)
        if not (at_odds := [kept[n] for n in contradicted(study, expand) if kept[n].line.number]):
            break
    for written, criterion in zip(where, study.cohort.where, strict=True):
        if notes and isinstance(criterion, Not) and _only_removes(study, criterion):
            written["optional"] = True
    return spec, [*criteria.notes, *draft.choices]


def _only_removes(study: Study, exclusion: Not) -> bool:
    """Whether a site that lacks some of its records can only count more, so that an upper bound stays one."""
    return not any(
        isinstance(node, Not)
        or (isinstance(node, SoMany) and node.at_most is not None)
        or (isinstance(node, Has) and node.count.holds(0))
        or (isinstance(node, EventSet) and (node.pick or any(study.concepts[one].codes for one in node.concepts)))
        for node in reachable(study, exclusion.not_)
    )


def _note(one: Assessment) -> Data:
    why = plain(one.why[:1].lower() + one.why[1:300]).rstrip(".")
    unseen = _UNRECORDED.search(one.line.text) and "at odds" not in why
    reason = "Records cannot show it." if unseen else f"Not read: {why}."
    return {"line": one.line.label, "reason": reason, "kept": one.kept and one.kept.label}


def refusal(notes: list[Data], problem: str = "None of the criteria can be assessed.") -> NotUnderstood:
    listed = [f"'{note['line'][:200]}': {note['reason']}" for note in notes]
    mend = "Reword them, or write a spec. A language model reads more: see --model."
    return NotUnderstood("\n".join([problem, *listed]), mend)


def from_spec(study: Study) -> tuple[Data, list[str]]:
    """Of a spec written for another analysis, only who enters is kept."""
    data = study.as_data()
    if screening(study):
        return data, []
    cohort = data["cohort"]
    if study.title:
        data["title"] = f"Feasibility of the criteria of: {study.title}"[:300]
    dropped = [key for key in ("analyses", "by") if data.pop(key, None)]
    dropped += [key for key in ("exit", "shift", "episodes") if cohort.pop(key, None)]
    if (period := data.pop("period", None)) and study.cohort.sources:
        dates = {limit: period[key] for key, limit in (("from", "ge"), ("to", "le")) if key in period}
        cohort["where"] = [{"date": dates}, *cohort.get("where", [])]
    elif period:
        dropped.append("period")
    notes = [f"Only the spec's criteria are used, and not its {', '.join(f'`{key}`' for key in dropped)}."]
    return data, notes + [_ABOUT_ENTRY] * bool(study.cohort.sources)


def with_feasibility(spec: Data, options: Data, outcome: str | None, search: Search) -> tuple[Data, list[str]]:
    """`options` and the outcome replace those that the spec has. Also gives the choices made."""
    (analysis,) = spec.get("analyses", [{"kind": "feasibility"}])
    draft = Draft()
    if outcome:
        for section, declared in draft.definitions().items():
            declared.update(spec.get(section, {}))
        try:
            meaning = Vocabulary(search).meaning(outcome.lower(), ANY_TABLE)
        except NotUnderstood as error:
            raise NotUnderstood(f"The outcome was not understood. {error.message}", error.suggestion) from None
        if meaning.concepts and not meaning.parts:  # the spec may have a set of its own by that name
            wanted = meaning.concepts.as_data()
            meaning = replace(meaning, key=declare_in(draft.concepts, meaning.key, wanted))
        options = options | {"outcome": draft.records([Term(meaning)])}
        spec = spec | draft.definitions()
    return spec | {"analyses": [analysis | options]}, draft.choices
