"""SQL, charts and cohorts through a real client, on a store and on PostgreSQL."""

import datetime
import hashlib

import pytest
from dateutil.relativedelta import relativedelta

from tests.ward_console import BIG, DIABETES, LONG, WARD, console, ward


@pytest.fixture(scope="module", params=["duckdb", "postgres"])
def opened(request, tmp_path_factory):
    server = request.getfixturevalue("postgres") if request.param == "postgres" else None
    site = ward(tmp_path_factory.mktemp("ward"), server)
    with console(site) as session:
        session.site, session.dialect = site, request.param
        yield session


def test_tables_are_listed_and_described(opened):
    listed = opened("list_clinical_tables")
    rows = {one["name"]: one["row_count"] for one in listed["tables"]}
    assert (listed["dialect"], rows.keys(), rows["person"]) == (opened.dialect, WARD.keys(), 60)
    for name, count in rows.items():
        assert opened("describe_table", table_name=name.upper())["row_count"] == count
        assert opened.sql(f"SELECT * FROM {name}")["row_count"] == count
    columns = {one["name"]: one for one in opened("describe_table", table_name="death")["columns"]}
    assert columns["death_date"] == {"name": "death_date", "type": "DATE", "sample_values": ["2020-05-01"]}
    assert "condition_occurrence" in opened("describe_table", table_name="conditions")["error"]["suggestion"]


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("select death_date AS update_date, 'drop table; --' as created from DEATH;",
         [["2020-05-01", "drop table; --"]]),
        ("/* delete */ SELECT 'it''s \\' AS \"insert\" -- ; DROP", [["it's \\"]]),
        ("SELECT AVG(year_of_birth), SUM(person_id) / 1.0 FROM person WHERE person_id < 4", [[5890 / 3, 6]]),
        ("SELECT person_id, 1, 1 FROM person_name ORDER BY 1 DESC LIMIT 2", [[str(BIG), 1, 1], ["2", 1, 1]]),
        ("WITH person AS (SELECT * FROM person WHERE person_id < 3) SELECT COUNT(person.person_id) FROM person", [[2]]),
        ("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 4) SELECT SUM(i) FROM n", [[10]]),
        ("(SELECT person_id FROM death) UNION SELECT 1 ORDER BY 1", [[1], [2]]),
        ("SELECT concept_name FROM note JOIN visit_occurrence v USING (visit_occurrence_id) "
         "JOIN concept c ON c.concept_id = v.visit_concept_id WHERE note_text ILIKE '%pain%'", [["Inpatient visit"]]),
        ("SELECT EXTRACT(YEAR FROM death_date), date_part('month', death_date), CAST(death_date + INTERVAL '1 day' AS "
         "DATE), CAST(date_trunc('year', death_date) AS DATE) FROM death", [[2020, 5, "2020-05-02", "2020-01-01"]]),
        ("SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY t.n) FROM generate_series(1, 5) AS t(n)", [[3]]),
        ("SELECT CAST('NaN' AS FLOAT8), NULL, TRUE, ARRAY[1, 2], now() > DATE '2000-01-01'",
         [["nan", None, True, [1, 2], True]]),
        ("SELECT person_id FROM person WHERE person_id = 0", []),
        ("SELECT age(death_date, DATE '1940-05-01'), 'infinity'::date, ROW(1, 2) IS NULL FROM death",
         [["80 years", "infinity", False]]),
    ],
)  # fmt: skip
def test_a_query_that_only_reads_is_answered(opened, query, rows):
    reply = opened.sql(query)
    assert (reply.get("rows"), reply.get("truncated")) == (rows, False), reply


def test_a_column_may_be_named_with_its_schema(opened):
    table = {"duckdb": "main.death", "postgres": "cdm.death"}[opened.dialect]
    assert opened.sql(f"SELECT {table}.person_id FROM {table}")["rows"] == [[2]]


def test_a_cut_result_says_so(opened):
    assert not opened.sql("SELECT * FROM person", max_rows=60)["truncated"]
    for query, most, rows in [
        ("SELECT * FROM person", 59, 59),
        ("SELECT * FROM generate_series(1, 5000) LIMIT 4000", 9999, 1000),
        ("SELECT repeat('x', 20000) FROM generate_series(1, 500)", None, 99),
        ("SELECT repeat('x', 20000)", None, 1),
    ]:
        reply = opened.sql(query, max_rows=most)
        assert (reply["row_count"], reply["truncated"]) == (rows, True) and "cut" in reply["message"]


HARMFUL = """
DELETE FROM person
UPDATE person SET year_of_birth = 1
INSERT INTO death (person_id) VALUES (1)
DROP TABLE person
TRUNCATE person
CREATE TEMP TABLE t AS SELECT 1
SELECT * INTO t FROM person
SELECT * FROM person FOR UPDATE
WITH gone AS (DELETE FROM person RETURNING *) SELECT * FROM gone
SELECT 1; DELETE FROM person
SELECT 1; SELECT 2
SELECT 1) TO '{new}' --
COPY person TO '{new}'
COPY (SELECT 1) TO PROGRAM 'touch {new}'
EXPORT DATABASE '{new}'
ATTACH '{new}' AS other
EXPLAIN ANALYZE DELETE FROM person
SET enable_external_access = true
PRAGMA database_list
CALL checkpoint()
DO $$ BEGIN DELETE FROM person; END $$
SELECT * FROM read_csv('{secret}')
SELECT * FROM read_text('{secret}')
SELECT * FROM read_blob('{store}')
SELECT * FROM glob('{secret}')
SELECT * FROM '{secret}'
SELECT * FROM "{secret}"
SELECT * FROM (WITH "{secret}" AS (SELECT 1) SELECT 1) a, "{secret}"
SELECT * FROM (SUMMARIZE '{secret}')
SELECT * FROM query('SELECT 1')
SELECT pg_read_file('{secret}')
SELECT pg_catalog."pg_read_file"('{secret}')
SELECT ('{secret}'::text).pg_read_file
SELECT f.pg_read_file FROM unnest(ARRAY['{secret}']) f
SELECT unnest.pg_read_file FROM unnest(ARRAY['{secret}'])
SELECT f.pg_read_file FROM person, LATERAL lower('{secret}') f
SELECT date_part('year FROM now()), pg_read_file($${secret}$$), EXTRACT(year', now())
SELECT lo_export(lo_from_bytea(0, 'x'), '{new}')
SELECT query_to_xml('DELETE FROM person', true, true, '')
SELECT set_config('transaction_read_only', 'off', false)
SELECT nextval('s')
SELECT * FROM pg_shadow
SELECT * FROM information_schema.tables
SELECT * FROM site_catalog
SELECT * FROM elsewhere.person
"""


def test_nothing_is_written_and_no_file_is_read(opened, tmp_path):
    (secret := tmp_path / "secret.csv").write_text("word\nswordfish\n")

    def state():
        files = {*opened.site.rglob("*"), *tmp_path.rglob("*")} - {opened.site / "audit.jsonl"}
        data = [sorted(map(str, opened.sql(f"SELECT * FROM {name}")["rows"])) for name in WARD]
        return data, {file: file.is_file() and hashlib.sha256(file.read_bytes()).digest() for file in files}

    opened("list_clinical_tables")
    before, places = state(), {"secret": secret, "new": tmp_path / "new", "store": opened.site / "store.duckdb"}
    for query in HARMFUL.format(**places).strip().splitlines():
        reply = opened.sql(query)
        assert "error" in reply and "swordfish" not in str(reply), query
    assert state() == before


def test_a_fault_is_explained_and_the_next_call_works(opened):
    assert "nonesuch" in opened.sql("SELECT nonesuch FROM person")["error"]["message"]
    for query, code in [
        ("SELECT CAST(person_source_value AS INT) FROM person", "query_failed"),
        ("SELECT FROM WHERE (", "invalid_sql"),
        ("SELECT 'open", "invalid_sql"),
        ("-- nothing", "not_one_statement"),
        (" ", "invalid_arguments"),
        ("SELECT '\0'", "invalid_arguments"),
        ("SELECT " + "1," * 20_000 + "1", "invalid_arguments"),
        ("SELECT " + "(" * 500 + "1" + ")" * 500, "too_large"),
        ("SELECT 1 FROM death" + " JOIN death" * 40, "too_large"),
        ("SELECT " + "NOT " * 4000 + "TRUE", "too_large"),
    ]:
        assert opened.sql(query)["error"]["code"] == code, query[:50]
    assert opened.refusal("drop_table") == "unknown_tool"
    assert opened.sql("SELECT 1")["rows"] == [[1]]


def test_a_slow_query_is_stopped(opened):
    settings = opened.site / "site.toml"
    usual = settings.read_text()
    settings.write_text(usual.replace("console_seconds = 30", "console_seconds = 0.3"))
    try:
        slow = "SELECT MAX(MD5(CONCAT(a.n, b.n))) FROM generate_series(1, 99999) a(n), generate_series(1, 99999) b(n)"
        assert opened.sql(slow)["error"]["code"] == "timed_out"
    finally:
        settings.write_text(usual)
    assert opened.sql("SELECT 1")["rows"] == [[1]]


def age(born):
    return relativedelta(datetime.date.today(), datetime.date.fromisoformat(born)).years


@pytest.mark.parametrize(
    ("filters", "found"),
    [
        ({"source_id": " mrn-002 "}, [2]),
        ({"source_id": "MRN-00"}, []),
        ({"name": "fernvale"}, [1, 2]),
        ({"name": "O’FERN, zoe"}, [1]),
        ({"name": "ZOË"}, [1]),
        ({"name": "Iván"}, [BIG]),
        ({"name": "oe"}, [1]),
        ({"name": "omar mossford"}, []),
        ({"name": "%"}, []),
        ({"name": "x' OR '1'='1"}, []),
        ({"sex": "M"}, [2, BIG]),
        ({"min_age": 80, "max_age": 80, "sex": "male"}, [2]),  # at death
        ({"min_age": age("1990-01-01"), "max_age": age("1990-01-01")}, [BIG]),
        ({"condition": "diabetes mellitus"}, [1, BIG]),
        ({"condition": 201}, [1]),
        ({"condition": "Diabetes mellitus", "sex": "female"}, [1]),
    ],
)
def test_patients_are_found(opened, filters, found):
    reply = opened("search_patients", **filters)
    assert [int(one["patient_id"]) for one in reply["patients"]] == found
    assert (reply["total"], "message" in reply) == (len(found), not found)


def test_a_near_condition_is_offered_and_not_taken(opened):
    error = opened("search_patients", condition="diabetes")["error"]
    assert error["code"] == "unknown_condition" and "Diabetes mellitus (200)" in error["suggestion"]


@pytest.mark.parametrize(
    ("tool", "arguments", "key", "total"),
    [("search_patients", {}, "patients", 60), ("list_encounters", {"patient_id": 3}, "encounters", 55)],
)
def test_a_list_stops_at_fifty_and_goes_on_from_there(opened, tool, arguments, key, total):
    first, rest, past = (opened(tool, **arguments, offset=n) for n in (0, 50, 100))
    assert (len(first[key]), first["truncated"], rest["truncated"]) == (50, True, False)
    assert "offset 50" in first["message"] and past["total"] == first["total"] == total
    assert len({str(one) for one in first[key] + rest[key]}) == total


def test_a_chart(opened):
    chart = opened("get_patient", patient_id="1")
    counts = {name: n for name, n in chart.pop("record_counts").items() if n}
    assert counts == {
        "observation_period": 1,
        "visit_occurrence": 2,
        "condition_occurrence": 2,
        "drug_exposure": 5,
        "note": 2,
    }
    assert chart == {
        "patient_id": "1", "source_id": "MRN-001", "name": "Zoë O'Fernvale", "sex": "female", "age": age("1950-03-09"),
        "birth_date": "1950-03-09", "death_date": None, "race": "White", "ethnicity": None,
        "observation_periods": [{"start": "2010-01-01", "end": "2020-06-30"}],
    }  # fmt: skip
    assert opened("get_patient", patient_id=2)["birth_date"] == "1940"
    visits = opened("list_encounters", patient_id=1)["encounters"]
    assert [(one["encounter_id"], one["type"], one["diagnoses"]) for one in visits] == [
        ("11", "Outpatient visit", ["Type 2 diabetes mellitus"]),
        ("10", "Inpatient visit", ["Type 2 diabetes mellitus"]),
    ]


def test_large_ids_chain_and_a_rounded_one_is_refused(opened):
    (found,) = opened("search_patients", name="Mossford")["patients"]
    (visit,) = opened("list_encounters", patient_id=found["patient_id"])["encounters"]
    assert (found["patient_id"], visit["encounter_id"]) == (str(BIG), str(BIG + 2))
    assert opened("get_notes", patient_id=found["patient_id"], encounter_id=visit["encounter_id"])["message"]
    for wrong in (int(float(BIG)), 1.5, True, "MRN-001", "1 OR 1=1", str(2**63), None):
        assert opened.refusal("get_patient", patient_id=wrong) == "invalid_arguments"
    for tool in ("get_patient", "list_encounters", "get_notes", "get_medications"):
        assert opened.refusal(tool, patient_id=999) == "patient_not_found"


def test_a_note_is_a_preview_until_it_is_asked_for(opened):
    def texts(**more):
        return [(one["text"], one["truncated"]) for one in opened("get_notes", patient_id=1, **more)["notes"]]

    assert texts() == [("x" * 500, False), (LONG[:500], True)]
    assert texts(encounter_id="10") == texts(note_id=1) == [(LONG, False)]
    assert opened.refusal("get_notes", patient_id=2, encounter_id=10) == "encounter_not_found"
    assert opened.refusal("get_notes", patient_id=2, note_id=1) == "note_not_found"


def test_medications_are_current_on_the_last_day_of_the_data(opened):
    def drugs(patient=1, **more):
        reply = opened("get_medications", patient_id=patient, **more)
        return reply["as_of"], [(one["medication_id"], one["name"], one["status"]) for one in reply["medications"]]

    current = [("3", "aspirin", "current"), ("1", "metformin", "current"), ("5", "aspirin", "unknown")]
    assert drugs() == ("2020-06-30", current)
    assert set(drugs(include_ended=True)[1]) == {*current, ("2", "aspirin", "ended"), ("4", "metformin", "ended")}
    assert drugs(as_of="2019-01-30")[1] == [("2", "aspirin", "current"), current[2]]
    assert drugs(2)[1] == [] and "include_ended" in opened("get_medications", patient_id=2)["message"]  # he has died


def test_a_cohort_is_listed_with_its_index_dates(opened):
    def entries(spec):
        reply = opened("list_cohort", spec=spec)
        return reply["patient_count"], [(one["patient_id"], one["index_date"]) for one in reply["patients"]]

    assert entries(DIABETES) == (2, [("1", "2019-02-01"), (str(BIG), "2015-01-01")])
    every = DIABETES.replace("{entry: diagnosed}", "{entry: diagnosed, pick: all}")
    assert entries(every) == (2, [("1", "2019-02-01"), ("1", "2020-03-01"), (str(BIG), "2015-01-01")])
    assert opened.refusal("list_cohort", spec=DIABETES.replace("condition", "specimen")) == "unavailable"
    assert opened.refusal("list_cohort", spec={"cohort": 1}) == "invalid_input"
    assert opened.refusal("list_cohort", spec=str(opened.site / "site.toml")) == "invalid_input"
    assert opened.refusal("list_cohort") == "invalid_arguments"
