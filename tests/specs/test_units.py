import duckdb
import pytest

from specs.units import ANALYTES, UNITS, conversion, unit_named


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
    ],
)
def test_conversion(analyte, value, source, expected, target):
    (known,) = [one for one in ANALYTES if one.name == analyte]
    factor, shift = conversion(unit_named(source), unit_named(target), known)
    assert value * factor + shift == pytest.approx(expected, rel=3e-3)


def test_mass_becomes_moles_only_for_a_known_analyte():
    assert conversion(unit_named("mg/dL"), unit_named("mmol/L"), None) is None


def test_no_concept_has_two_meanings():
    for table in (UNITS, ANALYTES):
        ids = [concept for entry in table for concept in entry.concepts]
        assert len(ids) == len(set(ids))


def test_the_vocabulary_agrees_on_the_domain_of_each_concept_that_it_has(shared):
    query = "SELECT concept_id, domain_id FROM read_csv(?, delim = '\t', quote = '')"
    domains = dict(duckdb.connect().execute(query, [str(shared / "vocab" / "CONCEPT.csv")]).fetchall())
    assert {domains[concept] for unit in UNITS for concept in unit.concepts} == {"Unit"}
    assert {domains.get(one, "Measurement") for analyte in ANALYTES for one in analyte.concepts} == {"Measurement"}
