"""Where a token is found. It is read when it is needed, and appears in no message."""

import os
from pathlib import Path

from pydantic import SecretStr

from fedcli.network.failures import SiteFailure
from specs.wire.tokens import fits_a_header

Secret = str | Path | SecretStr  # the name of a variable, a file, or the token itself

RELAY_VARIABLE = "FED_RELAY_TOKEN"


def where(secret: Secret) -> str:
    return "the sites file" if isinstance(secret, SecretStr) else str(secret)


def reveal(secret: Secret, giver: str) -> str:
    def missing(fault: str, step: str) -> SiteFailure:
        return SiteFailure("unreachable", f"{fault}. {step} the token that {giver} gave you.")

    if isinstance(secret, SecretStr):
        return secret.get_secret_value()
    if isinstance(secret, Path):
        try:
            token = secret.read_text(encoding="utf-8-sig", errors="replace").strip()
        except OSError as error:
            raise missing(f"{secret}: {error.strerror}", "Save there") from None
        if not fits_a_header(token):
            raise missing(f"{secret} does not hold a token", "Save there")
    elif not fits_a_header(token := os.environ.get(secret, "").strip()):
        raise missing(f"The variable {secret} {'does not hold a token' if token else 'is not set'}", "Set it to")
    return token
