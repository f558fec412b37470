"""A comparison of a few persons, which can be followed by eye."""

import shutil

import pytest

from site_agent.study import Site
from specs.protocol.counts import Bounds
from tests.tiny_site import ask, cells_of, make_site

STUDY = """
    concepts: {a: {include: [1]}, b: {include: [2]}, y: {include: [3]}, absent: {include: [99]}}
    events:
      a: {table: drug, concepts: a}
      b: {table: drug, concepts: b}
      y: {table: condition, concepts: y}
      absent: {table: condition, concepts: absent}
      either: {of: [a, b], pick: first}
    cohort: {entry: either}
    analyses:
      - kind: compare
        target: {has: a, days: [0, 0]}
        comparator: {has: b, days: [0, 0]}
        outcome: y
        days: [5, 100]
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return make_site(
        tmp_path_factory.mktemp("arms"),
        person=[(p, 8532, 1960, "", "") for p in range(1, 21)],
        observation_period=[(p, "2019-01-01", "2020-01-03" if p == 4 else "2021-12-31") for p in range(1, 21)],
        drug_exposure="""
            1,1,1,2020-01-01,,10
            2,2,1,2020-01-01,,10
            3,2,2,2020-01-01,,10
            4,3,1,2020-01-01,,10
            5,4,1,2020-01-01,,10
            6,5,1,2020-01-01,,60
            7,5,2,2020-01-21,,60
            8,6,2,2020-01-01,,10
            9,6,2,2020-01-20,,30
            10,7,2,2020-01-01,,200
        """,
        # 1 is a case on day 30, and 2 starts both. 3 has the outcome in the lag, and 4 leaves in it.
        # 5 switches on day 20. 6 is a case on day 40, in a refill. 7 dies on day 50.
        condition_occurrence="1,1,3,2020-01-31\n2,3,3,2020-01-04\n3,6,3,2020-02-10",
        death="7,2020-02-20",
        concept="1,A,Drug,RxNorm,I,S,a\n2,B,Drug,RxNorm,I,S,b\n3,Y,Condition,SNOMED,D,S,y",
    )


def arm(cells, name):
    members = cells["compare", "members", "y", name]
    return members.persons.low, members.sum.low, cells["compare", "cases", "y", name].persons.low


def test_intention_to_treat_with_a_lag(site):
    cells = cells_of(site, STUDY)
    assert [cells["compare", "remaining", "y", step, "target"].persons.low for step in "1234"] == [5, 4, 3, 2]
    assert arm(cells, "target") == (2, 26 + 96, 1)
    assert arm(cells, "comparator") == (2, 36 + 46, 1)
    assert cells["compare", "deaths", "y", "100", "comparator"].persons.low == 1


@pytest.mark.parametrize(("washout", "left"), [(365, [5, 4, 4, 3, 2]), (366, [5, 4, 0, 0, 0])])
def test_a_washout_is_a_step_of_the_attrition(site, washout, left):
    cells = cells_of(site, STUDY + f"        washout: {washout}")  # everyone has the 365 days of 2019
    assert [cells["compare", "remaining", "y", step, "target"].persons.low for step in "12345"] == left


def test_on_treatment_ends_after_the_grace_or_before_a_switch(site):
    cells = cells_of(site, STUDY + "        on_treatment: {target: a, comparator: b, gap: 9, grace: 3}")
    assert arm(cells, "target") == (2, 8 + 15, 0)
    assert arm(cells, "comparator") == (2, 36 + 46, 1)
    short_gap = cells_of(site, STUDY + "        on_treatment: {target: a, comparator: b, gap: 8}")
    assert arm(short_gap, "comparator") == (2, 5 + 46, 0)


def test_a_negative_control_that_the_site_cannot_see_is_absent_and_named(site):
    spec = STUDY + "        negative_controls: [absent]"
    assert not any("absent" in key for key in cells_of(site, spec))
    assert any("'absent' is left out" in warning for warning in ask(site, spec).reply.warnings)
    assert ask(site, STUDY.replace("outcome: y", "outcome: absent")).reply.status == "cannot_answer"


@pytest.mark.parametrize("shares_models", [False, True])
def test_a_few_persons_leave_as_none_do_and_only_the_policy_lets_a_profile_out(site, tmp_path, shares_models):
    settings = shutil.copytree(site.audit.path.parent, tmp_path / "rounded") / "site.toml"
    text = settings.read_text().replace("public_data = true", "public_data = false")
    settings.write_text(text if shares_models else text.replace("share_models = true", "share_models = false"))
    rounded = Site(settings.parent)
    spec = STUDY + "        match: {all_common: true}\n    by: [sex]"
    few, none = cells_of(rounded, spec), cells_of(rounded, spec.replace("entry: either", "entry: either, pick: 9"))
    assert {cell.persons for cell in few.values() if cell.analysis != "diagnostics"} == {Bounds(0, 10)}
    assert any(cell.profile for cell in few.values()) == shares_models
    assert [cell for cell in few.values() if cell.analysis == "compare" and not cell.profile] == [
        cell for cell in none.values() if cell.analysis == "compare" and not cell.profile
    ]
