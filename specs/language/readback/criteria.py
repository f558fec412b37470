"""Criteria and variables in words."""

from typing import Any

from specs.language import model
from specs.language.readback.names import Names
from specs.language.readback.words import FIELDS, MEMBER, OPTIONAL, Anchor, date_text, days, listed, number, window

_COMPARISONS = {"ge": "at least {}", "gt": "above {}", "eq": "exactly {}", "le": "at most {}", "lt": "below {}"}
_DATES = {"ge": "on or after {}", "gt": "after {}", "eq": "on {}", "le": "on or before {}", "lt": "before {}"}
_AGES = {"ge": "{} or over", "gt": "over {}", "eq": "{}", "le": "{} or under", "lt": "under {}"}
_COUNTS = _COMPARISONS | {"gt": "more than {}", "lt": "fewer than {}"}
_TAKES = {"first": "earliest", "last": "latest", "min": "lowest", "max": "highest", "mean": "mean", "sum": "total"}
_SIGNS = {"add": " + ", "subtract": " − ", "multiply": " × ", "divide": " ÷ "}


def criterion_text(names: Names, criterion: model.Criterion, anchor: Anchor) -> str:
    """The criterion's meaning, after its label if it has one. The label alone could mislead."""
    meaning = _meaning(names, criterion, anchor) + OPTIONAL * criterion.optional
    return f"{criterion.name}: {meaning}" if criterion.name else meaning


def part_text(names: Names, criterion: model.Criterion, anchor: Anchor) -> str:
    """The criterion in words, bracketed where a neighbouring "and" or "or" could change its meaning."""
    text = criterion_text(names, criterion, anchor)
    group = isinstance(criterion, model.All | model.AnyOf | model.SoMany)
    several = isinstance(criterion, model.Facts) and len(criterion.given()) > 1
    return f"({text})" if group or several or criterion.name else text


def _meaning(names: Names, criterion: model.Criterion, anchor: Anchor) -> str:
    match criterion:
        case model.All():
            return ", and ".join(part_text(names, part, anchor) for part in criterion.all)
        case model.AnyOf():
            return ", or ".join(part_text(names, part, anchor) for part in criterion.any)
        case model.Not(not_=model.Has(name=None, optional=False) as has) if _is_any(has):
            return f"no {names.event(has.has)} {nearby(has, anchor)}"
        case model.Not():
            return f"not ({criterion_text(names, criterion.not_, anchor)})"
        case model.SoMany():
            limits = {"at least": criterion.at_least, "at most": criterion.at_most}
            many = " and ".join(f"{word} {limit}" for word, limit in limits.items() if limit is not None)
            return f"{many} of: " + "; ".join(part_text(names, part, anchor) for part in criterion.of)
        case model.Has():
            return _has(names, criterion, anchor)
        case model.Compared():
            variable = names.study.variables[criterion.variable]
            suffix = f" {variable.unit}" if isinstance(variable, model.InUnit) and variable.unit else ""
            return f"{names.variable(criterion.variable)} is {_compared(criterion)}{suffix}"
        case model.Facts():
            return ", and ".join(_fact(names, key, value, anchor) for key, value in criterion.given())


def _is_any(has: model.Has) -> bool:
    return has.count.limits() == [("ge", 1)] and not has.distinct


def _has(names: Names, has: model.Has, anchor: Anchor) -> str:
    found = f"{names.one(has.has)} {nearby(has, anchor)}"
    if _is_any(has):
        return f"has {found}"
    often = _compared(has.count, _COUNTS)
    counted = {
        None: f"{often} time{'' if often.endswith(' 1') else 's'}",
        "days": f"on {often} different days",
        "concepts": f"with {often} different concepts",
        "visits": f"at {often} different visits",
    }[has.distinct]
    apart = f", each {_compared(has.apart, _COUNTS)} days after the last" if has.apart else ""
    return f"has {found}, {counted}{apart}"


def nearby(near: model.Nearby, anchor: Anchor) -> str:
    text = window(near.days, anchor)
    if near.ends != model.ANY_TIME:
        ending = f"ending {window(near.ends, anchor)}"
        text = ending if near.days == model.ANY_TIME else f"starting {text} and {ending}"
    if near.same_visit:
        text += f" at the same visit as {anchor.record}"
    return text + (" (also outside the observation period)" if near.anywhere else "")


def _fact(names: Names, key: str, value: Any, anchor: Anchor) -> str:
    if isinstance(value, model.AgeRange):
        return f"aged {_compared(value, _AGES)} {anchor.at}" + (" (by year of birth alone)" if value.by_year else "")
    if isinstance(value, model.Observed):
        sides = [f"{days(count)} {side}" for side, count in value if count]
        return f"observed for at least {listed(sides)} {anchor.start}" if sides else f"observed on {anchor.start}"
    if key in ("sex", "race", "ethnicity"):
        groups = listed((x.replace("_", " ") if isinstance(x, str) else f"concept {x} itself" for x in value), "or")
        return groups if groups in ("female", "male") else f"{key} recorded as {groups}"
    if key in ("date", "end_date"):
        when = " and ".join(_DATES[name].format(date_text(limit)) for name, limit in value.limits())
        return f"{anchor.start if key == 'date' else anchor.end} is {when}"
    if key == "length" and anchor == MEMBER:
        return f"the {FIELDS['days_in_cohort']} is {_compared(value)} days"
    owner = f"{anchor.record}'s " if anchor.record != "that event" else ""
    if key in model.CONCEPT_FIELDS:
        choices = (names.concepts[one] if isinstance(one, str) else f"concept {one} itself" for one in value)
        return f"{owner}{FIELDS[key]} is {listed(choices, 'or')}"
    return f"{owner}{FIELDS[key]} is {_compared(value)}{_unit(value) if isinstance(value, model.InUnit) else ''}"


def variable_text(names: Names, variable: model.Variable, anchor: Anchor) -> str:
    match variable:
        case model.Summary():
            return _summary(variable, f"{names.event(variable.of)} {nearby(variable, anchor)}", anchor)
        case model.Own(field="length") if anchor != MEMBER:
            return f"the {FIELDS['length']} of {anchor.record}"
        case model.Own(field="length" | "days_in_cohort"):
            return f"the {FIELDS['days_in_cohort']}, in days, both counted"
        case model.Own():
            return f"the {FIELDS[variable.field]} {anchor.at}{_unit(variable, ', in ')}"
        case model.Arithmetic():
            operation, operands = variable.operation
            return _SIGNS[operation].join(names.variable(x) if isinstance(x, str) else number(x) for x in operands)
        case model.Sequence():
            return (
                f"the order in which {names.events(variable.sequence, 'and')} first appear "
                f"{nearby(variable, anchor)}, up to step {variable.first}"
            )


def _summary(summary: model.Summary, found: str, anchor: Anchor) -> str:
    match summary.take:
        case "count":
            counted = f"different {summary.distinct} with" if summary.distinct else "records of"
            return f"the number of {counted} {found}"
        case "days_covered":
            return f"the number of days covered by {found}"
        case "days_to_first":
            return f"the days from {anchor.start} to the earliest {found}"
    return f"the {_TAKES[summary.take]} {FIELDS[summary.field]} of {found}{_unit(summary, ', in ')}"


def _compared(limits: model.Range, forms: dict[str, str] = _COMPARISONS) -> str:
    if [name for name, _ in limits.limits()] == ["ge", "le"]:
        return " to ".join(number(limit) for _, limit in limits.limits())
    return " and ".join(forms[name].format(number(limit)) for name, limit in limits.limits())


def _unit(values: model.InUnit, lead: str = " ") -> str:
    if values.raw:
        return " (as recorded, whatever the unit)"
    assumed = f" (a value without a unit is read as {values.assume_unit})" if values.assume_unit else ""
    return f"{lead}{values.unit}{assumed}" if values.unit else ""
