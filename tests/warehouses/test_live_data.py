"""A site follows its warehouse, which changes while the agent runs."""

from contextlib import closing

import pytest

from site_agent.catalogue.stored import load_catalogue
from site_agent.config import Access, Policy
from site_agent.creation import create_site
from site_agent.operation.catalogue import renew_catalogue
from site_agent.operation.refresh import refresh_site
from site_agent.operation.status import status_of
from site_agent.steward.notices import Declined
from site_agent.study import Site
from tests.tiny_site import EXACT, ask, cells_of, study_of
from tests.warehouses.ward import ILL, persons_in

WELL = ILL.replace("{entry: diabetes}", "{entry: everyone, where: [{not: {has: diabetes, days: [null, null]}}]}")
TABLES = ["condition", "observation_period"]


@pytest.fixture
def folder(ward, tmp_path):
    create_site(tmp_path / "site", "ward", ward.url, policy=EXACT)
    return tmp_path / "site"


@pytest.fixture
def site(folder):
    with closing(Site(folder)) as site:
        assert persons_in(site, ILL) == 30
        yield site


def warehouse_check(folder):
    return next(check for check in status_of(folder).checks if check.subject == "warehouse")


def test_the_description_follows_the_data(ward, site):
    ward.run(
        """INSERT INTO cdm.person VALUES (101, 8507, 1970);
        INSERT INTO cdm.observation_period VALUES (101, '2019-01-01', '2023-05-05');
        INSERT INTO cdm.condition_occurrence VALUES (101, 201826, '2023-01-01');
        UPDATE cdm.cdm_source SET source_release_date = '2023-06-01'"""
    )
    assert persons_in(site, f"{ILL}    period: {{from: 2022-01-01, to: 2023-12-31}}") == 1
    now = ask(site, ILL).reply.site
    assert (now.persons, now.years, now.release) == ((101, 101), (2010, 2023), "2023-06-01")


def test_nothing_is_answered_while_a_table_is_emptied(ward, site, folder):
    ward.run("CREATE TABLE kept AS TABLE cdm.condition_occurrence; TRUNCATE cdm.condition_occurrence")
    for study in (ILL, WELL):
        answer = ask(site, study)
        assert (answer.reply.status, answer.reply.error.code, answer.release) == ("failed", "reloading", None)
    assert warehouse_check(folder).finding.startswith(
        "No study runs. The site's warehouse seems to be reloading: condition_occurrence had"
    )
    ward.run("INSERT INTO cdm.condition_occurrence TABLE kept")
    assert (persons_in(site, WELL), warehouse_check(folder).level) == (70, "ok")


def test_a_table_that_is_emptied_during_the_study_gives_no_0(ward, site, monkeypatch):
    compile_study = site.prepare

    def then_empty(*arguments):
        compiled = compile_study(*arguments)
        ward.run("TRUNCATE cdm.condition_occurrence")
        return compiled

    monkeypatch.setattr(site, "prepare", then_empty)
    assert ask(site, ILL).reply.error.code == "reloading"


def test_periods_that_come_to_overlap_are_merged_and_a_repeated_person_counts_once(ward, site):
    events = ILL.replace("{entry: diabetes}", "{entry: diabetes, where: [{observed: {before: 2500}}, {age: {ge: 55}}]}")
    assert persons_in(site, events) == 0
    ward.run(
        """INSERT INTO cdm.observation_period VALUES (1, '2005-01-01', '2009-12-31'), (2, '2005-01-01', '2012-01-01');
        INSERT INTO cdm.person VALUES (1, 8507, 1960)"""
    )
    cells = cells_of(site, f"{events}    by: [sex]")
    assert [cells["count", "members", *sex].persons.low for sex in ([], ["unknown"], ["female"])] == [2, 1, 1]


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE vocab.vocabulary SET vocabulary_version = 'v5 2024'",
        "INSERT INTO vocab.concept VALUES (2000000001, 'Local', 'Condition', 'S')",
    ],
)
def test_a_changed_vocabulary_is_declined_until_it_is_copied(ward, site, folder, change):
    assert ask(site, ILL).reply.warnings == []
    ward.run(change)
    assert "vocabulary has changed" in ask(site, ILL).reply.error.message
    assert warehouse_check(folder).mend == "Run site-agent refresh."
    with pytest.raises(Declined, match="vocabulary has changed"):
        site.compile(study_of(ILL), Access(excluded_concepts=[7]))
    assert "concept" in refresh_site(folder).changed
    with closing(Site(folder)) as refreshed:
        assert ask(refreshed, ILL).reply.warnings == []
    assert refresh_site(folder).changed == []


def add_persons(ward, first, last, until):
    ward.run(
        f"""INSERT INTO cdm.person SELECT n, 8507, 1970 FROM generate_series({first}, {last}) n;
        INSERT INTO cdm.observation_period
            SELECT n, DATE '2019-01-01', DATE '{until}' FROM generate_series({first}, {last}) n"""
    )


def test_a_profile_stays_until_a_refresh_or_a_release_but_its_months_follow_the_data(ward, tmp_path):
    create_site(folder := tmp_path / "site", "ward", ward.url, policy=Policy(synthetic=True))  # approves at once
    with closing(Site(folder)) as site, closing(Site(folder)) as other:
        ward.run("CREATE TABLE kept AS TABLE cdm.condition_occurrence; TRUNCATE cdm.condition_occurrence")
        assert site.describe().tables == []  # nothing is learnt during a load
        ward.run("INSERT INTO cdm.condition_occurrence TABLE kept")
        before = ask(site, ILL).reply
        assert (before.site.persons, before.site.tables, before.warnings) == ((96, 100), TABLES, [])

        add_persons(ward, 101, 120, "2020-06-01")
        ward.run("INSERT INTO cdm.condition_occurrence SELECT n, 0, '2020-01-01' FROM generate_series(101, 120) n")
        assert ask(site, ILL).reply == ask(other, ILL).reply == before

        add_persons(ward, 121, 140, "2021-01-20")
        ward.run("INSERT INTO cdm.condition_occurrence SELECT n, 201826, '2021-01-05' FROM generate_series(121, 140) n")
        assert cells_of(other, f"{ILL}    by: [year]")["count", "members", "2021"].persons.high == 20
        assert (str(site.describe().covers[1]), site.describe().persons) == ("2021-01-31", (96, 100))

        ward.run("UPDATE cdm.cdm_source SET source_release_date = '2021-03-01'")
        after = ask(site, ILL).reply
        assert (after.site.persons, "map to no standard concept" in after.warnings[0]) == ((130, 140), True)
        add_persons(ward, 141, 160, "2020-06-01")
        assert other.describe().persons == (130, 140)
        refresh_site(folder)
        assert other.describe().persons == (150, 160)
    assert load_catalogue(folder).tables["condition"].concepts == {201826: 30}
    assert renew_catalogue(folder, "ann").tables["condition"].concepts == {201826: 50}
