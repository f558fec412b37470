"""A throwaway Neo4j server, from the libraries that .ci/neo4j.sh fetches."""

import secrets
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path
from subprocess import PIPE, STDOUT

from neo4j import GraphDatabase

from tests.java import QUICK_START

LIBRARIES = Path(__file__).resolve().parents[3] / ".ci" / "neo4j" / "lib"
_SETTINGS = """
server.bolt.listen_address=127.0.0.1:{port}
server.bolt.advertised_address=127.0.0.1:{port}
server.http.enabled=false
server.https.enabled=false
server.memory.pagecache.size=64m
dbms.security.auth_enabled=true
dbms.usage_report.enabled=false
db.tx_log.preallocate=false
db.transaction.monitor.check.interval=200ms
"""


@contextmanager
def neo4j_server(home):
    """Gives its address, and the password of the user neo4j."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (home / "neo4j.conf").write_text(_SETTINGS.format(port=port))
    java = ["java", "-Xms256m", "-Xmx512m", *QUICK_START, "-cp", f"{LIBRARIES}/*"]
    start = [*java, "org.neo4j.server.CommunityEntryPoint", f"--home-dir={home}", f"--config-dir={home}"]
    with subprocess.Popen([*start, "--console-mode"], stdout=PIPE, stderr=STDOUT, text=True, cwd=home) as process:
        try:
            said = []
            for line in process.stdout:
                said.append(line)
                if line.rstrip().endswith("Started."):
                    break
            else:
                raise RuntimeError("".join(said))
            url, password = f"bolt://127.0.0.1:{port}", secrets.token_hex(8)
            with GraphDatabase.driver(url, auth=("neo4j", "neo4j")) as driver:
                change = "ALTER CURRENT USER SET PASSWORD FROM 'neo4j' TO $password"
                driver.execute_query(change, password=password, database_="system")
            yield url, password
        finally:
            process.kill()
