"""The base of the hub's part of every kind of analysis, and how a kind is found."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Generic, Literal, NamedTuple, TypeVar

from fedcli.answers import SiteAnswer
from fedcli.pool import caveats
from fedcli.pool.released import Released
from fedcli.report import numbers
from fedcli.report.blocks import Block
from fedcli.report.findings import Findings
from fedcli.report.methods import Method
from fedcli.rows import Row
from specs.analyses.common.counting import PerUnit
from specs.language.labels import leftover_labels, stratum_key
from specs.language.model import Analysis, Criterion, Period, Quantity, Study
from specs.language.readback.words import capital
from specs.language.structure import interval, reachable, sets_named
from specs.protocol.cells import Cell
from specs.protocol.quantities import CAPPED
from specs.support.registry import class_of

A = TypeVar("A", bound=Analysis, covariant=True)
Grade = Literal["pass", "caveat", "fail"]
GRADES: tuple[Grade, ...] = ("pass", "caveat", "fail")


@dataclass(frozen=True)
class Decision:
    """A choice that a study leaves open, for the assistant to put to the researcher."""

    question: str
    options: dict[str, Study]  # the first is the study as it stands
    rewords: bool = False  # another option answers a question other than the one typed


class Topics(NamedTuple):
    """What an analysis is about, for a search of the literature. The names are of event sets."""

    outcomes: Sequence[str] = ()  # a paper may be about any of them
    together: Sequence[str] = ()  # a paper must be about all of them
    exposures: Sequence[Criterion] = ()  # likewise, and these come first


@dataclass(frozen=True)
class Graded:
    """One aspect of a site, such as its patients or the freshness of its data."""

    check: str
    verdict: Grade
    reason: str


@dataclass(frozen=True)
class Readiness:
    """Whether a site could take part in a planned study. These fields are published in the JSON result."""

    verdict: Grade  # the worst of its checks
    checks: list[Graded]


@dataclass(frozen=True)
class PooledAnalysis(ABC, Generic[A]):
    """One analysis of a resolved study, with whatever is known of it so far.

    A kind must define `pool`, `answer` and `blocks`. All else has a default that suits a kind with nothing to add.
    An instance never changes, so what it works out from its rows can be cached.
    """

    study: Study
    analysis: A
    answers: Sequence[SiteAnswer] = ()
    rows: Sequence[Row] = ()  # its own, once they are pooled
    steps: Sequence[str] = ()  # the titles of the study's attrition steps
    first_release: bool = False  # version 0.1.0 pooled the rows, so they are judged by its rules
    variants: Sequence["PooledAnalysis[Analysis]"] = ()  # in a report: its `Analysis.variants`, each with its own rows

    member_groups: ClassVar[tuple[str, ...]] = ()  # keys, such as `arm`, by which sites also split the members
    more_counts: ClassVar[tuple[Quantity, ...]] = ()  # its own counts, which get a caveat if a site hides them
    frequency: ClassVar[str] = "persons"  # the measure that is checked for a site far from the others
    why_no_estimate: ClassVar[Mapping[str, str]] = {}  # by measure; one listed here also gets the caveat on a high I²
    heading: ClassVar[str] = ""  # of its section, if that is not the kind's name
    design: ClassVar[str] = ""  # as in "a retrospective cohort study"; empty if it is descriptive
    methods: ClassVar[tuple[Method, ...]] = ()  # the sentences that a report's methods give for its measures
    shared_model: ClassVar[str] = ""  # the model whose likelihood a site may share

    # From cells to rows

    def released(self) -> Released:
        """A fresh index of its cells, for one pooling."""
        study, analysis = self.study, self.analysis
        keys, period = [stratum_key(one) for one in study.by], interval(study, analysis)
        cap, leftovers = analysis.event_cap, leftover_labels(study)
        return Released(analysis.label, self.answers, keys, self.member_groups, cap, leftovers, period)

    @abstractmethod
    def pool(self, cells: Released) -> Iterable[Row]:
        """The rows of each of its measures: one for each site, and then the pooled ones."""

    def caveats(self, cells: Released) -> Iterator[str]:
        """What a reader must know about its rows. Each follows the words "In 'name', "."""
        yield from caveats.absent_strata(cells)
        yield from self.hidden_caveats(cells)
        rows = [row for row in self.rows if "bin" not in row.stratum]  # a histogram's tails are nearly always hidden
        reasons = {**caveats.WHY_NO_ESTIMATE, **self.why_no_estimate}
        yield from caveats.unestimated(rows, reasons)
        yield from caveats.heterogeneous(rows, reasons)
        yield from caveats.capped_sums(cells)
        if isinstance(self.analysis, PerUnit) and self.analysis.event_cap:
            yield from caveats.swamped_entries(cells, self.analysis.cap)

    def hidden_caveats(self, cells: Released) -> list[str]:
        return caveats.hidden_counts(cells, *self.more_counts)

    # From rows to a report

    @abstractmethod
    def answer(self) -> str:
        """Its headline: a clause that follows the words "Across 3 sites, ", without a full stop."""

    @abstractmethod
    def blocks(self) -> Iterable[Block]:
        """The tables and plots of its section."""

    def failed_checks(self) -> Iterable[str]:
        """The caveats that come from judging its rows. Unlike `caveats` they are not stored: the report judges."""
        return ()

    @cached_property
    def found(self) -> Findings:
        return Findings(self.study, self.answers, self.rows)

    @cached_property
    def concepts(self) -> dict[str, str]:
        """The names of concepts by id, as the first site to name each one does."""
        return {str(id_): name for answer in reversed(self.answers) for id_, name in answer.concept_names.items()}

    @property
    def title(self) -> str:
        kind, name = self.analysis.kind, self.analysis.label
        return (self.heading or capital(kind)) + f": {name}" * (name != kind)

    @property
    def among(self) -> str:
        """The words with which a headline says whom it is about, if that can be said briefly."""
        members = self.found.names.members()
        return f"among {members}, " if members and members != "patients" else ""

    @property
    def names_period(self) -> bool:
        """Whether its headline says by itself how much of the period the data cover."""
        return self.analysis.splits_time

    @property
    def period(self) -> Period | None:
        """The calendar time that its headline speaks of."""
        return interval(self.study, self.analysis)

    def unit(self, row: Row) -> str | None:
        return numbers.RATE_UNIT if row.measure in numbers.RATES else None

    def label(self, row: Row) -> str | None:
        """The words for a row whose key is only a number, such as a concept's id."""
        return self.concepts.get(row.stratum.get("concept", ""))

    def item_label(self, item: str, row: Row) -> str:
        """The words for a listed concept or characteristic."""
        return self.label(row) or (f"concept {item}" if "concept" in row.stratum else item.replace("_", " "))

    def is_capped(self, quantity: Quantity) -> bool:
        """Whether a site surely left some persons' events out of that quantity's sum."""
        return any(cell.persons.if_sure for cell in self.released().cells(CAPPED, CAPPED.at(quantity.name)).values())

    @property
    def readiness(self) -> Mapping[str, Readiness]:
        """Whether each site could take part, if the analysis plans a study."""
        return {}

    def answer_if_none_can(self) -> str | None:
        """The run's headline, if it is itself a finding that no site could answer."""
        return None

    # In a schedule

    @property
    def followed(self) -> tuple[str, ...]:
        """The measures whose trend a schedule follows."""
        return ()

    def follows(self, row: Row) -> bool:
        return row.measure in self.followed and not row.stratum

    def trend_name(self, measure: str) -> str:
        return measure.replace("_", " ")

    def trend_text(self, row: Row) -> str:
        return numbers.count(row) if row.measure in numbers.TOTALS else numbers.point(row)

    @property
    def target(self) -> int | None:
        """The total at which a schedule alerts, if the analysis sets one."""
        return None

    @property
    def is_upper_bound(self) -> bool:
        """Whether the true total may be lower, so that it never shows a target to be reached."""
        return False

    def abridged(self) -> Study | None:
        """A far cheaper study that gives only the figure that is followed, if it has one."""
        return None

    def abridged_sites(self) -> list[str]:
        """The sites whose answer is to that study."""
        return []

    def stale_sites(self) -> dict[str, str]:
        """The sites whose data are too old for it, with the day on which they end."""
        return {}

    # For the assistant and the literature search

    @property
    def outcomes(self) -> tuple[str, ...]:
        """The event sets that it takes as outcomes."""
        return ()

    def topics(self) -> Topics:
        nodes = reachable(self.study, self.analysis, sections=("variables",))
        return Topics(sets_named(self.study, *nodes))

    def decisions(self) -> Iterable[Decision]:
        """The choices that it leaves open. Only a study's sole analysis is asked."""
        return ()

    # Version 0.1.0

    def faults_then(self, cells: list[Cell]) -> Iterable[str]:
        """What a site of that version did in place of what is asked, given its cells for this analysis.

        Each follows the words "version 0.1.0, which". There are no cells where a study is only checked.
        """
        return ()

    def wording_then(self) -> dict[str, str]:
        """Patterns of today's read-back, each with what held in its place. An emptied line is dropped."""
        return {}


def kind_named(name: str) -> type[PooledAnalysis[Analysis]]:
    return class_of("fedcli.analyses", name, PooledAnalysis)  # type: ignore[type-abstract]


def kinds_of(study: Study, answers: Sequence[SiteAnswer] = ()) -> list[PooledAnalysis[Analysis]]:
    """The study's analyses, before any pooling."""
    return [kind_named(analysis.kind)(study, analysis, answers) for analysis in study.analyses]
