"""Who may ask this site over HTTP. Each change is audited."""

from pathlib import Path

from site_agent.owner import refuse_other_user
from site_agent.steward.audit import AuditLog
from specs.errors import InvalidInput
from specs.protocol.wire.tokens import Grant, Tokens
from specs.support.files import unwritable

TOKENS_FILE = "tokens.json"


def tokens_of(folder: Path) -> Tokens:
    return Tokens(folder / TOKENS_FILE)


def add_token(folder: Path, requester: str, days: float = 365) -> str:
    """If it cannot be audited, nobody learns the token."""
    refuse_other_user(folder)
    token, grant = tokens_of(folder).add(requester, days)
    _audit(folder, "token_added", grant)
    return token


def revoke_tokens(folder: Path, requester_or_id: str) -> list[Grant]:
    refuse_other_user(folder)
    if not (ended := tokens_of(folder).revoke(requester_or_id)):
        raise InvalidInput("No valid token has that requester or id.", "See: site-agent token list DIR")
    for grant in ended:
        _audit(folder, "token_revoked", grant)
    return ended


def _audit(folder: Path, event: str, grant: Grant) -> None:
    audit = AuditLog(folder)
    try:
        audit.write(event, requester=grant.holder, token_id=grant.id, expires=grant.expires.isoformat())
    except OSError as error:
        raise unwritable(audit.path, error) from None
