"""`fed schedule list`, `pause`, `resume` and `remove`."""

import sys
from typing import Annotated, Literal

import typer

from fedcli.cli.options import ScheduleName
from specs.console import plain


def list_schedules(
    output: Annotated[Literal["table", "json"], typer.Option("--format", help="How to print the list.")] = "table",
) -> None:
    """List the schedules, with their last and next runs."""
    import json

    from fedcli.schedules import book, history, outbox
    from fedcli.schedules.timing import local

    data, entries = [], {}
    for schedule in map(book.load, book.names()):
        last = next(iter(history.entries(schedule.name, 1)), None)
        unsent = len(outbox.waiting(schedule.name))
        data.append(
            {key: getattr(schedule, key) for key in ("name", "cron", "zone", "question", "spec", "sites_file")}
            | {"paused": not schedule.due, "next_run": schedule.due and schedule.due.isoformat()}
            | {"runs": last.number if last else 0, "last_run": last and last.run_id, "unsent_alerts": unsent}
        )
        when = f"next {local(schedule.due, schedule.zone)}" if schedule.due else "paused"
        entries[schedule.name] = lines = [schedule.title, f"{schedule.cron} in {schedule.zone}; {when}"]
        if last:
            answered = f"{len(last.answered)} of {len(last.statuses)} sites answered" if last.asked else "unfinished"
            lines.append(f"Run {last.number:,} on {local(last.started, schedule.zone)}: {answered}")
        lines += [f"Alerts not yet sent: {unsent:,}"] * bool(unsent)
    if output == "json":
        print(json.dumps({"format_version": 1, "schedules": data}, indent=2))
    elif entries:
        from fedcli.report.blocks import Glossary, Section
        from fedcli.report.terminal import draw

        draw([Section("", [Glossary(entries)])])
    else:
        print("There is no schedule yet. `fed schedule add` makes one.", file=sys.stderr)


def pause(name: ScheduleName) -> None:
    """Stop a schedule from running by itself."""
    from fedcli.runs.database import transaction
    from fedcli.schedules import book

    name = book.load(name).name
    with book.lock(name), transaction(write=True) as database:
        book.set_due(database, name, None)
    print(f"'{name}' is paused, until `fed schedule resume`.", file=sys.stderr)


def resume(name: ScheduleName) -> None:
    """Let a paused schedule run again, from its next time."""
    from fedcli.runs.database import transaction
    from fedcli.schedules import book
    from fedcli.schedules.timing import local, next_due, system_clock

    with book.lock(book.load(name).name):
        schedule = book.load(name)
        due = schedule.due or next_due(schedule.cron, schedule.zone, system_clock())
        with transaction(write=True) as database:
            book.set_due(database, schedule.name, due)
    print(f"'{schedule.name}' next runs at {local(due, schedule.zone)} {schedule.zone}.", file=sys.stderr)


def remove(name: ScheduleName) -> None:
    """Remove a schedule and its trend. Its runs stay in `fed runs`."""
    from fedcli.schedules import book

    unsent = book.remove(name)
    dropped = f" Unsent alerts dropped: {unsent:,}." if unsent else ""
    print(plain(f"'{name}' is removed. Its runs stay in `fed runs`.{dropped}"), file=sys.stderr)
