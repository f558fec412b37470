import os

import pytest

from fedcli.toolbox import Toolbox
from tests.fedcli.assistant.scripted import scripted
from tests.network import tiny_site, write_sites


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """With none of the developer's own models, keys or proxies, so that no test can reach a provider."""
    for name in list(os.environ):
        if name.startswith(("FED_MODEL", "OPENAI_", "ANTHROPIC_", "AZURE_", "AWS_")) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, str(tmp_path / "absent"))
    monkeypatch.setenv("FED_HOME", str(tmp_path))
    return tmp_path


@pytest.fixture(scope="session")
def sites(tmp_path_factory):
    """Two exact sites of 100 women each, of whom 30 and 12 have type 2 diabetes and take metformin from June 2015."""
    folder = tmp_path_factory.mktemp("assistant")
    return write_sites(folder / "sites.toml", tiny_site(folder / "east", 30), tiny_site(folder / "west", 12))


@pytest.fixture(scope="module")
def server():
    with scripted() as server:
        yield server


@pytest.fixture
def model(server):
    server.will()
    return server


@pytest.fixture(scope="module")
def toolbox(sites, server):
    with Toolbox(sites, model=server.name) as toolbox:
        yield toolbox
