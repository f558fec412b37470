import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st

from site_agent.analyses.compare.cox import likelihood_profile
from site_agent.analyses.compare.matching import design, log_odds, match
from specs.analyses.compare.design import Matching
from specs.protocol.cells import PROFILE_GRID


def plainly_matched(score, target, how):
    """The same greedy rule, by trying every free partner."""
    draw = np.random.default_rng(how.seed)
    seekers, pool = (list(draw.permutation(np.flatnonzero(arm))) for arm in (target, ~target))
    caliper = how.caliper * np.sqrt((score[target].var() + score[~target].var()) / 2)
    if how.ratio == 1 and len(seekers) > len(pool):
        seekers, pool = pool, seekers
    matched = set()
    for seeker in seekers:
        nearest = sorted(pool, key=lambda other: abs(score[other] - score[seeker]))[: how.ratio]
        if len(nearest) == how.ratio and abs(score[nearest[-1]] - score[seeker]) <= caliper:
            matched |= {seeker, *nearest}
            pool = [other for other in pool if other not in nearest]
    return matched


@given(st.integers(0, 999), st.integers(1, 40), st.integers(1, 40), st.sampled_from([1, 2]), st.floats(0.05, 3))
def test_matching_takes_the_nearest_free_partners_within_the_caliper(seed, targets, others, ratio, caliper):
    target = np.arange(targets + others) < targets
    score = np.random.default_rng(seed).normal(target * 0.7)
    how = Matching(ratio=ratio, caliper=caliper, seed=seed)
    matched = match(score, target, np.ones_like(target), how)
    assert set(np.flatnonzero(matched)) == plainly_matched(score, target, how)
    assert (matched & ~target).sum() == ratio * (matched & target).sum()


def test_equal_scores_match_and_an_empty_arm_matches_nobody():
    target, everyone = np.arange(10) < 4, np.ones(10, dtype=bool)
    assert match(np.zeros(10), target, everyone, Matching()).sum() == 8
    assert match(np.zeros(10), target, ~target, Matching()).sum() == 0


def test_the_score_agrees_with_a_plain_logistic_model_and_is_finite_under_separation():
    draw = np.random.default_rng(1)
    age, ill, year = draw.normal(60, 10, 20_000), draw.integers(0, 2, 20_000) * 1.0, np.full(20_000, 2020.0)
    target = draw.random(20_000) < 1 / (1 + np.exp(3 - 0.04 * age - ill))
    everyone = np.ones_like(target)
    expected = sm.Logit(target, sm.add_constant(np.c_[age, age**2, ill])).fit(disp=0).fittedvalues
    found = log_odds(design([age, ill], age, year), None, target, everyone)
    assert np.quantile(abs(found - expected), 0.99) < 0.02
    assert np.isfinite(
        log_odds(design([target * 1.0, np.full(20_000, np.nan)], age, year), None, target, everyone)
    ).all()


def test_the_profile_is_the_breslow_partial_likelihood():
    draw = np.random.default_rng(2)
    target = draw.random(300) < 0.4
    day, case = np.ceil(draw.exponential(np.where(target, 20, 30))), draw.random(300) < 0.6
    model = sm.PHReg(day, target[:, None] * 1.0, status=case, ties="breslow")
    profile = np.reshape(likelihood_profile(day, case, target), (2, -1))
    at_zero = model.loglike(np.zeros(1))
    assert profile[0] == pytest.approx([model.loglike(np.array([b])) - at_zero for b in PROFILE_GRID])
    assert profile[1] == pytest.approx([model.score(np.array([b]))[0] for b in PROFILE_GRID])
