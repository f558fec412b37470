"""Real processes on a real server: their queries end with them, and they keep its password to themselves."""

import os
import re
import signal
import socket
import subprocess
from urllib.parse import quote

import pytest
import yaml

from site_agent.creation import create_site
from site_agent.steward.review import Review
from site_agent.warehouse.address import parse_address
from specs.errors import InvalidInput
from tests.commands import BIN, process
from tests.network import serving, until, write_sites
from tests.steward import configure
from tests.tiny_site import study_of
from tests.warehouses.ward import ILL

PASSWORD = "Zq9 p@ss:/?#&=;%41'\"\\é$[Xk7]"


@pytest.fixture
def spec(tmp_path):
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(study_of(ILL).as_data()))
    return tmp_path / "study.yaml"


@pytest.mark.parametrize("how", ["ctrl-c", "killed"])
def test_the_query_ends_in_the_server_when_the_agent_does(ward, tmp_path, spec, how):
    create_site(folder := tmp_path / "ward", "ward", ward.url)
    with ward.server.connect(dbname=ward.login) as owner, serving(folder) as (agent,):

        def waiting():
            owner.execute("SELECT pg_stat_clear_snapshot()")
            found = "SELECT 1 FROM pg_stat_activity WHERE usename = %s AND wait_event_type = 'Lock'"
            return owner.execute(found, [ward.login]).fetchall()

        owner.execute("BEGIN; LOCK cdm.condition_occurrence")
        asking = [BIN / "fed", "run", spec, "--sites", write_sites(tmp_path / "sites.toml", agent)]
        with subprocess.Popen(asking, env=os.environ | agent.env, stderr=subprocess.DEVNULL) as hub:
            try:
                until(waiting)
                agent.process.send_signal(signal.SIGINT if how == "ctrl-c" else signal.SIGKILL)
                until(lambda: not waiting())
            finally:
                hub.kill()
        assert "timed_out" not in "".join(one.read_text() for one in folder.glob("audit*.jsonl"))


def test_the_password_is_in_one_private_file_and_nowhere_else(ward, tmp_path, spec):
    ward.run(f"ALTER ROLE {ward.login} PASSWORD $pw${PASSWORD}$pw$")
    url = re.sub(r":\w+@", lambda _: f":{quote(PASSWORD, safe='')}@", ward.url)
    folder = tmp_path / "ward"
    said = [process("site-agent", "init", folder, "--name", "ward", "--cdm", url, "--public-data")]
    said += [process("site-agent", "explain", folder, spec), process("site-agent", "refresh", folder)]
    assert '"cdm"."condition_occurrence"' in said[1].stdout
    with serving(folder) as (agent,):
        asking = "run", spec, "--sites", write_sites(tmp_path / "sites.toml", agent), "--format", "json"
        home = agent.env | {"FED_HOME": str(tmp_path / "home")}
        said.append(process("fed", *asking, env=home))
        configure(folder, access={"review": "before_run"})
        process("fed", *asking, env=home)
        (held,) = Review(folder).waiting()
        shown = [process("site-agent", "review", folder, "--show", held.number)]
        ward.run(
            f"""ALTER ROLE {ward.login} PASSWORD 'changed';
            SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity WHERE usename = '{ward.login}'"""
        )
        said += [process("fed", *asking, env=home), process("site-agent", "status", folder)]
        shown.append(process("site-agent", "review", folder, "--show", held.number))
        log = agent.stderr
    assert [one.returncode for one in said] == [0, 0, 0, 0, 1, 1]
    assert "cannot reach its warehouse" in said[-2].stdout
    assert "authentication" in log
    assert ward.login not in said[-2].stdout + said[-2].stderr
    assert "These cells would leave" in shown[0].stdout
    assert "cannot be shown now" in shown[1].stdout
    said += shown
    assert not re.search("Zq9|Xk7", log + "".join(one.stdout + one.stderr for one in said))
    holding = [one for one in tmp_path.rglob("*") if one.is_file() and re.search(b"Zq9|Xk7%", one.read_bytes())]
    assert [(one.name, one.stat().st_mode & 0o777) for one in holding] == [("warehouse.secret", 0o600)]


@pytest.mark.parametrize(
    ("url", "exits", "words"),
    [
        ("postgresql://{login}:Zq9Xk7@{server}/{login}", 1, "password authentication failed"),
        ("postgresql://{login}:Zq9Xk7@{nobody}/x", 1, "Connection refused"),
        ("postgresql://{login}@{server}/x?password=Zq9Xk7&currentSchema=cdm", 2, "no option 'currentSchema'"),
    ],
)
def test_init_on_a_bad_url_says_why_and_leaves_nothing(ward, tmp_path, url, exits, words):
    at = parse_address(ward.url)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = url.format(login=ward.login, server=f"{at.host}:{at.port}", nobody=f"127.0.0.1:{closed.getsockname()[1]}")
        done = process("site-agent", "init", tmp_path / "site", "--name", "ward", "--cdm", url)
    assert (done.returncode, list(tmp_path.iterdir())) == (exits, [])
    assert words in " ".join(done.stderr.split())
    assert "Zq9" not in done.stderr


@pytest.mark.parametrize("password", ["Zq9/Xk7", "Zq9#Xk7", "Zq9?Xk7", "12/Zq9", "12?Zq9=Xk7", "1/Z?q9=Xk7", "[Zq9]"])
def test_a_password_that_cuts_the_url_short_is_refused_and_not_repeated(password):
    with pytest.raises(InvalidInput, match="percent-encoded") as refused:
        parse_address(f"postgresql://reader:{password}@localhost/omop")
    assert not re.search("Zq9|Xk7", str(refused.value))
