"""Turns a site's draws into cells, fitted together so that totals and their parts agree."""

from specs.language.model import Study
from specs.language.structure import attrition_steps
from specs.protocol import cells, draws
from specs.protocol.cells import ATTRITION, DIAGNOSTICS, Cell
from specs.protocol.counts import Bounds
from specs.protocol.messages import SiteDescription
from specs.protocol.quantities import LEAVING, MEMBERS, REMAINING, UNMEASURED


def cells_in(arrow: bytes, study: Study, site: SiteDescription | None) -> list[Cell]:
    """The cells of a site's answer, whichever lane it took. Raises ValueError for a stream that is not well formed."""
    if not draws.holds_draws(arrow):
        return cells.from_arrow(arrow)
    persons: dict[tuple[str, str, tuple[tuple[str, str], ...]], Bounds] = {}
    sums = dict(persons)
    for one in draws.from_arrow(arrow):
        name = one.analysis, one.quantity, tuple(one.stratum.items())
        (sums if one.is_sum else persons)[name] = Bounds.noisy(one.value, one.sd)
    last = len(attrition_steps(study))
    if left := persons.get((ATTRITION, REMAINING.name, (("step", str(last)),))):
        for analysis in study.analyses:
            persons.setdefault((analysis.label, MEMBERS.name, ()), left)
        for step in range(last, 1, -1):
            for quantity in (LEAVING, UNMEASURED):
                left += persons.get((ATTRITION, quantity.name, (("step", str(step)),)), Bounds(0, 0))
            persons.setdefault((ATTRITION, REMAINING.name, (("step", str(step - 1)),)), left)
    found = [Cell(*name[:2], dict(name[2]), persons.get(name) or sums[name], sums.get(name)) for name in persons | sums]
    return found + [Cell(DIAGNOSTICS, name, {}, Bounds(*n)) for name, n in (site.data_checks if site else {}).items()]
