"""A sum says no more than the counts do: two sites that differ within the rounding release the same."""

import pytest

from site_agent.config import Policy
from tests.tiny_site import cells_of, make_site


def site(folder, women, men, others, ill):
    sexes = [8532] * women + [8507] * men + [0] * others
    ids = range(1, len(sexes) + 1)
    undated = [(1000 + p, p, 1, "1800-01-01") for p in ids[:20]]  # never counted, but the table is in use
    return make_site(
        folder,
        Policy(),
        person=[(p, sex, 1960, "", "") for p, sex in zip(ids, sexes, strict=True)],
        observation_period=[(p, "2010-01-01", "2019-12-31") for p in ids],
        condition_occurrence=[(p, p, 1, "2018-01-01") for p in ids[:ill]] + undated,
    )


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    return site(tmp_path_factory.mktemp("a"), 60, 37, 3, ill=4), site(tmp_path_factory.mktemp("b"), 57, 40, 0, ill=0)


@pytest.mark.parametrize(
    "analysis",
    [
        "kind: incidence, outcome: ill, period: {from: 2015-01-01, to: 2015-12-31}",
        "kind: count, per: events, cap: 1",
        "kind: count, per: events",
        "kind: distribution, variable: records, limits: [0, 1]",
        "kind: distribution, variable: records, limits: [0, 0.9]",
        "kind: baseline",
    ],
)
def test_neither_the_strata_nor_a_rare_value_follow_from_a_sum(sites, analysis):
    spec = f"""
        events: {{ill: {{table: condition}}}}
        variables: {{records: {{take: count, of: ill}}}}
        cohort: {{entry: everyone}}
        by: [sex]
        analyses: [{{{analysis}}}]
    """
    assert cells_of(sites[0], spec) == cells_of(sites[1], spec)
