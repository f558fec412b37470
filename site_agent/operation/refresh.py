"""Replaces a site's store with one of newer data, by a single rename, while agents serve it."""

import os
from dataclasses import dataclass
from pathlib import Path

import tomlkit

from site_agent.config import CONFIG_FILE, load_config
from site_agent.privacy.audit import AuditLog
from site_agent.site import remembered
from site_agent.warehouse import STORE_FILE
from site_agent.warehouse.build import Draft, Earlier, Progress, drafting, scratch_in
from site_agent.warehouse.catalog import Catalog
from site_agent.warehouse.cdm import VOCABULARY_TABLES
from site_agent.warehouse.duck import Warehouse
from site_agent.warehouse.source import locate
from specs.errors import FedError, InvalidInput


@dataclass(frozen=True)
class Refreshed:
    before: Catalog | None  # None where the store could not be read
    after: Catalog
    changed: list[str]


def refresh_site(
    folder: Path,
    cdm: str | None = None,
    vocabulary: Path | None = None,
    date_format: str | None = None,
    tell: Progress = lambda _: None,
) -> Refreshed:
    """What is not given stays as it was at the last import. An empty `date_format` forgets it."""
    load_config(folder)
    _refuse_other_user(folder)
    with scratch_in(folder) as scratch:
        config, earlier = load_config(folder), _earlier(folder, tell)
        origin = locate(config.source if cdm is None else cdm)
        athena = vocabulary or (Path(config.vocabulary) if config.vocabulary else None)
        if date_format is None and earlier:
            date_format = earlier.catalog.date_format
        with drafting(scratch, origin, athena, date_format or None) as draft:
            if earlier and not cdm:
                _refuse_lost_tables(earlier.catalog, draft, new_vocabulary=bool(vocabulary))
            changed = draft.changed_since(earlier)
            catalog = earlier.catalog if earlier and not changed else draft.fill(tell, earlier)
        if changed:
            _audit(folder, earlier, catalog, changed)
        # The settings go first: should the store not follow, the next refresh catches up.
        _remember(
            folder,
            scratch,
            source=cdm and remembered(cdm),
            vocabulary=str(vocabulary.absolute()) if vocabulary else None,
        )
        if changed:
            _install(scratch / STORE_FILE, folder)
    return Refreshed(earlier.catalog if earlier else None, catalog, changed)


def _refuse_other_user(folder: Path) -> None:
    if os.name == "posix" and (folder / CONFIG_FILE).stat().st_uid != os.geteuid():
        raise InvalidInput(
            f"{folder} belongs to another user, whose agent could not read a store that you made.",
            "Run this as the user who owns the site, such as with sudo -u.",
        )


def _earlier(folder: Path, tell: Progress) -> Earlier | None:
    try:
        with Warehouse.open(folder) as warehouse:
            return Earlier(folder.resolve() / STORE_FILE, warehouse.catalog)
    except InvalidInput:
        tell("The present store cannot be read, so every table is imported.")
        return None


def _refuse_lost_tables(before: Catalog, draft: Draft, new_vocabulary: bool) -> None:
    """An export that is half done must not make a site answer as if nobody had died."""
    excused = VOCABULARY_TABLES if new_vocabulary else ()
    if lost := [name for name, rows in before.rows.items() if rows and name not in (*draft.stamps, *excused)]:
        raise InvalidInput(
            f"The source no longer has {', '.join(lost)}.",
            "Export what is missing. To go on without it, name the source again with --cdm.",
        )


def _audit(folder: Path, earlier: Earlier | None, catalog: Catalog, changed: list[str]) -> None:
    try:
        replaced = earlier.catalog.release if earlier else None
        AuditLog(folder).write("refresh", release=catalog.release, replaces=replaced, tables=changed)
    except OSError as error:
        raise FedError(
            f"The audit log cannot be written ({error.strerror}), so the data stay as they were.",
            "Run site-agent doctor.",
        ) from None


def _remember(folder: Path, scratch: Path, **given: str | None) -> None:
    """Edits site.toml, keeping its staff's comments."""
    path, draft = folder / CONFIG_FILE, scratch / CONFIG_FILE
    settings = tomlkit.parse(path.read_text(encoding="utf-8-sig"))
    if changes := {key: value for key, value in given.items() if value and settings.get(key) != value}:
        settings.update(changes)
        draft.write_text(tomlkit.dumps(settings), encoding="utf-8")
        draft.chmod(path.stat().st_mode)
        _install(draft, folder)


def _install(draft: Path, folder: Path) -> None:
    with draft.open("r+b") as file:
        os.fsync(file.fileno())
    draft.replace(folder / draft.name)
