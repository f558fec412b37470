"""Spark: a cluster at an sc:// URL, or a Spark of the agent's own over the Parquet files at spark:///FOLDER."""

import re
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame
from pyspark.sql.connect.client.core import DefaultChannelBuilder
from pyspark.sql.connect.functions.builtin import col, expr, from_utc_timestamp
from pyspark.sql.connect.session import SparkSession
from sqlglot import exp

from site_agent.warehouse.address import Address
from site_agent.warehouse.delimited import file_list
from site_agent.warehouse.doubts import digest
from site_agent.warehouse.drivers import Driver, Paths, Schema, State
from site_agent.warehouse.drivers.spark_connect import SparkConnect
from site_agent.warehouse.drivers.spark_server import SMALL, LocalServer, settings_for
from site_agent.warehouse.folder import scan_folder
from site_agent.warehouse.parts import doubts_by_name, refuse_logs
from site_agent.warehouse.zones import clock_of, zones_in
from specs.errors import InvalidInput

_SCHEMA = ("global_temp",)
_OPTIONS = {"memory": r"[1-9]\d*[mgMG]", "cores": r"[1-9]\d*"}
_FORM = "Write spark:///FOLDER?memory=4g&cores=8 for Parquet files, or sc://HOST:PORT for a cluster."
_IMPORT = "Give the folder itself as --cdm, without spark://, to import it."

FileStats = dict[Path, tuple[int, int]]  # the size of each, and when it was changed


class LocalSpark(SparkConnect):
    """Each table is a view of its files, which are read in place."""

    _server: LocalServer | None = None

    def __init__(self, address: Address, seconds: float | None) -> None:
        super().__init__(address, seconds)
        if address.host or address.user or not address.path:
            raise InvalidInput("A spark:// URL has three slashes, and then a folder's full path.", _FORM)
        for key, value in address.options.items():
            if not re.fullmatch(_OPTIONS.get(key, "(?!)"), value):
                raise InvalidInput(f"The URL's option {key} is unknown, or its value is wrong.", _FORM)
        self._folder = Path("/", address.path)
        self._viewed: dict[str, FileStats] = {}
        self._size = 0

    def _channel(self) -> DefaultChannelBuilder:
        if self._server and self._server.process.poll() is not None:
            self.close()
        if not self._server:
            options = self.address.options
            self._server, self._viewed = LocalServer(options.get("memory", "4g"), options.get("cores", "*")), {}
        return DefaultChannelBuilder(self._server.url, [("grpc.enable_http_proxy", 0)])

    def _settings(self) -> dict[str, str]:
        return settings_for(self._size) | super()._settings()

    def _connected(self) -> SparkSession:
        """A view lists its files once, so it is made again when they have changed."""
        tables = _tables_in(self._folder)
        self._size = sum(map(_size, tables.values()))
        session = super()._connected()
        for name in self._viewed.keys() - tables.keys():
            session.catalog.dropGlobalTempView(name)
            del self._viewed[name]
        for name, files in tables.items():
            if files != self._viewed.get(name):
                _read(session, self._folder, files).createOrReplaceGlobalTempView(name)
                self._viewed[name] = files
        return session

    def tables(self) -> list[tuple[Schema, str]]:
        if "person" not in (tables := _tables_in(self._folder)):
            raise InvalidInput(
                f"{self._folder} has no person table.", "Give the folder that holds person.parquet or person/."
            )
        return [(_SCHEMA, name) for name in tables]

    def states(self, paths: Paths) -> dict[str, State]:
        states, found = super().states(paths), scan_folder(self._folder).tables
        for name, files in found.items():
            if name in paths:
                mark = digest(_stats(files))
                states[name] = State(mark, storage=mark, doubts=tuple(doubts_by_name(files)))
        return states

    def default_schemas(self) -> list[Schema]:
        return [_SCHEMA]

    def close(self) -> None:
        super().close()
        server, self._server = self._server, None
        if server:
            server.stop()


def _read(session: SparkSession, folder: Path, files: FileStats) -> DataFrame:
    reader = session.read.option("mergeSchema", True).option("parquet.page.verify-checksum.enabled", True)
    first = next(iter(files))
    if "=" in str((inner := first.relative_to(folder)).parent):  # a folder such as year_of_birth=1970 is a column
        reader = reader.option("basePath", f"file:{folder / inner.parts[0]}")
    patterns = (re.sub(r"[][{}*?\\]", r"\\\g<0>", f"file:{file}") for file in files)
    rows: DataFrame = reader.parquet(*patterns)
    # Spark reads nanoseconds, which pandas writes, only as whole numbers.
    whole, schema = {name for name, stored in rows.dtypes if stored == "bigint"}, pq.read_schema(first)
    for one in schema:
        if one.name in whole and pa.types.is_timestamp(one.type):
            nanos = exp.to_identifier(one.name, quoted=True).sql("spark")
            rows = rows.withColumn(one.name, expr(f"TIMESTAMP_MICROS(({nanos} - PMOD({nanos}, 1000)) DIV 1000)"))
    zones = {one.name: "" for one in schema if getattr(one.type, "tz", None)} | zones_in(first)
    for name, clock in _clocks(files, zones).items():
        instant = exp.to_identifier(name, quoted=True).sql("spark")
        if isinstance(clock, int):
            rows = rows.withColumn(name, expr(f"DATE_TRUNC('DAY', {instant} + INTERVAL {clock} SECONDS)"))
        elif clock:
            rows = rows.withColumn(name, from_utc_timestamp(col(instant), clock))
    # Rows in one partition need no shuffles, which take most of a small study's time.
    return rows if _size(files) > SMALL else rows.coalesce(1)


def _clocks(files: FileStats, zones: dict[str, str]) -> dict[str, str | int]:
    """The time zone of each column, by the same rule as an import, so that both put a time on the same day."""
    if not zones:
        return {}
    with duckdb.connect(config={"autoinstall_known_extensions": False, "temp_directory": ""}) as engine:
        engine.execute("SET TimeZone = 'UTC'")
        relation = f"read_parquet({file_list(tuple(files))}, union_by_name = true)"
        return {name: clock_of(engine, relation, name, zone) for name, zone in zones.items()}


def _size(files: FileStats) -> int:
    return sum(size for size, _ in files.values())


def _tables_in(folder: Path) -> dict[str, FileStats]:
    if not folder.is_dir():
        raise InvalidInput(f"{folder} is no folder.", _FORM)
    tables = {}
    for name, files in scan_folder(folder).tables.items():
        refuse_logs(files)
        if other := next((file for file in files if file.suffix.lower() != ".parquet"), None):
            raise InvalidInput(f"Local Spark reads only Parquet, and {other} is not.", _IMPORT)
        if files:
            tables[name] = _stats(files)
    return tables


def _stats(files: list[Path]) -> FileStats:
    return {file: (stat.st_size, stat.st_ctime_ns) for file in files for stat in [file.stat()]}


def _driver(address: Address, seconds: float | None) -> Driver:
    return (LocalSpark if address.scheme == "spark" else SparkConnect)(address, seconds)


DRIVER = _driver
