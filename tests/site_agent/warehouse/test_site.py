from concurrent.futures import ThreadPoolExecutor, wait

import duckdb
import pytest
import sqlglot
import typer
from typer.testing import CliRunner

from site_agent.cli.importing import init
from site_agent.config import Policy, load_config
from site_agent.creation import create_site
from site_agent.importing.build import drafting
from site_agent.warehouse.findings import findings
from site_agent.warehouse.origin import DataOrigin
from site_agent.warehouse.store import Store
from specs.errors import InvalidInput
from tests.site_agent.warehouse.sources import CONDITION, PERSON, imported, select, write


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    files = {
        "condition_occurrence.csv": CONDITION + "1,5,2020-01-01\n1,5,2020-01-01\n3,6,\n1,0,2020-01-01\n",
        "concept.csv": "concept_id,concept_name,domain_id,standard_concept\n5,Asthma,Condition,S\n",
        "concept_ancestor.csv": "ancestor_concept_id,descendant_concept_id\n5,5\n",
        "cdm_source.csv": "source_release_date,cdm_version\n2024-03-01,5.4\n",
        "death.csv": "person_id,death_date\n",
        "notes.txt": "",
    }
    return imported(tmp_path_factory.mktemp("site"), files, policy=Policy(min_cell=20))


def test_the_catalog_tells_what_is_there_and_what_is_missing(site):
    with Store.open(site) as warehouse:
        catalog = warehouse.catalog
    assert (catalog.rows["condition_occurrence"], catalog.rows["death"], catalog.rows["note"]) == (4, 0, 0)
    assert (catalog.release, catalog.cdm_version, catalog.has_hierarchy) == ("2024-03-01", "5.4", False)
    assert catalog.faulty_rows["orphan"] == catalog.faulty_rows["undated"] == {"condition_occurrence": 1}
    assert catalog.ignored_files == ("notes.txt",)
    told = " ".join(one.fault for one in findings(catalog))
    for gap in ("No observation_period", "No death table", "No hierarchy", "1 of the 2 concepts"):
        assert gap in told


def test_settings_are_read_back_and_nothing_else_is_left(site):
    config = load_config(site)
    assert (config.name, config.policy) == ("north", Policy(min_cell=20))
    assert sorted(file.name for file in site.iterdir()) == ["catalogue.json", "site.key", "site.toml", "store.duckdb"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("min_cell = 20", "min_cell = 0", "policy.min_cell"),
        ("min_cell", "min_cel", "policy.min_cel"),
        ("public_data = false", 'public_data = "no"', "policy.public_data"),
        ("version = 1", "version = 2", "version"),
        ("[policy]", "[policy", "line"),
    ],
)
def test_a_bad_setting_is_named(site, tmp_path, old, new, message):
    write(tmp_path, {"site.toml": (site / "site.toml").read_text().replace(old, new)})
    with pytest.raises(InvalidInput, match=f"site.toml.*{message}"):
        load_config(tmp_path)


def test_an_existing_site_is_never_overwritten(site):
    with pytest.raises(InvalidInput, match="already holds a site"):
        create_site(site, "south", str(site.parent / "cdm"))
    assert load_config(site).name == "north"


@pytest.mark.parametrize("name", ["pooled", "Pooled", "", "a\x1b[2J"])
def test_reserved_and_unprintable_names_are_refused(site, tmp_path, name):
    with pytest.raises(InvalidInput, match="--name"):
        create_site(tmp_path / "new", name, str(site.parent / "cdm"))


def test_a_failed_import_leaves_a_folder_as_it_was(tmp_path):
    write(tmp_path / "site", {"mine.txt": "kept"})
    with pytest.raises(InvalidInput):
        imported(tmp_path, {"death.csv": "person_id,death_date\n1,never\n"})
    assert [file.name for file in (tmp_path / "site").iterdir()] == ["mine.txt"]


@pytest.mark.parametrize("cdm", ["oracle://me:s3cret@db/cdm", "postgresql://me:s3cret/x@db/cdm", "env:CDM"])
def test_an_unusable_url_is_refused_without_its_password(tmp_path, monkeypatch, cdm):
    monkeypatch.setenv("CDM", "host=db.invalid password=s3cret")
    with pytest.raises(InvalidInput, match="URL") as refusal:
        create_site(tmp_path / "site", "north", cdm)
    assert "s3cret" not in str(refusal.value)


@pytest.mark.parametrize(("given", "limit"), [("", "1.8 GiB"), ("8", "7.4 GiB")])
def test_an_import_keeps_to_a_memory_limit(site, tmp_path, monkeypatch, given, limit):
    monkeypatch.setenv("FED_IMPORT_GB", given)
    with drafting(tmp_path, DataOrigin(site.parent / "cdm")) as draft:
        assert draft._store.sql("SELECT current_setting('memory_limit')").fetchall() == [(limit,)]


def test_a_memory_limit_is_in_whole_gigabytes(tmp_path, monkeypatch):
    monkeypatch.setenv("FED_IMPORT_GB", "8GB")
    with pytest.raises(InvalidInput, match="FED_IMPORT_GB=8"):
        imported(tmp_path, {})


def test_a_study_can_neither_write_nor_read_other_files(site):
    with pytest.raises(duckdb.Error, match="read-only"):
        select(site, "DELETE FROM person")
    with pytest.raises(duckdb.PermissionException):
        select(site, f"SELECT * FROM read_text('{site / 'site.toml'}')")


def test_a_running_query_can_be_interrupted_and_the_next_one_answers(site):
    endless = sqlglot.parse_one("SELECT sum(range) FROM range(10000000000000)")
    with Store.open(site, "200MB") as warehouse, ThreadPoolExecutor() as pool:
        running = pool.submit(warehouse.fetch, endless)
        while wait([running], timeout=0.05).not_done:
            warehouse.interrupt()
        assert isinstance(running.exception(), duckdb.InterruptException)
        assert warehouse.fetch(sqlglot.parse_one("SELECT * FROM person")).num_rows == 2


def test_init_reports_on_stderr_and_ends_with_the_next_command(tmp_path, monkeypatch):
    write(tmp_path / "cdm", {"person.csv": PERSON, "odd\x1b[2J.txt": ""})
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CDM", "cdm")
    app = typer.Typer()
    app.command()(init)
    result = CliRunner().invoke(app, ["site", "--name", "north", "--cdm", "env:CDM", "--public-data"])
    lines = result.stderr.splitlines()
    assert (result.exit_code, result.stdout) == (0, "")
    assert max(map(len, lines)) <= 80
    assert "odd?[2J.txt" in result.stderr
    assert lines[-1].strip() == "site-agent invite site REQUESTER"
    assert load_config(tmp_path / "site").policy == Policy(public_data=True, share_models=True)


@pytest.mark.parametrize(
    ("name", "persons", "gap"),
    [
        ("gibleed", 2694, "observation_period whose person is not in person (2,649)"),
        ("synthea1k", 1130, "No units"),
        ("synthea27nj", 28, "No hierarchy"),
        ("mimic_iv_demo", 100, "No vocabulary"),
        ("synpuf1k", 1000, "Only condition_era"),
    ],
)
def test_the_public_data_sets_import_as_published(shared, tmp_path, name, persons, gap):
    catalog = create_site(tmp_path / name, name, str(shared / "omop" / name))
    assert catalog.rows["person"] == persons
    assert gap in " ".join(one.fault for one in findings(catalog))
    for table, files in catalog.files.items():
        if files[0].endswith(".csv"):
            lines = (shared / "omop" / name / files[0]).read_bytes().splitlines()
            assert catalog.rows[table] == len(lines) - (name != "synpuf1k"), table
