"""`fed schedule`: studies that run again by the calendar."""

import typer

from fedcli.cli.schedule import add, history, install, manage, run

app = typer.Typer(
    no_args_is_help=True,
    help="""Run a study by the calendar, follow its trend and be told of changes.

    \b
    Examples:
      fed schedule add gout "How many patients have gout?" --cron "0 6 * * 1"
      fed schedule install
      fed schedule history gout
    """,
)
for command in (add.add, run.run, history.history):
    app.command()(command)
app.command("list")(manage.list_schedules)
for of_upkeep in (manage.pause, manage.resume, manage.remove, install.install, run.serve):
    app.command()(of_upkeep)
