"""`site-agent console`: patients' rows, over MCP, for an assistant on this machine."""

import json
import signal
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from specs.errors import InvalidInput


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
        print(
            json.dumps({"mcpServers": {f"fed-{config.name}": {"command": sys.executable, "args": arguments}}}, indent=2)
        )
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
