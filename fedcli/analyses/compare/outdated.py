"""The comparisons that a site of version 0.1.0 gets wrong."""

from collections.abc import Iterator
from itertools import product

from specs.analyses.compare import Compare
from specs.language.model import Quantity, Study
from specs.protocol.cells import Cell
from specs.protocol.counts import Bounds
from specs.protocol.quantities import LOST, MEMBERS

_ALIKE = 0.05  # how far the arms' mean follow-up may differ, as a share of it; or the shares of them lost by a day


def comparison_faults(study: Study, analysis: Compare, cells: list[Cell]) -> Iterator[str]:
    if analysis.match and (analysis.by_date(study) or len(analysis.confounders(study)) < len(analysis.covariates)):
        yield "matches on what defines the arms"
    elif not any(cell.profile for cell in cells) and _followed_unequally(cells):
        yield "compares arms that are followed unequally long without regard to time since index"


def _followed_unequally(cells: list[Cell]) -> bool:
    """Whether follow-up surely differs between the arms, for any outcome, subgroup or negative control."""
    sent = {(cell.quantity, frozenset(cell.stratum.items())): cell for cell in cells}

    def extent(quantity: Quantity, keys: dict[str, str]) -> Bounds | None:
        """The mean days of `members`, or the share of them who are `lost`."""
        members = sent.get((MEMBERS.name, frozenset((key, one) for key, one in keys.items() if key != "day")))
        cell = sent.get((quantity.name, frozenset(keys.items())))
        if not (cell and members and members.persons.low):
            return None
        if quantity == MEMBERS:
            return cell.mean_share
        return Bounds(cell.persons.low / members.persons.high, cell.persons.high / members.persons.low)

    for cell, quantity in product(cells, (MEMBERS, LOST)):
        if cell.quantity == quantity.name and cell.stratum.get("arm") == "target":
            first, second = (extent(quantity, cell.stratum | {"arm": arm}) for arm in ("target", "comparator"))
            if first and second:
                whole = max(first.middle, second.middle) if quantity == MEMBERS else 1
                if max(first.low - second.high, second.low - first.high) > _ALIKE * whole:
                    return True
    return False
