"""When each site screens for a trial, its pace, and its tests: from tiny sites to the hub's words, in one process."""

import datetime
import random
from collections import Counter
from contextlib import closing
from dataclasses import replace

import pytest

import specs
from fedcli.answers import SiteAnswer
from fedcli.documents.report import Report
from fedcli.estimates import estimate
from fedcli.outdated import faults_then
from fedcli.result import Result
from site_agent.config import Policy
from site_agent.warehouse.sql import sql
from specs.analyses.feasibility.criteria import needs_hindsight
from specs.language.load import loads
from specs.protocol.cells import from_arrow
from tests.tiny_site import EXACT, make_site

ILL, ATTACK, DRUG, ALT = 11, 12, 13, 14
VISITS = "visit_occurrence_id,person_id,visit_concept_id,visit_start_date,visit_end_date\n"
RESULTS = "measurement_id,person_id,measurement_concept_id,measurement_date,value_as_number,range_high\n"
DECLARED = f"""
version: 1
concepts:
  ill: {{include: [{ILL}]}}
  attack: {{include: [{ATTACK}]}}
  drug: {{include: [{DRUG}]}}
  alt: {{include: [{ALT}]}}
events:
  ill: {{table: condition, concepts: ill}}
  attack: {{table: condition, concepts: attack}}
  drug: {{table: drug, concepts: drug}}
  lately: {{of: drug, where: {{date: {{ge: today-2m}}}}}}
  followed_up: {{of: ill, where: {{has: attack, days: [1, 365]}}}}
  alt: {{table: measurement, concepts: alt}}
variables: {{liver: {{take: last, of: alt, field: times_high, days: [null, 0]}}}}
"""
IS_ILL, ON_DRUG = "{has: ill, days: [null, 0]}", "{has: drug, days: [-59, 0]}"
day = datetime.date.fromisoformat


def later(date, days):
    return date + datetime.timedelta(days)


def site(folder, periods, visits, conditions=(), drugs=(), results=(), released=None, policy=EXACT):
    tables = {
        "visit_occurrence": VISITS + "\n".join(f"{n},{p},9202,{on},{on}" for n, (p, on) in enumerate(visits)),
        "condition_occurrence": [(n, *one) for n, one in enumerate(conditions)],
        "drug_exposure": [(n, p, DRUG, on, on, 1) for n, (p, on) in enumerate(drugs)],
        "measurement": RESULTS
        + "\n".join(f"{n},{p},{ALT},2024-01-05,{x},{top}" for n, (p, x, top) in enumerate(results)),
        "cdm_source": f"cdm_version,source_release_date\n5.4,{released or ''}",
    }
    kinds = {ILL: "Condition", ATTACK: "Condition", DRUG: "Drug", ALT: "Measurement"}
    concepts = [(one, f"c{one}", kind, "Made", "Class", "S", one) for one, kind in kinds.items()]
    persons = [(p, 8532, 1970, 1, 1) for p in sorted({one[0] for one in periods})]
    return closing(make_site(folder, policy, person=persons, observation_period=periods, concept=concepts, **tables))


def clinic(folder, records_end="2024-06-30", observed=None, strays=0, **more):
    """120 ill patients, each seen and given the drug every 30 days for three years: four on each day."""
    end, persons = day(records_end), range(120)
    visits = [(p, later(end, -(p % 30) - 30 * n)) for p in persons for n in range(36)]
    periods = [(p, later(end, -1100), observed or later(end, -(p % 30))) for p in persons]
    late = [(p, later(end, 100 + p)) for p in range(strays)]
    return site(folder, periods, visits + late, [(p, ILL, later(end, -1100)) for p in persons], visits, **more)


def run(where, as_of, entry="everyone", target="null", **sites):
    analysis = f"analyses: [{{kind: feasibility, target: {target}}}]"
    study = specs.resolve(loads(f"{DECLARED}cohort: {{entry: {entry}, where: [{where}]}}\n{analysis}"), day(as_of))
    answers = []
    for name, one in sites.items():
        found = one.answer(study.as_data(), "tester", "study-1")
        reply, cells = found.reply, from_arrow(found.release.arrow) if found.release else []
        answers.append(SiteAnswer(name, reply.status, str(reply.error), reply.warnings, reply.site, cells=cells))
    pooled = estimate(study, answers)
    return Result("run", study, answers, pooled.rows, pooled.warnings)


def rows(result, measure, name="pooled"):
    found = (row for row in result.estimates if (row.measure, row.site) == (measure, name))
    return {next(iter(row.stratum.values()), ""): row for row in found}


def count(result, measure="persons"):
    return rows(result, measure)[""].count_low


def grades(result, check, name="a"):
    return {one.verdict for one in Report(result).readiness[name].checks if one.check == check}


@pytest.mark.parametrize(
    "shape",
    [
        {},  # each period ends at its person's last record
        {"observed": "2024-11-15", "released": "2024-11-15", "strays": 5},
        {"observed": "9999-12-31", "released": "2024-11-15", "policy": Policy()},
    ],
)
def test_the_count_is_of_the_datas_end_whenever_it_is_asked_for(tmp_path, shape):
    with clinic(tmp_path, **shape) as a:
        for as_of, freshness in (("2024-09-20", "pass"), ("2024-12-01", "caveat"), ("2031-01-01", "fail")):
            result = run(ON_DRUG, as_of, a=a)
            assert rows(result, "persons")[""].count_high == 120
            assert "eligible on 2024-06-30, when the data end" in Report(result).headlines[0]
            assert "Not feasible" not in Report(result).headlines[0]
            assert grades(result, "freshness") == {freshness}


@pytest.fixture(scope="module")
def usual(tmp_path_factory):
    with clinic(tmp_path_factory.mktemp("usual")) as one:
        yield one


def test_a_date_within_the_data_stands_and_one_before_them_is_declined(usual):
    assert "120 patients are eligible on 2023-03-07. " in Report(run(ON_DRUG, "2023-03-07", a=usual)).headlines[0]
    early = run(ON_DRUG, "2015-01-01", a=usual)
    assert (early.answers[0].status, Report(early).headlines) == (
        "cannot_answer",
        ["No site answered, so there is no result."],
    )


def test_only_a_date_before_the_data_is_blamed_on_their_age(usual, tmp_path):
    assert grades(run(ON_DRUG, "2021-01-01", a=usual), "freshness") == {"fail"}  # they begin in that year
    with site(tmp_path, [(p, "2010-01-01", "2020-12-31") for p in range(20)], [], [(1, ILL, "2015-01-01")]) as a:
        assert Report(run(IS_ILL, "2025-01-01", a=a)).headlines[0].startswith("Not feasible")  # it has no visits


def test_a_relative_date_in_a_criterion_moves_with_the_screening_day(usual):
    assert count(run("{has: lately, days: [null, 0]}", "2025-06-30", a=usual)) == 120
    assert count(run("{date: {ge: today-14d}}", "2025-06-30", "drug", a=usual)) == 4 * 15


def test_a_day_that_few_share_leaves_as_its_months_end(tmp_path):
    with clinic(tmp_path, "2024-06-17", observed="2024-12-31", policy=Policy()) as a:
        assert list(rows(run(IS_ILL, "2025-01-01", a=a), "screened", "a")) == ["2024-06-30"]


def test_data_that_were_shifted_into_the_future_are_screened_at_their_end(tmp_path):
    with clinic(tmp_path, "2150-06-30") as a:
        result = run(ON_DRUG, "2025-01-01", a=a)
        assert (count(result), list(rows(result, "screened", "a"))) == (120, ["2150-06-30"])
        assert grades(result, "freshness") == {"caveat"}
        assert list(rows(run(ON_DRUG, "2149-02-01", a=a), "screened", "a")) == ["2149-02-01"]


def steady(folder, end, seed, years=6, daily=1):
    """Each day `daily` patients fall ill and have a first attack. They come back now and then, with more attacks."""
    rng, end = random.Random(seed), day(end)
    first = later(end, -365 * years)
    onsets = [later(first, n // daily) for n in range(365 * years * daily + daily)]
    visits = []
    for p, on in enumerate(onsets):
        while on <= end:
            visits.append((p, on))
            on = later(on, 1 + int(rng.expovariate(1 / 300)))
    conditions = [(p, ILL, on) for p, on in enumerate(onsets)] + [(p, ATTACK, on) for p, on in visits]
    return site(folder, [(p, first, end) for p in range(len(onsets))], visits, conditions)


@pytest.fixture(scope="module")
def one_a_day(tmp_path_factory):
    with steady(tmp_path_factory.mktemp("steady"), "2023-12-31", 1) as one:
        yield one


@pytest.mark.parametrize(
    "where",
    [IS_ILL, "{has: attack, days: [-6, 0]}", "{has: ill, days: [-20, 0]}, {not: {has: ill, days: [-9, 0]}}"],
    ids=["patients who come back", "eligible for a week", "eligible once an exclusion runs out"],
)
def test_the_pace_is_the_true_one_in_every_month(one_a_day, where):
    result = run(where, "2024-02-10", a=one_a_day)
    days = Counter(f"{later(day('2023-01-01'), n):%Y-%m}" for n in range(365))
    assert {month: row.count_low for month, row in rows(result, "newly_eligible").items()} == days
    assert rows(result, "newly_eligible_per_month")[""].estimate == pytest.approx(365 / 12)


@pytest.mark.parametrize(("where", "lasts"), [("{has: attack, days: [-29, 0]}", 30), (IS_ILL, 365)])
def test_the_months_to_a_target_allow_for_patients_who_become_eligible_again(one_a_day, where, lasts):
    """The target is the number of patients who were in fact eligible on some day of the next year."""
    visits = one_a_day.warehouse.fetch(sql("SELECT person_id, visit_start_date AS dated FROM visit_occurrence"))
    since = later(day("2022-12-31"), -lasts)
    target = len({row["person_id"] for row in visits.to_pylist() if row["dated"] > since})
    months = rows(run(where, "2022-12-31", target=target, a=one_a_day), "months_to_target")[""]
    assert months.estimate == pytest.approx(12, rel=0.5)  # the clinic grows, so more come back than in the year before


def test_sites_with_different_ends_add_their_paces_and_share_only_some_months(one_a_day, tmp_path):
    with steady(tmp_path, "2023-08-31", 2, years=3) as b:
        result = run(IS_ILL, "2024-02-10", a=one_a_day, b=b)
    assert rows(result, "newly_eligible_per_month")[""].estimate == pytest.approx(2 * 365 / 12)
    assert list(rows(result, "newly_eligible")) == [f"2023-{month:02}" for month in range(1, 9)]
    assert rows(result, "newly_eligible")["2023-02"].count_low == 2 * 28
    assert "when each site's data end (a 2023-12-31, b 2023-08-31)" in Report(result).headlines[0]


def test_the_first_year_of_the_data_gives_no_pace(usual):
    result = run(IS_ILL, "2022-03-01", a=usual)
    assert (count(result), rows(result, "newly_eligible_per_month")) == (120, {})
    assert "the pace leaves out a" in result.pooling_warnings[0]


@pytest.mark.parametrize("anywhere", ["true", "false"])
def test_a_criterion_on_an_entry_sees_nothing_after_the_screening_day(tmp_path, anywhere):
    """Twelve patients fall ill in January, and one has an attack in each month of the year."""
    visits = [(p, f"{year}-{month:02}-01") for p in range(12) for year in (2022, 2023) for month in range(1, 13)]
    conditions = [one for p in range(12) for one in ((p, ILL, "2023-01-05"), (p, ATTACK, f"2023-{p + 1:02}-10"))]
    where = f"{{has: attack, days: [1, 365], anywhere: {anywhere}}}"
    with site(tmp_path, [(p, "2020-01-01", "2023-12-31") for p in range(12)], visits, conditions) as a:
        assert count(run(where, "2023-04-30", "ill", a=a)) == 4
        named = run("", "2023-04-30", "followed_up", a=a)  # it would date each patient to January
        assert (count(named), rows(named, "newly_eligible"), rows(named, "newly_eligible_per_month")) == (4, {}, {})
        assert "there is no pace" in named.pooling_warnings[0]
        assert [row.count_low for row in rows(run(where, "2023-12-31", "ill", a=a), "newly_eligible").values()] == [
            1
        ] * 12


@pytest.mark.parametrize(
    ("steps", "late"),
    [
        ("where: {has: attack, days: [0, end]}", False),  # as in a stay with a diagnosis
        ("where: {has: attack, days: [-365, 7]}", False),
        ("where: {has: attack}", True),
        ("pick: first", False),
        ("pick: last", True),
    ],
)
def test_only_a_set_that_needs_hindsight_costs_the_pace(steps, late):
    spec = DECLARED.replace("variables:", f"  named: {{of: ill, {steps}}}\nvariables:")
    assert needs_hindsight(loads(f"{spec}cohort: {{entry: named}}\nanalyses: [{{kind: feasibility}}]")) == late


HIGH, NORMAL = "{not: {variable: liver, gt: 3}}", "{variable: liver, le: 3}"
SOME = [(p, 200 if p < 8 else 20, 40) for p in range(48)]  # 40% are tested, and 8 of them are high


@pytest.mark.parametrize(
    ("results", "line", "eligible", "unconfirmed", "untested"),
    [
        (SOME, HIGH, 112, 72, 0),
        (SOME, NORMAL, 40, 0, 72),
        ([(p, 20, "") for p in range(120)], HIGH, 120, 120, 0),
        ([(p, 20, "") for p in range(120)], NORMAL, 0, 0, 120),
        ([], HIGH, 120, 120, 0),
    ],
)
def test_no_site_fails_for_a_test_that_the_trial_can_do(tmp_path, results, line, eligible, unconfirmed, untested):
    with clinic(tmp_path, results=results) as a:
        result = run(f"{IS_ILL}, {line}", "2024-06-30", a=a)
    assert [count(result, name) for name in ("persons", "unconfirmed", "untested")] == [eligible, unconfirmed, untested]
    assert Report(result).readiness["a"].verdict == "caveat"
    assert (f"Another {untested} may be eligible once tested" in Report(result).headlines[0]) == bool(untested)


def test_an_older_site_is_named_and_its_kept_run_reads_as_it_did(usual):
    result = run(IS_ILL, "2024-06-30", a=usual)
    cells = result.answers[0].cells
    assert not faults_then(result.study, cells)
    assert faults_then(result.study, [one for one in cells if one.quantity != "screened"])
    kept = replace(result, estimates=[row for row in result.estimates if row.measure != "screened"])
    assert Report(kept).headlines == ["At a, 120 patients are eligible on 2024-06-30. Site checks: a passes."]


def test_a_kept_run_keeps_its_failed_lab_check(tmp_path):
    with clinic(tmp_path, results=[(p, 20, 40) for p in range(48)]) as a:
        result = run(f"{IS_ILL}, {{not: {{variable: liver, gt: 3}}}}", "2024-06-30", a=a)
    assert "fail" not in grades(result, "labs")
    assert Report(replace(result, first_release=True)).headlines[0].endswith("Not feasible: a fails.")
