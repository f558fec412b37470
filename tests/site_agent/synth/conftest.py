import pytest

from site_agent.synth.generate import generate
from site_agent.synth.hospitals import HOSPITALS
from tests.site_agent.synth.queries import connect


@pytest.fixture(scope="session")
def hospitals(tmp_path_factory):
    """The demo's three hospitals, as Parquet."""
    root = tmp_path_factory.mktemp("hospitals")
    for name, hospital in HOSPITALS.items():
        generate(root / name, hospital, hospital.persons)
    return {name: connect(root / name) for name in HOSPITALS}


@pytest.fixture(scope="session")
def large(tmp_path_factory):
    """Several batches, and enough persons to pin the truths down closely."""
    folder = tmp_path_factory.mktemp("large")
    generate(folder, HOSPITALS["north"], 110_000, seed=1)
    return connect(folder)
