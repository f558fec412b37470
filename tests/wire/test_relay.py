import asyncio
import json
import socket
from dataclasses import replace
from urllib.parse import urlsplit

import psutil
import pytest
from pydantic import SecretStr

from fedcli.network.sites import load_sites
from site_agent.server.tunnel import Tunnel
from site_agent.steward.audit import read_lines
from specs.errors import FedError
from specs.protocol.wire.addresses import Relay
from tests import commands
from tests.commands import command
from tests.network import counted, tiny_site, until
from tests.wire.servers import RunningRelay, asked, forward, invited, joins, listening, running

OTHER_PIN = "sha256//" + "A" * 43 + "="


@pytest.fixture(scope="module")
def relay(tmp_path_factory):
    relay = RunningRelay(tmp_path_factory.mktemp("relay") / "relay", "--tls")
    relay.token = command("fed", "relay", "add-researcher", relay.folder.path, "ann").stdout.strip()
    yield relay
    relay.stop()


@pytest.fixture(scope="module")
def north(relay, tmp_path_factory):
    folder = tiny_site(tmp_path_factory.mktemp("relayed") / "north", 42)
    (folder / "relay.token").write_text(command("fed", "relay", "add-site", relay.folder.path, "north").stdout)
    with running(folder, "--relay", relay.url) as agent:
        until(lambda: joins(agent))
        agent.entry = entry_of(folder, relay)
        yield agent


def entry_of(folder, relay):
    (entry,) = load_sites(invited(folder))
    return replace(entry, relay_token=SecretStr(relay.folder.researchers.add("ann", 1)[0]))


def test_a_site_with_no_open_port_answers(north, relay, tmp_path):
    assert not [one for one in north.process.net_connections("inet") if one.status == psutil.CONN_LISTEN]
    sites = tmp_path / "sites.toml"
    added = command(
        "fed", "sites", "add", invited(north.folder), "--sites", sites, env={"FED_RELAY_TOKEN": relay.token}
    )
    assert added.returncode == 0 and relay.token not in sites.read_text()
    assert counted(asked(sites).cells) == (42, 42)
    assert relay.token not in relay.log


def test_doctor_tries_the_relay_and_does_not_displace_the_agent(north):
    checks = json.loads(command("site-agent", "doctor", north.folder, "--quick", "--format", "json").stdout)["checks"]
    (check,) = [check for check in checks if check["subject"] == "relay"]
    assert check["level"] == "ok" and "as north" in check["finding"] and joins(north) == 1


def test_an_address_that_lost_its_pin_says_so(north, relay):
    with pytest.raises(FedError, match="#PIN"):
        asyncio.run(Tunnel(north.folder, Relay.parse(relay.url.partition("#")[0])).name())


def test_each_way_of_being_turned_away_is_named(north, relay):
    relay.folder.add_site("idle", 1)
    as_site = SecretStr((north.folder / "relay.token").read_text().strip())
    for change, words in [
        ({"relay_token": SecretStr("unknown")}, "did not accept the token"),
        ({"relay_token": as_site}, "did not accept the token"),
        ({"relay_token": "UNSET_RELAY_TOKEN"}, "UNSET_RELAY_TOKEN is not set"),
        ({"url": "https://idle/mcp"}, "the site is not connected"),
        ({"url": f"https://127.0.0.1:{relay.port}/mcp"}, "knows no site of that name"),
        ({"pins": (OTHER_PIN,)}, "is not trusted"),
        ({"relay": replace(north.entry.relay, pins=(OTHER_PIN,))}, "is not trusted"),
        ({"token": SecretStr("unknown")}, "HTTP 401"),
    ]:
        answer = asked(replace(north.entry, **change))
        assert answer.status != "ok" and words in answer.message, answer.message
    assert [entry["peer"] for _, _, entry in read_lines(north.folder) if entry["event"] == "login_failed"] == ["relay"]


def test_a_revoked_researcher_or_site_is_not_joined_and_a_new_token_needs_no_restart(north, relay):
    leaver = replace(north.entry, relay_token=SecretStr(relay.folder.researchers.add("leaver", 1)[0]))
    assert asked(leaver).status == "ok"
    assert command("fed", "relay", "revoke", relay.folder.path, "leaver").returncode == 0
    assert (asked(leaver).status, asked(north.entry).status) == ("refused", "ok")
    relay.folder.sites.revoke("north")
    assert asked(north.entry).status == "unreachable"
    relay.admit(north.folder)
    assert asked(north.entry).status == "ok"
    assert "revoked" in command("fed", "relay", "list", relay.folder.path).stdout


def test_the_agent_rejoins_after_the_relay_stops_answers_502_and_returns(tmp_path):
    relay, folder = RunningRelay(tmp_path / "relay"), tiny_site(tmp_path / "south", 7)
    relay.admit(folder)

    def bad_gateway(connection):
        connection.recv(65536)
        connection.sendall(b"HTTP/1.1 502 Bad Gateway\r\nContent-Length: 0\r\n\r\n")

    with running(folder, "--relay", relay.url) as agent:
        until(lambda: joins(agent))
        entry = entry_of(folder, relay)
        relay.stop()
        with listening(bad_gateway, relay.port):
            until(lambda: "HTTP 502" in agent.stderr)
            assert "502" in asked(entry).message
        relay.start()
        until(lambda: joins(agent) == 2)
        assert counted(asked(entry).cells) == (7, 7)
        relay.stop()
    pauses = [json.loads(line)["redial_in_seconds"] for line in agent.stderr.splitlines() if "redial" in line]
    assert pauses[0] <= 1 <= pauses[1]


@pytest.mark.parametrize(("no_proxy", "is_used"), [("", True), ("127.0.0.1", False)])
def test_the_tunnel_follows_https_proxy_and_no_proxy(relay, tmp_path, no_proxy, is_used):
    folder, requests = tiny_site(tmp_path / "east", 5), []
    relay.admit(folder)

    def proxy(connection):
        requests.append(connection.recv(65536).split(b"\r\n")[0].decode())
        connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        forward(connection, relay.port, lambda _: None)

    with listening(proxy) as port:
        env = {"HTTPS_PROXY": f"http://127.0.0.1:{port}", "NO_PROXY": no_proxy}
        env |= {name.lower(): value for name, value in env.items()}
        with running(folder, "--relay", relay.url, env=env) as agent:
            until(lambda: joins(agent))
            assert counted(asked(entry_of(folder, relay)).cells) == (5, 5)
    assert set(requests) == ({f"CONNECT 127.0.0.1:{relay.port} HTTP/1.1"} if is_used else set())


def test_a_malformed_or_huge_request_is_refused(tmp_path):
    relay = RunningRelay(tmp_path / "relay")
    token = relay.folder.add_site("north", 1)
    for request, status in [
        (b"nonsense\r\n\r\n", b"400"),
        (b"GET / HTTP/1.1\r\nHost: a\r\nX: " + b"x" * 20000, b"431"),
        (b"GET http://north/ HTTP/1.1\r\nHost: north\r\n\r\n", b"404"),
        (b"GET /v1/join HTTP/1.1\r\nHost: a\r\n\r\n", b"401"),
        (f"GET /v1/join HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {token}\r\n\r\n".encode(), b"426"),
        (f"GET /v1/stream/1 HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {token}\r\n\r\n".encode(), b"404"),
        (b"GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n", b"200"),
    ]:
        with socket.create_connection(("127.0.0.1", relay.port), timeout=30) as connection:
            connection.sendall(request)
            assert connection.recv(100).split()[1] == status
    researcher = relay.folder.researchers.add("ann", 1)[0]
    relay.folder.sites.path.write_text("damaged")
    with socket.create_connection(("127.0.0.1", relay.port), timeout=30) as connection:
        head = f"CONNECT north:443 HTTP/1.1\r\nHost: north\r\nProxy-Authorization: Bearer {researcher}\r\n\r\n"
        connection.sendall(head.encode())
        assert connection.recv(100).split()[1] == b"500" and "is damaged" in relay.log
    relay.stop()


def test_the_agent_does_not_start_without_its_token_or_with_a_plain_relay(relay, tmp_path):
    folder = tiny_site(tmp_path / "south", 1)
    for url, words in [(relay.url, "relay.token"), ("http://relay.example.org", "plain http")]:
        done = commands.command("site-agent", "serve", folder, "--relay", url)
        assert done.returncode == 2 and words in done.stderr


def test_a_relays_address_reads_back(relay):
    assert str(Relay.parse(relay.url)) == relay.url and urlsplit(relay.url).fragment.startswith("sha256//")
