"""`fed schedule list`, `pause`, `resume` and `remove`."""

import shlex

from fedcli.cli.options import ScheduleName, TableOrJson
from specs.support.terminal import print_json, remark


def list_schedules(output: TableOrJson = "table") -> None:
    """List the schedules, with their last and next runs.

    \b
    Example:
      fed schedule list
    """
    from fedcli.schedules import book, history, outbox
    from fedcli.schedules.timing import local

    data, entries = [], {}
    for schedule in map(book.load, book.names()):
        last = next(iter(history.entries(schedule.name, 1)), None)
        unsent = len(outbox.waiting(schedule.name))
        data.append(
            {
                key: getattr(schedule, key)
                for key in ("name", "cron", "zone", "question", "spec", "sites_file", "precise")
            }
            | {"paused": not schedule.due, "next_run": schedule.due and schedule.due.isoformat()}
            | {"runs": last.number if last else 0, "last_run": last and last.run_id, "unsent_alerts": unsent}
        )
        when = f"next {local(schedule.due, schedule.zone)}" if schedule.due else "paused"
        entries[schedule.name] = lines = [schedule.title, f"{schedule.cron} in {schedule.zone}; {when}"]
        if last:
            answered = f"{len(last.answered)} of {len(last.statuses)} sites answered" if last.asked else "unfinished"
            lines.append(f"Run {last.number:,} on {local(last.started, schedule.zone)}: {answered}")
        lines += [f"Not yet approved at: {', '.join(schedule.waiting)}"] * bool(
            schedule.waiting and not schedule.precise
        )
        lines += [f"Alerts not yet sent: {unsent:,}"] * bool(unsent)
    if output == "json":
        print_json({"format_version": 1, "schedules": data})
    elif entries:
        from fedcli.report.blocks import Glossary, Section
        from fedcli.report.terminal import draw

        draw([Section("", [Glossary(entries)])])
    else:
        remark("There is no schedule yet. `fed schedule add` makes one.")


def pause(name: ScheduleName) -> None:
    """Stop a schedule from running by itself.

    \b
    Example:
      fed schedule pause weekly
    """
    from fedcli.runs.database import transaction
    from fedcli.schedules import book

    name = book.load(name).name
    with book.lock(name), transaction(write=True) as database:
        book.set_due(database, name, None)
    remark(f"'{name}' is paused, until `fed schedule resume {shlex.quote(name)}`.")


def resume(name: ScheduleName) -> None:
    """Let a paused schedule run again, from its next time.

    \b
    Example:
      fed schedule resume weekly
    """
    from fedcli.runs.database import transaction
    from fedcli.schedules import book
    from fedcli.schedules.timing import local, next_due, system_clock

    with book.lock(book.load(name).name):
        schedule = book.load(name)
        due = schedule.due or next_due(schedule.cron, schedule.zone, system_clock())
        with transaction(write=True) as database:
            book.set_due(database, schedule.name, due)
    remark(f"'{schedule.name}' next runs at {local(due, schedule.zone)} {schedule.zone}.")


def remove(name: ScheduleName) -> None:
    """Remove a schedule and its trend. Its runs stay in `fed runs`.

    \b
    Example:
      fed schedule remove weekly
    """
    from fedcli.schedules import book

    unsent = book.remove(name)
    dropped = f" Unsent alerts dropped: {unsent:,}." if unsent else ""
    remark(f"'{name}' is removed. Its runs stay in `fed runs`.{dropped}")
