"""Means, quartiles and lists from real sites' tables, drawn with noise many times."""

import math
import statistics
from contextlib import closing

import numpy as np
import pytest

from fedcli.answers import SiteAnswer
from fedcli.estimates import estimate
from fedcli.pool.fitting import cells_in
from fedcli.stats.means import Moments, deviations, means
from fedcli.stats.statistic import Statistic
from site_agent.config import Access, Policy
from site_agent.privacy.noise import Pricing
from site_agent.privacy.sampler import SeededSampler
from specs.protocol import draws
from specs.protocol.counts import Bounds
from tests.tiny_site import make_site, study_of

PERSONS, LINE = 1500, Statistic("", "mean", {})
VALUES = np.random.default_rng(1).normal(28, 5, PERSONS).round(1).tolist()
HAVING = {100 + n: PERSONS // (n + 1) for n in range(60)} | {999: 1}  # persons by concept; the first have them all
SPEC = """
    concepts: {test: {include: [7]}}
    events: {results: {table: measurement, concepts: test}, ill: {table: condition}}
    variables: {result: {take: last, of: results, field: value, raw: true, days: [0, 400]}}
    cohort: {entry: everyone}
    analyses: [%s]
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    ill = [(concept, person) for concept, persons in HAVING.items() for person in range(persons)]
    opened = make_site(
        tmp_path_factory.mktemp("noisy"),
        Policy(),
        person=[(n, 8532, 1960, 1, 1) for n in range(PERSONS)],
        observation_period=[(n, "2020-01-01", "2021-12-31") for n in range(PERSONS)],
        measurement=[(n, n, 7, "2020-06-01", value, 0) for n, value in enumerate(VALUES)],
        condition_occurrence=[(n, person, concept, "2020-06-01") for n, (concept, person) in enumerate(ill)],
        concept=[(7, "test", "Measurement", "Made", "Class", "S", "7")],
    )
    with closing(opened):
        yield opened


def answers(site, analysis, times):
    """The pooled rows of each of so many draws of noise."""
    study, described = study_of(SPEC % analysis), site.describe()
    compiled = site.plan(study, Access()).compile_for_noise()
    exact, pricing = compiled.run(site.warehouse.fetch), Pricing(compiled.tables, draws.FINEST, PERSONS)
    for seed in range(times):
        cells = cells_in(draws.to_arrow(pricing.draw(exact, 1, SeededSampler(str(seed)))[0]), study, described)
        found = estimate(study, [SiteAnswer("a", "ok", description=described, cells=cells)])
        yield [row for row in found.rows if row.pooling == "common" and row.analysis == study.analyses[0].label]


def test_a_noisy_distribution_has_the_true_mean_spread_and_median(site):
    analysis = "{kind: distribution, variable: result, cuts: [16, 20, 24, 26, 28, 30, 32, 36, 40], limits: [0, 70]}"
    found = [{row.measure: row for row in rows} for rows in answers(site, analysis, 30)]
    for measure, truth, error in (
        ("mean", statistics.mean, 0.24),
        ("sd", statistics.stdev, 0.7),
        ("median", statistics.median, 0.15),
    ):
        estimates = [estimate for rows in found if (estimate := rows[measure].estimate)]
        assert len(estimates) >= (0 if measure == "sd" else 30)
        assert all(abs(one - truth(VALUES)) < 4 * error for one in estimates)
    assert sum(rows["mean"].ci_low < statistics.mean(VALUES) < rows["mean"].ci_high for rows in found) >= 28


def test_a_mean_is_withheld_where_many_values_lie_beyond_its_limits(site):
    analysis = "{kind: baseline, characteristics: [{name: x, variable: result, limits: [20, 32]}]}"
    for rows in answers(site, analysis, 5):
        found = {row.stratum["characteristic"]: row.estimate for row in rows if row.measure == "mean"}
        assert found["x"] is None and abs(found["age"] - 60) < 1


def test_a_list_counts_everyone_in_every_row_and_never_has_a_row_of_one_person(site):
    errors = []
    for rows in answers(site, "{kind: top, of: ill, days: [0, 400], limit: 5}", 20):
        assert [row.stratum["concept"] for row in rows] == ["100", "101", "102", "103", "104"]
        errors += [(row.count - HAVING[int(row.stratum["concept"])]) / row.count_sd for row in rows]
    assert abs(statistics.mean(errors)) < 0.5 and 0.7 < statistics.stdev(errors) < 1.3
    for rows in answers(site, "{kind: top, of: ill, days: [0, 400], limit: 100}", 2):
        assert rows and "999" not in [row.stratum["concept"] for row in rows]


@pytest.mark.parametrize("sizes", [(150, 300, 4), (20_000, 2000, 100)])
def test_the_interval_of_a_pooled_mean_covers_with_noise_and_beside_an_exact_site(sizes):
    rng, limits, covered, spreads = np.random.default_rng(2), (0, 120), [], []

    def noisy(values):
        u, n = (values - 60) / 60, len(values)
        sums = zip((n, u.sum(), u @ u), (max(5, math.sqrt(n / 4 / finer)) for finer in (1, 16, 8)), strict=True)
        return Moments.of_centred(*(Bounds.noisy(rng.normal(total, sd), sd) for total, sd in sums), limits)

    for _ in range(1200):
        first, second, third = (rng.normal(70, 12, n) for n in sizes)
        exact = Moments(*(Bounds(x, x) for x in (len(second), second.sum(), second @ second)))
        sites = {"a": noisy(first), "b": exact, "c": noisy(third)}
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("fedcli.stats.means.random_effects", lambda *_, **__: None)  # slow, and not tested here
            common = means(LINE, sites, limits)[-2]
        covered.append(common.ci_low < 70 < common.ci_high)
        spreads.append(deviations(LINE, sites)[-1].estimate)
    assert 0.93 <= np.mean(covered) <= 0.97
    assert sizes[0] < 1000 or np.median(spreads) == pytest.approx(12, rel=0.01)
