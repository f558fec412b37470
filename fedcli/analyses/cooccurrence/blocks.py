"""A `cooccurrence` as a report: the pairs that stand out first, and of many pairs only the clearest."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from fedcli.report import numbers
from fedcli.report.blocks import Block, TableBlock, TableLine, aside
from fedcli.report.findings import Findings, Labels
from fedcli.report.forest import NO_DATA, absent_sites, mark
from fedcli.rows import POOLED, Row
from specs.analyses.cooccurrence import Cooccurrence
from specs.language.readback.words import capital

LEVEL = 0.05
_MOST_SHOWN = 15  # pairs, on each side of 1
_MOST_BY_SITE = 3


class _PooledPair(NamedTuple):
    label: str
    rows: dict[tuple[str, str], Row]  # by measure, and by site or way of pooling

    @property
    def odds(self) -> Row:
        return self.rows["odds_ratio", "common"]

    @property
    def p(self) -> float:
        return self.rows["holm_p", "common"].estimate or 0

    @property
    def stands_out(self) -> bool:
        return self.p < LEVEL and self.strength > 0

    @property
    def strength(self) -> float:
        """How far its interval keeps from 1, on the log scale. It is negative if the interval holds 1."""
        low, high = self.odds.ci_low, self.odds.ci_high
        return max(math.log(low) if low else -math.inf, -math.log(high) if high else -math.inf)

    @property
    def raised(self) -> bool:
        return (self.odds.estimate or self.odds.ci_low or 0) > 1


def _ranked(found: Findings, stratum: Labels = ()) -> list[_PooledPair]:
    pairs: dict[tuple[str, str], dict[tuple[str, str], Row]] = {}
    for row in found.rows:
        if "first" in row.stratum and tuple(row.stratum[key] for key in found.keys if key in row.stratum) == stratum:
            own = pairs.setdefault((row.stratum["first"], row.stratum["second"]), {})
            own[row.measure, f"at {row.site}" if row.pooling is None else row.pooling] = row
    named = (_PooledPair(" + ".join(map(found.names.subject, names)), rows) for names, rows in pairs.items())
    return sorted(named, key=lambda pair: (not pair.stands_out, pair.odds.estimate is None, -pair.strength))


def cooccurrence_answer(found: Findings, analysis: Cooccurrence) -> str:
    pairs = _ranked(found)
    if not any(pair.odds.ci_low or pair.odds.ci_high for pair in pairs):
        return "no odds ratio can be estimated: too few have the conditions"
    top, clear = pairs[0], sum(pair.stands_out for pair in pairs)
    figure = f"{numbers.point(top.odds)}{numbers.interval_in_words(top.odds)}"
    if top.odds.estimate is None:
        what = "interval" if top.odds.ci_low and top.odds.ci_high else "limit"
        figure = f"{numbers.limits_alone(top.odds, ' to ')} (a 95% {what}; counts are too small for an estimate)"
    if len(pairs) == 1:
        return f"the odds ratio of {top.label} is {figure}, {analysis.adjustment}"
    if not clear:
        return f"none of the {len(pairs):,} pairs stands out from chance, {analysis.adjustment}"
    lead = f"{clear:,} of {len(pairs):,} pairs {'stands' if clear == 1 else 'stand'} out from chance"
    which = top.label if clear == 1 else f"the clearest is {top.label}"
    return f"{lead}: {which}, with an odds ratio of {figure}, {analysis.adjustment}"


def cooccurrence_blocks(found: Findings, analysis: Cooccurrence) -> Iterator[Block]:
    pairs = _ranked(found)
    shown = _chosen(pairs)
    yield from _table(pairs, f"Odds ratios {analysis.adjustment}; common effect")
    if len(analysis.pairs) > 1:
        yield aside(
            f"* stands out from chance among {len(pairs):,} pairs (Holm, {LEVEL:.0%}). Each interval is for its pair "
            "alone, so by chance about 1 in 20 misses the true ratio."
        )
    if len(found.answers) > 1:
        yield from _by_site(found, [pair for pair in pairs if pair in shown][:_MOST_BY_SITE])
    for stratum in found.strata("odds_ratio"):
        yield from _table(_ranked(found, stratum), f"{capital(', '.join(found.keys))}: {', '.join(stratum)}")
    yield _persons(found, analysis)
    yield from absent_sites(found.answers)


def _chosen(pairs: list[_PooledPair]) -> list[_PooledPair]:
    """The pairs to show: those that stand out on each side of 1, and then the next clearest until there are enough."""
    raised, lowered = ([pair for pair in pairs if pair.stands_out and pair.raised == side] for side in (True, False))
    clear = raised[:_MOST_SHOWN] + lowered[:_MOST_SHOWN]
    return clear + [pair for pair in pairs if not pair.stands_out][: max(_MOST_SHOWN - len(clear), 0)]


def _table(pairs: list[_PooledPair], caption: str) -> Iterator[Block]:
    shown = _chosen(pairs)
    lines = []
    for pair in shown:
        crude = pair.rows["crude_odds_ratio", "common"]
        star = " *" if pair.stands_out and len(pairs) > 1 else "  "
        cells = [numbers.count(pair.odds), numbers.NOTHING if crude.estimate is None else numbers.point(crude)]
        lines.append(TableLine(pair.label, [*cells, _figure(pair.odds) + star], mark(pair.odds)))
    if lines:
        yield TableBlock(["Pair", "Both", "Crude", "Ratio (95% CI)  "], lines, caption, "ratio")
    if others := len(pairs) - len(shown):
        clear = sum(pair.stands_out for pair in pairs) - sum(pair.stands_out for pair in shown)
        more = f"{others:,} more pairs, of which {clear or 'none'} stand{'s' * (clear < 2)} out"
        yield aside(f"Not shown: {more}. CSV and JSON have them all.")


def _figure(row: Row) -> str:
    if row.estimate is None:
        return numbers.limits_alone(row) or numbers.point(row)
    return numbers.with_interval(row)


def _by_site(found: Findings, pairs: list[_PooledPair]) -> Iterator[Block]:
    lines = []
    for pair in pairs:
        lines.append(TableLine(pair.label, [numbers.count(pair.odds), _figure(pair.odds)], mark(pair.odds), "pooled"))
        for site in found.answered:
            if row := pair.rows.get(("odds_ratio", f"at {site}")):
                lines.append(TableLine(f"  {site}", [numbers.count(row), _figure(row)], mark(row)))
            else:
                lines.append(TableLine(f"  {site}", note=NO_DATA, role="no_data"))
        if (random := pair.rows["odds_ratio", "random"]).estimate is not None:
            lines.append(TableLine(f"  random, I² {random.i2:.0%}", ["", _figure(random)], mark(random), "pooled"))
    if lines:
        yield TableBlock(["Pair and site", "Both", "Ratio (95% CI)"], lines, "The clearest, at each site", "ratio")


def _persons(found: Findings, analysis: Cooccurrence) -> TableBlock:
    sites = found.answered if len(found.answered) > 1 else []
    labels = {"": "All followed"} | {name: found.names.subject(name) for name in analysis.conditions}
    lines = [
        TableLine(label, [numbers.count(found.row("persons", site, item=name)) for site in (POOLED, *sites)])
        for name, label in labels.items()
    ]
    return TableBlock(["Persons", "All sites", *sites], lines)
