"""Whether patients' rows may be shown here, to whom, and the record of it."""

import getpass
import os
from pathlib import Path

from site_agent.config import CONFIG_FILE, SiteConfig
from site_agent.owner import user_name
from site_agent.steward.audit import AuditLog
from specs.errors import Rejected


def check_switch(folder: Path, config: SiteConfig) -> None:
    if not (config.policy.console or config.policy.public_data):
        raise Rejected(
            "console_disabled",
            "This shows patients' rows, and the site's policy does not allow that.",
            f"Its steward can set console = true under [policy] in {folder / CONFIG_FILE}. "
            "An assistant's model sees every row that the console gives it.",
        )


def local_user() -> str:
    """The account, and not $USER, which anyone can set. Staff may share the site's account through sudo."""
    account = user_name(os.geteuid()) if os.name == "posix" else getpass.getuser()
    return f"{account} (sudo from {caller})" if (caller := os.environ.get("SUDO_USER")) else account


def record(folder: Path, tool: str, **facts: object) -> None:
    try:
        AuditLog(folder).write("console", by=local_user(), tool=tool, **facts)
    except OSError as error:
        message = f"The audit log cannot be written ({error.strerror}), so nothing was shown or saved."
        raise Rejected("not_audited", message, "Run site-agent doctor.") from None
