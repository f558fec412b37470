"""The cells of one analysis from every site, looked up by quantity and stratum, and the plainest rows of them."""

import math
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Literal

from fedcli.answers import SiteAnswer
from fedcli.rows import Row
from fedcli.stats.design_effects import Clusters
from fedcli.stats.rates import PROPORTION, CountRatio, other_shares, ratios
from fedcli.stats.statistic import NOTHING, Statistic, total, totals
from specs.language.model import CALENDAR, Period, Quantity
from specs.protocol.cells import DIAGNOSTICS, Cell
from specs.protocol.counts import SURE, Bounds
from specs.protocol.quantities import CASES, DENOMINATORS, MEMBERS, PRODUCTS, RECURRING

Stratum = dict[str, str]
Counts = dict[str, Bounds]  # by site
_Effects = dict[str, float]  # design effects, by site
_Key = frozenset[tuple[str, str]]
Unit = Literal["persons", "size", "person_years", "sum"]
DAYS_IN_YEAR = 365.25
_LARGEST = {"persons": 2**53, "size": 2**53, "person_years": 2**53, "sum": 1e250}


def has_somebody(cells: Iterable[Cell]) -> bool:
    """Whether they surely count anybody. Noisy ones may show that only together, or only by their days or events."""
    cells = list(cells)
    persons, sums = [cell.persons for cell in cells], [cell.sum for cell in cells if cell.sum and cell.sum.sd]
    return any(one.if_sure for one in (*persons, total(persons), *sums, total(sums)))


class _Traced(Counts):
    """Counts that carry their quantity and stratum, so that a share of them can find its design effect."""

    def __init__(self, quantity: Quantity, stratum: Stratum) -> None:
        super().__init__()
        self.quantity, self.stratum = quantity, stratum


class Released:
    """One analysis's cells from the sites that answered.

    A site that lacks a cell, or whose cells contradict each other, is left out of the lookup's result and recorded in
    `lacking` or `contradictory`. Those and the `notes` become caveats once the rows are made.
    """

    def __init__(
        self,
        analysis: str,
        answers: Sequence[SiteAnswer],
        keys: Sequence[str] = (),
        groups: Sequence[str] = (),
        cap: int | None = None,
        leftovers: Container[tuple[str, str]] = (),
        period: Period | None = None,
    ) -> None:
        """`keys` are the study's strata, and `groups` any further keys that have members of their own."""
        answers = [answer for answer in answers if answer.status == "ok"]
        self._groups, self._leftovers, self._period = groups, leftovers, period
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
                if cell.analysis == DIAGNOSTICS and cell.persons.at_least > 0:
                    self._checks[cell.quantity, cell.stratum.get("events")].add(answer.name)
                if cell.analysis == analysis:
                    self._cells[cell.quantity].setdefault(frozenset(cell.stratum.items()), {})[answer.name] = cell

    def statistic(self, measure: str, stratum: Stratum) -> Statistic:
        return Statistic(self.analysis, measure, stratum)

    def every(self, quantity: Quantity) -> Iterator[tuple[str, Cell]]:
        for sites in self._cells[quantity.name].values():
            yield from sites.items()

    def cells(self, quantity: Quantity, stratum: Stratum) -> dict[str, Cell]:
        return self._cells[quantity.name].get(frozenset(stratum.items()), {})

    def sure_of(self, check: Quantity, events: str) -> set[str]:
        """The sites where a site-wide data check of these events surely found somebody."""
        return self._checks[check.name, events]

    def labels(self, quantity: Quantity, stratum: Stratum, key: str) -> list[str]:
        """The labels of one more key that any site sent within a stratum."""
        return self._labels.get((quantity.name, key, frozenset(stratum.items())), [])

    @cached_property
    def _labels(self) -> dict[tuple[str, str, _Key], list[str]]:
        found = defaultdict(list)
        for quantity, strata in self._cells.items():
            for items in strata:
                for key, label in items:
                    found[quantity, key, items - {(key, label)}].append(label)
        return found

    def strata(self, *extra: str) -> list[Stratum]:
        """The study's strata for which members were sent, or were sent split by the `extra` keys.

        `empty_ends` are left out. So are catch-all labels such as "unknown", unless somebody is surely there.
        """
        found: dict[tuple[tuple[str, str], ...], list[Cell]] = defaultdict(list)
        ranks: dict[tuple[str, str], int] = {}
        for _, cell in self.every(MEMBERS):
            if cell.stratum.keys() - self.keys == set(extra):
                items = tuple((key, cell.stratum[key]) for key in self.keys if key in cell.stratum)
                found[items].append(cell)
                for item in items:
                    ranks.setdefault(item, 0 if item[0] in CALENDAR else len(ranks))
        wanted = [
            items
            for items, cells in found.items()
            if self.empty_ends.isdisjoint(items)
            if not any(item in self._leftovers for item in items) or has_somebody(cells)
        ]
        return [dict(items) for items in sorted(wanted, key=lambda items: [(ranks[item], item) for item in items])]

    @cached_property
    def empty_ends(self) -> frozenset[tuple[str, str]]:
        """In an open period: the calendar labels before the first, or after the last, that surely has persons."""
        sent = defaultdict(list)
        for _, cell in self.every(MEMBERS):
            for key in cell.stratum.keys() & CALENDAR:
                sent[key, cell.stratum[key]].append(cell)
        sure = sorted(item for item, cells in sent.items() if has_somebody(cells))
        opens, closes = (self._period.from_, self._period.to) if self._period else (None, None)
        early = {item for item in sent if not (opens or (sure and item >= sure[0]))}
        late = {item for item in sent if not (closes or (sure and item <= sure[-1]))}
        return frozenset(early | late)

    def bounds(self, quantity: Quantity, stratum: Stratum, unit: Unit = "size", but_for: Container[str] = ()) -> Counts:
        """By site. A site that has members in this stratum, but not this cell, is recorded as lacking it."""
        cells = self.cells(quantity, stratum)
        present = self.cells(MEMBERS, {key: stratum[key] for key in (*self.keys, *self._groups) if key in stratum})
        found = _Traced(quantity, stratum)
        for site in self.sites:
            bounds = self._read(cells[site], unit) if site in cells else None
            if bounds and max(-bounds.low, bounds.high) <= _LARGEST[unit]:
                found[site] = bounds
            elif (site in cells or site in present) and site not in but_for:
                self.lacking[site].add(quantity.name)
        return found

    def runs(self, quantity: Quantity, strata: list[Stratum]) -> dict[str, list[Bounds]]:
        """A series of cells, such as the bins of a histogram, from each site that sent all of them."""
        found = [self.bounds(quantity, stratum) for stratum in strata]
        return {site: [one[site] for one in found] for site in self.sites if all(site in one for one in found)}

    def shares(self, parts: Counts, wholes: Counts) -> dict[str, CountRatio]:
        effects = self._of_shares(parts, wholes) if self._cap else {}
        wrong = {site for site in parts.keys() & wholes if parts[site].at_least > wholes[site].at_most}
        return self._paired(parts, wholes, effects, wrong)

    def rates(self, stratum: Stratum, *, recurrent: bool, most: Mapping[str, int] = {}) -> dict[str, CountRatio]:
        """`most` is the events that one person has time for at a site, which may be fewer than the cap."""
        counts = self.bounds(CASES, stratum, "size" if recurrent else "persons")
        years = self.bounds(MEMBERS, stratum, "person_years")
        effects = self._of_rates(stratum, most) if recurrent else {}
        wrong = {site for site in counts.keys() & years if counts[site].low > 0 and years[site] == NOTHING}
        return self._paired(counts, years, effects, wrong)

    def _paired(self, parts: Counts, wholes: Counts, effects: _Effects, wrong: set[str]) -> dict[str, CountRatio]:
        # A study can have thousands of empty cells, so a count must lie far below 0 before noise is ruled out.
        pairs = {site: (parts[site], wholes[site]) for site in parts.keys() & wholes}
        wrong |= {site for site, pair in pairs.items() if any(one.at_most < -SURE * one.sd for one in pair)}
        self.contradictory |= wrong
        sound = [site for site in parts if site in wholes and site not in wrong]
        return {site: CountRatio(parts[site], wholes[site], effects.get(site, 1)) for site in sound}

    def total_rows(self, measure: str, stratum: Stratum, quantity: Quantity, unit: Unit = "size") -> list[Row]:
        """The rows of a count: one for each site, and their sum."""
        return totals(self.statistic(measure, stratum), self.bounds(quantity, stratum, unit))

    def share_rows(self, measure: str, stratum: Stratum, parts: Counts, wholes: Counts) -> list[Row]:
        """The rows of a proportion that describes the persons studied: one for each site, and the pooled ones."""
        return ratios(self.statistic(measure, stratum), self.shares(parts, wholes), PROPORTION, as_one=True)

    def rest_rows(self, measure: str, stratum: Stratum, parts: Counts, wholes: Counts) -> list[Row]:
        """The rows of the share of each whole that is not in its part."""
        return other_shares(self.statistic(measure, stratum), self.shares(parts, wholes))

    def clusters(self, stratum: Stratum) -> dict[str, Clusters]:
        """By site, the sums for the design effect of the analysis's ratio. Empty unless a person can count twice."""
        numerator = next((name for name in DENOMINATORS if self.cells(name, stratum)), None)
        if not (self._cap and numerator):
            return {}
        parts, wholes = self.cells(numerator, stratum), self.cells(DENOMINATORS[numerator], stratum)
        products = [self.cells(name, stratum) for name in PRODUCTS]
        recurring = {site: cell.persons.low for site, cell in self.cells(RECURRING, stratum).items()}
        found = {}
        for site in parts.keys() & wholes.keys():
            sums = [one for cells in products if site in cells and (one := cells[site].sum)]
            found[site] = Clusters(parts[site], wholes[site], self._cap, recurring=recurring.get(site, 0))
            if len(sums) == len(PRODUCTS):
                found[site] = replace(found[site], yy=sums[0], xy=sums[1], xx=sums[2])
        return found

    def if_entries_alike(self, site: str) -> float:
        """The design effect of a mean if all of a person's entries have one value, from the site's overall members."""
        members = self.cells(MEMBERS, {}).get(site)
        return Clusters(members, members, self._cap).if_alike() if members and self._cap else 1

    def _of_shares(self, parts: Counts, wholes: Counts) -> _Effects:
        """Sites send the sums only for cases; in other shares a person's entries are taken as alike."""
        stratum = wholes.stratum if isinstance(wholes, _Traced) else {}
        own = isinstance(parts, _Traced) and (parts.quantity, parts.stratum) == (CASES, stratum)
        return {site: one.of_share() if own else one.if_alike() for site, one in self.clusters(stratum).items()}

    def _of_rates(self, stratum: Stratum, most: Mapping[str, int]) -> _Effects:
        """A site whose sums are hidden takes the largest measured elsewhere, or the overall one."""
        sites = self.clusters(stratum)
        noisy = {
            site: replace(one, cap=min(one.cap, most.get(site, one.cap))).of_rate() or 1
            for site, one in sites.items()
            if one.numerator.size.sd
        }
        measured = {site: effect for site, one in sites.items() if one.is_measured and (effect := one.of_rate())}
        largest = max(measured.values(), default=None)
        overall = self._of_rates({}, most) if stratum and not measured else {}
        return {
            site: measured.get(site) or largest or one.of_rate() or overall.get(site, 1) for site, one in sites.items()
        } | noisy

    def _read(self, cell: Cell, unit: Unit) -> Bounds | None:
        if unit in ("sum", "person_years") and cell.sum is None:
            return Bounds(0, 0) if cell.persons.high == 0 else None
        if unit == "sum":
            return cell.sum
        bounds = cell.persons if unit == "persons" else cell.size
        if bounds.sd:
            return bounds.scaled(1 / DAYS_IN_YEAR) if unit == "person_years" else bounds
        if unit == "size" and cell.sum is None and self._cap:
            bounds = Bounds(bounds.low, bounds.high * self._cap)
        # A sum is rounded more widely than its persons, yet each of them has an event, or a day.
        low, high = math.floor(max(bounds.low, 0)), math.ceil(max(bounds.high, 0))
        low = max(low, min(int(cell.persons.low), high))
        return Bounds(low / DAYS_IN_YEAR, high / DAYS_IN_YEAR) if unit == "person_years" else Bounds(low, high)
