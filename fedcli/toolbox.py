"""Everything that can be done with a network of sites, for the command line, a script or a model."""

from __future__ import annotations

import datetime
import os
import secrets
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from specs import resolve
from specs.errors import InvalidInput, NotUnderstood
from specs.load import load, parse
from specs.model import Study

if TYPE_CHECKING:
    from fedcli.answers import SiteAnswer
    from fedcli.network.fanout import Network
    from fedcli.plan.question import Plan
    from fedcli.result import Result
    from specs.messages import Concept

Spec = str | os.PathLike[str] | dict[str, Any] | Study
Progress = Callable[[str, str], None]

_GIVE_SITES = "Give --sites FILE, set FED_SITES, put a sites.toml in this folder, or try --demo."


class Toolbox:
    """Connects to the sites when one is first needed, and stays connected until its `with` block ends."""

    def __init__(
        self,
        sites: str | os.PathLike[str] | None = None,
        *,
        demo: bool = False,
        as_of: datetime.date | str | None = None,
    ) -> None:
        if demo and sites is not None:
            raise InvalidInput("Both a sites file and the demo were given.", "Choose --sites or --demo.")
        self._demo = demo
        self._sites_file = _default_sites_file() if sites is None else Path(sites)
        self._as_of = _date(as_of)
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

        from fedcli.network.fanout import Network

        return self._open.enter_context(Network(sites))

    def site_names(self) -> list[str]:
        return [site.name for site in self._network.sites]

    def describe(self) -> list[SiteAnswer]:
        return self._network.describe()

    def search(self, text: str, domains: Sequence[str] = ()) -> list[Concept]:
        return self._network.search(text, domains)

    def check(self, spec: Spec) -> Study:
        """The validated and resolved study, as it would travel."""
        if isinstance(spec, str | os.PathLike):
            return resolve(load(Path(spec)), self._as_of)
        return resolve(spec if isinstance(spec, Study) else parse(spec), self._as_of)

    def plan(self, question: str) -> Plan:
        """Its study is resolved. The sites are asked only for terms that the library lacks."""
        from fedcli.plan.question import Plan, plan

        sought: list[str] = []

        def nowhere(text: str, domains: Sequence[str] = ()) -> list[Concept]:
            sought.append(text)
            return []

        try:
            planned = plan(question, self.search if self._demo or self._sites_file else nowhere)
        except NotUnderstood as error:
            if not sought:
                raise
            hint = f"Only the library was searched, and no site's vocabulary. {_GIVE_SITES}"
            raise NotUnderstood(error.message, f"{error.suggestion}\n{hint}".strip()) from None
        return Plan(self.check(planned.study), planned.choices)

    def ask(self, question: str) -> Result:
        planned = self.plan(question)
        return self.submit(planned.study, question=question, choices=planned.choices)

    def run(self, spec: Spec) -> Result:
        return self.submit(self.check(spec))

    def submit(
        self, study: Study, progress: Progress | None = None, question: str | None = None, choices: Sequence[str] = ()
    ) -> Result:
        """Runs a study from `check` or `plan` at every site, and pools the answers."""
        run_id = new_run_id()
        answers = self._network.submit(study, run_id, progress)

        from fedcli.pool.estimates import estimate
        from fedcli.result import Result

        pooled = estimate(study, answers)
        return Result(
            run_id, study, answers, list(pooled.rows), list(pooled.warnings), question, list(choices), self._demo
        )


def new_run_id() -> str:
    return f"{datetime.datetime.now(datetime.UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(4)}"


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
