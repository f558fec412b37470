"""A warehouse's URL, taken apart so that its secrets reach the driver and nothing else."""

import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote, urlsplit

from specs.errors import InvalidInput

_SECRET_OPTION = re.compile("pass|pwd|token|secret", re.IGNORECASE)
_MAY_HOLD_AT = re.compile(f"user|host|{_SECRET_OPTION.pattern}", re.IGNORECASE)
_FORM = "Write it as SCHEME://USER:PASSWORD@HOST:PORT/DATABASE, with / ? # ; and % in the password percent-encoded."


@dataclass(frozen=True)
class Address:
    scheme: str
    user: str | None
    host: str | None
    port: int | None
    path: str  # without its slashes
    password: str | None = field(repr=False)
    options: dict[str, str] = field(repr=False)  # after a ?, or after a ; as Spark Connect has them

    def without_secrets(self, text: str) -> str:
        """Blanks the secrets in a driver's message, which may quote what it was given."""
        secrets = [self.password, *(value for key, value in self.options.items() if _SECRET_OPTION.search(key))]
        spellings = {one for secret in secrets if secret for one in (secret, quote(secret, safe=""))}
        for secret in sorted(spellings, key=len, reverse=True):
            text = text.replace(secret, "***")
        return text


def parse_address(url: str) -> Address:
    """Errors never repeat the URL."""
    try:
        parts = urlsplit(url.strip())
        port = parts.port
    except ValueError:
        raise InvalidInput("The warehouse's URL has no valid host and port.", _FORM) from None
    path, *more = parts.path.split(";")
    pairs = [one.partition("=") for one in (*more, *parts.query.split("&")) if one]
    # An unescaped mark cuts a password short, and its rest would be shown as a host or a database.
    loose = [key if parts.username or _MAY_HOLD_AT.search(key) else key + value for key, _, value in pairs]
    if parts.fragment or ";" in (parts.hostname or "") or "@" in path + "".join(loose):
        raise InvalidInput("The warehouse's URL cannot be taken apart.", _FORM)
    user, password, host = (part and unquote(part) for part in (parts.username, parts.password, parts.hostname))
    options = {unquote(key): unquote(value) for key, _, value in pairs}
    return Address(parts.scheme, user, host, port, unquote(path.strip("/")), password, options)
