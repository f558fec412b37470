"""Whether a live warehouse shows the agent all of its rows."""

from dataclasses import dataclass
from typing import Literal

from site_agent.warehouse.catalog import Catalog
from site_agent.warehouse.pulse import Pulse, empty_among
from site_agent.warehouse.remote import Remote
from specs.omop import STUDIED


@dataclass(frozen=True)
class Incomplete:
    """Why no study is answered, in words that may leave the site."""

    status: Literal["failed", "cannot_answer"]
    code: str
    message: str
    suggestion: str


def incomplete(remote: Remote, catalog: Catalog, pulse: Pulse, look_again: bool) -> Incomplete | None:
    """Whichever tables the study reads: while one is empty, others may be half loaded."""
    had = [name for name in STUDIED if catalog.rows[name]]
    if emptied := empty_among(remote.fetch, had) if look_again else [one for one in had if one not in pulse.filled]:
        message = f"The site's warehouse seems to be reloading: {', '.join(emptied)} had rows, and now has none."
        return Incomplete(
            "failed", "reloading", message, "Ask again later with `fed resume`, or tell the site's staff."
        )
    return None
