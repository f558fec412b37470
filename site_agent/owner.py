"""A command run as root leaves files in a site's folder that its agent can no longer open."""

import os
from pathlib import Path

from site_agent.warehouse import STORE_FILE
from specs.errors import InvalidInput


def refuse_other_user(folder: Path) -> None:
    """The store says whose site it is, since staff may keep the settings as root."""
    if os.name != "posix":
        return
    try:
        owner = (folder / STORE_FILE).stat().st_uid
    except PermissionError:
        mend = "Run this as the site's user, such as with sudo -u."
        raise InvalidInput(f"You may not enter {folder}.", mend) from None
    except OSError:
        return
    if owner != os.geteuid():
        raise InvalidInput(
            f"The site in {folder} belongs to {user_name(owner)}, who could not open files that you made there.",
            "Run this as that user, such as with sudo -u.",
        )


def user_name(uid: int) -> str:
    import pwd

    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return str(uid)
