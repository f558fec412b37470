from datetime import date
from pathlib import Path

import duckdb
import pytest

from site_agent.config import Policy
from site_agent.creation import create_site
from site_agent.importing.trial import try_mapping
from site_agent.mapping import views
from site_agent.mapping.codes import resolve
from site_agent.mapping.model import read_mapping
from site_agent.operation.refresh import refresh_site
from site_agent.study import Site
from site_agent.warehouse.findings import findings
from site_agent.warehouse.mapping_report import Missed
from specs.errors import InvalidInput
from tests.site_agent.mapping.small import HEAD, RELATIONSHIPS, records, save
from tests.tiny_site import EXACT, TRUSTED, ask

ICD10 = "codes: code, vocabulary: ICD10CM, domain: condition"
ONE = "id,day,code\n7,2020-01-01,E119\n"


def imported(folder, mapping, policy=EXACT, **tables):
    source = str(save(folder, mapping, **tables))
    return create_site(folder / "site", "n", source, folder / "athena", policy, access=TRUSTED)


def rows(folder, query):
    with duckdb.connect(folder / "site" / "store.duckdb", read_only=True) as store:
        return store.execute(query).fetchall()


@pytest.fixture(scope="module")
def claims(tmp_path_factory):
    folder = tmp_path_factory.mktemp("claims")
    mapping = """
        data_through: 2021-06-30
        periods:
          - table: cover
            person: id
            start: {column: from, format: "%d/%m/%Y"}
            end: {column: to, format: "%m/%d/%Y"}
        visits:
          - {table: dx, person: id, id: claim, start: day, drop: {state: r},
             kind: {column: place, values: {21: inpatient}, other: outpatient}}
        records:
          - {table: dx, person: id, start: day, codes: [dx1, dx2], visit: claim, drop: {state: r}, domain: condition,
             vocabulary: {before: ICD9CM, switch: 2015-10-01, after: ICD10CM}}
          - {table: rx, person: id, start: day, codes: 'it''s "ndc"', vocabulary: NDC, domain: drug, supply: days}
          - {table: lab, person: id, start: day, codes: test, vocabulary: LOINC, local_codes: {NA: 2951-2},
             domain: measurement, value: result, decimal_mark: ",", unit: unit, local_units: {mval: mEq/L},
             operator: {column: sign, values: {GT: ">"}}}
        """
    catalog = imported(
        folder,
        mapping,
        cover="id,from,to\n007,01/02/2010,01/02/2020\n7,01/02/2010,\nA-1,01/02/2010,12/31/9999\n",
        dx="""
            id,claim,place,state,day,dx1,dx2
            007,1,11,P,2015-09-30,2500,
            007,1,21,P,2015-10-01,E1122,Z8639
            7,1,11,,2016-01-01,R69,XYZ
            7,2,11,R,2016-01-01,E119,
            A-1,3,11,P,2016-01-01,NULL,
            """,
        rx_2019='id,day,"it\'s ""ndc""",days\n7,2019-01-01,0093-1048-01,30\n',
        rx_2020='id,day,"it\'s ""ndc""",days\n7,2020-01-01,93104801,\n',
        lab="""
            id;day;test;result;unit;sign
            7;2020-01-01;NA;140,5;MMOL/L;
            7;2020-01-02;2951-2;≤ 100,5;mval;
            7;2020-01-03;2951-2;139;furlongs;gt
            7;2020-01-04;2951-2;<lost>;mval;
            """,
        notes="id,text\n7,hello\n",
    )
    return folder, catalog.mapped


def test_ids_that_differ_by_leading_zeros_are_two_persons(claims):
    query = "SELECT year_of_birth, gender_concept_id FROM person ORDER BY 1"
    assert rows(claims[0], query) == [(1950, 8532), (1960, 8507), (1970, 0)]


def test_each_date_column_has_its_format_and_open_spans_end_with_the_data(claims):
    query = (
        "SELECT observation_start, observation_end FROM periods JOIN person USING (person_id) ORDER BY year_of_birth"
    )
    ends = date(2020, 1, 2), date(2021, 6, 30), date(2021, 6, 30)
    assert rows(claims[0], query) == [(date(2010, 2, 1), end) for end in ends]


def test_codes_reach_the_table_of_each_target_and_unmapped_ones_keep_their_row(claims):
    query = """SELECT condition_source_value, condition_source_concept_id, condition_concept_id, visit_concept_id
               FROM condition_occurrence JOIN visit_occurrence USING (visit_occurrence_id)
               ORDER BY condition_occurrence_id"""
    assert rows(claims[0], query) == [
        ("2500", 21, 1, 9201),
        ("E1122", 12, 1, 9201),
        ("E1122", 12, 2, 9201),
        ("R69", 14, 0, 9202),
        ("XYZ", 0, 0, 9202),
    ]
    query = "SELECT observation_source_value, observation_concept_id, value_as_concept_id FROM observation"
    assert rows(claims[0], query) == [("Z8639", 3, 1)]


def test_a_supply_ends_a_drug_record(claims):
    query = "SELECT drug_concept_id, drug_exposure_end_date, days_supply FROM drug_exposure ORDER BY drug_exposure_id"
    assert rows(claims[0], query) == [(6, date(2019, 1, 30), 30), (6, None, None)]


def test_lab_values_and_units(claims):
    query = """SELECT measurement_concept_id, value_as_number, unit_concept_id, operator_concept_id FROM measurement
               ORDER BY measurement_id"""
    assert rows(claims[0], query) == [
        (8, 140.5, 8753, None),
        (8, 100.5, 9557, 4171754),
        (8, 139, 0, 4172704),
        (8, None, 9557, None),
    ]


def test_every_row_is_accounted_for(claims):
    text = "\n".join(claims[1].lines())
    for line in (
        "Rows: 5 read, 1 filtered out. Written: 3 to visit_occurrence.",
        "Rows: 5 read, 1 filtered out, 1 empty. Written: 5 to condition_occurrence, 1 to observation.",
        "Unmapped: 2 of 5 (40.0%) records, 2 of 5 (40.0%) codes.\n    Commonest: ICD10CM R69 (1), ICD10CM XYZ (1)",
        "Unknown units: 1 of 4 (25.0%).\n    Commonest: furlongs (1)",
        "Values that are no number: 1 of 4 (25.0%).\n    Commonest: <lost> (1)",
        "does not use: notes.",
    ):
        assert line in text


def test_a_code_that_could_be_two_concepts_is_neither(claims):
    expected = {
        ("ICD9CM", "0389"): 5,
        ("ICD9CM", "389"): 4,
        ("ICD9CM", "38.9"): None,
        ("ICD9CM", "V451"): 2,
        ("ICD9CM|ICD10CM", "V451"): None,
        ("ICD9CM|ICD10CM", "E119"): 1,
        ("NDC", "1234-5678-90"): 6,
        ("NDC", "12345-678-90"): 7,
        ("NDC", "1234567890"): None,
        ("NDC", "0093104801"): 6,
        ("CPT4", "100"): 9,
        ("rxnorm", "6809.0"): 6,
        ("SNOMED", "44054006"): 1,
    }
    with duckdb.connect(claims[0] / "site" / "store.duckdb", read_only=True) as store:
        found = {(row["choice"], row["code"]): row["target"] for row in resolve(store, expected).to_pylist()}
    assert {code: found.get(code) for code in expected} == expected


def test_inferred_periods_and_unmapped_codes_are_told_and_a_refresh_follows_each_change(tmp_path):
    people = "id,born,sex\n" + "".join(f"p{n},1950,F\n" for n in range(12))
    dx = "id,day,code\n" + "".join(f"p{n},2020-01-01,E119\np{n},2021-03-04,DM\n" for n in range(12))
    catalog = imported(tmp_path, records(ICD10), Policy(), people=people, dx=dx)
    assert rows(tmp_path, "SELECT DISTINCT observation_start, observation_end FROM periods") == [
        (date(2020, 1, 1), date(2021, 3, 4))
    ]
    site = Site(tmp_path / "site")
    study = "{concepts: {c: {include: [1]}}, events: {e: {table: condition, concepts: c}}, cohort: {entry: e}, "
    warnings = " ".join(ask(site, study + "analyses: [{kind: count}], version: 1}").reply.warnings)
    rate = ask(site, study + "analyses: [{kind: incidence, outcome: e}], version: 1}").reply
    site.close()
    assert rate.status == "cannot_answer" and "raises rates" in rate.error.message
    for told in (warnings, " ".join(one.fault for one in findings(catalog))):
        assert "Over 20% of the condition_occurrence table" in told and "periods are inferred" in told
        assert "DM" not in told

    def concepts():
        return rows(tmp_path, "SELECT DISTINCT condition_concept_id FROM condition_occurrence ORDER BY 1")

    ids = rows(tmp_path, "SELECT person_id FROM person")
    file = tmp_path / "mapping.yaml"
    file.write_text(file.read_text() + "# only a comment\n")
    assert not refresh_site(tmp_path / "site").changed
    file.write_text(file.read_text().replace(ICD10, ICD10 + ", local_codes: {dm: E11.9}"))
    refresh_site(tmp_path / "site")
    assert concepts() == [(1,)]
    (tmp_path / "athena" / "concept_relationship.csv").write_text(RELATIONSHIPS.replace("11,1,", "11,2,"))
    refresh_site(tmp_path / "site")
    assert concepts() == [(2,)]
    (tmp_path / "data" / "people.csv").write_text(people + "a,1940,M\n")
    refresh_site(tmp_path / "site")
    assert set(ids) < set(rows(tmp_path, "SELECT person_id FROM person"))


SPANS = "periods: [{table: dx, person: id, start: day, end: code}]"
LAB = records("codes: code, vocabulary: LOINC, domain: measurement, value: result")


@pytest.mark.parametrize(
    ("mapping", "tables", "words"),
    [
        (records(ICD10, table="dxs"), {}, r"line 7, at records\[1\].table: .* no table dxs.\nDid you mean dx\?"),
        (records(ICD10.replace(": code", ": cod")), {}, r"no column cod.\nDid you mean code\?"),
        (records(ICD10.replace("ICD10CM", "ICD10")), {}, r"have no ICD10\.\n.*Did you mean ICD10CM"),
        (records(ICD10 + ", keep: {code: x}"), {}, "leave no row"),
        (records(ICD10), {"dx": ONE + "7,2020-13-40,E119\n"}, "dx.csv, line 3, column day"),
        (records(ICD10), {"dx": "id,day,code\n7,01/02/2020,E119\n"}, "day-first or month-first.\n.*format:"),
        (records(ICD10), {"dx": ONE + "07,2020-01-01,E119\n"}, "leading zeros"),
        (records(ICD10), {"dx": ONE.replace("7,", "8,")}, "no id in dx.id"),
        (records(ICD10), {"people": "id,born,sex\n7,1950,2\n"}, "sex has values that are not listed: '2'"),
        (records(ICD10), {"dx": ""}, "dx has no rows"),
        (SPANS, {"dx": "id,day,code\n7,2020-01-01,\n"}, "no end.*\nAdd data_through"),
        (LAB, {"dx": 'id,day,code,result\n7,2020-01-01,2951-2,"1,200"\n'}, "decimals or thousands"),
    ],
)
def test_data_that_do_not_fit_the_mapping_are_refused(tmp_path, mapping, tables, words):
    with pytest.raises(InvalidInput, match=words):
        try_mapping(save(tmp_path, mapping, **{"dx": ONE} | tables), tmp_path / "athena")


def test_ids_that_collide_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(views, "hashed", lambda value: f"length({value})")
    with pytest.raises(InvalidInput, match="two patient ids get the same number"):
        imported(tmp_path, "")
    assert not (tmp_path / "site").exists()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "holds no mapping"),
        ("version: 2", "newer than this program"),
        (HEAD, "'periods' is missing"),
        (HEAD + "periods: TODO\ndata_through: TODO", r"line 5, at periods: this is still TODO \(and 1 more\)"),
        (HEAD + "periods: from_records\ndate_format: %d/%m/%Y", "line 6.*\nPut the text in quotes"),
        (HEAD + 'periods: from_records\ndate_format: "%d/%m/%y"', "four-digit year"),
        (HEAD.replace("F: female", "F: woman") + "periods: from_records", "'woman' is not one of female, male"),
        (HEAD + "periods: from_records\n" + records(ICD10 + ", suply: n"), "line 7.*unknown key 'suply'"),
        (HEAD + "periods: from_records\n" + records(ICD10 + ", visit: claim"), "which visits"),
        (HEAD + "periods: from_records\n" + records(ICD10 + ", local_codes: {a: 250.00}"), "valid string"),
    ],
)
def test_a_faulty_mapping_file_names_the_place(tmp_path, text, words):
    (tmp_path / "m.yaml").write_text(text)
    with pytest.raises(InvalidInput, match=words):
        read_mapping(tmp_path / "m.yaml")


def test_the_manuals_example_is_a_valid_mapping(tmp_path):
    manual = (Path(__file__).parents[3] / "docs" / "mapping.md").read_text()
    (tmp_path / "m.yaml").write_text(manual.split("```yaml")[1].split("```")[0])
    assert [one.table for one in read_mapping(tmp_path / "m.yaml").mapping.records] == ["medical_claims", "pharmacy"]


def test_a_systems_first_day_is_no_date_and_the_release_is_the_last_day_of_the_data(tmp_path):
    mapping = """
        data_through: 2021-06-30
        deaths: [{table: cover, person: id, date: died}]
        periods: [{table: cover, person: id, start: day, end: until, drop: {plan: [dental, vision]}}]
        """
    cover = """
        id,day,until,died,plan
        007,2010-01-01,1900-01-01,1900-01-01,
        7,2010-01-01,2011-01-01,2011-01-01,
        A-1,2010-01-01,,1753-01-01,Dental
        """
    catalog = imported(tmp_path, mapping, cover=cover)
    assert rows(tmp_path, "SELECT death_date FROM death") == [(date(2011, 1, 1),)]
    ends = rows(tmp_path, "SELECT observation_end FROM periods ORDER BY 1")
    assert ends == [(date(2011, 1, 1),), (date(2021, 6, 30),)]
    assert catalog.release == "2021-06-30"
    assert "  Check keep and drop, as no row has: plan 'VISION'." in catalog.mapped.lines()


TYPED = """
    SELECT 7::decimal(9, 2) AS id, DATE '2020-01-01' AS day, 93104801::decimal(18, 3) AS ndc, 389::numeric AS icd,
           flag::decimal(3, 2) AS flag, void, 1 / 3.0 AS cost
    FROM (VALUES (0, false), (1, false), (0, true)) AS t(flag, void)"""


@pytest.mark.parametrize("source", ["parquet", "postgres"])
def test_typed_columns_read_as_their_text_would_or_are_refused(tmp_path, request, monkeypatch, source):
    def tried(entry):
        file = save(tmp_path, records(entry))
        if source == "postgres":
            file.write_text(file.read_text().replace("source: data", "source: env:TYPED_URL"))
        return try_mapping(file, tmp_path / "athena").accounts[-1]

    if source == "postgres":
        server = request.getfixturevalue("postgres")
        url = server.host({"people": duckdb.sql("SELECT '7' AS id, 1950 AS born, 'F' AS sex").to_arrow_table()})
        monkeypatch.setenv("TYPED_URL", url)
        with server.connect(dbname=url.rpartition("/")[2]) as owner:
            owner.execute(f"CREATE TABLE cdm.dx AS {TYPED}; GRANT SELECT ON cdm.dx TO PUBLIC")
    else:
        (tmp_path / "data").mkdir()
        duckdb.sql(TYPED).write_parquet(str(tmp_path / "data" / "dx.parquet"))
    account = tried("codes: ndc, vocabulary: NDC, domain: drug, drop: {flag: 1, void: true}")
    assert (account.filtered, account.unmapped_rows) == (2, Missed(missed=0, of=1))
    with pytest.raises(InvalidInput, match="icd holds ICD codes as numbers"):
        tried("codes: icd, vocabulary: ICD9CM, domain: condition")
