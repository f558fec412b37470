import pytest

from site_agent.synth.generate import generate
from site_agent.synth.hospitals import HOSPITALS
from tests.site_agent.synth.queries import connect


@pytest.fixture(scope="session")
def hospitals(built_once):
    """The demo's three hospitals, as Parquet."""

    def build(root):
        for name, hospital in HOSPITALS.items():
            generate(root / name, hospital, hospital.persons)

    root = built_once("hospitals", build)
    return {name: connect(root / name) for name in HOSPITALS}


@pytest.fixture(scope="session")
def large(built_once):
    """Several batches, and enough persons to pin the truths down closely."""
    return connect(built_once("large", lambda folder: generate(folder, HOSPITALS["north"], 110_000, seed=1)))
