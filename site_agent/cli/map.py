"""`site-agent map`: draft a mapping file for tables that are not OMOP, or try one out."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from site_agent.cli.import_report import say
from site_agent.mapping import is_mapping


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
