import json
import os
import shutil
import subprocess
import sys

import pytest

from site_agent.operation.doctor import examine
from site_agent.steward.audit import AUDIT_FILE, AuditLog
from tests.commands import command
from tests.site_agent.operation.exports import PERIOD, diagnoses, export, site_in
from tests.site_agent.warehouse.sources import write
from tests.steward import configure


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    return site_in(tmp_path_factory.mktemp("doctor"))


@pytest.fixture
def site(sound, tmp_path):
    return shutil.copytree(sound, tmp_path / "north")


def failures(site):
    failed = [check for check in examine(site, quick=True) if check.level == "failure"]
    assert all(check.mend for check in failed)
    return {check.subject for check in failed}


def test_a_sound_site_passes(sound):
    done = command("site-agent", "doctor", "--format", "json", cwd=sound)
    assert (done.returncode, json.loads(done.stdout)["healthy"]) == (0, True)


def test_unusable_periods_are_reported_by_init_and_doctor(tmp_path):
    periods = "0,2010-01-01,\n1,2010-01-01,\n2,2012-01-01,2011-01-01\n1,2001-01-01,2002-01-01\n"
    export(tmp_path / "cdm", observation_period=PERIOD + periods)
    made = command("site-agent", "init", tmp_path / "north", "--name", "north", "--cdm", tmp_path / "cdm")
    for told in (" ".join(made.stderr.split()), " ".join(check.finding for check in examine(tmp_path / "north", True))):
        assert "no end, or one after the data end (2): it ends with the data, on 2024-03-01" in told
        assert "or lies outside their life or the data (1): no study counts that period" in told
        assert "usable observation period (28 of 30)" in told


def test_a_site_where_nobody_is_observed_fails(tmp_path):
    site = site_in(tmp_path, observation_period=PERIOD + "1,2010-01-01,2009-01-01\n")
    assert failures(site) == {"data"}
    assert command("site-agent", "doctor", site, "--quick").returncode == 1


def test_implausible_dates_are_counted(tmp_path):
    (early,) = diagnoses(3, "1900-01-01").values()
    site = site_in(tmp_path, condition_occurrence=early, death="person_id,death_date\n9,1950-01-01\n")
    told = " ".join(check.finding for check in examine(site, quick=True))
    assert "condition_occurrence dated with a placeholder or in the future (3)" in told
    assert "before birth or in the future (1): that date is passed over" in told
    assert "No death has a possible date" in told


def test_a_store_that_others_can_read_fails(site):
    site.chmod(0o755)
    (site / "store.duckdb").chmod(0o644)
    assert failures(site) == {"permissions"}


@pytest.mark.skipif(os.name != "posix" or os.geteuid(), reason="only root can give a file away")
@pytest.mark.parametrize("verb", ["status", "doctor", "refresh"])
def test_root_leaves_no_file_in_another_users_site(site, verb):
    before = set(site.iterdir())
    os.chown(site / "store.duckdb", 54321, -1)
    done = command("site-agent", verb, site)
    assert (done.returncode, set(site.iterdir())) == (2, before)
    assert "belongs to 54321" in done.stderr


def test_a_sampler_that_adds_nothing_or_does_not_load_fails(site, monkeypatch):
    configure(site, policy={})
    assert "OpenDP loads" in " ".join(check.finding for check in examine(site, quick=True))
    monkeypatch.setattr("site_agent.privacy.sampler.gaussian", lambda sd: list)
    assert failures(site) == {"noise"}
    monkeypatch.undo()
    monkeypatch.setitem(sys.modules, "opendp", None)
    assert failures(site) == {"noise"}


def test_an_edited_audit_log_fails(site):
    for requester in ("ann", "bob"):
        AuditLog(site).write("study", requester=requester)
    write(site, {AUDIT_FILE: (site / AUDIT_FILE).read_text().replace("ann", "eve")})
    assert failures(site) == {"audit chain"}


@pytest.mark.parametrize(("file", "subject"), [("store.duckdb", "store"), ("site.toml", "settings")])
def test_a_damaged_file_is_a_finding(site, file, subject):
    write(site, {file: "damaged"})
    assert subject in failures(site)


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_accepts_the_unit(tmp_path):
    unit = command("site-agent", "unit").stdout.replace("/opt/fed/bin/site-agent", sys.executable)
    write(tmp_path, {"site-agent.service": unit})
    done = subprocess.run(["systemd-analyze", "verify", tmp_path / "site-agent.service"], capture_output=True)
    assert done.returncode == 0
    assert b"site-agent.service" not in done.stderr
