"""The study, which is the one thing that travels to a site, and the base of every kind of analysis in it."""

import datetime
from abc import abstractmethod
from collections.abc import Iterable, Set
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, Self, Union

from pydantic import AfterValidator, Discriminator, Field, GetCoreSchemaHandler

from specs.errors import Place
from specs.language.model.base import Name, Node, Period, Several, Text, When
from specs.language.model.concepts import ConceptSet
from specs.language.model.criteria import Criterion, Variable
from specs.language.model.events import EventSet
from specs.language.model.strata import Stratum
from specs.support.registry import class_of, kinds_in

MAX_ANALYSES = 30
Step = Literal["seen", "entry", "observation", "period", "kept"] | Criterion  # a line of the attrition table


@dataclass(frozen=True)
class Quantity:
    """A type of cell: a site makes its cells from one, and the hub looks them up by the same.

    `keys` tell cells of this type apart within a stratum, as `bin` does for the bars of a histogram.
    """

    name: str
    keys: tuple[str, ...] = ()

    def at(self, *labels: object) -> dict[str, str]:
        """Its keys with these labels, to be added to a stratum."""
        return dict(zip(self.keys, map(str, labels), strict=True))


class Analysis(Node):
    """What is asked about the cohort. Each module of `specs.analyses` defines one kind, as a subclass."""

    name: Name | None = Field(None, description="Unique in the study; by default its kind.")
    kind: str

    quantities: ClassVar[tuple[Quantity, ...]]  # the cells that a site may send for it
    groupings: ClassVar[tuple[str, ...]] = ()  # keys that may split any of those cells, as the study's strata do
    implied_variables: ClassVar[dict[str, Variable]] = {}  # that its defaults name
    follows_members: ClassVar[bool] = True  # it looks past the index date, so the read-back says when follow-up ends
    has_window: ClassVar[bool] = False  # it seeks records in a window of days from the index date
    splits_time: ClassVar[bool] = False  # its strata of age and calendar cut follow-up, and are not taken at index
    fewer_cells: ClassVar[str] = "Use fewer strata, wider bands or a shorter period."

    @property
    def label(self) -> str:
        return self.name or self.kind

    @property
    def own_period(self) -> Period | None:
        """The calendar time that it covers, if that is narrower than the study's."""
        return None

    @property
    def event_cap(self) -> int | None:
        """If it counts events, and not persons: the most that one person adds, unless the site is exact."""
        return None

    @property
    def dispensable(self) -> tuple[str, ...]:
        """The event sets that a site may lack, and still answer the rest."""
        return ()

    @property
    def reads_ends(self) -> bool:
        """Whether it matters when the events that it names end."""
        return False

    @property
    def least_cells(self) -> int:
        """For each stratum. The hub refuses a study that is sure to be too large; a site makes the exact count."""
        return 1

    def may_send(self, quantity: str, keys: Set[str]) -> bool:
        """Whether it declares a cell of this name, with these keys besides the study's strata."""
        return any(
            one.name == quantity and {*one.keys} <= keys <= {*one.keys, *self.groupings} for one in self.quantities
        )

    def as_sent(self) -> Self:
        """Without the notes that only the hub reads."""
        return self

    def variants(self) -> tuple[Self, ...]:
        """Further analyses that resolving adds to the study. A site runs them as any other; the hub shows them here."""
        return ()

    def with_defaults(self, study: "Study", place: Place) -> Self:
        """With the defaults that depend on the rest of the study written out. `place` is its own, for a `Fault`."""
        return self

    def check(self, study: "Study", place: Place) -> None:
        """Raises a `Fault` if it does not fit the rest of the study, whose defaults are written out."""

    @abstractmethod
    def words(self, study: "Study") -> str:
        """What it measures, in plain English."""

    @abstractmethod
    def rules(self, study: "Study") -> Iterable[str]:
        """The unstated conventions that decide its answer, a sentence each."""


class CohortAnalysis(Analysis):
    """An analysis that applies the cohort's criteria in its own way, and so has its own attrition and stands alone."""

    @abstractmethod
    def with_implied(self, study: "Study") -> "Study":
        """The study as loaded, with what this analysis takes for granted written out."""

    @abstractmethod
    def before_resolving(self, study: "Study") -> "Study":
        """A last change to the study while its dates are still relative."""

    @abstractmethod
    def steps(self, study: "Study") -> list[Step]:
        """The lines of its attrition table."""

    @abstractmethod
    def step_words(self, study: "Study") -> list[str]:
        """Those lines in plain English."""

    @abstractmethod
    def cohort_words(self, study: "Study") -> str:
        """Who is in the cohort, in plain English."""


class _AnyKind:
    """Reads an analysis as the class of its `kind`. The kinds are found when the first study is validated."""

    def __get_pydantic_core_schema__(self, _: object, handler: GetCoreSchemaHandler) -> Any:
        kinds = tuple(class_of("specs.analyses", kind, Analysis) for kind in analysis_kinds())  # type: ignore[type-abstract]
        return handler.generate_schema(Annotated[Union[kinds], Discriminator("kind")])  # noqa: UP007


def analysis_kinds() -> list[str]:
    return kinds_in("specs.analyses")


def _stated(when: datetime.date | str) -> datetime.date:
    if isinstance(when, str):
        raise ValueError("takes a day such as 2024-03-31; leave it out for today")
    return when


class Study(Node):
    """A question about one cohort. Names refer only to earlier names."""

    version: Literal[1]
    title: Text | None = None
    as_of: Annotated[When, AfterValidator(_stated)] | None = Field(
        None, description="Leave it out. Resolving writes today here, as the latest day that `data_end` may be."
    )
    period: Period | None = None
    concepts: dict[Name, ConceptSet] = Field(default_factory=dict)
    events: dict[Name, EventSet] = Field(default_factory=dict)
    variables: dict[Name, Variable] = Field(default_factory=dict)
    cohort: EventSet
    by: Annotated[Several[Stratum], Field(max_length=5)] = ()
    analyses: Annotated[Several[Annotated[Analysis, _AnyKind()]], Field(min_length=1, max_length=MAX_ANALYSES)]

    @property
    def main_analyses(self) -> list[Analysis]:
        """Those that are not the variants of another."""
        added = {one.label for analysis in self.analyses for one in analysis.variants()}
        return [one for one in self.analyses if one.label not in added]

    def as_sent(self) -> dict[str, Any]:
        """The data that a site gets."""
        return self.replace(analyses=tuple(one.as_sent() for one in self.analyses)).as_data()
