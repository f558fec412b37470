"""A site that lacks part of a question declines, unless the spec can do without that part."""

import pytest

from site_agent.config import Policy
from site_agent.steward.audit import read_lines
from tests.tiny_site import ask, cells_of, make_site, study_of

CONCEPTS = """
    1,Disease,Condition,SNOMED,Disorder,S,a
    2,Other disease,Condition,SNOMED,Disorder,S,b
    3,Rare disease,Condition,SNOMED,Disorder,S,c
    4,Drug,Drug,RxNorm,Ingredient,S,d
"""
SETS = """
    concepts: {one: {include: 1}, two: {include: 2}, rare: {include: 3}, pill: {include: 4}, odd: {include: 999}}
    events:
      ill: {table: condition, concepts: one}
      other: {table: condition, concepts: two}
      rare: {table: condition, concepts: rare}
      either: {table: condition, concepts: [one, two]}
      treated: {table: drug, concepts: pill}
      unheard_of: {table: condition, concepts: odd}
"""
MAYBE = "      maybe: {table: drug, concepts: pill, optional: true}\n"


def hundred(folder, size=100, unmapped=0, **changed):
    ids = range(1, size + 1)
    rows = [(p, p, 0 if p <= unmapped else 1 + (p > 60), "2015-01-01") for p in ids]
    tables = {
        "person": [(p, 8532 if p % 2 else 8507, 1920, "", "") for p in ids],
        "observation_period": [(p, "1920-01-01", "2019-12-31") for p in ids],
        "condition_occurrence": rows,
        "concept": CONCEPTS,
    }
    return make_site(folder, Policy(), **tables | changed)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return hundred(tmp_path_factory.mktemp("declining"))


def spec(cohort="entry: ill", analysis="kind: count", by="", sets=""):
    return f"{SETS}{sets}    cohort: {{{cohort}}}\n    by: [{by}]\n    analyses: [{{{analysis}}}]"


def where(line):
    return {"cohort": f"entry: ill, where: [{line}]"}


ARMS = "kind: compare, target: {sex: male}, comparator: {sex: female}, outcome: other, days: [1, 30]"
NO_DRUGS = "drug_exposure table is missing or empty"


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        (where("{not: {has: treated}}"), NO_DRUGS),
        (where("{any: [{has: treated}, {sex: male}]}"), NO_DRUGS),
        (where("{has: treated, count: {le: 1}}"), NO_DRUGS),
        (where("{not: {has: unheard_of}}"), "knows none of the concepts of 'odd': 999"),
        (where("{not: {race: white}}"), "ace is not recorded"),
        (where("{not: {status: 5}}"), "records no status"),
        (where("{not: {has: other, same_visit: true}}"), "records no visit"),
        ({"cohort": "entry: ill, exit: {censor: treated}"}, NO_DRUGS),
        ({"cohort": "entry: both", "sets": "      both: {of: [ill, treated]}\n"}, NO_DRUGS),
        (
            {"cohort": "entry: both", "sets": "      both: {table: [condition, drug], concepts: [one, pill]}\n"},
            NO_DRUGS,
        ),
        ({"cohort": "entry: rest", "sets": "      rest: {of: ill, subtract: treated}\n"}, NO_DRUGS),
        ({"by": "race"}, "ace is not recorded"),
        ({"by": "{name: care, groups: {treated: {has: treated}}}"}, NO_DRUGS),
        ({"analysis": "kind: baseline, characteristics: {name: treated, where: {has: treated}}"}, NO_DRUGS),
        ({"analysis": f"{ARMS}, covariates: treated"}, NO_DRUGS),
    ],
)
def test_a_missing_part_is_declined_with_its_cause_and_a_mend(site, parts, cause):
    answer = ask(site, spec(**parts))
    assert (answer.reply.status, answer.release) == ("cannot_answer", None)
    assert cause in answer.reply.error.message and "`optional: true`" in answer.reply.error.suggestion


@pytest.mark.parametrize(
    "parts",
    [
        where("{not: {has: maybe}}"),
        where("{not: {has: treated}, optional: true}"),
        where("{not: {race: white, optional: true}}"),
        {"cohort": "entry: ill, optional: true", "by": "race"},
    ],
)
def test_an_optional_part_is_done_without_and_named(site, parts):
    assert cells_of(site, spec(**parts, sets=MAYBE))["count", "members"].persons.high == 60
    (warning,) = ask(site, spec(**parts, sets=MAYBE)).reply.warnings
    assert warning.startswith("An optional part is lacking")


@pytest.mark.parametrize(
    "parts",
    [
        where("{has: maybe}"),
        where("{not: {not: {has: maybe}}}"),
        where("{at_least: 2, of: [{has: maybe}, {sex: male}]}"),
        where("{not: {has: maybe}}, {not: {has: treated}}"),
        {"analysis": "kind: risk, outcome: maybe, days: [1, 30]"},
    ],
)
def test_optional_excuses_neither_a_forced_0_nor_another_part(site, parts):
    assert ask(site, spec(**parts, sets=MAYBE)).reply.status == "cannot_answer"


@pytest.mark.parametrize(
    "entry",
    ["{of: [ill, unheard_of]}", "{table: [condition, drug], concepts: one}", "{table: [condition, condition_era]}"],
)
def test_where_nothing_can_be_missed_nothing_is_said(site, entry):
    reply = ask(site, spec("entry: chosen", sets=f"      chosen: {entry}\n")).reply
    assert (reply.status, reply.warnings) == ("ok", [])


def test_a_negative_control_or_a_pair_that_would_be_wrong_is_left_out(site):
    assert (
        "'treated' is left out here"
        in ask(site, spec(analysis=f"{ARMS}, negative_controls: treated")).reply.warnings[0]
    )
    together = spec("entry: everyone", "kind: cooccurrence, adjust: [], conditions: [ill, other, either, treated]")
    assert [key[2:] for key in cells_of(site, together) if key[1] == "both"] == [("ill", "other")]
    assert ask(site, together.replace("other, either", "either")).reply.status == "cannot_answer"


@pytest.mark.parametrize("rows", [[], [(1, 1), (2, 2)]])
def test_descendants_need_a_hierarchy(tmp_path, rows):
    flat = hundred(tmp_path, concept_ancestor=rows)
    assert "no hierarchy" in ask(flat, spec()).reply.error.message
    reply = ask(flat, spec().replace("include: 1}", "include: {id: 1, descendants: false}}")).reply
    assert (reply.status, reply.warnings) == ("ok", [])
    reply = ask(flat, spec("entry: either")).reply  # no record has another concept
    assert (reply.status, reply.warnings) == ("ok", [])


def test_many_rare_concepts_may_be_descendants_too(tmp_path):
    rows = [(p, p, 100 + p % 20, "2015-01-01") for p in range(1, 101)]
    assert (
        "no hierarchy"
        in ask(hundred(tmp_path, concept_ancestor=[], condition_occurrence=rows), spec()).reply.error.message
    )


def test_a_trial_is_told_of_an_exclusion_that_the_vocabulary_lacks_and_declined_for_a_table(site):
    trial = "kind: feasibility, date: 2015-06-01, seen_by: either"
    unknown, lacking = (
        ask(site, spec(f"entry: everyone, where: {{not: {{has: {name}, days: [null, 0]}}}}", trial)).reply
        for name in ("unheard_of", "treated")
    )
    assert (unknown.status, lacking.status) == ("ok", "cannot_answer")
    assert "knows none of the concepts of 'odd'" in unknown.warnings[0]


def test_a_single_test_needs_no_hierarchy(tmp_path):
    concepts = "5,Glucose,Measurement,LOINC,Lab Test,S,e\n6,Lipid panel,Measurement,LOINC,Lab Test,S,f"
    rows = [(p, p, 5 + p % 2, "2015-01-01", "", "") for p in range(1, 101)]
    flat = hundred(tmp_path, concept=concepts, concept_ancestor=[], measurement=rows)
    tested = spec("entry: tested", sets="      tested: {table: measurement, concepts: odd}\n")
    assert [ask(flat, tested.replace("999", one)).reply.status for one in "56"] == ["ok", "cannot_answer"]


@pytest.mark.parametrize(
    ("unmapped", "entry", "status", "told"),
    [
        (10, "ill", "ok", False),  # too few persons to speak of
        (15, "rare", "ok", True),
        (30, "ill", "ok", True),
        (30, "rare", "cannot_answer", True),
        (55, "other", "cannot_answer", True),
    ],
)
def test_records_without_a_concept(tmp_path, unmapped, entry, status, told):
    reply = ask(hundred(tmp_path, unmapped=unmapped), spec(f"entry: {entry}")).reply
    assert (reply.status, "map to no standard concept" in reply.model_dump_json()) == (status, told)


def test_death_cannot_compete_where_nobody_dies_in_100_000_years(site, tmp_path):
    curve = spec(analysis="kind: survival, outcome: other, days: [1, 30]")
    assert ask(site, curve).reply.status == "ok"
    assert "death cannot compete" in ask(hundred(tmp_path, size=1001), curve).reply.error.message


@pytest.mark.parametrize(
    ("value", "unit", "some", "cause"),
    [
        (50, 0, 50, None),
        (50, 0, 51, "in no unit that converts"),
        (50, 77, 100, "in no unit"),
        ("", "", 100, "no values"),
    ],
)
def test_a_threshold_needs_most_results_of_its_own_test(tmp_path, value, unit, some, cause):
    rows = [(p, p, 3016723, "2015-01-01", *((value, unit) if p <= some else (1, 8840))) for p in range(1, 101)]
    rows += [(100 + p, p, 5, "2015-01-01", 1, 8840) for p in range(1, 101)]
    concepts = CONCEPTS + "    3016723,Creatinine,Measurement,LOINC,Lab Test,S,e"
    high = "      high: {of: creatinine, where: {value: {gt: 2, unit: mg/dL}}}\n"
    reply = ask(hundred(tmp_path, measurement=rows, concept=concepts), spec("entry: high", sets=high)).reply
    assert cause in reply.error.message if cause else reply.status == "ok"


def test_ages_need_births(tmp_path):
    ageless = hundred(tmp_path, person=[(p, 8532, "", "", "") for p in range(1, 101)])
    for parts in ({"by": "age"}, where("{not: {age: {lt: 18}}}"), {"analysis": "kind: baseline"}):
        assert ask(ageless, spec(**parts)).reply.error.message == "Age is not recorded."


def test_a_check_says_what_a_study_would_be_told_and_is_audited(site):
    for text in (spec(), spec(by="race"), spec(**where("{not: {has: maybe}}"), sets=MAYBE)):
        answered = ask(site, text).reply
        assert site.check(study_of(text).as_data(), "tester") == answered.model_copy(update={"study_id": "check"})
        *_, (_, _, line) = read_lines(site.folder)
        assert (line["event"], line["spec"], "released" in line) == ("checked", study_of(text).as_data(), False)
