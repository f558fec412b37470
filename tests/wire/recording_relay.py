"""Runs `fed`, and appends to the file named first all that the relay moves, after it has removed its own TLS."""

import sys
from pathlib import Path

from fedcli.cli import main
from specs.protocol.wire.tunnel import Stream

record, send = Path(sys.argv.pop(1)).open("ab", buffering=0), Stream.send  # noqa: SIM115


async def recorded(self, data):
    record.write(data)
    await send(self, data)


Stream.send = recorded
main()
