"""Everything that can be done with a network of sites, for the command line, a script or a model."""

from __future__ import annotations

import datetime
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from fedcli.planned import Planned
from specs import resolve
from specs.errors import InvalidInput, NotUnderstood
from specs.language.load import loads, parse
from specs.language.model import Study
from specs.support.files import read_text

if TYPE_CHECKING:
    from fedcli.answers import SiteAnswer
    from fedcli.assistant.settings import Settings
    from fedcli.coder.coding import Coder, Coding
    from fedcli.coder.counts import CodeCounts
    from fedcli.coder.saved import Saved
    from fedcli.grammar.terms import Search
    from fedcli.knowledge.concept_sets import GraphSets
    from fedcli.network.fanout import Network
    from fedcli.result import Result
    from fedcli.running import Progress
    from specs.language.model import ConceptSet
    from specs.protocol.messages import Concept

Spec = str | os.PathLike[str] | dict[str, Any] | Study

SPEC_SUFFIXES = (".yaml", ".yml", ".json")
_GIVE_SITES = "Give --sites FILE, set FED_SITES, put a sites.toml in this folder, or try --demo."


class _Checked(NamedTuple):
    resolved: Study
    unresolved: Study
    written: str


class Toolbox:
    """Connects to the sites when one is first needed, and stays connected until its `with` block ends."""

    def __init__(
        self,
        sites: str | os.PathLike[str] | None = None,
        *,
        demo: bool = False,
        as_of: datetime.date | str | None = None,
        only: Sequence[str] = (),
        model: str | None = None,
    ) -> None:
        """`only` names the sites to ask, if not all. `model` is as `--model`: by default the configured one, if any."""
        if demo and sites is not None:
            raise InvalidInput("Both a sites file and the demo were given.", "Choose --sites or --demo.")
        self._demo = demo
        self._sites_file = _default_sites_file() if sites is None else Path(sites)
        self._as_of = _date(as_of)
        self._only = only
        self._model = model
        self._checked: _Checked | None = None  # the last study
        self._open = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    @cached_property
    def _network(self) -> Network:
        from fedcli.network.sites import demo_sites, load_sites

        if self._demo:
            sites = demo_sites()
        elif self._sites_file:
            sites = load_sites(self._sites_file)
        else:
            raise InvalidInput("There are no sites to ask.", _GIVE_SITES)
        if self._only and not (sites := [site for site in sites if site.name in self._only]):
            raise InvalidInput(f"{self._sites_file} names none of {', '.join(self._only)}.", "Give --sites FILE.")

        from fedcli.network.fanout import Network

        return self._open.enter_context(Network(sites))

    @property
    def sites_file(self) -> str | None:
        return None if self._demo or not self._sites_file else str(self._sites_file.absolute())

    @property
    def as_of(self) -> datetime.date:
        return self._as_of

    def site_names(self) -> list[str]:
        return [site.name for site in self._network.sites]

    def describe(self) -> list[SiteAnswer]:
        return self._network.describe()

    def search(self, text: str, domains: Sequence[str] = ()) -> list[Concept]:
        return self._network.search(text, domains)

    def code(self, text: str, domains: Sequence[str] = ()) -> Coding:
        """The concept set that a name, abbreviation, brand, drug class or source code stands for."""
        return self._coder.code(text, domains)

    def edit(self, coding: Coding, add: Sequence[str] = (), drop: Sequence[str] = ()) -> Coding:
        """With some terms or concept ids added, and others left out."""
        from fedcli.coder.editing import edited

        return edited(coding, add, drop, self.code, self._coder.expand)

    def code_counts(self, concepts: ConceptSet, tables: Sequence[str]) -> CodeCounts:
        """Each site's gated count per code, and the used codes that the set misses. It runs up to four studies."""
        from fedcli.coder.counts import code_counts

        return code_counts(concepts, tables, replace(self._coder, expand=self._network.expand), self.run)

    def saved(self) -> list[Saved]:
        """The code lists and cohorts whose names a question or a spec can use."""
        from fedcli.coder.saved import every_saved

        return every_saved()[0]

    @cached_property
    def _coder(self) -> Coder:
        from fedcli.coder.coding import SEARCHED, Coder, search_by_meaning

        return Coder(
            lambda text, domains: self._network.search(text, domains, SEARCHED),
            (lambda *asked: self._network.expand(*asked)) if self._demo or self._sites_file else None,
            search_by_meaning(),
            SEARCHED,
            lambda query: self.graph_sets.of(query).coding,
        )

    @cached_property
    def graph_sets(self) -> GraphSets:
        """Concept sets from the knowledge graph. Without sites, only the library maps a node by its name."""
        from fedcli.coder.coding import Coder
        from fedcli.knowledge.concept_sets import GraphSets

        coder = Coder(self.search, self._coder.expand) if self._demo or self._sites_file else Coder(lambda *_: [])
        return GraphSets(self._demo, coder.exactly)

    def declare(self, study: Study) -> Study:
        """For the loader: writes out saved names, and sets from the graph."""
        from fedcli.coder.reuse import declared

        return declared(study, lambda query, name: self.graph_sets.concepts(query, name))

    def with_provenance(self, study: Study, choices: Sequence[str] = ()) -> list[str]:
        """The choices, and where the study's sets from the graph came from."""
        return list(dict.fromkeys([*choices, *self.graph_sets.provenance(study)]))

    def check(self, spec: Spec) -> Study:
        """The validated and resolved study, as it would travel."""
        if isinstance(spec, str | os.PathLike):
            written = read_text(Path(spec))
            study = loads(written, str(Path(spec)), self.declare)
        else:
            study = spec if isinstance(spec, Study) else parse(spec, declare=self.declare)
            written = json.dumps(study.as_data(), ensure_ascii=False)
        resolved = resolve(study, self._as_of)
        self._checked = _Checked(resolved, study, written)
        return resolved

    def prospects(self, study: Study) -> list[SiteAnswer]:
        """Which sites, if there are any, would answer a study from `check` or `plan`, and why not. None runs it."""
        return self._network.check(study) if self._demo or self._sites_file else []

    def unresolved(self, study: Study) -> Study:
        """The last study from `check` or `plan`, with its relative dates intact and its saved names declared."""
        assert self._checked and self._checked.resolved.replace(title=study.title) == study
        return self._checked.unresolved

    @cached_property
    def model(self) -> Settings | None:
        """The model that plans, or None if the grammar does."""
        from fedcli.assistant.settings import model_settings

        return model_settings(self._model)

    def plan(self, question: str, earlier: Planned | None = None, *, may_run: bool = False) -> Planned:
        """Its study is resolved. It may follow up an `earlier` plan. With `may_run`, a model may try studies out."""
        if not self.model:
            return self._by_grammar(question, earlier)
        from fedcli.assistant.providers import connect

        model = connect(self.model)

        from fedcli.assistant.planner import plan

        planned = plan(question, self, model, self.model, earlier, may_run)
        return replace(planned, choices=self.with_provenance(planned.study, planned.choices))

    def _by_grammar(self, text: str, earlier: Planned | None) -> Planned:
        from fedcli.grammar.follow_ups import follow_up
        from fedcli.grammar.question import checked, plan

        with self.terms() as search:
            question = follow_up(earlier.question, checked(text, follows=True), search) if earlier else text
            planned = plan(question, search, self._as_of)
        follows_up = earlier is not None and question.startswith(f"{earlier.question};")
        return Planned(question, self.check(planned.study), planned.choices, follows_up)

    @contextmanager
    def terms(self) -> Iterator[Search]:
        """The sites are asked only for terms that the library lacks."""
        sought: list[str] = []

        def nowhere(text: str, domains: Sequence[str] = ()) -> list[Concept]:
            sought.append(text)
            return []

        try:
            yield self._coder if self._demo or self._sites_file else replace(self._coder, search=nowhere, similar=None)
        except NotUnderstood as error:
            if not sought:
                raise
            hint = f"Only the library was searched, and no site's vocabulary. {_GIVE_SITES}"
            raise NotUnderstood(error.message, f"{error.suggestion}\n{hint}".strip()) from None

    def plan_feasibility(self, path: Path, *, outcome: str | None = None, **options: float | None) -> Planned:
        """From a spec, or a text or table of inclusions and exclusions. `options` are keys of the analysis."""
        from fedcli.grammar import trial
        from fedcli.grammar.criteria_file import criteria_in

        trace = None
        if path.suffix.lower() in SPEC_SUFFIXES:
            spec, choices = trial.from_spec(loads(read_text(path), str(path), self.declare))
        elif self.model:
            criteria = criteria_in(path)
            planned = self.plan(trial.model_question(criteria))
            spec, choices, trace = (
                trial.from_model(criteria, planned.study),
                criteria.notes + planned.choices,
                planned.trace,
            )
        else:
            with self.terms() as search:
                spec, choices = trial.by_grammar(criteria_in(path), search, self._as_of)
        given = {key: value for key, value in options.items() if value is not None}
        with self.terms() as search:
            spec, chosen = trial.with_feasibility(spec, given, outcome, search)
        study = self.check(parse(spec, str(path)))
        choices = self.with_provenance(study, choices + chosen)
        return Planned(study.title or f"Feasibility of {path.name}", study, choices, trace=trace)

    def ask(self, question: str) -> Result:
        return self.answer(self.plan(question, may_run=True))

    def answer(self, plan: Planned, progress: Progress | None = None) -> Result:
        """Runs a plan, and keeps its choices and any model's trace with the run."""
        from fedcli.running import kept

        run = plan.trial if plan.trial and plan.trial.study == plan.study else self._new_run(plan.study, progress)
        choices = self.with_provenance(plan.study, plan.choices)
        return kept(replace(run, question=plan.question, choices=choices, trace=plan.trace))

    def run(self, spec: Spec) -> Result:
        return self.submit(self.check(spec))

    def submit(self, study: Study, progress: Progress | None = None, choices: Sequence[str] = ()) -> Result:
        """Runs a study from `check` or `plan` at every site, pools the answers and keeps the run."""
        from fedcli.running import kept

        return kept(replace(self._new_run(study, progress), choices=self.with_provenance(study, choices)))

    def rerun(self, earlier: Result, progress: Progress | None = None) -> Result:
        """The same resolved study, so with the same dates, as a new run."""
        from fedcli.running import kept, repeated

        return kept(repeated(self._network, earlier, self.sites_file, self._demo, progress))

    def resume(self, earlier: Result, progress: Progress | None = None, only: Sequence[str] | None = None) -> Result:
        """The same run, with what its outstanding sites, or `only` these, say now. Other answers stay as they are."""
        from fedcli.running import kept, resumed

        return kept(resumed(self._network, earlier, earlier.outstanding if only is None else only, progress))

    def _new_run(self, study: Study, progress: Progress | None) -> Result:
        from fedcli.result import Origin
        from fedcli.running import new_run

        written = self._checked.written if self._checked and self._checked.resolved is study else None
        origin = Origin(as_of=self._as_of.isoformat(), written=written, sites_file=self.sites_file)
        return new_run(self._network, study, origin, self._demo, progress)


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
