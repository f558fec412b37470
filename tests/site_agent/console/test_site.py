"""The console within a site: its switch, notes, audit and commands, and its distance from the daemon."""

import csv
import json
import os
import pwd
import subprocess
import sys

import pytest

from site_agent.config import Policy
from site_agent.console.session import CALLS
from site_agent.steward.audit import read_lines, verify
from site_agent.study import Site
from specs.protocol.cells import from_arrow
from tests.commands import command
from tests.network import SITE_AGENT
from tests.tiny_site import study_of
from tests.ward_console import BIG, DIABETES, console, ward

NOTE = {"patient_id": "1", "encounter_id": "10", "note_type": "Progress note", "text": "Zürich\n" * 99, "author": "A"}


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def audited(site):
    return [entry for _, _, entry in read_lines(site) if entry["event"] == "console"]


@pytest.fixture(scope="module")
def writing(tmp_path_factory):
    site = ward(tmp_path_factory.mktemp("ward"), policy=Policy(console=True, min_cell=2))
    with console(site, "--allow-writes", env={"USER": "forged", "LOGNAME": "forged"}) as session:
        session.site = site
        yield session


def test_it_is_off_until_the_policy_allows_it(tmp_path, writing):
    site = ward(tmp_path, policy=Policy())
    (spec := tmp_path / "spec.yaml").write_text(DIABETES)
    for arguments in (["console", site], ["cohort", site, spec]):
        done = command("site-agent", *arguments, cwd=tmp_path)
        assert (done.returncode, done.stdout) == (1, "") and "console = true" in done.stderr
    assert not (tmp_path / "cohort.csv").exists()
    edit(writing.site / "site.toml", "console = true", "console = false")
    refused = writing.refusal("get_patient", patient_id=1)
    edit(writing.site / "site.toml", "console = false", "console = true")
    assert refused == "console_disabled"


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"patient_id": 999}, "patient_not_found"),
        ({"patient_id": 2}, "encounter_not_found"),
        ({"encounter_id": 9999}, "encounter_not_found"),
        ({"note_type": "gossip"}, "invalid_arguments"),
        ({"text": " \n"}, "invalid_arguments"),
        ({"text": "x" * 20_001}, "invalid_arguments"),
        ({"author": " "}, "invalid_arguments"),
        ({"author": "\x1b[2J"}, "invalid_arguments"),
    ],
)
def test_a_note_is_checked(writing, change, code):
    before = writing("get_notes", patient_id=1)
    assert writing.refusal("add_note", **NOTE | change) == code
    assert writing("get_notes", patient_id=1) == before


def test_a_note_survives_a_refresh_and_never_passes_to_another_patient(writing):
    site, source = writing.site, writing.site.parent / "cdm"
    files = {file: file.read_bytes() for file in (*source.iterdir(), site / "store.duckdb")}
    added = writing("add_note", **NOTE)
    assert {file: file.read_bytes() for file in files} == files
    assert (site / "notes.sqlite").stat().st_mode & 0o777 == 0o600
    newest = writing("get_notes", patient_id=1)["notes"][0]
    assert (newest["note_id"], newest["type"], newest["truncated"]) == (added["note_id"], "progress", True)

    def refreshed(old, new):
        edit(source / "person.csv", old, new)
        assert command("site-agent", "refresh", site).returncode == 0
        return writing("get_notes", patient_id=1, encounter_id=10)

    other = refreshed("MRN-001", "MRN-OTHER")
    assert [one["source"] for one in other["notes"]] == ["record"] and "renumbered" in other["warning"]
    assert refreshed("MRN-OTHER", "MRN-001")["notes"][0]["text"] == NOTE["text"]


def test_each_call_is_audited_under_the_account_and_nothing_passes_unaudited(writing):
    log, before = writing.site / "audit.jsonl", len(audited(writing.site))
    writing("search_patients", sex="male")
    writing("add_note", **NOTE)
    writing.sql("DROP TABLE person")
    lines = audited(writing.site)[before:]
    assert [(one["tool"], one["outcome"], one.get("patients")) for one in lines] == [
        ("search_patients", "ok", ["2", str(BIG)]),
        ("add_note", "ok", ["1"]),
        ("query_clinical_records", "not_read_only", None),
    ]
    assert {one["by"] for one in lines} == {pwd.getpwuid(os.geteuid()).pw_name}
    assert "rich" not in log.read_text() and not verify(writing.site).fault

    notes = writing("get_notes", patient_id=1)
    kept = log.rename(log.with_name("kept"))
    log.mkdir()
    refused = {writing.refusal("get_patient", patient_id=1), writing.refusal("add_note", **NOTE)}
    log.rmdir()
    kept.rename(log)
    assert refused == {"not_audited"} and writing("get_notes", patient_id=1) == notes


def answered(site, text, requester, study_id):
    opened = Site(site)
    answer = opened.answer(study_of(text).as_data(), requester, study_id)
    opened.close()
    return next(cell for cell in from_arrow(answer.release.arrow) if cell.quantity == "members")


def test_a_study_of_the_audit_log_is_listed_as_its_requester_saw_it(writing, tmp_path):
    site = writing.site
    with (site / "site.toml").open("a") as settings:
        settings.write("\n[requesters.bo]\nexcluded_concepts = [201]\n")
    for requester in ("ann", "bo"):
        answered(site, DIABETES.replace("concepts: diabetes}", "concepts: diabetes, optional: true}"), requester, "s1")
    assert writing.refusal("list_cohort", study_id="s1") == "ambiguous_study"
    assert "s1" in writing("list_cohort", study_id="s2")["error"]["suggestion"]
    assert writing("list_cohort", study_id="s1", requester="bo")["patient_count"] == 1
    listed = writing("list_cohort", study_id="s1", requester="ann")["patients"]

    done = command("site-agent", "cohort", site, "--study", "s1", "--requester", "ann", cwd=tmp_path)
    file = tmp_path / "cohort.csv"
    assert done.returncode == 0 and file.stat().st_mode & 0o777 == 0o600
    rows = list(csv.DictReader(file.read_text().splitlines()))
    assert rows == [listed[0], listed[1] | {"source_id": "'=MRN-BIG"}]
    assert audited(site)[-1]["rows"] == 2
    assert command("site-agent", "cohort", site, "--study", "s1", cwd=tmp_path).returncode == 2  # the file exists


def test_a_trials_candidates_are_those_eligible_on_its_date(writing):
    trial = DIABETES.replace("{entry: diagnosed}", "{entry: everyone, where: [{has: diagnosed, days: [null, 0]}]}")
    for day, found in (("2020-06-01", ["1"]), ("2015-06-01", [str(BIG)])):
        spec = trial.replace("{kind: count}", f"{{kind: feasibility, date: {day}, seen_within: 365}}")
        listed = writing("list_cohort", spec=spec)
        assert [(one["patient_id"], one["index_date"]) for one in listed.get("patients", ())] == [
            (n, day) for n in found
        ], listed


def test_the_printed_configuration_serves_read_only_and_the_daemon_offers_none_of_it(writing):
    printed = command("site-agent", "console", "--print-config", cwd=writing.site).stdout
    (server,) = json.loads(printed)["mcpServers"].values()
    with console(*server["args"], program=[server["command"]]) as reading:
        offered = {tool.name for tool in reading.portal.call(reading.client.list_tools).tools}
        error = reading("add_note", **NOTE)["error"]
    assert error["code"] == "write_disabled" and "--allow-writes" in error["suggestion"]
    assert offered == {call.tool for call in CALLS}
    with console(writing.site, "--stdio", program=[*SITE_AGENT, "serve"]) as daemon:
        assert offered.isdisjoint(tool.name for tool in daemon.portal.call(daemon.client.list_tools).tools)
        assert {daemon.refusal(name) for name in offered} == {"unknown_tool"}


def test_the_daemon_loads_none_of_its_code():
    script = "import sys, site_agent.cli, site_agent.server.transports, site_agent.study; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "site_agent.server.tools" in loaded and not [one for one in loaded if one.startswith("site_agent.console")]
