import socket

import pytest

from site_agent.config import Policy
from site_agent.creation import create_site
from tests.fedcli.schedules.team import Team, export
from tests.network import serving
from tests.steward import configure
from tests.tiny_site import TRUSTED


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("FED_HOME", str(tmp_path / "home"))


@pytest.fixture(scope="package")
def agents(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hospitals")
    for name in ("north", "south"):
        create_site(folder / name, name, str(export(folder / f"{name}-files", 32)), policy=Policy(), access=TRUSTED)
    with serving(folder / "north", folder / "south") as running:
        yield running


@pytest.fixture
def team(agents, tmp_path, monkeypatch):
    """Both sites round their counts, and start with 32 diabetics."""
    for agent in agents:
        monkeypatch.setenv(agent.token_env, agent.token)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        team = Team(tmp_path, *agents, closed.getsockname()[1])
        yield team
    for agent in agents:
        configure(agent.folder, access={"trusted": True})
    for agent in set(team.refreshed):
        team.refresh(agent, 32)
