"""`site-agent init`: make a site from OMOP data, and say what it found."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from site_agent.cli.import_report import printable, say, say_accepted, say_site
from site_agent.cli.options import Accept, CdmSchema, VocabularySchema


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
    from site_agent.config import Policy
    from site_agent.creation import create_site
    from site_agent.warehouse.doubts import ACCEPT, Doubts

    policy = Policy(public_data=public_data, share_models=share_models or public_data)
    doubts, place = Doubts(accept), printable(shlex.quote(str(folder)))
    catalog = create_site(
        folder, name, cdm, vocabulary, policy, Display(say), date_format, schema, vocabulary_schema, doubts
    )
    say_site(name, catalog, policy)
    say_accepted(doubts.accepted)
    if doubts.unsettled:
        say("\nThe site answers no study yet:")
        for doubt in doubts.unsettled:
            say(f"  - {doubt.fault} {doubt.mend}", indent=4)
        print(f"If this is meant:\n  site-agent refresh {place} {ACCEPT}", file=sys.stderr)
    say("\nNext, start the agent, and then invite a researcher:")
    print(f"  site-agent serve {place} --port 8443\n  site-agent invite {place} REQUESTER", file=sys.stderr)
