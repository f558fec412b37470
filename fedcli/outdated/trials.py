"""What a site of version 0.1.0 gets wrong in a feasibility count."""

from specs.analyses.feasibility import screening
from specs.language.model import Study
from specs.protocol.cells import Cell


def outdated_feasibility(study: Study, cells: list[Cell]) -> str | None:
    """Its cells show neither whether its data reach the screening date, nor who had been eligible before."""
    if screening(study) and not any(cell.quantity == "screened" for cell in cells):
        return "screens on the date asked for even after its data end, and counts returning patients as newly eligible"
    return None
