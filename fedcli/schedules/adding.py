"""Plans a schedule's study once, from a spec, a file of criteria or a question."""

import os
import re
from dataclasses import replace
from datetime import date, datetime, timedelta
from pathlib import Path

from fedcli.analyses.feasibility import not_assessed
from fedcli.checked import Checked
from fedcli.planning import is_spec
from fedcli.runs.database import transaction
from fedcli.schedules import book, outbox
from fedcli.schedules.book import Alerting, Schedule
from fedcli.schedules.figures import has_total
from fedcli.schedules.timing import next_due
from fedcli.toolbox import Toolbox
from specs import resolve
from specs.errors import InvalidInput

_PATH = re.compile(r"\S*[/\\]\S*|\S+\.\w+|[/~.].*|.*\.(ya?ml|json|txt|md|csv)", re.IGNORECASE)
_CALENDAR = re.compile(r"(?<!the )\b(last|this)\s+(year|quarter|month|week)\b", re.IGNORECASE)


def add(
    name: str,
    asked: str,
    toolbox: Toolbox,
    cron: str,
    zone: str,
    alerting: Alerting,
    now: datetime,
    replacing: bool = False,
    strict: bool = False,
) -> tuple[Schedule, Checked]:
    """The schedule as it was saved, and its study as it would travel today."""
    book.check_name(name)
    due = next_due(cron, zone, now)
    alerting.check()
    _earlier(name, replacing)
    checked, question, choices = _planned(asked, toolbox, strict)
    toolbox.site_names()  # so that a bad sites file is found now
    if alerting.target and not has_total(checked.study):
        raise InvalidInput("--target needs a count, and this study has none.", "Leave it out, or ask 'How many …?'")
    spec = checked.unresolved.as_data()
    name = earlier.name if (earlier := book.find(name)) else name
    with book.lock(name):
        if (earlier := _earlier(name, replacing)) and earlier.spec | {"title": ""} != spec | {"title": ""}:
            raise InvalidInput(
                f"'{name}' has another study, and a trend must not mix two.", "Choose a new name, or remove it first."
            )
        alerting = book.without_secrets(name, alerting)
        schedule = Schedule(name, cron, zone, spec, toolbox.sites_file, question, choices, alerting, due)
        schedule = replace(schedule, precise=toolbox.precision == "precise", waiting=earlier.waiting if earlier else {})
        if earlier and (not earlier.due or earlier.due <= now):  # it stays paused, or still catches up
            schedule = replace(schedule, due=earlier.due)
        with transaction(write=True) as database:
            book.save(database, schedule)
            outbox.readdress(database, schedule)
    return schedule, checked


def dates_move(checked: Checked, today: date) -> bool:
    return checked.study != resolve(checked.unresolved, today + timedelta(days=1))


def _earlier(name: str, replacing: bool) -> Schedule | None:
    if (earlier := book.find(name)) and not replacing:
        raise InvalidInput(
            f"There is already a schedule '{earlier.name}'.",
            "Choose another name, or add --replace to change its times, sites or alerts.",
        )
    return earlier


def _planned(asked: str, toolbox: Toolbox, strict: bool) -> tuple[Checked, str | None, list[str]]:
    path = Path(asked)
    if not os.path.isfile(path):  # noqa: PTH113 - Path's raises if a question is too long for a file's name
        if _PATH.fullmatch(asked.strip()):
            raise InvalidInput(f"There is no file {asked[:200]}.", "Check its path. A question goes in quotes.")
        _check_calendar(asked)
        plan = toolbox.plan(asked)
        if plan.sites:
            mend = "Leave that out of the question, and give --sites a file with only the sites that you want."
            raise InvalidInput(f"{plan.sites.words} A schedule asks every site in its sites file.", mend)
    elif is_spec(path) and not (not_assessed((checked := toolbox.checked(path)).study) and strict):
        return checked, None, checked.with_provenance()
    else:
        plan = toolbox.plan_feasibility(path, strict=strict)
        _check_calendar("; ".join(line.name or "" for line in plan.study.cohort.where))
    return plan.checked, plan.question, plan.choices


def _check_calendar(text: str) -> None:
    if found := _CALENDAR.search(text):
        raise InvalidInput(
            f"'{found[0]}' is read as fixed dates, which would not move with the runs.",
            f"Write 'in the past {found[2].lower()}', or give the dates.",
        )
