"""Makes a site's folder: its settings, its key, and its store, with a sorted copy of any data given as files."""

import shutil
from pathlib import Path

from pydantic import ValidationError

from site_agent.catalogue.stored import CATALOGUE_FILE, Catalogue
from site_agent.config import CONFIG_FILE, Access, Policy, SiteConfig, describe, save_config
from site_agent.importing.build import drafting
from site_agent.server.identity import KEY_FILE, ensure_key
from site_agent.steward.audit import AuditLog
from site_agent.warehouse import STORE_FILE
from site_agent.warehouse.catalog import Catalog
from site_agent.warehouse.doubts import Doubts
from site_agent.warehouse.origin import DataOrigin, keep_url, locate, remembered
from site_agent.warehouse.progress import SILENT, Progress
from site_agent.warehouse.scratch import LOCK_FILE, scratch_in, unusable_path
from specs.errors import InvalidInput


def create_site(
    folder: Path,
    name: str,
    cdm: str,
    vocabulary: Path | None = None,
    policy: Policy = Policy(),  # noqa: B008 - it is frozen
    progress: Progress = SILENT,
    date_format: str | None = None,
    cdm_schema: str | None = None,
    vocabulary_schema: str | None = None,
    doubts: Doubts | None = None,
    access: Access = Access(),  # noqa: B008 - it is frozen
) -> Catalog:
    """A failure leaves nothing behind."""
    origin = DataOrigin(locate(cdm, Path()), vocabulary, date_format, cdm_schema, vocabulary_schema, doubts or Doubts())
    try:
        config = SiteConfig(
            name=name,
            source=remembered(cdm),
            vocabulary=str(vocabulary.absolute()) if vocabulary else None,
            policy=policy,
            access=access,
        )
    except ValidationError as error:
        raise InvalidInput(f"--{describe(error)}.", "Choose another, such as --name north.") from None

    made: list[Path] = []
    try:
        _refuse_overwriting(folder)
        made = [path for path in (folder, *folder.parents) if not path.exists()]
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with scratch_in(folder) as scratch:
            try:
                with drafting(scratch, origin) as draft:
                    catalog = draft.fill(progress)
                    with progress.step("Counting the codes in use", lambda: -1):
                        Catalogue.count(draft.fetch, catalog.rows.get, catalog.release, policy).save(scratch)
                save_config(scratch, config)
                ensure_key(scratch)
                _refuse_overwriting(folder)
                if accepted := [one.subject for one in origin.doubts.accepted]:
                    AuditLog(folder).write("refresh", release=catalog.release, replaces=None, accepted=accepted)
                for file in (
                    *(url.name for url in keep_url(cdm, scratch)),
                    CATALOGUE_FILE,
                    STORE_FILE,
                    KEY_FILE,
                    CONFIG_FILE,
                ):
                    shutil.move(scratch / file, folder / file)
            finally:
                (folder / LOCK_FILE).unlink(missing_ok=True)
        return catalog
    except OSError as error:
        raise unusable_path(error, folder) from None
    finally:
        for path in made:
            if path.is_dir() and not any(path.iterdir()):
                path.rmdir()


def _refuse_overwriting(folder: Path) -> None:
    if any((folder / file).exists() for file in (CONFIG_FILE, STORE_FILE)):
        raise InvalidInput(
            f"{folder} already holds a site.",
            "Choose another folder, or import newer data into this one with site-agent refresh.",
        )
