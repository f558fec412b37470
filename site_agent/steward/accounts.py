"""The steward's changes to a requester's account. Each is in the audit log before it has any effect."""

from site_agent.privacy.allowance import Account, Allowances
from site_agent.steward.audit import AuditLog
from site_agent.version import VERSION
from specs.errors import InvalidInput


def renew(allowances: Allowances, requester: str, steward: str, reason: str | None = None) -> None:
    with allowances.transaction():
        _audit("allowance_renewed", allowances, allowances.account(requester), steward, reason)
        allowances.renew(requester)


def lift_suspension(allowances: Allowances, requester: str, steward: str, reason: str | None = None) -> None:
    with allowances.transaction():
        if not (account := allowances.account(requester)).suspended_by:
            raise InvalidInput(f"{requester} is not suspended.", "To give them their allowance again, use --renew.")
        _audit("suspension_lifted", allowances, account, steward, reason)
        allowances.reinstate(requester)


def _audit(event: str, allowances: Allowances, account: Account, steward: str, reason: str | None) -> None:
    """The line holds the account as it was, and is filed under the study that suspended it, if one did."""
    facts = {"requester": account.requester, "study_id": account.suspended_by, "by": steward, "reason": reason}
    AuditLog(allowances.path.parent).write(event, **facts, account=vars(account), agent_version=VERSION)
