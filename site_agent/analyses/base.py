"""What a kind of analysis tells a site: what it needs, and how it is measured. Only `measure` has no default."""

import datetime
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

import pyarrow as pa

from site_agent.compile.anchors import Anchors
from site_agent.compile.availability import Availability, excused
from site_agent.compile.cohort import dates_of
from site_agent.compile.gaps.gap import Gap
from site_agent.compile.statement import Relation
from site_agent.compile.tally import Headcount, Tally
from site_agent.privacy.caps import Share
from site_agent.privacy.gate import Exact, Ranking
from site_agent.privacy.tables import Table
from site_agent.warehouse.mapping_report import INFERRED
from site_agent.warehouse.sql import Sql
from specs.language.model import Analysis, EventSet, Node, OnDate, Quantity
from specs.language.structure import interval, names_used

A = TypeVar("A", bound=Analysis, covariant=True)
WHOLE_COHORT = "This is the whole cohort. An analysis may count fewer, such as only those at risk."
DEAD_AS_LIVING = "the dead count as living"
UNROUNDED = "Exact counts can be worked out from them, and two fits that differ by a few persons can give those away."


@dataclass(frozen=True)
class OwnQueries:
    """Queries whose rows stay in the agent, for cells that SQL cannot count, such as those of a model."""

    queries: Sequence[Sql]
    cells: int  # the most that `read` gives
    read: Callable[[list[pa.Table], bool], Iterable[Exact | Ranking]]  # from their results, and whether to cap shares


class SiteAnalysis(ABC, Generic[A]):
    """One analysis of one study, at this site. Each module of `site_agent.analyses` defines one subclass."""

    without_deaths: ClassVar[str | None] = None  # what follows at a site that records none
    with_inferred_periods: ClassVar[Gap] = Gap(f"{INFERRED}, so time without care is not observed", declines=False)
    when_lacking: ClassVar[str] = "is left out"  # said of a dispensable event set
    cohort_note: ClassVar[str | None] = WHOLE_COHORT  # for staff who list the study's members
    has_noisy_lane: ClassVar[bool] = False  # it defines `measure_for_noise`; otherwise it waits for the steward

    def __init__(self, analysis: A, availability: Availability) -> None:
        self.analysis, self.availability = analysis, availability
        self.statement, self.study = availability.statement, availability.study

    @abstractmethod
    def measure(self) -> Iterable[Tally | OwnQueries]:
        """Compiles it. The steward's rules are applied to these queries before any of them runs.

        They do not reach a query that runs while compiling, which must keep to the tables that `statement.may_read`.
        """

    def measure_for_noise(self) -> Iterable[Tally]:
        """Its tallies in the noisy lane. Each count's `Table` should let a person fill as many cells as they can be in.

        If it does not, that person is left out of the table: the answer is then wrong, but gives nobody away.
        """
        raise NotImplementedError

    def count(
        self,
        quantity: Quantity,
        when: Sql | None = None,
        share: Share | None = None,
        *labels: object,
        table: Table | None = None,
        **keys: str,
    ) -> Headcount:
        """One of its cells. `labels` go with the quantity's own keys, and `keys` are groupings."""
        return Headcount(self.analysis.label, quantity, when, share, quantity.at(*labels) | keys, table or Table())

    def is_cohort_size(self) -> bool:
        """Whether its only cell is the last step of the attrition, so that it need not be measured."""
        return False

    def tables(self) -> Iterable[tuple[str, str]]:
        """The tables that it reads though the spec does not name them, each with what needs it, to word a refusal."""
        return ()

    def demographics(self) -> Iterable[str]:
        """Which of sex, race and ethnicity it uses, though the spec does not name them."""
        return ()

    def listing(self) -> str | None:
        """For the steward: what the data decide to send, and so the cells of a cohort of nobody do not show."""
        return None

    def span(self) -> tuple[datetime.date | None, datetime.date | None]:
        """The days of which the site's data must cover some."""
        return dates_of(interval(self.study, self.analysis))

    def obstacles(self) -> Iterable[str | None]:
        """Why there is nothing to measure here, whatever is `optional`. None stands for a test that passed."""
        return (self.availability.emptiness.unavailable(name) for _, name in names_used(self.analysis, self.study))

    def gaps(self) -> list[Gap]:
        """What the site lacks for it, besides what the spec names."""
        local, profile = self.statement.local, self.statement.profile
        entry = self.study.cohort.entry
        # Whoever was observed on the date itself was alive, but one who was last observed before it may have died.
        at_entry = DEAD_AS_LIVING if isinstance(entry, OnDate) and entry.within > 1 else None
        effects = [one for one in (at_entry, self.without_deaths) if one and not profile.has_rows("death")]
        gaps = [Gap(f"{profile.no_deaths}, so {effect}", declines=False) for effect in effects]
        if (mapped := local.store.catalog.mapped) and mapped.inferred_periods:
            gaps.append(self.with_inferred_periods)
        return excused(gaps, self.study.cohort.optional)

    def revise(self, node: Node, gaps: list[Gap]) -> list[Gap]:
        """Adds to the gaps that were found under any node of the study, or makes caveats of some."""
        return gaps


class SiteCohortAnalysis(SiteAnalysis[A]):
    """The site's part of a `CohortAnalysis`, which finds its own members and measures its own attrition."""

    @abstractmethod
    def last_day(self) -> datetime.date | None:
        """No record that starts after this day is read."""

    @abstractmethod
    def needed_cohort(self) -> EventSet:
        """The part of the cohort's definition that somebody at the site must be able to meet."""

    @abstractmethod
    def candidates(self) -> Anchors:
        """The events that it puts the cohort's criteria to."""

    @abstractmethod
    def entries(self) -> Relation:
        """The cohort entries of its members, for staff who list them. They have no exit."""
