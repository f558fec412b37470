"""The cells of one analysis from every site, looked up by quantity and stratum."""

import math
from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Literal

from fedcli.answers import SiteAnswer
from fedcli.stats.design_effects import Clusters
from fedcli.stats.rates import Ratio
from fedcli.stats.statistic import Statistic
from specs.analyses.count import Count
from specs.analyses.distribution import Distribution
from specs.analyses.incidence import Incidence
from specs.analyses.prevalence import Prevalence
from specs.analyses.risk import Risk
from specs.language.ends import ends_at_discharge
from specs.language.labels import leftover_labels, stratum_key
from specs.language.model import CALENDAR, Analysis, Period, Study
from specs.language.structure import interval
from specs.protocol.cells import DIAGNOSTICS, Cell
from specs.protocol.clustering import PRODUCTS, RATIOS, RECURRING
from specs.protocol.counts import Bounds

Stratum = dict[str, str]
_Key = frozenset[tuple[str, str]]
Unit = Literal["persons", "size", "person_years", "sum"]
DAYS_IN_YEAR = 365.25
_GROUPS = ("outcome", "arm", "stage")  # within a comparison, each has its own members
_LARGEST = {"persons": 2**53, "size": 2**53, "person_years": 2**53, "sum": 1e250}


class BySite(dict[str, Bounds]):
    """The bounds of one quantity in one stratum, which remember where they came from."""

    def __init__(self, quantity: str, stratum: Stratum) -> None:
        super().__init__()
        self.quantity, self.stratum = quantity, stratum


class Released:
    """It notes each site that lacks a cell or contradicts itself, and leaves it out of that row."""

    def __init__(
        self,
        analysis: str,
        keys: list[str],
        answers: list[SiteAnswer],
        cap: int | None = None,
        leftovers: Container[tuple[str, str]] = (),
        period: Period | None = None,
        until_discharge: bool = False,
    ) -> None:
        self.until_discharge = until_discharge  # a risk is then a plain share, whoever an older site calls lost
        self._leftovers, self._period = leftovers, period
        self.analysis, self.keys = analysis, keys
        self.sites = [answer.name for answer in answers]
        self.lacking: dict[str, set[str]] = defaultdict(set)
        self.contradictory: set[str] = set()
        self.notes: list[str] = []
        self._cap = cap  # of events per person, where events are counted
        self._cells: dict[str, dict[_Key, dict[str, Cell]]] = defaultdict(dict)
        self._checks: dict[tuple[str, str | None], set[str]] = defaultdict(set)
        for answer in answers:
            for cell in answer.cells:
                if cell.analysis == DIAGNOSTICS and cell.persons.low > 0:
                    self._checks[cell.quantity, cell.stratum.get("events")].add(answer.name)
                if cell.analysis == analysis:
                    self._cells[cell.quantity].setdefault(frozenset(cell.stratum.items()), {})[answer.name] = cell

    def line(self, measure: str, stratum: Stratum) -> Statistic:
        return Statistic(self.analysis, measure, stratum)

    def every(self, quantity: str) -> Iterator[tuple[str, Cell]]:
        for sites in self._cells[quantity].values():
            yield from sites.items()

    def cells(self, quantity: str, stratum: Stratum) -> dict[str, Cell]:
        return self._cells[quantity].get(frozenset(stratum.items()), {})

    def sure_of(self, check: str, events: str) -> set[str]:
        """The sites whose data check of a set, over all their persons, shows some."""
        return self._checks[check, events]

    def labels(self, quantity: str, stratum: Stratum, key: str) -> list[str]:
        """The labels of one more key that any site sent within a stratum."""
        return self._labels.get((quantity, key, frozenset(stratum.items())), [])

    @cached_property
    def _labels(self) -> dict[tuple[str, str, _Key], list[str]]:
        found = defaultdict(list)
        for quantity, strata in self._cells.items():
            for items in strata:
                for key, label in items:
                    found[quantity, key, items - {(key, label)}].append(label)
        return found

    def strata(self, *extra: str) -> list[Stratum]:
        """Those of the study's strata in which `members` were sent, with the `extra` keys if any.

        Leftover labels are left out unless some site is sure to have persons there, and so are `empty_ends`.
        """
        found: dict[tuple[tuple[str, str], ...], bool] = {}
        ranks: dict[tuple[str, str], int] = {}
        for _, cell in self.every("members"):
            if cell.stratum.keys() - self.keys == set(extra):
                items = tuple((key, cell.stratum[key]) for key in self.keys if key in cell.stratum)
                leftover = any(item in self._leftovers for item in items)
                found[items] = found.get(items, False) or not leftover or cell.persons.low > 0
                for item in items:
                    ranks.setdefault(item, 0 if item[0] in CALENDAR else len(ranks))
        wanted = [items for items, keep in found.items() if keep and self.empty_ends.isdisjoint(items)]
        return [dict(items) for items in sorted(wanted, key=lambda items: [(ranks[item], item) for item in items])]

    @cached_property
    def empty_ends(self) -> frozenset[tuple[str, str]]:
        """The calendar labels before the first or after the last with persons for sure, where the period is open."""
        members = [cell for _, cell in self.every("members")]
        sent = [(item, cell) for cell in members for item in cell.stratum.items() if item[0] in CALENDAR]
        sure = sorted(item for item, cell in sent if cell.persons.low > 0)
        opens, closes = (self._period.from_, self._period.to) if self._period else (None, None)
        early = {item for item, _ in sent if not (opens or (sure and item >= sure[0]))}
        late = {item for item, _ in sent if not (closes or (sure and item <= sure[-1]))}
        return frozenset(early | late)

    def bounds(self, quantity: str, stratum: Stratum, unit: Unit = "size") -> dict[str, Bounds]:
        """From each site that has it. A site without `members` in this stratum is absent, and lacks nothing."""
        cells = self.cells(quantity, stratum)
        present = self.cells("members", {key: stratum[key] for key in (*self.keys, *_GROUPS) if key in stratum})
        found = BySite(quantity, stratum)
        for site in self.sites:
            bounds = self._read(cells[site], unit) if site in cells else None
            if bounds and max(-bounds.low, bounds.high) <= _LARGEST[unit]:
                found[site] = bounds
            elif site in cells or site in present:
                self.lacking[site].add(quantity)
        return found

    def runs(self, quantity: str, strata: list[Stratum]) -> dict[str, list[Bounds]]:
        """From each site that has them all."""
        found = [self.bounds(quantity, stratum) for stratum in strata]
        return {site: [one[site] for one in found] for site in self.sites if all(site in one for one in found)}

    def shares(self, parts: dict[str, Bounds], wholes: dict[str, Bounds]) -> dict[str, Ratio]:
        effects = self._of_shares(parts, wholes) if self._cap else {}
        pairs = {
            site: Ratio(part, wholes[site], effects.get(site, 1)) for site, part in parts.items() if site in wholes
        }
        wrong = {site for site, pair in pairs.items() if pair.count.low > pair.denominator.high}
        self.contradictory |= wrong
        return {site: pair for site, pair in pairs.items() if site not in wrong}

    def rates(self, stratum: Stratum, *, recurrent: bool) -> dict[str, Ratio]:
        counts = self.bounds("cases", stratum, "size" if recurrent else "persons")
        years = self.bounds("members", stratum, "person_years")
        effects = self._of_rates(stratum) if recurrent else {}
        pairs = {
            site: Ratio(count, years[site], effects.get(site, 1)) for site, count in counts.items() if site in years
        }
        wrong = {site for site, pair in pairs.items() if pair.count.low > 0 and pair.denominator.high == 0}
        self.contradictory |= wrong
        return {site: pair for site, pair in pairs.items() if site not in wrong}

    def clusters(self, stratum: Stratum) -> dict[str, Clusters]:
        """Of the analysis's own ratio, at each site, if one person may add several events to it."""
        numerator = next((name for name in RATIOS if self.cells(name, stratum)), None)
        if not (self._cap and numerator):
            return {}
        parts, wholes, *products = (self.cells(name, stratum) for name in (numerator, RATIOS[numerator], *PRODUCTS))
        recurring = {site: cell.persons.low for site, cell in self.cells(RECURRING, stratum).items()}
        found = {}
        for site in parts.keys() & wholes.keys():
            sums = [total for cells in products if site in cells and (total := cells[site].sum)]
            found[site] = Clusters(parts[site], wholes[site], self._cap, recurring=recurring.get(site, 0))
            if len(sums) == len(PRODUCTS):
                found[site] = replace(found[site], yy=sums[0], xy=sums[1], xx=sums[2])
        return found

    def _of_shares(self, parts: dict[str, Bounds], wholes: dict[str, Bounds]) -> dict[str, float]:
        """Only the cases have sums of their own. For any other share, a person's entries are taken to be alike."""
        stratum = wholes.stratum if isinstance(wholes, BySite) else {}
        own = isinstance(parts, BySite) and (parts.quantity, parts.stratum) == ("cases", stratum)
        return {site: one.of_share() if own else one.if_alike() for site, one in self.clusters(stratum).items()}

    def _of_rates(self, stratum: Stratum) -> dict[str, float]:
        """A site that cannot tell takes the largest that another measured, or else the largest over all strata."""
        sites = self.clusters(stratum)
        measured = {site: effect for site, one in sites.items() if one.is_measured and (effect := one.of_rate())}
        largest = max(measured.values(), default=None)
        overall = self._of_rates({}) if stratum and not measured else {}
        return {
            site: measured.get(site) or largest or one.of_rate() or overall.get(site, 1) for site, one in sites.items()
        }

    def _read(self, cell: Cell, unit: Unit) -> Bounds | None:
        if unit in ("sum", "person_years") and cell.sum is None:
            return Bounds(0, 0) if cell.persons.high == 0 else None
        if unit == "sum":
            return cell.sum
        bounds = cell.persons if unit == "persons" else cell.size
        if unit == "size" and cell.sum is None and self._cap:
            bounds = Bounds(bounds.low, bounds.high * self._cap)
        # A sum is rounded more widely than its persons, yet each of them has an event, or a day.
        low, high = math.floor(max(bounds.low, 0)), math.ceil(max(bounds.high, 0))
        low = max(low, min(int(cell.persons.low), high))
        return Bounds(low / DAYS_IN_YEAR, high / DAYS_IN_YEAR) if unit == "person_years" else Bounds(low, high)


def released(study: Study, analysis: Analysis, answered: list[SiteAnswer]) -> Released:
    cap = analysis.cap if isinstance(analysis, Count | Risk | Distribution) and analysis.per == "events" else None
    if isinstance(analysis, Incidence) and analysis.washout is not None:
        cap = analysis.cap
    period = interval(study, analysis) if isinstance(analysis, Prevalence | Incidence) else study.period
    keys = [stratum_key(one) for one in study.by]
    return Released(analysis.label, keys, answered, cap, leftover_labels(study), period, ends_at_discharge(study))
