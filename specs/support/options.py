"""Options that a site's agent and a relay share."""

from pathlib import Path
from typing import Annotated

import typer

Host = Annotated[str, typer.Option(metavar="ADDRESS", help="Where to listen. Beyond loopback, TLS is always on.")]
Tls = Annotated[bool, typer.Option("--tls", help="Use TLS on loopback too.")]
Certificate = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Your own certificate chain (PEM), in place of the folder's key.")
]
Key = Annotated[Path | None, typer.Option(metavar="FILE", help="The certificate's key, if it is in another file.")]
TokenDays = Annotated[int, typer.Option(metavar="N", min=1, max=3660, help="The days until the token expires.")]
