"""How researchers find this site and know it: its key, and where it last served."""

import logging
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from specs.errors import InvalidInput
from specs.support.files import write_whole

KEY_FILE = "site.key"
ADDRESS_FILE = "address.json"

log = logging.getLogger(__name__)


class ServedAt(BaseModel):
    """The agent notes it as it starts, so that `invite` and `doctor` need none of its options."""

    version: Literal[1] = 1
    url: str | None = None
    relay: str | None = None
    certificate: Path | None = None  # the hospital's own
    client_ca: Path | None = None


def note_address(folder: Path, address: ServedAt) -> None:
    try:
        write_whole(folder / ADDRESS_FILE, address.model_dump_json(indent=2) + "\n")
    except InvalidInput as error:
        log.warning("Invitations will give an older address: %s", error.message)


def last_address(folder: Path) -> ServedAt:
    path = folder / ADDRESS_FILE
    try:
        return ServedAt.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return ServedAt()
    except (OSError, ValidationError):
        raise InvalidInput(f"{path} cannot be read.", "Restart the agent, which writes it again.") from None


def ensure_key(folder: Path) -> Path:
    from specs.protocol.wire import keys

    return keys.ensure_key(folder / KEY_FILE)


def certificate_of(folder: Path, address: ServedAt) -> Path:
    return address.certificate or ensure_key(folder)
