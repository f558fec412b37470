import pytest

from site_agent.synth.catalogue import CONCEPTS, ID
from site_agent.synth.generate import generate
from site_agent.synth.hospitals import HOSPITALS
from site_agent.synth.truths import REACTION
from specs.errors import InvalidInput
from tests.site_agent.synth.queries import connect, diagnosed, exposed, first, one

# table: its concept, start and end
EVENTS = {
    "visit_occurrence": ("visit_concept_id", "visit_start_date", "visit_end_date"),
    "condition_occurrence": ("condition_concept_id", "condition_start_date", "condition_end_date"),
    "drug_exposure": ("drug_concept_id", "drug_exposure_start_date", "drug_exposure_end_date"),
    "procedure_occurrence": ("procedure_concept_id", "procedure_date", "procedure_date"),
    "measurement": ("measurement_concept_id", "measurement_date", "measurement_date"),
    "observation": ("observation_concept_id", "observation_date", "observation_date"),
    "condition_era": ("condition_concept_id", "condition_era_start_date", "condition_era_end_date"),
    "drug_era": ("drug_concept_id", "drug_era_start_date", "drug_era_end_date"),
}


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob("*/*")}


def test_a_seed_fixes_every_byte(tmp_path):
    for name, seed in (("a", 3), ("b", 3), ("c", 4)):
        generate(tmp_path / name, HOSPITALS["south"], 200, seed)
    assert contents(tmp_path / "a") == contents(tmp_path / "b") != contents(tmp_path / "c")


@pytest.mark.parametrize("seed", range(3))
def test_one_person_is_enough(tmp_path, seed):
    generate(tmp_path, HOSPITALS["north"], 1, seed)
    assert one(connect(tmp_path), "SELECT count(*) FROM person JOIN observation_period USING (person_id)") >= 1


def test_a_folder_in_use_is_left_alone(tmp_path):
    (tmp_path / "person.csv").write_text("mine")
    with pytest.raises(InvalidInput, match=r"already holds 'person\.csv'"):
        generate(tmp_path, HOSPITALS["north"], 10)
    with pytest.raises(InvalidInput, match="File exists"):
        generate(tmp_path / "person.csv", HOSPITALS["north"], 10)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_an_interrupted_run_leaves_no_tables(tmp_path):
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        generate(tmp_path, HOSPITALS["north"], 10, progress=interrupt)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("table", EVENTS)
def test_records_are_numbered_once_and_lie_in_one_observation_period(large, table):
    _, start, end = EVENTS[table]
    inside = f"""SELECT count(DISTINCT {table}_id), count(*) FROM {table} JOIN observation_period USING (person_id)
        WHERE {start} >= observation_period_start_date
            AND coalesce({end}, {start}) BETWEEN {start} AND observation_period_end_date"""
    rows = one(large, f"SELECT count(*) FROM {table}")
    assert large.execute(inside).fetchone() == (rows, rows)


@pytest.mark.parametrize("table", ["condition_occurrence", "procedure_occurrence", "measurement", "observation"])
def test_records_belong_to_a_visit_of_that_person_on_that_day(large, table):
    strays = f"""SELECT count(*) FROM {table} e ANTI JOIN visit_occurrence v ON v.person_id = e.person_id
        AND v.visit_occurrence_id = e.visit_occurrence_id AND visit_start_date = {EVENTS[table][1]}"""
    # The planted reaction adds no visit, so that it moves no other figure.
    but_for = f" WHERE condition_concept_id <> {ID[REACTION.outcome]}" * (table == "condition_occurrence")
    assert one(large, strays + but_for) == 0


def test_observation_runs_from_2012_until_the_release_or_death(large):
    span = "SELECT min(observation_period_start_date)::TEXT, max(observation_period_end_date)::TEXT"
    assert large.execute(f"{span} FROM observation_period").fetchone() == ("2012-01-01", "2026-11-30")
    dead = """SELECT count(*), count_if(death_date = last) FROM death JOIN
        (SELECT person_id, max(observation_period_end_date) AS last FROM observation_period GROUP BY 1)
        USING (person_id)"""
    deaths, on_the_last_day = large.execute(dead).fetchone()
    assert deaths == on_the_last_day > 5000
    assert 1.01 < one(large, "SELECT count(*) / count(DISTINCT person_id) FROM observation_period") < 1.05


def test_the_demo_uses_every_clinical_concept_of_its_vocabulary(hospitals):
    sql = " UNION ".join(f"SELECT {concept} FROM {table}" for table, (concept, *_) in EVENTS.items())
    sql += " UNION SELECT condition_source_concept_id FROM condition_occurrence"
    sql += " UNION SELECT drug_source_concept_id FROM drug_exposure"
    used = {row[0] for row in hospitals["north"].execute(sql).fetchall()}
    clinical = ("Condition", "Drug", "Procedure", "Measurement", "Observation", "Visit")
    unused = {c.name for c in CONCEPTS.values() if c.kind.domain in clinical and c.id not in used}
    assert used <= set(CONCEPTS)
    assert unused == {"Diabetes", "Stroke", "Insulin"}  # these only group others


def test_source_codes_map_to_the_recorded_concept(hospitals):
    coded, mapped = (
        hospitals["north"]
        .execute("""
        SELECT count(*), count_if(concept_id_2 = condition_concept_id AND concept_code = condition_source_value)
        FROM condition_occurrence JOIN concept ON concept_id = condition_source_concept_id
        LEFT JOIN concept_relationship ON concept_id_1 = concept_id WHERE concept_id <> 0""")
        .fetchone()
    )
    assert coded == mapped > 10_000


def test_drug_eras_agree_with_sql_over_the_exposures(hospitals):
    expected = """
        WITH fills AS (
            SELECT person_id, concept_id, drug_exposure_start_date AS start, drug_exposure_end_date AS stop,
                drug_exposure_id AS id
            FROM drug_exposure JOIN concept_ancestor ON descendant_concept_id = drug_concept_id
            JOIN concept ON concept_id = ancestor_concept_id AND concept_class_id IN ('Ingredient', 'CVX')),
        marked AS (SELECT *, coalesce(start - max(stop) OVER (PARTITION BY person_id, concept_id
            ORDER BY start, id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) > 30, true) AS new FROM fills),
        numbered AS (SELECT *, sum(new::INT) OVER (PARTITION BY person_id, concept_id ORDER BY start, id) AS era
            FROM marked)
        SELECT person_id, concept_id, min(start), max(stop), count(*) FROM numbered
        GROUP BY person_id, concept_id, era ORDER BY ALL"""
    written = """SELECT person_id, drug_concept_id, drug_era_start_date, drug_era_end_date, drug_exposure_count
        FROM drug_era ORDER BY ALL"""
    db = hospitals["south"]
    assert db.execute(written).fetchall() == db.execute(expected).fetchall()


def test_hospitals_differ_in_coding_depth(hospitals):
    child = """SELECT avg((condition_concept_id = 320128)::INT) FROM condition_occurrence
        WHERE condition_concept_id IN (316866, 320128)"""
    product = """SELECT avg((drug_concept_id = 40164929)::INT) FROM drug_exposure
        WHERE drug_concept_id IN (1503297, 40164929)"""
    for sql in (child, product):
        assert one(hospitals["south"], sql) < 0.25 < 0.75 < one(hospitals["north"], sql)


@pytest.mark.parametrize(
    ("lab", "north_unit", "south_unit", "to_north"),
    [
        ("Glucose", 8840, 8753, lambda mmol: mmol * 18.016),
        ("HbA1c", 8554, 9579, lambda ifcc: ifcc * 0.09148 + 2.152),
        ("Creatinine", 8840, 8749, lambda micromol: micromol / 88.4),
    ],
)
def test_hospitals_report_like_values_in_other_units(hospitals, lab, north_unit, south_unit, to_north):
    sql = f"""SELECT unit_concept_id, median(value_as_number) FROM measurement
        WHERE measurement_concept_id = {ID[lab]} GROUP BY 1"""
    north, south = (dict(hospitals[name].execute(sql).fetchall()) for name in ("north", "south"))
    assert (set(north), set(south)) == ({north_unit, 0}, {south_unit, 0})
    assert to_north(south[south_unit]) == pytest.approx(north[north_unit], rel=0.06)


def test_illness_follows_age_and_sex(large):
    def patients(name):
        return large.execute(f"""SELECT avg((gender_concept_id = 8532)::INT), median(year(day) - year_of_birth)
            FROM {first(diagnosed(name))} JOIN person USING (person_id)""").fetchone()

    assert patients("Prostate cancer")[0] == 0
    assert patients("Breast cancer")[0] > 0.97
    assert patients("Type 1 diabetes")[1] < 60 < 70 < patients("Dementia")[1]


def test_the_demo_has_readmissions_switches_add_ons_and_dose_series(hospitals):
    db = hospitals["north"]
    readmitted = """SELECT avg(EXISTS (FROM visit_occurrence b WHERE b.person_id = a.person_id
        AND b.visit_concept_id = 9201 AND b.visit_start_date - a.visit_end_date BETWEEN 1 AND 30)::INT)
        FROM visit_occurrence a WHERE visit_concept_id = 9201"""
    assert 0.1 < one(db, readmitted) < 0.2
    switched, added = db.execute(f"""SELECT count_if(last < day), count_if(last > day + 90)
        FROM (SELECT person_id, max(day) AS last FROM {exposed("metformin")} GROUP BY 1)
        JOIN {first(exposed("sitagliptin"))} USING (person_id)""").fetchone()
    assert min(switched, added) > 40
    doses = f"SELECT avg(n), max(n) FROM (SELECT count(*) n FROM {exposed('Shingles vaccine')} GROUP BY person_id)"
    assert db.execute(doses).fetchone() == (pytest.approx(1.7, abs=0.1), 2)
