"""`site-agent policy` and `review`: the steward's rules, and the studies that wait for a decision."""

import datetime
import getpass
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from site_agent.cli.options import By, FolderOrHere
from site_agent.cli.words import lane_in_words
from specs.errors import InvalidInput
from specs.support.terminal import plain, print_fitted, remark

if TYPE_CHECKING:
    from site_agent.config import Access
    from site_agent.steward.review import Review
    from site_agent.warehouse.store import Store

_REVIEW = {
    "none": "Studies need no further review",
    "before_run": "All studies wait for approval",
    "before_run_and_release": "All studies wait for approval, and again before release",
}


def policy(folder: FolderOrHere = Path()) -> None:
    """Read back what each requester may ask. Exits 1 if a rule names an unknown requester or concept.

    \b
    Example:
      site-agent policy north
    """
    from site_agent.compile.vocabulary import names_of
    from site_agent.config import load_config
    from site_agent.server.auth import STDIO_REQUESTER
    from site_agent.server.tokens import tokens_of
    from site_agent.warehouse.store import Store

    config = load_config(folder)
    holders = {grant.holder for grant in tokens_of(folder).grants()}
    slips = [
        f"Nobody was given a token under the name {name!r}, so its rules bind nobody. Is it spelt as in the token?"
        for name in config.requesters
        if name not in holders | {STDIO_REQUESTER}
    ]
    others = ", ".join(sorted(holders - config.requesters.keys()))
    rules = {f"By default{f' ({others})' if others else ''}": config.access}
    rules |= {f"For {name}": config.access_of(name) for name in config.requesters}
    gate = config.policy
    print(f"Model fits {'leave' if gate.share_models or gate.public_data else 'do not leave'}.")
    print(f"Staff on this machine {'may' if gate.console or gate.public_data else 'may not'} see rows in the console.")
    told = config.notices.channels.recipients
    print(f"When a study waits, a notice goes to {', '.join(told)}." if told else "Nobody is told when a study waits.")
    with closing(Store.open(folder)) as store:
        for heading, access in rules.items():
            names = names_of(store, access.excluded_concepts)
            print(f"\n{plain(heading)}")
            for line in (*lane_in_words(gate, access), *_rules(store, access, names)):
                print_fitted(f"  {line}", sys.stdout)
            slips += [
                f"The vocabulary lacks the excluded concept {one}, so none of its descendants or codes is excluded."
                for one in access.excluded_concepts
                if one not in names
            ]
    for slip in dict.fromkeys(slips):
        remark(f"Warning: {slip}")
    raise typer.Exit(1 if slips else 0)


def _rules(store: "Store", access: "Access", names: dict[int, str]) -> Iterator[str]:
    from site_agent.compile.vocabulary import kin

    yield f"{_REVIEW[access.review]}, up to {access.daily_quota:,} a day."
    for what, allowed in (("Analyses", access.analyses), ("Tables", access.tables)):
        yield f"{what}: {'all' if allowed is None else ', '.join(allowed) or 'none'}."
    for one in access.excluded_concepts:
        more = len(kin(store, [one])) - 1
        yield f"Excluded: {one} {names.get(one, '(unknown)')}; its descendants and codes: {more:,}."


def review(
    folder: FolderOrHere = Path(),
    show: Annotated[int | None, typer.Option(metavar="N", help="Read study N, and what would leave.")] = None,
    approve: Annotated[int | None, typer.Option(metavar="N", help="Let study N run, or its result leave.")] = None,
    until: Annotated[
        datetime.datetime | None,
        typer.Option(
            metavar="DATE", formats=["%Y-%m-%d"], help="With --approve: also its schedule's runs to this day."
        ),
    ] = None,
    revoke: Annotated[int | None, typer.Option(metavar="N", help="End approval N of a schedule.")] = None,
    refuse: Annotated[int | None, typer.Option(metavar="N", help="Refuse study N, with --reason.")] = None,
    reason: Annotated[
        str | None, typer.Option(metavar="TEXT", help="For the audit log. The requester reads that of a refusal.")
    ] = None,
    by: By = None,
) -> None:
    """List the studies that wait, and approve or refuse them. At a terminal it asks about each.

    \b
    Examples:
      site-agent review north
      site-agent review north --show 7
      site-agent review north --approve 7
      site-agent review north --approve 7 --until 2030-12-31
      site-agent review north --refuse 7 --reason "Outside the protocol"
    """
    from site_agent.owner import refuse_other_user
    from site_agent.steward.review import Review

    refuse_other_user(folder)
    if sum(number is not None for number in (show, approve, refuse, revoke)) > 1:
        raise InvalidInput("--show, --approve, --refuse and --revoke cannot be used together.", "Choose one.")
    if reason is not None and approve is None and refuse is None and revoke is None:
        raise InvalidInput("--reason belongs to a decision.", "Add --approve N or --refuse N.")
    if until and approve is None:
        raise InvalidInput("--until belongs to an approval.", "Add --approve N, where N is a run of a schedule.")
    desk = Review(folder)
    if show is not None:
        _show(desk, show)
    elif revoke is not None:
        cover = desk.revoke(revoke, by or getpass.getuser(), reason)
        remark(f"Revoked. Later runs of “{cover.schedule}” from {cover.requester} wait for approval again.")
    elif approve is not None and until:
        _approve_schedule(desk, approve, until.date(), by, reason)
    elif approve is not None:
        _approve(desk, approve, by, reason)
    elif refuse is not None:
        _refuse(desk, refuse, by, reason or "")
    else:
        _list(desk, by)


def _list(desk: "Review", by: str | None) -> None:
    from site_agent.cli.dossier import summary

    jobs = desk.waiting()
    for job in jobs:
        print_fitted(summary(desk, job), sys.stdout)
    for cover in desk.covers():
        approval = f"{cover.number:>4}  approved until {cover.until}  by {cover.steward}  {cover.requester}"
        print_fitted(f"{approval}  [schedule {cover.schedule}]", sys.stdout)
    if not jobs:
        remark("No study waits.")
    elif not (sys.stdin.isatty() and sys.stdout.isatty()):
        remark("Add --show N to read one, then --approve N or --refuse N --reason TEXT.")
    else:
        for job in jobs:
            try:
                _ask(desk, job.number, by)
            except InvalidInput as error:
                remark(str(error))


def _ask(desk: "Review", number: int, by: str | None) -> None:
    print()
    _show(desk, number)
    while (choice := typer.prompt("\napprove, refuse or skip", "skip").lower()) not in ("approve", "refuse", "skip"):
        remark("Type one of the three words.")
    if choice == "approve":
        _approve(desk, number, by, None)
    elif choice == "refuse":
        _refuse(desk, number, by, typer.prompt("The reason, which the requester reads"))


def _show(desk: "Review", number: int) -> None:
    from site_agent.cli.dossier import dossier

    for line in dossier(desk, desk.find(number)):
        print_fitted(line, sys.stdout)


def _approve(desk: "Review", number: int, by: str | None, reason: str | None) -> None:
    from site_agent.config import load_config

    job = desk.approve(number, by or getpass.getuser(), reason)
    if job.state == "held_before_release":
        remark(f"Released. {job.requester} can now fetch it.")
    elif load_config(desk.folder).access_of(job.requester).review == "before_run_and_release":
        remark("Approved. When the agent has run it, its result waits here under a new number.")
    else:
        remark(f"Approved. When the agent has run it, {job.requester} can fetch it.")


def _approve_schedule(desk: "Review", number: int, until: datetime.date, by: str | None, reason: str | None) -> None:
    from site_agent.config import load_config

    cover, later = desk.approve_schedule(number, by or getpass.getuser(), until, reason)
    remark(
        f"Approved, with the later runs of “{cover.schedule}” from {cover.requester} until {until}: one a day, while "
        f"only its dates move on with the calendar. --revoke {number} ends that."
    )
    if later:
        remark(f"That covers these, which were waiting: {', '.join(str(job.number) for job in later)}.")
    if load_config(desk.folder).access_of(cover.requester).review == "before_run_and_release":
        remark("Each result still waits here for release.")


def _refuse(desk: "Review", number: int, by: str | None, reason: str) -> None:
    job = desk.refuse(number, by or getpass.getuser(), reason)
    remark(f"Refused. {job.requester} will see your reason.")
