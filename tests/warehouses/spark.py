"""One real Spark Connect server for all of a run's workers, on which each test gets a schema of its own."""

import os
import secrets
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from filelock import FileLock

from tests.java import QUICK_START

# Defaults that would change answers, if the driver left them.
_AWKWARD = {
    "spark.sql.ansi.enabled": "false",
    "spark.sql.session.timeZone": "Pacific/Kiritimati",
    "spark.sql.parquet.datetimeRebaseModeInRead": "EXCEPTION",
    "spark.sql.orderByOrdinal": "false",
}


class Server:
    def __init__(self, url, folder):
        from pyspark.sql.connect.session import SparkSession

        self.url, self.folder, self.admin = url, folder, SparkSession(url)

    def host(self, tables):
        """The URL of a new schema with these Arrow tables."""
        schema = f"fed_{secrets.token_hex(6)}"
        self.admin.sql(f"CREATE SCHEMA {schema}")
        for name, rows in tables.items():
            (folder := self.folder / schema / name).mkdir(parents=True)
            pq.write_table(rows, folder / "part-0.parquet")
            self.admin.sql(f"CREATE TABLE {schema}.{name}_files USING parquet LOCATION '{folder}'")
            # Rows that are known to be in one partition need no shuffles, which take most of a small study's time.
            self.admin.sql(f"CREATE VIEW {schema}.{name} AS SELECT /*+ COALESCE(1) */ * FROM {schema}.{name}_files")
        return f"{self.url};schema={schema}"


def needs_spark():
    pytest.importorskip("pyspark")
    if not shutil.which("java"):
        pytest.skip("Java is not installed")


@pytest.fixture(scope="session")
def spark(tmp_path_factory, run_folder):
    """FED_TEST_SPARK may hold the URL of a server on this machine, to be used instead."""
    needs_spark()
    if not (url := os.environ.get("FED_TEST_SPARK")):
        note, in_worker = run_folder / "spark.url", "PYTEST_XDIST_WORKER" in os.environ
        with FileLock(note.with_suffix(".lock")):
            if not note.exists():
                command = [sys.executable, "-m", __name__, str(os.getppid() if in_worker else os.getpid())]
                root, quiet = Path(__file__).parents[2], subprocess.DEVNULL
                keeper = subprocess.Popen(command, cwd=root, stdin=quiet, stdout=subprocess.PIPE, text=True)
                note.write_text(keeper.stdout.readline().strip())
        url = note.read_text()
        assert url, "Spark did not start"
    server = Server(url, tmp_path_factory.mktemp("spark"))
    yield server
    server.admin.stop()


def _serve_for(pid):
    import psutil

    from site_agent.warehouse.drivers.spark_server import LocalServer, settings_for

    server = LocalServer("2g", "2", settings_for(0) | _AWKWARD, " ".join([*QUICK_START, "-Xms1g"]))
    print(server.url, flush=True)
    psutil.Process(pid).wait()
    server.stop()


if __name__ == "__main__":
    _serve_for(int(sys.argv[1]))
