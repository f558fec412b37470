"""Where a server listens, and how its clients write that."""

import ipaddress
import os
import socket
from dataclasses import dataclass
from urllib.parse import unquote

from specs.errors import FedError, InvalidInput
from specs.protocol.wire.tls import is_pin
from specs.support.urls import split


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
