"""The two drivers against mocks that have the installed libraries' signatures. Nothing here opens a connection."""

import datetime
import os
from decimal import Decimal
from importlib import import_module
from types import SimpleNamespace
from unittest.mock import Mock, create_autospec

import pyarrow as pa
import pytest

from site_agent.warehouse.address import parse_address
from site_agent.warehouse.drivers import WarehouseError, driver_for
from site_agent.warehouse.remote import Remote
from site_agent.warehouse.sql import sql
from specs.errors import InvalidInput

mssql_python = pytest.importorskip("mssql_python")
connector = pytest.importorskip("snowflake.connector")
_ConnectionStringParser = import_module("mssql_python.connection_string_parser")._ConnectionStringParser
sqlstate_to_exception = import_module("mssql_python.exceptions").sqlstate_to_exception
ConnectionConfig = import_module("snowflake.connector.connection_config").ConnectionConfig
FIELD_NAME_TO_ID = import_module("snowflake.connector.constants").FIELD_NAME_TO_ID

QUERY = sql("SELECT 1 AS n")
MSSQL = "sqlserver://ann:p%3Bw%7Dd@db.invalid:1444/cdm"
SNOWFLAKE = "snowflake://ann@org-account/CDM/OMOP?warehouse=SMALL"


def remote(url):
    return Remote(driver_for(parse_address(url), 2.5), {})


def mocked(monkeypatch, library, connection_class, cursor_class):
    connection, cursor = (create_autospec(one, instance=True) for one in (connection_class, cursor_class))
    connection.cursor.return_value = cursor.execute.return_value = cursor.__enter__.return_value = cursor
    cursor.__exit__.return_value = False
    monkeypatch.setattr(library, "connect", connect := create_autospec(library.connect, return_value=connection))
    return SimpleNamespace(connect=connect, connection=connection, cursor=cursor)


@pytest.fixture
def microsoft(monkeypatch):
    made = mocked(monkeypatch, mssql_python, mssql_python.Connection, mssql_python.Cursor)
    made.cursor.fetchall.return_value = [(16, 3)]
    made.cursor.arrow_batch.side_effect = [pa.record_batch({"n": pa.array(n, pa.int32())}) for n in ([1], [2], [])]
    return made


@pytest.fixture
def snow(monkeypatch):
    monkeypatch.setenv("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "false")
    library = connector
    made = mocked(monkeypatch, library, library.SnowflakeConnection, library.cursor.SnowflakeCursor)
    made.cursor.description = [SimpleNamespace(name="N", type_code=FIELD_NAME_TO_ID["FIXED"], scale=0)]
    made.cursor.fetch_arrow_batches.return_value = []
    return made


def test_sql_server_is_asked_encrypted_and_with_a_time_limit(microsoft):
    assert remote(MSSQL).fetch(QUERY).to_pydict() == {"n": [1, 2]}
    read = _ConnectionStringParser(validate_keywords=True)._parse(microsoft.connect.call_args.args[0])
    assert read == {"server": "db.invalid,1444", "database": "cdm", "uid": "ann", "pwd": "p;w}d", "encrypt": "yes"}
    assert microsoft.connection.timeout == 3


@pytest.mark.parametrize(("version", "edition", "refused"), [(15, 3, True), (12, 5, False)])
def test_sql_server_2019_is_refused_and_azure_is_not(microsoft, version, edition, refused):
    microsoft.cursor.fetchall.return_value = [(version, edition)]
    if refused:
        with pytest.raises(InvalidInput, match="SQL Server 2022"):
            remote(MSSQL).fetch(QUERY)
    else:
        assert remote(MSSQL).fetch(QUERY).num_rows == 2


@pytest.mark.parametrize(
    ("state", "cause", "connections"),
    [
        ("HYT00", "timed_out", 1),
        ("HY008", "timed_out", 1),
        ("42000", "engine_error", 1),
        ("08S01", "warehouse_down", 2),
    ],
)
def test_sql_servers_errors_have_a_cause_and_the_next_study_runs(microsoft, state, cause, connections):
    error, warehouse = sqlstate_to_exception(state, "with p;w}d"), remote(MSSQL)
    microsoft.cursor.execute.side_effect = [None, error, None, None]
    microsoft.connection.execute.side_effect = error if cause == "warehouse_down" else None
    with pytest.raises(WarehouseError) as raised:
        warehouse.fetch(QUERY)
    assert (raised.value.cause, "p;w}d" in raised.value.message) == (cause, False)
    assert (warehouse.fetch(QUERY).num_rows, microsoft.connect.call_count) == (2, connections)


def test_sql_server_cancels_the_running_statement(microsoft):
    microsoft.cursor.hstmt = Mock(spec=mssql_python.ddbc_bindings.SqlHandle)
    warehouse = remote(MSSQL)
    next(running := warehouse.batches(QUERY))
    warehouse.driver.interrupt()
    running.close()
    warehouse.driver.interrupt()
    microsoft.cursor.hstmt._cancel.assert_called_once_with()


@pytest.mark.parametrize(
    ("login", "authenticator"),
    [("&private_key_file=/k.p8&private_key_password=x", "SNOWFLAKE_JWT"), ("&token=t", "PROGRAMMATIC_ACCESS_TOKEN")],
)
def test_snowflake_knows_every_setting_and_probes_nothing(snow, login, authenticator):
    assert remote(SNOWFLAKE + login).fetch(QUERY).to_pydict() == {"n": []}
    config = ConnectionConfig.from_kwargs(**snow.connect.call_args.kwargs)
    assert (config.account, config.database, config.schema) == ("org-account", "CDM", "OMOP")
    assert (config.authenticator, config._extra) == (authenticator, {})
    assert config.session_parameters["STATEMENT_TIMEOUT_IN_SECONDS"] == 3
    assert config.session_parameters["CLIENT_TELEMETRY_ENABLED"] is False
    assert os.environ["SNOWFLAKE_DISABLE_PLATFORM_DETECTION"] == "true"


def test_snowflakes_batches_get_one_type(snow):
    day = datetime.date(2020, 1, 1)
    snow.cursor.description += [SimpleNamespace(name="DAY", type_code=FIELD_NAME_TO_ID["DATE"], scale=None)]
    numbers = [pa.array([1], pa.int8()), pa.array([Decimal(2**53 + 1)], pa.decimal128(38, 0))]
    snow.cursor.fetch_arrow_batches.return_value = [pa.table({"N": one, "DAY": [day]}) for one in numbers]
    assert remote(SNOWFLAKE).fetch(QUERY).to_pydict() == {"n": [1, 2**53 + 1], "day": [day, day]}


def test_snowflake_renews_an_expired_session_and_cancels_only_its_own(snow):
    warehouse = remote(SNOWFLAKE)
    warehouse.fetch(QUERY)
    snow.connection.is_valid.return_value, snow.connection.session_id = False, 77
    warehouse.fetch(QUERY)
    warehouse.driver.interrupt()
    assert snow.connect.call_count == 2
    snow.cursor.execute.assert_called_with("SELECT SYSTEM$CANCEL_ALL_QUERIES(77)")


PATHS = {"person": ("cdm", "person"), "death": ("cdm", "death")}


def test_sql_server_names_its_filters_or_says_that_it_cannot_see_them(microsoft):
    answers = [[(16, 3)], [(1,)], [("cdm", "person", 9)], [("death", "death (ward_only(id))")], [(0,)]]
    microsoft.cursor.fetchall.side_effect = answers
    driver = remote(MSSQL).driver
    states = driver.states(PATHS)
    assert (states["person"].mark, states["person"].doubts) == ("9", ())
    assert "ward_only" in states["death"].doubts[0].fault
    assert "VIEW DEFINITION" in driver.states(PATHS)["person"].doubts[0].mend


def test_snowflake_finds_a_row_access_policy_in_the_plan(snow):
    plain, guarded = [(1, "TableScan", "CDM.PERSON")], [(1, "DynamicSecureView", '"DEATH (+ RowAccessPolicy)"')]
    snow.cursor.fetchall.side_effect = [plain + guarded, plain, guarded]
    states = remote(SNOWFLAKE).driver.states(PATHS)
    assert [name for name, state in states.items() if state.doubts] == ["death"]
    snow.cursor.execute.assert_called_with('EXPLAIN SELECT COUNT(*) FROM "cdm"."death"', None)


@pytest.mark.parametrize("url", ["sqlserver:///cdm", "snowflake://ann@account", SNOWFLAKE + "&pasword=hidden"])
def test_a_bad_url_is_refused_before_connecting(microsoft, snow, url):
    with pytest.raises(InvalidInput) as raised:
        remote(url).fetch(QUERY)
    assert "hidden" not in raised.value.message + raised.value.suggestion
    assert not (microsoft.connect.called or snow.connect.called)
