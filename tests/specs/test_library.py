"""The library's ids are real, its names are unambiguous, and it names what the demo hospitals hold."""

import gzip
import json
import re
from collections import defaultdict
from importlib.resources import files

import pytest

from benchmarks import library_recall
from fedcli.grammar.lexicon import phrases
from fedcli.grammar.question import plan
from specs.errors import NotUnderstood
from specs.language.definitions import definitions
from specs.language.load import loads, parse
from specs.support.spelling import name_key
from tests.fedcli.grammar.vocabulary import concept, rows

COUNT = {"version": 1, "analyses": [{"kind": "count"}]}
ALSO_BY_THEIR_SURGERY = (
    "organ_transplant_recipient",
    "kidney_transplant_recipient",
    "pacemaker",
    "implantable_defibrillator",
)


def names(key):
    return (key.replace("_", " "), definitions()[key].name, *definitions()[key].aliases)


@pytest.fixture(scope="module")
def vocabulary(shared):
    return {int(row["concept_id"]): row for row in rows(shared / "vocab" / "CONCEPT.csv")}


@pytest.fixture(scope="module")
def below(shared):
    found = defaultdict(set)
    for row in rows(shared / "vocab" / "CONCEPT_ANCESTOR.csv"):
        found[row["ancestor_concept_id"]].add(row["descendant_concept_id"])
    return found


@pytest.fixture(scope="module")
def reached(below):
    """The concepts that a definition finds in the extract's hierarchy."""

    def family(known, listed):
        return set(listed).union(*(below[one] for one in listed if one not in known.alone))

    return {key: family(one, one.include) - family(one, one.exclude) for key, one in definitions().items()}


def test_every_concept_that_the_extract_has_is_standard_and_of_the_right_kind(vocabulary):
    for key, definition in definitions().items():
        if definition.tables == ("measurement",):
            continue  # see test_units.py
        (table,) = definition.tables
        domains = {table.removesuffix("_detail"), *["observation"] * (table == "condition")}
        domains |= {"procedure", "device"} if key in ALSO_BY_THEIR_SURGERY else set()
        for item in definition.concepts.include + definition.concepts.exclude:
            if row := vocabulary.get(item.id):
                assert (row["standard_concept"], row["domain_id"].lower() in domains) == ("S", True), (key, item)
                if row["concept_class_id"] == "Ingredient" and item.name:
                    assert item.name == row["concept_name"].lower()


def test_a_credited_cohort_stands_and_has_a_concept_of_the_definition(shared, below):
    with gzip.open(shared / "atlas" / "cohorts.jsonl.gz", "rt", encoding="utf-8") as lines:
        cohorts = {cohort["id"]: cohort for cohort in map(json.loads, lines)}
    for key, definition in definitions().items():
        for number in definition.phenotypes:
            assert not cohorts[number]["name"].startswith(("[W]", "[D]")), key
            items = [
                item for one in cohorts[number]["expression"]["ConceptSets"] for item in one["expression"]["items"]
            ]
            included = {str(item["concept"]["CONCEPT_ID"]) for item in items if not item.get("isExcluded")}
            assert included.union(*(below[one] for one in included)) & definition.include.keys(), (key, number)


def test_a_whole_finds_all_that_its_parts_find_and_no_exclusion_undoes_a_listed_concept(reached):
    for key, definition in definitions().items():
        assert not definition.include.keys() - reached[key], key
        for part in definition.parts:
            assert not reached[part] - reached[key], (key, part)


@pytest.mark.parametrize(
    ("key", "found", "not_found"),
    [
        ("statins", 40165636, 1526475),  # pitavastatin; ezetimibe
        ("glucose_lowering_drugs", 779705, 741530),  # tirzepatide; orlistat
        ("long_acting_beta_agonists", 43532281, 1149380),  # vilanterol with fluticasone; fluticasone alone
        ("stroke", 372924, 373503),  # a blocked cerebral artery; a TIA
        ("hypoglycemia", 45757363, 23034),  # in type 2 diabetes; of the newborn
        ("hip_fracture", 45763653, 75053),  # of the hip region; of any bone
        ("influenza_vaccine", 42873956, 40213260),  # a strain of 2011; shingles vaccine
        ("type_2_diabetes", 443732, 435216),  # a complication of type 2; one of type 1
        ("supraventricular_tachycardia", 317893, 313217),  # paroxysmal SVT; atrial fibrillation
        ("ovarian_cancer", 200051, 199752),  # primary; a metastasis to the ovary
        ("cancer", 199752, 197236),  # that metastasis; fibroids
        ("ischemic_heart_disease", 314666, 316139),  # an old infarction; heart failure
        ("smoking", 437264, 4103418),  # tobacco dependence; in remission
        ("ever_smoking", 4103418, 4030580),  # in remission; second-hand smoke
        ("cardiovascular_disease", 321042, 320128),  # cardiac arrest; essential hypertension
        ("psychiatric_disorder", 436665, 378419),  # bipolar disorder; Alzheimer's disease
        ("drug_use_disorder", 438120, 433753),  # opioid dependence; alcohol abuse
        ("kidney_failure", 193782, 443597),  # end-stage kidney disease; stage 3
        ("stage_3_to_5_chronic_kidney_disease", 193782, 443601),  # end-stage kidney disease; stage 2
        ("immunodeficiency", 439727, 4250734),  # HIV infection; febrile neutropenia
        ("inhaled_corticosteroids", 42903220, 1149380),  # a fluticasone inhaler; fluticasone by any route
    ],
)
def test_what_a_definition_finds(reached, key, found, not_found):
    assert (str(found) in reached[key], str(not_found) in reached[key]) == (True, False)


def test_it_finds_the_persons_whom_icd_codes_give(shared):
    mimic = shared / "omop" / "mimic_iv_demo"
    keys = ("type_2_diabetes", "hypertension", "coronary_artery_disease", "heart_failure", "cancer")
    by_icd, by_library = library_recall.coded(mimic), library_recall.found(mimic, shared / "vocab", keys)
    assert by_icd["type_2_diabetes"] == 35
    assert [key for key in keys if not library_recall.agrees(by_library[key], by_icd[key])] == []


def test_the_benchmarks_second_comparison_drops_only_records_without_an_icd_code(shared, tmp_path):
    mimic = shared / "omop" / "mimic_iv_demo"
    billed = library_recall.icd_records(mimic, tmp_path / "cdm")
    assert library_recall.coded(billed, added=True)["pneumonia"] == 26  # 21 by the CCS group alone
    text = (billed / "condition_occurrence.csv").read_text(encoding="utf-8")
    assert len(text.splitlines()) == 1 + 3833  # the records of type 32821, "EHR billing record"


def test_each_condition_and_observation_and_nothing_else_has_a_course():
    for key, definition in definitions().items():
        is_state = definition.tables in (("condition",), ("observation",))
        assert definition.course in (("lasting", "acute") if is_state else (None,)), key
        assert definition.sex in ("female", "male", None), key


def test_an_ongoing_problem_is_lasting_and_an_episode_is_acute():
    ongoing = ("anemia", "iron_deficiency_anemia", "proteinuria", "ascites", "constipation", "back_pain")
    assert {definitions()[key].course for key in ongoing} == {"lasting"}
    assert {definitions()[key].course for key in ("stroke", "myocardial_infarction", "pneumonia")} == {"acute"}


def test_a_concept_that_is_added_to_a_definition_is_no_longer_excluded():
    concepts = {"any": {"library": "myocardial_infarction", "include": [314666]}}
    events = {"infarction": {"table": "condition", "concepts": "any"}}
    study = parse({"concepts": concepts, "events": events, "cohort": {"entry": "infarction"}} | COUNT)
    assert not study.concepts["any"].exclude


def test_the_hundred_longest_definitions_fit_in_one_study():
    longest = sorted(definitions(), key=lambda key: -len(definitions()[key].include))[:100]
    study = parse({"cohort": {"entry": "everyone", "where": [{"has": key} for key in longest]}} | COUNT)
    assert len(loads(json.dumps(study.as_data())).concepts) == 100


def test_a_name_stands_for_one_definition():
    owners = defaultdict(set)
    for key in definitions():
        assert re.fullmatch(r"[a-z0-9]+(_[a-z0-9]+)*", key)
        for name in names(key):
            owners[name_key(name)].add(key)
            assert phrases(criteria=True).get(name.lower(), ("event", key)) == ("event", key), name
    assert not {name: keys for name, keys in owners.items() if len(keys) > 1}
    assert not {"ms", "pd", "cp", "ed", "ca", "mg", "levo", "dex", "tac", "ssi"} & set(owners)


def test_every_name_with_a_sign_a_number_or_a_word_of_the_grammar_can_be_asked_about():
    grammar = {word for phrase in phrases() for word in phrase.split()}

    def read(name):
        try:
            return list(plan(f"How many patients had {name}?", lambda *_: []).study.concepts)
        except NotUnderstood:
            return []

    risky = {
        name: key
        for key in definitions()
        for name in names(key)[1:]
        if any(word in grammar or not word.isalpha() for word in name.lower().split())
    }
    assert [name for name, key in risky.items() if read(name) != [key]] == []


def test_hypertension_is_found_at_either_depth_without_a_hierarchy():
    assert {316866, 320128} <= {item.id for item in definitions()["hypertension"].concepts.include}


def test_the_demo_hospitals_concepts_are_reached_by_name():
    catalogue = rows(files("site_agent.synth") / "concepts.tsv")

    def search(text, domains):
        found = [row for row in catalogue if row["name"].lower() == text]
        return [concept(int(row["concept_id"]), row["name"], row["kind"].title()) for row in found]

    kinds = ("condition", "ingredient", "vaccine", "measurement", "procedure", "visit", "observation")
    for row in catalogue:
        if row["kind"] in kinds:
            (concepts,) = plan(f"How many patients had {row['name']}?", search).study.concepts.values()
            assert int(row["concept_id"]) in {item.id for item in concepts.include}, row["name"]
