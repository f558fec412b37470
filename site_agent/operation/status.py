"""A site at a glance."""

import shutil
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from site_agent.compile.local import LocalData
from site_agent.config import load_config
from site_agent.database import LedgerUnavailable
from site_agent.health import Check, attempt, health, notices
from site_agent.jobs.presence import agents
from site_agent.operation.reach import reach
from site_agent.operation.warehouse import whole
from site_agent.steward.ledger import Ledger
from site_agent.warehouse.remote import open_warehouse
from site_agent.warehouse.store import Store


@dataclass
class Status:
    """A fact that could not be read is None, and a check says why."""

    disk_free_bytes: int
    name: str | None = None
    agents: list[int] | None = None
    release: str | None = None
    studies: dict[str, int] | None = None
    checks: list[Check] = field(default_factory=list)


def status_of(folder: Path) -> Status:
    status = Status(shutil.disk_usage(folder).free)

    def settings() -> Iterator[Check]:
        status.name = load_config(folder).name
        yield Check("site", "ok", status.name)

    def serving() -> Iterator[Check]:
        status.agents = agents(folder)
        if status.agents:
            yield Check("serving", "ok", f"Process {', '.join(map(str, status.agents))}.")
        else:
            yield Check("serving", "failure", "No agent serves this folder.", "Start one with site-agent serve.")

    def data() -> Iterator[Check]:
        with Store.open(folder) as store:
            status.release = store.catalog.release
            if store.catalog.layout is not None:
                with closing(open_warehouse(folder, load_config(folder), store)) as warehouse:
                    local = LocalData(store, warehouse, 1)
                    local.catch_up()
                    faults = list(whole(folder, store.catalog, warehouse))
                status.release = local.release
                if local.vocabulary_is_stale:
                    stale = "Its vocabulary has changed since it was copied."
                    faults.append(Check("warehouse", "warning", stale, "Run site-agent refresh."))
                yield from faults or [Check("warehouse", "ok", "It answers.")]
        yield Check("data", "ok", f"Release {status.release}.")

    status.checks += [*attempt("site", settings()), *attempt("serving", serving()), *attempt("data", data())]
    status.checks += [*reach(folder), *health(folder), *attempt("notices", notices(folder))]
    with suppress(LedgerUnavailable):
        status.studies = Ledger(folder).counts()
    return status
