import duckdb
import pytest

from site_agent.warehouse import STORE_FILE
from tests.network import serving, tiny_site


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def north(tmp_path_factory):
    """42 diabetics, under the default policy. Any study of drugs fails in SQL."""
    folder = tiny_site(tmp_path_factory.mktemp("server") / "north", 42, public=False)
    with duckdb.connect(folder / STORE_FILE) as store:
        store.execute("ALTER TABLE drug_exposure RENAME drug_exposure_start_date TO private_column")
    return folder


@pytest.fixture(scope="session")
def agent(north):
    with serving(north) as (agent,):
        yield agent
