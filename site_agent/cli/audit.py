"""`site-agent audit`: list, export and verify the audit log."""

import base64
import csv
import datetime
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from site_agent.cli.options import FolderOrHere
from site_agent.cli.words import cost_in_words, numbers_in_words
from specs.errors import FedError, InvalidInput
from specs.support.terminal import csv_cell, plain, remark

_COLUMNS = (
    "time", "event", "requester", "study_id", "by", "note", "bytes", "spec", "policy", "released", "arguments",
    "patients", "sha256", "cost",
)  # fmt: skip


def audit(
    folder: FolderOrHere = Path(),
    requester: Annotated[str | None, typer.Option(metavar="NAME", help="Only this requester's lines.")] = None,
    study: Annotated[str | None, typer.Option(metavar="ID", help="Only this study's lines.")] = None,
    event: Annotated[str | None, typer.Option(metavar="KIND", help="Such as released, or login_failed.")] = None,
    since: Annotated[datetime.datetime | None, typer.Option(metavar="DATE", help="From then on, in UTC.")] = None,
    output: Annotated[
        Literal["table", "cells", "jsonl", "csv"],
        typer.Option("--format", help="cells adds every number that left. jsonl gives the lines as they are stored."),
    ] = "table",
    verify: Annotated[bool, typer.Option("--verify", help="Check the whole chain, and print its head.")] = False,
    head: Annotated[
        str | None, typer.Option(metavar="HASH", help="Verify, and check that an earlier head is still there.")
    ] = None,
) -> None:
    """List, export or verify the record of every decision and every release.

    \b
    Examples:
      site-agent audit north --event released --since 2026-01-01
      site-agent audit north --requester ann@example.org --format cells
      site-agent audit north --format csv > audit.csv
      site-agent audit north --verify
    """
    from site_agent.config import CONFIG_FILE
    from site_agent.steward.audit import AUDIT_FILE

    if not any((folder / name).exists() for name in (CONFIG_FILE, AUDIT_FILE)):
        raise InvalidInput(f"{folder} has neither {CONFIG_FILE} nor {AUDIT_FILE}.", "Give the site's folder.")
    if verify or head is not None:
        _verify(folder, head)
        return
    wanted = {"requester": requester, "study_id": study, "event": event}
    lines = _matching(folder, {key: value for key, value in wanted.items() if value}, since)
    if output == "jsonl":
        sys.stdout.buffer.writelines(line for line, _ in lines)
    elif output == "csv":
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(_COLUMNS)
        rows = (entry | {"note": _note(entry), "cost": _cost(entry).get("amount")} for _, entry in lines)
        writer.writerows([csv_cell(row.get(key)) for key in _COLUMNS] for row in rows)
    else:
        for _, entry in lines:
            who = "  ".join(str(entry[key]) for key in ("requester", "study_id") if entry.get(key))
            by = f"by {entry['by']}  " if entry.get("by") else ""
            print(plain(f"{entry.get('time')!s:.19}Z  {entry.get('event')!s:<13}  {who}  {by}{_note(entry)}").rstrip())
            if output == "cells" and "released" in entry:
                print(*(f"    {plain(line)}" for line in _released(entry)), sep="\n")


def _released(entry: dict[str, Any]) -> list[str]:
    try:
        return numbers_in_words(base64.b64decode(entry["released"]))
    except (FedError, ValueError, TypeError):
        return ["Its cells cannot be read. Check the log with --verify."]


def _verify(folder: Path, head: str | None) -> None:
    from site_agent.steward.audit import AUDIT_FILE, verify

    if head is not None and not re.fullmatch("[0-9a-fA-F]{64}", head):
        raise InvalidInput("--head takes 64 hexadecimal digits.", "Give the head that an earlier --verify printed.")
    verdict = verify(folder, head and head.lower())
    if verdict.fault:
        raise FedError(f"{folder / AUDIT_FILE}: {verdict.fault}.", "Keep it as it is, and compare it with a backup.")
    torn = f" {verdict.torn} were cut short as they were written, and released nothing." if verdict.torn else ""
    print(f"The chain of {verdict.lines:,} lines is intact.{torn}")
    if verdict.head:
        print(f"Head: {verdict.head}")
    remark(
        "Lines cut from the end, or a log written anew, do not show in the chain. "
        "Keep the head elsewhere, and check it later with --head."
    )


def _matching(
    folder: Path, wanted: dict[str, str], since: datetime.datetime | None
) -> Iterator[tuple[bytes, dict[str, Any]]]:
    from site_agent.steward.audit import read_lines

    found, start = False, since.isoformat() if since else ""
    for number, line, entry in read_lines(folder):
        if not entry:
            remark(f"Line {number} cannot be read. Check the log with --verify.")
        elif wanted.items() <= entry.items() and str(entry.get("time")) >= start:
            found = True
            yield line, entry
    if not found:
        remark("No line matches." if wanted or since else "The log is empty.")


def _cost(entry: dict[str, Any]) -> dict[str, Any]:
    """What a release took from an allowance. A check only names a price."""
    match entry:
        case {"event": "released", "reply": {"cost": {"amount": float() | int()} as cost}}:
            return dict(cost)
    return {}


def _note(entry: dict[str, Any]) -> str:
    because = f": {entry['reason']}" if entry.get("reason") else ""
    match entry:
        case {"bytes": int(size)}:
            return f"{size:,} bytes" + (f" of draws, {cost_in_words(cost)}" if (cost := _cost(entry)) else "")
        case {"account": {"spent": float(spent) | int(spent)}}:
            return f"with {spent:.3f} spent{because}"
        case {"schedule": str(name), "covered_by": int(number)}:
            return f"under approval {number} of the schedule {name}"
        case {"schedule": str(name), "cover": int(number)}:
            until = f", until {entry['until']}" if entry.get("until") else ""
            return f"approval {number} of the schedule {name}{until}{because}"
        case {"tool": str(tool), "outcome": str(outcome)}:
            return f"{tool}: {outcome}"
        case {"accepted": [_, *_] as subjects}:
            return f"accepted that {'; '.join(map(str, subjects))}"
        case {"reason": str(note)} | {"reply": {"error": {"message": str(note)}}} | {"spec": {"title": str(note)}}:
            return note
    return ""
