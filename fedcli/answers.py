"""What one site said about one study."""

from dataclasses import dataclass, field

from specs.cells import Cell
from specs.messages import SiteDescription, Status


@dataclass(frozen=True)
class SiteAnswer:
    name: str  # as the sites file calls it
    status: Status
    message: str | None = None  # why it is not `ok`, with the next step
    warnings: list[str] = field(default_factory=list)
    description: SiteDescription | None = None
    arrow: bytes | None = None  # exactly what the site released
    cells: list[Cell] = field(default_factory=list)
    concept_names: dict[int, str] = field(default_factory=dict)
