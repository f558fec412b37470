import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

from site_agent.server.tokens import TOKENS_FILE, add_token, tokens_of
from specs.errors import InvalidInput
from tests.network import SITE_AGENT, gone, serving, until


def site_agent(*words):
    return subprocess.run([*SITE_AGENT, *map(str, words)], input="", capture_output=True, text=True, timeout=60)


def requester_of(folder, token):
    return tokens_of(folder).presented(f"Bearer {token}").holder


def test_a_token_is_printed_alone_and_stored_hashed_and_private(north):
    (token,) = site_agent("token", "add", north, "ann@example.org").stdout.splitlines()
    assert requester_of(north, token) == "ann@example.org"
    assert token not in (north / TOKENS_FILE).read_text()
    assert stat.S_IMODE((north / TOKENS_FILE).stat().st_mode) == 0o600


def test_tokens_added_at_once_are_all_kept(tmp_path):
    names = [f"researcher{number}" for number in range(6)]
    with ThreadPoolExecutor(6) as pool:
        tokens = list(pool.map(lambda name: add_token(tmp_path, name), names))
    assert [requester_of(tmp_path, token) for token in tokens] == names


@pytest.mark.parametrize("name", ["", "(local)", "two\nlines", "x" * 200])
def test_a_requester_needs_a_plain_name(tmp_path, name):
    with pytest.raises(InvalidInput, match="cannot name a requester"):
        add_token(tmp_path, name)


def test_a_tokens_file_of_another_version_is_not_overwritten(tmp_path):
    (tmp_path / TOKENS_FILE).write_text('{"version": 2, "tokens": []}')
    with pytest.raises(InvalidInput, match="newer version"):
        add_token(tmp_path, "ann")
    assert (tmp_path / TOKENS_FILE).read_text() == '{"version": 2, "tokens": []}'


@pytest.mark.parametrize("words", [("serve", "{}", "--stdio"), ("token", "add", "{}", "ann")])
def test_a_folder_that_is_no_site_is_invalid_input(tmp_path, words):
    done = site_agent(*(word.format(tmp_path) for word in words))
    assert (done.returncode, done.stdout) == (2, "")
    assert "is not a site" in done.stderr and "Traceback" not in done.stderr


def test_a_port_in_use_is_named(agent):
    port = urlsplit(agent.url).port
    done = site_agent("serve", agent.folder, "--port", port)
    assert done.returncode == 1
    assert f"Port {port} cannot be used" in done.stderr and "Traceback" not in done.stderr


def test_a_stdio_agent_ends_silently_with_its_input(north):
    done = site_agent("serve", north, "--stdio")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_workers_die_with_the_server(north):
    with serving(north, north) as (killed, terminated):
        workers = killed.workers() + terminated.workers()
        killed.process.kill()
        terminated.stop()
        assert len(workers) == 2 and until(lambda: all(map(gone, workers)))
        assert "Traceback" not in terminated.stderr
