"""The `site-agent` command. Each subcommand imports what it needs when it runs."""

from site_agent.cli import token
from site_agent.cli.audit import audit
from site_agent.cli.cohort import cohort
from site_agent.cli.console import console
from site_agent.cli.demo import demo
from site_agent.cli.doctor import doctor
from site_agent.cli.explain import explain
from site_agent.cli.init import init
from site_agent.cli.invite import invite
from site_agent.cli.map import map_tables
from site_agent.cli.policy import policy
from site_agent.cli.refresh import refresh
from site_agent.cli.review import review
from site_agent.cli.serve import serve
from site_agent.cli.status import status
from site_agent.cli.synth import synth
from site_agent.cli.unit import unit
from specs.support.program import program, run

app = program(
    "site-agent",
    {
        "Start here": {"init": init, "doctor": doctor, "serve": serve, "invite": invite},
        "For the steward": {"policy": policy, "review": review, "audit": audit, "token": token.app},
        "Upkeep": {"status": status, "refresh": refresh, "unit": unit, "map": map_tables},
        "For local analysts": {"explain": explain, "cohort": cohort, "console": console},
        "Synthetic data": {"synth": synth, "demo": demo},
    },
)


@app.callback()
def _site_agent() -> None:
    """Answer researchers' studies from this hospital's OMOP data, with aggregates only.

    \b
    Examples:
      site-agent init north --name north --cdm omop --vocabulary athena
      site-agent doctor north
      site-agent serve --help
    """


def main() -> None:
    run(app)
