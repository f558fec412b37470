"""A sum takes a value such as ">60" at its limit. Where many values are of that kind, a mean would be wrong."""

from collections.abc import Iterator

from fedcli.analyses.common.distortions import MOST_AFFECTED
from fedcli.pool.released import Released, Stratum
from fedcli.stats.means import Moments
from specs.language.model import Arithmetic, Compared, EventSet, Facts, Own, Quantity, Range, Study, Summary
from specs.language.structure import anchor_fields, match_fields, reachable
from specs.protocol.quantities import CENSORED_RESULT, OPEN_ENDED, OPEN_ENDED_RESULT

_NO_MEAN = (
    f'there is no mean where over {MOST_AFFECTED:.0%} of the values are only a limit, such as ">60", or may be because '
    "their count is hidden at a site that reports the test so. Ask for the share above a threshold instead."
)


class OpenEnded:
    """How many of a variable's values may have one end only, at each site that has values to show.

    A hidden count may be 0, and for most tests it is. It stands for its upper bound only at a site whose data checks
    show such results for the variable's tests.
    """

    def __init__(
        self, study: Study, variable: str, cells: Released, stratum: Stratum, sites: dict[str, Moments]
    ) -> None:
        self.why = _NO_MEAN
        self.whole = {site: part.n.low for site, part in sites.items() if part.n.low}
        reporting = {site for check in _checks(study, variable) for site in cells.sure_of(*check)}
        self.affected = {
            site: cell.size.high
            for site, cell in cells.cells(OPEN_ENDED, stratum).items()
            if cell.size.low or site in reporting
        }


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
