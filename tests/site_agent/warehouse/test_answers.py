"""However the same records are saved, a study gives the same answer."""

import gzip

import duckdb
import pytest

from site_agent.creation import create_site
from site_agent.study import Site
from tests.site_agent.warehouse.sources import write
from tests.tiny_site import EXACT, ask, cells_of, make_site

# Nobody has a birth month or day. On 1 January 2020 the first person turns 65; the second is 64 all year.
TABLES = {
    "person": "person_id,gender_concept_id,year_of_birth,month_of_birth,day_of_birth,birth_datetime\n"
    "1,8507,1955,,,\n2,8532,1956,,,\n",
    "observation_period": "person_id,observation_period_start_date,observation_period_end_date\n"
    "1,2020-01-01,2020-01-31\n2,2020-01-01,2020-01-10\n",
    "condition_occurrence": "condition_occurrence_id,person_id,condition_concept_id,condition_start_date,"
    "condition_end_date\n1,1,7,2020-01-20,\n",
    "concept": "concept_id,concept_name,domain_id,standard_concept\n7,Asthma,Condition,S\n",
}
STUDY = """
    title: Asthma by age
    concepts: {asthma: {include: [7]}}
    events: {asthma: {table: condition, concepts: asthma}}
    cohort: {entry: everyone}
    by: [{age: [65]}]
    analyses: [{kind: incidence, outcome: asthma, prior_observation: 0}]
"""


def plain(folder):
    return write(folder, {f"{name}.csv": text for name, text in TABLES.items()})


def from_windows(folder):
    def saved(text):
        lines = text.replace(",", ";").replace("-01-", "01").splitlines()
        return gzip.compress("\r\n".join(["\ufeffExport", "", lines[0].upper(), *lines[1:], ""]).encode())

    return write(folder, {f"{name.upper()}.CSV.gz": saved(text) for name, text in TABLES.items()})


def views_of_text(folder):
    plain(folder)
    with duckdb.connect(folder / "cdm.duckdb") as cdm:
        for name in TABLES:
            cdm.read_csv(str(folder / f"{name}.csv"), all_varchar=True).create(f"raw_{name}")
            cdm.execute(f"CREATE VIEW {name} AS SELECT coalesce(COLUMNS(*), '') FROM raw_{name}")
    return folder / "cdm.duckdb"


@pytest.mark.parametrize("saved", [plain, from_windows, views_of_text])
def test_person_days_and_cases_by_age(tmp_path, saved):
    create_site(tmp_path / "site", "north", str(saved(tmp_path / "cdm")), policy=EXACT)
    cells = cells_of(Site(tmp_path / "site"), STUDY)
    assert [cells["incidence", "members", age].sum.low for age in ("0-64", "65+")] == [10, 20]
    assert [cells["incidence", "cases", age].persons.low for age in ("0-64", "65+")] == [0, 1]


def test_a_site_with_only_eras_names_the_mend_and_then_answers(tmp_path):
    tables = {name: text for name, text in TABLES.items() if name != "condition_occurrence"}
    eras = "condition_era_id,person_id,condition_concept_id,condition_era_start_date,condition_era_end_date\n"
    site = make_site(tmp_path, **tables, condition_era=eras + "1,1,7,2020-01-20,2020-01-25")
    reply = ask(site, STUDY).reply
    assert reply.status == "cannot_answer"
    assert "table: condition_era" in reply.error.message
    cells = cells_of(site, STUDY.replace("table: condition", "table: condition_era"))
    assert cells["incidence", "cases"].persons.low == 1
