"""A figure that a rounding site's caps would distort is not given as if it were whole."""

import datetime

import pytest

from fedcli.answers import SiteAnswer
from fedcli.documents.report import Report
from fedcli.estimates import estimate
from fedcli.reported import ReportedResult
from site_agent.config import Policy
from specs.protocol.cells import from_arrow
from tests.tiny_site import ask, make_site, study_of

START = datetime.date(2015, 1, 1)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Of 200 persons, 40 have 100 one-day records and the others have 2. Each has one course of 240 days."""
    persons = range(1, 201)
    days = [(p, START + datetime.timedelta(3 * n)) for p in persons for n in range(100 if p <= 40 else 2)]
    return make_site(
        tmp_path_factory.mktemp("capped"),
        Policy(),
        person=[(p, 8532 if p % 2 else 8507, 1960, 1, 1) for p in persons],
        observation_period=[(p, "2010-01-01", "2019-12-31") for p in persons],
        condition_occurrence=[(n, p, 1, day) for n, (p, day) in enumerate(days)],
        drug_exposure=[(p, p, 2, START, START + datetime.timedelta(239), 240) for p in persons],
    )


def result_of(site, cohort, analysis):
    spec = f"""
        events: {{ill: {{table: condition}}, course: {{table: drug}}}}
        variables: {{days: {{field: length}}}}
        cohort: {cohort}
        by: sex
        analyses: [{analysis}]
    """
    answer, study = ask(site, spec), study_of(spec)
    answers = [SiteAnswer("a", "ok", description=answer.reply.site, cells=from_arrow(answer.release.arrow))]
    pooled = estimate(study, answers)
    return ReportedResult("run", study, answers, pooled.rows, pooled.warnings)


def estimates(result, measure):
    rows = [row for row in result.estimates if row.measure == measure and row.pooling == "common"]
    assert len(rows) == 3
    return [row.estimate for row in rows]


def test_a_count_of_capped_events_is_a_least_number(site):
    cut, whole = (
        Report(result_of(site, "{entry: ill, pick: all}", f"{{kind: count, per: events, cap: {cap}}}")).headlines[0]
        for cap in (50, 100)
    )
    assert "at least" in cut and "`cap`" in cut and "at least" not in whole


def test_a_rate_is_given_only_if_the_cap_holds_nearly_all_cases(site):
    cut, whole = (
        result_of(site, "{entry: everyone}", f"{{kind: incidence, outcome: ill, washout: 0, cap: {cap}}}")
        for cap in (50, 100)
    )
    assert estimates(cut, "rate") == [None] * 3 and "`cap`" in Report(cut).headlines[0]
    assert estimates(whole, "rate")[0] == pytest.approx(1000 * 4320 / (200 * 9), rel=0.05)


def test_a_mean_is_given_only_if_the_limits_hold_nearly_all_values(site):
    cut, whole = (
        result_of(site, "{entry: course}", f"{{kind: distribution, variable: days{limits}}}")
        for limits in (", limits: [0, 100]", "")
    )
    assert estimates(cut, "mean") == [None] * 3 and any("beyond its `limits`" in one for one in cut.warnings)
    assert estimates(whole, "mean")[0] == pytest.approx(240, rel=0.05)
