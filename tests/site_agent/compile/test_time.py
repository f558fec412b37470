"""Person-time, on rows that can be checked by eye."""

import duckdb
import pytest

from fedcli.answers import SiteAnswer
from fedcli.estimates import estimate
from site_agent.creation import create_site
from site_agent.study import Site
from tests.tiny_site import EXACT, cells_of, make_site, study_of

CONCEPTS = "1,Disease,Condition,SNOMED,Disorder,S,a\n4,Drug,Drug,RxNorm,Ingredient,S,d"
INCIDENCE = """
    events: {ill: {table: condition}}
    cohort: {entry: everyone}
    analyses: [{kind: incidence, outcome: ill, prior_observation: 0}]
"""


def test_an_episode_never_bridges_unobserved_time(tmp_path):
    site = make_site(
        tmp_path,
        person="1,8532,1960,,",
        observation_period="1,2020-01-01,2020-03-31\n1,2020-05-01,2020-12-31",
        drug_exposure="1,1,4,2020-03-01,2020-03-31,\n2,1,4,2020-05-01,2020-05-31,",
        concept=CONCEPTS,
    )
    spec = """
        events: {treated: {table: drug, episodes: {gap: 60}}}
        cohort: {entry: treated, pick: all, exit: {day: end}}
        analyses: [{kind: distribution, variable: length, per: events}]
    """
    cells = cells_of(site, spec)
    assert (cells["distribution", "members"].sum.low, cells["distribution", "values"].sum.low) == (2, 62)


def test_repeated_and_orphan_rows_add_no_person_and_no_day(tmp_path):
    site = make_site(
        tmp_path,
        person="1,8532,1960,,\n1,8532,1960,,\n2,8507,1970,,",
        observation_period="1,2020-01-01,2020-01-31\n" * 2 + "2,2020-01-01,2020-01-10\n9,2020-01-01,2020-12-31",
        condition_occurrence="1,1,1,2020-01-20\n1,1,1,2020-01-20\n2,9,1,2020-02-01",
        concept=CONCEPTS,
    )
    cells = cells_of(site, INCIDENCE)
    assert (cells["incidence", "members"].persons.low, cells["incidence", "members"].sum.low) == (2, 20 + 10)
    assert cells["incidence", "cases"].persons.low == 1


def test_a_person_ages_through_bands_and_years(tmp_path):
    site = make_site(
        tmp_path,
        person="1,8532,1955,7,1",
        observation_period="1,2019-12-01,2021-12-31",
        condition_occurrence="1,1,1,2021-01-10",
        concept=CONCEPTS,
    )
    cells = cells_of(site, INCIDENCE + "    by: [{age: [65]}, year]")
    days = {key[2:]: cell.sum.low for key, cell in cells.items() if key[1] == "members" and cell.persons.low}
    assert days == {(): 407, ("0-64", "2019"): 31, ("0-64", "2020"): 182, ("65+", "2020"): 184, ("65+", "2021"): 10}
    assert cells["incidence", "cases", "65+", "2021"].persons.low == 1


@pytest.mark.parametrize(("persons", "days", "cases"), [(200_000, 11_000, 1), (500, 1461, 20)])
def test_person_days_stay_whole_from_sql_to_the_pooled_rate(tmp_path, persons, days, cases):
    with duckdb.connect(tmp_path / "cdm.duckdb") as cdm:
        cdm.execute(f"""
            CREATE TABLE person AS SELECT range AS person_id, 8532 AS gender_concept_id, 1950 AS year_of_birth
                FROM range({persons});
            CREATE VIEW observation_period AS SELECT person_id, DATE '1990-01-01' AS observation_period_start_date,
                DATE '1989-12-31' + {days} AS observation_period_end_date FROM person;
            CREATE VIEW condition_occurrence AS SELECT person_id AS condition_occurrence_id, person_id,
                1 AS condition_concept_id, DATE '1989-12-31' + {days} AS condition_start_date
                FROM person WHERE person_id < {cases}""")
    create_site(tmp_path / "site", "large", str(tmp_path / "cdm.duckdb"), policy=EXACT)
    cells = cells_of(Site(tmp_path / "site"), INCIDENCE)
    assert cells["incidence", "members"].sum.low == persons * days
    rows = estimate(study_of(INCIDENCE), [SiteAnswer("large", "ok", cells=list(cells.values()))]).rows
    (rate,) = [row for row in rows if (row.measure, row.pooling) == ("rate", "common")]
    assert rate.denominator_low == pytest.approx(persons * days / 365.25)
    assert rate.estimate == pytest.approx(1000 * cases * 365.25 / (persons * days))
