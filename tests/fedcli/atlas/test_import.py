"""What `fed import atlas` reads, prints and refuses."""

import copy
import json
from random import Random

import pytest
import yaml

from fedcli.atlas.cohort import translate
from fedcli.atlas.files import import_file
from specs.errors import InvalidInput
from specs.language.load import dumps, loads
from tests.commands import command
from tests.fedcli.atlas import definitions as d
from tests.fedcli.atlas.agreement import read_library
from tests.fedcli.atlas.vocabulary import objects
from tests.office import workbook
from tests.tiny_site import cells_of, make_site

NEW_USERS = d.cohort(
    d.drug(),
    limits=("First",) * 3,
    observed=(365, 0),
    EndStrategy=None,
    InclusionRules=[
        {"name": "Ill before", "expression": d.group(d.counted(d.illness(), days=(None, 0)))},
        {"name": "Not ill after", "expression": d.group(d.counted(d.illness(), "==", 0, days=(1, 30)))},
    ],
)
ITEMS = [d.item(10, includeDescendants=True), d.item(11, isExcluded=True), d.item(30, "Measurement")]
CSV = """Concept Set ID,Name,Concept ID,Concept Code,Concept Name,Domain,Vocabulary,Standard Concept,Exclude,Descendants,Mapped
7,Signs,10,a,Concept 10,Condition,SNOMED,S,false,true,false
7,Signs,11,b,Concept 11,Condition,SNOMED,S,true,false,false
7,Signs,30,c,Concept 30,Measurement,LOINC,S,false,false,false
"""  # noqa: E501


@pytest.fixture
def saved(tmp_path):
    def save(content, name="Signs.json"):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        return tmp_path / name

    return save


def test_the_command_prints_a_spec_with_shared_sets_and_named_steps(saved):
    done = command("fed", "import", "atlas", saved({"name": "New users", "expression": NEW_USERS}))
    spec = yaml.safe_load(done.stdout)
    assert (done.returncode, spec["title"], list(spec["concepts"])) == (0, "New users", ["drug", "illness"])
    assert spec["concepts"]["illness"]["exclude"] == [{"id": 11, "name": "Concept 11"}]
    assert spec["events"] == {
        "illness": {"table": "condition", "concepts": "illness"},
        "first_drug": {"table": "drug", "concepts": "drug", "where": [{"observed": {"before": 365}}], "pick": "first"},
    }
    assert spec["cohort"] == {
        "entry": "first_drug",
        "where": [
            {"name": "Ill before", "has": "illness", "days": [None, 0]},
            {"name": "Not ill after", "not": {"has": "illness", "days": [1, 30]}},
        ],
    }


def test_the_command_refuses_each_untranslated_key_with_exit_2(saved):
    done = command("fed", "import", "atlas", saved(d.cohort(d.drug(LotNumber={"Text": "7"}), Surprise=0)))
    assert (done.returncode, done.stdout) == (2, "")
    assert "PrimaryCriteria.CriteriaList[1].DrugExposure.LotNumber" in done.stderr
    assert "Surprise" in done.stderr


@pytest.mark.parametrize("expression", [NEW_USERS, json.dumps(NEW_USERS)], ids=["object", "text"])
def test_a_wrapped_cohort_is_the_bare_one(saved, expression):
    wrapped = {"id": 4, "name": "Signs", "createdBy": {"login": "x"}, "expression": expression}
    assert import_file(saved(wrapped, "other.json")) == import_file(saved(NEW_USERS))


def test_options_that_are_off_are_no_refusal():
    off = {"StopReason": None, "DoseUnit": [], "LotNumber": {}, "Novelty": False, "Note": ""}
    assert translate(d.cohort(d.drug(**off), **off)) == translate(d.cohort(d.drug()))


@pytest.mark.parametrize(
    ("expression", "place"),
    [
        (d.cohort(d.of("LocationRegion", 0)), "CriteriaList[1].LocationRegion"),
        (d.cohort(d.lab(Operator=d.TWO)), "Measurement.Operator"),
        (d.cohort(d.of("Measurement", 99)), "Measurement.CodesetId"),
        (d.cohort(d.of("Measurement", d.NOTHING)), "always empty"),
        (d.cohort(d.lab(Age=d.compare("about", 4))), "Age.Op"),
        (d.cohort(d.lab(Age=d.compare("bt", 4))), "Age: 'Extent' is missing"),
        (d.cohort(d.lab(OccurrenceStartDate=d.compare("gt", "01/02/2020"))), "OccurrenceStartDate.Value"),
        (d.cohort(d.lab(UnitCS={"CodesetId": 0, "IsExclusion": True})), "UnitCS.IsExclusion"),
        (d.cohort(d.drug(DaysSupply=d.compare("lt", 30))), "DrugExposure.DaysSupply"),
        (d.cohort(limits=("Second", "All", "All")), "PrimaryCriteriaLimit.Type"),
        (d.cohort(EndStrategy={"DateOffset": {"Offset": -1}}), "DateOffset.Offset"),
        (d.ruled(d.counted(d.drug(), distinct="QUANTITY")), "InclusionRules[1].expression.CriteriaList[1].Occurrence"),
        (d.ruled(d.counted(d.drug()), kind="MOST"), "expression.Type"),
        (d.ruled(d.counted(d.drug(), EndWindow=d.window(-40, 5, UseEventEnd=False, UseIndexEnd=True))), "EndWindow"),
        (d.cohort(d.drug(), d.of("Death"), rules=[d.group(d.counted(d.lab(), RestrictVisit=True))]), "RestrictVisit"),
    ],
)
def test_a_refusal_names_the_place(expression, place):
    with pytest.raises(InvalidInput) as refusal:
        translate(expression)
    assert place in refusal.value.message


def test_an_unknown_key_is_refused_wherever_it_stands():
    expression = json.loads(json.dumps(d.COHORTS["windows on ends"] | {"CensorWindow": {"EndDate": "2020-01-01"}}))
    for part in list(objects(expression)):
        part["Surprise"] = 1
        with pytest.raises(InvalidInput, match="Surprise"):
            translate(expression)
        del part["Surprise"]


def test_a_damaged_cohort_gives_a_clear_error_or_a_valid_spec():
    random, results = Random(3), set()
    odd = [None, True, False, 0, -1, 2.5, 10**30, float("nan"), "", "x\x1b\ud800", "7", [], [None], [[]], {}, {"a": {}}]
    for _ in range(300):
        expression = json.loads(json.dumps(random.choice(list(d.COHORTS.values()))))
        parts = [one for key in expression for one in objects(expression[key]) if key != "ConceptSets" and one]
        part = random.choice(random.choice([parts, parts, [one for one in objects(expression) if one]]))
        part[random.choice(list(part))] = copy.deepcopy(random.choice(odd))
        try:
            study = translate(expression)
        except InvalidInput as error:
            results.add("refused")
            assert error.suggestion and error.message.replace("\n", "").isprintable()
        else:
            results.add("imported")
            assert loads(dumps(study)) == study
    assert results == {"refused", "imported"}


def test_every_library_cohort_imports(shared):
    library = read_library(shared / "atlas" / "cohorts.jsonl.gz")
    assert len([translate(cohort["expression"], cohort["name"]) for cohort in library.values()]) == 547


@pytest.mark.parametrize(
    "content",
    [{"items": ITEMS}, ITEMS, {"name": "Signs", "expression": {"items": ITEMS}}, "\ufeff" + CSV.replace("\n", "\r\n")],
    ids=["json", "list", "wrapped", "csv"],
)
def test_a_concept_set_counts_persons_with_a_record_in_its_domains(saved, tmp_path, content):
    site = make_site(
        tmp_path,
        person=[(n, 8507, 1970, 1, 1) for n in range(1, 5)],
        observation_period=[(n, "2019-01-01", "2021-01-01") for n in range(1, 5)],
        condition_occurrence=[(1, 1, 12, "2020-01-01"), (2, 2, 11, "2020-01-01"), (3, 1, 10, "2020-01-01")],
        measurement=[(1, 3, 30, "2020-01-01", 1, 0), (2, 4, 31, "2020-01-01", 1, 0)],
        concept=[(n, "c", "Condition", "V", "C", "S", n) for n in (10, 11, 12, 30, 31)],
        concept_ancestor=[(10, 11), (10, 12), (30, 31)],
    )
    assert cells_of(site, dumps(import_file(saved(content))))["count", "members"].persons.low == 2


def test_title_rows_and_another_separator_change_nothing(saved):
    again = "sep=;\nSigns, as exported\n\n" + CSV.replace(",", ";")
    assert import_file(saved(again)) == import_file(saved(CSV))


@pytest.mark.parametrize("key", ["InclusionRules", "ConceptSets"])
def test_a_rule_or_a_concept_set_that_lost_its_expression_is_refused(saved, key):
    cohort = {"PrimaryCriteria": {"CriteriaList": [{"Death": {}}]}, key: [{"name": "Adults"}]}
    with pytest.raises(InvalidInput) as refusal:
        import_file(saved(cohort))
    assert f"at {key}[1]: 'expression' is missing" in refusal.value.message


def test_a_non_standard_concept_is_sought_among_source_concepts(saved):
    study = import_file(saved(CSV.replace("SNOMED,S,false", "ICD10CM,N,false")))
    assert study.events["signs"].where[0].any[1].source_concept == ("signs",)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "neither JSON nor"),
        ('{"PrimaryCriteria": ', "line 1: this is not JSON"),
        ('{"items": [], "items": [1]}', "'items' comes twice"),
        ("[" * 100_000, "nested too deeply"),
        ('{"name": "x"}', "'PrimaryCriteria' is missing"),
        ('{"items": []}', "includes no concept"),
        (CSV.replace("Measurement", "Unit"), "line 4, at concept.DOMAIN_ID: 'Unit'"),
        (CSV.replace("true,false,false", "perhaps,false,false"), "line 3, at isExcluded"),
        (CSV.replace("7,Signs,30", "8,Labs,30"), "holds 2 concept sets"),
        (CSV.replace("Mapped", "Inverted"), "column 11, 'Inverted'"),
        (CSV.replace("Concept 11", "Concept, 11"), "line 3 has 12 cells"),
    ],
    ids=range(11),
)
def test_a_bad_file_is_refused_with_its_cause(saved, content, cause):
    with pytest.raises(InvalidInput) as refusal:
        import_file(saved(content))
    assert cause in refusal.value.message


def boxed(value):
    """As R's jsonlite writes it back."""
    if isinstance(value, dict):
        return {key: boxed(inner) for key, inner in value.items()}
    return list(map(boxed, value)) if isinstance(value, list) else {} if value is None else [value]


def test_a_cohort_saved_from_r_is_the_same_cohort(saved):
    cohort = NEW_USERS | {"AdditionalCriteria": None, "CensorWindow": {"StartDate": None}}
    from_r = boxed(cohort)
    assert from_r["PrimaryCriteria"]["ObservationWindow"]["PriorDays"] == [365]
    from_r["PrimaryCriteria"]["CriteriaList"][0]["Death"] = {"Age": {"Op": ["NA"]}, "First": {}}
    from_r["CensorWindow"] |= {"StartDate": ["NA"], "EndDate": [None]}
    assert import_file(saved(from_r)) == import_file(saved(cohort)) == import_file(saved([json.dumps(cohort)]))


@pytest.mark.parametrize(("written", "meant"), [("2e+05", 200000), ("201826.0", 201826), ("4.329847e+06", 4329847)])
def test_an_id_that_kept_its_digits_is_read(saved, written, meant):
    for text in (json.dumps(ITEMS).replace(": 10,", f": {written},"), CSV.replace(",10,", f",{written},")):
        [concepts] = import_file(saved(text)).concepts.values()
        assert concepts.include[0].id == meant


@pytest.mark.parametrize("written", ["4.575753e+07", "4.58E+07", "2.00E+05", "4.3298e+06", "4e+07"])
def test_an_id_that_lost_digits_is_named(saved, written):
    attribute = json.dumps(d.cohort(d.illness(VisitType=d.concepts(9201))))
    for text in (
        json.dumps(boxed(ITEMS)).replace("[10]", f"[{written}]"),
        attribute.replace(": 9201", f": {written}"),
        CSV.replace(",10,", f",{written},"),
        CSV.replace(",", ";").replace(";10;", f";{written.replace('.', ',')};"),
    ):
        with pytest.raises(InvalidInput, match="have lost digits") as refusal:
            import_file(saved(text))
        assert f"\n  {written} " in refusal.value.message.replace(",", ".")


def test_a_concept_set_in_a_workbook_is_the_same_set(saved, tmp_path):
    typed = {"true": True, "false": False, **{str(n): float(n) for n in (7, 10, 11, 30)}}
    rows = [[None, *(typed.get(cell, cell) for cell in line.split(","))] for line in CSV.splitlines()]
    path = workbook(tmp_path / "Signs.xlsx", {"About": [["Version", 2]], "Set": [["Our signs"], [], *rows]})
    assert import_file(path) == import_file(saved(CSV))
