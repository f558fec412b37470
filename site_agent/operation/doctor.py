"""Everything that can be checked about a site from its own machine. The findings are for its staff alone."""

import os
import stat
import statistics
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import duckdb
import sqlglot

from site_agent.catalogue.stored import RENEW, load_catalogue
from site_agent.config import CONFIG_FILE, load_config
from site_agent.health import Check, attempt, health, notices
from site_agent.operation.reach import reach
from site_agent.operation.warehouse import login, proof, whole
from site_agent.owner import user_name
from site_agent.privacy.sampler import Sampler
from site_agent.steward.audit import verify
from site_agent.warehouse.catalog import Catalog
from site_agent.warehouse.findings import findings
from site_agent.warehouse.remote import Remote, Warehouse, open_warehouse
from site_agent.warehouse.scratch import SCRATCH
from site_agent.warehouse.source import first_line
from site_agent.warehouse.store import Store
from site_agent.warehouse.survey import faults_in

_SECRET = ("*.duckdb", "*key*", "*token*", "*.secret")
_NOT_SECRET = (".toml", ".lock", ".crt")


def examine(folder: Path, quick: bool = False) -> list[Check]:
    """`quick` leaves out the proof of the operators."""
    checks = [*attempt("settings", _settings(folder)), *attempt("store", _store(folder, quick))]
    checks += [*attempt("permissions", _permissions(folder)), *attempt("audit chain", _audit_chain(folder))]
    return [
        *checks,
        *attempt("noise", _noise(folder)),
        *attempt("catalogue", _catalogue(folder)),
        *reach(folder),
        *health(folder),
        *attempt("notices", notices(folder)),
    ]


def _settings(folder: Path) -> Iterator[Check]:
    policy = load_config(folder).policy
    if policy.public_data:
        yield Check("settings", "warning", "Exact counts leave this site.", "With real patients, unset public_data.")
    elif policy.synthetic:
        yield Check("settings", "warning", "Studies approve themselves.", "With real patients, unset synthetic.")
    else:
        yield Check("settings", "ok", f"{CONFIG_FILE} is valid.")


def _catalogue(folder: Path) -> Iterator[Check]:
    if not load_catalogue(folder):
        yield Check("catalogue", "warning", "There is none, so `fed codes` shows no counts here.", f"Run {RENEW}.")


def _noise(folder: Path) -> Iterator[Check]:
    """A sound sampler fails this less than once in 10¹² times."""
    if load_config(folder).policy.public_data:
        return
    mend = "Install site-agent again. Until then, every study with noise fails."
    try:
        spread = statistics.pstdev(Sampler().noisy([0] * 200, 10), 0)
        passed = Sampler().passing([-1000, 1000], 10, 60)
    except Exception as error:  # a native library can fail in any way
        yield Check("noise", "failure", f"OpenDP does not work here: {type(error).__name__}: {first_line(error)}", mend)
        return
    if 5 < spread < 15 and list(passed) == [1]:
        yield Check("noise", "ok", "OpenDP loads, and draws noise of the size that is asked for.")
    else:
        yield Check(
            "noise",
            "failure",
            "OpenDP does not draw the noise that is asked for.",
            "Stop the agent, and install it again.",
        )


def _store(folder: Path, quick: bool) -> Iterator[Check]:
    if (folder / SCRATCH).exists():
        finding = f"{SCRATCH} holds patient rows of an import that is running or was killed."
        yield Check("store", "warning", finding, "The next site-agent refresh removes it.")
    with Store.open(folder) as store:
        try:
            if store.fetch(sqlglot.parse_one("SELECT 1 FROM duckdb_databases() WHERE NOT (readonly OR internal)")):
                yield Check("store", "failure", "Studies could write to it.", "Install site-agent again.")
            else:
                yield Check("store", "ok", f"Release {store.catalog.release} opens read-only.")
            yield from attempt("warehouse", _warehouse(folder, store, quick))
        except duckdb.Error as error:
            yield Check("store", "failure", first_line(error), "Move store.duckdb away, and run site-agent refresh.")


def _warehouse(folder: Path, store: Store, quick: bool) -> Iterator[Check]:
    """A store is examined also when the settings cannot be read."""
    warehouse = store if store.catalog.layout is None else open_warehouse(folder, load_config(folder), store)
    with closing(warehouse):
        if isinstance(warehouse, Remote):
            yield from login(warehouse)
            yield from whole(folder, store.catalog, warehouse)
        if not quick:
            yield from proof(warehouse)
        yield from attempt("data", _data(store.catalog, warehouse))


def _data(catalog: Catalog, warehouse: Warehouse) -> Iterator[Check]:
    """Looks for faults in the rows as they are now, and not as they were at the import."""
    found = findings(catalog.model_copy(update=faults_in(warehouse.fetch, warehouse.timeline, catalog.rows)))
    for one in found:
        yield Check("data", "failure" if one.fatal else "warning", one.fault, one.mend)
    if not found:
        yield Check("data", "ok", "Nothing is missing or implausible.")


def _permissions(folder: Path) -> Iterator[Check]:
    """The embedded store has no database grants: whoever can read its file can read every patient row."""
    if os.name != "posix":
        yield Check("permissions", "warning", "Not checked here.", "Let only the agent's user into the folder.")
        return
    own = folder.stat()
    entries = {entry.name: entry.stat() for entry in folder.iterdir() if entry.exists()}
    faults = []
    if strangers := sorted(name for name, entry in entries.items() if entry.st_uid != own.st_uid):
        finding = f"Not owned by the folder's owner: {', '.join(strangers)}."
        faults.append(Check("permissions", "failure", finding, f"chown -R {user_name(own.st_uid)} {folder}"))
    if stat.S_IMODE(own.st_mode) & 0o077:
        exposed = own.st_mode & 0o022 or any(
            entry.st_mode & (0o022 if name.endswith(_NOT_SECRET) else 0o066) for name, entry in entries.items()
        )
        finding = "Other users can read or change the site's files." if exposed else "Other users can list the folder."
        faults.append(Check("permissions", "failure" if exposed else "warning", finding, f"chmod 700 {folder}"))
    elif loose := sorted(name for name in _secrets(folder) if entries[name].st_mode & 0o077):
        finding = f"Only the folder's mode keeps other users from {', '.join(loose)}."
        faults.append(Check("permissions", "failure", finding, f"chmod -R go= {folder}"))
    yield from faults or [Check("permissions", "ok", "Only the folder's owner can read it.")]


def _secrets(folder: Path) -> list[str]:
    return [file.name for pattern in _SECRET for file in folder.glob(pattern) if file.name[0] != "."]


def _audit_chain(folder: Path) -> Iterator[Check]:
    verdict = verify(folder)
    if verdict.fault:
        mend = "Keep the file as it is, tell the privacy officer, and compare it with a backup."
        yield Check("audit chain", "failure", f"Broken: {verdict.fault}.", mend)
    else:
        yield Check("audit chain", "ok", f"Whole; lines: {verdict.lines:,}.")
