"""The comparisons that a site of version 0.1.0 gets wrong."""

from specs.analyses.compare import Compare
from specs.language.model import Study
from specs.protocol.cells import Cell
from specs.protocol.counts import Bounds

_ALIKE = 0.05  # how far the arms' mean follow-up may differ, as a share of it; or the shares of them lost by a day


def outdated_comparison(study: Study, cells: list[Cell]) -> str | None:
    for analysis in (one for one in study.analyses if isinstance(one, Compare)):
        defined = analysis.by_date(study) or len(analysis.confounders(study)) < len(analysis.covariates)
        if analysis.match and defined:
            return "matches on what defines the arms"
        own = [cell for cell in cells if cell.analysis == analysis.label]
        if not any(cell.profile for cell in own) and _followed_unequally(own):
            return "compares arms that are followed unequally long without regard to time since index"
    return None


def _followed_unequally(cells: list[Cell]) -> bool:
    """Surely so, for any outcome, subgroup or negative control."""
    sent = {(cell.quantity, frozenset(cell.stratum.items())): cell for cell in cells}

    def extent(quantity: str, keys: dict[str, str]) -> Bounds | None:
        """The mean days of `members`, or the share of them who are `lost`."""
        members = sent.get(("members", frozenset((key, one) for key, one in keys.items() if key != "day")))
        cell = sent.get((quantity, frozenset(keys.items())))
        if not (cell and members and members.persons.low):
            return None
        if quantity == "members":
            return cell.mean_share
        return Bounds(cell.persons.low / members.persons.high, cell.persons.high / members.persons.low)

    for cell in cells:
        if cell.quantity in ("members", "lost") and cell.stratum.get("arm") == "target":
            first, second = (extent(cell.quantity, cell.stratum | {"arm": arm}) for arm in ("target", "comparator"))
            if first and second:
                whole = max(first.middle, second.middle) if cell.quantity == "members" else 1
                if max(first.low - second.high, second.low - first.high) > _ALIKE * whole:
                    return True
    return False
