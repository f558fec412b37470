"""A protocol's inclusions and exclusions as steps of the cohort. One that cannot be read is a serious departure."""

import copy
import re
from collections.abc import Iterator

from fedcli.grammar.draft import Data, Draft
from fedcli.grammar.sentences import names
from fedcli.grammar.syntax import Term
from fedcli.replication.protocol import Recorded
from fedcli.replication.worksheet import Worksheet, is_death, why
from fedcli.trials.criteria_list import CriterionLine
from fedcli.trials.trial import line_step
from specs.errors import NotUnderstood
from specs.language.model import ConceptSet
from specs.language.readback.words import listed

_DEATH = re.compile(r"\b(alive|d(eaths?|ead|ied?|ying)|mortality)\b", re.IGNORECASE)
_LOOKS_AHEAD = re.compile(
    r"\b(after|following|subsequent\w*|follow(ed|[- ]up)|later|next|(in|within|during) the first|during the study"
    r"|days of (starting|initiat\w+)"
    rf"|surviv\w+)\b|{_DEATH.pattern}",
    re.IGNORECASE,
)
_WRITE_A_WINDOW = "It could not be read. For later time, write {has: TERM, days: [FROM, TO]} or `observed_after_days`."


def eligibility_steps(sheet: Worksheet, treatments: list[Term]) -> Iterator[Data]:
    stated = sheet.protocol.eligibility
    lines = [*((line, False) for line in stated.include), *((line, True) for line in stated.exclude)]
    for number, (line, excludes) in enumerate(lines, 1):
        try:
            step = criterion(sheet, number, line, excludes)
            if isinstance(line, str):
                _spare_the_first_dose(sheet, line, step, sheet.draft.records(treatments))
            yield step
        except NotUnderstood as error:
            text = line if isinstance(line, str) else listed(line.has, "or")
            kind = "exclusion" if excludes else "inclusion"
            reason = _WRITE_A_WINDOW if isinstance(line, str) and _LOOKS_AHEAD.search(line) else why(error)
            sheet.depart("eligibility", f"The {kind} '{text}' was left out. {reason}", serious=True)
            if _LOOKS_AHEAD.search(line) if isinstance(line, str) else _reaches_ahead(line):
                sheet.looks_ahead.append(text)
    if stated.observed_after_days:
        yield {"observed": {"after": stated.observed_after_days}}


def criterion(sheet: Worksheet, number: int, line: str | Recorded, excludes: bool = False) -> Data:
    """One inclusion or exclusion as a step of the cohort. One that cannot be read adds nothing to the study."""
    if isinstance(line, Recorded):
        has = {"has": sheet.draft.records([sheet.term(text) for text in line.has]), "days": list(line.days)}
        return {"not": has} if excludes else has
    trial = copy.deepcopy(sheet.draft)
    step = line_step(CriterionLine(number, line, excludes), trial, sheet.search, sheet.as_of)
    if _DEATH.search(line) and {"table": ["death"]} in trial.events.values():
        raise NotUnderstood("A line is about time before time zero, when nobody has died.", _WRITE_A_WINDOW)
    vars(sheet.draft).update(vars(trial))
    return step


def note_earlier_cases(sheet: Worksheet, outcomes: list[list[Term]], steps: list[Data]) -> None:
    """Notes the departure that a comparison excludes persons who had the outcome before, if the protocol does not."""
    absent = [step["not"] for step in steps if "not" in step]
    excluded = {one.get("has") for one in absent if one.get("days", [None])[0] is None}
    for terms in outcomes:
        if sheet.draft.records(terms) not in excluded and not all(map(is_death, terms)):
            text = f"Any {names(terms)} before follow-up excludes, though the protocol has no such exclusion."
            sheet.depart("eligibility", text)


def _spare_the_first_dose(sheet: Worksheet, line: str, step: Data, treatments: str) -> None:
    """Ends a criterion's window before day 0, or "Prior use of warfarin" would exclude every new user of it."""
    for absent in _absences(step):
        if absent["days"][1] == 0 and _concepts(sheet.draft, absent["has"]) & _concepts(sheet.draft, treatments):
            absent["days"] = [absent["days"][0], -1]
            sheet.draft.choose(f"'{line}' covers a treatment, so it looks only at days before time zero.")


def _absences(step: Data, negated: bool = False) -> Iterator[Data]:
    """The tests for a record that count against a person."""
    if negated and "has" in step and "days" in step:
        yield step
    if "not" in step:
        yield from _absences(step["not"], not negated)
    for part in (*step.get("all", ()), *step.get("any", ())):
        yield from _absences(part, negated)


def _concepts(draft: Draft, name: str) -> set[int | str]:
    """The concept sets under an event set, and their ids."""
    events, found = draft.events[name], set[int | str]()
    for source in _several(events.get("of", [])):
        found |= _concepts(draft, source)
    for key in _several(events.get("concepts", [])):
        found |= {key, *(item.id for item in ConceptSet.model_validate(draft.concepts[key]).include)}
    return found


def _several(names: str | list[str]) -> list[str]:
    return [names] if isinstance(names, str) else names


def _reaches_ahead(line: Recorded) -> bool:
    return not isinstance(last := line.days[1], int) or last > 0
