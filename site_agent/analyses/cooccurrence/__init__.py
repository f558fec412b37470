"""`cooccurrence`: counts the members with each pattern of conditions, and sums over pairs in the agent."""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations, product

import pyarrow as pa

from site_agent.analyses.base import OwnQueries, SiteAnalysis
from site_agent.analyses.cooccurrence.patterns import patterns
from site_agent.compile.gaps.fields import of_field
from site_agent.compile.gaps.gap import Gap, no_rows
from site_agent.compile.membership import tables_of
from site_agent.privacy.gate import Exact
from specs.analyses.cooccurrence import Cooccurrence
from specs.language.model import EventSet, Node
from specs.language.structure import leaves
from specs.support.listing import some


class SiteCooccurrence(SiteAnalysis[Cooccurrence]):
    def tables(self) -> list[tuple[str, str]]:
        return [("visit", "adjusting for `visit_days`")] if "visit_days" in self.analysis.adjust else []

    def demographics(self) -> list[str]:
        return [name for name in self.analysis.adjust if name in ("age", "sex")]

    def obstacles(self) -> Iterator[str | None]:
        if not self._pairs:
            yield next(self._of_pairs()).text
        if self.tables() and not self.statement.profile.has_rows("visit"):
            yield f"{no_rows(self.statement, 'visit')}, so `adjust` cannot have visit_days"
        for name in self.demographics():
            yield (why := of_field(self.statement, name, self.study.cohort)) and f"{why}, so `adjust` cannot have it"

    def revise(self, node: Node, gaps: list[Gap]) -> list[Gap]:
        return [*self._of_pairs(), *gaps] if node is self.analysis else gaps

    def measure(self) -> Iterator[OwnQueries]:
        plan = patterns(self.statement, self.analysis, self._seen, self._pairs)

        def read(found: list[pa.Table], capped: bool) -> list[Exact]:
            from site_agent.analyses.cooccurrence.pairs import pair_cells  # NumPy is slow to import

            return pair_cells(plan, found[0])

        yield OwnQueries([plan.query], plan.cells, read)

    @cached_property
    def _seen(self) -> list[str]:
        """The conditions that the site can see."""
        return [name for name in self.analysis.conditions if not self.availability.left_out(name)]

    @cached_property
    def _overlapping(self) -> list[tuple[str, str]]:
        """The pairs of those in which one record can count as both."""
        read = {name: leaves(self.study, self.study.events[name]) for name in self._seen}
        pairs = combinations(self._seen, 2)
        return [(x, y) for x, y in pairs if any(self._overlap(*both) for both in product(read[x], read[y]))]

    @cached_property
    def _pairs(self) -> list[tuple[str, str]]:
        """The pairs that get cells."""
        left_out = {pair for pair in self._overlapping if not self._is_optional(pair)}
        return [pair for pair in combinations(self._seen, 2) if pair not in left_out]

    def _of_pairs(self) -> Iterator[Gap]:
        for optional, effect in ((False, "is left out"), (True, "has an inflated odds ratio")):
            if pairs := [f"'{x}' with '{y}'" for x, y in self._overlapping if self._is_optional((x, y)) == optional]:
                why = f"one record can count as both conditions, so each of these pairs {effect}"
                yield Gap(f"{why}: {some(pairs)}. `exclude` can part their concepts", declines=False)
        if len(self._seen) < 2:
            yield from map(Gap, filter(None, map(self.availability.left_out, self.analysis.conditions)))

    def _is_optional(self, pair: tuple[str, str]) -> bool:
        return any(self.study.events[name].optional for name in pair)

    def _overlap(self, one: EventSet, other: EventSet) -> bool:
        if set(tables_of(self.statement, one)).isdisjoint(tables_of(self.statement, other)):
            return False
        sets, both = self.statement.concepts, list(product(one.concepts, other.concepts))
        return not both or any(not sets[x].with_mapped.isdisjoint(sets[y].with_mapped) for x, y in both)
