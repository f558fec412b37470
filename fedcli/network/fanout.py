"""Asks all sites at once. A site that is slow, down or wrong does not affect the others' answers."""

import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from contextlib import ExitStack, asynccontextmanager
from dataclasses import replace
from functools import partial
from typing import Self, TypeVar

import anyio
from anyio.from_thread import start_blocking_portal
from pydantic import ValidationError

from fedcli.answers import SiteAnswer
from fedcli.network import asking
from fedcli.network.connection import Connection, Timeouts
from fedcli.network.failures import SiteFailure
from fedcli.network.sites import RemoteSite, SiteEntry
from specs.errors import FedError, InvalidInput
from specs.language.model import ConceptSet, Study
from specs.protocol.messages import CodesInUse, Concept, Family, Precision, best_first
from specs.protocol.tools import ExpandConcepts, ReadCatalogue, SearchConcepts, SubmitStudy

T = TypeVar("T")
OnProgress = Callable[[str, str], None]  # takes a site's name, and `connecting`, `running` or its final status


class NoSiteAnswered(FedError):
    """No site's vocabulary could be searched. That differs from a search that found nothing."""

    def __init__(self, answers: list[SiteAnswer]) -> None:
        super().__init__("No site answered.", "\n".join(f"{answer.name}: {answer.message}" for answer in answers))
        self.answers = answers


class Network:
    """Connections to all sites, opened in the background. The event loop has its own thread, to suit notebooks."""

    def __init__(self, sites: Sequence[SiteEntry], timeouts: Timeouts = Timeouts()) -> None:  # noqa: B008 - it is frozen
        self.sites = list(sites)
        self._timeouts = timeouts

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._portal = stack.enter_context(start_blocking_portal())
            self._connections = stack.enter_context(self._portal.wrap_async_context_manager(self._connected()))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def describe(self) -> list[SiteAnswer]:
        return self._each(lambda site: _or_failure(site, asking.describe(site)))

    def check(
        self, study: Study, precision: Precision = "noisy", only: Collection[str] | None = None
    ) -> list[SiteAnswer]:
        """Whether each site, or `only` each of these, would answer a study. None runs it."""
        return self._each(lambda site: _or_failure(site, asking.check(site, study, precision)), only)

    def search(self, text: str, domains: Sequence[str] = (), limit: int = 10) -> list[Concept]:
        """The best matches at the sites that are up. Raises NoSiteAnswered if none is."""
        try:
            call = SearchConcepts(text=text, domains=list(domains), limit=limit)
        except ValidationError as error:
            fault = error.errors()[0]
            raise InvalidInput(f"The search's {fault['loc'][0]}: {fault['msg']}.", "Search for one term.") from None
        replies = self._answered(lambda site: asking.search(site, call))
        return best_first(concept for reply in replies for concept in reply)[:limit]

    def expand(self, concepts: ConceptSet, ids: Sequence[int] = (), limit: int = 0) -> list[Family]:
        """The set in the vocabulary of each site that is up. Raises NoSiteAnswered if none is."""
        call = ExpandConcepts(concepts=concepts, ids=list(ids), limit=limit)
        return self._answered(lambda site: asking.expand(site, call))

    def catalogues(
        self, concepts: ConceptSet, tables: Sequence[str], beside: Sequence[int]
    ) -> list[tuple[SiteAnswer, CodesInUse | None]]:
        """What each site's catalogue holds of the set, and of the concepts `beside` it."""
        call = ReadCatalogue.model_validate({"concepts": concepts, "tables": list(tables), "beside": list(beside)})
        replies = self._each(lambda site: _or_failure(site, asking.catalogue(site, call)))
        return [(one, None) if isinstance(one, SiteAnswer) else one for one in replies]

    def submit(
        self,
        study: Study,
        request_id: str,
        progress: OnProgress | None = None,
        only: Collection[str] | None = None,
        precision: Precision = "noisy",
        withdraws: bool = True,
        schedule: str | None = None,
    ) -> list[SiteAnswer]:
        """Runs a study at every site, or `only` at these. `progress` is called from another thread.

        An interrupt cancels the study at the sites, unless `withdraws` is off.
        """
        call = SubmitStudy(spec=study.as_sent(), request_id=request_id, precision=precision, schedule=schedule)
        tell = progress or (lambda name, state: None)

        async def ask(site: Connection) -> SiteAnswer:
            answer = await _or_failure(site, asking.submit(site, study, call, partial(tell, site.name), withdraws))
            tell(site.name, answer.status)
            return answer

        sites = [site for site in self.sites if only is None or site.name in only]
        return _with_twins_named(sites, self._each(ask, only))

    @asynccontextmanager
    async def _connected(self) -> AsyncIterator[list[Connection]]:
        async with anyio.create_task_group() as tasks:
            yield [Connection(site, tasks, self._timeouts) for site in self.sites]
            tasks.cancel_scope.cancel()

    def _answered(self, ask: Callable[[Connection], Awaitable[T]]) -> list[T]:
        replies = self._each(lambda site: _or_failure(site, ask(site)))
        if len(failures := [reply for reply in replies if isinstance(reply, SiteAnswer)]) == len(replies):
            raise NoSiteAnswered(failures)
        return [reply for reply in replies if not isinstance(reply, SiteAnswer)]

    def _each(self, ask: Callable[[Connection], Awaitable[T]], only: Collection[str] | None = None) -> list[T]:
        chosen = [site for site in self._connections if only is None or site.name in only]
        results: dict[Connection, T] = {}
        ended = threading.Event()

        async def one(site: Connection) -> None:
            results[site] = await ask(site)

        async def every() -> None:
            try:
                async with anyio.create_task_group() as tasks:
                    for site in chosen:
                        tasks.start_soon(one, site)
            finally:
                ended.set()

        asked = self._portal.start_task_soon(every)
        try:
            asked.result()
        except KeyboardInterrupt:
            asked.cancel()
            ended.wait(asking.CANCEL_SECONDS + 1)  # the sites are being told to stop
            raise
        return [results[site] for site in chosen]


async def _or_failure(site: Connection, asked: Awaitable[T]) -> T | SiteAnswer:
    try:
        return await asked
    except SiteFailure as failure:
        return SiteAnswer(site.name, failure.status, failure.message)


def _with_twins_named(sites: list[SiteEntry], answers: list[SiteAnswer]) -> list[SiteAnswer]:
    first: dict[object, str] = {}
    named = []
    for site, answer in zip(sites, answers, strict=True):
        address = (site.url, site.relay) if isinstance(site, RemoteSite) else (site.folder, site.command)
        if answer.status == "ok" and (twin := first.setdefault(address, site.name)) != site.name:
            warning = f"The sites file gives it the same address as {twin}, so its patients count twice."
            answer = replace(answer, warnings=[warning, *answer.warnings])
        named.append(answer)
    return named
