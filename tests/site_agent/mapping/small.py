"""A few native rows and a few concepts, to be checked by eye."""

from textwrap import dedent

CONCEPTS = """\
concept_id,concept_name,domain_id,vocabulary_id,standard_concept,concept_code
1,Diabetes,Condition,SNOMED,S,44054006
2,Kidney disease,Condition,SNOMED,S,709044004
3,History of,Observation,SNOMED,S,417662000
4,Hearing loss,Condition,SNOMED,S,15188001
5,Sepsis,Condition,SNOMED,S,91302008
6,Metformin,Drug,RxNorm,S,6809
7,Aspirin,Drug,RxNorm,S,1191
8,Sodium,Measurement,LOINC,S,2951-2
9,Anesthesia,Procedure,CPT4,S,00100
11,Diabetes,Condition,ICD10CM,,E11.9
12,Diabetic kidney disease,Condition,ICD10CM,,E11.22
13,History of diabetes,Observation,ICD10CM,,Z86.39
14,Without a map,Condition,ICD10CM,,R69
15,Car accident,Condition,ICD10CM,,V45.1
21,Diabetes,Condition,ICD9CM,,250.0
22,Hearing loss,Condition,ICD9CM,,389
23,Sepsis,Condition,ICD9CM,,038.9
24,Dialysis status,Condition,ICD9CM,,V45.1
31,Metformin pack,Drug,NDC,,00093104801
32,Aspirin pack,Drug,NDC,,12345067890
33,Metformin pack,Drug,NDC,,01234567890
8753,millimole per liter,Unit,UCUM,S,mmol/L
"""
_MAPS = (11, 1), (12, 1), (12, 2), (13, 3), (21, 1), (22, 4), (23, 5), (24, 2), (31, 6), (32, 7), (33, 6)
RELATIONSHIPS = (
    "concept_id_1,concept_id_2,relationship_id,invalid_reason\n"
    + "".join(f"{source},{target},Maps to,\n" for source, target in _MAPS)
    + "13,1,Maps to value,\n14,1,Maps to,D\n"
)
PERSONS = "id,born,sex\n007,1950,F\n7,1960,M\nA-1,1970,\n"
HEAD = """\
version: 1
source: data
persons:
  - {table: people, person: id, birth_year: born, sex: {column: sex, values: {F: female, M: male}}}
"""


def save(folder, mapping="", **tables):
    """Returns the mapping file. Periods come from the records unless `mapping` says otherwise."""
    for name, files in {
        "athena": {"concept": CONCEPTS, "concept_relationship": RELATIONSHIPS},
        "data": {"people": PERSONS} | tables,
    }.items():
        (folder / name).mkdir(exist_ok=True)
        for table, text in files.items():
            (folder / name / f"{table}.csv").write_text(dedent(text).lstrip("\n"))
    mapping = dedent(mapping).lstrip("\n")
    (folder / "mapping.yaml").write_text(HEAD + "periods: from_records\n" * ("periods:" not in mapping) + mapping)
    return folder / "mapping.yaml"


def records(*entries, table="dx"):
    return "records:\n" + "".join(f"  - {{table: {table}, person: id, start: day, {one}}}\n" for one in entries)
