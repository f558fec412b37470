"""What the steward reads before deciding."""

from contextlib import closing

import pytest

from site_agent.config import Access, Policy
from site_agent.privacy.allowance import Allowances
from site_agent.steward.rare import rare_parts
from site_agent.steward.review import Review
from tests.commands import command
from tests.network import count_of
from tests.steward import configure
from tests.tiny_site import make_site, study_of

SETS = """
    concepts: {c: {include: [1]}, r: {include: [2]}}
    events:
      ill: {table: condition, concepts: c}
      rare: {table: condition, concepts: r}
      known: {of: ill, where: {any: [{name: that day, date: {eq: 2015-06-02}}, {name: men, sex: male}]}}
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Of 60 persons, 1 to 20 are men, and 60 was born in 1920. Person 1 fell ill a day after 2 to 60.

    Persons 1 to 10 have a rare disease too, each in two records. Person 99 has it, and is not in `person`.
    """
    everyone = range(1, 61)
    ill = [(p, p, 1, "2015-06-02" if p == 1 else "2015-06-01") for p in everyone]
    rare = [(100 * n + p, p, 2, f"201{n}-01-01") for p in [*range(1, 11), 99] for n in (2, 3)]
    tables = {
        "person": [(p, 8507 if p <= 20 else 8532, 1920 if p == 60 else 1960, 1, 1) for p in everyone],
        "observation_period": [(p, "2010-01-01", "2020-12-31") for p in everyone],
        "condition_occurrence": ill + rare,
        "concept": [(n, "disease", "Condition", "SNOMED", "Disorder", "S", n) for n in (1, 2)],
    }
    with closing(make_site(tmp_path_factory.mktemp("rare"), Policy(), access=Access(), **tables)) as site:
        yield site


def found(site, text, *limits):
    rare = rare_parts(site.plan(study_of(SETS + text), Access()), *(limits or (11,)))
    return *(
        [": ".join(line.split(": ")[:2]) for line in lines] for lines in (rare.met_by_few, rare.failed_by_few)
    ), rare.unchecked


def test_rare_parts_are_found_wherever_they_are_nested(site):
    study = """
    cohort: {entry: known, where: {any: [{name: anyone, age: {ge: 0}}, {name: women, sex: female}]}}
    by: [{name: g, groups: {a: {name: lacks, not: {name: has, has: rare}}, b: {name: adult, age: {ge: 18}}}}]
    analyses:
      - kind: baseline
        characteristics: [{name: x, where: {any: [{name: all, sex: male}, {name: one, date: {gt: 2015-06-01}}]}}]
    """
    met, failed, unchecked = found(site, study)
    assert met == [
        "The set “rare”",
        "In the set “known”: that day",
        "In the cohort: women",
        "In the groups “g”: lacks",
        "In the groups “g”: has",
        "The group “b” of “g”",
        "The group “other” of “g”",
        "In “baseline”: female",
        "In “baseline”: one",
    ]
    assert (failed, unchecked) == ([], 0)


def test_a_trials_criteria_are_judged_on_the_screening_day(site):
    study = """
    cohort:
      entry: everyone
      where:
        - {name: is ill, has: ill, days: [null, 0]}
        - {name: young, age: {lt: 90}}
        - {name: excluded, not: {name: rare, has: rare, days: [null, 0]}}
    analyses: [{kind: feasibility, date: 2015-12-31, seen_by: ill}]
    """
    assert found(site, study) == (["The set “rare”", "In the cohort: rare"], ["In the cohort: young"], 0)


def test_ten_are_few_unless_the_site_says_otherwise(site):
    study = "    cohort: {entry: rare}\n    analyses: [{kind: count}]"
    assert (found(site, study)[0], found(site, study, 10)[0]) == (["The set “rare”", "The cohort"], [])


def test_what_there_was_no_time_for_is_said(site):
    lines = ", ".join(f"{{age: {{ge: {n / 10}}}}}" for n in range(60))
    assert found(site, f"    cohort: {{entry: ill, where: [{lines}]}}\n    analyses: [{{kind: count}}]", 11, 0)[2] > 25


def test_a_study_without_noise_says_why_it_waits_and_what_is_rare(west, send):
    asked = study_of("events: {x: {table: condition}}\ncohort: {entry: x, where: {sex: male}}\nanalyses: {kind: count}")
    before = send(asked, "men", precision="precise")
    shown = command("site-agent", "review", west, "--show", 1).stdout
    assert "It asks for counts without noise." in shown and "without noise: counts are hidden under 11" in shown
    assert "could single someone out\n  The cohort\n  In the cohort: male\n" in shown
    assert send(asked, "men", precision="precise") == before


def test_a_noisy_study_under_review_shows_its_tables_cost_and_draws(west, send):
    configure(west, access={"review": "before_run_and_release"})
    send(count_of().replace(by=("sex",)), "noisy", precision="noisy")
    shown = command("site-agent", "review", west, "--show", 1).stdout
    assert 'review = "before_run_and_release"' in shown and "count, members, by sex: 3 numbers, noise 5" in shown
    assert "It would take at most 0.0" in shown and "At least 11 persons meet each" in shown
    assert not Allowances(west).accounts()
    Review(west).approve(1, "sam")
    send(count_of().replace(by=("sex",)), "noisy", precision="noisy")
    shown = command("site-agent", "review", west, "--show", 2).stdout
    assert "draws would leave, with noise" in shown and f"cost {Allowances(west).account('(local)').spent:.3g}" in shown


@pytest.mark.parametrize(
    ("analysis", "words"),
    [
        ("regression, model: cox, terms: [age]", "unrounded coefficients with their covariance, for: age."),
        ("self_controlled, exposure: y", "its unrounded rate ratio"),
        ("compare, target: {age: {lt: 50}}, comparator: {age: {ge: 50}}, weight: overlap", "rounded sums of weights"),
    ],
)
def test_the_steward_reads_of_what_leaves_only_with_enough_persons(west, send, analysis, words):
    sets = "events: {x: {table: condition}, y: {table: drug}}\ncohort: {entry: everyone}\n"
    send(study_of(sets + f"analyses: {{kind: {analysis}, outcome: x, days: [1, 28]}}"), "model", precision="precise")
    shown = command("site-agent", "review", west, "--show", 1).stdout
    assert words in " ".join(shown.split()), shown
