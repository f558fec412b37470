"""Every frozen release's programs keep working, and its stored data keep opening."""

import base64
import json
import tarfile
from contextlib import chdir, closing
from copy import deepcopy
from pathlib import Path

import pytest
from typer.testing import CliRunner

from fedcli.assistant.settings import model_settings
from fedcli.cli import app as fed
from fedcli.knowledge import configured, papers
from fedcli.network.sites import load_sites
from fedcli.relay.folder import RelayFolder
from fedcli.replication.protocol import read_protocol
from site_agent.cli import app as site_agent
from site_agent.mapping.model import read_mapping
from site_agent.server.identity import last_address
from site_agent.server.tokens import tokens_of
from site_agent.steward.audit import read_lines, verify
from site_agent.steward.review import Review
from site_agent.study import Site
from specs import resolve
from specs.language.load import load
from specs.protocol.cells import from_arrow
from specs.protocol.draws import holds_draws
from tests.network import SITE_AGENT
from tests.release.freeze import AS_OF, FROZEN
from tests.release.interface import breaks, interface
from tests.ward_console import console

RELEASES = sorted(path.parent.name for path in FROZEN.glob("*/stored.tar.xz"))
THIRTY = (26, 30)  # as the default policy rounds it


@pytest.mark.parametrize("release", RELEASES)
def test_all_that_was_allowed_still_is(release):
    for part, now in interface().items():
        for name, then in json.loads((FROZEN / release / f"{part}.json").read_text()).items():
            assert name in now and not breaks(then, now[name]), name


@pytest.mark.parametrize(
    ("change", "is_break"),
    [
        (lambda parts: parts["Count"]["properties"].update(new={"type": "string"}), False),
        (lambda parts: parts["Count"]["properties"]["per"]["enum"].append("days"), False),
        (lambda parts: parts["Count"]["properties"]["per"]["enum"].pop(), True),
        (lambda parts: parts["Count"]["properties"]["per"].update(default="events"), True),
        (lambda parts: parts["Count"].update(required=["per"]), True),
        (lambda parts: parts["Episodes"]["properties"].pop("stockpile"), True),
        (lambda parts: parts["Episodes"]["properties"]["gap"].update(maximum=1), True),
    ],
)
def test_a_break_is_noticed(change, is_break):
    then = json.loads((FROZEN / RELEASES[0] / "schema.json").read_text())["spec"]
    change((now := deepcopy(then))["$defs"])
    assert bool(breaks(then, now)) == is_break


@pytest.fixture(params=RELEASES)
def stored(request, tmp_path, monkeypatch):
    with tarfile.open(FROZEN / request.param / "stored.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.setenv("FED_HOME", str(tmp_path / "home"))
    with chdir(tmp_path):
        yield


def printed(line):
    program, *words = line.split()
    done = CliRunner().invoke(fed if program == "fed" else site_agent, words, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def within(then, now):
    """Keys may be added, and sentences reworded."""
    if isinstance(then, dict):
        return all(
            key in now and (key in ("answer", "reading", "warnings") or within(then[key], now[key])) for key in then
        )
    return len(then) == len(now) and all(map(within, then, now)) if isinstance(then, list) else then == now


def test_a_hubs_runs_schedules_lists_and_graphs_open(stored, monkeypatch):
    for line, then in json.loads(Path("readings.json").read_text()).items():
        assert within(then, json.loads(printed(line))), line
    assert json.loads(printed("fed show last --format json"))["origin"]["precision"] == "precise"
    assert "201826" in printed("fed saved show my_diabetics")
    assert papers.kept("sample").query == "diabetes" and model_settings(None) is None
    assert [site.name for name in ("sites.toml", "north.invite") for site in load_sites(Path(name))] == ["north"] * 2
    assert [grant.holder for grant in RelayFolder(Path("relay")).sites.grants()] == ["north"]
    monkeypatch.setenv("FED_HOME", str(Path("connected").absolute()))
    assert configured._connected()[1]["D1"][0].id == 201826


def test_specs_protocols_and_mappings_are_read_as_they_were(stored):
    written = sorted(Path("specs").glob("*.yaml"))
    assert len(written) > 10
    for path in written:
        then = load(path.with_suffix(".resolved.json"))
        assert resolve(then, AS_OF) == then  # or a site would refuse what an older hub sends
        now = resolve(load(path), AS_OF)
        assert now.replace(concepts=then.concepts) == then, path  # the library's code lists may be corrected
    assert read_protocol(Path("protocol.yaml").read_text(), "protocol.yaml").version == 1
    assert read_mapping(Path("mapping.yaml")).mapping.version == 1


def counted(arrow):
    (cell,) = [cell for cell in from_arrow(arrow) if cell.analysis == "count" and not cell.stratum]
    return cell.persons.low, cell.persons.high


def test_a_sites_store_ledger_log_tokens_and_notes_open(stored):
    site = Path("north")
    (released,) = [entry for _, _, entry in read_lines(site) if entry["event"] == "released"]
    head = verify(site).head
    assert counted(base64.b64decode(released["released"])) == THIRTY
    assert {grant.holder: bool(grant.revoked) for grant in tokens_of(site).grants()} == {"tester": False, "ann": True}
    assert last_address(site).url.endswith("/mcp")
    assert "Patients with type 2 diabetes" in printed("site-agent review north")
    with closing(Site(site)) as opened:
        noisy = opened.answer(released["spec"], "ann", "noisy", precision="noisy")
        assert holds_draws(noisy.release.arrow) and noisy.reply.site.standing.left == 1 - noisy.reply.cost.amount < 1
        assert opened.answer(released["spec"], "ann", "from an old hub").reply.status == "held"
        assert counted(opened.answer(released["spec"], "ann", "again", approved=True).release.arrow) == THIRTY
    assert "These cells would leave, without noise" in printed(
        f"site-agent review north --show {Review(site).waiting()[0].number}"
    )
    assert "Counts leave with noise" in printed("site-agent policy north")
    with console(site, "--stdio", program=[*SITE_AGENT, "serve"]) as daemon:
        assert daemon("get_study", study_id=released["study_id"])["status"] == "ok"
    with console(site) as session:
        assert [note["text"] for note in session("get_notes", patient_id=1)["notes"]] == ["Confirmed."]
    assert head and not verify(site, head).fault
