"""What is particular to Spark. The conformance suite checks its answers to the whole language."""

import datetime
import os
import random
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import sqlglot
from sqlglot import exp

from site_agent.console.calls import GetMedications, Query
from site_agent.console.charts import get_medications
from site_agent.console.tables import query as run_query
from site_agent.warehouse.address import parse_address
from site_agent.warehouse.dialects.spark import SPARK
from site_agent.warehouse.drivers import WarehouseError, driver_for
from site_agent.warehouse.layout import discover
from site_agent.warehouse.remote import Remote
from site_agent.warehouse.sql import sql
from specs.errors import InvalidInput, Rejected
from tests.java import QUICK_START
from tests.tiny_site import cells_of, make_site
from tests.warehouses.spark import needs_spark

ENDLESS = sql("SELECT MAX(HASH(id)) FROM RANGE(0, 1000000000000000, 1, 2)")  # it takes both of the server's cores
ONE = sql("SELECT MAX(id) AS n FROM RANGE(2)")
COMPARE = """
    concepts: {a: {include: [1]}, b: {include: [2]}, y: {include: [3]}}
    events:
      a: {table: drug, concepts: a}
      b: {table: drug, concepts: b}
      y: {table: condition, concepts: y}
      either: {of: [a, b], pick: first}
    cohort: {entry: either}
    analyses:
      - {kind: count}
      - kind: compare
        target: {has: a, days: [0, 0]}
        comparator: {has: b, days: [0, 0]}
        outcome: y
        days: [1, 200]
        match: {all_common: true}
        on_treatment: {target: a, comparator: b, gap: 30}
"""


def remote_at(url, seconds=None):
    return closing(Remote(driver_for(parse_address(url), seconds), {}))


def one_row(remote, query):
    return tuple(remote.fetch(query).to_pylist()[0].values())


def eventually(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def chain(links):
    steps = [f"r{n} AS (SELECT a.id FROM r{n - 1} a JOIN r{n - 1} b ON a.id = b.id)" for n in range(1, links + 1)]
    return sql(f"WITH r0 AS (SELECT id FROM RANGE(0, 3, 1, 1)), {', '.join(steps)} SELECT COUNT(*) FROM r{links}")


def test_a_chain_of_reused_relations_is_planned_in_parts(spark):
    """In one statement, it would be a million joins."""
    with remote_at(spark.url) as remote:
        assert one_row(remote, chain(20)) == (3,)
        assert not remote.driver._connected().sql("SHOW VIEWS").collect()


def test_a_query_for_no_rows_computes_none_of_its_parts():
    script = sqlglot.parse(SPARK.render(sql("SELECT * FROM (:all) AS q LIMIT 0", all=chain(9))), "spark")
    assert len(script) > 1
    assert {(one.expression or one).args["limit"].expression.name for one in script} == {"0"}


@pytest.fixture(scope="module")
def twins(spark, tmp_path_factory):
    """The same data in a store, and on Spark."""
    draw, day, persons = random.Random(1), datetime.date(2020, 1, 1), range(1, 201)
    later = lambda most: day + datetime.timedelta(draw.randrange(most))  # noqa: E731
    tables = {
        "person": [(p, draw.choice([8507, 8532]), draw.randrange(1940, 1990), 2, 30) for p in persons],
        "observation_period": [(p, "2018-01-01", later(900)) for p in persons],
        "drug_exposure": [(n, p, 1 + p % 2, later(60), "", 60) for n, p in enumerate([*persons[:120]] * 3)],
        "condition_occurrence": [(n, draw.choice(persons), 3, later(200), ) for n in range(90)]
        + [(100 + n, draw.choice(persons), 4 + n % 3, "2019-06-01") for n in range(2000)],
        "concept": [(n, n, "Drug" if n < 3 else "Condition", "V", "C", "S", n) for n in range(1, 7)],
    }  # fmt: skip
    with (
        closing(make_site(tmp_path_factory.mktemp("duck"), **tables)) as duck,
        closing(make_site(tmp_path_factory.mktemp("hosted"), server=spark, **tables)) as site,
    ):
        yield duck, site


def test_the_console_reads_charts_and_runs_sql(twins):
    duck, site = twins
    drugs = GetMedications(patient_id=7, include_ended=True)
    assert (found := get_medications(site, drugs)) == get_medications(duck, drugs) and found["total"] == 3
    reply = run_query(site, Query(sql_query="SELECT person_id, 'a;b' FROM `person` ORDER BY 1 DESC", max_rows=2))
    assert (reply["rows"], reply["truncated"]) == ([[200, "a;b"], [199, "a;b"]], True)
    with pytest.raises(Rejected, match="no table"):
        run_query(site, Query(sql_query=f"SELECT * FROM text.`{site.folder}/site.toml`"))


def test_a_comparison_equals_duckdbs_and_only_aggregates_and_model_rows_come_back(twins, monkeypatch):
    duck, site = twins
    fetched, fetch = [], site.warehouse.fetch
    monkeypatch.setattr(site.warehouse, "fetch", lambda query: fetched.append(fetch(query)) or fetched[-1])
    found = cells_of(site, COMPARE)
    assert found == cells_of(duck, COMPARE)
    assert any(cell.profile for cell in found.values())
    assert found["compare", "cases", "y", "target"].persons.low > 0
    assert "person" not in site.store.fetch(sql("SELECT table_name FROM information_schema.tables"))[0].to_pylist()
    members, covariates = (one for one in fetched if "person_id" in one.column_names)
    counts = (["seen", "persons"], ["concept", "records"])  # by day and by concept: a first study fetches them
    assert all(len(one) < 40 or one.column_names in counts for one in fetched if "person_id" not in one.column_names)
    assert 60 < len(members) <= 120
    assert len(covariates) <= 3 * len(members)


def test_answers_do_not_depend_on_the_clusters_defaults(spark):
    person = {
        "person_id": [1],
        "birth_datetime": pa.array([datetime.datetime(1980, 1, 1, 23)], pa.timestamp("us", "UTC")),
        "seen": [datetime.date(1500, 3, 1)],
    }
    text = "${spark.app.name};\n\\'"
    with remote_at(spark.host({"people_of_old": pa.table(person)})) as remote:
        query = """SELECT CAST(birth_datetime AS DATE) AS born, seen, days_from(seen, CAST('1600-03-01' AS DATE)) AS n,
                          :text AS said, 1 / (person_id - 1) AS undefined FROM people_of_old"""
        found = one_row(remote, sql(query, text=exp.Literal.string(text)))
        assert found == (datetime.date(1980, 1, 1), datetime.date(1500, 3, 1), 36525, text, None)
        with pytest.raises(WarehouseError, match="CAST_INVALID_INPUT") as failure:
            remote.fetch(sql("SELECT CAST('1970-13-40' AS DATE)"))
        assert failure.value.cause == "engine_error"


def test_a_schema_is_named_with_or_without_its_catalog(spark):
    person = pa.table({"PERSON_ID": [1], "gender_concept_id": [0], "year_of_birth": ["1970"]})
    schema = spark.host({"person": person}).rpartition("=")[2]
    with remote_at(spark.url) as remote:
        for name in (schema, f"spark_catalog.{schema}"):
            stored = discover(remote.driver, name, None, False)["person"]
            assert stored.path == ("spark_catalog", schema, "person")
            assert stored.columns["year_of_birth"] == ("year_of_birth", "text")


def test_the_time_limit_stops_the_statement_in_the_cluster(spark):
    with remote_at(spark.url, seconds=2) as remote:
        with pytest.raises(WarehouseError) as failure:
            remote.fetch(ENDLESS)
        assert failure.value.cause == "timed_out"
        remote.driver.seconds = 60
        assert one_row(remote, ONE) == (1,)


def test_an_interrupt_stops_the_statement(spark):
    with remote_at(spark.url, seconds=60) as remote:
        stopping = threading.Thread(target=lambda: eventually(lambda: remote.driver._stopped) or remote.interrupt())
        stopping.start()
        with pytest.raises(WarehouseError, match="stopped"):
            remote.fetch(ENDLESS)
        stopping.join()
        assert one_row(remote, ONE) == (1,)


def test_a_lost_session_is_replaced_with_its_settings(spark):
    with remote_at(spark.url) as remote:
        zone = sql("SELECT CURRENT_TIMEZONE() AS zone")
        assert one_row(remote, zone) == ("UTC",)
        remote.driver._connected().client.release_session()
        assert one_row(remote, zone) == ("UTC",)


@pytest.mark.filterwarnings("ignore:.RETRIES_EXCEEDED")
def test_no_message_holds_a_token(spark, capfd):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        closed = f"sc://127.0.0.1:{deaf.getsockname()[1]}/;use_ssl=true;x-databricks-cluster-id=0-a"
        for url in (closed, spark.url.partition(";")[0]):
            with remote_at(f"{url};token=dapi-s3cret%3D") as remote, pytest.raises(WarehouseError) as failure:
                remote.fetch(ONE)
            assert failure.value.cause == "warehouse_down"
            assert "s3cret" not in repr(failure.value) + "".join(capfd.readouterr())


def test_a_databricks_url_gives_the_documented_channel():
    pytest.importorskip("pyspark")
    url = "sc://dbc.example.org:443/;token=a%3Bb;x-databricks-cluster-id=0-a;catalog=omop;spark.sql.cbo.enabled=true"
    channel = driver_for(parse_address(url))._channel()
    assert (channel.endpoint, channel.secure, channel.token) == ("dbc.example.org:443", True, "a;b")
    assert channel.metadata() == [("x-databricks-cluster-id", "0-a")]


def write(file, **columns):
    file.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), file)


WORKER = """
import sys
from site_agent.warehouse.layout import discover
from tests.site_agent.warehouse.test_spark import remote_at, sql, one_row
with remote_at(sys.argv[1]) as remote:
    remote.layout |= discover(remote.driver, None, None, False)
    for line in sys.stdin:
        print(*one_row(remote, sql(line)), flush=True)
"""


def test_local_spark_reads_changing_files_in_place_and_dies_with_its_worker(tmp_path):
    """One test, since each Java takes long to start."""
    needs_spark()
    source, cwd, scratch = (tmp_path / name for name in ("cdm [1]", "cwd", "tmp"))
    cwd.mkdir()
    scratch.mkdir()
    night = pa.array([datetime.datetime(1970, 1, 1, 23)], pa.timestamp("ns"))  # as pandas saves it

    midnight = pa.array([datetime.datetime(2019, 12, 31, 23)], pa.timestamp("ns", "Europe/Amsterdam"))
    write(source / "death.parquet", person_id=[1970], death_date=midnight)
    # Amsterdam's midnights in winter and summer, in files that do not name the zone.
    unnamed = [datetime.datetime(2019, 12, 31, 23), datetime.datetime(2020, 6, 30, 22)]
    unzoned = {
        "specimen": {"use_deprecated_int96_timestamps": True, "store_schema": False},  # as Spark writes
        "measurement": {"store_schema": False},  # as DuckDB does
        "observation": {},
    }
    for table, options in unzoned.items():
        rows = dict.fromkeys(("person_id", f"{table}_concept_id"), (1970, 1970))
        rows[f"{table}_date"] = pa.array(unnamed, pa.timestamp("us", "UTC"))
        pq.write_table(pa.table(rows), source / f"{table}.parquet", **options)

    def add_person(year):
        file = source / f"PERSON/year_of_birth={year}/part-0.snappy.parquet"
        write(file, person_id=[year], gender_concept_id=[0], birth_datetime=night)

    def summary():
        query = """SELECT COUNT(*) AS n, MAX(y) AS y, CAST(MAX(born) AS DATE) AS d FROM (SELECT DISTINCT person_id,
                   year_of_birth AS y, birth_datetime AS born FROM person) AS p"""
        print(*query.split(), file=worker.stdin, flush=True)
        return worker.stdout.readline()

    add_person(1970)
    command = [sys.executable, "-c", WORKER, f"spark://{source}?cores=1&memory=1g"]
    env = os.environ | {"PYTHONPATH": __file__.rpartition("/tests/")[0], "TMPDIR": str(scratch)}
    env["JAVA_TOOL_OPTIONS"] = " ".join(QUICK_START)
    with subprocess.Popen(
        command, cwd=cwd, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as worker:
        try:
            assert summary() == "1 1970 1970-01-01\n"  # and nothing from Java before it
            add_person(1980)
            assert summary() == "2 1980 1970-01-01\n"
            print("SELECT death_date FROM death", file=worker.stdin, flush=True)
            assert worker.stdout.readline() == "2020-01-01\n"
            for table in unzoned:
                print(
                    f"SELECT MIN({table}_date) AS a, MAX({table}_date) AS b FROM {table}", file=worker.stdin, flush=True
                )
                assert worker.stdout.readline() == "2020-01-01 2020-07-01\n"
            (java,) = psutil.Process(worker.pid).children()
            started = [java, *java.children(recursive=True)]  # Spark runs short commands of its own
            listening = {one.laddr.ip for one in java.net_connections() if one.status == "LISTEN"}
            assert listening and listening <= {"127.0.0.1", "::ffff:127.0.0.1"}
            assert [one.stat().st_mode & 0o777 for one in scratch.iterdir()] == [0o700]
            assert any(scratch.glob("*/blockmgr-*"))
        finally:
            worker.kill()
    eventually(lambda: all(not one.is_running() or one.status() == psutil.STATUS_ZOMBIE for one in started))
    assert [*cwd.iterdir(), *scratch.iterdir()] == []
    assert [one.name for one in source.rglob("*/*") if one.is_file()] == ["part-0.snappy.parquet"] * 2


def test_local_spark_tells_of_a_missing_part_before_it_starts(tmp_path):
    pytest.importorskip("pyspark")
    for number in (1, 3):
        write(tmp_path / f"person_{number}.parquet", person_id=[number])
    with remote_at(f"spark://{tmp_path}") as remote:
        (doubt,) = remote.driver.states({"person": ("global_temp", "person")})["person"].doubts
    assert "lack person_2" in doubt.fault


@pytest.mark.parametrize(
    ("url", "files", "words"),
    [
        ("spark://master:7077", [], "three slashes"),
        ("spark://{}?memory=lots", [], "option memory"),
        ("spark://{}/absent", [], "is no folder"),
        ("spark://{}", ["death.parquet"], "no person table"),
        ("spark://{}", ["person.csv"], "reads only Parquet"),
        ("spark://{}", ["person/part-0.parquet", "person/_delta_log/0.json"], "deleted rows"),
        ("sc://localhost/cdm", [], "no user, password or path"),
    ],
)
def test_a_wrong_source_is_refused_before_spark_starts(tmp_path, url, files, words):
    pytest.importorskip("pyspark")
    for name in files:
        write(tmp_path / name, person_id=[1])
    with pytest.raises(InvalidInput, match=words), remote_at(url.format(tmp_path)) as remote:
        discover(remote.driver, None, None, False)
