"""Why a site gave no answer, in words for the researcher."""

from specs.protocol.messages import Status
from specs.support.terminal import plain

_LONGEST_TEXT = 2000


class SiteFailure(Exception):
    """One site's failure to answer, which leaves the other sites alone. The message ends with the next step."""

    def __init__(self, status: Status, message: str) -> None:
        super().__init__(message)
        self.status: Status = status
        self.message = shown(message)


def unusable(reason: object) -> SiteFailure:
    return SiteFailure(
        "failed", f"Its reply was not used: {reason}. Check with the site's staff that both ends are up to date."
    )


def shown(text: str) -> str:
    """A site's own words, as one line of bounded length."""
    return plain(text[:_LONGEST_TEXT]).strip() + ("…" if len(text) > _LONGEST_TEXT else "")
