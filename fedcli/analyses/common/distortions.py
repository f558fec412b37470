"""Takes the estimate out of rows whose sums do not stand for the values that were asked about."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from fedcli.pool.released import Released, Stratum
from fedcli.rows import Row
from fedcli.stats.means import Moments
from specs.analyses.common.characteristics import Characteristic
from specs.language.model import Arithmetic, Compared, EventSet, Facts, Own, Quantity, Range, Study, Summary
from specs.language.structure import anchor_fields, match_fields, reachable
from specs.protocol.quantities import CAPPED, CENSORED_RESULT, MEASURED, MEMBERS, OPEN_ENDED, OPEN_ENDED_RESULT, VALUES

MOST_AFFECTED = 0.05  # the largest share of misstated values or events that an estimate may rest on
_TAIL = 1.645  # standard deviations, beyond which MOST_AFFECTED of normal values lie
_NO_MEAN = (
    f'there is no mean where over {MOST_AFFECTED:.0%} of the values are only a limit, such as ">60", or may be because '
    "their count is hidden at a site that reports the test so. Ask for the share above a threshold instead."
)


class Distortion(NamedTuple):
    """A way in which a sum can mislead. At each site it misstates `affected` of `whole` values or events."""

    why: str
    affected: dict[str, float]
    whole: dict[str, float]


def spoils(distortion: Distortion, row: Row) -> bool:
    """Whether too many are affected: at any one site for a random-effects row, and otherwise over the row's sites."""
    used = distortion.whole.keys() & (row.sites_used or [row.site])
    return any(
        sum(distortion.affected.get(one, 0) for one in sites)
        > MOST_AFFECTED * sum(distortion.whole[one] for one in sites)
        for sites in ([{one} for one in used] if row.pooling == "random" else [used])
    )


def without_spoilt(cells: Released, rows: Iterable[Row], *distortions: Distortion) -> Iterator[Row]:
    for row in rows:
        if reasons := [one.why for one in distortions if spoils(one, row)]:
            cells.notes += reasons
            row = replace(row, estimate=None, ci_low=None, ci_high=None, tau2=None, i2=None, pi_low=None, pi_high=None)
        yield row


def cut_values(line: Characteristic, cells: Released, keys: Stratum, sites: dict[str, Moments]) -> Distortion:
    """The values that a site surely cut to their `limits`. Each stratum gets the site's overall share."""
    why = (
        f"over {MOST_AFFECTED:.0%} of the persons have values of '{line.name}' beyond its `limits`, or more than the "
        "`cap`, so nothing that rests on its mean is given there. Widen the `limits`, or raise the `cap`."
    )
    overall = {key: label for key, label in keys.items() if key not in cells.keys}
    sent, measured = cells.cells(CAPPED, overall | CAPPED.at(VALUES.name)), cells.cells(MEASURED, overall)
    whole = {site: part.n.least for site, part in sites.items() if part.n.at_least > 1}
    affected = {
        site: n * max(sent[site].persons.low, 0) / max(measured[site].persons.least, 1)
        if site in sent and site in measured
        else n * _crowds(sites[site], line.limits)
        for site, n in whole.items()
    }
    # With noise, only a person's first entries are sent, and those who had more are counted apart.
    for site, cell in cells.cells(CAPPED, CAPPED.at(MEMBERS.name)).items():
        if site in whole and (members := cells.cells(MEMBERS, {}).get(site)):
            affected[site] = max(affected[site], whole[site] * cell.persons.low / max(members.persons.least, 1))
    return Distortion(why, affected, whole)


def _crowds(part: Moments, limits: tuple[float, float] | None) -> bool:
    """For a site that did not count those cut: whether its values crowd a limit. A limit of 0 is a natural end."""
    reach = _TAIL * math.sqrt(part.variance().least)
    ends = [part.values.low / part.n.high - reach, part.values.high / part.n.low + reach]
    return part.is_cut and any(limit and ends[0] <= limit <= ends[1] for limit in limits or ())


def open_ended(study: Study, variable: str, cells: Released, keys: Stratum, sites: dict[str, Moments]) -> Distortion:
    """The values such as ">60", which a sum takes at their limit.

    A hidden or noisy count may be 0, and for most tests it is. It stands for its upper bound only at a site whose
    data checks show such results for the variable's tests.
    """
    reporting = {site for check in _checks(study, variable) for site in cells.sure_of(*check)}
    sent = cells.cells(OPEN_ENDED, keys)
    affected = {
        site: max(cell.size.high if cell.size.at_least > 0 or site in reporting else cell.size.low, 0)
        for site, cell in sent.items()
    }
    return Distortion(_NO_MEAN, affected, {site: part.n.least for site, part in sites.items() if part.n.at_least > 0})


def _checks(study: Study, variable: str) -> Iterator[tuple[Quantity, str]]:
    """The data checks, each with its set of events, that count the results which leave the variable open-ended."""
    cohort, nodes = study.cohort, reachable(study, study.variables[variable], sections=("variables",))
    # "<5" has two ends, but a number divided by it has one.
    divides = any(isinstance(node, Arithmetic) and str in map(type, (node.divide or ())[1:]) for node in nodes)
    ruled_out = any(isinstance(one, Compared) and one.variable == variable and _has_top(one) for one in cohort.where)
    if ruled_out and not (isinstance(study.variables[variable], Arithmetic) or cohort.shift or cohort.episodes):
        return

    def tests(events: EventSet, name: str = "") -> Iterator[str]:
        if divides or not any(isinstance(one, Facts) and _has_top(one.value) for one in events.where):
            yield from [name] if events.table else (one for n in events.sources for one in tests(study.events[n], n))

    for node in nodes:
        if isinstance(node, Own | Summary) and "value" in anchor_fields(node) | match_fields(node):
            found = tests(cohort) if isinstance(node, Own) else tests(study.events[node.of], node.of)
            yield from ((CENSORED_RESULT if divides else OPEN_ENDED_RESULT, name) for name in found)


def _has_top(limits: Range | None) -> bool:
    """Whether ">60" can never meet them."""
    return limits is not None and any(name in ("lt", "le", "eq") for name, _ in limits.limits())
