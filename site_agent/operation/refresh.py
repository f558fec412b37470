"""Replaces a site's store with one of newer data, by a single rename, while agents serve it."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import duckdb
import tomlkit

from site_agent.config import CONFIG_FILE, load_config
from site_agent.importing.build import Earlier, drafting
from site_agent.operation.losses import losses, setbacks
from site_agent.owner import refuse_other_user
from site_agent.steward.audit import AuditLog
from site_agent.warehouse import STORE_FILE
from site_agent.warehouse.catalog import Catalog
from site_agent.warehouse.doubts import Doubt, Doubts
from site_agent.warehouse.kept_facts import KeptFacts
from site_agent.warehouse.origin import SOURCE_SETTING, DataOrigin, keep_url, locate, remembered
from site_agent.warehouse.progress import SILENT, Progress
from site_agent.warehouse.scratch import scratch_in
from site_agent.warehouse.store import Store
from site_agent.warehouse.wholeness import SIZES_FILE, read_sizes
from specs.errors import FedError, InvalidInput
from specs.support.files import read_text


@dataclass(frozen=True)
class Refreshed:
    before: Catalog | None  # None where the store could not be read
    after: Catalog
    changed: list[str]
    accepted: list[Doubt]


def refresh_site(
    folder: Path,
    cdm: str | None = None,
    vocabulary: Path | None = None,
    date_format: str | None = None,
    progress: Progress = SILENT,
    cdm_schema: str | None = None,
    vocabulary_schema: str | None = None,
    accept: bool = False,
) -> Refreshed:
    """What is not given stays as it was at the last import. An empty `date_format` or schema forgets it."""
    refuse_other_user(folder)
    load_config(folder)
    with scratch_in(folder) as scratch:
        config, earlier = load_config(folder), _earlier(folder, progress)
        place = locate(config.source, folder, SOURCE_SETTING) if cdm is None else locate(cdm, Path())
        athena = vocabulary or (Path(config.vocabulary) if config.vocabulary else None)
        given = {"date_format": date_format, "cdm_schema": cdm_schema, "vocabulary_schema": vocabulary_schema}
        kept = dict(earlier.catalog) if earlier else {}
        options = {key: (kept.get(key) if value is None else value) or None for key, value in given.items()}
        doubts = Doubts(accept, earlier.catalog.stamps if earlier else {})
        sizes = read_sizes(folder, earlier.catalog) if earlier else {}
        grown_to = {name: one.most for name, one in sizes.items() if one.most > kept["rows"][name]}
        with drafting(scratch, DataOrigin(place, athena, doubts=doubts, **options)) as draft:
            changed = draft.changed_since(earlier)
            changed += sorted(grown_to.keys() - changed)
            renewed = bool(changed or doubts.accepted)
            catalog = earlier.catalog if earlier and not renewed else draft.fill(progress, earlier)
        if earlier and renewed:
            doubts.settle([*losses(earlier.catalog, catalog, grown_to), *_setbacks(folder, scratch, changed)])
        # The settings go first: should the store not follow, the next refresh catches up.
        source, given_vocabulary = cdm and remembered(cdm), str(vocabulary.absolute()) if vocabulary else None
        drafts = keep_url(cdm or "", scratch)
        drafts += _settings_with(folder, scratch, source=source, vocabulary=given_vocabulary)
        drafts += [scratch / STORE_FILE] if renewed else []
        for file in drafts:  # what needs room comes before the audit line, and only renames after it
            _flush(file)
        if renewed:
            _audit(folder, earlier, catalog, changed, doubts.accepted)
        for file in drafts:
            file.replace(folder / file.name)
        if renewed:
            (folder / SIZES_FILE).unlink(missing_ok=True)
        KeptFacts(folder).forget()
        if os.name == "posix":
            _flush(folder)
    return Refreshed(earlier.catalog if earlier else None, catalog, changed, doubts.accepted)


def _earlier(folder: Path, progress: Progress) -> Earlier | None:
    try:
        with Store.open(folder) as store:
            return Earlier(folder.resolve() / STORE_FILE, store.catalog)
    except InvalidInput:
        progress.say("The present store cannot be read, so every table is imported.")
        return None


def _setbacks(folder: Path, scratch: Path, changed: list[str]) -> list[Doubt]:
    """A warehouse keeps no earlier rows to compare with, and a damaged store must not bar its replacement."""
    with Store.open(folder) as before, Store.open(scratch, "1GB") as after, suppress(duckdb.IOException):
        if before.catalog.layout is None and after.catalog.layout is None:
            return list(setbacks(before, after, changed))
    return []


def _audit(folder: Path, earlier: Earlier | None, catalog: Catalog, changed: list[str], accepted: list[Doubt]) -> None:
    try:
        replaced = earlier.catalog.release if earlier else None
        subjects = [one.subject for one in accepted]
        AuditLog(folder).write("refresh", release=catalog.release, replaces=replaced, tables=changed, accepted=subjects)
    except OSError as error:
        message = f"The audit log cannot be written ({error.strerror}), so the data stay as they were."
        raise FedError(message, "Run site-agent doctor.") from None


def _settings_with(folder: Path, scratch: Path, **given: str | None) -> list[Path]:
    """A draft of site.toml that keeps its staff's comments, if anything in it changes."""
    path, draft = folder / CONFIG_FILE, scratch / CONFIG_FILE
    settings = tomlkit.parse(read_text(path))
    if not (changes := {key: value for key, value in given.items() if value and settings.get(key) != value}):
        return []
    settings.update(changes)
    draft.write_text(tomlkit.dumps(settings), encoding="utf-8")
    draft.chmod(path.stat().st_mode)
    return [draft]


def _flush(path: Path) -> None:
    opened = os.open(path, os.O_RDONLY if os.name == "posix" else os.O_RDWR)
    try:
        os.fsync(opened)
    finally:
        os.close(opened)
