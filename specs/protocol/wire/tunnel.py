"""How a site with no inbound port is reached.

The site keeps a WebSocket open to the relay's JOIN, whose first message is the site's name there. A researcher asks
the relay to CONNECT to that name. The relay sends the site an id; the site opens a second WebSocket to STREAM + id,
and the relay moves bytes between the two. They are one TLS session between the researcher and the site.
"""

import asyncio
from contextlib import suppress
from typing import Protocol

JOIN = "/v1/join"
NAME = "/v1/name"  # gives the name and closes, so that a check does not take the running agent's place
STREAM = "/v1/stream/"

PING_SECONDS = 20  # a site pings this often; proxies close connections that are silent for a minute
CHUNK_BYTES = 2**16
SITE_NAME = r"[a-z]([a-z0-9-]{0,61}[a-z0-9])?"  # it stands as the host in the site's url


class End(Protocol):
    async def receive(self) -> bytes:
        """Empty once the other side has closed."""

    async def send(self, data: bytes) -> None: ...


class Stream:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.reader, self.writer = reader, writer

    async def receive(self) -> bytes:
        return await self.reader.read(CHUNK_BYTES)

    async def send(self, data: bytes) -> None:
        self.writer.write(data)
        await self.writer.drain()


async def splice(one: End, other: End) -> None:
    """Moves bytes both ways until either end closes. A direction holds one chunk, so a slow reader slows the writer."""

    async def pump(source: End, sink: End) -> None:
        with suppress(OSError):
            while data := await source.receive():
                await sink.send(data)

    pumps = [asyncio.create_task(pump(one, other)), asyncio.create_task(pump(other, one))]
    try:
        done, _ = await asyncio.wait(pumps, return_when=asyncio.FIRST_COMPLETED)
        for ended in done:
            ended.result()
    finally:
        for each in pumps:
            each.cancel()
