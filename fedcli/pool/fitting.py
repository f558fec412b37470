"""Turns a site's draws into cells, fitted together by weighted least squares so that totals and their parts agree.

Only draws of one number are fitted together, so the noise of cases stays independent of the noise of members.
Nothing is clipped at 0, which would bias every sum.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from specs.language.labels import stratum_key
from specs.language.model import Quantity, Study
from specs.language.structure import attrition_steps, enters_within
from specs.protocol import cells, draws
from specs.protocol.cells import ATTRITION, DIAGNOSTICS, Cell
from specs.protocol.counts import Bounds
from specs.protocol.messages import PRESENT, SiteDescription
from specs.protocol.quantities import CENTRED, LEAVING, MEASURED, MEMBERS, REMAINING, UNMEASURED

_NOBODY = Bounds(0, 0)


class _Name(NamedTuple):
    analysis: str
    quantity: str
    keys: frozenset[tuple[str, str]] = frozenset()
    is_sum: bool = False

    def overall(self, by: set[str]) -> "_Name":
        """The same number, over all of the study's strata."""
        return self._replace(keys=frozenset(item for item in self.keys if item[0] not in by))


_Numbers = dict[_Name, Bounds]


def cells_in(arrow: bytes, study: Study, site: SiteDescription | None) -> list[Cell]:
    """The cells of a site's answer, whichever lane it took. Raises ValueError for a stream that is not well formed."""
    if not draws.holds_draws(arrow):
        is_reworded = site and PRESENT not in site.features and enters_within(study.cohort)
        return _without_entry_steps(cells.from_arrow(arrow), study) if is_reworded else cells.from_arrow(arrow)
    checks = site.data_checks if site else {}
    if not all(0 <= low <= high < 2**63 for low, high in checks.values()):
        raise ValueError("a data check is negative, too large, or has its bounds in the wrong order")
    found = fitted(draws.from_arrow(arrow), study)
    return found + [Cell(DIAGNOSTICS, name, {}, Bounds(*ends)) for name, ends in checks.items()]


def _without_entry_steps(sent: list[Cell], study: Study) -> list[Cell]:
    """A site that lacks `within` is sent an entry on events, whose steps of observation and period drop nobody."""
    steps = ["1", *(str(n + 1 + bool(study.period)) for n in range(2, len(attrition_steps(study)) + 1))]
    return [
        replace(cell, stratum=REMAINING.at(steps.index(cell.stratum["step"]) + 1)) if is_step else cell
        for cell in sent
        if not (is_step := cell.analysis == ATTRITION) or cell.stratum.get("step") in steps
    ]


def fitted(drawn: Sequence[draws.Draw], study: Study) -> list[Cell]:
    """One site's cells, in the order of its draws. The steps of the attrition, and members not drawn, come last."""
    by, steps = {stratum_key(one) for one in study.by}, len(attrition_steps(study))
    names = [_Name(one.analysis, one.quantity, frozenset(one.stratum.items()), one.is_sum) for one in drawn]
    numbers = {name: Bounds.noisy(one.value, one.sd) for name, one in zip(names, drawn, strict=True)}
    cohort, members = _step(REMAINING, steps), (_Name(one.label, MEMBERS.name) for one in study.analyses)
    same_as = {name: cohort for name in members if name not in numbers and cohort in numbers}

    # Each total's parts, by the table that they are in: one of an analysis, with one set of keys.
    tables: dict[_Name, dict[tuple[str, frozenset[str]], _Numbers]] = defaultdict(lambda: defaultdict(dict))
    for name, one in zip(names, drawn, strict=True):
        if one.adds_up and (whole := name.overall(by)) != name:
            tables[same_as.get(whole, whole)][one.analysis, frozenset(one.stratum)][name] = numbers[name]
    if cohort in numbers:
        numbers |= _attrition(numbers, steps, tables.pop(cohort, {}).values())
    for whole, own in tables.items():
        if whole in numbers:
            numbers[whole], parts = _together(numbers[whole], own.values())
            numbers |= parts
    numbers |= {name: numbers[whole] for name, whole in same_as.items()}

    strata = {name._replace(is_sum=False): one.stratum for name, one in zip(names, drawn, strict=True)}
    found = []
    for name in dict.fromkeys(name._replace(is_sum=False) for name in numbers):
        total = numbers.get(name._replace(is_sum=True))
        persons = numbers.get(name) or _persons_of_sum(name, numbers)
        found.append(Cell(name.analysis, name.quantity, strata.get(name) or dict(name.keys), persons, total))
    return found


def _step(quantity: Quantity, step: int) -> _Name:
    return _Name(ATTRITION, quantity.name, frozenset(quantity.at(step).items()))


def _together(drawn: Bounds, tables: Iterable[_Numbers]) -> tuple[Bounds, _Numbers]:
    """A total, as the weighted mean of its own draw and of each table's sum, and the parts that add up to that.

    A table that is further from the draw than noise can take it, as capped events may be, is left as it is.
    """
    summed = [(table, sum(table.values(), _NOBODY)) for table in tables]
    agreeing = [(table, total) for table, total in summed if not _differ(total, drawn)]
    if not agreeing:
        return drawn, {}
    estimates = [drawn, *(total for _, total in agreeing)]
    variance = 1 / sum(one.sd**-2 for one in estimates)
    best = Bounds.noisy(variance * sum(one.middle / one.sd**2 for one in estimates), math.sqrt(variance))
    return best, {name: _moved(part, total, best) for table, total in agreeing for name, part in table.items()}


def _minus(number: Bounds) -> Bounds:
    return Bounds.noisy(-number.middle, number.sd)


def _differ(one: Bounds, other: Bounds) -> bool:
    gap = one + _minus(other)
    return gap.at_least > 0 or gap.at_most < 0


def _moved(part: Bounds, total: Bounds, best: Bounds) -> Bounds:
    """Any part of a `total`, once that is better known. It takes as much of the change as it has of the variance."""
    share = min((part.sd / total.sd) ** 2, 1)
    variance = part.sd**2 * (1 - share) + (share * best.sd) ** 2
    return Bounds.noisy(part.middle + share * (best.middle - total.middle), math.sqrt(variance))


def _attrition(numbers: _Numbers, steps: int, tables: Iterable[_Numbers]) -> _Numbers:
    """Those who remain after each step, fitted with the `tables` of strata that add up to the last."""
    first, last = _step(REMAINING, 1), _step(REMAINING, steps)
    ways = [list(_ways_out(numbers, step)) for step in range(2, steps + 1)]
    # If the first step was drawn too, then it less all who leave is one more measure of the last.
    funnel = {name: _minus(numbers[name]) for names in ways for name in names}
    funnel = funnel | {first: numbers[first]} if first in numbers and ways else {}
    cohort, found = _together(numbers[last], [*tables, *[funnel] * bool(funnel)])
    leaving = [sum((numbers[name] for name in names), _NOBODY) for names in ways]
    if first in found:
        found |= {name: _minus(found[name]) for names in ways for name in names}
        left = list(accumulate((_minus(one) for one in leaving), initial=numbers[first]))
        left = [_moved(one, left[-1], cohort) for one in left]
    else:
        left = list(accumulate(reversed(leaving), initial=cohort))[::-1]
        left[0] = numbers.get(first, left[0])
    return found | {_step(REMAINING, n): one for n, one in enumerate(left, start=1)} | {last: cohort}


def _ways_out(numbers: _Numbers, step: int) -> Iterator[_Name]:
    if _step(LEAVING, step) not in numbers:
        raise ValueError(f"its attrition lacks step {step}")
    return (name for name in (_step(LEAVING, step), _step(UNMEASURED, step)) if name in numbers)


def _persons_of_sum(name: _Name, numbers: _Numbers) -> Bounds:
    """A guess at persons who were not drawn, to weigh a sum by and to tell if it is empty. It is no count to report.

    A sum of values has those who were measured. In a sum of days or events, each person is taken to add as many as
    they do overall, or else 1.
    """
    if any(name.quantity == one.name for one in CENTRED):
        measured = name._replace(quantity=MEASURED.name)
        if measured in numbers:
            return numbers[measured]
        if measured._replace(is_sum=True) in numbers:
            return _persons_of_sum(measured, numbers)
        raise ValueError("a sum of values comes without the number of values")
    own, overall = numbers[name._replace(is_sum=True)], _Name(name.analysis, name.quantity)
    persons, total = numbers.get(overall, _NOBODY), numbers.get(overall._replace(is_sum=True), _NOBODY)
    return own.scaled(persons.middle / total.middle) if persons.low > 0 and total.middle > persons.middle else own
