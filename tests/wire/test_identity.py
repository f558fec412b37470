import json
import shutil
import stat
import subprocess
import tomllib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import httpx2
import pytest
from pydantic import SecretStr

from fedcli.network.sites import load_sites
from site_agent.server.auth import FAILURES_A_MINUTE
from site_agent.server.tokens import add_token, tokens_of
from site_agent.steward.audit import read_lines, verify
from specs.protocol.wire.tls import client_context
from tests import commands
from tests.commands import command
from tests.network import counted, tiny_site, until
from tests.wire.servers import asked, invited, running

OTHER_PIN = "sha256//" + "A" * 43 + "="


def events(folder, name):
    return [entry for _, _, entry in read_lines(folder) if entry["event"] == name]


def openssl(folder, words, given=None):
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed")
    return subprocess.run(["openssl", *words.split()], cwd=folder, input=given, capture_output=True, check=True).stdout


@pytest.fixture(scope="module")
def north(tmp_path_factory):
    folder = tiny_site(tmp_path_factory.mktemp("identity") / "north", 42)
    with running(folder, "--port", 0, "--tls") as agent:
        agent.invitation = invited(folder)
        (agent.entry,) = load_sites(agent.invitation)
        yield agent


def test_an_invitation_is_added_and_answers_and_its_token_stays_out_of_the_sites_file(north, tmp_path):
    sites = tmp_path / "sites.toml"
    sites.write_text("# My network\n")
    assert command("fed", "sites", "add", north.invitation, "--sites", sites).returncode == 0
    (added,) = load_sites(sites)
    assert sites.read_text().startswith("# My network\n") and "fed-" not in sites.read_text()
    assert stat.S_IMODE(added.token.stat().st_mode) == 0o600
    assert commands.fed_json("sites", "--sites", sites)["sites"][0]["status"] == "ok"

    again = command("fed", "sites", "add", north.invitation, "--sites", sites)
    assert again.returncode == 2 and "--replace" in again.stderr
    assert command("fed", "sites", "add", north.invitation, "--sites", sites, "--name", "St. Mary's").returncode == 0
    assert [site.name for site in load_sites(sites)] == ["north", "St. Mary's"]


def test_the_pin_is_the_one_that_openssl_gives(north):
    key = openssl(north.folder, "pkey -in site.key -pubout -outform der")
    digest = openssl(north.folder, "base64", openssl(north.folder, "dgst -sha256 -binary", key))
    assert north.entry.pins == ("sha256//" + digest.decode().strip(),)
    assert stat.S_IMODE((north.folder / "site.key").stat().st_mode) == 0o600


@pytest.mark.parametrize("pins", [(OTHER_PIN,), ()])
def test_a_server_with_another_key_never_sees_the_token(north, pins):
    failures = len(events(north.folder, "login_failed"))
    answer = asked(replace(north.entry, pins=pins, token=SecretStr("would-be-audited")))
    assert answer.status == "unreachable" and "is not trusted" in answer.message
    assert len(events(north.folder, "login_failed")) == failures


def test_pins_may_overlap(north):
    assert counted(asked(replace(north.entry, pins=(OTHER_PIN, *north.entry.pins))).cells) == (42, 42)


def test_tokens_overlap_expire_and_are_revoked_while_serving(north):
    def status(token):
        return asked(replace(north.entry, token=SecretStr(token))).status

    old, new, lapsed = (add_token(north.folder, "bob", days) for days in (1, 2, -1))
    assert [status(token) for token in (old, new, lapsed)] == ["ok", "ok", "refused"]
    listed = [
        line for line in command("site-agent", "token", "list", north.folder).stdout.splitlines() if "bob" in line
    ]
    assert [line.split()[1] for line in listed] == ["valid", "valid", "expired"]
    assert command("site-agent", "token", "revoke", north.folder, listed[0].split()[0]).returncode == 0
    assert [status(old), status(new)] == ["refused", "ok"]
    assert command("site-agent", "token", "revoke", north.folder, "bob").returncode == 0
    assert status(new) == "refused"
    assert command("site-agent", "token", "revoke", north.folder, "bob").returncode == 2

    failed = {(one["requester"], one["reason"]) for one in events(north.folder, "login_failed") if "requester" in one}
    assert failed == {("bob", "expired token"), ("bob", "revoked token")}
    assert len(events(north.folder, "token_revoked")) == 2
    assert not any(token in (north.folder / "audit.jsonl").read_text() + north.stderr for token in (old, new, lapsed))


@pytest.mark.anyio
@pytest.mark.parametrize("anyio_backend", ["asyncio"])
async def test_a_web_page_cannot_call_a_site_over_tls(north):
    (entry,) = load_sites(north.invitation)
    headers = {"Authorization": f"Bearer {add_token(north.folder, 'page')}", "Origin": "https://a.test"}
    async with httpx2.AsyncClient(verify=client_context(entry.pins), trust_env=False) as client:
        assert (await client.post(north.url, json={}, headers=headers)).status_code == 403


def test_a_token_lasts_a_year_by_default(north):
    (grant,) = [one for one in tokens_of(north.folder).grants() if one.holder == "tester"]
    assert abs(grant.expires - datetime.now(UTC) - timedelta(days=365)) < timedelta(hours=1)


def test_a_flood_of_failed_logins_is_counted_and_does_not_fill_the_audit_log(tmp_path):
    folder = tiny_site(tmp_path / "south", 1)
    with running(folder, "--port", 0) as agent, httpx2.Client() as client:
        assert {client.post(agent.url, headers={"X-Forwarded-For": "10.0.0.1"}).status_code for _ in range(50)} == {401}
    *listed, rest = events(folder, "login_failed")
    assert (len(listed), rest["attempts"]) == (FAILURES_A_MINUTE, 50 - FAILURES_A_MINUTE)
    assert {one["peer"] for one in listed} == {"127.0.0.1"} and verify(folder).fault is None


@pytest.mark.anyio
@pytest.mark.parametrize("anyio_backend", ["asyncio"])
async def test_the_site_speaks_no_plain_http_beyond_loopback(tmp_path):
    with running(tiny_site(tmp_path / "south", 1), "--host", "0.0.0.0", "--port", 0) as agent:
        place = f"127.0.0.1:{httpx2.URL(agent.url).port}"
        (entry,) = load_sites(invited(agent.folder, "--url", f"https://{place}/mcp"))
        async with httpx2.AsyncClient(verify=client_context(entry.pins)) as client:
            assert (await client.get(f"https://{place}/healthz")).status_code == 200
            with pytest.raises(httpx2.TransportError):
                await client.get(f"http://{place}/healthz")


def test_the_hospitals_own_certificate_and_client_certificates(tmp_path):
    new = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 9"
    signed = "-CA ca.crt -CAkey ca.key -addext basicConstraints=CA:false"
    openssl(tmp_path, f"{new} -subj /CN=ca -keyout ca.key -out ca.crt -addext keyUsage=keyCertSign")
    openssl(tmp_path, f"{new} {signed} -subj /CN=s -keyout s.key -out s.crt -addext subjectAltName=IP:127.0.0.1")
    openssl(tmp_path, f"{new} {signed} -subj /CN=ann -keyout ann.key -out ann.crt")
    folder = tiny_site(tmp_path / "south", 7)
    files = ["--certificate", tmp_path / "s.crt", "--key", tmp_path / "s.key", "--client-ca", tmp_path / "ca.crt"]
    with running(folder, "--port", 0, *files):
        invitation = invited(folder)
        assert "pins" not in tomllib.loads(invitation.read_text())["sites"]["south"]
        assert "is not trusted" in asked(invitation).message
        invitation.write_text(invitation.read_text() + "ca = 'ca.crt'\n")
        assert "client certificate" in asked(invitation).message
        mine = "certificate = 'ann.crt'\nkey = 'ann.key'\n"
        invitation.write_text(invitation.read_text() + mine)
        assert counted(asked(invitation).cells) == (7, 7)
        invitation.write_text(invitation.read_text().replace("ann.key", "s.key"))
        assert "must match its certificate" in asked(invitation).message
        invitation.write_text(invited(folder, "--pin").read_text() + mine)
        assert asked(invitation).status == "ok"
    checks = json.loads(command("site-agent", "doctor", folder, "--quick", "--format", "json").stdout)["checks"]
    assert [check["level"] for check in checks if check["subject"] == "certificate"] == ["warning"]

    wrong = commands.process("site-agent", "serve", folder, "--port", 0, *files[:2], "--key", tmp_path / "ann.key")
    assert wrong.returncode == 2 and "must match its certificate" in wrong.stderr


def test_a_site_that_never_served_cannot_guess_its_address(tmp_path):
    folder = tiny_site(tmp_path / "south", 1)
    done = command("site-agent", "invite", folder, "ann")
    assert done.returncode == 2 and "--url" in done.stderr and not tokens_of(folder).grants()


def test_an_agent_that_is_stopped_during_a_study_says_so_and_logs_no_fault(tmp_path):
    folder = tiny_site(tmp_path / "south", 1)
    with running(folder, "--port", 0) as agent, agent.stalled(), ThreadPoolExecutor() as pool:
        answer = pool.submit(asked, replace(agent.site, token=SecretStr(agent.token)))
        until(lambda: events(folder, "accepted"))
        agent.stop()
        assert answer.result().status == "unreachable" and "HTTP 500" not in answer.result().message
