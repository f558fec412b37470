"""One population gives the same answers as OMOP, as claims and as an EHR."""

import duckdb
import pytest

from site_agent.creation import create_site
from site_agent.importing.trial import draft_mapping
from site_agent.study import Site
from tests.commands import command
from tests.native_site import make_native_site
from tests.tiny_site import EXACT, cells_of

STUDIES = {
    "conditions and visits": """
        concepts: {diabetes: {include: [201826]}, hypertension: {include: [316866]}, smoker: {include: [42709996]},
                   ward: {include: [9201]}}
        events:
          diabetes: {table: condition, concepts: diabetes}
          hypertension: {table: condition, concepts: hypertension}
          smoker: {table: observation, concepts: smoker}
          stay: {table: visit, concepts: ward}
          on_ward: {table: condition, where: [{visit_type: [9201]}]}
          death: {table: death}
        cohort: {entry: everyone, where: [{age: {ge: 30}}]}
        by: [sex, race]
        analyses:
          - {kind: incidence, outcome: diabetes}
          - {kind: prevalence, name: hypertension, outcome: hypertension}
          - {kind: prevalence, name: smoker, outcome: smoker}
          - {kind: risk, name: stay, outcome: stay, days: [1, 730]}
          - {kind: risk, name: on_ward, outcome: on_ward, days: [1, 730]}
          - {kind: survival, outcome: death, days: [1, 1825]}
        """,
    "drugs, procedures and labs": """
        concepts: {glucose: {include: [3004501, 3000483]}}
        events:
          fill: {table: drug}
          procedure: {table: procedure}
          glucose: {table: measurement, concepts: glucose}
        variables:
          level: {take: mean, of: glucose, unit: mmol/L, days: [null, null]}
          supplied: {take: sum, of: fill, field: supply, days: [0, 365]}
          covered: {take: days_covered, of: fill, days: [0, 365]}
        cohort: {entry: fill}
        analyses:
          - {kind: distribution, name: glucose, variable: level}
          - {kind: distribution, name: supplied, variable: supplied}
          - {kind: distribution, name: covered, variable: covered}
          - {kind: top, name: drugs, of: fill, days: [0, null]}
          - {kind: top, name: procedures, of: procedure, days: [null, null]}
        """,
}


def answers(folder):
    site = Site(folder)
    try:
        return {name: cells_of(site, study) for name, study in STUDIES.items()}
    finally:
        site.close()


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return make_native_site(tmp_path_factory.mktemp("population"), policy=EXACT).parent


@pytest.fixture(scope="module")
def as_omop(saved):
    create_site(saved / "omop_site", "omop", str(saved / "omop"), policy=EXACT)
    found = answers(saved / "omop_site")
    for cells in found.values():
        analyses = {key[0] for key in cells}
        assert analyses == {key[0] for key, cell in cells.items() if cell.persons.low > 0} and len(analyses) >= 5
    return found


def assert_same(found, expected):
    def numbers(cells):
        return {(*key, part): getattr(cell, part).low for key, cell in cells.items() for part in ("persons", "size")}

    for name, cells in expected.items():
        assert numbers(found[name]) == pytest.approx(numbers(cells))


def test_claims_with_a_written_mapping(saved, as_omop):
    assert_same(answers(saved / "site"), as_omop)


def test_claims_with_the_drafted_mapping_through_the_commands(saved, as_omop):
    drafted = command("site-agent", "map", "claims", "--vocabulary", "athena", cwd=saved)
    assert drafted.returncode == 0, drafted.stderr
    tried = command("site-agent", "map", "mapping.yaml", "--vocabulary", "athena", cwd=saved)
    with duckdb.connect() as db:
        read, undone = db.execute(
            f"SELECT count(*), countif(claim_status = 'REVERSED') FROM '{saved}/claims/pharmacy.csv'"
        ).fetchone()
    line = f"Rows: {read:,} read, {undone:,} filtered out. Written: {read - undone:,} to drug_exposure."
    assert line in tried.stdout
    arguments = "--name", "n", "--cdm", "mapping.yaml", "--vocabulary", "athena", "--public-data"
    assert line in command("site-agent", "init", "drafted", *arguments, cwd=saved).stderr
    assert_same(answers(saved / "drafted"), as_omop)


def test_an_ehr_with_the_drafted_mapping(saved, as_omop):
    assert draft_mapping(str(saved / "ehr.duckdb"), saved / "athena", saved / "ehr.yaml") == 0
    create_site(saved / "ehr", "ehr", str(saved / "ehr.yaml"), saved / "athena", EXACT)
    assert_same(answers(saved / "ehr"), as_omop)


def test_an_ehr_on_postgresql(saved, as_omop, postgres, monkeypatch):
    with duckdb.connect(saved / "ehr.duckdb", read_only=True) as db:
        tables = {name.lower(): db.table(name).to_arrow_table() for (name,) in db.sql("SHOW TABLES").fetchall()}
    monkeypatch.setenv("EHR_URL", postgres.host(tables))
    assert draft_mapping("env:EHR_URL", saved / "athena", saved / "server.yaml", "cdm") == 0
    assert "postgresql" not in (saved / "server.yaml").read_text()
    create_site(saved / "server", "server", str(saved / "server.yaml"), saved / "athena", EXACT)
    monkeypatch.delenv("EHR_URL")
    assert_same(answers(saved / "server"), as_omop)
