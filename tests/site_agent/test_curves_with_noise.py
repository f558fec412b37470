"""A site's queries for a curve with noise, against the same site's exact answer."""

import datetime
from contextlib import closing

import numpy as np
import pytest

from fedcli.answers import SiteAnswer
from fedcli.estimates import estimate
from fedcli.pool.fitting import cells_in
from site_agent.config import Access, Policy
from site_agent.privacy.noise import Pricing
from specs.protocol.draws import from_arrow
from tests.fedcli.pool.followed import first_of
from tests.fedcli.pool.noisy_followed import Silent, exact_tables
from tests.tiny_site import make_site, study_of

SIZE, START = 4000, datetime.date(2015, 1, 1)
_RANDOM = np.random.default_rng(3)
LOST, CASE, DEATH = np.ceil(_RANDOM.exponential([[400], [900], [1500]], (3, SIZE)))
LOST = np.minimum(LOST, 1000)
IS_STRAY = (DEATH > LOST) & (DEATH <= 365) & (np.arange(SIZE) % 8 == 0)  # too few for the site to trace such deaths
EVENTS = """
    events: {start: {table: drug}, ill: {table: condition}, died: {table: death}}
    by: [sex]
"""


def on(day):
    return START + datetime.timedelta(days=int(day))


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    """One that adds noise, and an exact one. Everyone enters on the same day, and a fifth of them thrice more."""
    ends = np.minimum(LOST, DEATH)
    entries = [(n, day) for n in range(SIZE) for day in ((0, 20, 40, 60) if n % 5 == 0 else (0,)) if day <= ends[n]]
    tables = {
        "person": [(n, (8507, 8532)[n % 2], 1960, 1, 1) for n in range(SIZE)],
        "observation_period": [(n, on(-100), on(ends[n])) for n in range(SIZE)],
        "drug_exposure": [(k, n, 1, on(day), on(day), 1) for k, (n, day) in enumerate(entries)],
        "condition_occurrence": [(n, n, 1, on(CASE[n])) for n in range(SIZE) if CASE[n] <= ends[n]],
        "death": [(n, on(DEATH[n])) for n in range(SIZE) if DEATH[n] <= LOST[n] or IS_STRAY[n]],
    }
    noisy = make_site(tmp_path_factory.mktemp("noisy"), Policy(), access=Access(allowance=10), **tables)
    with closing(noisy), closing(make_site(tmp_path_factory.mktemp("exact"), **tables)) as exact:
        yield noisy, exact


@pytest.fixture(autouse=True)
def without_noise(monkeypatch):
    monkeypatch.setattr("site_agent.noisy_lane.Sampler", Silent)


def ask(site, text):
    return site.answer(study_of(text).as_data(), "tester", "study-1", precision="noisy")


def rows_at(site, text):
    answer, study = ask(site, text), study_of(text)
    assert answer.reply.status == "ok", answer.reply.error
    found = estimate(study, [SiteAnswer("a", "ok", cells=cells_in(answer.release.arrow, study, None))])
    rows = (row for row in found.rows if row.measure in ("risk", "cumulative_incidence") and row.pooling == "common")
    return {tuple(row.stratum.values()): row for row in rows}, found.warnings


@pytest.mark.parametrize(
    "analysis",
    [
        "{kind: survival, outcome: ill, days: [1, null], at: [30, 365]}",
        "{kind: survival, outcome: died, days: [0, 365], at: [100, 365]}",
        "{kind: risk, outcome: died, days: [31, 365]}",
        "{kind: risk, outcome: ill, days: [1, null]}",
        "{kind: risk, outcome: ill, days: [1, 365], per: events, cap: 4}",
    ],
)
def test_but_for_its_noise_it_gives_the_exact_sites_answer(sites, analysis):
    text = EVENTS + f"    cohort: {{entry: start, pick: all}}\n    analyses: [{analysis}]"
    (noisy, warnings), (exact, _) = (rows_at(site, text) for site in sites)
    assert not warnings and noisy.keys() == {keys for keys, row in exact.items() if row.denominator}
    for keys, row in noisy.items():
        assert row.estimate == pytest.approx(exact[keys].estimate, rel=0.01), keys
        assert row.count == pytest.approx(exact[keys].count, rel=0.02), keys
        assert row.ci_low < exact[keys].ci_low and row.ci_high > exact[keys].ci_high


def test_only_a_persons_first_entries_count(sites):
    text = (
        EVENTS + "    cohort: {entry: start, pick: all}\n    analyses: [{kind: risk, outcome: ill, days: [1, 365]%s}]"
    )
    (capped, warnings), (first, _) = rows_at(sites[0], text % ", per: events, cap: 1"), rows_at(sites[1], text % "")
    assert (capped[()].count, capped[()].denominator) == pytest.approx((first[()].count, first[()].denominator))
    assert any("capped" in warning for warning in warnings)


@pytest.mark.parametrize("kind", ["kind: risk", "kind: survival, at: [100, 365]"])
def test_the_simulated_site_draws_what_a_real_one_does(sites, kind):
    text = EVENTS.replace(
        "by: [sex]", f"cohort: {{entry: start}}\n    analyses: [{{{kind}, outcome: ill, days: [1, 365]}}]"
    )
    real = [one for one in from_arrow(ask(sites[0], text).release.arrow) if one.analysis != "attrition"]
    exact = exact_tables(study_of(text), first_of(LOST, CASE, DEATH))
    simulated, _ = Pricing([one.table for one in exact], 5, 0).draw(exact, 0.25, Silent())
    assert sorted(real, key=repr) == sorted(simulated, key=repr)
