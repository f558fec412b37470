"""PostgreSQL as hospitals set it up: its names, types, logins and limits."""

import datetime
import math
from contextlib import closing
from urllib.parse import quote

import pytest

from site_agent.creation import create_site
from site_agent.study import Site
from site_agent.warehouse.address import parse_address
from site_agent.warehouse.drivers import WarehouseError, driver_for
from specs.errors import InvalidInput
from tests.tiny_site import EXACT, ask, cells_of, make_site
from tests.warehouses.cluster import cluster
from tests.warehouses.ward import ILL, SCHEMA, persons_in

MEASURED = """
    concepts: {lab: {include: [7]}}
    events: {lab: {table: measurement, concepts: lab}}
    cohort: {entry: lab, where: [{value: {eq: 5.7, raw: true}}, {date: {eq: 2015-06-01}}]}
    analyses: [{kind: count}]
"""


def site_on(url, folder, **options):
    create_site(folder / "site", "ward", url, policy=EXACT, **options)
    return closing(Site(folder / "site"))


def rows_of(url, statement, seconds=None):
    with closing(driver_for(parse_address(url), seconds)) as driver, driver.guarded():
        return [tuple(row.values()) for batch in driver.batches(statement) for row in batch.to_pylist()]


def test_views_with_capitals_and_a_percent_sign_are_found_by_the_search_path(ward, tmp_path):
    ward.run(
        f"""CREATE SCHEMA "100% Research"; GRANT USAGE ON SCHEMA "100% Research" TO {ward.login};
        SET search_path = "100% Research";
        CREATE VIEW "PERSON" ("PERSON_ID", "GENDER_CONCEPT_ID", "YEAR_OF_BIRTH") AS
            SELECT * FROM cdm.person WHERE person_id > 10;
        CREATE MATERIALIZED VIEW "Observation_Period" AS SELECT * FROM cdm.observation_period;
        CREATE VIEW "CONDITION_OCCURRENCE" AS SELECT * FROM cdm.condition_occurrence;
        GRANT SELECT ON ALL TABLES IN SCHEMA "100% Research" TO {ward.login}"""
    )
    with pytest.raises(InvalidInput, match=r"Choose one with --schema\. Schemas with one: 100% Research, cdm"):
        site_on(ward.url, tmp_path)
    options = quote('-c search_path="100%\\ Research"')
    with site_on(f"{ward.url}?sslmode=disable&options={options}", tmp_path) as site:
        assert persons_in(site, ILL) == 20


@pytest.mark.parametrize(
    ("ids", "day", "number", "written"),
    [
        ("text", "text", "text", "'7.0', ' 20150601', ' 5.7 '"),
        ("numeric", "timestamp", "real", "7.00, '2015-06-01 23:59', 5.7"),
        ("numeric(19, 0)", "varchar(30)", "numeric(8, 3)", "7, '2015-06-01T08:00:00', 5.7"),
        ("real", "timestamptz", "float8", "7, '2015-06-01 12:00', 5.7"),
    ],
)
def test_columns_of_other_types_are_read_as_the_cdms(ward, tmp_path, ids, day, number, written):
    ward.run(
        f"""CREATE TABLE cdm.measurement
            (person_id {ids}, measurement_concept_id {ids}, measurement_date {day}, value_as_number {number});
        INSERT INTO cdm.measurement VALUES (1, {written}), (2, {written}), (3, NULL, NULL, NULL);
        GRANT SELECT ON cdm.measurement TO {ward.login}"""
    )
    with site_on(ward.url, tmp_path) as site:
        assert persons_in(site, MEASURED) == 2
        listed = cells_of(site, MEASURED.replace("{kind: count}", "{kind: top, of: lab}"))
        assert listed["top", "listed", "7"].persons.low == 2


def test_text_dates_that_could_be_read_two_ways_are_refused(ward, tmp_path):
    ward.run("ALTER TABLE cdm.condition_occurrence ALTER condition_start_date TYPE text USING '03/04/05'")
    with pytest.raises(InvalidInput, match=r"cdm\.condition_occurrence\.condition_start_date holds dates as text"):
        site_on(ward.url, tmp_path)


def test_a_table_that_the_login_may_not_read_is_named_unless_it_holds_notes(ward, tmp_path):
    ward.run("CREATE TABLE cdm.note (note_text text); CREATE TABLE cdm.death (person_id int, death_date date)")
    with pytest.raises(InvalidInput, match=r"The login may not read cdm\.death\.\nGrant it SELECT"):
        site_on(ward.url, tmp_path)
    assert not (tmp_path / "site").exists()


def test_even_a_superuser_cannot_write(postgres):
    assert rows_of(postgres.url, "SELECT current_setting('transaction_read_only')") == [("on",)]
    with pytest.raises(WarehouseError, match="read-only transaction"):
        rows_of(postgres.url, "UPDATE pg_description SET description = '' WHERE false RETURNING 1")


@pytest.mark.parametrize(("options", "seconds"), [("", 0.05), ("?options=-c%20statement_timeout%3D200", 1800)])
def test_the_shorter_of_the_sites_and_the_servers_time_limits_holds(postgres, options, seconds):
    with pytest.raises(WarehouseError) as stopped:
        rows_of(postgres.url + options, "SELECT pg_sleep(30)", seconds)
    assert stopped.value.cause == "timed_out"


def test_the_memory_that_an_administrator_chose_is_kept(postgres):
    asked = "SELECT current_setting('work_mem')"
    assert rows_of(postgres.url, asked) == [("64MB",)]
    assert rows_of(f"{postgres.url}?options=-c%20work_mem%3D2MB", asked) == [("2MB",)]


def test_values_arrive_as_they_are_whatever_the_sessions_formats(postgres):
    url = f"{postgres.url}?options=-c%20DateStyle%3DGerman%20-c%20extra_float_digits%3D-3"
    statement = r"""SELECT E'5%s "é",\n\\.' AS a, '' AS b, NULL AS c, 'NA' AS d, DATE '2020-03-04' AS e,
                    0.1::float8 + 0.2 AS f, '-Infinity'::float8 AS g, 9223372036854775807 AS h"""
    expected = ('5%s "é",\n\\.', "", None, "NA", datetime.date(2020, 3, 4), 0.1 + 0.2, -math.inf, 2**63 - 1)
    assert rows_of(url, statement) == [expected]
    assert rows_of(url, "SELECT NULL::int FROM generate_series(1, 2)") == [(None,), (None,)]


def test_a_large_table_comes_in_bounded_batches(postgres):
    with closing(driver_for(parse_address(postgres.url))) as driver:
        batches = [(len(b), b.nbytes) for b in driver.batches("SELECT repeat('x', 999) FROM generate_series(1, 40000)")]
    assert sum(rows for rows, _ in batches) == 40_000
    assert max(size for _, size in batches) < 20e6


def test_a_restart_costs_no_study_and_a_stopped_server_is_reported(tmp_path):
    import psycopg

    with cluster() as server:
        with psycopg.connect(server.url) as owner:
            owner.execute(SCHEMA)
        by_socket = server.url.replace("127.0.0.1", quote(str(server.folder), safe=""))
        with site_on(by_socket, tmp_path) as site:
            assert persons_in(site, ILL) == 30
            server.stop()
            server.start()
            assert persons_in(site, ILL) == 30
            server.stop()
            assert ask(site, ILL).reply.error.code == "warehouse_down"
            assert (site.describe().persons, site.describe().years) == ((100, 100), (2010, 2020))
            with closing(Site(tmp_path / "site")) as cold:
                assert (cold.describe().persons, cold.describe().years) == ((100, 100), None)
            server.start()
            assert persons_in(site, ILL) == 30


@pytest.mark.parametrize("on_server", [False, True])
def test_arithmetic_beyond_a_double_fails_no_study(request, tmp_path, on_server):
    values = {1: 1e99, 2: 1e-99, 3: 2, 4: 0, 5: -1e99}
    site = make_site(
        tmp_path,
        server=request.getfixturevalue("postgres") if on_server else None,
        person=[(n, 8532, 1960, 1, 1) for n in values],
        observation_period=[(n, "0001-01-01", "9999-12-31") for n in values],
        measurement=[(n, n, 7, "2020-01-01", x, 0) for n, x in values.items()],
        concept=[(7, "Lab", "Measurement", "Made", "Class", "S", 7)],
    )
    study = """
        concepts: {lab: {include: [7]}}
        events: {lab: {table: measurement, concepts: lab}}
        variables:
          x: {take: max, of: lab, days: [-30000, 30000], raw: true}
          square: {multiply: [x, x]}
          power: {multiply: [square, square]}
          ratio: {divide: [power, x]}
        cohort: {entry: lab, where: [{any: [{variable: power, ge: 0}, {variable: ratio, lt: 0}]}]}
        analyses: [{kind: count}]
    """
    with closing(site):
        assert persons_in(site, study) == 3  # the two that overflow have no value
