"""A hub with a real agent whose copy of the spec model is older, and whose replies are newer."""

import shutil
from pathlib import Path

import pytest

import specs
from fedcli.network.fanout import Network
from fedcli.network.versions import explained
from specs.protocol.messages import Problem
from tests.commands import bounds, fed_json, row
from tests.network import DIABETES, METFORMIN, count_of, counted, local_site, serving, tiny_site, write_sites
from tests.tiny_site import study_of

HEAD = f"version: 1\nconcepts: {{ill: {{include: [{DIABETES}]}}, pill: {{include: [{METFORMIN}]}}}}\n"
STOCKPILED = """events: {use: {table: drug, concepts: pill, episodes: {gap: 30, stockpile: true}}}
cohort: {entry: use}
analyses: [{kind: count}]"""
SURVIVAL = """events: {ill: {table: condition, concepts: ill}}
cohort: {entry: {date: 2012-01-01}}
analyses: [{kind: count}, {kind: survival, outcome: ill, days: [1, 1825]}]"""

EDITS = [
    (
        "language/model/events.py",
        "    stockpile: bool = False\n",
        "    stockpile: __import__('typing').ClassVar[bool] = False\n",
    ),
    ("protocol/tools.py", "    precision: ", "    precision: __import__('typing').ClassVar[None] = None\n    unread: "),
    ("protocol/messages.py", 'PRESENT = "data_end"', 'PRESENT = "other"'),
    ("language/model/events.py", "    within: ", "    within: __import__('typing').ClassVar[int] = 1\n    unread: "),
    ("language/model/study.py", "    as_of: ", "    as_of: __import__('typing').ClassVar[None] = None\n    unread: "),
    ("support/registry.py", '("base", "common")', '("base", "common", "survival")'),
    ("protocol/tools.py", "    content: list", "    data['weather'] = 'fine'\n    content: list"),
    (
        "protocol/tools.py",
        "    content: list",
        "    data |= {'status': 'paused'} if 'odd' in data.values() else {}\n    content: list",
    ),
]


@pytest.fixture(scope="module")
def agents(tmp_path_factory):
    folder = tmp_path_factory.mktemp("versions")
    copy = shutil.copytree(Path(specs.__file__).parent, folder / "other" / "specs")
    for file, old, new in EDITS:
        text = (copy / file).read_text()
        assert old in text
        (copy / file).write_text(text.replace(old, new))
    with serving(tiny_site(folder / "new", 30)) as (new,), pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(copy.parent))
        with serving(tiny_site(folder / "old", 12)) as (old,):
            patch.undo()
            for name, token in (new.env | old.env).items():
                patch.setenv(name, token)
            yield new, old


@pytest.mark.parametrize(
    ("spec", "feature", "persons"),
    [
        (STOCKPILED, "a feature that is in use (the spec, at events.use.episodes.stockpile: unknown key", 30),
        (SURVIVAL, "the analysis `survival`", 100),
    ],
    ids=["key", "kind"],
)
def test_the_missing_feature_is_named_and_the_other_site_answers(agents, tmp_path, spec, feature, persons):
    (tmp_path / "spec.yaml").write_text(HEAD + spec)
    result = fed_json("run", tmp_path / "spec.yaml", "--sites", write_sites(tmp_path / "sites.toml", *agents), exits=3)
    new, old = result["sites"]
    assert (new["status"], old["status"]) == ("ok", "refused")
    assert old["message"].startswith(f"It lacks {feature}")
    assert "upgrade site-agent" in old["message"]
    assert bounds(row(result, "persons")) == (persons, persons)


def test_a_site_that_lacks_data_end_is_asked_in_its_own_words(agents):
    spec = """events: {ill: {table: condition, concepts: ill, where: {date: {le: data_end}}}}
cohort: {entry: {date: data_end, within: 90}, where: {has: ill, days: [null, 0]}}
analyses: [{kind: count}]"""
    with Network([agent.site for agent in agents]) as network:
        new, old = network.submit(study_of(HEAD + spec), "present")
    assert (counted(new.cells), counted(old.cells)) == ((30, 30), (12, 12))
    assert str(old.description.data_end) == "2020-12-31"
    assert [cell.persons.low for cell in old.cells if cell.quantity == "remaining"] == [100, 12]


def test_a_study_without_the_feature_is_answered_despite_unknown_keys(agents):
    with Network([agent.site for agent in agents]) as network:
        assert [counted(answer.cells) for answer in network.submit(count_of(), "plain")] == [(30, 30), (12, 12)]


def test_an_unknown_status_is_named_and_costs_only_its_site(agents):
    with Network([agent.site for agent in agents]) as network:
        new, old = network.submit(count_of(), "odd")
    assert (new.status, old.status) == ("ok", "failed")
    assert "'paused'" in old.message


def test_a_site_that_knows_no_precision_answers_beside_a_noisy_one(agents, tmp_path):
    noisy = local_site(tiny_site(tmp_path / "noisy", 60, public=False, trusted=False))
    with Network([noisy, agents[1].site]) as network:
        new, old = network.submit(count_of(), "mixed")
        assert (new.protection, old.protection, counted(old.cells)) == ("noise", "none", (12, 12))
        # Version 0.1.0 states no precision.
        (held,) = network.submit(count_of(), "unstated", only=["noisy"], precision=None)
        assert held.status == "held" and "cannot read noise" in held.message
        assert network.submit(count_of(), "unstated", only=["noisy"], precision="precise") == [held]


def test_an_older_sites_guess_at_a_key_that_it_lacks_is_not_passed_on():
    problem = Problem(code="invalid_spec", message="unknown key 'weight' here (did you mean 'exit'?).", suggestion="")
    assert "(unknown key 'weight' here)" in explained(problem)
