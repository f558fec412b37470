"""A site that rounds cuts values to their `limits`, and a person's events to the `cap`. It says of how many persons."""

import math

from fedcli.pool.doubts import MOST_AFFECTED
from fedcli.pool.released import Released, Stratum
from fedcli.stats.means import Moments

_TAIL = 1.645  # standard deviations, beyond which MOST_AFFECTED of normal values lie


class CutValues:
    """The persons whose values were surely cut. Sites count them once, and not in each stratum."""

    def __init__(
        self, name: str, limits: tuple[float, float] | None, cells: Released, keys: Stratum, sites: dict[str, Moments]
    ) -> None:
        self.why = (
            f"over {MOST_AFFECTED:.0%} of the persons have values of '{name}' beyond its `limits`, or more than the "
            "`cap`, so nothing that rests on its mean is given there. Widen the `limits`, or raise the `cap`."
        )
        overall = {key: label for key, label in keys.items() if key not in cells.keys}
        sent, measured = cells.cells("capped", overall | {"of": "values"}), cells.cells("measured", overall)
        self.whole: dict[str, float] = {site: part.n.low for site, part in sites.items() if part.n.low > 1}
        self.affected = {
            site: n * sent[site].persons.low / max(measured[site].persons.low, 1)
            if site in sent and site in measured
            else n * _crowds(sites[site], limits)
            for site, n in self.whole.items()
        }


def _crowds(part: Moments, limits: tuple[float, float] | None) -> bool:
    """Without a count of those cut: whether rounded values crowd a limit. One of 0 is taken as a natural end."""
    reach = _TAIL * math.sqrt(part.variance().low)
    ends = [part.values.low / part.n.high - reach, part.values.high / part.n.low + reach]
    return not part.values.exact and any(limit and ends[0] <= limit <= ends[1] for limit in limits or ())


class CutEvents:
    """The events of those who surely had more than the cap. Nothing tells how many more."""

    def __init__(self, cap: int, cells: Released) -> None:
        self.why = (
            f"over {MOST_AFFECTED:.0%} of the cases are of persons with more than the `cap` of {cap:,}, so there is "
            "no rate. Raise the `cap`."
        )
        self.whole = {site: cell.size.low for site, cell in cells.cells("cases", {}).items()}
        self.affected = {site: cap * cell.persons.low for site, cell in cells.cells("capped", {"of": "cases"}).items()}
