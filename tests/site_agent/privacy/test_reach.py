"""One person's records change nobody else's count, and holding everyone to Δ leaves no ordinary person out."""

import datetime
import math
from contextlib import closing

import pytest

from site_agent.compile.values import calculate
from site_agent.config import Access, Policy
from site_agent.warehouse.sql import named, sql
from specs.errors import InvalidInput
from specs.protocol.draws import VALUE_STEPS
from tests.tiny_site import make_site, study_of

A, B, X, GLUCOSE, INPATIENT, OUTPATIENT = 1, 2, 3, 3004501, 9201, 9202
MANY, TARGET = range(1, 41), 50
DOMAINS = {
    A: "Condition",
    B: "Condition",
    X: "Condition",
    GLUCOSE: "Measurement",
    INPATIENT: "Visit",
    OUTPATIENT: "Visit",
}
SETS = "concepts: {a: {include: [1]}, b: {include: [2]}, x: {include: [3]}, glucose: {include: [3004501]}}\n"


def site_with(folder, policy=Policy(), server=None, **tables):  # noqa: B008
    everyone = range(1, TARGET + 1)
    for name, rows in tables.items():
        tables[name] = rows if isinstance(rows, str) else [(n, *row) for n, row in enumerate(rows, 1)]
    tables |= {
        "person": [(p, 8532, 1960, 1, 1) for p in everyone],
        "observation_period": [(p, "2010-01-01", "2020-12-31") for p in everyone],
        "concept": [(one, one, domain, "LOINC", "Class", "S", f"c{one}") for one, domain in DOMAINS.items()],
    }
    return closing(make_site(folder, policy, server, **tables))


def before_noise(site, text):
    """{(quantity, *labels): number}. A sum is taken over the count of the same name."""
    found = {}
    for table in site.plan(study_of(SETS + text), Access()).compile_for_noise().run(site.warehouse.fetch):
        found |= {(one.quantity, *one.stratum.values()): one.value for one in table.numbers}
        found |= {("listed", label): n for one in table.lists for label, n in one.rows.items()}
    return found


@pytest.mark.parametrize("order", ["a, b, a + b", "a + b, a, b", "a, a + b, b"])
def test_two_sequences_with_one_label_are_added(tmp_path, order):
    ill = [*((p, one, "2015-06-01") for p in MANY for one in (A, B)), (TARGET, X, "2016-03-07")]
    text = f"""
events:
  a: {{table: condition, concepts: a}}
  b: {{table: condition, concepts: b}}
  a + b: {{table: condition, concepts: x, optional: true}}
variables: {{path: {{sequence: [{order}]}}}}
cohort: {{entry: everyone}}
analyses: [{{kind: top, of: path}}]"""
    with site_with(tmp_path, condition_occurrence=ill) as site:
        assert before_noise(site, text)["listed", "a + b"] == len(MANY) + 1


def test_a_record_never_takes_the_type_of_another_persons_visit(tmp_path):
    visits = [f"{p},{p},{OUTPATIENT},2015-06-01" for p in MANY] + [f"0,{TARGET},{INPATIENT},2014-01-01"]
    tables = {
        "visit_occurrence": "\n".join(["visit_occurrence_id,person_id,visit_concept_id,visit_start_date", *visits]),
        "condition_occurrence": "person_id,condition_concept_id,condition_start_date,visit_occurrence_id\n"
        + "\n".join(f"{p},{A},2015-06-01,{0 if p > 15 else p}" for p in [*MANY, TARGET]),
    }
    text = "events: {ill: {table: condition, concepts: a%s}}\ncohort: {entry: ill}\nanalyses: [{kind: count}]"
    with site_with(tmp_path, **tables) as site:
        assert before_noise(site, text % ", where: [{visit_type: [9201]}]")["remaining", "2"] == 1
        plan = site.plan(study_of(SETS + text % ""), Access(excluded_concepts=[INPATIENT]))
        assert plan.compile_for_noise().run(site.warehouse.fetch)[0].numbers[0].value == len(MANY)


def test_one_record_brings_in_no_rule_for_the_results_of_others(tmp_path):
    header = "observation_id,person_id,observation_concept_id,observation_date,value_as_number,unit_concept_id\n"
    others = header + "\n".join(f"{p},{p},7,2015-06-01,1,8840" for p in MANY)
    text = """
events: {low: {table: observation, concepts: sugar, where: [{value: {lt: 50, raw: true}}], optional: true}}
cohort: {entry: low}
analyses: [{kind: count}]"""
    sets = "concepts: {sugar: {include: [3004501], codes: ['LOINC:c3004501']}}"
    results, found = [(p, GLUCOSE, "2015-06-01", 0 if p > 15 else 30, 8840) for p in MANY], []
    for n, more in enumerate(["", f"\n999,{TARGET},{GLUCOSE},2014-01-01,100,8840"]):
        with site_with(tmp_path / str(n), measurement=results, observation=others + more) as site:
            compiled = site.plan(study_of(sets + text), Access()).compile_for_noise()
            found.append(compiled.run(site.warehouse.fetch)[0].numbers[0].value)
    assert found == [15, 15]  # a glucose of 0 stands for no result


def test_entries_that_are_shifted_out_of_every_stratum_cost_nobody_their_place(tmp_path):
    text = """
period: {from: 2015-01-01, to: 2015-12-31}
events: {ill: {table: condition, concepts: a}}
cohort: {entry: ill, pick: all, shift: {start: 30}}
by: [year]
analyses: [{kind: count}]"""
    ill = [(p, A, day) for p in MANY for day in ("2015-06-01", "2015-12-20")]
    with site_with(tmp_path, condition_occurrence=ill) as site:
        assert before_noise(site, text)["members", "2015"] == len(MANY)


def test_a_mean_of_events_by_year_has_the_same_events_in_its_sum_and_its_count(tmp_path):
    days = [datetime.date(year, 1, 1) + datetime.timedelta(weeks=n) for year in (2014, 2015, 2016) for n in range(4)]
    text = """
events: {tests: {table: measurement, concepts: glucose}}
variables: {result: {field: value, unit: mg/dL}}
cohort: {entry: tests, pick: all}
by: [year]
analyses: [{kind: distribution, variable: result, per: events, cap: 6, limits: [0, 300], cuts: [100]}]"""
    with site_with(tmp_path, measurement=[(p, GLUCOSE, day, 120, 8840) for p in MANY for day in days]) as site:
        found = before_noise(site, text)
    for year, each in (("2014", 4), ("2015", 2)):
        assert found["measured", year] == each * len(MANY)
        assert 150 + 150 * found["centred_values", year] / VALUE_STEPS / found["measured", year] == pytest.approx(120)
    assert found["capped", "members"] == len(MANY)


@pytest.mark.parametrize("limits", ["[0, 5.0e-324]", "[1.0e-200, 1]", "[1, 1.0000000000001]"])
def test_limits_that_would_fail_only_for_somebody_with_a_value_are_refused(limits):
    with pytest.raises(InvalidInput, match="at least 1e-09"):
        study_of(
            "variables: {v: {field: age}}\ncohort: {entry: everyone}\n"
            f"analyses: [{{kind: distribution, variable: v, limits: {limits}}}]"
        )


def test_a_sum_that_overflows_fails_no_study_on_postgresql(tmp_path, postgres):
    huge = sql("CAST(1e308 AS DOUBLE)")
    sums = [("add", huge, huge), ("subtract", sql("-:x", x=huge), huge), ("add", huge, None), ("subtract", 3, 1)]
    query = sql("SELECT :all", all=named(**{f"x{n}": calculate(*one) for n, one in enumerate(sums)}))
    with site_with(tmp_path, server=postgres) as site:
        assert list(site.warehouse.fetch(query).to_pylist()[0].values()) == [math.inf, math.inf, None, 2]
