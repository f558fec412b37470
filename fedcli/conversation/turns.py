"""A line of questions: each is planned, its open choices are put to the researcher, and follow-ups change it."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import yaml

from fedcli.conversation.decisions import next_decision
from fedcli.planned import Planned
from fedcli.toolbox import Toolbox
from specs.language.model import Study
from specs.language.structure import unworded

Choose = Callable[[str, Sequence[str]], str]  # a question and its options, of which the first is the default


@dataclass(frozen=True)
class Turn:
    planned: Planned  # as the planner gave it
    plan: Planned  # with the researcher's answers
    answers: dict[str, str]
    changes: list[str]  # parts of the spec, each after + or -


def take_turn(
    toolbox: Toolbox, text: str, last: Turn | None, choose: Choose, may_run: bool, whole: bool = False
) -> Turn:
    """A `whole` question, such as a refusal offers, is never added to the last one, but may begin with it."""
    before = (last.plan if toolbox.model else last.planned) if last else None
    planned = toolbox.plan(text, None if whole else before, may_run=may_run)
    if whole and before:
        planned = replace(planned, follows_up=text.startswith(f"{before.question};"))
    last = last if planned.follows_up else None
    # A model revises the spec that has the earlier answers in it. The grammar starts again from the words.
    earlier = last.answers if last else {}
    answers = dict(earlier) if planned.trace else {}
    checked, question, notes = planned.checked, planned.question, []
    while decision := next_decision(study := checked.study, answers.__contains__):
        if (answer := earlier.get(decision.question, "")) not in decision.options:
            answer = choose(decision.question, list(decision.options))
        answers[decision.question] = answer
        if (option := decision.options[answer]) is not study:
            if (option.cohort, option.events, option.concepts) != (study.cohort, study.events, study.concepts):
                option = unworded(option).replace(title=option.title)  # "new users of warfarin" may no longer hold
            spec = option.as_data()
            if decision.rewords:
                question += f" ({answer})"
                spec["title"] = f"{study.title or ''} ({answer})"
            checked = replace(toolbox.checked(spec), from_graph=checked.from_graph)
            notes.append(f"{decision.question} You chose: {answer}.")
    notes += [f"Before you chose: {note}" for note in planned.choices] if notes else planned.choices
    notes += [f"Your earlier choice no longer applies: {earlier[one]}." for one in earlier if one not in answers]
    plan = replace(planned, question=question, checked=checked, choices=notes)
    return Turn(planned, plan, answers, changes(last.plan.study if last else planned.study, study))


def changes(before: Study, after: Study) -> list[str]:
    old, new = (list(_parts(unworded(study).as_data(), ())) for study in (before, after))
    return [f"- {part}" for part in old if part not in new] + [f"+ {part}" for part in new if part not in old]


def _parts(value: object, place: tuple[str, ...]) -> Iterator[str]:
    """A spec as lines of `path: value`, for comparing two. A list's items stay whole, except the named analyses."""
    if place == ("analyses",) and isinstance(value, list):
        value = {analysis["name"]: analysis for analysis in value}
    if isinstance(value, dict) and value:
        for key, inner in value.items():
            yield from _parts(inner, (*place, key))
        return
    for item in value if isinstance(value, list) and any(isinstance(item, dict) for item in value) else [value]:
        inline = yaml.safe_dump([item], default_flow_style=True, sort_keys=False, allow_unicode=True, width=math.inf)
        yield f"{'.'.join(place)}: {inline.strip()[1:-1]}"
