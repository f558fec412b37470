"""What a site of version 0.1.0 gets wrong in the follow-up of several kinds of analysis."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from fedcli.stats.follow_up import Course
from specs.language.model import Study
from specs.language.structure import is_death
from specs.protocol.cells import Cell
from specs.protocol.counts import Bounds
from specs.protocol.quantities import CASES, DEATHS, LOST, MEMBERS


def untraced_survivors(study: Study, outcomes: Iterable[str]) -> Iterator[str]:
    if not study.cohort.exit and any(is_death(study, name) for name in outcomes):
        yield "counts deaths after observation ends, but not the survivors' time then"


def ignored_losses(cells: list[Cell], *, curve: bool) -> Iterator[str]:
    """Only if so many were lost, in some stratum, that the days of their loss would have changed the estimate."""
    found: dict[frozenset[tuple[str, str]], dict[str, Bounds]] = defaultdict(dict)
    for cell in (cell for cell in cells if not cell.size.sd):  # no site of that version adds noise
        found[frozenset(cell.stratum.items())][cell.quantity] = cell.size
    for keys, counts in found.items():
        members = found.get(frozenset(key for key in keys if key[0] != "day"), {}).get(MEMBERS.name)
        cases, deaths, lost = (counts.get(quantity.name) for quantity in (CASES, DEATHS, LOST))
        if members and cases and lost and Course(members, cases, deaths or Bounds(0, 0), lost).outdated(curve=curve):
            yield "does not allow for the days on which persons were lost to follow-up"
