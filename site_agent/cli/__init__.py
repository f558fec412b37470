"""The `site-agent` command. Each subcommand imports what it needs when it runs."""

import typer

from site_agent.cli import token
from site_agent.cli.demo import demo
from site_agent.cli.explain import explain
from site_agent.cli.init import init
from site_agent.cli.serve import serve
from site_agent.cli.synth import synth
from specs.console import run

app = typer.Typer(
    name="site-agent",
    help="Answer researchers' studies from this hospital's OMOP data, with aggregates only.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (init, serve, explain, synth, demo):
    app.command()(command)
app.add_typer(token.app, name="token")


def main() -> None:
    run(app)
