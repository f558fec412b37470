"""Odds ratios from two-by-two tables, through the site's sums and its gate."""

import math
from dataclasses import replace

import numpy as np
import pytest
from statsmodels.stats.contingency_tables import StratifiedTable
from statsmodels.stats.multitest import multipletests

from fedcli.analyses.cooccurrence.rows import holm
from specs.protocol.counts import Bounds
from tests.fedcli.pool.sites import pool, row, warned
from tests.pair_tables import PAIR, STUDY, pooled, released, simulated
from tests.tiny_site import EXACT


def figures(result, where="common", measure="odds_ratio"):
    found = row(result, measure, where, **PAIR)
    return found.estimate, found.ci_low, found.ci_high


def theirs(tables):
    fitted = StratifiedTable([np.reshape(one, (2, 2)) for one in tables if sum(one)])
    return pytest.approx((fitted.oddsratio_pooled, *fitted.oddsratio_pooled_confint()), rel=1e-9)


def test_exact_sites_give_statsmodels_ratios_alone_and_pooled():
    rng = np.random.default_rng(0)
    sites = [simulated(rng, size, 2.5) for size in (9000, 3000, 1500)] + [np.array([[0, 4, 5, 90], [0, 0, 0, 1]])]
    result = pooled(sites, EXACT)
    for name, tables in zip("abc", sites, strict=False):
        assert figures(result, name) == theirs(tables)
    assert figures(result) == theirs(np.concatenate(sites))
    assert figures(result, measure="crude_odds_ratio") == theirs([one.sum(axis=0) for one in sites])
    assert figures(result, "d")[:2] == (None, None)
    assert figures(result, "random")[1] < figures(result)[0] < figures(result, "random")[2]


def test_holms_correction_is_statsmodels():
    p_values = [0.04, 0.001, 0.9, 0.012, 0.012, 0.3]
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


def test_rounding_widens_the_interval_around_the_exact_one():
    sites = [simulated(np.random.default_rng(1), 9000, 3)]
    (_, low, high), exact = figures(pooled(sites)), figures(pooled(sites, EXACT))
    assert low < exact[0] < high
    assert high / low > exact[2] / exact[1]


def test_a_hidden_site_pulls_the_ratio_only_as_far_as_its_range_demands():
    seen, hidden, tiny = [[40, 400, 400, 15160]], [[3, 400, 400, 15160]], [[1, 3, 4, 200]]
    alone, with_hidden, with_tiny = (pooled([seen, *others]) for others in ([], [hidden], [tiny]))
    assert figures(pooled([seen, [[0, 400, 400, 15160]]], EXACT))[0] < figures(with_hidden)[0] < figures(alone)[0] * 0.7
    assert figures(with_hidden, "b")[:2] == (None, None)
    assert figures(with_tiny) == figures(alone)
    both = row(with_tiny, "odds_ratio", **PAIR)
    assert (both.count_low, both.count_high, both.sites_used) == (36, 50, ["a", "b"])


def test_one_count_that_chance_lifted_gives_no_estimate_for_many_hidden_ones():
    """Each site would have 5.6 persons with both by chance, and the eight have 46."""
    lifted, usual, linked = ([[both, 150 - both, 150 - both, 3700 + both]] for both in (11, 5, 100))
    result = pooled([lifted] + [usual] * 7)
    estimate, low, high = figures(result)
    assert estimate is figures(result, "random")[0] is None and low < high
    assert figures(pooled([lifted] * 5 + [usual] * 15))[0] and figures(pooled([linked] + [usual] * 7))[0]


def test_small_sites_with_the_same_ratio_do_not_drag_a_strong_link_down():
    """Chance alone would give each 0.1 persons with both, which leaves as 0 to 2."""
    large, small = [[200, 2000, 2000, 200_000]], [[1, 14, 14, 1960]]
    estimate, low, high = figures(pooled([large] + [small] * 12))
    assert estimate == pytest.approx(10, rel=0.06)
    assert 7.5 < low < 10 < high < 13


@pytest.mark.parametrize(("table", "side"), [([3, 900, 900, 9000], 2), ([300, 2, 900, 9000], 1)])
def test_a_side_that_is_hidden_everywhere_leaves_one_limit(table, side):
    result = pooled([[table]])
    found, true = figures(result), table[0] * table[3] / table[1] / table[2]
    assert [x is not None for x in found] == [n == side for n in range(3)]
    assert min(true, 1) < found[side] < max(true, 1)
    assert row(result, "holm_p", **PAIR).estimate < 1e-6
    assert warned(result, "no estimate, for 1 of 1 pairs")


@pytest.mark.parametrize("table", [[0, 0, 0, 0], [0, 0, 0, 50], [50, 0, 0, 0], [2, 3, 4, 5], [0, 50, 0, 50]])
def test_a_table_without_information_gives_no_ratio(table):
    assert figures(pooled([[table]] * 3)) == (None, None, None)


@pytest.mark.parametrize("ratio", [1, 4])
def test_intervals_cover_the_truth_with_most_sites_hidden(ratio):
    rng = np.random.default_rng(ratio)
    runs = [figures(pooled([simulated(rng, size, ratio) for size in (20_000, 2000, 600)])) for _ in range(40)]
    assert np.mean([(low or 0) <= ratio <= (high or math.inf) for _, low, high in runs]) >= 0.9
    assert np.median([estimate for estimate, _, _ in runs if estimate]) == pytest.approx(ratio, rel=0.1)


def test_a_site_with_missing_or_impossible_sums_is_named_and_left_out():
    good = released([[40, 400, 400, 15160]])
    lacking = [cell for cell in good if cell.quantity != "discordant_split"]
    impossible = [replace(cell, sum=cell.sum and Bounds(-5, 1e300)) for cell in good]
    result = pool(STUDY, good, lacking, impossible)
    assert row(result, "odds_ratio", **PAIR).sites_used == ["a"]
    assert warned(result, "b sent no usable discordant_split")
    assert warned(result, "c sent counts that contradict")
