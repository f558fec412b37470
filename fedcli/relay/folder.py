"""What a relay keeps: its key, and the hashes of the tokens that it gave out."""

import re
from pathlib import Path

from specs.errors import InvalidInput
from specs.protocol.wire.tokens import Tokens
from specs.protocol.wire.tunnel import SITE_NAME
from specs.support.files import make_folder


class RelayFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.key = path / "relay.key"
        self.sites = Tokens(path / "sites.json")
        self.researchers = Tokens(path / "researchers.json")

    def made(self) -> "RelayFolder":
        make_folder(self.path, 0o700)
        return self

    def existing(self) -> "RelayFolder":
        if not (self.sites.path.exists() or self.researchers.path.exists()):
            raise InvalidInput(
                f"{self.path} is no relay's folder, or it has given out no token.",
                "Give one out with: fed relay add-site DIR NAME",
            )
        return self

    def add_site(self, name: str, days: int) -> str:
        if not re.fullmatch(SITE_NAME, name):
            raise InvalidInput(
                f"{name!r} cannot name a site at a relay.", "Use up to 63 of a-z, 0-9 and -, starting with a letter."
            )
        return self.made().sites.add(name, days)[0]
