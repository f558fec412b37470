"""The researcher's end of a network of sites. It looks up terms, checks specs and runs them, and plans nothing."""

from __future__ import annotations

import datetime
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from fedcli.checked import Checked, SetFromGraph
from fedcli.site_choice import EVERY_SITE, SiteChoice
from specs.errors import InvalidInput, NotUnderstood
from specs.language.load import loads, parse
from specs.language.model import ConceptSet, FromGraph, Study
from specs.support.files import read_text

if TYPE_CHECKING:
    from fedcli.answers import SiteAnswer
    from fedcli.coder.coding import Coder, Coding
    from fedcli.coder.counts import CodeCounts
    from fedcli.knowledge.concept_sets import GraphSets
    from fedcli.network.fanout import Network, OnProgress
    from fedcli.network.sites import SiteEntry
    from fedcli.planned import Planned
    from fedcli.reported import ReportedResult
    from fedcli.result import Origin, Result
    from specs.protocol.messages import Concept, Precision

Spec = str | os.PathLike[str] | dict[str, Any] | Study

SPEC_SUFFIXES = (".yaml", ".yml", ".json")
_GIVE_SITES = "Give --sites FILE, set FED_SITES, put a sites.toml in this folder, or try --demo."


class Hub:
    """Connects to the sites when one is first needed, and stays connected until its `with` block ends.

    It remembers no study. Its imports wait too, so that they overlap with the sites' start.
    """

    def __init__(
        self,
        sites: str | os.PathLike[str] | None,
        demo: bool,
        as_of: datetime.date | str | None,
        only: Sequence[str],
        precise: bool = False,
    ) -> None:
        if demo and sites is not None:
            raise InvalidInput("Both a sites file and the demo were given.", "Choose --sites or --demo.")
        self.as_of = _date(as_of)
        self.precision: Precision = "precise" if precise else "noisy"
        self._demo = demo
        self._sites_file = _default_sites_file() if sites is None else Path(sites)
        self._has_sites = demo or self._sites_file is not None
        self._only = only
        self._open = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    @cached_property
    def _sites(self) -> Sequence[SiteEntry]:
        from fedcli.network.sites import demo_sites, load_sites

        if self._demo:
            sites = demo_sites()
        elif self._sites_file:
            sites = load_sites(self._sites_file)
        else:
            raise InvalidInput("There are no sites to ask.", _GIVE_SITES)
        if self._only and not (sites := [site for site in sites if site.name in self._only]):
            raise InvalidInput(f"{self._sites_file} names none of {', '.join(self._only)}.", "Give --sites FILE.")
        return sites

    @cached_property
    def _network(self) -> Network:
        sites = self._sites

        from fedcli.network.fanout import Network

        return self._open.enter_context(Network(sites))

    @property
    def sites_file(self) -> str | None:
        return None if self._demo or not self._sites_file else str(self._sites_file.absolute())

    def site_names(self) -> list[str]:
        return [site.name for site in self._network.sites]

    def nameable_sites(self) -> list[str]:
        """The sites that a question may name, if there are any. None is connected to."""
        return [site.name for site in self._sites] if self._has_sites else []

    def describe(self) -> list[SiteAnswer]:
        return self._network.describe()

    def search(self, text: str, domains: Sequence[str] = ()) -> list[Concept]:
        return self._network.search(text, domains)

    def code(self, text: str, domains: Sequence[str] = ()) -> Coding:
        """The concept set that a name, abbreviation, brand, drug class or source code stands for."""
        return self._coder.code(text, domains)

    def edit(self, coding: Coding, add: Sequence[str] = (), drop: Sequence[str] = ()) -> Coding:
        """The coding with some terms or concept ids added, and others left out."""
        from fedcli.coder.editing import edited

        return edited(coding, add, drop, self.code, self._coder.expand)

    def code_counts(self, concepts: ConceptSet, tables: Sequence[str]) -> CodeCounts:
        """Each site's rounded count per code, and the used codes that the set misses. It runs no study."""
        from fedcli.coder.counts import code_counts

        return code_counts(
            concepts, tables, replace(self._coder, expand=self._network.expand), self._network.catalogues
        )

    @cached_property
    def _coder(self) -> Coder:
        from fedcli.coder.coding import SEARCHED, Coder, search_by_meaning

        return Coder(
            lambda text, domains: self._network.search(text, domains, SEARCHED),
            (lambda *asked: self._network.expand(*asked)) if self._has_sites else None,
            search_by_meaning(),
            SEARCHED,
            lambda query: self.graph_sets.of(query).coding,
        )

    @contextmanager
    def terms(self) -> Iterator[Coder]:
        """The grammar's coder. Without sites it knows only the library, and a refusal in the block then says so."""
        sought: list[str] = []

        def nowhere(text: str, domains: Sequence[str] = ()) -> list[Concept]:
            sought.append(text)
            return []

        try:
            yield self._coder if self._has_sites else replace(self._coder, search=nowhere, similar=None)
        except NotUnderstood as error:
            if not sought:
                raise
            hint = f"Only the library was searched, and no site's vocabulary. {_GIVE_SITES}"
            raise NotUnderstood(error.message, f"{error.suggestion}\n{hint}".strip(), error.offers) from None

    @cached_property
    def graph_sets(self) -> GraphSets:
        """Concept sets from the knowledge graph. Without sites, only the library maps a node by its name."""
        from fedcli.coder.coding import Coder
        from fedcli.knowledge.concept_sets import GraphSets

        coder = Coder(self.search, self._coder.expand) if self._has_sites else Coder(lambda *_: [])
        return GraphSets(self._demo, coder.exactly)

    def load(self, spec: str | dict[str, Any], source: str = "the spec") -> tuple[Study, list[SetFromGraph]]:
        """Parses a spec's text or data, and writes out its saved names and its sets from the graph."""
        from fedcli.coder.reuse import declared

        taken: list[SetFromGraph] = []

        def from_graph(query: FromGraph, name: str | None) -> ConceptSet:
            taken.append(self.graph_sets.of(query).named(name))
            return taken[-1].concepts

        declare = partial(declared, from_graph=from_graph)
        return loads(spec, source, declare) if isinstance(spec, str) else parse(spec, source, declare=declare), taken

    def checked(self, spec: Spec) -> Checked:
        """Validates and resolves a spec. A string is the path of a file."""
        if isinstance(spec, Study):  # `replace` can make one that was never validated
            return Checked.of(parse(spec.as_data()), self.as_of)
        if isinstance(spec, str | os.PathLike):
            study, from_graph = self.load(text := read_text(Path(spec)), str(Path(spec)))
            return Checked.of(study, self.as_of, from_graph, text)
        study, from_graph = self.load(spec)
        return Checked.of(study, self.as_of, from_graph)

    def prospects(
        self, study: Study, precision: Precision | None = None, sites: SiteChoice = EVERY_SITE
    ) -> list[SiteAnswer]:
        """Which sites, if there are any, would answer a resolved study, at what cost, and why not. None runs it."""
        if not self._has_sites:
            return []
        return self._network.check(study, precision or self.precision, sites.among(self.site_names()))

    def run(self, spec: Spec) -> ReportedResult:
        return self.submit(self.checked(spec))

    def submit(
        self,
        checked: Checked,
        progress: OnProgress | None = None,
        choices: Sequence[str] = (),
        precision: Precision | None = None,
    ) -> ReportedResult:
        """Runs a study at every site, pools the answers and keeps the run. `precision` overrides the hub's."""
        from fedcli.running import kept

        run = self._new_run(checked, progress, precision or self.precision)
        return kept(replace(run, choices=checked.with_provenance(choices)))

    def begin(self, checked: Checked, precision: Precision) -> ReportedResult:
        """Keeps a run before any site hears of it, so that it outlives this process. `resume` sends it."""
        from fedcli.running import begun, kept

        run = begun(self._network, checked.study, self._origin(checked, precision), self._demo)
        return kept(replace(run, choices=checked.with_provenance()))

    def has_sites_of(self, run: Result) -> bool:
        return (run.demo, run.origin.sites_file) == (self._demo, self.sites_file)

    def answer(self, plan: Planned, progress: OnProgress | None = None) -> ReportedResult:
        """Runs a plan, and keeps its question, its choices and any model's trace with the run."""
        from fedcli.running import kept

        run = self.final_trial(plan) or self._new_run(plan.checked, progress, self.precision, plan.sites)
        choices = plan.checked.with_provenance(plan.choices)
        return kept(replace(run, question=plan.question, choices=choices, trace=plan.trace))

    def final_trial(self, plan: Planned) -> Result | None:
        """The planner's own run of the plan, if it can stand as the answer. A coarse one never does."""
        trial = plan.trial
        return trial if trial and (trial.study, trial.origin.precision) == (plan.study, self.precision) else None

    def rerun(self, earlier: Result, progress: OnProgress | None = None) -> ReportedResult:
        """The same resolved study, so with the same dates, as a new run at this hub's precision."""
        from fedcli.running import kept, repeated

        origin = replace(earlier.origin, sites_file=self.sites_file, precision=self.precision)
        return kept(repeated(self._network, earlier, origin, self._demo, progress))

    def resume(
        self, earlier: Result, progress: OnProgress | None = None, only: Sequence[str] | None = None
    ) -> ReportedResult:
        """The same run, with what its outstanding sites, or `only` these, say now. Other answers stay as they are."""
        from fedcli.running import kept, resumed

        return kept(resumed(self._network, earlier, earlier.outstanding if only is None else only, progress))

    def await_approval(self, run: ReportedResult) -> ReportedResult:
        """Resumes a run until no site holds it. An interrupt leaves it waiting there, and kept as it then stood."""
        from fedcli.running import decided

        return decided(self._network, run)

    def _new_run(
        self, checked: Checked, progress: OnProgress | None, precision: Precision, sites: SiteChoice = EVERY_SITE
    ) -> Result:
        from fedcli.running import new_run

        return new_run(self._network, checked.study, self._origin(checked, precision, sites), self._demo, progress)

    def _origin(self, checked: Checked, precision: Precision, sites: SiteChoice = EVERY_SITE) -> Origin:
        from fedcli.result import Origin

        return Origin(
            as_of=self.as_of.isoformat(),
            written=checked.written,
            sites_file=self.sites_file,
            precision=precision,
            sites=sites,
        )


def _default_sites_file() -> Path | None:
    if named := os.environ.get("FED_SITES"):
        return Path(named)
    return Path("sites.toml") if Path("sites.toml").exists() else None


def _date(given: datetime.date | str | None) -> datetime.date:
    if isinstance(given, datetime.datetime):
        return given.date()
    if not isinstance(given, str):
        return given or datetime.date.today()
    try:
        return datetime.date.fromisoformat(given)
    except ValueError:
        raise InvalidInput(f"--as-of: '{given}' is no date.", "Write the year first, such as 2024-03-31.") from None
