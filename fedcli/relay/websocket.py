"""The server's side of a WebSocket, on a connection whose request the relay has already read.

The library's own server cannot share its port with CONNECT, so its protocol is driven here.
"""

import asyncio
from collections import deque

from websockets.frames import DATA_OPCODES, Frame
from websockets.http11 import Request
from websockets.protocol import State
from websockets.server import ServerProtocol

from specs.protocol.wire.tunnel import CHUNK_BYTES, PING_SECONDS, Stream


class WebSocket:
    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._protocol = ServerProtocol(max_size=CHUNK_BYTES)
        self._received: deque[bytes] = deque()

    async def accept(self, head: bytes) -> None:
        self._protocol.receive_data(head)
        for request in self._protocol.events_received():
            if isinstance(request, Request):
                self._protocol.send_response(self._protocol.accept(request))
        await self._flush()
        self._require_open()

    async def receive(self) -> bytes:
        while not self._received and self._protocol.state is State.OPEN:
            async with asyncio.timeout(3 * PING_SECONDS):
                data = await self._stream.receive()
            if not data:
                break
            self._protocol.receive_data(data)
            for frame in self._protocol.events_received():
                if isinstance(frame, Frame) and frame.opcode in DATA_OPCODES and frame.data:
                    self._received.append(bytes(frame.data))
            await self._flush()
        return self._received.popleft() if self._received else b""

    async def send(self, data: bytes) -> None:
        self._require_open()
        self._protocol.send_binary(data)
        await self._flush()

    def close(self) -> None:
        self._stream.writer.close()

    def _require_open(self) -> None:
        if self._protocol.state is not State.OPEN:
            raise ConnectionResetError

    async def _flush(self) -> None:
        await self._stream.send(b"".join(self._protocol.data_to_send()))
