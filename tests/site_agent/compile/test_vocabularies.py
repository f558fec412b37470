"""Sites whose vocabularies differ find the same patients, or decline."""

import pytest

from site_agent.config import Policy
from tests.tiny_site import EXACT, ask, cells_of, make_site

CONCEPTS = """
    concept_id,concept_name,domain_id,vocabulary_id,standard_concept,concept_code,invalid_reason
    1,Disease,Condition,SNOMED,S,a,
    2,Kind of disease,Condition,SNOMED,S,b,
    3,Other disease,Condition,SNOMED,S,c,
    4,Complication,Condition,SNOMED,S,d,
    5,Finding that moved,Measurement,SNOMED,S,e,
    6,Finding,Condition,SNOMED,S,f,
    7,Kind of finding that moved,Measurement,SNOMED,S,g,
    8,History of event,Observation,SNOMED,S,h,
    9,Device,Device,SNOMED,S,i,
    11,Retired and mapped,Condition,SNOMED,,j,U
    12,Retired and replaced,Condition,SNOMED,,k,U
    13,Retired twice,Condition,SNOMED,,l,U
    14,Retired for good,Condition,SNOMED,,m,D
    15,Retired into two,Condition,SNOMED,,n,U
    16,History of disease,Condition,SNOMED,,o,
    17,Retired into a measurement,Condition,SNOMED,,p,U
    18,Retired in a circle,Condition,SNOMED,,q,U
    19,Retired kind of disease,Condition,SNOMED,,r,U
    20,Retired and still in use,Condition,SNOMED,,s,U
    21,Z85.3,Observation,ICD10CM,,Z85.3,
    22,Z85.4,Observation,ICD10CM,,Z85.4,
    23,E11.2,Condition,ICD10CM,,E11.2,
    24,E11.9,Condition,ICD10CM,,E11.9,
    25,K10.1,Condition,ICD10CM,,K10.1,
    26,K11.1,Condition,ICD10CM,,K11.1,
"""
LINKS = [
    *[(old, new, "Maps to") for old, new in ((11, 1), (15, 1), (15, 4), (16, 8), (17, 5), (19, 2), (20, 6))],
    (27, 1, "Maps to"),
    *[(code, to, "Maps to") for code, to in ((21, 8), (22, 8), (23, 1), (23, 4), (24, 1), (25, 3), (26, 3))],
    *[(old, new, "Concept replaced by") for old, new in ((12, 1), (13, 12), (18, 18))],
    *[(code, value, "Maps to value") for code, value in ((16, 1), (21, 1), (22, 3))],
]
CONDITIONS = {1: range(1, 21), 2: range(21, 26), 3: range(26, 56), 4: range(1, 8), 6: range(60, 63), 20: range(63, 75)}
MEASUREMENTS = {5: range(1, 21), 7: range(81, 94)}


def hundred(folder, policy=EXACT, **changed):
    ids = range(1, 101)
    tables = {
        "person": [(p, 8532, 1960, "", "") for p in ids],
        "observation_period": [(p, "2010-01-01", "2019-12-31") for p in ids],
        "condition_occurrence": [(c * 1000 + p, p, c, "2015-01-01") for c, some in CONDITIONS.items() for p in some],
        "measurement": [(c * 1000 + p, p, c, "2015-01-01", "", "") for c, some in MEASUREMENTS.items() for p in some],
        "observation": "observation_id,person_id,observation_concept_id,observation_date,value_as_concept_id\n"
        + "\n".join(f"{p},{p},8,2015-01-01,{1 if p <= 10 else 3}" for p in ids),
        "concept": CONCEPTS,
        "concept_ancestor": [(1, 1), (1, 2), (6, 7)],
        "concept_relationship": LINKS,
    }
    return make_site(folder, policy, **tables | changed)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return hundred(tmp_path_factory.mktemp("vocabulary"))


def count_of(concepts, where="[]", analyses="{kind: count}"):
    return f"""
        concepts: {{wanted: {{{concepts}}}}}
        events: {{records: {{table: condition, concepts: wanted}}}}
        cohort: {{entry: records, where: {where}}}
        analyses: [{analyses}]
    """


def persons(site, *spec):
    return cells_of(site, count_of(*spec))["count", "members"].persons.low


@pytest.mark.parametrize(
    ("concepts", "expected"),
    [
        ("include: 11", 25),
        ("include: {id: 11, descendants: false}", 20),
        ("include: 12", 25),
        ("include: 13", 25),
        ("include: [3, 14, 18]", 30),
        ("include: [1, 15]", 25),
        ("include: 1, exclude: 19", 20),
        ("include: 16", 10),
        ("include: 17", 20),
        ("include: 5", 20),
        ("include: [3, 5]", 50),
        ("include: 6", 3 + 13 + 12),  # its own, a descendant's in another table, and those left under a retired one
        ("include: 6, exclude: {id: 20, descendants: false}", None),
        ("include: {id: 6, domain: Condition}", 3 + 12),
        ("include: {id: 5, domain: Condition}", 20),
        ("include: [{id: 3, domain: Condition}, {id: 5, domain: Measurement}]", 30),
        ("codes: 'ICD10CM:Z85.3'", 10),
        ("codes: 'ICD10CM:Z85*'", 100),
        ("codes: 'ICD10CM:E11*'", 20),
        ("codes: ['ICD10CM:K10.1', 'ICD10CM:K11.1']", 30),
        ("include: 21", 10),
        ("include: [3, 27]", 55),  # the vocabulary has only its link
        ("include: [1, 3], exclude: 12", None),
        ("include: 14", None),
        ("include: 18", None),
        ("include: 15", None),
        ("include: 1, exclude: 11", None),
        ("include: 9", None),
        ("codes: 'ICD10CM:E11.2'", None),
        ("codes: 'ICD10CM:K10.1'", None),
    ],
)
def test_a_set_finds_its_patients_or_the_site_declines(site, concepts, expected):
    if expected is None:
        assert ask(site, count_of(concepts)).reply.status == "cannot_answer"
    else:
        assert persons(site, concepts) == expected


@pytest.mark.parametrize(
    ("concepts", "cause"),
    [
        ("include: 14", "retired or not standard here"),
        ("include: 9", "under Device, and the device_exposure table is missing"),
        ("codes: 'ICD10CM:E11.2'", "map to several concepts each: E11.2"),
        ("codes: 'ICD10CM:K10.1'", "map to the same concepts as K11.1"),
    ],
)
def test_a_site_that_declines_names_the_cause(site, concepts, cause):
    assert cause in ask(site, count_of(concepts)).reply.error.message


def test_a_replacement_is_told_and_a_concept_that_is_neither_known_nor_used_is_not(site):
    assert ask(site, count_of("include: 11")).reply.warnings == [
        "Retired concepts of 'wanted' count under their replacements: 11 (now 1)."
    ]
    assert (
        "under measurement, so the records of that table count" in ask(site, count_of("include: 5")).reply.warnings[0]
    )
    for concepts in ("include: [1, 999], exclude: 998", "include: [1, 11]", "include: 1, codes: 'ICD9CM:250*'"):
        reply = ask(site, count_of(concepts)).reply
        assert (reply.status, reply.warnings) == ("ok", [])


def test_a_bare_id_is_followed_too(site):
    assert persons(site, "include: [1, 3]", "{concept: 11}") == 20


def test_a_field_that_the_concepts_new_table_lacks_is_not_taken_for_absent(site, tmp_path):
    header = "condition_occurrence_id,person_id,condition_concept_id,condition_start_date,condition_status_concept_id\n"
    other = hundred(tmp_path, condition_occurrence=header + "1,1,3,2015-01-01,77")
    assert persons(other, "include: [3, 5]", "{status: 77}") == 1
    assert "records no status" in ask(other, count_of("include: 5", "{status: 77}")).reply.error.message


def test_a_finding_that_is_denied_is_no_diagnosis(tmp_path):
    header = "measurement_id,person_id,measurement_concept_id,measurement_date,value_as_concept_id\n"
    rows = [f"{p},{p},5,2015-01-01,{('', 9191, 9189, 45878245)[p % 4]}" for p in range(1, 41)]
    tested = hundred(tmp_path, measurement=header + "\n".join(rows))
    assert persons(tested, "include: 5") == 20
    spec = count_of("include: 5").replace("table: condition", "table: measurement")
    assert cells_of(tested, spec)["count", "members"].persons.low == 40
    spec = count_of("include: 5").replace("table: condition", "table: drug, episodes: {stockpile: true}")
    assert cells_of(tested, spec)["count", "members"].persons.low == 20


@pytest.mark.parametrize(
    ("concepts", "changed", "cause"),
    [
        ("include: [3, 11]", {"concept_relationship": []}, "no replacements for retired concepts of 'wanted': 11"),
        ("include: 6, exclude: 11", {"concept_ancestor": [(6, 1), (6, 2), (1, 2)]}, "cannot be told from its own: 11"),
        ("include: 6", {"condition_occurrence": [(1, 1, 3, "2015-01-01")], "concept_ancestor": [(1, 2)],
                        "observation": "person_id,observation_concept_id,observation_date\n1,6,2015-01-01"},
         "are in the observation table"),
    ],
)  # fmt: skip
def test_a_vocabulary_that_does_not_lead_to_the_records(tmp_path, concepts, changed, cause):
    assert cause in ask(hundred(tmp_path, **changed), count_of(concepts)).reply.error.message


@pytest.mark.parametrize("link", ["Concept replaced by", "Concept same_as to"])
def test_an_excluded_concept_that_was_only_renamed_takes_its_descendants_along(tmp_path, link):
    changed = {"concept_ancestor": [(3, 1), (3, 2), (1, 2)], "concept_relationship": [*LINKS, (11, 1, link)]}
    assert persons(hundred(tmp_path, **changed), "include: 3, exclude: 11") == 30


def test_eras_do_not_stand_in_for_a_product(tmp_path):
    concepts = "1,Drug,Drug,RxNorm,Ingredient,S,a\n2,Drug 5 MG Tablet,Drug,RxNorm,Clinical Drug,S,b"
    eras = "person_id,drug_concept_id,drug_era_start_date,drug_era_end_date\n1,1,2015-01-01,2015-02-01"
    only = hundred(tmp_path, concept=concepts, drug_era=eras, condition_occurrence=[])
    replies = [ask(only, count_of(f"include: {one}").replace("condition", "[drug, drug_era]")).reply for one in "12"]
    assert replies[0].status == "ok" and "only ingredients" in replies[1].error.message


def test_a_history_code_needs_the_values(tmp_path):
    rows = "observation_id,person_id,observation_concept_id,observation_date\n1,1,8,2015-01-01"
    reply = ask(hundred(tmp_path, observation=rows), count_of("codes: 'ICD10CM:Z85.3'")).reply
    assert "records no values" in reply.error.message


def test_one_diagnosis_that_became_two_records_counts_once(tmp_path):
    header = "condition_occurrence_id,person_id,condition_concept_id,condition_start_date,condition_source_concept_id\n"
    rows = [(1, 1, "01"), (1, 4, "01"), (2, 1, "01"), (2, 4, "01"), (2, 1, "02"), (2, 4, "02"), (3, 4, "01")]
    lines = [f"{n},{p},{concept},2015-01-{day},23" for n, (p, concept, day) in enumerate(rows)]
    coded = hundred(tmp_path, condition_occurrence=header + "\n".join(lines))
    assert persons(coded, "codes: 'ICD10CM:E11.2'") == 3
    assert persons(coded, "codes: 'ICD10CM:E11.2'", "{has: records, count: {ge: 2}}") == 1
    listed = cells_of(coded, count_of("codes: 'ICD10CM:E11.2'", "[]", "{kind: top, of: records}"))
    assert [listed["top", "listed", concept].persons.low for concept in "14"] == [2, 3]


def test_a_status_does_not_tell_whether_a_few_persons_have_a_retired_concept(tmp_path):
    def reply(folder, some):
        rows = [(p, p, 14 if p <= some else 3, "2015-01-01") for p in range(1, 31)]
        return ask(hundred(tmp_path / folder, Policy(), condition_occurrence=rows), count_of("include: 14")).reply

    assert reply("none", 0) == reply("few", 10)
    assert reply("enough", 11).status == "ok"


def test_a_criterion_on_a_field_finds_records_under_a_retired_concept(site, tmp_path):
    spec = "events: {any: {table: condition}}\ncohort: {entry: any, where: [WHERE]}\nanalyses: [{kind: count}]"
    assert cells_of(site, spec.replace("WHERE", "{concept: 6}"))["count", "members"].persons.low == 3 + 12
    header = "condition_occurrence_id,person_id,condition_concept_id,condition_start_date,condition_status_concept_id\n"
    rows = [f"{p},{p},3,2015-01-01,{status}" for p, status in enumerate((6, 20, 20, 4), 1)]
    other = hundred(tmp_path, condition_occurrence=header + "\n".join(rows))
    assert cells_of(other, spec.replace("WHERE", "{status: 6}"))["count", "members"].persons.low == 3


@pytest.mark.parametrize(("coded", "found", "told"), [(40, 40, None), (30, 30, "carry no source"), (3, 40, "stand in")])
def test_codes_where_only_some_records_keep_theirs(tmp_path, coded, found, told):
    header = "condition_occurrence_id,person_id,condition_concept_id,condition_start_date,condition_source_concept_id\n"
    rows = [f"{p},{p},3,2015-01-01,{25 if p <= coded else 0}" for p in range(1, 41)]
    some = hundred(tmp_path, condition_occurrence=header + "\n".join(rows))
    assert persons(some, "codes: 'ICD10CM:K1*'") == found
    warnings = ask(some, count_of("codes: 'ICD10CM:K1*'")).reply.warnings
    assert told in warnings[0] if told else not warnings
    assert ask(some, count_of("codes: 'ICD10CM:K10.1'")).reply.status == ("ok" if coded > 20 else "cannot_answer")


def test_a_hierarchy_that_was_cut_short_is_noticed(tmp_path):
    cut = hundred(tmp_path, concept_ancestor=[(6, 6), (6, 7), *((one, one) for one in range(100, 200))])
    assert persons(cut, "include: 6") == 3 + 13 + 12
    assert "only part of its hierarchy" in ask(cut, count_of("include: 1")).reply.error.message
    assert persons(cut, "include: {id: 1, descendants: false}") == 20
