"""TLS for both ends. A client knows a server by the pin of its key, or else by an authority's word."""

import re
import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from specs.errors import InvalidInput


class WrongKey(ssl.SSLCertVerificationError):
    """The server's key has none of the expected pins. Nothing was sent to it."""


def is_pin(text: object) -> bool:
    return isinstance(text, str) and bool(re.fullmatch(r"sha256//[A-Za-z0-9+/]{43}=", text))


def server_context(certificate: Path, key: Path | None = None, client_ca: Path | None = None) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.minimum_version = ssl.TLSVersion.TLSv1_3  # earlier versions show both certificates to a relay
    present(context, certificate, key)
    if client_ca:
        context.verify_mode = ssl.CERT_REQUIRED
        with _reading(client_ca):
            context.load_verify_locations(client_ca)
    return context


def client_context(pins: Sequence[str] = (), ca: Path | None = None) -> ssl.SSLContext:
    """Trusts a key with one of the `pins`; or else the authority `ca`; or else the system's authorities."""
    if not pins:
        with _reading(ca):
            return ssl.create_default_context(cafile=ca)

    class Pinned(ssl.SSLObject):
        def do_handshake(self) -> None:
            from specs.protocol.wire.keys import pin_of

            super().do_handshake()  # which proves that the server holds the key in its certificate
            if (pin := pin_of(self.getpeercert(binary_form=True) or b"")) not in pins:
                raise WrongKey(ssl.SSL_ERROR_SSL, f"its key has the pin {pin}, which is not the expected one")

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.sslobject_class = Pinned
    context.sslsocket_class = None  # type: ignore[assignment]  # a blocking socket would skip the check, so it fails
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


def present(context: ssl.SSLContext, certificate: Path, key: Path | None) -> None:
    """Makes the context show this certificate to the other end. Without `key`, its file holds the key too."""
    with _reading(certificate, key):
        context.load_cert_chain(certificate, key, password="")  # a daemon has nobody to ask for one


@contextmanager
def _reading(*files: Path | None) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        fault = "no certificate with its key" if isinstance(error, ssl.SSLError) else error.strerror
        raise InvalidInput(
            f"{' and '.join(str(file) for file in files if file)} cannot be used: {fault}.",
            "Give PEM files that this user can read. A key must match its certificate, and have no passphrase.",
        ) from None
