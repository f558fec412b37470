import pytest

from specs.language.definitions import definitions
from specs.library.units import ANALYTES, RECORDED, conversion, unit_named
from tests.fedcli.grammar.vocabulary import rows
from tests.specs.ucum import meaning


# Published SI conversion factors, and the NGSP's table for HbA1c.
@pytest.mark.parametrize(
    ("analyte", "value", "source", "expected", "target"),
    [
        ("glucose", 126, "mg/dL", 7.0, "mmol/L"),
        ("creatinine", 1, "mg/dL", 88.4, "µmol/L"),
        ("LDL cholesterol", 100, "mg/dl", 2.59, "mmol/L"),
        ("triglycerides", 150, "mg/dL", 1.69, "mmol/L"),
        ("HbA1c", 7, "%", 53, "mmol/mol"),
        ("HbA1c", 75, "mmol/mol", 9.0, "%"),
        ("hemoglobin", 13, "g/dL", 130, "g/L"),
        ("hemoglobin", 10, "g/dL", 6.206, "mmol/L"),
        ("calcium", 5, "mEq/L", 2.5, "mmol/L"),
        ("bilirubin", 1, "mg/dL", 17.1, "umol/L"),
        ("urea nitrogen", 28, "mg/dL", 10, "mmol/L"),
        ("platelets", 150_000, "/uL", 150, "10^9/L"),
        ("body temperature", 98.6, "degF", 37, "Cel"),
        ("body weight", 112, "oz", 7, "lb"),
        ("hematocrit", 0.42, "L/L", 42, "%"),
        ("urine albumin-creatinine ratio", 3.39, "mg/mmol", 30, "mg/g"),
        ("25-hydroxyvitamin D", 20, "ng/mL", 50, "nmol/L"),
        ("vitamin B12", 200, "pg/mL", 147.6, "pmol/L"),
        ("free T4", 1, "ng/dL", 12.87, "pmol/L"),
        ("testosterone", 300, "ng/dL", 10.41, "nmol/L"),
        ("BNP", 100, "pg/mL", 28.9, "pmol/L"),
        ("NT-proBNP", 1000, "pg/mL", 118, "pmol/L"),
        ("PaO2", 8, "kPa", 60, "mmHg"),
    ],
)
def test_conversion(analyte, value, source, expected, target):
    (known,) = [one for one in ANALYTES if one.name == analyte]
    factor, shift = conversion(unit_named(source), unit_named(target), known)
    assert value * factor + shift == pytest.approx(expected, rel=3e-3)


def test_mass_becomes_moles_only_for_a_known_analyte():
    assert conversion(unit_named("mg/dL"), unit_named("mmol/L"), None) is None


def test_no_concept_has_two_meanings():
    for table in (RECORDED, ANALYTES):
        ids = [concept for entry in table for concept in entry.concepts]
        assert len(ids) == len(set(ids))


@pytest.fixture
def vocabulary(shared):
    return {int(row["concept_id"]): row for row in rows(shared / "vocab" / "CONCEPT.csv")}


def test_the_vocabulary_agrees_on_the_domain_of_each_concept_that_it_has(vocabulary):
    for table, domain in ((RECORDED, "Unit"), (ANALYTES, "Measurement")):
        assert {vocabulary[c]["domain_id"] for one in table for c in one.concepts if c in vocabulary} == {domain}


def test_every_standard_unit_of_a_known_kind_converts_as_its_ucum_code_says(vocabulary):
    standard = (row for row in vocabulary.values() if (row["domain_id"], row["standard_concept"]) == ("Unit", "S"))
    meanings = {int(row["concept_id"]): meaning(row["concept_code"]) for row in standard}
    known = {concept: unit for unit in RECORDED for concept in unit.concepts}
    examples = {}
    for concept, unit in known.items():
        if (read := meanings.get(concept)) and read[0]:
            examples.setdefault(read[0], (unit, read[1]))
    checked = {concept: read for concept, read in meanings.items() if read and read[0] in examples}
    assert len(checked) > 350
    assert {vocabulary[concept]["concept_name"] for concept in checked.keys() - known.keys()} == set()
    for concept, (quantity, size) in checked.items():
        example, its_size = examples[quantity]
        expected = pytest.approx((size / its_size, 0), rel=1e-5, abs=0)
        assert conversion(known[concept], example, None) == expected, vocabulary[concept]["concept_name"]


def test_an_analytes_descendants_are_of_no_other_analyte_or_specimen(shared, vocabulary):
    owner = {concept: one for one in ANALYTES for concept in one.concepts}
    for row in rows(shared / "vocab" / "CONCEPT_ANCESTOR.csv"):
        above, below = int(row["ancestor_concept_id"]), int(row["descendant_concept_id"])
        if above != below and above in owner and above in owner[above].tests:
            assert owner.get(below, owner[above]) is owner[above]
            assert "urine" not in vocabulary[below]["concept_name"].lower()


def test_usual_values_are_plausible():
    for one in ANALYTES:
        assert one.plausible[0] <= one.usual[0] < one.usual[1] <= one.plausible[1], one.name


def test_the_library_has_the_analytes_under_the_names_of_earlier_releases():
    tests = {key: {item.id for item in one.concepts.include} for key, one in definitions().items()}
    earlier = """glucose whole_blood_glucose hba1c creatinine egfr ldl_cholesterol hdl_cholesterol total_cholesterol
        triglycerides potassium sodium hemoglobin platelet_count white_blood_cell_count alanine_aminotransferase
        aspartate_aminotransferase systolic_blood_pressure diastolic_blood_pressure body_mass_index"""
    assert set(earlier.split()) <= set(tests)
    assert 1619025 in tests["egfr"]
    assert 40762352 in tests["hba1c"]
    assert 3005131 not in tests["glucose"]  # the mean that is estimated from HbA1c
