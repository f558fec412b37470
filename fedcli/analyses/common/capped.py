"""A site that rounds cuts values to their `limits`. Where it has cut many, a mean would be wrong."""

import math

from fedcli.analyses.common.distortions import MOST_AFFECTED
from fedcli.pool.released import Released, Stratum
from fedcli.stats.means import Moments
from specs.protocol.quantities import CAPPED, MEASURED, VALUES

_TAIL = 1.645  # standard deviations, beyond which MOST_AFFECTED of normal values lie


class CutValues:
    """The persons whose values were surely cut. Sites count them only overall, so each stratum gets the same share."""

    def __init__(
        self, name: str, limits: tuple[float, float] | None, cells: Released, keys: Stratum, sites: dict[str, Moments]
    ) -> None:
        self.why = (
            f"over {MOST_AFFECTED:.0%} of the persons have values of '{name}' beyond its `limits`, or more than the "
            "`cap`, so nothing that rests on its mean is given there. Widen the `limits`, or raise the `cap`."
        )
        overall = {key: label for key, label in keys.items() if key not in cells.keys}
        sent, measured = cells.cells(CAPPED, overall | CAPPED.at(VALUES.name)), cells.cells(MEASURED, overall)
        self.whole: dict[str, float] = {site: part.n.low for site, part in sites.items() if part.n.low > 1}
        self.affected = {
            site: n * sent[site].persons.low / max(measured[site].persons.low, 1)
            if site in sent and site in measured
            else n * _crowds(sites[site], limits)
            for site, n in self.whole.items()
        }


def _crowds(part: Moments, limits: tuple[float, float] | None) -> bool:
    """For a site that did not count those cut: whether its values crowd a limit. A limit of 0 is a natural end."""
    reach = _TAIL * math.sqrt(part.variance().low)
    ends = [part.values.low / part.n.high - reach, part.values.high / part.n.low + reach]
    return not part.values.exact and any(limit and ends[0] <= limit <= ends[1] for limit in limits or ())
