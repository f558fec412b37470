"""Makes a site's folder: its settings, and its own sorted copy of the data."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import duckdb
from pydantic import ValidationError

from site_agent.config import CONFIG_FILE, Policy, SiteConfig, describe, save_config
from site_agent.warehouse.catalog import Catalog, survey, write_catalog
from site_agent.warehouse.cdm import TABLES, VOCABULARY_TABLES
from site_agent.warehouse.duck import STORE_FILE
from site_agent.warehouse.load import create_table, load_table
from site_agent.warehouse.observed import derived_tables
from site_agent.warehouse.source import Source, first_line, locate, parts_of, scan_database, scan_folder
from site_agent.warehouse.values import Spelling, check_date_format, quoted
from specs.errors import FedError, InvalidInput

Progress = Callable[[str], None]


def create_site(
    folder: Path,
    name: str,
    cdm: str,
    vocabulary: Path | None = None,
    policy: Policy = Policy(),  # noqa: B008 - it is frozen
    progress: Progress | None = None,
    date_format: str | None = None,
) -> Catalog:
    """`progress` is told each step as it starts. A failure leaves nothing behind."""
    origin = locate(cdm)
    try:
        config = SiteConfig(
            name=name,
            source=cdm if cdm.startswith("env:") else str(origin),
            vocabulary=str(vocabulary.resolve()) if vocabulary else None,
            policy=policy,
        )
    except ValidationError as error:
        raise InvalidInput(f"--{describe(error)}.", "Choose another, such as --name north.") from None
    if date_format is not None:
        check_date_format(date_format)

    made: list[Path] = []
    try:
        _refuse_overwriting(folder)
        made = [path for path in (folder, *folder.parents) if not path.exists()]
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".import-", dir=folder) as temporary:
            scratch = Path(temporary).resolve()
            catalog = _build(scratch, origin, vocabulary, Spelling(date_format), progress or (lambda _: None))
            save_config(scratch, config)
            (scratch / STORE_FILE).chmod(0o600)
            _refuse_overwriting(folder)
            for file in (STORE_FILE, CONFIG_FILE):
                shutil.move(scratch / file, folder / file)
        return catalog
    except OSError as error:
        raise InvalidInput(
            f"{error.filename or folder}: {error.strerror or error}.",
            "The source must be readable, and the site's folder a folder that you can write to.",
        ) from None
    except duckdb.Error as error:
        raise FedError(
            f"The import into {folder} stopped: {first_line(error)}", "Check that the disk has room."
        ) from None
    finally:
        for path in made:
            if path.is_dir() and not any(path.iterdir()):
                path.rmdir()


def _refuse_overwriting(folder: Path) -> None:
    if present := [file for file in (CONFIG_FILE, STORE_FILE) if (folder / file).exists()]:
        raise InvalidInput(
            f"{folder} already holds a site.",
            f"Choose another folder. To import again here, first move {' and '.join(present)} out of it.",
        )


def _build(scratch: Path, origin: Path, vocabulary: Path | None, spelling: Spelling, tell: Progress) -> Catalog:
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as store:
        store.execute(f"SET temp_directory = {quoted(scratch / 'spill')}")
        store.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
        # A source database is attached under its file's name, so no likely name may be taken.
        store.execute(f"ATTACH {quoted(scratch / STORE_FILE)} AS new_site_store; USE new_site_store")
        store.execute("DETACH memory")
        source = _scan(store, origin, vocabulary)
        for table in TABLES.values():
            create_table(store, table)
        for name, found in source.tables.items():
            tell(f"Importing {name}")
            parts = parts_of(store, TABLES[name], found) if isinstance(found, list) else [found]
            if parts:
                load_table(store, TABLES[name], parts, spelling, scratch)
        tell("Checking the data")
        for statement in derived_tables():
            store.execute(statement)
        files = {
            name: tuple(file.name for file in found) if isinstance(found, list) else (origin.name,)
            for name, found in source.tables.items()
        }
        catalog = survey(store, files, tuple(source.unused), tuple(source.ignored))
        write_catalog(store, catalog)
        store.execute("CHECKPOINT")
    return catalog


def _scan(store: duckdb.DuckDBPyConnection, origin: Path, vocabulary: Path | None) -> Source:
    source = scan_folder(origin) if origin.is_dir() else scan_database(store, origin)
    if "person" not in source.tables:
        raise InvalidInput(
            f"{origin} has no person table.",
            "Give the folder that holds person.csv or person.parquet, or a database with a table person.",
        )
    if vocabulary:
        athena = scan_folder(vocabulary) if vocabulary.is_dir() else Source()
        if "concept" not in athena.tables:
            raise InvalidInput(
                f"--vocabulary: {vocabulary} is not a folder with a CONCEPT.csv.",
                "Unzip the download from athena.ohdsi.org, and give that folder.",
            )
        for name in VOCABULARY_TABLES:
            source.tables.pop(name, None)
            if name in athena.tables:
                source.tables[name] = athena.tables[name]
    source.tables = {name: source.tables[name] for name in TABLES if name in source.tables}
    return source
