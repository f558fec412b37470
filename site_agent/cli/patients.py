"""`site-agent cohort` and `console`: the two commands that show patients' rows, to staff on this machine."""

import json
import signal
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from site_agent.cli.options import DIR_AND_SPEC
from specs.errors import InvalidInput
from specs.support.terminal import csv_text, plain, remark

_NAMED_AT_ONCE = 50_000


def cohort(
    paths: Annotated[list[Path] | None, DIR_AND_SPEC] = None,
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


def console(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="The site's folder.")] = None,
    demo: Annotated[bool, typer.Option("--demo", help="Serve the synthetic hospital north.")] = False,
    allow_writes: Annotated[bool, typer.Option("--allow-writes", help="Let add_note keep notes in DIR.")] = False,
    print_config: Annotated[
        bool, typer.Option("--print-config", help="Print the JSON for a client such as Claude Desktop, and end.")
    ] = False,
) -> None:
    """Let local staff query tables and review charts from an assistant.

    It is an MCP server on stdio. The assistant's model sees every row that it asks for. Unless the site's data are
    public, this needs console = true in site.toml.

    \b
    Examples:
      site-agent console --demo --print-config
      site-agent console north --allow-writes
    """
    from site_agent.config import load_config
    from site_agent.console.access import check_switch
    from site_agent.owner import refuse_other_user
    from specs.support import logs

    if demo and folder:
        raise InvalidInput("--demo has a folder of its own.", "Give either DIR or --demo.")
    folder = _demo_site() if demo else (folder or Path()).resolve()
    refuse_other_user(folder)
    config = load_config(folder)
    check_switch(folder, config)
    if print_config:
        arguments = ["-P", "-m", "site_agent", "console", str(folder), *["--allow-writes"] * allow_writes]
        server = {"command": sys.executable, "args": arguments}
        print(json.dumps({"mcpServers": {f"fed-{config.name}": server}}, indent=2))
        return
    if sys.stdin.isatty():
        raise InvalidInput("The console is started by an MCP client.", "Add --print-config for the client's settings.")

    from site_agent.console.server import build_server
    from site_agent.console.session import Console
    from site_agent.server.calls import serve_stdio

    logs.configure()
    with closing(Console(folder, allow_writes)) as session:

        def end(number: int, _: object) -> None:
            """Closes the session first, or a warehouse would go on with the query."""
            signal.signal(number, signal.SIG_DFL)
            session.close()
            signal.raise_signal(number)

        signal.signal(signal.SIGTERM, end)
        serve_stdio(build_server(session))
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _demo_site() -> Path:
    from site_agent.synth.network import ensure_sites
    from specs.support.home import demo_folder

    ensure_sites(demo_folder(), lambda step: print(step, file=sys.stderr))
    return demo_folder() / "north"
