"""What a case series refuses, warns of, and finds wrong in its data."""

import numpy as np
import pytest

import specs
from benchmarks.self_controlled_coverage import SCENARIOS, simulate
from fedcli.lints import lint
from site_agent.config import Policy
from specs.errors import InvalidInput
from specs.language.load import parse
from tests.self_controlled.conftest import Person
from tests.tiny_site import TODAY


def study(cohort=None, **keys):
    analysis = {"kind": "self_controlled", "exposure": "mmr_vaccine", "outcome": "syncope", "days": [1, 28], **keys}
    return specs.resolve(parse({"version": 1, "cohort": cohort or {"entry": "everyone"}, "analyses": analysis}), TODAY)


@pytest.mark.parametrize(
    ("keys", "fault"),
    [
        ({"outcome": "death"}, "death ends observation"),
        ({"exposure": "syncope"}, "are the same"),
        ({"cohort": {"entry": "syncope"}}, "the outcome decides which days"),
        ({"cohort": {"entry": "everyone", "exit": {"censor": "syncope"}}}, "the outcome decides which days"),
        ({"other_windows": [[28, 42]]}, "days 1 to 28 and days 28 to 42 overlap"),
        ({"control": [-56, -15], "before": 28}, "give a shorter `before`"),
        ({"age": {}}, "either `years` or `days`"),
    ],
)
def test_a_design_that_cannot_be_right_is_refused(keys, fault):
    with pytest.raises(InvalidInput, match=fault):
        study(**keys)


def test_the_window_before_makes_room_for_a_control_window():
    assert study(control=[-56, -15]).analyses[0].windows == [(1, 28), (0, 0), (-14, -1)]


@pytest.mark.parametrize(
    ("keys", "trap"),
    [
        ({"outcome": "dementia"}, "slow to show"),
        ({"outcome": "hypertension"}, "pass for new ones"),
        ({"recurrent": True}, "one illness may leave many"),
        ({"cohort": {"entry": "mmr_vaccine", "where": {"has": "syncope", "days": [1, 90]}}}, "chosen by when"),
        ({"days": [0, 28]}, "holds day 0"),
        ({"age": False}, "not adjusted for age"),
    ],
)
def test_a_trap_is_named(keys, trap):
    assert any(trap in one for one in lint(study(**keys)))
    assert lint(study()) == []


def cases(change=lambda person: person):
    """Outcomes and doses that have nothing to do with each other, before the `change`."""
    days = np.random.default_rng(1).integers(1, 700, (600, 2)).tolist()
    return [change(Person([(1, 730)], [dose], [outcome])) for dose, outcome in days]


def fatal(person):
    (day,) = person.outcomes
    return person._replace(periods=[(1, day)], died=day) if day % 2 else person


def put_off(person):
    return person._replace(doses=[person.doses[0] + 28 * (0 < person.doses[0] - person.outcomes[0] <= 28)])


def prompted(person):
    return person._replace(doses=[person.outcomes[0] + 7]) if person.doses[0] % 4 == 0 else person


@pytest.mark.parametrize(
    ("persons", "failed"),
    [(cases(), ""), (cases(fatal), "end of observation"), (cases(put_off), "to delay"), (cases(prompted), "to prompt")],
    ids=["sound", "fatal", "put off", "prompted"],
)
def test_a_broken_assumption_is_in_the_headline(network, persons, failed):
    (headline,) = network(persons, policy=Policy())().report.headlines
    assert failed in headline
    assert ("diagnostic" in headline) == bool(failed)


def test_pooling_hidden_counts_covers_where_dropping_them_does_not():
    found = simulate(SCENARIOS["no effect, nearly all hidden"], stock=60, studies=60)
    assert found["common covers"] > 0.85 > found["fits alone cover"]
