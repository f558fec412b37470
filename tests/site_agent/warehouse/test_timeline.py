"""Each rule of the timeline, on rows whose right answer can be seen by eye."""

import datetime
from contextlib import closing

import duckdb
import pytest

from site_agent.config import Policy
from site_agent.creation import create_site
from site_agent.operation.refresh import refresh_site
from site_agent.warehouse.findings import findings
from site_agent.warehouse.sql import sql
from tests.site_agent.warehouse.sources import select
from tests.tiny_site import cells_of, make_site

FORTY = range(1, 41)
CONCEPTS = "1,Entry,Condition,SNOMED,Class,S,1\n2,Outcome,Condition,SNOMED,Class,S,2\n3,Drug,Drug,RxNorm,Class,S,3"
SETS = """
    concepts: {entry: {include: [1]}, outcome: {include: [2]}}
    events:
      entry: {table: condition, concepts: entry}
      outcome: {table: condition, concepts: outcome}
      died: {table: death}
    cohort: {entry: entry}
"""
RATE = SETS + "    analyses: [{kind: incidence, outcome: outcome, days: [1, null]}]"
MORTALITY = SETS + "    analyses: [{kind: risk, outcome: died, days: [1, 365]}]"
PERSON = "person_id,gender_concept_id,year_of_birth,month_of_birth,day_of_birth,birth_datetime,death_datetime\n"


@pytest.fixture(params=["duckdb", "postgres"])
def server(request):
    return None if request.param == "duckdb" else request.getfixturevalue(request.param)


def forty(folder, ends="9999-12-31", released="2022-12-31", more=(), year=2020, **others):
    """They enter on 1 June, and 20 have the outcome on day 364."""
    records = [(n, 1, f"{year}-06-01") for n in FORTY] + [(n, 2, f"{year + 1}-05-31") for n in range(1, 21)]
    tables = {
        "person": [(n, 8532, year - 60, "", "") for n in FORTY],
        "observation_period": [(n, f"{year - 5}-01-01", ends) for n in FORTY],
        "condition_occurrence": [(n, *row) for n, row in enumerate([*records, *more])],
        "concept": CONCEPTS,
    }
    if released:
        tables["cdm_source"] = f"source_release_date,cdm_version\n{released},5.4"
    return closing(make_site(folder, **tables | others))


def person_days(site):
    return cells_of(site, RATE)["incidence", "members"].sum.low


def rows(site, query):
    found = site.warehouse.fetch(sql(query)).to_pylist()
    return [" ".join("-" if value is None else str(value) for value in row.values()) for row in found]


TO_RELEASE, TO_LAST_RECORDS = 20 * 364 + 20 * 943, 40 * 364
STRAYS = [(38, 1, "9999-12-31"), (39, 1, "2085-01-01"), (40, 1, "2025-03-03"), (37, 1, "1900-01-01")]


@pytest.mark.parametrize(
    ("data", "days"),
    [
        ({"more": STRAYS}, TO_RELEASE),
        ({"ends": "2099-12-31"}, TO_RELEASE),
        ({"ends": "2023-12-31"}, TO_RELEASE),
        ({"ends": ""}, TO_RELEASE),
        ({"released": None, "ends": "2022-12-31"}, TO_RELEASE),
        ({"released": "2000-01-01", "ends": "2022-12-31"}, TO_RELEASE),
        ({"released": None, "ends": "2999-12-31", "more": STRAYS}, TO_LAST_RECORDS),
        ({"released": "9999-12-31"}, TO_LAST_RECORDS),
        ({"released": "2020-12-31", "more": STRAYS}, TO_LAST_RECORDS),
        ({"year": 2120, "ends": "2122-12-31"}, TO_RELEASE),
        ({"year": 2120, "ends": "2099-12-31"}, TO_LAST_RECORDS),
    ],
)
def test_observation_ends_with_the_data(tmp_path, data, days):
    with forty(tmp_path, **data) as site:
        assert person_days(site) == days


@pytest.mark.parametrize("released", [None, "2021-05-31"])
def test_a_late_case_gets_no_follow_up_that_the_others_lack(tmp_path, released):
    with forty(tmp_path, released=released, more=[(40, 2, "2021-09-08")]) as site:
        assert rows(site, "SELECT DISTINCT observation_end FROM periods") == ["2021-05-31"]
        assert site.describe().years == (2015, 2021)


@pytest.mark.parametrize(
    "table",
    [
        {"observation_period": [(n, "2099-12-31", "9999-12-31") for n in range(1, 13)]},
        {"condition_occurrence": [(n, n, 1, f"2025-{n:02}-15") for n in range(1, 13)]},
        {"death": [(n, f"2023-{n:02}-15") for n in range(1, 13)]},
    ],
)
def test_a_dozen_odd_rows_do_not_move_the_end_of_400_persons(tmp_path, table):
    ids = range(1, 401)
    periods = [(n, "2015-01-01", "9999-12-31") for n in ids] + table.get("observation_period", [])
    tables = table | {"person": [(n, 8532, 1960, "", "") for n in ids], "observation_period": periods}
    with forty(tmp_path, **tables) as site:
        assert rows(site, "SELECT DISTINCT observation_end FROM periods") == ["2022-12-31"]
        assert len(rows(site, "SELECT * FROM death_rows")) == len(table.get("death", ()))


@pytest.mark.parametrize(
    ("born", "earlier", "start"), [(1970, 0, "1970-01-01"), (1960, 1, "2020-06-01"), (1960, 11, "1970-01-01")]
)
def test_the_first_day_of_1970_is_real_only_on_the_word_of_enough_persons(tmp_path, born, earlier, start):
    periods = [(n, "1965-01-01" if n <= earlier else "1970-01-01", "2022-12-31") for n in FORTY]
    with forty(tmp_path, person=[(n, 8532, born, "", "") for n in FORTY], observation_period=periods) as site:
        assert rows(site, "SELECT observation_start FROM periods WHERE person_id = 40") == [start]


def test_an_end_that_few_persons_share_is_a_months(tmp_path):
    with forty(tmp_path, released=None, more=[(n, 1, f"2021-08-{n:02}") for n in range(1, 13)]) as site:
        assert rows(site, "SELECT DISTINCT observation_end FROM periods") == ["2021-08-31"]


def test_records_that_run_on_into_the_future_mark_shifted_data(tmp_path):
    year = datetime.date.today().year + 5
    with forty(tmp_path, ends=f"{year}-12-31", more=[(n, 1, f"{year}-08-{n:02}") for n in range(1, 13)]) as site:
        assert rows(site, "SELECT DISTINCT observation_end FROM periods") == [f"{year}-12-31"]


@pytest.mark.parametrize("name", ["gibleed", "mimic_iv_demo"])
def test_public_data_that_run_past_their_release_are_left_as_they_are(shared, tmp_path, name):
    create_site(tmp_path / "site", name, str(shared / "omop" / name))
    days = "SELECT count(*), sum({1} - {0}) FROM {2} SEMI JOIN person USING (person_id)"
    stated = days.format("observation_period_start_date", "observation_period_end_date", "observation_period")
    settled = days.format("observation_start", "observation_end", "periods")
    assert select(tmp_path / "site", settled) == select(tmp_path / "site", stated)
    deaths = "SELECT person_id, death_date FROM {} WHERE death_date IS NOT NULL ORDER BY 1"
    assert select(tmp_path / "site", deaths.format("people")) == select(tmp_path / "site", deaths.format("death"))


def test_a_placeholder_does_not_hide_a_death_and_its_count_passes_the_gate(tmp_path):
    deaths = [(n, "2020-07-01") for n in FORTY] + [(n, "1900-01-01") for n in range(1, 21)]
    with forty(tmp_path, death=deaths, policy=Policy()) as site:
        found = {key[1]: (cell.persons.low, cell.persons.high) for key, cell in cells_of(site, MORTALITY).items()}
    assert found["cases"] == found["members"] == found["persons"] == (36, 40)
    assert (found["impossible_death"], found["impossible_birth"]) == ((16, 20), (0, 10))


def test_deaths_that_are_only_in_person_count(tmp_path, server):
    persons = "".join(f"{n},8532,1960,,,,{'2020-07-01 10:30:00' * (n <= 15)}\n" for n in FORTY)
    with forty(tmp_path, person=PERSON + persons, server=server) as site:
        assert cells_of(site, MORTALITY)["risk", "cases"].persons.low == 15
        assert "No death table" not in str(findings(site.store.catalog))


def test_a_refresh_forgets_a_death_that_person_no_longer_has(tmp_path):
    person = PERSON + "1,8532,1960,,,,2020-07-01\n2,8532,1960,,,,\n"
    with forty(tmp_path, person=person, death=[(2, "2020-08-01")]):
        (tmp_path / "cdm" / "person.csv").write_text(person.replace("2020-07-01", ""))
    refresh_site(tmp_path / "site", str(tmp_path / "cdm"))
    assert select(tmp_path / "site", "SELECT person_id FROM death_rows") == [(2,)]


# The rows of one person (sex, year, month, day and birth_datetime), and the sex and birth that they come to.
BIRTHS = {
    "8532,1960,,,1960-12-20T08:00:00": "8532 1960-12-20",
    "8532,1960,3,,1960-12-20": "8532 1960-03-01",
    "8532,1960,,,1900-01-01": "8532 1960-01-01",
    "8532,0,,,1960-12-20": "8532 1960-12-20",
    "8532,1961,2,31,": "8532 1961-02-28",
    "8532,1961,13,99,": "8532 1961-01-01",
    "8532,1900,1,1,": "8532 -",
    "8532,1800,,,": "8532 -",
    "8532,1880,5,5,": "8532 -",
    "8532,2099,,,": "8532 -",
    "8532,2023,,,": "8532 -",
    "8532,1960,,, 8507,1960,,,": "0 1960-01-01",
    "8532,1960,5,6, 0,,,, 8551,1960,,,": "8532 1960-05-06",
    "8507,1960,5,6, 8507,1961,5,6,": "8507 -",
    "8507,1960,5,6, 8507,1960,7,6,": "8507 1960-01-01",
}


def test_a_person_has_one_sex_and_a_possible_birth(tmp_path, server):
    listed = [(n, row) for n, one in enumerate(BIRTHS, 1) for row in one.split()]
    with forty(tmp_path, person=PERSON + "".join(f"{n},{row},\n" for n, row in listed), server=server) as site:
        assert rows(site, "SELECT sex, birth_date FROM people ORDER BY person_id") == list(BIRTHS.values())
        cells = cells_of(site, RATE)
    assert [cells["diagnostics", one].persons.low for one in ("contradicting_rows", "impossible_birth")] == [3, 8]


# A person's birth year, observation, deaths and visits; and the observation and death that they come to.
LIVES = [
    (2018, "2015-01-01,2021-12-31", "", "", "2018-01-01 2021-12-31 -"),
    (1960, "1900-01-01,2021-12-31", "", "", "2015-01-01 2021-12-31 -"),
    (1960, "1970-01-01,1900-01-01", "", "", "2015-01-01 2022-12-31 -"),
    (1960, "0001-01-01,2021-12-31", "1970-01-01 9999-12-31", "", "2015-01-01 2021-12-31 -"),
    (1960, "2015-01-01,2021-12-31", "1950-01-01 2085-01-01", "", "2015-01-01 2021-12-31 -"),
    (1950, "2015-01-01,2021-01-01", "1960-01-01 2021-01-01", "", "2015-01-01 2021-01-01 2021-01-01"),
    (1960, "2015-01-01,2021-03-02", "2021-01-01", "", "2015-01-01 2021-03-02 2021-01-01"),
    (1960, "2015-01-01,2021-03-03", "2021-01-01", "", "2015-01-01 2021-01-01 2021-01-01"),
    (1960, "2015-01-01,2021-12-31", "2021-02-01 2021-01-01", "2021-06-01", "2015-01-01 2021-01-01 2021-01-01"),
    (1960, "2015-01-01,2021-12-31", "2021-01-01", "2021-06-01 2021-07-01", "2015-01-01 2021-12-31 -"),
    (1960, "2015-01-01,", "2021-01-01 2021-07-01", "2021-06-01 2021-07-01", "2015-01-01 2021-07-01 2021-07-01"),
]


def test_observation_lies_within_a_life(tmp_path, server):
    lives = list(enumerate(LIVES + [(1960, "2015-01-01,2021-12-31", "", "", "2015-01-01 2021-12-31 -")] * 29, 1))
    visits = "".join(f"{n},9202,{day}\n" for n, life in lives for day in life[3].split())
    with forty(
        tmp_path,
        server=server,
        person=[(n, 8532, life[0], "", "") for n, life in lives],
        observation_period=[(n, life[1]) for n, life in lives],
        death=[(n, day) for n, life in lives for day in life[2].split()],
        visit_occurrence="person_id,visit_concept_id,visit_start_date\n" + visits,
    ) as site:
        site.describe()
        joined = "FROM {} o JOIN people p ON p.person_id = o.person_id ORDER BY o.person_id"
        found = rows(site, f"SELECT observation_start, observation_end, death_date {joined.format('periods')}")
        assert found == [life[-1] for _, life in lives]
        dates = "observation_period_start_date, observation_period_end_date, death_date"
        assert rows(site, f"SELECT {dates} {joined.format('period_rows')}") == found
        told = " ".join(one.fault for one in findings(site.store.catalog))
    for fault in ("before birth (1)", "after death (3)", "after a death (2)", "dates of death (2)", "on 2022-12-31"):
        assert fault in told


@pytest.mark.parametrize(
    ("record", "days", "stockpiled"),
    [
        ("2022-01-01,,90,2022-01-10", 10, 10),
        ("2022-01-01,2022-03-31,90,2022-01-10", 10, 10),
        ("2022-01-01,2022-01-20,90,1900-01-01", 20, 90),
        ("2022-01-01,9999-12-31,90,9999-12-31", 90, 90),
        ("2022-01-01,9999-12-31,,", 365, 365),
    ],
)
def test_a_drug_lasts_until_it_is_stopped_or_the_data_end(tmp_path, record, days, stockpiled):
    header = "person_id,drug_concept_id,drug_exposure_start_date,drug_exposure_end_date,days_supply,verbatim_end_date"
    spec = """
        variables: {length: {field: length}}
        events: {drug: {table: drug, pick: first, %s}}
        cohort: {entry: drug, exit: {day: end}}
        analyses: [{kind: distribution, variable: length}]
    """
    impossible = "1,3,1900-01-01,,,\n1,3,1955-05-05,,,"  # either would be the first
    with forty(tmp_path, drug_exposure=f"{header}\n1,3,{record}\n{impossible}") as site:
        found = [cells_of(site, spec % steps) for steps in ("", "episodes: {stockpile: true}")]
    assert [cells["distribution", "values"].sum.low for cells in found] == [days, stockpiled]
    assert found[0]["diagnostics", "impossible_record"].persons.low == 1


def test_a_refresh_reads_an_unchanged_source_again_for_a_store_of_version_2(tmp_path):
    with forty(tmp_path, person=PERSON + "1,8532,1960,,,,2020-07-01") as site:
        facts = site.store.catalog.model_dump_json(exclude={"timeline"}).replace('"version":3', '"version":2')
    with duckdb.connect(tmp_path / "site" / "store.duckdb") as store:
        store.execute("ALTER TABLE person DROP death_datetime; DELETE FROM death")
        store.execute("UPDATE site_catalog SET facts = ?", [facts])
    assert refresh_site(tmp_path / "site").after.version == 3
    assert select(tmp_path / "site", "SELECT person_id FROM death_rows") == [(1,)]
    assert refresh_site(tmp_path / "site").changed == []


@pytest.mark.parametrize(("sharing", "last"), [(11, "2022-10-10"), (10, "2022-10-31")])
def test_the_data_end_on_a_day_that_enough_persons_share_or_else_with_its_month(tmp_path, sharing, last):
    ends = ["2022-12-25"] * 3 + ["2022-10-10"] * sharing + ["2021-07-07"] * 40
    periods = [(n, f"2015-01-{n % 28 + 1:02}", end) for n, end in zip(FORTY, ends, strict=False)]
    with forty(tmp_path, observation_period=periods, policy=Policy()) as site:
        assert list(map(str, site.describe().covers)) == ["2015-01-01", last]
