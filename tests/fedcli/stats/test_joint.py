"""Joint pooling, against least squares on all rows: with a known error variance the two are the same."""

import numpy as np
import pytest
import statsmodels.api as sm

from fedcli.stats.joint import coefficient_rows, common_effect, is_sound
from fedcli.stats.statistic import Statistic, Value
from specs.protocol.cells import Fit
from specs.protocol.counts import Bounds


def site(levels, seed):
    """Levels 1 to 3 against level 0, and a number on a very different scale."""
    random = np.random.default_rng(seed)
    level = random.choice(levels, 300)
    x = np.column_stack([*(level == n for n in (1, 2, 3)), random.normal(size=300) * 1000 + 500 * level])
    return x, x @ [0.5, 1, 0, 0.001] + seed + random.normal(size=300)


def fit_of(x, y):
    inverse = np.linalg.pinv(x - x.mean(axis=0), rcond=1e-10) * x.any(axis=0)[:, None]
    return Fit(tuple(inverse @ y), tuple(map(tuple, inverse @ inverse.T)))


def test_sites_that_lack_a_level_or_the_reference_pool_as_all_rows_do():
    sites = [site([0, 1, 2], 1), site([0, 1], 2), site([1, 2], 3)]
    x, y = (np.concatenate(parts) for parts in zip(*sites, strict=True))
    whole = sm.OLS(y, np.column_stack([x[:, [0, 1, 3]], np.repeat(np.eye(3), 300, axis=0)])).fit()
    estimates, errors = common_effect([fit_of(*one) for one in sites])
    assert estimates[[0, 1, 3]] == pytest.approx(whole.params[:3], rel=1e-6)
    assert errors[[0, 1, 3]] == pytest.approx(whole.bse[:3] / np.sqrt(whole.scale), rel=1e-6)
    assert np.isnan(estimates[2])


def test_a_site_shows_only_what_it_can_estimate_alone():
    fits = {"a": fit_of(*site([0, 1, 2], 1)), "b": fit_of(*site([1, 2], 3))}
    statistics = [Statistic("model", "difference", {"term": str(n)}) if n != 1 else None for n in range(4)]
    counts = [{name: Value(Bounds(11, 15)) for name in "abc"}] * 4
    rows = coefficient_rows(statistics, fits, counts, float, [1, 1, 1, 0.001])
    shown = {term: [r.pooling or r.site for r in rows if r.stratum["term"] == term and r.estimate] for term in "0123"}
    assert shown == {"0": ["a", "common"], "1": [], "2": [], "3": ["a", "b", "common", "random"]}
    common, random = rows[-2:]
    assert (common.sites_used, common.count_low) == (["a", "b"], 22)
    assert random.ci_low < common.ci_low < 0.001 < common.ci_high < random.ci_high < 0.002


@pytest.mark.parametrize(
    "covariance", [((1, 2), (2, 1)), ((1, 0.5), (0, 1)), ((-1, 0), (0, 1)), ((0, 0), (0, 0)), ((1e300, 0), (0, 1))]
)
def test_a_matrix_that_is_no_covariance_is_unsound(covariance):
    assert not is_sound(Fit((0, 0), covariance), 2)
    assert is_sound(Fit((0, 0), ((1, 0), (0, 0))), 2)
