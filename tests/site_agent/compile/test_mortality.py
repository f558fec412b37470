"""Survivors are followed for death as long as the site would have learnt of one."""

import datetime

import pytest

from fedcli.answers import SiteAnswer
from fedcli.estimates import estimate
from site_agent.config import Policy
from tests.fedcli.pool.sites import row
from tests.tiny_site import EXACT, cells_of, make_site, study_of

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


def on(day):
    return START + datetime.timedelta(day)


@pytest.fixture(scope="module")
def churn(tmp_path_factory):
    """No death is known outside observation. All 40 fall ill on day 0, and the even ones are women.

    Persons 1 to 10 die on day 150, and 11 to 20 are observed to day 300. The others leave on day 100. Of them, 21 to 30
    are back from day 201 to 300, and 21 dies on day 250.
    """
    periods = [(p, START, on(150 if p <= 10 else 300 if p <= 20 else 100)) for p in range(1, 41)]
    return make_site(
        tmp_path_factory.mktemp("churn"),
        person=[(p, (8532, 8507)[p % 2], 1950, 1, 1) for p in range(1, 41)],
        observation_period=periods + [(p, on(201), on(300)) for p in range(21, 31)],
        condition_occurrence=[(p, p, 1, START) for p in range(1, 41)],
        death=[(p, on(150)) for p in range(1, 11)] + [(21, on(250))],
        concept=[(1, "Illness", "Condition", "SNOMED", "Disorder", "S", "a")],
    )


def rows_of(site, analysis):
    text = SPEC.format(exit="").split("analyses:")[0] + f"analyses: [{analysis}]"
    return estimate(study_of(text), [SiteAnswer("a", "ok", cells=list(cells_of(site, text).values()))])


def test_those_who_come_back_are_not_taken_as_followed_while_they_were_away(churn):
    found = rows_of(churn, "{kind: risk, outcome: death, days: [1, 200]}")
    assert row(found, "risk").estimate == pytest.approx(10 / 20)
    cells = cells_of(churn, SPEC.format(exit=""))
    assert cells["incidence", "cases"].persons.low == 11
    assert cells["incidence", "members"].sum.low == 10 * 150 + 10 * 300 + 20 * 100 + 9 * 100 + 50


def test_a_stray_is_lost_until_they_die(churn):
    """Or strays could pass for the persons whom the gate needs to be still followed."""
    text = SPEC.format(exit="") + "      - {kind: survival, outcome: death, days: [1, 300], at: [200, 250]}"
    cells = cells_of(churn, text)
    assert [cells["survival", "lost", day].persons.low for day in ("200", "250")] == [20, 19]


def test_a_stray_death_does_not_lift_an_arms_curve(churn):
    arms = "target: {sex: male}, comparator: {sex: female}"
    found = rows_of(churn, f"{{kind: compare, {arms}, outcome: death, days: [1, 300], at: [300]}}")
    assert row(found, "cumulative_incidence", arm="target", day=300).estimate == pytest.approx(5 / 10)


def test_a_death_with_two_causes_is_one_event(tmp_path):
    site = make_site(
        tmp_path,
        person=[(1, 8532, 1950, 1, 1)],
        observation_period=[(1, START, on(9))],
        death=f"person_id,death_date,cause_concept_id\n1,{on(9)},1\n1,{on(9)},2",
        concept=[(1, *"ABCDS1")],
    )
    cells = cells_of(site, "cohort: {entry: death, pick: all}\nanalyses: [{kind: count, per: events}]")
    assert cells["count", "members"].sum.low == 1


def test_an_exit_stops_both(tmp_path):
    cells = cells_of(site_with(tmp_path, [300] * 20), SPEC.format(exit=", exit: {day: observation_end}"))
    assert (cells["incidence", "cases"].persons.low, cells["incidence", "members"].sum.low) == (0, 40 * 100)


def test_a_few_late_deaths_do_not_move_everyones_time_at_a_site_that_rounds(tmp_path):
    cells = cells_of(site_with(tmp_path, [50] * 20 + [300] * 10, Policy()), SPEC.format(exit=""))
    days = cells["incidence", "members"].sum
    assert days.low <= 20 * 50 + 10 * 300 + 10 * 100 <= days.high and cells["risk", "lost"].persons.hidden
