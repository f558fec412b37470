"""Fits a comparison on its persons, and counts it into exact cells for the gate."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from scipy import sparse

from site_agent.analyses.common.aalen_johansen import Endings, unseen_cells
from site_agent.analyses.common.follow_up import ENDINGS
from site_agent.analyses.common.subgroups import subgroups
from site_agent.analyses.compare.arms import BETWEEN, OVER, UNDER, ArmQueries
from site_agent.analyses.compare.cox import case_weights, likelihood_profile
from site_agent.analyses.compare.matching import Mask, Numbers, design, log_odds, match, preference
from site_agent.analyses.compare.weighted_cells import WeightedCells
from site_agent.analyses.compare.weighting import person_weights
from site_agent.compile.members import CASE, CENSORED
from site_agent.privacy.caps import Cap
from site_agent.privacy.gate import Exact, Ranking
from specs.analyses.compare.cells import FULL_WEIGHT, ONLY_A_LIMIT, PREFERENCE_CUTS, PROFILE, SQUARED_WEIGHTS, WEIGHTS
from specs.language.labels import bin_labels
from specs.language.model import Quantity
from specs.protocol import quantities as q

COMMON_SHARE, MOST_COMMON, LISTED = 0.01, 2000, 200
Found = Iterator[Exact | Ranking]


@dataclass(frozen=True)
class _Course:
    """Each person's follow-up for one outcome, and who is left after each step of the attrition."""

    day: Numbers
    ending: Numbers
    steps: list[Mask]


class Comparison:
    def __init__(self, arms: ArmQueries, persons: pa.Table, concepts: pa.Table | None, capped: bool) -> None:
        self.plan, self.analysis, self.capped = arms, arms.analysis, capped
        self.column = {name: persons[name].to_numpy() for name in persons.column_names}
        self.arms: dict[str, Mask] = {arm: self.column[arm] == 1 for arm in ("target", "comparator")}
        self.target = self.arms["target"]
        self.courses = [self._course(n) for n in range(len(arms.outcomes))]
        self.common: sparse.csr_array | None = None
        if concepts is not None:
            self.concepts, self.common = self._common(concepts)
        self.score = np.zeros(persons.num_rows)
        fitted_on, weighting = self.courses[0].steps[-1], self.analysis.weight
        if self.analysis.adjustment and persons.num_rows:
            unused = np.zeros(persons.num_rows)
            age, year = (self.column[name] if name in arms.modelled else unused for name in ("age", "year"))
            declared = design(self._covariates(), age, year)
            # Overlap weights leave only the imbalance that the ridge makes, and extreme scores do them no harm.
            firm = self.common is not None and not (weighting and weighting.to == "overlap")
            self.score = log_odds(declared, self.common, self.target, fitted_on, firm)
        self.weighted = None
        if weighting:
            weights = person_weights(self.score, self.target, fitted_on, weighting)
            self.weighted = WeightedCells(
                self.analysis.label, weighting, self.arms, weights, fitted_on, arms.fewest, capped
            )

    def _covariates(self) -> Iterator[Numbers]:
        """A result that is only a limit gets an indicator too, so that the model need not treat ">60" as 60."""
        for name in (one for one in self.plan.modelled if one.startswith("x")):
            yield self.column[name]
            if (ends := self.column.get(f"{name}_ends")) is not None:
                yield from ((ends == kind) * 1.0 for kind in (OVER, UNDER, BETWEEN))

    def _course(self, n: int) -> _Course:
        day, ending, followed = self.column[f"day_{n}"], self.column[f"ending_{n}"], self.column["followed"] == 1
        if (treated_to := self.column.get("treated_to")) is not None:
            day, ending = np.minimum(day, treated_to), np.where(day > treated_to, CENSORED, ending)
            followed &= treated_to >= self.analysis.days[0]
        one_arm = self.target != self.arms["comparator"]
        steps = [np.ones_like(one_arm), one_arm]
        if washout := self.analysis.washout:
            steps.append(one_arm & (self.column["observed_before"] >= washout))
        no_prior = steps[-1] & (self.column[f"prior_{n}"] == 0)
        return _Course(day, ending, [*steps, no_prior, no_prior & followed])

    def _common(self, pairs: pa.Table) -> tuple[list[int], sparse.csr_array]:
        persons = np.searchsorted(self.column["person_id"], pairs["person_id"].to_numpy())
        concepts, places, counts = np.unique(pairs["concept"].to_numpy(), return_inverse=True, return_counts=True)
        matrix = sparse.csr_array((np.ones(len(persons)), (persons, places)), shape=(len(self.target), len(concepts)))
        commonest = np.argsort(-counts, kind="stable")[:MOST_COMMON]
        kept = commonest[counts[commonest] >= COMMON_SHARE * len(self.target)]
        return concepts[kept].tolist(), matrix[:, kept]

    def cells(self) -> Found:
        for n, (outcome, course) in enumerate(zip(self.plan.outcomes, self.courses, strict=True)):
            main, keys = outcome in self.analysis.outcome, {"outcome": outcome}
            analysed = self._analysed(course.steps[-1])
            yield from self._effect(course, analysed, keys)
            if n == 0:
                yield from self._balance(course.steps[-1], analysed)
            if main:
                yield from self._attrition([*course.steps, *[analysed] * bool(self.analysis.match)], keys)
                for own, who in self._by_arm(analysed, keys):
                    yield from self._curve(own, course.day[who], course.ending[who])
                if self.weighted:
                    yield from self.weighted.curves(keys, analysed, course.day, course.ending, self.analysis.at)
                for stratum, within in subgroups(self.plan.dimensions, self.column):
                    yield from self._effect(course, self._analysed(course.steps[-1] & within), stratum | keys)

    def _analysed(self, eligible: Mask) -> Mask:
        return match(self.score, self.target, eligible, self.analysis.match) if self.analysis.match else eligible

    def _count(self, quantity: Quantity, keys: dict[str, str], who: Mask) -> Exact:
        return Exact(self.analysis.label, quantity, keys, int(who.sum()))

    def _sum(self, quantity: Quantity, keys: dict[str, str], who: Mask, shares: Numbers, cap: Cap) -> Exact:
        total = float(cap.cut(shares[who], self.capped).sum())
        return replace(self._count(quantity, keys, who), sum=cap.sum(total))

    def _by_arm(self, who: Mask, keys: dict[str, str]) -> Iterator[tuple[dict[str, str], Mask]]:
        return ((keys | {"arm": arm}, who & members) for arm, members in self.arms.items())

    def _effect(self, course: _Course, analysed: Mask, keys: dict[str, str]) -> Found:
        case, days = course.ending == CASE, course.day - self.analysis.days[0] + 1
        for own, who in self._by_arm(analysed, keys):
            yield self._sum(q.MEMBERS, own, who, days, Cap(1, self.plan.most_days, whole=True))
            yield self._count(q.CASES, own, who & case)
        if self.weighted:
            yield from self.weighted.effect(keys, analysed, course.day, course.ending)
            return
        weights, limits = np.zeros(len(case)), Cap(0, FULL_WEIGHT)
        # Beside an arm of a few persons, the other arm's weights would tell how long those few were followed.
        if all((analysed & members).sum() >= self.plan.fewest for members in self.arms.values()):
            weights[analysed] = case_weights(course.day[analysed], self.target[analysed])
        for own, who in self._by_arm(analysed, keys):
            yield self._sum(WEIGHTS, own, who & case, FULL_WEIGHT * weights, limits)
            yield self._sum(SQUARED_WEIGHTS, own, who & case, FULL_WEIGHT * weights**2, limits)
        profile = likelihood_profile(course.day[analysed], case[analysed], self.target[analysed])
        yield replace(self._count(PROFILE, keys, analysed), profile=profile)

    def _curve(self, keys: dict[str, str], last: Numbers, ending: Numbers) -> Found:
        """One arm's cumulative incidence. `last` is each person's last day of follow-up."""
        days = {day: {"outcome": keys["outcome"], "day": str(day)} | keys for day in self.analysis.at}
        endings = Endings(ending, last, last, np.ones(len(last)))
        for day, own in days.items():
            for quantity, how in ENDINGS.items():
                yield Exact(self.analysis.label, quantity, own, int(endings.count(how, day)))
        yield from unseen_cells(self.analysis.label, days, endings)

    def _attrition(self, steps: list[Mask], keys: dict[str, str]) -> Found:
        for n, remaining in enumerate(steps, start=1):
            for own, who in self._by_arm(remaining, keys | q.REMAINING.at(n)):
                yield self._count(q.REMAINING, own, who)

    def _balance(self, eligible: Mask, analysed: Mask) -> Found:
        stages = {"before": eligible, "after": analysed} if self.analysis.match else {"before": eligible}
        for stage, persons in stages.items():
            for keys, who in self._by_arm(persons, {"stage": stage}):
                yield self._count(q.MEMBERS, keys, who)
                yield from self._table_one(keys, who)
                if self.common is not None:
                    counts = dict(zip(map(str, self.concepts), (who @ self.common).astype(int).tolist(), strict=True))
                    yield Ranking(self.analysis.label, keys, "concept", counts, LISTED)
        if self.weighted:
            yield from self._weighted_table(self.weighted, eligible)
        if self.analysis.adjustment:
            bins = np.full(len(eligible), -1)
            bins[eligible] = np.digitize(preference(self.score[eligible], self.target[eligible]), PREFERENCE_CUTS)
            for n, label in enumerate(bin_labels(PREFERENCE_CUTS)):
                for keys, who in self._by_arm(bins == n, q.BINNED.at(label)):
                    yield self._count(q.BINNED, keys, who)

    def _weighted_table(self, weighted: WeightedCells, who: Mask) -> Found:
        after, marks = {"stage": "after"}, [np.zeros(len(who), dtype=np.bool_)]
        yield from weighted.shares(after, who)
        for n, line in enumerate(self.analysis.covariates):
            keys, values = after | {"characteristic": line.name}, self.column[f"x{n}"]
            if line.limits:
                yield from weighted.means(keys, who, values, Cap(*line.limits))
            else:
                yield from weighted.shares(keys, who & (values == 1))
                marks += [values == 1] * (f"x{n}" in self.plan.modelled)
            if (ends := self.column.get(f"x{n}_ends")) is not None:
                keys = after | {"characteristic": line.name + ONLY_A_LIMIT}
                yield from weighted.shares(keys, who & np.isin(ends, (OVER, UNDER)))
        columns = sparse.csr_array(np.transpose(marks) * 1.0)
        if self.common is not None:
            by_concept = self.common.T.tocsr()
            for n in np.argsort(self.concepts):  # their own order is that of their exact counts
                having = by_concept[[n]].toarray()[0] == 1
                yield from weighted.shares(after | {"concept": str(self.concepts[n])}, who & having)
            columns = sparse.hstack([columns, self.common], format="csr")
        yield from weighted.largest_difference(after, who, columns)

    def _table_one(self, keys: dict[str, str], who: Mask) -> Found:
        for n, line in enumerate(self.analysis.covariates):
            own, values = keys | {"characteristic": line.name}, self.column[f"x{n}"]
            if not line.limits:
                yield self._count(q.CASES, own, who & (values == 1))
                continue
            measured, cap = who & ~np.isnan(values), Cap(*line.limits)
            recorded, values = values, cap.cut(values, self.capped)
            if self.capped:
                yield self._count(q.CAPPED, own | q.CAPPED.at(q.VALUES.name), measured & (values != recorded))
            yield self._count(q.MEASURED, own, measured)
            if (ends := self.column.get(f"x{n}_ends")) is not None:
                yield self._count(q.OPEN_ENDED, own, measured & np.isin(ends, (OVER, UNDER)))
            adding = measured & (values != 0)
            yield self._sum(q.VALUES, own, adding, values, cap)
            yield self._sum(q.SQUARES, own, adding, values**2, cap.squared)
