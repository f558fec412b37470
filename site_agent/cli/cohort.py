"""`site-agent cohort`: a study's members at this site, as a file."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from specs.errors import InvalidInput
from specs.support.terminal import csv_text, plain, remark

_NAMED_AT_ONCE = 50_000


def cohort(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[DIR] SPEC", help="The site's folder (by default this one), and a study spec."),
    ] = None,
    study: Annotated[str | None, typer.Option(metavar="ID", help="A study in the audit log, for SPEC.")] = None,
    requester: Annotated[str | None, typer.Option(metavar="NAME", help="Whose, if several used that id.")] = None,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="By default cohort.csv, in this folder.")] = None,
) -> None:
    """Write this site's members of a study's cohort to a CSV file.

    The file names patients. Unless the site's data are public, this needs console = true in site.toml.

    \b
    Examples:
      site-agent cohort north study.yaml
      site-agent cohort north --study ID --output recruit.csv
    """
    from site_agent.console import access
    from site_agent.console.cohort import COLUMNS, audited, entries_of, from_spec, named, persons_in
    from site_agent.owner import refuse_other_user
    from site_agent.study import Site
    from specs.language.load import load
    from specs.support.files import write_whole

    paths, file = list(paths or ()), output or Path("cohort.csv")
    spec = paths.pop() if paths and not study else None
    if len(paths) > 1 or not (spec or study) or (spec and spec.is_dir()):
        raise typer.BadParameter("give the site's folder, and then either a spec or --study ID")
    if file.exists() and not (output and file.is_file() and file.suffix.lower() == ".csv"):
        raise InvalidInput(f"{file} exists.", "Name another with --output. A .csv file named there is replaced.")
    refuse_other_user(folder := paths[0] if paths else Path())
    with closing(Site(folder)) as site:
        access.check_switch(folder, site.config)
        asked = from_spec(load(spec)) if spec else audited(site, study or "", requester)
        entries, warnings = entries_of(site, asked)
        batches = (entries.slice(start, _NAMED_AT_ONCE) for start in range(0, len(entries), _NAMED_AT_ONCE))
        rows = (row for batch in batches for row in named(site, batch))
        text = csv_text(COLUMNS, ([int(row["patient_id"]), *(row[key] for key in COLUMNS[1:])] for row in rows))
    arguments = {"spec": asked.study.as_data(), "study_id": study, "output": str(file.absolute())}
    access.record(folder, "cohort", arguments=arguments, outcome="ok", rows=len(entries))
    write_whole(file, text)
    for warning in warnings:
        remark(f"Warning: {warning}")
    print(f"Patients: {persons_in(entries):,}. Entries: {len(entries):,}. Written to {plain(str(file))}.")
