"""Dials out to a relay, and hands each researcher's bytes to the agent's own TLS server."""

import asyncio
import logging
import random
import re
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidProxy, InvalidStatus, ProxyError, WebSocketException

from specs.errors import FedError, InvalidInput
from specs.protocol.wire.addresses import Relay
from specs.protocol.wire.tls import WrongKey, client_context
from specs.protocol.wire.tokens import read_token
from specs.protocol.wire.tunnel import CHUNK_BYTES, JOIN, NAME, PING_SECONDS, SITE_NAME, STREAM, Stream, splice

RELAY_TOKEN_FILE = "relay.token"
MAX_STREAMS = 200
FIRST_PAUSE, LONGEST_PAUSE = 0.5, 30  # seconds

log = logging.getLogger(__name__)


class _Dial(connect):
    def process_redirect(self, exc: Exception) -> Exception:
        """The token goes to the named relay alone."""
        return exc


class Tunnel:
    def __init__(self, folder: Path, relay: Relay) -> None:
        self.relay = relay
        self._token_file = folder / RELAY_TOKEN_FILE
        self._tls = client_context(relay.pins) if relay.secure else None
        self._token()

    async def name(self) -> str:
        """The name under which the relay knows this site. It proves the way there, the relay's key and the token."""
        async with self._dial(NAME) as relay:
            return await _name_from(relay)

    async def keep_open(self, server: Path) -> None:
        """Stays joined to the relay until cancelled. `server` is the Unix socket of the agent's TLS server."""
        pause, clock = FIRST_PAUSE, asyncio.get_running_loop().time
        streams: set[asyncio.Task[None]] = set()
        while True:
            dialled = clock()
            try:
                async with self._dial(JOIN) as relay:
                    name = await _name_from(relay)
                    log.info("Joined the relay", extra={"relay": self.relay.origin, "site": name})
                    while True:
                        number = await relay.recv(decode=False)
                        if len(streams) < MAX_STREAMS and re.fullmatch(rb"[0-9a-f]{32}", number):
                            streams.add(stream := asyncio.create_task(self._pick_up(number.decode(), server)))
                            stream.add_done_callback(streams.discard)
            except FedError as error:
                # Only a connection that lasted starts the pauses afresh, so two agents with one name do not race.
                pause = FIRST_PAUSE if clock() - dialled > LONGEST_PAUSE else min(2 * pause, LONGEST_PAUSE)
                wait = round(random.uniform(pause / 2, pause), 1)  # so that sites do not all return at once
                log.warning("%s %s", error.message, error.suggestion, extra={"redial_in_seconds": wait})
                await asyncio.sleep(wait)

    async def _pick_up(self, number: str, server: Path) -> None:
        with suppress(FedError):  # the researcher is told, and a lasting fault shows where the site joins
            async with self._dial(STREAM + number) as relay:
                inner = Stream(*await asyncio.open_unix_connection(server))
                with closing(inner.writer):
                    await splice(_Carried(relay), inner)

    @asynccontextmanager
    async def _dial(self, path: str) -> AsyncIterator[ClientConnection]:
        """Connects to the relay, through HTTPS_PROXY unless NO_PROXY names it. Any fault is raised as a FedError."""
        try:
            async with _Dial(
                f"{'wss' if self._tls else 'ws'}://{self.relay.place}{path}",
                ssl=self._tls,
                additional_headers={"Authorization": f"Bearer {self._token()}"},
                compression=None,
                ping_interval=PING_SECONDS,
                close_timeout=1,
                max_size=CHUNK_BYTES,
            ) as relay:
                yield relay
        except (OSError, EOFError, ValueError, ImportError, WebSocketException) as error:
            fault, mend = _explain(error)
            raise FedError(f"The relay {self.relay.origin} {fault}.", mend) from None

    def _token(self) -> str:
        """Read at each dial, so that a new one needs no restart."""
        mend = "Save there the token that the relay's operator made with: fed relay add-site DIR NAME"
        try:
            token = read_token(self._token_file)
        except OSError as error:
            raise InvalidInput(f"{self._token_file}: {error.strerror}.", mend) from None
        if not token:
            raise InvalidInput(f"{self._token_file} does not hold a token.", mend)
        return token


class _Carried:
    def __init__(self, relay: ClientConnection) -> None:
        self._relay = relay

    async def receive(self) -> bytes:
        with suppress(ConnectionClosed):
            return await self._relay.recv(decode=False)
        return b""

    async def send(self, data: bytes) -> None:
        try:
            await self._relay.send(data)
        except ConnectionClosed:
            raise ConnectionResetError from None


async def _name_from(relay: ClientConnection) -> str:
    async with asyncio.timeout(PING_SECONDS):
        name = (await relay.recv(decode=False)).decode()
    if not re.fullmatch(SITE_NAME, name):
        raise ValueError("it does not speak as a relay does")
    return name


def _explain(error: Exception) -> tuple[str, str]:
    match error:
        case WrongKey():
            return "has another key than its address names", "Ask its operator for the address, out of band."
        case ssl.SSLCertVerificationError():
            return f"is not trusted ({error.verify_message})", "Give its whole address, with the #PIN if it has one."
        case InvalidStatus() if error.response.status_code == 401:
            return f"does not accept {RELAY_TOKEN_FILE}", "Ask its operator for a new token."
        case InvalidStatus():
            return f"answered HTTP {error.response.status_code}", "If it lasts, tell its operator."
        case InvalidProxy() | ImportError():  # the first would quote the proxy's password; the second is for SOCKS
            return "cannot be reached through this proxy", "Write HTTPS_PROXY as http://HOST:PORT."
        case ProxyError():
            return f"cannot be reached: {error}", "Check HTTPS_PROXY and NO_PROXY."
        case ConnectionClosed():
            return "closed the connection", "If it recurs, check that no second agent uses this token."
    return f"cannot be reached: {str(error) or 'no answer'}", "Check its address, and HTTPS_PROXY."
