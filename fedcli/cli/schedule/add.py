"""`fed schedule add`."""

import shlex
from typing import Annotated

import typer

from fedcli.cli.options import Demo, Enrolling, ModelName, Precise, ScheduleName, SitesFile, Strict
from specs.errors import InvalidInput
from specs.support.terminal import remark


def add(
    name: ScheduleName,
    asked: Annotated[
        str, typer.Argument(metavar="SPEC_OR_QUESTION", help="A spec, a text file of trial criteria, or a question.")
    ],
    cron: Annotated[
        str, typer.Option(metavar="LINE", help='@daily, @weekly, or five fields: "0 6 * * 1" is 06:00 on Mondays.')
    ],
    sites: SitesFile = None,
    demo: Demo = False,
    timezone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="Such as Europe/London. By default this machine's.")
    ] = None,
    model: ModelName = None,
    precise: Precise = False,
    webhook: Annotated[
        str | None, typer.Option(metavar="URL", help="Post alerts here, as Slack takes them. Or env:NAME, file:PATH.")
    ] = None,
    email: Annotated[list[str] | None, typer.Option(metavar="ADDRESS", help="Mail alerts here. Repeatable.")] = None,
    smtp: Annotated[
        str | None, typer.Option(metavar="URL", help="The mail server: smtp://[USER@]HOST[:PORT], or smtps://.")
    ] = None,
    smtp_password: Annotated[
        str | None, typer.Option(metavar="PLACE", help="Where its password is: env:NAME or file:PATH.")
    ] = None,
    sender: Annotated[
        str | None, typer.Option("--from", metavar="ADDRESS", help="The sender. By default the first --email.")
    ] = None,
    target: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=10**9, help="Alert at this total, divided by any --enrolling.")
    ] = None,
    enrolling: Enrolling = None,
    min_change: Annotated[
        int, typer.Option(metavar="N", min=1, help="Alert when a site's count has surely moved this far.")
    ] = 1,
    replace: Annotated[
        bool, typer.Option("--replace", help="Change its times, sites, alerts or --precise, and keep its history.")
    ] = False,
    strict: Strict = False,
) -> None:
    """Plan a study once, and keep it to run at set times.

    \b
    Examples:
      fed schedule add weekly study.yaml --cron "0 6 * * 1" --demo
      fed schedule add trial criteria.txt --cron @weekly --demo \\
          --target 300 --enrolling 0.2 --webhook file:slack.url
    """
    if enrolling and not target:
        raise InvalidInput("--enrolling goes with --target.", "Add --target N, or leave it out.")

    from zoneinfo import ZoneInfo

    from fedcli.analyses.base import kinds_of
    from fedcli.analyses.common.counts import eligible_needed
    from fedcli.analyses.feasibility import not_assessed
    from fedcli.lints import lint
    from fedcli.report.blocks import Glossary, Paragraph, Section
    from fedcli.report.terminal import draw
    from fedcli.schedules import adding, costs
    from fedcli.schedules.book import Alerting
    from fedcli.schedules.timing import local, system_clock, zone_named
    from fedcli.toolbox import Toolbox
    from specs.language.readback import read_back
    from specs.language.structure import cohort_analysis

    zone, now = zone_named(timezone), system_clock()
    today = now.astimezone(ZoneInfo(zone)).date()
    needed = target and eligible_needed(target, enrolling or 1)
    alerting = Alerting(webhook, email or [], smtp, smtp_password, sender, needed, min_change)
    with Toolbox(sites, demo=demo, as_of=today, model=model, precise=precise) as toolbox:
        schedule, checked = adding.add(name, asked, toolbox, cron, zone, alerting, now, replace, strict)
        cost = costs.outlook(toolbox, checked, today)
    study, moving = checked.study, adding.dates_move(checked, today)
    facts = {
        "Cohort": [f"{number}. {step}" for number, step in enumerate(read_back(study).steps, 1)],
        "Dates": ["Relative dates move with each run." if moving else "No date in it moves with the runs."],
        "Next run": [f"{local(schedule.due, zone)} {zone}" if schedule.due else "It is paused."],
        "Cost": cost,
        "Alerts": [", ".join(alerting.recipients) or "Only printed: there is no --webhook or --email."],
    }
    if needed := needed or next((kind.target for kind in kinds_of(study) if kind.target), None):
        facts["Target"] = [f"A total of {needed:,}" + (" eligible patients" if cohort_analysis(study) else "")]
    if unassessed := not_assessed(study):
        facts["Not assessed"] = [one.words for one in unassessed]
    title = [Paragraph(schedule.title, "answer")] * (schedule.title != schedule.name)
    draw([Section(schedule.name, [*title, Glossary(facts)])])
    for note in [*schedule.choices, *lint(study)]:
        remark(f"Note: {note}")
    if cohort_analysis(study) and not moving:
        remark(
            "Warning: The screening date is fixed, so patients who become eligible later are never counted. "
            "Remove this schedule, write `date: today` in the spec, and add it again."
        )
    remark(f"`fed schedule run {shlex.quote(schedule.name)}` runs it now.")
    remark("It runs unattended after `fed schedule install`, or under `fed schedule serve`.")
