"""Drafts a mapping file, or tries one out, in a store that is thrown away."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from site_agent.importing.build import doubts_of, doubts_within
from site_agent.mapping.drafter import draft
from site_agent.mapping.model import unsettled
from site_agent.mapping.native import Native
from site_agent.mapping.views import FILLED, Views
from site_agent.warehouse.address import Address
from site_agent.warehouse.cdm import TABLES
from site_agent.warehouse.delimited import as_text_files
from site_agent.warehouse.doubts import ACCEPT
from site_agent.warehouse.load import create_table, load_table
from site_agent.warehouse.mapping_report import MappingReport
from site_agent.warehouse.origin import locate, remembered
from site_agent.warehouse.progress import SILENT, Progress
from site_agent.warehouse.scratch import new_store, scratch_in
from site_agent.warehouse.source import parts_of, scan_athena
from site_agent.warehouse.values import Spelling
from specs.errors import InvalidInput
from specs.support.files import unwritable
from specs.support.secrets import INDIRECT
from specs.support.yaml_text import read_yaml

_LOOKED_UP = ("concept", "concept_relationship")


def draft_mapping(
    source: str, vocabulary: Path, out: Path, schema: str | None = None, progress: Progress = SILENT
) -> int:
    """Returns how many places are left to settle."""
    if out.suffix.lower() not in (".yaml", ".yml"):
        raise InvalidInput(f"--output: {out} does not end in .yaml.", "Name a file such as mapping.yaml.")
    if os.path.lexists(out):
        raise InvalidInput(f"{out} exists, and is never overwritten.", "Name another file with --output.")
    place = locate(source, Path(), "SOURCE")
    if source.startswith(INDIRECT):
        named = remembered(source)
    elif isinstance(place, Address):
        raise InvalidInput(
            "A mapping file is no place for a URL, which can hold a password.",
            "Put it in an environment variable, and give env:NAME.",
        )
    else:
        named = os.path.relpath(remembered(source), out.parent.resolve())
    with _workshop() as (engine, scratch):
        native = Native(engine, place, schema, scratch)
        _prepare(engine, scratch, vocabulary, (), progress)
        text = draft(native, named, schema, progress)
    try:
        with out.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise unwritable(out, error) from None
    return len(list(unsettled(read_yaml(text, "the draft")[0])))


def try_mapping(file: Path, vocabulary: Path, progress: Progress = SILENT) -> MappingReport:
    with _workshop() as (engine, scratch):
        views = Views(engine, file, scratch, None)
        for doubt in (*doubts_of(views.sources().values()), *doubts_within(views.sources().values())):
            progress.say(f"{doubt.fault} {doubt.mend} Or else, init needs {ACCEPT}.")
        _prepare(engine, scratch, vocabulary, FILLED, progress)
        return views.fill(progress)


@contextmanager
def _workshop() -> Iterator[tuple[duckdb.DuckDBPyConnection, Path]]:
    with (
        tempfile.TemporaryDirectory(prefix="site-agent-map-") as folder,
        scratch_in(Path(folder)) as scratch,
        new_store(scratch) as engine,
    ):
        yield engine, scratch


def _prepare(
    engine: duckdb.DuckDBPyConnection, scratch: Path, vocabulary: Path, tables: Iterable[str], progress: Progress
) -> None:
    athena = scan_athena(vocabulary, scratch).tables
    for name in (*_LOOKED_UP, *tables):
        create_table(engine, TABLES[name])
    for name in _LOOKED_UP:
        if parts := parts_of(engine, TABLES[name], as_text_files(athena.get(name, ()), scratch)):
            with progress.step(f"Reading {name}", engine.query_progress):
                load_table(engine, TABLES[name], parts, Spelling(), scratch)
