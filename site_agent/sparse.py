"""Names the tables of a study whose cells are likely to be lost in their noise, before anything is spent on them.

It rests on the spec, the profile and the catalogue alone. These give only upper bounds, so it may miss a table.
"""

import math
from collections.abc import Iterator, Mapping
from functools import cache

from site_agent.catalogue.shown import ShownCatalogue
from site_agent.compile import membership
from site_agent.compile.noisy_tables import tables_of
from site_agent.compile.statement import Statement
from site_agent.compile.tally import Headcount, Tally
from site_agent.plan import CompiledForNoise
from site_agent.privacy.tables import Table
from specs.language.labels import leftover_labels
from specs.language.model import EventSet, Has
from specs.language.omop import TABLES
from specs.language.readback.words import listed
from specs.language.structure import required
from specs.protocol.cells import ATTRITION
from specs.protocol.counts import Z
from specs.protocol.quantities import CASES

_FAINT = 2  # a cell of up to so many standard deviations can hardly be told from nobody


class _Ceilings:
    """The most persons that can have an event of a set."""

    def __init__(self, statement: Statement, catalogue: ShownCatalogue | None, site_size: int) -> None:
        self._statement, self._catalogue, self._site_size = statement, catalogue, site_size
        self.named = cache(lambda name: self.of(statement.study.events[name]))

    def of(self, events: EventSet) -> int:
        needed = [one.has for one in required(events.where) if isinstance(one, Has) and not one.count.holds(0)]
        most = [self._site_size, *map(self.named, (*events.intersect, *needed))]
        if events.sources:
            most.append(sum(map(self.named, events.sources)))
        elif events.table:
            most.append(sum(self._in(table, events) for table in membership.tables_of(self._statement, events)))
        return min(most)

    def _in(self, table: str, events: EventSet) -> int:
        if not self._catalogue or "concept" not in TABLES[table].columns:
            return self._site_size
        sets = [self._statement.concepts[name] for name in events.concepts]
        if not sets or any(0 in one.ids for one in sets):
            return self._catalogue.persons(table)[1]
        return sum(self._catalogue.of_set(table, one).persons[1] for one in sets)


def sparse_tables(
    compiled: CompiledForNoise, noise: Mapping[Table, float], catalogue: ShownCatalogue | None, site_size: int
) -> Iterator[str]:
    """One sentence for each table whose average cell is at most about as large as the ± of its `noise`."""
    study, ceilings = compiled.plan.study, _Ceilings(compiled.plan.statement, catalogue, site_size)
    analyses, leftovers = {one.label: one for one in study.analyses}, leftover_labels(study)
    # A trial counts those who fail its criteria too.
    members = site_size if compiled.plan.own_cohort else ceilings.of(study.cohort)

    def most(count: Headcount) -> tuple[int, str]:
        outcome = getattr(analyses.get(count.analysis), "outcome", None) if count.quantity == CASES else None
        return (min(members, ceilings.named(outcome)), "cases") if outcome else (members, "persons")

    def is_read(tally: Tally) -> bool:
        """The cells of a standard population are only added up."""
        groupings = {key for one in study.analyses for key in one.groupings}
        return not tally.listing and groupings.isdisjoint(one.key for one in tally.dimensions)

    for tally in filter(is_read, compiled.tallies):
        strata = math.prod(sum((one.key, x) not in leftovers for x in one.labels) or 1 for one in tally.dimensions)
        cells = [  # in a sum, a person is one unit
            (most(count)[0] * min(table.spread, strata) / strata / noise[table], count, table)
            for table, places in tables_of(tally).items()
            for count in (tally.counts[place] for place in places)
            if count.needed and not table.like
        ]
        if sparse := [one for one in cells if one[0] <= _FAINT]:
            _, count, table = min(sparse, key=lambda one: (one[0], one[1].quantity != CASES))
            yield _sentence(tally, count, *most(count), strata, Z * noise[table])


def _sentence(tally: Tally, count: Headcount, most: int, noun: str, strata: int, noise: float) -> str:
    table = "The cohort" if count.analysis == ATTRITION else f"`{count.analysis}`"
    if not tally.dimensions:
        return f"{table} has at most {most:,} {noun}, with noise of ± {noise:.0f}: widen it, or use --precise."
    by = listed([one.key for one in tally.dimensions])
    return (
        f"{table} by {by} has at most {most:,} {noun} over {strata:,} strata, with noise of ± {noise:.0f} in each: "
        "use fewer strata, or --precise."
    )
