"""A trial's criteria, from a list of lines or from a spec, as a study with one `feasibility` analysis."""

import datetime
import json
import re
from collections.abc import Sequence
from dataclasses import replace

from fedcli.grammar.criteria_list import CriteriaList, CriterionLine
from fedcli.grammar.draft import Data, Draft, declare_in
from fedcli.grammar.eligibility import eligibility
from fedcli.grammar.phrases import ANY_TABLE
from fedcli.grammar.syntax import Term
from fedcli.grammar.terms import Search, Vocabulary
from specs.analyses.feasibility import screening
from specs.errors import NotUnderstood
from specs.language.model import EVERYONE, Study

_NAME_EACH = "Reword or remove each of them. No line is ever skipped."
# Registries list "No prior stroke" as an exclusion, and mean that a stroke excludes.
_REQUIREMENT = re.compile(
    r"^(?:(?:patient|participant|subject)s? )?(?:(?:with|has|have|who have) )?(?:no|never|neither)\b"
    r"|\b(?:must|should)\b",
    re.IGNORECASE,
)
_ABOUT_ENTRY = (
    "The criteria, age included, are about a patient's entry, however long ago. "
    "Write `entry: everyone` to make them about the screening date."
)
_SAY_WHO = (
    "As an exclusion, it may say who is left out or who may stay. "
    "Move it to the inclusions, reworded if need be, or name only what excludes."
)


def by_grammar(criteria: CriteriaList, search: Search, as_of: datetime.date) -> tuple[Data, list[str]]:
    """The spec without its analysis, and the choices made."""
    draft, steps, refused = Draft(), [], []
    for line in criteria.lines:
        try:
            steps.append(line_step(line, draft, search, as_of))
        except NotUnderstood as error:
            refused.append((line, f"{error.message} {error.suggestion}"))
    if refused:
        raise _not_understood(refused, f"{_NAME_EACH} A language model reads more: see --model.")
    return _spec(criteria, draft.definitions(), steps), [*criteria.notes, *draft.choices]


def line_step(line: CriterionLine, draft: Draft, search: Search, as_of: datetime.date) -> Data:
    if line.has_list:
        raise NotUnderstood("It has a list of its own.", "Write the list as one line, with 'and' or 'or'.")
    if _is_two_faced(line):
        raise NotUnderstood("It has two readings.", _SAY_WHO)
    parts = eligibility(line.text, draft, search, as_of)
    if not line.excludes:
        return _step(line, parts)
    if all("not" in part for part in parts):
        draft.choose(f"Line {line.number} excludes those who lack what it names, so every eligible patient has it.")
    if sum("has" in part or "variable" in part for part in parts) > 1:
        text = line.text.lower()
        if re.search("[,;]", text) or (re.search(r"\band\b(?! [\d<>≤≥])", text) and "both" not in text.split()):
            mend = "Join them with 'or', or write 'both … and'."
            raise NotUnderstood("Could not tell whether each part excludes, or only all together.", mend)
        draft.choose(f"Line {line.number} excludes only those who meet all of it; write 'or' to exclude for any part.")
    return _step(line, parts)


def _is_two_faced(line: CriterionLine) -> bool:
    return line.excludes and bool(_REQUIREMENT.search(line.text))


def model_question(criteria: CriteriaList) -> str:
    if refused := [(line, _SAY_WHO) for line in criteria.lines if _is_two_faced(line)]:
        raise _not_understood(refused, _NAME_EACH)
    listed = json.dumps({name: line.text for name, line in _named(criteria).items()}, ensure_ascii=False)
    return (
        "Write a trial's criteria as a `count` of a cohort with `entry: {date: today}`. Give `where` exactly one "
        "criterion for each line below, in order, with its key as the `name`. It holds for one of whom the line "
        "is true: some lines exclude, and are negated afterwards. No window may reach past day 0. Leave out a line "
        f"that records cannot show, and do not run the study. Square brackets hold a line's own list. {listed}"
    )


def from_model(criteria: CriteriaList, study: Study) -> Data:
    """The spec from a model's study, which must have exactly one criterion for each line."""
    data = study.as_data()
    written = data["cohort"].get("where", [])
    steps = {step.get("name"): step for step in written}
    lines = _named(criteria)
    if lacking := [(line, "The model wrote no criterion for it.") for name, line in lines.items() if name not in steps]:
        raise _not_understood(lacking, _NAME_EACH)
    if len(written) > len(criteria.lines) or study.cohort.sources:
        raise NotUnderstood("The model added a criterion that no line asks for.", "Try again, or use --model none.")
    definitions: Data = {key: data[key] for key in ("concepts", "events", "variables") if key in data}
    return _spec(criteria, definitions, [_step(line, [steps[name] | {"name": None}]) for name, line in lines.items()])


def _named(criteria: CriteriaList) -> dict[str, CriterionLine]:
    return {f"criterion {n}": line for n, line in enumerate(criteria.lines, 1)}


def _step(line: CriterionLine, parts: list[Data]) -> Data:
    whole = parts[0] if len(parts) == 1 else {"all": parts}
    return ({"not": whole} if line.excludes else whole) | {"name": line.label}


def _spec(criteria: CriteriaList, definitions: Data, steps: list[Data]) -> Data:
    return {"version": 1, "title": criteria.title, **definitions, "cohort": {"entry": EVERYONE, "where": steps}}


def _not_understood(refused: Sequence[tuple[CriterionLine, str]], mend: str) -> NotUnderstood:
    lines = [f"Line {line.number}, '{line.text[:200]}': {why}" for line, why in refused]
    return NotUnderstood("\n".join([f"{len(lines)} of the criteria could not be read.", *lines]), mend)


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
