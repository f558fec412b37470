"""`site-agent init`, `refresh` and `map`: the commands that read a hospital's data, and what they say of them."""

import shlex
import sys
import textwrap
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

import typer

from site_agent.cli.catalogue import state_of
from site_agent.cli.options import Accept, CdmSchema, Folder, VocabularySchema
from site_agent.cli.words import lane_in_words
from site_agent.mapping import is_mapping
from specs.errors import InvalidInput
from specs.support.listing import some

if TYPE_CHECKING:
    from site_agent.config import Access, Policy
    from site_agent.warehouse.catalog import Catalog
    from site_agent.warehouse.doubts import Doubt

_MOST_FILES_NAMED = 30


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to make the site in.")],
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="How the site introduces itself to researchers.")],
    cdm: Annotated[
        str,
        typer.Option(
            metavar="SOURCE",
            help="A folder or .zip of CSV or Parquet files, a .duckdb file, a warehouse's URL, or env:NAME holding "
            "one; or a mapping file (see map).",
        ),
    ],
    vocabulary: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER", help="An Athena download, zipped or not, used instead of the source's vocabulary."
        ),
    ] = None,
    public_data: Annotated[
        bool, typer.Option("--public-data", help="Release exact counts. Only for synthetic or open data.")
    ] = False,
    share_models: Annotated[
        bool, typer.Option("--share-models", help="Release Cox likelihoods, which give exact event counts away.")
    ] = False,
    trusted: Annotated[
        bool,
        typer.Option("--trusted", help="Give rounded counts at once, without noise. That can give a patient away."),
    ] = False,
    date_format: Annotated[
        str | None, typer.Option(metavar="FORMAT", help="How dates are written, such as %d/%m/%Y.")
    ] = None,
    schema: CdmSchema = None,
    vocabulary_schema: VocabularySchema = None,
    accept: Accept = False,
) -> None:
    """Make a site from OMOP data. Files are copied, and a warehouse is queried in place; neither is changed.

    \b
    Examples:
      site-agent init north --name north --cdm omop --vocabulary athena
      site-agent init north --name north --cdm env:CDM_URL --schema cdm
    """
    from site_agent.cli.import_progress import Display
    from site_agent.config import Access, Policy
    from site_agent.creation import create_site
    from site_agent.warehouse.doubts import ACCEPT, Doubts

    policy = Policy(public_data=public_data, share_models=share_models or public_data)
    doubts, place = Doubts(accept), printable(shlex.quote(str(folder)))
    access = Access(trusted=trusted)
    catalog = create_site(
        folder, name, cdm, vocabulary, policy, Display(say), date_format, schema, vocabulary_schema, doubts, access
    )
    _say_site(name, catalog, policy, access)
    _say_accepted(doubts.accepted)
    if doubts.unsettled:
        say("\nThe site answers no study yet:")
        for doubt in doubts.unsettled:
            say(f"  - {doubt.fault} {doubt.mend}", indent=4)
        print(f"If this is meant:\n  site-agent refresh {place} {ACCEPT}", file=sys.stderr)
    say("\nNext, start the agent, and then invite a researcher:")
    print(f"  site-agent serve {place} --port 8443\n  site-agent invite {place} REQUESTER", file=sys.stderr)


def refresh(
    folder: Folder,
    cdm: Annotated[str | None, typer.Option(metavar="SOURCE", help="A new source, used from now on.")] = None,
    vocabulary: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="A new Athena download, used from now on.")
    ] = None,
    date_format: Annotated[
        str | None, typer.Option(metavar="FORMAT", help="How dates are written from now on; '' forgets it.")
    ] = None,
    schema: CdmSchema = None,
    vocabulary_schema: VocabularySchema = None,
    accept: Accept = False,
) -> None:
    """Import the tables whose source has changed. Agents go on serving, and a failure changes nothing.

    \b
    Examples:
      site-agent refresh north
      site-agent refresh north --cdm omop-2026
      site-agent refresh north --accept
    """
    from site_agent.cli.import_progress import Display
    from site_agent.operation.refresh import refresh_site

    done = refresh_site(folder, cdm, vocabulary, date_format, Display(say), schema, vocabulary_schema, accept)
    if not (done.changed or done.accepted):
        say(f"Nothing has changed. The data release is still {done.after.release}.")
        return
    if done.changed:
        say("\nRows before and after:")
    for table in done.changed:
        before = f"{done.before.rows.get(table, 0):,}" if done.before else "unknown"
        say(f"  {table:<22}{before:>14}{done.after.rows[table]:>14,}")
    _say_findings(done.after)
    _say_accepted(done.accepted)
    say(f"\nThe data release is now {done.after.release}. The next study sees it.")
    with suppress(InvalidInput):  # a damaged catalogue is no fault of the refresh
        print("", *state_of(folder), sep="\n", file=sys.stderr)


def map_tables(
    source: Annotated[
        str,
        typer.Argument(
            metavar="SOURCE",
            help="A folder of CSV or Parquet files, a .duckdb file, or env:NAME holding a URL; or a mapping file.",
        ),
    ],
    vocabulary: Annotated[Path, typer.Option(metavar="FOLDER", help="An Athena download.")],
    output: Annotated[Path, typer.Option(metavar="FILE", help="Where the draft goes.")] = Path("mapping.yaml"),
    schema: Annotated[str | None, typer.Option(metavar="NAME", help="The database's schema with the tables.")] = None,
) -> None:
    """Draft a mapping file for tables that are not OMOP.

    Given a mapping file, it reports what that leaves unmapped.

    \b
    Examples:
      site-agent map claims --vocabulary athena
      site-agent map mapping.yaml --vocabulary athena
    """
    from site_agent.cli.import_progress import Display
    from site_agent.importing.trial import draft_mapping, try_mapping

    athena = f"--vocabulary {shlex.quote(str(vocabulary))}"
    if is_mapping(file := Path(source)):
        for line in try_mapping(file, vocabulary, Display(say)).lines():
            say(line, indent=6, file=sys.stdout)
        say("\nNext, make the site:")
        print(f"  site-agent init DIR --name NAME --cdm {shlex.quote(source)} {athena}", file=sys.stderr)
        return
    left = draft_mapping(source, vocabulary, output, schema, Display(say))
    marked = f", and settle each TODO ({left})" if left else ""
    say(f"\nWrote {output}. Check every line{marked}. Then see what stays unmapped:")
    print(f"  site-agent map {shlex.quote(str(output))} {athena}", file=sys.stderr)


def _say_site(name: str, catalog: "Catalog", policy: "Policy", access: "Access") -> None:
    from site_agent.warehouse.cdm import VOCABULARY_TABLES

    say(f"\nSite {name} is ready.")
    present = [table for table, rows in catalog.rows.items() if rows or table in catalog.stamps]
    in_place = [table for table in present if catalog.layout is not None and table not in VOCABULARY_TABLES]
    for heading, tables in (
        ("Rows found in the warehouse, where they stay:", in_place),
        ("Rows read into the site's store:", [table for table in present if table not in in_place]),
    ):
        if tables:
            say(f"\n{heading}")
        for table in tables:
            parts = len(catalog.files.get(table, ()))
            say(f"  {table:<22}{catalog.rows[table]:>14,}" + (f"  in {parts} files" if parts > 1 else ""))
    say(
        f"\nCDM {catalog.cdm_version or 'version not stated'}; "
        f"vocabulary {catalog.vocabulary_version or 'version not stated'}; data as of {catalog.release}."
    )
    _say_findings(catalog)
    say("\n" + " ".join([*lane_in_words(policy, access), "The policy is in site.toml."]))


def _say_findings(catalog: "Catalog") -> None:
    from site_agent.warehouse.findings import findings

    for line in catalog.mapped.lines() if catalog.mapped else ():
        say(line, indent=6)
    if gaps := findings(catalog):
        say("\nMissing or doubtful:")
        for gap in gaps:
            say(f"  - {gap.fault} {gap.mend}", indent=4)
    for heading, files in (
        ("Not imported, as no study reads them", catalog.unused_tables),
        ("Ignored, as they are no CDM table in a form that is read", catalog.ignored_files),
    ):
        if files:
            say(f"\n{heading}: {some(files, _MOST_FILES_NAMED)}.", indent=2)


def _say_accepted(doubts: list["Doubt"]) -> None:
    if doubts:
        say("\nAccepted, as the audit log records:")
    for doubt in doubts:
        say(f"  - {doubt.fault}", indent=4)


def say(text: str, indent: int = 0, file: TextIO | None = None) -> None:
    """Wrapped at 80 columns; a leading newline sets the text apart."""
    gap = "\n" if text.startswith("\n") else ""
    lines = textwrap.fill(printable(text.removeprefix(gap)), 79, subsequent_indent=" " * indent, break_on_hyphens=False)
    print(gap + lines, file=file or sys.stderr)


def printable(text: str) -> str:
    return "".join(char if char.isprintable() else "?" for char in text)
