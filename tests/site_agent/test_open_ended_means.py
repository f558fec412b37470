"""Means and covariates of results such as ">60", from a site under the default policy to the pooled rows."""

from contextlib import closing

import pytest

from fedcli.answers import SiteAnswer
from fedcli.documents.report import Report
from fedcli.estimates import estimate
from fedcli.result import Result
from site_agent.config import Policy
from specs.analyses.compare.cells import ONLY_A_LIMIT
from specs.protocol.cells import from_arrow
from tests.fedcli.pool.sites import row, warned
from tests.fedcli.report.results import shown
from tests.tiny_site import ask, make_site, study_of

EGFR, CRP, ALT, PER_AREA, MG_L, U_L = 1619025, 3020460, 3006923, 720870, 8751, 8645
PERSONS = range(600)
# Drugs 1 and 2 are the arms. The first 100 persons have drug 3, and 10 of them have an eGFR of ">60".
SETS = f"""
concepts: {{e: {{include: [{EGFR}]}}, c: {{include: [{CRP}]}}, l: {{include: [{ALT}]}},
  a: {{include: [1]}}, b: {{include: [2]}}, s: {{include: [3]}}, y: {{include: [4]}}}}
events:
  egfr: {{table: measurement, concepts: e}}
  low_egfr: {{of: egfr, where: [{{value: {{lt: 61, raw: true}}}}]}}
  crp: {{table: measurement, concepts: c}}
  alt: {{table: measurement, concepts: l}}
  a: {{table: drug, concepts: a}}
  b: {{table: drug, concepts: b}}
  few: {{table: drug, concepts: s}}
  either: {{of: [a, b]}}
  y: {{table: condition, concepts: y}}
variables:
  egfr_last: {{take: last, of: egfr, days: [null, -1], raw: true}}
  egfr_low: {{take: last, of: low_egfr, raw: true}}
  crp_last: {{take: last, of: crp, raw: true}}
  alt_last: {{take: last, of: alt, raw: true}}
  over_crp: {{divide: [300, crp_last]}}
"""
COMPARE = """
cohort: {entry: either}
analyses:
- kind: compare
  target: {has: a, days: [0, 0]}
  comparator: {has: b, days: [0, 0]}
  outcome: y
  days: [1, 100]
  match: {caliper: 0.05}
  covariates: [{name: eGFR, variable: egfr_last, limits: [0, 100]}]
"""


def is_over(person):
    """193 of 300 in the target arm (the even persons), and 67 of 300 in the other."""
    return person < 10 if person < 100 else (person // 2 % 4 > 0) == (person % 2 == 0)


def site_with(folder, high_alt):
    results = [(p, EGFR, 60, PER_AREA, ">60" * is_over(p)) for p in PERSONS]
    results += [(p, CRP, 5 + p % 2, MG_L, "<5" * (p % 4 == 0 and p > 80)) for p in PERSONS]
    results += [(p, ALT, 70, U_L, ">70" * (p < high_alt)) for p in PERSONS]
    drugs = [(p, 1 + p % 2) for p in PERSONS] + [(p, 3) for p in range(100)]
    header = "measurement_id,measurement_date,person_id,measurement_concept_id,value_as_number,unit_concept_id,"
    domains = {EGFR: "Measurement", CRP: "Measurement", ALT: "Measurement", 4: "Condition"}
    site = make_site(
        folder,
        Policy(),
        person=[(p, 8532, 1960, 1, 1) for p in PERSONS],
        observation_period=[(p, "2019-01-01", "2021-01-01") for p in PERSONS],
        measurement="\n".join(
            [
                header + "value_source_value",
                *(",".join(map(str, (n, "2019-12-01", *one))) for n, one in enumerate(results)),
            ]
        ),
        drug_exposure=[(n, *one, "2020-01-01", "", 10) for n, one in enumerate(drugs)],
        condition_occurrence=[(p, p, 4, "2020-02-01") for p in PERSONS[::7]],
        concept=[(one, f"c{one}", domains.get(one, "Drug"), "V", "C", "S", one) for one in (*domains, 1, 2, 3)],
    )
    return closing(site)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with site_with(tmp_path_factory.mktemp("open"), high_alt=0) as made:
        yield made


def released(site, text):
    answer = ask(site, SETS + text)
    assert answer.reply.status == "ok", answer.reply.error
    return from_arrow(answer.release.arrow)


def answers(site, text):
    return [SiteAnswer("a", "ok", description=site.describe(), cells=released(site, text))]


def pooled(site, text):
    return estimate(study_of(SETS + text), answers(site, text))


def baseline(cohort, *variables):
    lines = ", ".join(
        f"{{name: {one}, variable: {one}, limits: [0, {10 if one == 'crp_last' else 100}]}}" for one in variables
    )
    return f"cohort: {cohort}\nanalyses: [{{kind: baseline, characteristics: [{lines}]}}]"


def test_a_hidden_count_costs_the_mean_only_of_values_that_the_site_reports_as_open_ended(site):
    expected = {"egfr_last": None, "over_crp": None, "egfr_low": 60, "alt_last": 70, "crp_last": 5.4}
    result = pooled(site, baseline("{entry: few}", *expected))
    for where in ("a", "common"):
        found = {name: row(result, "mean", where, characteristic=name).estimate for name in expected}
        assert found == {name: mean and pytest.approx(mean, rel=0.05) for name, mean in expected.items()}
    assert warned(result, "there is no mean", "hidden")


def test_a_cohort_that_rules_them_out_keeps_its_mean(site):
    result = pooled(site, baseline("{entry: few, where: [{variable: egfr_last, le: 60}]}", "egfr_last"))
    assert row(result, "mean", characteristic="egfr_last").estimate == pytest.approx(60, rel=0.05)


def test_ten_persons_with_such_results_cannot_be_told_from_none(site, tmp_path):
    study = baseline("{entry: few}", "alt_last")
    with site_with(tmp_path, high_alt=10) as other:
        assert released(other, study) == released(site, study)


def test_a_comparison_matches_and_judges_by_who_is_over_the_limit(site):
    """Every eGFR is 60 or ">60", so at their limits the arms would look the same."""
    result, over = pooled(site, COMPARE), "eGFR" + ONLY_A_LIMIT
    for stage in ("before", "after"):
        assert row(result, "smd", stage=stage, characteristic="eGFR").estimate is None
        for measure in ("mean", "sd"):
            assert row(result, measure, stage=stage, arm="target", characteristic="eGFR").estimate is None
    first, second = 193 / 300, 67 / 300
    smd = (first - second) / ((first * (1 - first) + second * (1 - second)) / 2) ** 0.5
    assert row(result, "smd", stage="before", characteristic=over).estimate == pytest.approx(smd, abs=0.05)
    assert row(result, "smd", stage="after", characteristic=over).estimate == pytest.approx(0, abs=0.02)
    matched = row(result, "persons", stage="after", arm="target")
    assert matched.count_low <= 67 + 107 <= matched.count_high


def test_a_crude_comparison_fails_its_balance_check_and_shows_the_shares(site):
    text = COMPARE.replace("  match: {caliper: 0.05}\n", "")
    study, found = study_of(SETS + text), answers(site, text)
    pooled = estimate(study, found)
    result = Result("run", study, found, pooled.rows, pooled.warnings)
    assert warned(Report(result), "balance check failed", "eGFR, only a limit")
    lines = shown(result, 120).splitlines()
    assert any(all(part in line for part in ("eGFR, only a limit", "64.", "22.")) for line in lines)
