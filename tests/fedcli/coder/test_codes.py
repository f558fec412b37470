"""The coder, `fed codes` and `fed saved`, over real agents. The expected counts follow from conftest's ranges."""

import datetime
import json
import re
import zipfile
from pathlib import Path

import pytest

from fedcli.assistant.tools import Tools
from fedcli.coder.report import counts_data
from fedcli.coder.saved import every_saved, folder
from specs.errors import InvalidInput, NotUnderstood
from specs.language.model import ConceptSet
from specs.protocol.counts import Bounds

COHORT = """
version: 1
concepts: {codes: {include: [30]}, kidney: {include: [2]}, unused: {include: [6]}}
events: {condition: {table: condition, concepts: kidney}, start: {table: drug, concepts: codes}}
variables: {records: {take: count, of: condition}, twice: {multiply: [records, 2]}}
cohort:
  entry: start
  where: [{sex: female}, {variable: twice, ge: 4}, {not: {has: death}, optional: true}]
  exit: {end_of: start}
analyses: [{kind: count}]
"""


def persons(result):
    return next(row.count_low for row in result.estimates if (row.site, row.analysis) == ("north", "count"))


def count(entry, **more):
    return {"version": 1, "cohort": {"entry": entry}, "analyses": [{"kind": "count"}]} | more


def test_each_kind_of_term_is_coded(toolbox):
    expected = {
        "NEPHRITIS": [2],
        "esophageal webs": [8],
        "Prinzmetal angina": [6],
        "cas": [6],
        "BPPV": [11],
        "Zavaysa": [30],
        "Duoxa": [33],  # a combination is not either of its ingredients
        "factor Xa blockers": [34],
        "ATC B01AF": [34],
        "LOINC 5763-8": [9],
        "concept 7": [7],
        "COVID": [37311061],
    }
    codings = {text: toolbox.code(text) for text in expected}
    assert {text: [item.id for item in one.concepts.include] for text, one in codings.items() if one.exact} == expected


def test_a_negated_word_is_another_word(toolbox):
    for text in ("nonalcoholic fatty liver", "non alcoholic fatty liver"):
        assert toolbox.code(text).concepts.include[0].id == 12
    assert toolbox.code("alcoholic fatty liver").concepts is None
    assert toolbox.code("migraine with aura").concepts is None


def test_another_number_or_the_opposite_prefix_is_no_slip(toolbox):
    assert toolbox.code("type 3 diabetes").concepts is None
    assert toolbox.code("hypolipidemia").concepts is None
    assert toolbox.code("type 2 diabtes").concepts.name == "type 2 diabetes"


@pytest.mark.parametrize(
    ("text", "guess", "candidates"),
    [
        ("clot", None, []),
        ("clotr", None, [14]),
        ("ulcer", 15, [15, 17, 16]),  # the parent, though its name is the longest
        ("CPAP", 18, [18, 19]),
        ("spasm", None, [6]),  # one kind would pass for all
        ("kidney", 1, [1]),
    ],
)
def test_a_whole_word_an_abbreviation_and_the_parent_come_first(toolbox, text, guess, candidates):
    coding = toolbox.code(text)
    assert (coding.concepts and coding.concepts.include[0].id, coding.exact) == (guess, False)
    assert [one.id for one in coding.candidates] == candidates


def test_a_model_is_told_of_an_unknown_domain(toolbox):
    with pytest.raises(InvalidInput, match="no domain 'diagnosis'"):
        Tools(toolbox).find_concepts(["stroke"], "diagnosis")


def test_a_slip_is_only_a_guess_and_a_name_with_several_meanings_is_none(toolbox):
    guess = toolbox.code("nephirtis")
    assert (guess.exact, guess.concepts.include[0].id) == (False, 2)
    assert toolbox.code("MS").rivals == ("multiple sclerosis", "mitral stenosis")
    assert (toolbox.code("zinc").concepts, toolbox.code("zinc", ["Drug"]).tables) == (None, ("drug",))
    for text in ("empty class", "ICD-10 Q99", "concept 2000000001"):
        assert toolbox.code(text).concepts is None
    assert all(one.id < 2e9 for one in toolbox.code("nephritis of bed 4").candidates)


@pytest.mark.parametrize(
    ("text", "expected"), [("N00-N03", (30, 43)), ("ICD-10 N00", (30, 30)), ("0002-3227-30", (25, 25))]
)
def test_source_codes_count_their_records(toolbox, text, expected):
    coding = toolbox.code(text)
    assert toolbox.code_counts(coding.concepts, coding.tables).persons["north"] == Bounds(*expected)


def test_counts_are_gated_and_show_what_is_missed_and_what_widens(toolbox):
    counts = counts_data(toolbox.code_counts(ConceptSet(name="nephritis", include=[2]), ["condition"]))
    # 43 in truth. The sum has the local concept too, and at south the most that the rare one can have.
    assert counts["persons"] == {"north": [30, 20 + 30 + 3 + 12], "south": [26, 20 + 30 + 10 + 15], "pooled": [56, 140]}
    assert [
        (one["id"], one["depth"], one["persons"]["north"][0], one["persons"]["south"]) for one in counts["tree"]
    ] == [
        (2, 0, 20, [16, 20]),
        (3, 1, 30, [26, 30]),
        (4, 2, 3, [0, 10]),
    ]
    assert [one["widens"] for one in counts["tree"]] == ["", "", "its name adds 'pregnancy'"]
    assert {one["id"]: one["persons"]["north"][0] for one in counts["missed"]} == {1: 30, 21: 13, 5: 12}
    assert [one["code"] for one in counts["source_codes"]] == ["N00.1"]
    assert counts["size"] == 3
    assert "bed 4" not in json.dumps(counts)


def test_the_command_shows_the_tree_and_exits_4_without_a_set(fed):
    code, shown, _ = fed("codes", "zedoxaban")
    assert code == 0
    assert "· zedoxaban 30 MG Oral Tablet" in shown
    assert "(33): it has other ingredients too" in shown
    assert f"catalogues made on {datetime.date.today()}" in " ".join(shown.split())
    code, shown, said = fed("codes", "zinc", "--format", "json")
    assert (code, json.loads(shown)["concepts"]) == (4, None)
    assert "Zinc (measurement 9)" in said


def test_a_table_to_which_a_concept_belongs_is_missed(toolbox):
    counts = counts_data(toolbox.code_counts(ConceptSet(name="nephritis", include=[2, 9]), ["condition"]))
    told = "north, south: The measurement table has few or no persons, where some concepts would be."
    assert told in counts["warnings"]


def test_a_site_without_source_concepts_still_counts_the_standard_ones(toolbox):
    counts = counts_data(toolbox.code_counts(ConceptSet(name="zedoxaban", include=[30]), ["drug"]))
    assert {one["id"]: one["persons"]["north"][0] for one in counts["tree"]} == {30: 0, 32: 25, 31: 5, 33: 4}
    assert "north, south: Few or no records hold a source concept, so no source codes are listed." in counts["warnings"]


@pytest.mark.parametrize(
    ("asked", "expected", "said"),
    [
        ("take Zavaysa", 34, "under any brand or none"),
        ("take Duoxa", 4, "generic ones do not"),
        ("take factor Xa blockers", 30, "concept 34"),
        ("have Prinzmetal angina", 15, "Coronary artery spasm"),
        ('have "concept 5"', 12, "the concept 5"),
        ("have N03", 13, "source codes ICD10CM N03"),
        ("have ICD-10 N00.x", 30, "Only the listed codes"),
    ],
)
def test_a_question_uses_the_coder_and_says_how(toolbox, asked, expected, said):
    result = toolbox.ask(f"How many patients {asked}?")
    assert persons(result) == expected
    assert said in " ".join(result.choices)


@pytest.mark.parametrize(
    ("asked", "reason"),
    [
        ("have nephirtis", "nearest terms are: .*Nephritis"),
        ("have MS", "multiple sclerosis; mitral stenosis"),
        ("take empty class", "no members"),
        ("have B12", "no site's vocabulary has it"),
        ('take "concept 5"', "it is a condition"),
        ("have ICD-10 410", "no list of ICD10CM codes"),
    ],
)
def test_a_question_takes_no_guess(toolbox, asked, reason):
    with pytest.raises(NotUnderstood, match=reason):
        toolbox.plan(f"How many patients {asked}?")


def test_saved_names_are_terms_of_a_question_whatever_words_they_hold(fed, toolbox, tmp_path):
    (tmp_path / "study.yaml").write_text(COHORT)
    assert fed("saved", "cohort", "new_users_over_50", tmp_path / "study.yaml")[0] == 0
    assert fed("codes", "nephritis", "--drop", "3", "--no-counts", "--save", "not_acute")[0] == 0
    expected = {
        "have not_acute": 20,
        "are in new_users_over_50": 10,
        "are not in the new_users_over_50 cohort": 90,
        "in new_users_over_50 ever had acute nephritis": len(range(11, 21, 2)),
        "have not_acute but not new_users_over_50": 10,
    }
    assert {asked: persons(toolbox.ask(f"How many patients {asked}?")) for asked in expected} == expected
    with pytest.raises(NotUnderstood, match="it is a condition"):
        toolbox.plan("How many patients take not_acute?")


def test_the_manuals_file_and_spec_are_read(fed, toolbox, tmp_path):
    manual = (Path(__file__).parents[3] / "docs" / "codes.md").read_text(encoding="utf-8")
    for name, text in zip(("spec", "list"), re.findall(r"```yaml\n(.*?)```", manual, re.S), strict=True):
        (tmp_path / name).write_text(text)
    (tmp_path / "study.yaml").write_text(COHORT)
    assert fed("saved", "add", tmp_path / "list")[0] == 0
    assert fed("saved", "cohort", "new_users", tmp_path / "study.yaml")[0] == 0
    wider = toolbox.check(tmp_path / "spec").concepts["wider"]
    assert [[item.id for item in items] for items in (wider.include, wider.exclude)] == [[201820, 443767], [201254]]


def test_an_edited_list_is_saved_shared_and_travels_written_out(fed, toolbox, tmp_path):
    edits = ("--drop", "4", "--add", "concept 5", "--no-counts")
    assert fed("codes", "nephritis", *edits, "--save", "My kidneys", "--note", "checked")[0] == 0
    (tmp_path / "shared.yaml").write_text(fed("saved", "show", "my_kidneys")[1])
    assert fed("saved", "add", tmp_path / "shared.yaml")[0] == 2
    assert (
        fed("saved", "remove", "my_kidneys")[0]
        == fed("saved", "add", tmp_path / "shared.yaml", "--name", "theirs")[0]
        == 0
    )
    (saved,) = every_saved()[0]
    assert (saved.name, saved.provenance.note) == ("theirs", "checked")
    assert "without Acute nephritis in pregnancy" in saved.provenance.source
    assert persons(toolbox.run(count("theirs"))) == 40 + 12
    wider = {
        "concepts": {"c": {"library": "theirs", "include": [6]}},
        "events": {"e": {"table": "condition", "concepts": "c"}},
    }
    assert persons(toolbox.run(count("e", **wider))) == 40 + 12 + 15


def test_an_added_terms_exclusions_take_nothing_from_the_list(fed, toolbox):
    assert fed("codes", "nephritis", "--drop", "4", "--no-counts", "--save", "narrow")[0] == 0
    for start, excluded in (("concept 1", []), ("concept 4", []), ("concept 6", [4])):
        assert [item.id for item in toolbox.edit(toolbox.code(start), ["narrow"]).concepts.exclude] == excluded
    assert 201820 in [item.id for item in toolbox.edit(toolbox.code("concept 6"), drop=["diabetes"]).concepts.exclude]
    assert fed("saved", "remove", "narrow")[0] == 0


def test_a_saved_cohort_keeps_its_meaning_beside_a_spec_with_the_same_names(fed, toolbox, tmp_path):
    (tmp_path / "study.yaml").write_text(COHORT)
    assert fed("saved", "cohort", "treated", tmp_path / "study.yaml")[0] == 0
    assert "unused" not in fed("saved", "show", "treated")[1]
    own = {"concepts": {"codes": {"include": [6]}}, "events": {"start": {"table": "condition", "concepts": "codes"}}}
    assert persons(toolbox.run(count("treated", **own))) == len(range(1, 21, 2))  # women with two diagnoses
    with pytest.raises(InvalidInput, match="saved cohort"):
        toolbox.check(count("e", events={"e": {"table": "drug", "concepts": "treated"}}))


@pytest.mark.parametrize(
    ("arguments", "exits"),
    [
        (("nephirtis", "--save", "guess"), 4),
        (("nephritis", "--save", "diabetes"), 2),
        (("nephritis", "--save", "../outside"), 2),
        (("nephritis", "--drop", "2", "--save", "nothing"), 2),
        (("nephritis", "--add", "nephirtis", "--save", "guess"), 4),
    ],
)
def test_a_guess_or_a_bad_name_is_not_saved(fed, arguments, exits):
    assert fed("codes", *arguments)[0] == exits
    assert not folder().exists()


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("version: 2\nprovenance: {}", "newer than this program"),
        (COHORT, "no saved code list or cohort"),
        ("version: 1\nprovenance: {source: a, saved: b}\ncodes: {include: [2]}", "needs either"),
        ("version: 1\nprovenance: {source: a, saved: b}\ncohort: {entry: lost}", "no event set named 'lost'"),
        ("a: [", "line 2"),
    ],
)
def test_a_broken_file_is_named_and_stops_only_what_uses_it(fed, toolbox, text, fault):
    folder().mkdir(parents=True)
    (folder() / "broken.yaml").write_text(text)
    code, _, said = fed("saved")
    assert (code, fault in said, "broken.yaml" in said) == (2, True, True)
    assert toolbox.check(count("diabetes")).concepts["diabetes"].include
    with pytest.raises(InvalidInput, match=fault):
        toolbox.check(count("broken"))


def test_a_term_is_found_by_its_meaning_once_a_vocabulary_is_embedded(fed, toolbox, tmp_path):
    pytest.importorskip("onnxruntime", reason="the extra fed[embeddings] is not installed")
    rows = [
        [
            "concept_id",
            "concept_name",
            "domain_id",
            "vocabulary_id",
            "concept_class_id",
            "standard_concept",
            "concept_code",
        ]
    ]
    names = {2: "Nephritis", 6: "Coronary artery spasm", 11: "Benign paroxysmal positional vertigo"}
    rows += [[str(one), name, "Condition", "SNOMED", "Disorder", "S", "1"] for one, name in names.items()]
    with zipfile.ZipFile(tmp_path / "athena.zip", "w", zipfile.ZIP_DEFLATED) as download:
        download.writestr("CONCEPT.csv", "".join("\t".join(row) + "\n" for row in rows))
    assert toolbox.code("feeling dizzy").candidates == ()
    code, _, said = fed("embed", tmp_path / "athena.zip")
    if "could not be fetched" in said:
        pytest.skip("the model cannot be downloaded")
    assert code == 0, said
    found = json.loads(fed("codes", "feeling dizzy", "--no-counts", "--format", "json")[1])
    assert (found["candidates"][0]["id"], found["exact"]) == (11, False)
