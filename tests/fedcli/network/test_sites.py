from pathlib import Path

import pytest

from fedcli.network.sites import LocalSite, RemoteSite, load_sites
from specs.errors import InvalidInput
from specs.support.home import fed_home

EXAMPLE = Path(__file__).parents[3] / "sites.example.toml"


def remote(url="https://a.example.org/mcp", name="north", token_env="T"):
    return f'[sites.{name}]\nurl = "{url}"\ntoken_env = "{token_env}"\n'


def load(tmp_path, text):
    (tmp_path / "sites.toml").write_text(text, encoding="utf-8")
    return load_sites(tmp_path / "sites.toml")


def test_the_example_loads_in_order_also_as_windows_saves_it(tmp_path):
    assert load(tmp_path, "\ufeff" + EXAMPLE.read_text().replace("\n", "\r\n")) == [
        RemoteSite("north", "https://north.example.org:8443/mcp", "NORTH_TOKEN"),
        LocalSite("local", ("site-agent", "serve", "sites/local", "--stdio"), tmp_path),
    ]


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1", "[::1]"])
def test_plain_http_is_for_this_machine(tmp_path, host):
    assert load(tmp_path, remote(f"http://{host}:8000/mcp"))[0].url == f"http://{host}:8000/mcp"


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("", "names no site"),
        ("[[sites]]\nname = 'north'", "names no site"),
        ("[site.north]", "unknown key 'site'"),
        ("[sites.north]\nurl = https://a", "line 2"),
        (remote() + remote(), "line 4"),
        (remote(name="Pooled"), "site 'Pooled': this name is reserved"),
        (remote(name='"a\\u001b[2J"'), "cannot be a name"),
        (remote("http://a.example.org/mcp"), "site 'north': plain http"),
        (remote("http://127.0.0.1.example.org/mcp"), "plain http"),
        (remote("a.example.org/mcp"), "not a web address"),
        (remote("https://a.example.org:port/mcp"), "not a web address"),
        (remote("https://ann:secret@a.example.org/mcp"), "user name or password"),
        (remote(token_env="fed-secret"), "token_env must name"),
        ("[sites.north]\nurl = 'https://a.example.org'", "token_env must name"),
        ("[sites.north]\ntokenenv = 'secret'", "did you mean 'token_env'"),
        (remote() + "token = 'secret'", "both token and token_env"),
        (remote() + "pins = []", "pins must be a list"),
        (remote() + "pins = ['sha256//short']", "pins must be a list"),
        (remote("http://localhost/mcp") + "ca = 'ca.pem'", "must start with https"),
        (remote() + "relay = 'http://relay.example.org'", "plain http"),
        (remote() + "relay = 'https://ann:secret@relay.example.org'", "user name or password"),
        (remote() + "key = 'ann.key'", "no certificate"),
        ("[sites.north]", "neither a url nor a command"),
        ("[sites]\nnorth = 'https://a.example.org'", "not a table"),
        ("[sites.north]\ncommand = 'site-agent serve x'", "list of quoted words"),
        (remote() + "command = ['x']", "takes no url"),
    ],
)
def test_a_fault_names_the_file_the_place_and_the_mend(tmp_path, text, fault):
    with pytest.raises(InvalidInput) as caught:
        load(tmp_path, text)
    assert "sites.toml" in caught.value.message and fault in caught.value.message
    assert caught.value.suggestion and "secret" not in str(caught.value)


def test_fed_home_follows_the_variable(monkeypatch, tmp_path):
    monkeypatch.setenv("FED_HOME", str(tmp_path))
    assert fed_home() == tmp_path


def test_a_pasted_file_loses_its_hard_spaces_and_is_told_of_its_curly_quotes(tmp_path):
    assert load(tmp_path, remote().replace(" ", "\xa0")) == [RemoteSite("north", "https://a.example.org/mcp", "T")]
    with pytest.raises(InvalidInput, match="Line 3 has “, as a word processor types it"):
        load(tmp_path, remote().replace('"T"', "“T”"))
