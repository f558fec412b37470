"""A server's key and certificate, and the pin by which its clients know it."""

import base64
import datetime
import hashlib
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from filelock import FileLock

from specs.errors import InvalidInput
from specs.support.files import unwritable, write_whole

_NEVER = datetime.datetime(9999, 12, 31, 23, 59, 59, tzinfo=datetime.UTC)  # as RFC 5280 spells it


def ensure_key(path: Path) -> Path:
    """Makes a file with a key and a self-signed certificate, if missing. Clients trust its pin, so it never expires."""
    if not path.exists():
        try:
            with FileLock(path.with_name(f".{path.stem}.lock")):
                if not path.exists():
                    write_whole(path, _new_key())
        except OSError as error:
            raise unwritable(path, error) from None
    return path


def read_certificate(path: Path) -> x509.Certificate:
    """The first certificate in a PEM file, which in a chain is the server's own."""
    try:
        return x509.load_pem_x509_certificate(path.read_bytes())
    except OSError as error:
        raise InvalidInput(f"{path}: {error.strerror}.", "Give a certificate that this user can read.") from None
    except ValueError:
        raise InvalidInput(f"{path} holds no certificate.", "Give one in PEM form: BEGIN CERTIFICATE.") from None


def pin_of(certificate: x509.Certificate | bytes) -> str:
    """The hash of its public key, as curl's --pinnedpubkey takes it. It outlives a renewal with the same key."""
    if isinstance(certificate, bytes):
        certificate = x509.load_der_x509_certificate(certificate)
    key = certificate.public_key().public_bytes(
        serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
    )
    return "sha256//" + base64.b64encode(hashlib.sha256(key).digest()).decode()


def _new_key() -> str:
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "fed")])
    now = datetime.datetime.now(datetime.UTC)
    certificate = x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), now, _NEVER)
    private = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return (private + certificate.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)).decode()
