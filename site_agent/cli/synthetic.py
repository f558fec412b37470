"""`site-agent synth` and `demo`: synthetic hospitals."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from specs.errors import InvalidInput

MOST_PERSONS = 50_000_000


def synth(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A new or empty folder for the tables.")],
    persons: Annotated[
        int, typer.Option(metavar="N", min=1, max=MOST_PERSONS, help="How many. Each has about 60 rows.")
    ],
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="The same seed gives the same data.")] = 0,
    hospital: Annotated[
        str, typer.Option(metavar="NAME", help="Whose case mix, coding and units to use: north, south or lakeside.")
    ] = "north",
) -> None:
    """Write invented patients as OMOP 5.4 Parquet files.

    A small vocabulary comes with them.

    \b
    Example:
      site-agent synth export --persons 2000
    """
    from rich.console import Console
    from rich.progress import Progress

    from site_agent.synth.generate import generate
    from site_agent.synth.hospitals import HOSPITALS

    if hospital not in HOSPITALS:
        raise InvalidInput(f"--hospital: there is no {hospital!r}.", f"Choose from {', '.join(HOSPITALS)}.")
    console = Console(stderr=True, highlight=False)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Generating", total=persons)

        def advance(done: int) -> None:
            bar.update(task, completed=done)
            if bar.disable:
                console.print(f"{done:,} of {persons:,} persons")

        rows = generate(folder, HOSPITALS[hospital], persons, seed, advance)
    for table, count in rows.items():
        console.print(f"  {table:<22}{count:>14,}")
    console.print(f"Wrote {sum(rows.values()):,} rows. To serve them, give the folder to site-agent init --cdm.")


def demo(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder that holds the demo's sites.")],
) -> None:
    """Build three synthetic hospitals, once, and print their sites file.

    \b
    Example:
      site-agent demo hospitals > sites.toml
    """
    from site_agent.synth.network import ensure_sites, sites_file

    ensure_sites(folder, lambda step: print(step, file=sys.stderr))
    sys.stdout.buffer.write(sites_file(folder).encode())  # TOML is UTF-8, whatever the locale
