"""Invitations and tokens as people give them out and save them. No server is needed."""

import os
import tomllib

import pytest

from fedcli.network.failures import SiteFailure
from fedcli.network.invitation import add_site
from fedcli.network.secrets import RELAY_VARIABLE, reveal
from site_agent.server.identity import ServedAt, note_address
from site_agent.server.tokens import add_token, tokens_of
from tests.commands import command
from tests.network import tiny_site

TOKEN, OTHER_TOKEN = "fed-" + "a" * 43, "fed-" + "b" * 43


@pytest.fixture
def north(tmp_path):
    folder = tiny_site(tmp_path / "north", 1)
    note_address(folder, ServedAt(url="http://127.0.0.1:8443/mcp"))
    return folder


@pytest.fixture
def add(tmp_path, monkeypatch):
    """Adds a site at a relay, with `token` in the usual variable."""

    def add(name, relay, token="", **own):
        monkeypatch.setenv(RELAY_VARIABLE, token)
        invitation = f"[sites.{name}]\nurl = 'https://{name}/mcp'\nrelay = 'https://{relay}'\ntoken = 't'"
        return add_site(tmp_path / "sites.toml", invitation, None, own, replace=True)

    return add


@pytest.mark.parametrize("at_first", [TOKEN, ""])
def test_a_second_relay_is_not_sent_the_token_for_the_first(add, at_first):
    add("north", "a.example.org", at_first)
    assert add("south", "b.example.org:9443", TOKEN).relay_token == "FED_RELAY_TOKEN_B_EXAMPLE_ORG_9443"
    assert add("west", "b.example.org:9443", TOKEN).relay_token == "FED_RELAY_TOKEN_B_EXAMPLE_ORG_9443"


def test_each_relay_keeps_its_own_token(add):
    add("north", "a.example.org", TOKEN)
    assert reveal(add("south", "b.example.org", OTHER_TOKEN).relay_token, "") == OTHER_TOKEN
    assert reveal(add("west", "a.example.org").relay_token, "") == TOKEN
    assert reveal(add("east", "a.example.org", OTHER_TOKEN).relay_token, "") == TOKEN


def test_a_new_invitation_keeps_the_researchers_certificate_and_relay_token(add, tmp_path):
    add("north", "a.example.org", TOKEN, certificate=tmp_path / "ann.crt", key=tmp_path / "ann.key")
    again = add("north", "a.example.org")
    assert (again.certificate, again.key) == (tmp_path / "ann.crt", tmp_path / "ann.key")
    assert reveal(again.relay_token, "") == TOKEN
    assert add("north", "a.example.org", certificate=tmp_path / "both.pem").key is None


@pytest.mark.parametrize(
    "entry",
    [
        "command = ['touch', 'x']",
        "url = 'https://a.example.org/mcp'\ntoken_env = 'HOME'",
        "url = 'https://a.example.org/mcp'\ntoken = 't'\nrelay = 'https://a.example.org'\nrelay_token_file = 'key'",
    ],
)
def test_an_invitation_cannot_name_a_command_or_a_secret_of_the_researcher(tmp_path, entry):
    (tmp_path / "invite").write_text(f"[sites.north]\n{entry}\n")
    done = command("fed", "sites", "add", tmp_path / "invite", "--sites", tmp_path / "sites.toml")
    assert done.returncode == 2 and "no invitation" in done.stderr and not (tmp_path / "sites.toml").exists()


def test_an_invitation_reads_as_copied_from_a_terminal_into_a_mail(north, tmp_path):
    done = command("site-agent", "invite", north, "ann")
    assert "this machine only" in done.stderr
    mailed = (done.stdout + done.stderr).replace(' "', "\xa0\u201c").replace('"\n', "\u201d\r\n")
    added = add_site(tmp_path / "sites.toml", mailed, None, {}, replace=False)
    assert tokens_of(north).presented(f"Bearer {reveal(added.token, '')}").holder == "ann"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("form", ["{}", '"{}" \r\n', "{}\nPass this token to north privately.\n"])
def test_a_token_file_reads_as_people_save_it(tmp_path, form, encoding):
    (tmp_path / "token").write_bytes(form.format(TOKEN).encode(encoding))
    assert reveal(tmp_path / "token", "") == TOKEN


@pytest.mark.parametrize("text", ["", f"{TOKEN}\n{OTHER_TOKEN}\n", f'[sites.north]\ntoken = "{TOKEN}"\n'])
def test_a_file_that_is_not_one_token_is_not_guessed_at(tmp_path, text):
    (tmp_path / "token").write_text(text)
    with pytest.raises(SiteFailure, match="does not hold a token"):
        reveal(tmp_path / "token", "")


def test_no_invitation_is_given_that_cannot_work(north):
    for options in (["--url", "wss://a.example.org/mcp"], ["--url", "https://a.example.org/mcp", "--pin"]):
        assert command("site-agent", "invite", north, "ann", *options).returncode == 2
    assert not tokens_of(north).grants()
    done = command("site-agent", "invite", north, "ann", "--url", "https://a.example.org")
    assert tomllib.loads(done.stdout)["sites"]["north"]["url"] == "https://a.example.org/mcp"


def test_a_requester_who_would_miss_their_rules_by_a_slip_is_pointed_out(north):
    with (north / "site.toml").open("a") as settings:
        settings.write('\n[requesters."ann@example.org"]\nreview = "before_run"\n')
    for name, is_slip in [
        ("Ann@example.org", 1),
        ("ann@exmaple.org", 1),
        ("ann@example.org", 0),
        ("bob@example.org", 0),
    ]:
        assert ("do not bind" in command("site-agent", "invite", north, name).stderr) == is_slip


def test_a_token_is_revoked_by_its_text_even_while_the_settings_are_broken(north):
    found, _ = add_token(north, "ann"), add_token(north, "ann")
    (north / "site.toml").write_text("[")
    assert command("site-agent", "token", "revoke", north, found).returncode == 0
    assert [grant.state for grant in tokens_of(north).grants()] == ["revoked", "valid"]
    again = command("site-agent", "token", "revoke", north, found)
    assert again.returncode == 2 and found not in again.stderr


def test_another_user_cannot_lock_the_agent_out_of_its_tokens(north, monkeypatch):
    add_token(north, "ann")
    before, other = tokens_of(north).grants(), os.geteuid() + 1
    monkeypatch.setattr(os, "geteuid", lambda: other)
    for words in (["token", "revoke"], ["token", "add"], ["invite"]):
        assert "Run this as that user" in command("site-agent", *words, north, "ann").stderr
    assert tokens_of(north).grants() == before
