"""`site-agent refresh`: take in a newer export, while the site goes on answering."""

from pathlib import Path
from typing import Annotated

import typer

from site_agent.cli.import_report import say, say_accepted, say_findings
from site_agent.cli.options import Accept, CdmSchema, Folder, VocabularySchema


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
    say_findings(done.after)
    say_accepted(done.accepted)
    say(f"\nThe data release is now {done.after.release}. The next study sees it.")
