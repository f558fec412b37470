"""The rows of a `cooccurrence`: each condition's persons, and each pair's odds ratios and test."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fedcli.pool.released import Counts, Released, Stratum
from fedcli.rows import Row
from fedcli.stats.mantel_haenszel import Odds, Side, Sums, common_odds, random_odds
from fedcli.stats.statistic import Statistic, Value, rest, total, totals, with_random
from specs.analyses.cooccurrence import BOTH, CONCORDANT, CONCORDANT_SPLIT, DISCORDANT, DISCORDANT_SPLIT, Cooccurrence
from specs.language.model import Quantity
from specs.protocol.counts import Bounds
from specs.protocol.quantities import CASES, MEMBERS

_SPLITS = {CONCORDANT: CONCORDANT_SPLIT, DISCORDANT: DISCORDANT_SPLIT}  # the two sides of an odds ratio


class _SitePair(NamedTuple):
    """A pair of conditions at one site."""

    both: Bounds
    members: Bounds
    adjusted: Sums
    crude: Sums


def cooccurrence_rows(analysis: Cooccurrence, cells: Released, stratum: Stratum) -> Iterator[Row]:
    members = cells.bounds(MEMBERS, stratum)
    cases = {name: _cases(cells, stratum | {"condition": name}, members) for name in analysis.conditions}
    yield from cells.total_rows("persons", stratum, MEMBERS)
    for name, counts in cases.items():
        yield from totals(cells.statistic("persons", stratum | {"condition": name}), counts)
    tests: list[tuple[Statistic, float, list[str]]] = []
    for first, second in analysis.pairs:
        keys = stratum | {"first": first, "second": second}
        if sites := dict(_pairs(analysis, cells, keys, members, cases)):
            adjusted = {site: one.adjusted for site, one in sites.items()}
            crude = {site: one.crude for site, one in sites.items()}
            rows, pooled = _rows(cells.statistic("odds_ratio", keys), sites, adjusted)
            random = random_odds(list(adjusted.values()), pooled.log)
            yield from with_random(rows, random and random.mapped(np.exp))
            yield from _rows(cells.statistic("crude_odds_ratio", keys), sites, crude)[0]
            tests.append((cells.statistic("holm_p", keys), pooled.p, list(sites)))
    for (line, _, used), p in zip(tests, holm([p for _, p, _ in tests]), strict=True):
        yield line.common(Value(estimate=p), used)


def holm(p_values: list[float]) -> list[float]:
    """The p values corrected for their number by Holm's method, in the order given."""
    adjusted, least = list(p_values), 0.0
    for rank, n in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[n] = least = min(max(least, p_values[n] * (len(p_values) - rank)), 1)
    return adjusted


def _cases(cells: Released, keys: Stratum, members: Counts) -> Counts:
    """A site that cannot see the condition sends no cell for it, and says so itself."""
    sent = {site: cell.persons for site, cell in cells.cells(CASES, keys).items()}
    return {site: pair.count for site, pair in cells.shares(sent, members).items()}


def _pairs(
    analysis: Cooccurrence, cells: Released, keys: Stratum, members: Counts, cases: dict[str, Counts]
) -> Iterator[tuple[str, _SitePair]]:
    summed = (*_SPLITS, *_SPLITS.values()) if analysis.adjust else ()
    sent = {quantity: cells.cells(quantity, keys) for quantity in (BOTH, *_SPLITS, *summed)}
    first, second = cases[keys["first"]], cases[keys["second"]]
    for site in (site for site in members if site in first and site in second):
        own = {quantity: found[site] for quantity, found in sent.items() if site in found}
        if not own:  # the site has left the pair out, and says why
            continue
        persons = {quantity: cell.persons for quantity, cell in own.items()}
        sums = {quantity: cell.sum for quantity, cell in own.items() if cell.sum}
        if lacking := (sent.keys() - own.keys()) | (set(summed) - sums.keys()):
            cells.lacking[site] |= {quantity.name for quantity in lacking}
        elif (
            persons[BOTH].low > min(first[site].high, second[site].high)
            or any(count.high > members[site].high for count in persons.values())
            or any(one.low < 0 or one.high > persons[name].high + 1e-6 for name, one in sums.items())
        ):
            cells.contradictory.add(site)
        else:
            crude = _crude(members[site], first[site], second[site], persons)
            adjusted = (
                replace(side, total=sums[name], split=sums[_SPLITS[name]]) if summed else side
                for name, side in zip(_SPLITS, crude, strict=True)
            )
            yield site, _SitePair(persons[BOTH], members[site], Sums(*adjusted), crude)


def _crude(n: Bounds, first: Bounds, second: Bounds, persons: dict[Quantity, Bounds]) -> Sums:
    """The sums as if the site were one stratum. It sent the smaller count of each side; totals give the larger."""
    both, rarer = persons[BOTH], persons[DISCORDANT]
    commoner = rest(Bounds(max(first.low, second.low), max(first.high, second.high)), both)
    neither, size = rest(n, both + rarer + commoner), max(n.middle, 1)

    def side(small: Bounds, large: Bounds) -> Side:
        whole = Bounds(small.low * large.low / max(n.high, 1), small.high * large.high / max(n.low, 1))
        split = whole.scaled(min((rarer + commoner).middle / size, 1))
        return Side(whole, split, small, min(max(large.middle, 1) / size, 1), whole.middle)

    alike = Bounds(max(both.low, neither.low), max(both.high, neither.high))
    return Sums(side(persons[CONCORDANT], alike), side(rarer, commoner))


def _rows(line: Statistic, sites: dict[str, _SitePair], sums: dict[str, Sums]) -> tuple[list[Row], Odds]:
    def value(both: Bounds, members: Bounds, odds: Odds) -> Value:
        return Value(both, members, np.exp(odds.log), (np.exp(odds.low), np.exp(odds.high)))

    each = {site: common_odds([one]) for site, one in sums.items()}
    pooled = common_odds(list(sums.values())) if len(sums) > 1 else next(iter(each.values()))
    whole = value(total(one.both for one in sites.values()), total(one.members for one in sites.values()), pooled)
    values = {site: value(one.both, one.members, each[site]) for site, one in sites.items()}
    return line.rows(values, whole, sites), pooled
