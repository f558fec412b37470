"""A throwaway PostgreSQL server. `python -m tests.warehouses.cluster COMMAND...` runs a command beside one."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

_USER = "postgres" if os.geteuid() == 0 else None  # the server refuses to run as root


def programs():
    """Debian keeps them off the PATH."""
    found = [shutil.which("initdb"), *Path("/usr/lib/postgresql").glob("*/bin/initdb")]
    return next((Path(one).parent for one in found if one), None)


class Cluster:
    def __init__(self, folder, settings):
        self.folder, self.settings, self._password = folder, settings, secrets.token_hex(8)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"postgresql://postgres:{self._password}@127.0.0.1:{self.port}/postgres"

    def _run(self, program, *arguments):
        run = [programs() / program, "-D", self.folder / "data", *arguments]
        subprocess.run(run, user=_USER, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def create(self):
        (self.folder / "password").write_text(self._password)
        if _USER:
            shutil.chown(self.folder, _USER)
        self._run("initdb", "-N", "-U", "postgres", "-A", "scram-sha-256", "--pwfile=password", "-E", "UTF8")

    def start(self):
        options = " ".join(f"-c {key}={value}" for key, value in ({"fsync": "off"} | self.settings).items())
        self._run("pg_ctl", "start", "-l", "log", "-o", f"-p {self.port} -h 127.0.0.1 -k {self.folder} {options}")

    def stop(self):
        if (self.folder / "data" / "postmaster.pid").exists():
            self._run("pg_ctl", "stop", "-m", "fast")


@contextmanager
def cluster(**settings):
    with tempfile.TemporaryDirectory(prefix="fed-pg-") as folder:
        server = Cluster(Path(folder), settings)
        server.create()
        try:
            server.start()
            yield server
        finally:
            server.stop()


if __name__ == "__main__":
    with cluster() as server:
        sys.exit(subprocess.run(sys.argv[1:], env=os.environ | {"FED_TEST_POSTGRES": server.url}).returncode)
