"""A Spark Connect server on this machine, which lives no longer than the process that started it."""

import os
import secrets
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pyspark import SparkConf
from pyspark.errors import PySparkRuntimeError
from pyspark.java_gateway import launch_gateway

from specs.errors import InvalidInput

_SETTINGS = {
    "spark.app.name": "site-agent",
    "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
    "spark.connect.grpc.binding.address": "127.0.0.1",
    "spark.connect.grpc.binding.port": "0",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.host": "127.0.0.1",
    "spark.authenticate": "true",  # for Spark's other two ports, which other users of the machine can reach
    "spark.io.encryption.enabled": "true",  # its key is in memory only, so not even a power cut leaves readable rows
    "spark.eventLog.enabled": "false",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.ui.retainedJobs": "10",
    "spark.ui.retainedStages": "10",
    "spark.sql.ui.retainedExecutions": "1",
    "spark.sql.ui.explainMode": "simple",
    "spark.sql.maxPlanStringLength": "1000",
    "spark.sql.connect.serverStacktrace.enabled": "false",
    "spark.sql.legacy.parquet.nanosAsLong": "true",
    "spark.sql.catalogImplementation": "in-memory",
    "spark.sql.artifact.isolation.enabled": "false",
    "spark.cleaner.periodicGC.interval": "2min",  # frees what finished studies had kept
}
SMALL = 20_000_000  # bytes of Parquet that one task reads sooner than several
_JAVA = "Install Java 17 or 21, and put it on the PATH or set JAVA_HOME."


def settings_for(size: int) -> dict[str, str]:
    """Spark's settings for so many bytes of Parquet. On few rows, compiling and replanning cost more than they save."""
    large = size > SMALL
    return {
        "spark.sql.shuffle.partitions": str(max(2 * (os.cpu_count() or 1), size // 32_000_000) if large else 1),
        "spark.sql.adaptive.enabled": str(large),
        "spark.sql.codegen.wholeStage": str(large),
        "spark.sql.codegen.factoryMode": "FALLBACK" if large else "NO_CODEGEN",
        "spark.sql.autoBroadcastJoinThreshold": "10MB" if large else "-1",
        "spark.sql.maxSinglePartitionBytes": "128m" if large else str(2**63 - 1),
        "spark.sql.constraintPropagation.enabled": str(large),
    }


class LocalServer:
    """The JVM ends when its stdin closes, as it does when this process is killed, and removes its folder."""

    def __init__(self, memory: str, cores: str, settings: Mapping[str, str] = {}, java_options: str = "") -> None:
        home = os.environ.get("JAVA_HOME")
        if not shutil.which("java", path=str(Path(home, "bin")) if home else None):
            raise InvalidInput("Local Spark needs Java, and none was found.", _JAVA)
        self.token = secrets.token_hex(24)
        self.folder = Path(tempfile.mkdtemp(prefix="site-agent-spark-"))
        launch = SparkConf(loadDefaults=False).setAll(
            [
                ("spark.driver.memory", memory),
                ("spark.driver.extraJavaOptions", f"-Djava.io.tmpdir=. -XX:-UsePerfData -Xss16m {java_options}"),
            ]
        )
        # Stdout can be the MCP channel, and Spark's log can quote patient rows.
        quiet = {"cwd": self.folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        try:
            self._gateway: Any = launch_gateway(launch, quiet)  # type: ignore[no-untyped-call]
        except PySparkRuntimeError:
            shutil.rmtree(self.folder)
            raise InvalidInput(f"Java could not start Spark with {memory} of memory.", _JAVA) from None
        self.process: subprocess.Popen[bytes] = self._gateway.proc
        try:
            self.port = self._serve({"spark.master": f"local[{cores}]", **settings})
        except BaseException:
            self.stop()
            raise

    def _serve(self, settings: Mapping[str, str]) -> int:
        java = self._gateway.jvm
        spark = java.org.apache.spark
        spark.util.ShutdownHookManager.registerShutdownDeleteDir(java.java.io.File(str(self.folder)))
        own = {"spark.local.dir": str(self.folder), "spark.connect.authenticate.token": self.token}
        conf = spark.SparkConf()
        for key, value in {**_SETTINGS, **settings, **own}.items():
            conf.set(key, value)
        self._context = spark.SparkContext(conf)
        self._context.setLogLevel("OFF")
        return int(getattr(getattr(spark.sql.connect.service, "SparkConnectService$"), "MODULE$").localPort())

    @property
    def url(self) -> str:
        """Only with the name localhost does the client send a token without TLS."""
        return f"sc://localhost:{self.port}/;token={self.token}"

    def stop(self) -> None:
        self._gateway.close()
        self.process.kill()
        self.process.wait()
        if self.process.stdin:
            self.process.stdin.close()
        shutil.rmtree(self.folder, ignore_errors=True)
