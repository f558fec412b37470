"""Which stored results ignore when persons were lost to follow-up."""

from collections import defaultdict

from fedcli.stats.follow_up import Course
from specs.analyses.risk import Risk
from specs.analyses.survival import Survival
from specs.language.ends import ends_at_discharge
from specs.language.model import Study
from specs.protocol.cells import Cell
from specs.protocol.counts import Bounds


def ignores_when_lost(study: Study, cells: list[Cell]) -> str | None:
    """A rule for `fedcli.outdated`. A comparison stands, and only its curves leave such a site out."""
    found: dict[tuple[str, frozenset[tuple[str, str]]], dict[str, Bounds]] = defaultdict(dict)
    for cell in cells:
        found[cell.analysis, frozenset(cell.stratum.items())][cell.quantity] = cell.size
    kinds = Survival if ends_at_discharge(study) else (Risk, Survival)
    followed = {one.label: one for one in study.analyses if isinstance(one, kinds)}
    for (label, keys), counts in found.items():
        members = found.get((label, frozenset(key for key in keys if key[0] != "day")), {}).get("members")
        if label in followed and members and counts.keys() >= {"cases", "lost"}:
            course = Course(members, counts["cases"], counts.get("deaths", Bounds(0, 0)), counts["lost"])
            if course.outdated(curve=isinstance(followed[label], Survival)):
                return "does not allow for the days on which persons were lost to follow-up"
    return None
