"""Small examples of cases that are easy to get wrong."""

import pytest

from site_agent.config import Policy
from tests.tiny_site import EXACT, cells_of, make_site

GLUCOSE, HBA1C, MG_DL, PERCENT = 3004501, 3004410, 8840, 8554
LABS = "events: {lab: {table: measurement}}\n"


def site_with(folder, persons=1, policy=EXACT, **tables):
    """Everyone is observed throughout 2020."""
    everyone = range(1, persons + 1)
    return make_site(
        folder,
        policy,
        person=[(n, 8532, 1970, 1, 1) for n in everyone],
        observation_period=[(n, "2020-01-01", "2020-12-31") for n in everyone],
        concept=[(GLUCOSE, "Glucose", "Measurement", "LOINC", "Lab Test", "S", "2345-7")],
        **tables,
    )


def members(site, text):
    return cells_of(site, text + "analyses: [{kind: count}]")["count", "members"].persons.low


def test_a_difference_meets_a_threshold_that_it_equals(tmp_path):
    results = [(1, 1, HBA1C, "2020-02-01", 6.5, PERCENT), (2, 1, HBA1C, "2020-06-01", 6.8, PERCENT)]
    study = """
variables:
  before: {take: first, of: lab, unit: "%"}
  after: {take: last, of: lab, unit: "%"}
  rise: {subtract: [after, before]}
cohort: {entry: everyone, where: [{variable: rise, ge: 0.3}]}
"""
    assert members(site_with(tmp_path, measurement=results), LABS + study) == 1


def test_a_mean_meets_a_threshold_that_it_equals(tmp_path):
    results = [(1, 1, HBA1C, "2020-02-01", 6.1, PERCENT), (2, 1, HBA1C, "2020-06-01", 7.3, PERCENT)]
    study = """
variables: {usual: {take: mean, of: lab, unit: "%"}}
cohort: {entry: everyone, where: [{variable: usual, ge: 6.7}]}
"""
    assert members(site_with(tmp_path, measurement=results), LABS + study) == 1


@pytest.mark.parametrize("unit", ["mg/dL", "mmol/L", "g/L"])
def test_a_value_on_the_edge_of_the_plausible_range_counts_in_any_unit(tmp_path, unit):
    site = site_with(tmp_path, measurement=[(1, 1, GLUCOSE, "2020-02-01", 5, MG_DL)])
    assert members(site, LABS + f"cohort: {{entry: lab, where: [{{value: {{gt: 0, unit: {unit}}}}}]}}\n") == 1


def test_an_atlas_record_that_ends_before_it_starts_covers_no_day(tmp_path):
    site = site_with(tmp_path, drug_exposure=[(1, 1, 20, "2020-06-10", "2020-06-01", "")])
    study = """
events: {drug: {table: drug, atlas_ends: true}}
cohort: {entry: everyone, subtract: drug}
analyses: [{kind: count, per: events}]
"""
    assert cells_of(site, study)["count", "members"].sum.low == 1


def test_a_death_after_observation_adds_nobody_to_a_later_prevalence(tmp_path):
    site = make_site(
        tmp_path,
        person=[(n, 8532, 1970, 1, 1) for n in (1, 2)],
        observation_period=[(1, "2020-01-01", "2020-12-31"), (2, "2020-01-01", "2021-12-31")],
        death=[(1, "2021-06-01")],
        concept=[(GLUCOSE, "Glucose", "Measurement", "LOINC", "Lab Test", "S", "2345-7")],
    )
    study = "cohort: {entry: everyone}\nanalyses: [{kind: prevalence, outcome: death, period: {from: 2021-01-01}}]"
    cells = cells_of(site, study)
    assert (cells["prevalence", "members"].persons.low, cells["prevalence", "cases"].persons.low) == (1, 0)


def rounded_distribution(folder, values, options):
    """Each of 40 persons has these values."""
    results = [(n * 100 + i, n, 31, f"2020-02-{i + 1:02}", x, "") for n in range(1, 41) for i, x in enumerate(values)]
    study = f"""
variables: {{result: {{field: value, raw: true}}}}
cohort: {{entry: lab, pick: all}}
analyses: [{{kind: distribution, variable: result, cuts: [5], limits: [0, 10], {options}}}]
"""
    cells = cells_of(site_with(folder, 40, Policy(), measurement=results), LABS + study)
    return cells["distribution", "values"].sum, cells["distribution", "squares"].sum


def test_a_value_below_its_limit_is_squared_as_that_limit(tmp_path):
    values, squares = rounded_distribution(tmp_path, [-50], "per: persons")
    assert values.low == squares.low == 0


def test_each_event_is_held_to_the_limits(tmp_path):
    values, _ = rounded_distribution(tmp_path, [1, 1000], "per: events, cap: 5")
    assert values.low <= 40 * (1 + 10) <= values.high


def test_capping_a_persons_events_keeps_their_mean(tmp_path):
    values, _ = rounded_distribution(tmp_path, [3] * 6, "per: events, cap: 2")
    assert values.low <= 40 * 2 * 3 <= values.high


def test_a_death_after_observation_is_sought_when_the_end_was_shifted_past_it(tmp_path):
    study = """
cohort: {entry: everyone, shift: {end: end+5}}
analyses: [{kind: risk, outcome: death, days: [0, 400]}]
"""
    assert cells_of(site_with(tmp_path, death=[(1, "2021-01-20")]), study)["risk", "cases"].persons.low == 1


def test_a_long_chain_of_arithmetic_stays_small_and_a_division_by_0_stays_missing(tmp_path):
    site = make_site(tmp_path, person="1,8532,1960,,", observation_period="1,2020-01-01,2020-12-31")
    chain = ", ".join(f"v{n + 1}: {{divide: [v{n}, 2]}}" for n in range(20))
    spec = f"""
        variables: {{v0: {{multiply: [age, 1048576]}}, {chain}, none: {{divide: [1, 0]}}, back: {{divide: [1, none]}}}}
        cohort: {{entry: everyone, where: [{{variable: v20, eq: 60}}, {{not: {{variable: back, ge: 0}}}}]}}
        analyses: [{{kind: count}}]
    """
    assert cells_of(site, spec)["count", "members"].persons.low == 1
