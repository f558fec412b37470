"""Finds what tells a comparison's arms apart. They cannot be alike in that, so it is no covariate."""

import datetime
from collections.abc import Callable, Iterator
from typing import Any

from specs.analyses.common.characteristics import Characteristic
from specs.language.model import All, AnyOf, Compared, Criterion, Facts, Not, Own, SoMany, Study
from specs.language.model.base import OPERATORS
from specs.language.omop import DEMOGRAPHICS

Subject = tuple[str, object]  # a key of `Facts`, a variable, or a criterion taken whole
AGE_AT_INDEX: Subject = ("fact", "age")
INDEX_DATE: Subject = ("fact", "date")
_ORDERED = ("age", "date")
Arms = tuple[Criterion, Criterion]


def confounders(study: Study, arms: Arms, covariates: tuple[Characteristic, ...]) -> list[Characteristic]:
    def subjects(line: Characteristic) -> set[Subject]:
        if line.where is None:
            return {_variable(study, line.variable or "")}
        return {_test(study, part)[0] for part in _simple_parts(line.where)}

    return [line for line in covariates if not all(divides(study, arms, one) for one in subjects(line))]


def divides(study: Study, arms: Arms, subject: Subject) -> bool:
    """Whether no value of the subject can occur in both arms. A limit that both have, such as 18 or over, can."""
    shared = [part for part in _required(arms[0]) if part in _required(arms[1])]
    tests = [_test(study, part) for arm in arms for part in _simple_parts(arm)]
    values = [value for about, _, telling in tests if about == subject for value in telling]

    def holds(criterion: Criterion, value: object) -> bool | None:
        """None where it turns on something else."""
        if bare(criterion) in shared:
            return True
        if isinstance(criterion, Not):
            return None if (inner := holds(criterion.not_, value)) is None else not inner
        if group := _group(criterion):
            parts, least, most = group
            found = [holds(part, value) for part in parts]
            sure, possible = found.count(True), len(found) - found.count(False)
            if possible < least or sure > most:
                return False
            return True if least <= sure and possible <= most else None
        about, test, _ = _test(study, criterion)
        return test(value) if about == subject else None

    # Those who meet both criteria are left out, so where one criterion is settled, one arm is ruled out.
    return bool(values) and all(any(holds(arm, value) is not None for arm in arms) for value in values)


def bare(criterion: Criterion) -> Criterion:
    """Without the keys that do not change who meets it."""
    return criterion.replace(name=None, optional=False)


def _group(criterion: Criterion) -> tuple[list[Criterion], int, int] | None:
    """Its parts, and the fewest and the most of them that may hold."""
    match criterion:
        case All(all=parts):
            return list(parts), len(parts), len(parts)
        case AnyOf(any=parts):
            return list(parts), 1, len(parts)
        case SoMany(of=parts, at_least=least, at_most=most):
            return list(parts), least or 0, len(parts) if most is None else most
        case Facts() if len(facts := criterion.given()) > 1:
            return [Facts(**{key: wanted}) for key, wanted in facts], len(facts), len(facts)
    return None


def _required(criterion: Criterion) -> list[Criterion]:
    group = _group(criterion)
    if group and group[1] == len(group[0]):
        return [one for part in group[0] for one in _required(part)]
    return [bare(criterion)]


def _simple_parts(criterion: Criterion) -> Iterator[Criterion]:
    if isinstance(criterion, Not):
        yield from _simple_parts(criterion.not_)
    elif group := _group(criterion):
        for part in group[0]:
            yield from _simple_parts(part)
    else:
        yield criterion


def _variable(study: Study, name: str) -> Subject:
    variable = study.variables[name].replace(name=None)
    return AGE_AT_INDEX if variable == Own(field="age") else ("variable", variable)


def _test(study: Study, part: Criterion) -> tuple[Subject, Callable[[Any], bool], list[object]]:
    """What a simple criterion is about, its test of a value of that, and values on each side of the test."""
    wanted: Any
    key, wanted = part.given()[0] if isinstance(part, Facts) else ("", part)
    if key in DEMOGRAPHICS:
        concepts = [concept for one in wanted for concept in DEMOGRAPHICS[key].get(one, (one,))]
        return ("fact", key), concepts.__contains__, [*concepts, None]
    if key in _ORDERED or isinstance(part, Compared):
        subject = _variable(study, part.variable) if isinstance(part, Compared) else ("fact", key)
        limits = [(OPERATORS[name], _number(limit)) for name, limit in wanted.limits()]
        step = 1e-6 if subject[0] == "variable" else 1  # ages and days are whole
        near: list[object] = [limit + side * step for _, limit in limits for side in (-1, 0, 1)]
        return subject, lambda value: all(compare(value, limit) for compare, limit in limits), near
    return ("criterion", bare(part)), bool, [True, False]


def _number(limit: float | datetime.date) -> float:
    return limit.toordinal() if isinstance(limit, datetime.date) else limit
