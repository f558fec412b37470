import pytest

from fedcli.coder.source_codes import read_codes
from specs.errors import InvalidInput


@pytest.mark.parametrize(
    ("text", "vocabulary", "codes"),
    [
        ("I60-I64", "ICD10CM", "I60* I61* I62* I63* I64*"),
        ("icd-10 codes i60 – i61, g45.9", "ICD10CM", "I60* I61* G45.9*"),
        ("ICD10CM:E11*", "ICD10CM", "E11*"),
        ("ICD-10-CM E11.0 to E11.2", "ICD10CM", "E11.0* E11.1* E11.2*"),
        ("C98-D01", "ICD10CM", "C98* C99* D00* D01*"),
        ("C43-C44", "ICD10CM", "C43* C4A* C44*"),
        ("C42-C43", "ICD10CM", "C42* C43*"),
        ("ICD-9 008-010", "ICD9CM", "008* 009* 010*"),
        ("250.xx", "ICD9CM", "250*"),
        ("410.9-411.1", "ICD9CM", "410.9* 411.0* 411.1*"),
        ("ICD-9 V10", "ICD9CM", "V10*"),
        ("36.1", "ICD9Proc", "36.1*"),
        ("4548-4", "LOINC", "4548-4"),
        ("0002-3227-30", "NDC", "0002-3227-30"),
        ("NDC 0002-3227", "NDC", "0002-3227*"),
        ("CPT 99213-99215", "CPT4", "99213 99214 99215"),
    ],
)
def test_codes_and_ranges_are_written_out(text, vocabulary, codes):
    (written,) = read_codes(text)
    assert (written.system.vocabularies[0], " ".join(written.codes)) == (vocabulary, codes)


@pytest.mark.parametrize("text", ["type 2 diabetes", "T2D", "vitamin B12", "2020", "COVID-19", "ICD implant"])
def test_a_name_is_no_code(text):
    assert read_codes(text) == []


def test_a_code_of_two_systems_has_both_readings():
    assert [one.system.vocabularies[0] for one in read_codes("V10")] == ["ICD10CM", "ICD9CM"]


@pytest.mark.parametrize(
    "text", ["I64-I60", "I60-I64.9", "ICD-9 V10-E880", "ICD-10 410", "CPT 00001-99999", "ICD-9 250.x1"]
)
def test_what_cannot_be_written_out_is_refused(text):
    with pytest.raises(InvalidInput):
        read_codes(text)
