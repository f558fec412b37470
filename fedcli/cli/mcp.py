"""`fed mcp`: the toolbox, for the researcher's own assistant."""

import sys

from fedcli.cli.options import AsOf, Demo, SitesFile
from specs.support.terminal import remark


def mcp(sites: SitesFile = None, demo: Demo = False, as_of: AsOf = None) -> None:
    """Serve fed's tools to an assistant such as Claude Desktop.

    It speaks MCP over stdio.

    \b
    Example, as the command that the assistant starts:
      fed mcp --sites /full/path/sites.toml
    """
    from fedcli.assistant.server import build_server
    from fedcli.toolbox import Toolbox

    with Toolbox(sites, demo=demo, as_of=as_of) as toolbox:
        server = build_server(toolbox, remark)
        if sys.stdin.isatty():
            remark("Waiting for an MCP client on stdin; Ctrl-D ends it. docs/models.md shows how to set one up.")
        server.run("stdio")
