"""A trial's feasibility with noise: what the site's tables hold and cost, and what the hub makes of draws."""

import random
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.trial_noise import pace_coverage
from fedcli.answers import SiteAnswer
from fedcli.documents.report import Report
from fedcli.estimates import estimate
from fedcli.pool.fitting import fitted
from fedcli.result import Result
from site_agent.config import Access
from site_agent.privacy.noise import Pricing
from site_agent.steward.notices import Declined
from specs.protocol.cells import from_arrow
from specs.protocol.draws import FINEST, Draw
from tests.end_to_end.test_screening import DECLARED, IS_ILL, NORMAL, ON_DRUG, SOME, clinic, grades, rows
from tests.interpreter import data, strategies
from tests.interpreter.examples import resolved
from tests.tiny_site import make_site, study_of


def tables(site, study):
    return site.plan(study, Access()).compile_for_noise().run(site.warehouse.fetch)


def draws(site, study):
    """Each with the least standard deviation that it could have, and as yet no noise."""
    return [
        Draw(one.analysis, one.quantity, one.stratum, False, False, one.value, table.table.finest)
        for table in tables(site, study)
        for one in table.numbers
    ]


def pooled(study, **sites):
    answers = [SiteAnswer(name, "ok", cells=cells) for name, cells in sites.items()]
    found = estimate(study, answers)
    return Result("run", study, answers, found.rows, found.warnings)


def test_before_their_noise_the_draws_give_the_exact_rows_whatever_a_persons_entries(tmp_path):
    def counts(result):
        return {
            (row.measure, *row.stratum.values()): row.count
            for row in result.estimates
            if row.site == "a" and row.analysis != "diagnostics" and row.count
        }

    seen = set()
    with closing(make_site(tmp_path, **data.as_csv(*data.population(8, 60)))) as site:
        for seed in (0, 5):
            study = resolved(strategies.Writer(random.Random(seed)).trial())
            try:
                found = counts(pooled(study, a=fitted(draws(site, study), study)))
            except Declined:
                continue
            exact = from_arrow(site.answer(study.as_data(), "tester", "1").release.arrow)
            assert found == counts(pooled(study, a=exact)), study.as_data()
            seen |= {(measure, bool(study.cohort.sources)) for measure, *_ in found}
    assert {(measure, entry) for measure in ("persons_without", "remaining") for entry in (False, True)} <= seen


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with clinic(tmp_path_factory.mktemp("noisy"), results=SOME) as one:
        yield one


def trial(where, entry="everyone", options=""):
    analysis = f"analyses: [{{kind: feasibility, date: 2024-06-30, target: 200, outcome: drug, {options}}}]"
    return study_of(f"{DECLARED}cohort: {{entry: {entry}, where: [{where}]}}\n{analysis}")


@pytest.mark.parametrize("entry", ["everyone", "drug"])
def test_a_whole_study_costs_under_a_tenth_and_its_count_one_small_table(site, entry):
    def worst(options):
        study = trial(", ".join([IS_ILL, ON_DRUG, NORMAL] * 5), entry, options)
        return Pricing(site.plan(study, Access()).compile_for_noise().tables, FINEST, 0).worst

    assert worst("") < 0.1
    assert worst("count_only: true") < 0.023


@pytest.fixture(scope="module")
def with_values(site):
    """The result where the first draws of some quantities came out so, at each site."""
    study = trial(f"{IS_ILL}, {NORMAL}")
    exact = draws(site, study)

    def result(**sites):
        drawn = {name: [replace(x, value=own.get(x.quantity, x.value)) for x in exact] for name, own in sites.items()}
        return pooled(study, **{name: fitted(own, study) for name, own in drawn.items()})

    return result


def test_no_figure_without_a_criterion_is_under_the_eligible_and_the_total_clips_no_site(with_values):
    result = with_values(a={"kept_out": -9}, b={"kept_out": 30, "remaining": -4})
    without = [rows(result, "persons_without", site)["2"] for site in ("a", "b", "pooled")]
    assert [row.count for row in without] == [40, 26, 40 - 9 - 4 + 30]
    assert without[0].count_low == rows(result, "persons", "a")[""].count_low == 30


def test_the_pooled_pace_adds_a_site_that_noise_has_put_below_0_and_the_months_add_up_to_it(with_values):
    result = with_values(a={"first_eligible": -6}, b={"first_eligible": 66, "newly_eligible": 9})
    assert rows(result, "newly_eligible_per_month")[""].estimate == 5
    assert sum(row.count for row in rows(result, "newly_eligible").values()) == pytest.approx(60)
    alone = rows(result, "newly_eligible_per_month", "a")[""]
    assert (alone.estimate, alone.ci_low, alone.ci_high > 0) == (None, 0, True)
    months = rows(result, "months_to_target")[""]
    assert months.ci_low < months.estimate == (200 - 80) / 5 < months.ci_high


@pytest.mark.parametrize(
    ("values", "check", "grade"),
    [
        ({"remaining": 21, "untested": 0}, "patients", "pass"),
        ({"remaining": 15, "untested": 0}, "patients", "caveat"),
        ({"remaining": -15, "untested": -30}, "patients", "caveat"),
        ({"remaining": 0, "untested": 0, "recorded": -40}, "concepts", "caveat"),
        ({"outcome": -40}, "outcome", "caveat"),
        ({"earlier": 1000, "followed": 900}, "follow_up", "pass"),
        ({"earlier": 100, "followed": 90}, "follow_up", "caveat"),
        ({"earlier": 100, "followed": 30}, "follow_up", "caveat"),
        ({"earlier": 1000, "followed": 300}, "follow_up", "fail"),
        ({"seen": 5000}, "freshness", "pass"),
        ({"seen": 300}, "freshness", "caveat"),
    ],
)
def test_a_check_passes_or_fails_only_where_noise_cannot_have_decided_it(with_values, values, check, grade):
    result = with_values(a=values)
    assert grades(result, check) == {grade}
    assert ("Not feasible" in Report(result).headlines[0]) == (grade == "fail")


@pytest.mark.parametrize(("rate", "months"), [(1, [12]), (3, [12, 12, 4]), (100, [12] * 3)])
def test_the_paces_interval_covers(rate, months):
    assert 0.93 <= pace_coverage(np.random.default_rng(1), rate, months, 1500) <= 0.975
