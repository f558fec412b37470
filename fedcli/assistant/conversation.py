"""A line of questions: each is planned, its open choices are put to the researcher, and follow-ups change it."""

import difflib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from fedcli.assistant.decisions import next_decision
from fedcli.planned import Planned
from fedcli.toolbox import Toolbox
from specs.errors import NotUnderstood
from specs.load import dumps
from specs.model import Study

Choose = Callable[[str, Sequence[str]], str]  # a question and its options, of which the first is the default

_QUOTED = re.compile(r"'([^']+)'")
_NEITHER = "none of these"


@dataclass(frozen=True)
class Turn:
    planned: Planned  # as the planner gave it
    plan: Planned  # with the researcher's answers
    answers: dict[str, str]
    changes: list[str]  # lines of the spec, each after + or -


def take_turn(toolbox: Toolbox, text: str, last: Turn | None, choose: Choose, may_run: bool) -> Turn:
    planned = _planned(toolbox, text, last, choose, may_run)
    last = last if planned.follows_up else None
    # A model revises the spec that has the earlier answers in it. The grammar starts again from the words.
    answers = dict(last.answers) if last else {}
    seen = set(answers) if planned.trace else set()
    study, chosen = planned.study, []
    while decision := next_decision(study, seen.__contains__):
        seen.add(decision.question)
        if answers.get(decision.question) not in decision.options:
            answers[decision.question] = choose(decision.question, list(decision.options))
        if (option := decision.options[answers[decision.question]]) is not study:
            study = toolbox.check(option.as_data())
            chosen.append(f"{decision.question} You chose: {answers[decision.question]}.")
    # The planner's notes describe its own spec, so they go once that has changed. The read-back remains.
    plan = replace(planned, study=study, choices=chosen) if chosen else planned
    before = last.plan.study if last else planned.study
    return Turn(planned, plan, answers, changes(before, study))


def changes(before: Study, after: Study) -> list[str]:
    """With the top-level key under which each line stands."""
    old, new = (dumps(study.replace(title=None)).splitlines() for study in (before, after))
    shown, heading = [], None
    for line in list(difflib.unified_diff(old, new, n=len(old) + len(new), lineterm=""))[3:]:
        if line[1:2].isalpha():
            heading = line if line.startswith(" ") else None
        if not line.startswith(" "):
            shown += [heading, line] if heading else [line]
            heading = None
    return [f"{line[0]} {line[1:]}" for line in shown]


def _planned(toolbox: Toolbox, text: str, last: Turn | None, choose: Choose, may_run: bool) -> Planned:
    """Where the grammar cannot tell which concept a term means, the researcher says."""
    earlier = (last.plan if toolbox.model else last.planned) if last else None
    asked: set[str] = set()
    while True:
        try:
            return toolbox.plan(text, earlier, may_run=may_run)
        except NotUnderstood as error:
            quoted = None if toolbox.model else _QUOTED.search(error.message)
            said = quoted and re.search(rf'"?\b{re.escape(quoted[1])}\b"?', text, re.IGNORECASE)
            if not quoted or not said or quoted[1] in asked or not (meanings := _meanings(toolbox, quoted[1])):
                raise
            asked.add(quoted[1])
            if (meant := choose(f"Which concept is meant by '{quoted[1]}'?", [_NEITHER, *meanings])) == _NEITHER:
                raise
            text = f'{text[: said.start()]}"{meanings[meant]}"{text[said.end() :]}'


def _meanings(toolbox: Toolbox, term: str) -> dict[str, str]:
    """Each as it is shown, and as a question would name it."""
    coding = toolbox.code(term)
    if coding.exact or not (coding.concepts or coding.rivals):
        return {}
    guess = [coding.concepts.name] if coding.concepts and coding.concepts.name else []
    names = {name: name for name in guess + [rival for rival in coding.rivals if not rival.endswith(")")]}
    others = [one for one in coding.candidates if one.name.lower() not in map(str.lower, names)]
    return names | {f"{one.name} ({one.domain.lower()} {one.id})": f"concept {one.id}" for one in others[:6]}
