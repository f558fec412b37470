"""Criteria and variables in words."""

from typing import Any

from specs.language.model import (
    ANY_TIME,
    CONCEPT_FIELDS,
    AgeRange,
    All,
    AnyOf,
    Arithmetic,
    Compared,
    Criterion,
    Facts,
    Has,
    InUnit,
    Nearby,
    Not,
    Observed,
    Own,
    Sequence,
    SoMany,
    Summary,
    Variable,
)
from specs.language.readback.names import Names
from specs.language.readback.words import (
    COMPARISONS,
    FIELDS,
    MEMBER,
    OPTIONAL,
    Anchor,
    compared,
    dated,
    days,
    listed,
    number,
    unit,
    window,
)

_AGES = {"ge": "{} or over", "gt": "over {}", "eq": "{}", "le": "{} or under", "lt": "under {}"}
_COUNTS = COMPARISONS | {"gt": "more than {}", "lt": "fewer than {}"}
_TAKES = {"first": "earliest", "last": "latest", "min": "lowest", "max": "highest", "mean": "mean", "sum": "total"}
_SIGNS = {"add": " + ", "subtract": " − ", "multiply": " × ", "divide": " ÷ "}


def criterion_text(names: Names, criterion: Criterion, anchor: Anchor) -> str:
    """The criterion's meaning, after its label if it has one. The label alone could mislead."""
    meaning = _meaning(names, criterion, anchor) + OPTIONAL * criterion.optional
    return f"{criterion.name}: {meaning}" if criterion.name else meaning


def part_text(names: Names, criterion: Criterion, anchor: Anchor) -> str:
    """The criterion in words, bracketed where a neighbouring "and" or "or" could change its meaning."""
    text = criterion_text(names, criterion, anchor)
    several = isinstance(criterion, All | AnyOf | SoMany) or (
        isinstance(criterion, Facts) and len(criterion.given()) > 1
    )
    return f"({text})" if several or criterion.name else text


def _meaning(names: Names, criterion: Criterion, anchor: Anchor) -> str:
    match criterion:
        case All():
            return ", and ".join(part_text(names, part, anchor) for part in criterion.all)
        case AnyOf():
            return ", or ".join(part_text(names, part, anchor) for part in criterion.any)
        case Not(not_=Has(name=None, optional=False) as has) if _is_any(has):
            return f"no {names.event(has.has)} {nearby(has, anchor)}"
        case Not():
            return f"not ({criterion_text(names, criterion.not_, anchor)})"
        case SoMany():
            limits = {"at least": criterion.at_least, "at most": criterion.at_most}
            many = " and ".join(f"{word} {limit}" for word, limit in limits.items() if limit is not None)
            return f"{many} of: " + "; ".join(part_text(names, part, anchor) for part in criterion.of)
        case Has():
            return _has(names, criterion, anchor)
        case Compared():
            variable = names.study.variables[criterion.variable]
            suffix = f" {variable.unit}" if isinstance(variable, InUnit) and variable.unit else ""
            return f"{names.variable(criterion.variable)} is {compared(criterion)}{suffix}"
        case Facts():
            return ", and ".join(_fact(names, key, value, anchor) for key, value in criterion.given())


def _is_any(has: Has) -> bool:
    return has.count.limits() == [("ge", 1)] and not has.distinct


def _has(names: Names, has: Has, anchor: Anchor) -> str:
    found = f"{names.one(has.has)} {nearby(has, anchor)}"
    if _is_any(has):
        return f"has {found}"
    often = compared(has.count, _COUNTS)
    counted = {
        None: f"{often} time{'' if often.endswith(' 1') else 's'}",
        "days": f"on {often} different days",
        "concepts": f"with {often} different concepts",
        "visits": f"at {often} different visits",
    }[has.distinct]
    return f"has {found}, {counted}" + (
        f", each {compared(has.apart, _COUNTS)} days after the last" if has.apart else ""
    )


def nearby(near: Nearby, anchor: Anchor) -> str:
    text = window(near.days, anchor)
    if near.ends != ANY_TIME:
        ending = f"ending {window(near.ends, anchor)}"
        text = ending if near.days == ANY_TIME else f"starting {text} and {ending}"
    if near.same_visit:
        text += f" at the same visit as {anchor.record}"
    return text + (" (also outside the observation period)" if near.anywhere else "")


def _fact(names: Names, key: str, value: Any, anchor: Anchor) -> str:
    if isinstance(value, AgeRange):
        return f"aged {compared(value, _AGES)} {anchor.at}" + (" (by year of birth alone)" if value.by_year else "")
    if isinstance(value, Observed):
        sides = [f"{days(count)} {side}" for side, count in value if count]
        return f"observed for at least {listed(sides)} {anchor.start}" if sides else f"observed on {anchor.start}"
    if key in ("sex", "race", "ethnicity"):
        groups = listed((x.replace("_", " ") if isinstance(x, str) else f"concept {x} itself" for x in value), "or")
        return groups if groups in ("female", "male") else f"{key} recorded as {groups}"
    if key in ("date", "end_date"):
        return f"{anchor.start if key == 'date' else anchor.end} is {dated(value)}"
    if key == "length" and anchor == MEMBER:
        return f"the {FIELDS['days_in_cohort']} is {compared(value)} days"
    owner = f"{anchor.record}'s " if anchor.record != "that event" else ""
    if key in CONCEPT_FIELDS:
        choices = (names.concepts[one] if isinstance(one, str) else f"concept {one} itself" for one in value)
        return f"{owner}{FIELDS[key]} is {listed(choices, 'or')}"
    return f"{owner}{FIELDS[key]} is {compared(value)}{unit(value) if isinstance(value, InUnit) else ''}"


def variable_text(names: Names, variable: Variable, anchor: Anchor) -> str:
    match variable:
        case Summary():
            return _summary(variable, f"{names.event(variable.of)} {nearby(variable, anchor)}", anchor)
        case Own(field="length") if anchor != MEMBER:
            return f"the {FIELDS['length']} of {anchor.record}"
        case Own(field="length" | "days_in_cohort"):
            return f"the {FIELDS['days_in_cohort']}, in days, both counted"
        case Own():
            return f"the {FIELDS[variable.field]} {anchor.at}{unit(variable, ', in ')}"
        case Arithmetic():
            operation, operands = variable.operation
            return _SIGNS[operation].join(names.variable(x) if isinstance(x, str) else number(x) for x in operands)
        case Sequence():
            return (
                f"the order in which {names.events(variable.sequence, 'and')} first appear "
                f"{nearby(variable, anchor)}, up to step {variable.first}"
            )


def _summary(summary: Summary, found: str, anchor: Anchor) -> str:
    match summary.take:
        case "count":
            counted = f"different {summary.distinct} with" if summary.distinct else "records of"
            return f"the number of {counted} {found}"
        case "days_covered":
            return f"the number of days covered by {found}"
        case "days_to_first":
            return f"the days from {anchor.start} to the earliest {found}"
    return f"the {_TAKES[summary.take]} {FIELDS[summary.field]} of {found}{unit(summary, ', in ')}"
