"""The cells of a `compare` without matching: arms, exclusions, follow-up, Table 1 and the weights of cases."""

import math
from bisect import bisect_left
from collections import defaultdict
from fractions import Fraction
from functools import partial
from types import SimpleNamespace

from specs.language.model import Episodes, Facts
from specs.language.structure import is_death
from tests.interpreter import analyses
from tests.interpreter.curves import survival_cells

WEIGHTS = ("weights", "squared_weights")
_OTHER = {"target": "comparator", "comparator": "target"}
_LONGEST = 60_000  # days


class Interpretation(analyses.Interpretation):
    """With comparisons. Cases have no weight where an arm has under `fewest` persons."""

    def __init__(self, study, persons, fewest=1):
        self._followed = defaultdict(lambda: {arm: {} for arm in _OTHER})  # each person's last day and fate
        super().__init__(study, persons, fewest)
        for (name, stratum), arms in self._followed.items():
            enough = min(map(len, arms.values())) >= fewest
            for arm, person, weight in _case_weights(arms):
                for power, quantity in enumerate(WEIGHTS, 1):
                    cell = analyses.key(name, quantity, dict(stratum) | {"arm": arm})
                    self.cells[cell][person].append(100 * weight**power * enough)

    def _compare(self, analysis, entry):
        """It adds its own cells, since only some of them have strata."""
        arms = [arm for arm in _OTHER if entry.holds(getattr(analysis, arm))]
        for outcome in (*analysis.outcome, *analysis.negative_controls):
            alone = SimpleNamespace(**dict(analysis) | {"outcome": outcome})
            for arm in arms:
                fate_by = partial(self._fate_on_treatment, alone, entry, self._treated_to(analysis, entry, arm))
                washed = [entry.holds(Facts(observed={"before": analysis.washout}))] if analysis.washout else []
                steps = [True, len(arms) == 1, *washed, not self._had_before(alone, entry), bool(fate_by(None))]
                keys, main = {"outcome": outcome, "arm": arm}, outcome in analysis.outcome
                for step in range(1, len(steps) + 1):
                    if main and all(steps[:step]):
                        self._add(analysis.name, "remaining", keys | {"step": str(step)})
                if all(steps):
                    self._follow(analysis, entry, keys, fate_by)
                if all(steps) and outcome == analysis.outcome[0]:
                    lines = SimpleNamespace(characteristics=analysis.covariates)
                    for quantity, own, amount in self._baseline(lines, entry):
                        self._add(analysis.name, quantity, own | {"arm": arm, "stage": "before"}, amount)
        return ()

    def _follow(self, analysis, entry, keys, fate_by):
        first, last = analysis.days[0], _LONGEST if analysis.days[1] is None else analysis.days[1]
        day = first + bisect_left(range(first, last), True, key=lambda day: fate_by(day) != "followed")
        fate = fate_by(day)
        day -= fate == "lost"
        main = keys["outcome"] in analysis.outcome
        for stratum in self._strata(entry, entry.event.start) if main else [{}]:
            self._add(analysis.name, "members", stratum | keys, day - first + 1)
            if fate == "cases":
                self._add(analysis.name, "cases", stratum | keys)
            group = (*stratum.items(), ("outcome", keys["outcome"]))
            self._followed[analysis.name, group][keys["arm"]][self.person.id] = day, fate
        for quantity, own, amount in survival_cells(analysis, fate_by) if main else ():
            if own:
                self._add(analysis.name, quantity, keys | own, amount)

    def _had_before(self, analysis, entry):
        anywhere, opens = is_death(self.study, analysis.outcome), entry.event.start + analysis.days[0]
        return any(
            event.start < opens and (anywhere or entry.sees(event.start))
            for event in self.chart.events(analysis.outcome)
        )

    def _treated_to(self, analysis, entry, arm):
        """The last day on treatment, counted from index."""
        if not (rule := analysis.on_treatment):
            return math.inf
        index = entry.event.start
        courses = self.chart._episodes(self.chart.events(getattr(rule, arm)), Episodes(gap=rule.gap))
        end = max((course.end for course in courses if course.start <= index <= course.end), default=index)
        others = (event.start for event in self.chart.events(getattr(rule, _OTHER[arm])))
        return min([end + rule.grace, *(day - 1 for day in others if day > index and entry.sees(day))]) - index

    def _fate_on_treatment(self, analysis, entry, treated_to, day):
        if treated_to < analysis.days[0]:
            return None
        if day is None or day <= treated_to:
            return self._fate(analysis, entry, day)
        fate = self._fate(analysis, entry, treated_to)
        return "lost" if fate == "followed" else fate


def _case_weights(arms):
    for arm, persons in arms.items():
        for person, (day, fate) in persons.items():
            if fate == "cases":
                at_risk = {name: sum(last >= day for last, _ in own.values()) for name, own in arms.items()}
                yield arm, person, Fraction(min(at_risk.values()), at_risk[arm])
