"""One study at one site: whether the site can answer it, and the queries that do. It knows no kind by name."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa

from site_agent.analyses.base import OwnQueries, SiteAnalysis, SiteCohortAnalysis
from site_agent.compile.availability import Availability
from site_agent.compile.cohort import dates_of
from site_agent.compile.data_end import data_span
from site_agent.compile.events import build
from site_agent.compile.every_study import attrition, noisy_attrition, value_checks
from site_agent.compile.gaps.gap import Gap
from site_agent.compile.local import LocalData
from site_agent.compile.noisy_tables import bounded_aggregates, read_tables, tables_of
from site_agent.compile.statement import Statement
from site_agent.compile.tally import Tally, aggregates, count_strata, read_tallies, tally_query
from site_agent.privacy.gate import Exact, Ranking
from site_agent.privacy.tables import ExactTable, Table
from site_agent.warehouse.sql import Sql
from specs.language.labels import leftover_labels
from specs.language.model import Analysis, Node, OnDate, Quantity, Study, fixed
from specs.language.resolution import at_data_end
from specs.protocol.cells import DIAGNOSTICS
from specs.support.registry import class_of

_MOST_REASONS = 3
_OPTIONAL = (
    "If the study can do without it, give that set, criterion or cohort `optional: true` "
    "(for a question, in the spec from --plan-only)."
)


@dataclass(frozen=True)
class Compiled:
    plan: "StudyPlan"
    query: Sql  # of all the tallies
    tallies: list[Tally]
    own: list[OwnQueries]
    capped: bool

    @property
    def queries(self) -> list[Sql]:
        return [self.query, *(query for one in self.own for query in one.queries)]

    @property
    def cells(self) -> int:
        return sum(one.cells for parts in (self.tallies, self.own) for one in parts)

    def run(self, fetch: Callable[[Sql], pa.Table], checks: dict[Quantity, int]) -> Iterator[Exact | Ranking]:
        """The exact cells, with the site's data `checks`."""
        yield from read_tallies(fetch(self.query), self.tallies, self.capped)
        yield from (Exact(DIAGNOSTICS, check, {}, persons) for check, persons in checks.items())
        for one in self.own:
            yield from one.read([fetch(query) for query in one.queries], self.capped)


@dataclass(frozen=True)
class CompiledForNoise:
    plan: "StudyPlan"
    query: Sql
    tallies: list[Tally]

    @property
    def queries(self) -> list[Sql]:
        return [self.query]

    @property
    def cells(self) -> int:
        return sum(one.cells if one.listing else len(one.counts) * count_strata(one.dimensions) for one in self.tallies)

    @property
    def tables(self) -> list[Table]:
        return [table for tally in self.tallies for table in tables_of(tally)]

    def run(self, fetch: Callable[[Sql], pa.Table]) -> list[ExactTable]:
        return list(read_tables(fetch(self.query), self.tallies, leftover_labels(self.plan.study)))


class StudyPlan:
    """Making one reads only the vocabulary and the profile, so that the steward's rules come before any other look.

    Its `study` has the site's own days in place of those from `data_end`.
    """

    def __init__(
        self,
        study: Study,
        local: LocalData,
        withheld: frozenset[int] = frozenset(),
        allowed: Collection[str] | None = None,
        trusted: bool = False,
    ) -> None:
        self.data_end = data_span(local, fixed(study.as_of), allowed)[1] if study.as_of else None
        study = at_data_end(study, self.data_end) if self.data_end else study
        self.study, self._local = study, local
        self.statement = Statement(
            study,
            local,
            build,
            withheld,
            allowed,
            lambda: self.own_cohort.last_day() if self.own_cohort else None,
            trusted,
        )
        kinds = [(one, class_of("site_agent.analyses", one.kind, SiteAnalysis)) for one in study.analyses]  # type: ignore[type-abstract]
        words = {one.label: kind.when_lacking for one, kind in kinds}
        self._availability = Availability(self.statement, self._revised, words)
        self.analyses: list[SiteAnalysis[Analysis]] = [kind(one, self._availability) for one, kind in kinds]
        self.own_cohort: SiteCohortAnalysis[Analysis] | None = next(
            (one for one in self.analyses if isinstance(one, SiteCohortAnalysis)), None
        )

    def obstacle(self) -> Gap | None:
        """Why the site cannot answer. It declines wherever its number could answer another question than was asked."""
        if uncovered := self._uncovered():
            return uncovered
        cohort = self.own_cohort.needed_cohort() if self.own_cohort else self.study.cohort
        reasons = [self._availability.emptiness.empty(cohort), *(x for one in self.analyses for x in one.obstacles())]
        if reason := next(filter(None, reasons), None):
            return Gap(reason, "Change the spec to use what the site has, or go on without this site.")
        if not (gaps := [gap for gap in self._gaps if gap.declines][:_MOST_REASONS]):
            return None
        mends = dict.fromkeys([*(gap.mend for gap in gaps if gap.mend), _OPTIONAL])
        return Gap("; ".join(gap.text for gap in gaps), " ".join(mends))

    def warnings(self) -> list[str]:
        """The study's caveats. They rest on the spec, the rules and whole tables, never on who is in the cohort."""
        # A record can name an excluded concept in any field, so every study that reads records is told.
        excludes = bool(self.statement.withheld and self.statement.named_tables)
        told = ["The site's steward excludes some concepts, so the study saw none of their records."] * excludes
        return told + list(dict.fromkeys(gap.sentence for gap in self._gaps))

    def compile(self, capped: bool) -> Compiled:
        sized = [one.analysis.label for one in self.analyses if one.is_cohort_size()]
        tallies = [*([] if self.own_cohort else attrition(self.statement, sized)), *value_checks(self.statement)]
        parts = [part for one in self.analyses if not one.is_cohort_size() for part in one.measure()]
        tallies += [part for part in parts if isinstance(part, Tally)]
        own = [part for part in parts if isinstance(part, OwnQueries)]
        query = tally_query(self.statement, tallies, [aggregates(self.statement, one, capped) for one in tallies])
        return Compiled(self, query, tallies, own, capped)

    def compile_for_noise(self) -> CompiledForNoise:
        statement = self.statement
        tallies = [*([] if self.own_cohort else [noisy_attrition(statement)]), *value_checks(statement)]
        tallies += [tally for one in self.analyses if not one.is_cohort_size() for tally in one.measure_for_noise()]
        query = tally_query(statement, tallies, [bounded_aggregates(statement, one) for one in tallies])
        return CompiledForNoise(self, query, tallies)

    @cached_property
    def _gaps(self) -> list[Gap]:
        return list(dict.fromkeys(self._availability.gaps() + [gap for one in self.analyses for gap in one.gaps()]))

    def _revised(self, node: Node, gaps: list[Gap]) -> list[Gap]:
        for one in self.analyses:
            gaps = one.revise(node, gaps)
        return gaps

    def _uncovered(self) -> Gap | None:
        """Why the site's data cover none of the study's time, if so."""
        profile = self.statement.profile
        if not (capture := profile.capture):
            for table in ("person", "observation_period"):
                if not profile.is_used(table):
                    return Gap(profile.lacks(table), "Ask the site to load it.")
            # Where counts are hidden, a status may not tell a few observed persons from none.
            exact = self._local.min_persons == 1
            return Gap("nobody has an observation period", "Go on without this site.") if exact else None
        spans = [one.span() for one in self.analyses]
        if isinstance(entry := self.study.cohort.entry, OnDate):
            day, last = fixed(entry.date), dates_of(self.study.period)[1]
            spans.append((day, min(day, last or day)))
        opens, closes = capture[0], max(capture[1], self.data_end or capture[1])  # that may be its month's end
        for first, last in spans:
            if max(first or opens, opens) > min(last or closes, closes):
                covered = f"its data cover {opens.year} to {closes.year}, and none of the study's period"
                return Gap(covered, "Choose another period or --as-of date, or go on without this site.")
        return None
