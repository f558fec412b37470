"""What one site said about one study."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from specs.protocol.cells import Cell
from specs.protocol.messages import Cost, SiteDescription, Standing, Status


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
    cost: Cost | None = None  # of an answer with noise; in a check, the most that it would be

    @property
    def protection(self) -> Literal["noise", "rounding", "none"] | None:
        """How the site protected the counts of this answer, if it gave any."""
        if self.status != "ok" or not self.description or not (self.arrow or self.cells):
            return None
        if any(cell.persons.sd for cell in self.cells):
            return "noise"
        return "none" if self.description.disclosure.exact else "rounding"

    @property
    def standing(self) -> Standing | None:
        return self.description.standing if self.description else None


def described(answers: Iterable[SiteAnswer]) -> dict[str, SiteDescription]:
    """What each site that answered said of itself."""
    return {one.name: one.description for one in answers if one.status == "ok" and one.description}


def with_noise(answers: Iterable[SiteAnswer]) -> list[str]:
    return [one.name for one in answers if one.protection == "noise"]


def said_once(said: Iterable[tuple[str, str]]) -> list[str]:
    """Groups (site, sentence) pairs, so that a sentence from several sites appears once, after their names."""
    sites: dict[str, list[str]] = {}
    for site, sentence in said:
        sites.setdefault(sentence, []).append(site)
    return [f"{', '.join(names)}: {sentence}" for sentence, names in sites.items()]


def site_warnings(answers: Iterable[SiteAnswer]) -> list[str]:
    return said_once((answer.name, warning) for answer in answers for warning in answer.warnings)
