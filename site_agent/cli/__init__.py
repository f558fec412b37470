"""The `site-agent` command. Each subcommand imports what it needs when it runs."""

from site_agent.cli import token
from site_agent.cli.allowance import allowance
from site_agent.cli.audit import audit
from site_agent.cli.catalogue import catalogue
from site_agent.cli.checks import doctor, status
from site_agent.cli.explain import explain
from site_agent.cli.importing import init, map_tables, refresh
from site_agent.cli.patients import cohort, console
from site_agent.cli.serve import serve, unit
from site_agent.cli.steward import policy, review
from site_agent.cli.synthetic import demo, synth
from specs.support.program import program, run

app = program(
    "site-agent",
    {
        "Start here": {"init": init, "doctor": doctor, "serve": serve, "invite": token.invite},
        "For the steward": {
            "policy": policy,
            "review": review,
            "allowance": allowance,
            "audit": audit,
            "catalogue": catalogue,
            "token": token.app,
        },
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
