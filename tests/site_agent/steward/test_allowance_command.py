"""What the steward sees of the noisy lane, and can change."""

import csv
import io
import tomllib

import pytest

from site_agent.cli.words import best_guess
from site_agent.privacy.allowance import Allowances
from site_agent.server.tokens import add_token
from site_agent.steward.audit import AUDIT_FILE, read_lines
from tests.commands import command
from tests.network import count_of
from tests.site_agent.operation.exports import export
from tests.steward import configure


def spend(folder, requester, cost, lists=0, then_stop=False):
    allowances = Allowances(folder)
    with allowances.transaction():
        allowances.reserve(requester, "paid", cost)
        allowances.charge(requester, "paid", cost, lists)
    if then_stop:
        allowances.suspend(requester, "stopped")


def allowance(folder, *options):
    return command("site-agent", "allowance", folder, *options)


@pytest.mark.parametrize(("spent", "told"), [(0, "50%"), (1, "76%"), (2, "84%"), (5, "94%"), (20, "nearly every")])
def test_what_spending_means(spent, told):
    assert told in best_guess(spent)


def test_spending_is_shown_and_a_renewal_does_not_forget_it(west):
    add_token(west, "cy")
    configure(west, requesters={"cy": {"trusted": True}})
    spend(west, "ann", 1, lists=3)
    assert "0.000 is left of 1.\n  Spent: 1.000. Studies: 1. Lists: 3 of 100." in allowance(west).stdout
    assert "1.000 is left" in allowance(west, "--renew", "ann", "--by", "sam", "--reason", "New protocol").stdout
    spend(west, "ann", 1)
    spend(west, "bo", 3)
    ann, rest = allowance(west).stdout.split("\nbo\n")
    assert "ever spent, 2.000" in ann and "84%" in ann
    assert "cy\n  Trusted" in rest and "total is 5.000" in rest and "94%" in rest
    assert (
        "allowance_renewed  ann  by sam  with 1.000 spent: New protocol" in command("site-agent", "audit", west).stdout
    )


def test_a_suspension_is_shown_and_lifted_without_a_renewal(west, send):
    spend(west, "(local)", 0.5, then_stop=True)
    assert send(count_of(), "barred", precision="noisy")["error"]["code"] == "suspended"
    assert "Suspended, since study stopped" in allowance(west).stdout
    assert "a study stopped: (local)" in " ".join(command("site-agent", "status", west).stdout.split())
    assert "0.500 is left" in allowance(west, "--lift", "(local)").stdout
    assert [(one["event"], one["study_id"]) for _, _, one in read_lines(west)][-1] == ("suspension_lifted", "stopped")
    assert send(count_of(), "free", precision="noisy")["status"] == "ok"
    assert "is not suspended" in allowance(west, "--lift", "(local)").stderr


@pytest.mark.parametrize("option", ["--renew", "--lift"])
def test_nothing_changes_for_a_stranger_or_without_its_audit_line(west, option):
    spend(west, "ann", 0.5, then_stop=True)
    before, done = Allowances(west).accounts(), allowance(west, option, "anne")
    assert (done.returncode, done.stderr) == (2, "Error: This site has no requester 'anne'.\nIts requesters are ann.\n")
    (west / AUDIT_FILE).mkdir()
    assert allowance(west, option, "ann").returncode == 1
    assert Allowances(west).accounts() == before


def test_the_audit_log_shows_draws_and_costs(west, send):
    cost = send(count_of(), "first", precision="noisy")["cost"]["amount"]
    send(count_of(), "repeat", precision="noisy")
    shown = command("site-agent", "audit", west, "--event", "released", "--format", "cells").stdout
    assert f"of draws, cost {cost:.3g}" in shown and "a repeat, at no cost" in shown
    assert "persons, with noise of SD 5.0" in shown
    rows = csv.DictReader(io.StringIO(command("site-agent", "audit", west, "--format", "csv").stdout))
    assert sum(float(row["cost"] or 0) for row in rows) == Allowances(west).account("(local)").spent == cost


def test_init_and_policy_read_the_lane_back(west, tmp_path):
    site = tmp_path / "north"
    made = command("site-agent", "init", site, "--name", "north", "--cdm", export(tmp_path / "cdm"), "--trusted")
    assert tomllib.loads((site / "site.toml").read_text())["access"]["trusted"] is True
    assert "Trusted: no noise" in " ".join(made.stderr.split())
    configure(west, requesters={"(local)": {"allowance": 2}})
    everyone, local = command("site-agent", "policy", west).stdout.split("For (local)")
    assert "Counts leave with noise" in everyone and "76%" in everyone and "84%" in local
