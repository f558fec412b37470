import gc
import os
import signal
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings

from tests.forking import forked

pytest_plugins = ["tests.once", "tests.receivers", "tests.warehouses.postgres", "tests.warehouses.spark"]

SHARED = Path(__file__).resolve().parents[2] / "shared"
SLOWEST = (
    *(
        "test_against_interpreter",
        "test_one_more_person",
        "test_whole_language",
        "test_spark",
        "test_questions",
        "test_examples",
    ),
    *("test_install", "test_agreement", "test_leaks", "test_neo4j", "test_truths", "end_to_end/", "warehouses/"),
)

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

gc.set_threshold(50_000)  # before the tests' imports, which leave little garbage

# A shell makes its background jobs ignore Ctrl-C, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared():
    """The folder of public data sets beside the checkout."""
    if not (SHARED / "omop").is_dir():
        pytest.skip("the public data sets are not in ../shared")
    return SHARED


@pytest.fixture(scope="session", autouse=True)
def fed_home(tmp_path_factory):
    """No test touches the user's own data folder."""
    home = tmp_path_factory.mktemp("fed_home")
    os.environ["FED_HOME"] = str(home)
    return home


@pytest.fixture(scope="session", autouse=True)
def without_waiting_for_imports():
    """A hub in this process reaches its local sites in memory, and a process of either program is forked."""
    from tests.federation import in_one_process  # the process that only hands out the tests need not import MCP

    with in_one_process(), forked():
        yield


@pytest.fixture(scope="session", autouse=True)
def one_engine_thread():
    """Every core has a worker already, and on few rows DuckDB's threads spend a third of their time on each other.

    The programs' own processes keep their threads.
    """
    import duckdb

    def connect(*arguments, config=None, real=duckdb.connect, **options):
        return real(*arguments, config={"threads": 1} | (config or {}), **options)

    with patch.object(duckdb, "connect", connect):
        yield


@pytest.fixture
def local_processes():
    """A hub in this process starts its local sites' commands."""
    from tests.federation import in_one_process

    with in_one_process(False):
        yield


@pytest.fixture
def afresh():
    """Each process starts as a user's does, and makes its own imports."""
    with forked(False):
        yield


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """The slowest files start first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: not any(part in item.nodeid.partition("::")[0] for part in SLOWEST))


def pytest_collection_finish():
    """Each full collection would walk every module that any test imports."""
    gc.freeze()


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("FED_FAIL_ON_SKIP") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("FED_FAIL_ON_SKIP is set, and tests were skipped")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
