"""Risks and curves from sites that add noise. Expected values are R's, a simulation's truth, or an exact site's."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.noisy_curves import GRID_LOSSES, SHAPES, coverage, grid_error
from fedcli.outdated import faults_then
from site_agent.privacy.sampler import SeededSampler
from specs.protocol.counts import Bounds
from tests.fedcli.analyses.test_curves import BY_R, TIED, by, times
from tests.fedcli.pool.followed import CASE, DEATH, EXACT, LOST, ROUNDED, cells, persons
from tests.fedcli.pool.noisy_followed import Silent, curve_at, noisy_cells, risk_by
from tests.fedcli.pool.sites import pool, row, warned


def pooled(spec, *sites, seed=None):
    sampler = Silent() if seed is None else SeededSampler(str(seed))
    return pool(spec, *(noisy_cells(spec, site, sampler) for site in sites))


def test_where_the_grid_holds_every_day_the_curve_is_aalen_and_johansens():
    result = pooled(curve_at([1, 2, 3, 10, 11, 14, 15, 16, 39, 40, 41, 42, 299, 300, 365]), times(TIED, 100))
    assert [by(result, day).estimate for day in BY_R] == pytest.approx(list(BY_R.values()), rel=1e-6)


@pytest.mark.parametrize(
    ("shape", "loss"), [("acute", "50% on day 1"), ("even", "60% on day 130"), ("rising", "90% evenly")]
)
def test_the_grid_moves_a_large_sites_risk_by_far_less_than_chance_does(shape, loss):
    relative, standard_errors = grid_error(0.3, SHAPES[shape], GRID_LOSSES[loss])
    assert relative < 0.005 and standard_errors < 0.4


def test_the_intervals_cover_the_truth_under_heavy_loss():
    for common, _, bias, given in coverage([2000], 0.3, "90% evenly", 100):
        assert 0.9 <= common <= 0.99 and abs(bias) < 0.04 and given == 1


@pytest.mark.parametrize("cases", [0, 4, 290])
def test_a_curve_never_falls_or_leaves_0_to_1_and_ends_at_the_total(cases):
    at, site = list(range(10, 101, 10)), persons((cases, CASE, 15), (300 - cases, LOST, 100))
    for seed in range(3):
        drawn = noisy_cells(curve_at(at), site, SeededSampler(str(seed)))
        total, result = next(one.persons for one in drawn if one.quantity == "cases"), pool(curve_at(at), drawn)
        for where in ("a", "common"):
            curve = [by(result, day, where) for day in at]
            assert [one.estimate for one in curve] == sorted(one.estimate for one in curve)
            assert all(0 <= one.ci_low <= one.estimate <= one.ci_high <= 1 for one in curve)
            assert (curve[-1].count, curve[-1].count_sd) == pytest.approx((total.middle, total.sd))
            assert curve[-1].estimate == pytest.approx(np.clip(total.middle / curve[-1].denominator, 0, 1), abs=0.01)


def allows_for_loss(result):
    return any(one.measure == "crude_risk" for one in result.rows)


def test_noise_alone_raises_no_doubt_about_a_risk_with_little_loss():
    site = persons((2, LOST, 1), (20, CASE, 2), (58, LOST, 60))
    results = [pooled(risk_by(60), site, seed=seed) for seed in range(30)]
    assert not any(allows_for_loss(result) or result.warnings for result in results)


def test_losses_that_noise_hides_at_each_site_are_allowed_for_when_they_add_up():
    site = persons((20, LOST, 1), (20, CASE, 2), (60, LOST, 60))
    assert not allows_for_loss(pooled(risk_by(60), site))
    assert row(pooled(risk_by(60), site, site), "risk").estimate == pytest.approx(20 / 80)


@pytest.mark.parametrize("seed", range(5))
def test_noise_does_not_carry_a_curve_past_the_last_person(seed):
    short = persons((200, CASE, 10), (800, LOST, 50))
    result = pooled(curve_at([50, 100]), short, seed=seed)
    assert [by(result, day).estimate for day in (50, 100)] == [pytest.approx(0.2, abs=0.04), None]
    died = pooled(curve_at([50, 100]), persons((200, CASE, 10), (800, DEATH, 50)), seed=seed)
    assert by(died, 100).estimate == pytest.approx(0.2, abs=0.04)


@pytest.mark.parametrize("spec", [risk_by(365), curve_at([365])], ids=["risk", "survival"])
def test_exact_rounded_and_noisy_sites_pool_together(spec):
    site, kind = times(TIED, 100), spec.analyses[0].kind
    keys = {"day": "365"} if kind == "survival" else {}
    noisy = noisy_cells(spec, site, SeededSampler("1"))
    result = pool(spec, cells(site, {365: keys}, EXACT), cells(site, {365: keys}, ROUNDED), noisy)
    found = by(result, 365) if keys else row(result, "risk")
    assert found.sites_used == ["a", "b", "c"] and found.ci_low < BY_R[365] < found.ci_high < found.ci_low + 0.04
    assert not result.warnings and not faults_then(spec, noisy)


def relabelled(cell, old, new):
    return replace(cell, stratum={"day": new}) if cell.stratum == {"day": old} else cell


@pytest.mark.parametrize(
    "spoil",
    [
        lambda cell: None if cell.quantity == "followed" else cell,
        lambda cell: None if cell.quantity == "new_lost" else cell,
        lambda cell: relabelled(cell, "1", "soon"),
        lambda cell: relabelled(cell, "1", "900"),
        lambda cell: replace(cell, persons=Bounds.noisy(10**6, 5)) if cell.quantity == "cases" else cell,
    ],
)
def test_a_site_whose_curve_is_malformed_is_named_and_left_out(spoil):
    spec = curve_at([365])
    sound = noisy_cells(spec, times(TIED, 100), Silent())
    result = pool(spec, sound, list(filter(None, map(spoil, sound))))
    assert by(result, 365).sites_used == ["a"] and warned(result, " b ")
