"""`site-agent allowance`: what each requester has spent on answers with noise, and its renewal."""

import getpass
import math
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from site_agent.cli.options import By, FolderOrHere
from site_agent.cli.words import best_guess
from specs.errors import InvalidInput
from specs.support.listing import some
from specs.support.terminal import print_fitted, remark

if TYPE_CHECKING:
    from site_agent.config import Access
    from site_agent.privacy.allowance import Account, Allowances


def allowance(
    folder: FolderOrHere = Path(),
    renew: Annotated[
        str | None,
        typer.Option(metavar="REQUESTER", help="Give them their whole allowance again, and lift a suspension."),
    ] = None,
    lift: Annotated[
        str | None, typer.Option(metavar="REQUESTER", help="Lift their suspension. What they have spent stays spent.")
    ] = None,
    reason: Annotated[str | None, typer.Option(metavar="TEXT", help="For the audit log.")] = None,
    by: By = None,
) -> None:
    """Show what each requester has spent on answers with noise. Renew an allowance, or lift a suspension.

    \b
    Examples:
      site-agent allowance north
      site-agent allowance north --renew ann@example.org --reason "New protocol"
      site-agent allowance north --lift ann@example.org
    """
    from site_agent.config import load_config
    from site_agent.owner import refuse_other_user
    from site_agent.privacy.allowance import Allowances
    from site_agent.server.tokens import tokens_of
    from site_agent.steward import accounts

    refuse_other_user(folder)
    if renew is not None and lift is not None:
        raise InvalidInput(
            "--renew and --lift cannot be used together.", "Choose one: --renew also lifts a suspension."
        )
    if reason is not None and renew is None and lift is None:
        raise InvalidInput("--reason belongs to a change.", "Add --renew REQUESTER or --lift REQUESTER.")
    config, allowances = load_config(folder), Allowances(folder)
    holders = {grant.holder for grant in tokens_of(folder).grants() if grant.state == "valid"}
    known = sorted(holders | config.requesters.keys() | {one.requester for one in allowances.accounts()})
    if (changed := lift if renew is None else renew) is not None:
        if changed not in known:
            choices = f"Its requesters are {some(known, 20)}." if known else "It has none yet: see site-agent invite."
            raise InvalidInput(f"This site has no requester '{changed[:80]}'.", choices)
        change = accounts.lift_suspension if renew is None else accounts.renew
        change(allowances, changed, by or getpass.getuser(), reason)
        remark("The suspension is lifted." if renew is None else "Renewed.")
    elif config.policy.public_data:
        remark("The data are marked as public, so exact counts leave, and no allowance is spent.")
    elif not known:
        remark("The site has no requester yet: see site-agent invite.")
    for name in known if changed is None else [changed]:
        print_fitted(name, sys.stdout)
        for line in _spending(allowances.account(name), config.access_of(name), allowances):
            print_fitted(f"  {line}", sys.stdout)
    if ever := sum(one.ever for one in allowances.accounts()):
        print()
        print_fitted(
            f"The site's total is {ever:.3f}. If all requesters pooled their answers, {_meaning(ever)}", sys.stdout
        )
        print_fitted(
            "That leaves out answers without noise: those that you approved, and trusted requesters'.", sys.stdout
        )


def _spending(account: "Account", access: "Access", allowances: "Allowances") -> Iterator[str]:
    from site_agent.privacy.allowance import LISTS
    from site_agent.steward.covers import utc_day

    if access.trusted:
        yield "Trusted: gets rounded counts without noise, and spends nothing. No guarantee holds for those."
    else:
        reserved = allowances.reserved(account.requester)
        left = max(account.left(access.allowance, reserved) - 0.000499, 0)  # shown rounded down, as at the hub
        running = f" Running studies have set {reserved:.3f} aside." if reserved else ""
        is_limited = math.isfinite(access.allowance)
        yield (
            f"{left:.3f} is left of {access.allowance:g}." if is_limited else "The allowance is unlimited."
        ) + running
        since = f" since it was renewed on {utc_day(account.renewed)}" if account.renewed else ""
        most = f" of {math.floor(LISTS * access.allowance):,}" if is_limited else ""
        yield f"Spent{since}: {account.spent:.3f}. Studies: {account.studies:,}. Lists: {account.lists:,}{most}."
    if account.ever:
        yield f"On all that they have ever spent, {account.ever:.3f}, {_meaning(account.ever)}"
    if account.suspended_by:
        place, name = shlex.quote(str(allowances.path.parent)), shlex.quote(account.requester)
        yield f"Suspended, since study {account.suspended_by} stopped while it ran, which can turn on one patient."
        yield f"Read it: site-agent audit {place} --study {account.suspended_by} --format jsonl"
        yield f"Lift it: site-agent allowance {place} --lift {name}"


def _meaning(spent: float) -> str:
    return f"an even-odds guess about one patient would be right {best_guess(spent)}."
