"""Survivors are followed for death as long as the site would have learnt of one."""

import datetime

import pytest

from site_agent.config import Policy
from tests.tiny_site import EXACT, cells_of, make_site

START, RELEASE = datetime.date(2020, 1, 1), "2023-12-31"
SPEC = """
    concepts: {{ill: {{include: 1}}}}
    events: {{ill: {{table: condition, concepts: ill}}}}
    cohort: {{entry: ill{exit}}}
    analyses:
      - {{kind: incidence, outcome: death}}
      - {{kind: risk, outcome: death, days: [1, 365]}}
"""


def site_with(folder, deaths, policy=EXACT):
    """Forty persons fall ill on day 0 and are observed to day 100. Others keep the data going for four years."""
    ill, others = range(1, 41), range(41, 61)
    return make_site(
        folder,
        policy,
        person=[(p, 8532, 1950, 1, 1) for p in (*ill, *others)],
        observation_period=[(p, START, START + datetime.timedelta(100)) for p in ill]
        + [(p, START, RELEASE) for p in others],
        condition_occurrence=[(p, p, 1, START) for p in ill] + [(p, p, 2, RELEASE) for p in others],
        death=[(p, START + datetime.timedelta(day)) for p, day in enumerate(deaths, 1)],
        concept=[(1, "Illness", "Condition", "SNOMED", "Disorder", "S", "a")],
        cdm_source=f"cdm_source_name,source_release_date\ntiny,{RELEASE}",
    )


@pytest.mark.parametrize(
    ("deaths", "survivors_days"),
    [
        ([50] * 20, 100),
        ([120] * 20, 130),
        ([300] * 20, 465),
        ([300] * 10 + [1000] * 10, 1460),
        ([50] * 29 + [1000], 100),  # a stray counts, and shows no tracing
    ],
)
def test_survivors_are_followed_as_long_as_the_dead(tmp_path, deaths, survivors_days):
    cells, survivors = cells_of(site_with(tmp_path, deaths), SPEC.format(exit="")), 40 - len(deaths)
    assert cells["incidence", "cases"].persons.low == len(deaths)
    assert cells["incidence", "members"].sum.low == sum(deaths) + survivors * survivors_days
    assert cells["risk", "cases"].persons.low == sum(day <= 365 for day in deaths)
    assert (cells["risk", "lost"].persons.low == 0) == (survivors_days >= 365)


def test_an_exit_stops_both(tmp_path):
    cells = cells_of(site_with(tmp_path, [300] * 20), SPEC.format(exit=", exit: {day: observation_end}"))
    assert (cells["incidence", "cases"].persons.low, cells["incidence", "members"].sum.low) == (0, 40 * 100)


def test_a_few_late_deaths_do_not_move_everyones_time_at_a_site_that_rounds(tmp_path):
    cells = cells_of(site_with(tmp_path, [50] * 20 + [300] * 10, Policy()), SPEC.format(exit=""))
    days = cells["incidence", "members"].sum
    assert days.low <= 20 * 50 + 10 * 300 + 10 * 100 <= days.high and cells["risk", "lost"].persons.hidden
