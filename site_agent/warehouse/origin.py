"""What `--cdm` names: files, or a warehouse. Errors never repeat what may be a URL, which can hold a password."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from site_agent.warehouse.address import Address, parse_address
from site_agent.warehouse.doubts import Doubts
from specs.errors import InvalidInput
from specs.support.secrets import INDIRECT, secret_at

URL_FILE = "warehouse.secret"
SOURCE_SETTING = "The source in site.toml"
SOURCES = "Give a folder or .zip of CSV or Parquet files, a .duckdb file, or a URL such as postgresql://USER@HOST/DB."
_URL = re.compile(r"\s*[a-z][\w+]*://", re.IGNORECASE)
_CONNECTION_STRING = re.compile(r"://|^jdbc:|\b(password|pwd|host|server)\s*=|:.*@", re.IGNORECASE)


@dataclass(frozen=True)
class DataOrigin:
    """All that says how to read a site's data."""

    cdm: Path | Address
    vocabulary: Path | None = None
    date_format: str | None = None
    cdm_schema: str | None = None
    vocabulary_schema: str | None = None
    doubts: Doubts = field(default_factory=Doubts)


def locate(cdm: str, folder: Path, option: str = "--cdm") -> Path | Address:
    """`env:NAME` and `file:PATH` hold the source. A relative PATH is in the site's `folder`."""
    text, holder = cdm, option
    if cdm.startswith(INDIRECT) and not _CONNECTION_STRING.search(cdm):
        text, holder = secret_at(cdm, cdm, folder), f"What {cdm} holds"
    if text and os.path.exists(path := os.path.expanduser(text)):  # noqa: PTH110, PTH111 - they never raise
        return Path(path).resolve()
    if _URL.match(text):
        return parse_address(text)
    if _CONNECTION_STRING.search(text):
        raise InvalidInput(f"{holder} is a connection string, and no URL.", SOURCES)
    fault = f"{option} names {text!r}, which does not exist." if text == cdm else f"{holder} names nothing that exists."
    raise InvalidInput(fault, SOURCES)


def remembered(cdm: str) -> str:
    """A source as site.toml holds it. A link is kept as a link, so that a refresh follows it to the newest export."""
    if _URL.match(cdm):
        return f"file:{URL_FILE}"
    if cdm.startswith("env:"):
        return cdm
    return "file:" * cdm.startswith("file:") + str(Path(cdm.removeprefix("file:")).expanduser().absolute())


def keep_url(cdm: str, scratch: Path) -> list[Path]:
    """A URL that was given outright goes into a file that only the agent's user can read."""
    if not _URL.match(cdm):
        return []
    (scratch / URL_FILE).touch(0o600)
    (scratch / URL_FILE).write_text(cdm.strip() + "\n", encoding="utf-8")
    return [scratch / URL_FILE]
