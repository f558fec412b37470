"""Celecoxib against diclofenac on the data of the Book of OHDSI, whole and split over three sites."""

import duckdb
import numpy as np
import pytest
import statsmodels.api as sm
from lifelines import KaplanMeierFitter

from tests.commands import CASES, bounds, command, fed_json, row
from tests.network import write_sites

SPEC = CASES / "gi_bleed_compare.yaml"


def init(folder, source, *options):
    done = command("site-agent", "init", folder, "--name", folder.name, "--cdm", source, "--trusted", *options)
    assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture(scope="module")
def persons(shared):
    """The study's rows, by plain SQL."""
    tables = {name: f"'{shared}/omop/gibleed/{name}.parquet'" for name in (
        "drug_exposure", "condition_occurrence", "observation_period", "concept_ancestor")}  # fmt: skip
    return (
        duckdb.connect()
        .sql(
            """WITH starts AS (
            SELECT person_id, min(drug_exposure_start_date)::DATE AS day0,
                arg_min(ancestor_concept_id, drug_exposure_start_date) = 1118084 AS target
            FROM {drug_exposure} JOIN {concept_ancestor} ON descendant_concept_id = drug_concept_id
            WHERE ancestor_concept_id IN (1118084, 1124300) GROUP BY 1)
        SELECT person_id, target, bleed IS NOT NULL AS bled,
            coalesce(bleed, observation_period_end_date::DATE) - day0 AS days
        FROM starts JOIN {observation_period} USING (person_id)
        LEFT JOIN (SELECT person_id, min(condition_start_date)::DATE AS bleed FROM {condition_occurrence}
                   WHERE condition_concept_id = 192671 GROUP BY 1) USING (person_id)
        WHERE day0 BETWEEN observation_period_start_date::DATE + 180 AND observation_period_end_date::DATE""".format(
                **tables
            )
        )
        .df()
    )


def test_the_hazard_ratio_of_the_book_of_ohdsi(shared, persons, tmp_path):
    site = init(tmp_path / "gibleed", shared / "omop" / "gibleed", "--public-data")
    result = fed_json("run", SPEC, "--sites", write_sites(tmp_path / "sites.toml", site))
    hazard = row(result, "hazard_ratio")
    assert hazard["estimate"] == pytest.approx(1.346124, rel=1e-4)
    assert (hazard["ci_low"], hazard["ci_high"]) == pytest.approx((1.1007, 1.6574), abs=2e-4)
    assert row(result, "rate_ratio")["estimate"] == pytest.approx(1.4749, abs=1e-4)
    assert [bounds(row(result, "rate", arm=arm)) for arm in ("target", "comparator")] == [(355, 355), (124, 124)]
    for arm, members in (("target", persons[persons.target]), ("comparator", persons[~persons.target])):
        curve = KaplanMeierFitter().fit(members.days, members.bled)
        for day in (30, 90, 365):
            found = row(result, "cumulative_incidence", arm=arm, day=str(day))["estimate"]
            assert found == pytest.approx(1 - curve.predict(day), abs=2e-4)


def test_three_sites_pool_to_the_stratified_cox_model(shared, persons, tmp_path):
    sites = []
    for n in range(3):
        with duckdb.connect(tmp_path / f"{n}.duckdb") as part:
            for path in (shared / "omop" / "gibleed").glob("*.parquet"):
                table = part.read_parquet(str(path))
                (table.filter(f"person_id % 3 = {n}") if "person_id" in table.columns else table).create(path.stem)
        sites.append(init(tmp_path / f"part{n}", tmp_path / f"{n}.duckdb", "--share-models"))
    result = fed_json("run", SPEC, "--sites", write_sites(tmp_path / "sites.toml", *sites))
    exposure, strata = persons[["target"]].astype(float), persons.person_id % 3
    model = sm.PHReg(persons.days, exposure, status=persons.bled, strata=strata, ties="breslow").fit()
    hazard = row(result, "hazard_ratio")
    assert hazard["estimate"] == pytest.approx(np.exp(model.params[0]), rel=1e-3)
    assert hazard["sites_used"] == ["part0", "part1", "part2"]
    low, high = bounds(row(result, "rate", arm="target"))
    assert low <= 355 <= high > low
