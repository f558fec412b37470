"""Two hosts in network namespaces: a hospital that drops everything inbound, and the outside."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
import zlib
from pathlib import Path

import pytest

from site_agent.steward.audit import read_lines
from tests.commands import BIN, CASES, bounds, row
from tests.network import tiny_site, until
from tests.wire.servers import RunningRelay, joins, running

HOSPITAL, OUTSIDE = "192.0.2.1", "192.0.2.2"
DROP_INBOUND = """table inet firewall { chain input {
    type filter hook input priority 0; policy drop;
    ct state established accept
}; }"""


@pytest.fixture
def hosts():
    """The words that run a command on each."""
    if not (shutil.which("ip") and shutil.which("nft")) or os.geteuid() != 0:
        pytest.skip("network namespaces need root, iproute2 and nftables")
    names = [f"fed-{role}-{os.getpid()}" for role in ("hospital", "outside")]

    def ip(words):
        subprocess.run(["ip", *words.split()], check=True)

    try:
        for name in names:
            ip(f"netns add {name}")
        ip(f"link add wan netns {names[0]} type veth peer name wan netns {names[1]}")
        for name, address in zip(names, (HOSPITAL, OUTSIDE), strict=True):
            for words in (f"address add {address}/24 dev wan", "link set wan up", "link set lo up"):
                ip(f"-n {name} {words}")
        hospital, outside = (["ip", "netns", "exec", name] for name in names)
        subprocess.run([*hospital, "nft", "-f", "-"], input=DROP_INBOUND, text=True, check=True)
        yield hospital, outside
    finally:
        for name in names:
            subprocess.run(["ip", "netns", "delete", name], check=False)


def test_a_site_that_drops_all_inbound_traffic_answers_and_the_relay_learns_nothing(hosts, tmp_path):
    hospital, outside = hosts
    record, folder = tmp_path / "relayed", tiny_site(tmp_path / "north", 42)
    recording = [*outside, sys.executable, "-P", Path(__file__).with_name("recording_relay.py"), record]
    relay = RunningRelay(tmp_path / "relay", "--host", OUTSIDE, fed=recording)
    relay.admit(folder)
    env = os.environ | {"FED_RELAY_TOKEN": relay.folder.researchers.add("ann", 1)[0], "no_proxy": "*"}

    def on(host, *words):
        return subprocess.run([*host, *words], capture_output=True, text=True, env=env, timeout=120)

    try:
        with running(
            folder, "--relay", relay.url, "--host", HOSPITAL, "--port", 8443, before=hospital, env=env
        ) as agent:
            until(lambda: joins(agent))
            knock = f"import socket; socket.create_connection(('{HOSPITAL}', 8443), timeout=1)"
            assert "TimeoutError" in on(outside, sys.executable, "-c", knock).stderr
            sites = tmp_path / "sites.toml"
            sites.write_text(on(hospital, BIN / "site-agent", "invite", folder, "ann").stdout)
            done = on(outside, BIN / "fed", "run", CASES / "diabetes_count.yaml", "--sites", sites, "--format", "json")
    finally:
        relay.stop()
    assert done.returncode == 0, done.stderr + done.stdout
    assert bounds(row(json.loads(done.stdout), "persons")) == (42, 42)

    seen = record.read_bytes()
    (released,) = [entry["released"] for _, _, entry in read_lines(folder) if entry["event"] == "released"]
    token = tomllib.loads(sites.read_text())["sites"]["north"]["token"]
    assert len(seen) > len(released) and len(zlib.compress(seen)) > 0.9 * len(seen)
    for secret in (token, "201826", "diabetes", "submit_study", "jsonrpc", released[:40]):
        assert secret.encode() not in seen
