"""What the agent's two MCP servers share: listing tools, reading a call, and stdio."""

import signal
from collections.abc import Iterable
from inspect import getdoc
from typing import Any

import anyio
from mcp import stdio_server
from mcp.server import Server
from mcp.types import CallToolRequestParams, Tool, ToolAnnotations
from pydantic import ValidationError

from specs.errors import Rejected
from specs.protocol.tools import Call


def listed(call: type[Call], adds: bool = False, ends: bool = False) -> Tool:
    """Describes a tool. Without hints, a client must assume that it destroys things and reaches the open world."""
    hints = ToolAnnotations(read_only_hint=not (adds or ends), destructive_hint=ends, open_world_hint=False)
    return Tool(name=call.tool, description=getdoc(call), input_schema=call.model_json_schema(), annotations=hints)


def parsed(params: CallToolRequestParams, offered: Iterable[type[Call]]) -> Call:
    calls = {call.tool: call for call in offered}
    if params.name not in calls:
        raise Rejected("unknown_tool", "This site has no such tool.", f"Its tools are {', '.join(calls)}.")
    try:
        return calls[params.name].model_validate(params.arguments or {})
    except ValidationError as error:
        fault, names = error.errors()[0], ", ".join(calls[params.name].model_fields) or "none"
        raise Rejected(
            "invalid_arguments",
            f"{params.name}, argument '{str(fault['loc'][0])[:60]}': {fault['msg'].removeprefix('Value error, ')}.",
            f"See the tool's input schema. Its arguments: {names}.",
        ) from None


def serve_stdio(server: Server[Any]) -> None:
    """Serves until stdin closes."""

    async def serve() -> None:
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a KeyboardInterrupt would wait for the next line of input
    anyio.run(serve)
