"""Where a server listens, and how its clients write that."""

import ipaddress
import os
import socket
from dataclasses import dataclass
from urllib.parse import SplitResult, unquote, urlsplit

from specs.errors import FedError, InvalidInput
from specs.protocol.wire.tls import is_pin


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def split(url: object, what: str, form: str) -> SplitResult:
    """Parses a URL, and refuses one that is unfit to carry a token. No message repeats it: it may hold a password."""
    malformed = InvalidInput(f"{what} is not a web address.", f"Write it in full: {form}")
    if not isinstance(url, str) or not url.isprintable() or " " in url:
        raise malformed
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https", "ws", "wss") or not parts.hostname or parts.port == 0:
            raise malformed
    except ValueError:
        raise malformed from None
    if parts.username is not None:
        raise InvalidInput(f"{what} holds a user name or password.", "Remove it. A token is given apart.")
    if parts.scheme in ("http", "ws") and not is_loopback(parts.hostname):
        raise InvalidInput("plain http would send the token unencrypted to another machine.", "Use https.")
    return parts


@dataclass(frozen=True)
class Relay:
    """A relay's address: https://HOST:PORT, followed by #PIN unless a certificate authority vouches for it."""

    place: str
    secure: bool
    pins: tuple[str, ...]

    @classmethod
    def parse(cls, url: object) -> "Relay":
        form = "https://HOST:PORT#PIN, as `fed relay serve` prints it"
        parts = split(url, "the relay", form)
        pins = tuple(unquote(parts.fragment).split(",")) if parts.fragment else ()
        secure = parts.scheme in ("https", "wss")
        if parts.path.strip("/") or parts.query or not all(map(is_pin, pins)) or (pins and not secure):
            raise InvalidInput("the relay's address has more than a host, a port and a pin.", f"Write: {form}")
        return cls(parts.netloc, secure, pins)

    @property
    def origin(self) -> str:
        return f"{'https' if self.secure else 'http'}://{self.place}"

    def __str__(self) -> str:
        return self.origin + ("#" + ",".join(self.pins) if self.pins else "")


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        fault = os.strerror(error.errno) if error.errno and error.errno > 0 else "the host is unknown"
        raise FedError(
            f"Port {port} cannot be used on {host}: {fault}.",
            "Check --host, choose another --port, or let --port 0 pick a free one.",
        ) from None
    # asyncio sets this only on sockets that it made. Without it, each reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def place_of(listener: socket.socket, host: str) -> str:
    """HOST:PORT as clients should write it. A server on every interface goes by the machine's name."""
    address, port = listener.getsockname()[:2]
    name = socket.getfqdn() if ipaddress.ip_address(address).is_unspecified else host
    return f"[{name}]:{port}" if ":" in name else f"{name}:{port}"
