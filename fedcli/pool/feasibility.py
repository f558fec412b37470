"""The rows of a feasibility count: who is eligible, how fast more become so, and how long recruitment would take."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fedcli.pool.lines import WIDEST, Value, total, totals
from fedcli.pool.ratios import plain_shares
from fedcli.pool.released import Released, Stratum
from fedcli.rows import Row
from specs.counts import Bounds
from specs.model import Feasibility, Study
from specs.screening import MONTHS, coded_sets, labs, month_labels
from specs.structure import attrition_steps

_QUIET = 3  # a month with less than the busiest one's patients over this is not yet in the data


@dataclass(frozen=True)
class _Pace:
    eligible: Bounds
    new: Bounds
    months: float  # in which the new ones came

    @property
    def rate(self) -> float | None:
        return self.new.middle / self.months if self.new.high <= WIDEST * self.new.low else None

    @property
    def rate_interval(self) -> tuple[float, float]:
        """Garwood's limits, from the two ends of the count."""
        from scipy.special import gammaincinv

        low = float(gammaincinv(self.new.low, 0.025)) if self.new.low else 0
        return low / self.months, float(gammaincinv(self.new.high + 1, 0.975)) / self.months

    def per_month(self) -> Value:
        return Value(self.new, Bounds(self.months, self.months), self.rate, self.rate_interval)

    def months_to(self, needed: float) -> Value:
        def months(eligible: float, rate: float) -> float:
            return 0 if eligible >= needed else (needed - eligible) / rate if rate else math.inf

        slowest, fastest = self.rate_interval
        known = self.rate is not None or self.eligible.low >= needed
        return Value(
            estimate=months(self.eligible.middle, self.rate or 0) if known else None,
            ci=(months(self.eligible.high, fastest), months(self.eligible.low, slowest)),
        )


def months_behind(seen: Sequence[Bounds]) -> int:
    """How many of the latest months are all but missing from the data. `seen` has the latest first."""
    busiest = max(count.low for count in seen)
    return next(n for n, count in enumerate(seen) if count.high * _QUIET >= busiest)


def feasibility_rows(study: Study, analysis: Feasibility, cells: Released) -> Iterator[Row]:
    def counts(measure: str, quantity: str, stratum: Stratum) -> list[Row]:
        return totals(cells.line(measure, stratum), cells.bounds(quantity, stratum))

    def share(measure: str, parts: dict[str, Bounds], wholes: dict[str, Bounds], stratum: Stratum) -> list[Row]:
        return plain_shares(cells.line(measure, stratum), cells.shares(parts, wholes))

    yield from counts("persons", "members", {})
    for number, step in enumerate(attrition_steps(study), 1):
        if not isinstance(step, str):
            yield from counts("persons_without", "without", {"step": str(number)})
    for month in reversed(month_labels(analysis)):
        yield from counts("newly_eligible", "newly_eligible", {"month": month})
        yield from counts("seen", "seen", {"month": month})
    yield from _recruitment(analysis, cells)
    for name in coded_sets(study, study.cohort):
        yield from counts("recorded", "recorded", {"events": name})
    for lab in ({"events": name} for name in labs(study)):
        tested = cells.bounds("tested", lab)
        yield from share("tested", tested, cells.bounds("candidates", {}), lab)
        yield from share("usable", cells.bounds("usable", lab), tested, lab)
    if analysis.outcome:
        yield from counts("with_outcome", "outcome", {})
    yield from share("followed", cells.bounds("followed", {}), cells.bounds("earlier", {}), {})


def _recruitment(analysis: Feasibility, cells: Released) -> Iterator[Row]:
    eligible, new = cells.bounds("members", {}), cells.bounds("newly_eligible", {})
    seen = cells.runs("seen", [{"month": month} for month in month_labels(analysis)])
    sites = {
        site: _Pace(eligible[site], new[site], MONTHS - months_behind(months))
        for site, months in seen.items()
        if site in eligible and site in new
    }
    everyone = total(pace.new for pace in sites.values())
    rate = sum(pace.new.middle / pace.months for pace in sites.values())
    pooled = _Pace(
        total(pace.eligible for pace in sites.values()), everyone, everyone.middle / rate if rate else MONTHS
    )
    values = {site: pace.per_month() for site, pace in sites.items()}
    yield from cells.line("newly_eligible_per_month", {}).rows(values, pooled.per_month(), sites)
    if analysis.target:
        needed = analysis.target / analysis.enrolling
        values = {site: pace.months_to(needed) for site, pace in sites.items()}
        yield from cells.line("months_to_target", {}).rows(values, pooled.months_to(needed), sites)
        if analysis.enrolling == 1:
            cells.notes.append(
                "the months to the target assume that every eligible patient enrols. Give the share that would, "
                "as --enrolling or the spec's `enrolling`."
            )
