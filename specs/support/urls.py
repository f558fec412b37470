"""Web addresses that are fit to carry a secret."""

import ipaddress
from urllib.parse import SplitResult, urlsplit

from specs.errors import InvalidInput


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
