"""The average yearly change in a count, a prevalence or a rate, where calendar time is a study's only stratum."""

import datetime
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fedcli.analyses.base import PooledAnalysis
from fedcli.answers import described
from fedcli.pool.released import Released, Stratum
from fedcli.report.covered import days_at
from fedcli.rows import Row
from fedcli.stats.rates import CountRatio
from fedcli.stats.statistic import total
from fedcli.stats.trend import log_linear
from specs.language.dates import add_months
from specs.language.labels import MONTHS_IN, calendar_label
from specs.language.model import Analysis
from specs.language.readback.words import listed
from specs.protocol.messages import SiteDescription

YEARLY = "yearly_ratio"
METHOD = (
    YEARLY,
    "The average yearly change is from a log-linear model of whole calendar periods, with a level for each site and "
    "for each month or quarter of the year. Its interval allows for noise and rounding, and is averaged over the "
    "overdispersion and the correlation between periods that the counts allow.",
)
_LEAST_YEARS, _LEAST_SEASONS = 3, 2  # whole years; and times that each month or quarter comes round
_LEAST_CASES = 30
_MOST_DOUBT = 0.3  # half the range of a denominator, as a share of it


@dataclass(frozen=True)
class YearlyChange:
    kind: PooledAnalysis[Analysis]
    cells: Released
    counted: Callable[[Released, Stratum], dict[str, CountRatio]]

    @property
    def _unit(self) -> str | None:
        return next((unit for unit in MONTHS_IN if self.kind.study.by == (unit,)), None)

    @cached_property
    def _series(self) -> dict[str, dict[datetime.date, CountRatio]]:
        """By site and by first day, the periods that it covers whole. A site with too few cases is left out."""
        if not (unit := self._unit):
            return {}
        sent = {stratum[unit]: self.counted(self.cells, stratum) for stratum in self.cells.strata() if stratum}
        found = {}
        for name, site in described(self.kind.answers).items():
            whole = ((day, sent.get(calendar_label(unit, day), {}).get(name)) for day in self._whole(site, unit))
            own = {day: part for day, part in whole if part and _is_measured(part)}
            shown = [part.count for part in own.values() if not part.count.hidden]
            if len(shown) >= max(len(own) / 2, 2) and total(shown).low > 0:
                found[name] = own
        return found

    def _whole(self, site: SiteDescription, unit: str) -> Iterator[datetime.date]:
        if site.covers:
            first, last = site.covers
        elif site.years and datetime.MINYEAR <= site.years[0] < site.years[1] <= datetime.MAXYEAR:
            # An older site does not say how much of its first and last years it covers.
            first, last = datetime.date(site.years[0] + 1, 1, 1), datetime.date(site.years[1] - 1, 12, 31)
        else:
            return
        opens, closes = days_at(site, self.kind.period)
        first, last = max(first, opens or first), min(last, closes or last, site.data_end or last)
        for year in range(first.year, min(last.year + 1, datetime.MAXYEAR)):
            for day in (datetime.date(year, month, 1) for month in range(1, 13, MONTHS_IN[unit])):
                if first <= day and (add_months(day, MONTHS_IN[unit]) - last).days <= 1:
                    yield day

    @cached_property
    def _days(self) -> list[datetime.date]:
        return sorted({day for site in self._series.values() for day in site})

    def rows(self, *, binomial: bool, same_persons: bool, caveat: str = "") -> Iterator[Row]:
        """`same_persons` is whether one person can be a case in several periods. The `caveat` goes with an estimate."""
        if not (unit := self._unit):
            return
        days, notes, none = self._days, self.cells.notes, "there is no average yearly change:"
        cases = total(part.count for site in self._series.values() for part in site.values())
        least = _LEAST_YEARS if unit == "year" else _LEAST_SEASONS * 12 // MONTHS_IN[unit]
        if len(days) < least or cases.at_least < _LEAST_CASES:
            notes.append(f"{none} it needs {least} whole {unit}s, with cases that surely number {_LEAST_CASES}.")
            return
        years = np.array([day.year + (day.month - 1) / 12 for day in days])
        seasons = sorted({day.month for day in days})[1:]
        terms = np.column_stack([years - years.mean(), *([day.month == month for day in days] for month in seasons)])
        sites = [{days.index(day): part for day, part in site.items()} for site in self._series.values()]
        change = log_linear(sites, years, terms, binomial=binomial, same_persons=same_persons)
        if change.estimate is None:
            notes.append(f"{none} no steady trend describes the {unit}s.")
            return
        if others := [site for site in self.cells.sites if site not in self._series]:
            notes.append(f"the yearly change leaves out {listed(others)}, with too few cases or whole {unit}s.")
        notes.extend(filter(None, [caveat]))
        yield self.cells.statistic(YEARLY, {}).common(change, self._series)

    def words(self) -> str:
        """A sentence to follow the rest of a headline, or nothing."""
        row, unit = self.kind.found.row(YEARLY), self._unit
        if not (row and unit and self._days and row.estimate and row.ci_low and row.ci_high):
            return ""
        first, last = (calendar_label(unit, day) for day in (self._days[0], self._days[-1]))
        used = row.sites_used or []
        where = f" at {listed(used)}" if len(used) < len(self.kind.found.answered) else ""
        verdict = "it rose" if row.ci_low > 1 else "it fell" if row.ci_high < 1 else "there is no clear trend"
        change, low, high = map(_signed, (row.estimate, row.ci_low, row.ci_high))
        average = f"a relative change of {change} a year on average"
        return f". From {first} to {last}{where} {verdict}: {average} (95% CI {low} to {high})"


def _is_measured(part: CountRatio) -> bool:
    size = part.denominator
    return part.known and size.high - size.middle <= _MOST_DOUBT * size.middle


def _signed(ratio: float) -> str:
    return f"{ratio - 1:+,.{2 if abs(ratio - 1) < 0.001 else 1}%}"
