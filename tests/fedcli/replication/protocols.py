"""A small protocol to change, and its plan from the library alone."""

from typer.testing import CliRunner

from fedcli.cli import app
from fedcli.replication.plan import plan_replication
from fedcli.replication.protocol import read_protocol
from fedcli.toolbox import Toolbox
from specs.support.yaml_text import write_yaml

STATED = {
    "version": 1,
    "title": "An example",
    "citation": "No real paper",
    "estimand": {"measure": "rate_ratio", "effect": "intention_to_treat"},
    "treatments": {"target": "warfarin", "comparator": "apixaban"},
    "time_zero": {"washout_days": 180},
    "outcomes": [{"outcome": "stroke", "published": {"estimate": 2, "ci_low": 1.6, "ci_high": 2.5}}],
    "follow_up": {"from_day": 1, "to_day": 365},
    "censoring": {},
    "competing_risks": {},
    "adjustment": {"method": "none"},
}


def published(estimate, low, high, **more):
    return [{"outcome": "stroke", "published": {"estimate": estimate, "ci_low": low, "ci_high": high} | more}]


def text(**changes):
    return write_yaml(STATED | changes)


def plan(**changes):
    with Toolbox(model="none") as toolbox:
        return plan_replication(read_protocol(text(**changes), "p.yaml"), toolbox)


def departures(found, topic):
    return " ".join(one.text for one in found.departures if one.topic == topic)


def replicate(*arguments):
    """The command, in this process."""
    done = CliRunner().invoke(app, ["replicate", *map(str, arguments)], env={"COLUMNS": "80"}, catch_exceptions=False)
    assert done.exit_code == 0, done.stderr
    return done
