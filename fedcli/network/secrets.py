"""Where a token is found. It is read when it is needed, and appears in no message."""

import os
from pathlib import Path

from pydantic import SecretStr

from fedcli.network.failures import SiteFailure
from specs.protocol.wire.tokens import read_token, token_in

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
            token = read_token(secret)
        except OSError as error:
            raise missing(f"{secret}: {error.strerror}", "Save there") from None
        if not token:
            raise missing(f"{secret} does not hold a token", "Save there")
    elif not (token := token_in(value := os.environ.get(secret, ""))):
        raise missing(f"The variable {secret} {'does not hold a token' if value else 'is not set'}", "Set it to")
    return token
