"""The catalogue as a requester reads it and a steward renews it, and the sparse tables that follow from it."""

import json
from contextlib import closing

import pytest

from fedcli.toolbox import Toolbox
from site_agent.catalogue.stored import CATALOGUE_FILE
from site_agent.catalogue.tool import read_catalogue
from site_agent.config import Access, Policy
from site_agent.operation.doctor import examine
from site_agent.steward.audit import read_lines
from specs.protocol.tools import ReadCatalogue
from tests.commands import command
from tests.network import SITE_AGENT
from tests.tiny_site import EXACT, make_site, study_of

CONCEPTS = """
    1,Infection,Condition,SNOMED,Disorder,S,a
    2,HIV,Condition,SNOMED,Disorder,S,b
    3,Rare infection,Condition,SNOMED,Disorder,S,c
    4,Gout,Condition,SNOMED,Disorder,S,d
    12,HIV disease,Condition,ICD10CM,Code,,B20
    13,Other code,Condition,ICD10CM,Code,,B99
    2000000001,Infection of bed 4,Condition,Local,Disorder,S,bed
"""
# The persons with each concept and source concept.
DIAGNOSES = {(1, 0): 1234, (2, 12): 40, (2, 13): 20, (3, 0): 10, (4, 0): 95, (2000000001, 0): 30}
INFECTION = ReadCatalogue(concepts={"include": [1]}, tables=["condition"], beside=[4])


def clinic(folder, policy, diagnoses=DIAGNOSES, size=2000):
    rows = [f"{p},{c},{source},2015-06-01" for (c, source), n in diagnoses.items() for p in range(1, n + 1)]
    header = "person_id,condition_concept_id,condition_source_concept_id,condition_start_date"
    return make_site(
        folder,
        policy,
        access=Access(),
        person=[(p, 8532 if p % 2 else 8507, 1960, 1, 1) for p in range(1, size + 1)],
        observation_period=[(p, "2010-01-01", "2019-12-31") for p in range(1, size + 1)],
        condition_occurrence="\n".join([header, *rows, *["1,3,0,2016-01-01"] * 50]),
        concept=CONCEPTS,
        concept_ancestor=[(1, 2), (1, 3), (1, 2000000001)],
        concept_relationship=[(12, 2, "Maps to")],
    )


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with closing(clinic(tmp_path_factory.mktemp("catalogue"), Policy())) as site:
        yield site


def read(site, **access):
    return read_catalogue(site.store, Policy(), Access(**access), INFECTION)


def test_counts_are_of_persons_and_rounded_and_rare_or_local_codes_are_left_out(site):
    codes = read(site)
    assert (codes.concepts.persons, codes.concepts.unlisted) == ({1: (1200, 1300), 2: (36, 40)}, 10)
    assert (codes.sources.persons, codes.missed.persons) == ({12: (36, 40), 13: (16, 20)}, {4: (91, 95)})
    assert (codes.persons, codes.warnings) == ((1200, 1300), [])
    assert "bed" not in codes.model_dump_json()


def test_a_requester_sees_only_their_tables_and_no_excluded_concept_under_any_code(site):
    assert read(site, tables=["drug"]).error.code == "not_allowed"
    codes = read(site, excluded_concepts=[2])
    assert (list(codes.concepts.persons), codes.sources.persons, codes.concepts.unlisted) == ([1], {}, None)
    assert "keeps some of these concepts from you" in codes.warnings[-1]


def test_only_the_steward_renews_it_and_todays_policy_binds_an_older_one(tmp_path, monkeypatch):
    clinic(tmp_path, EXACT, {(1, 0): 30, (3, 0): 10}, size=40).close()
    folder, sites = tmp_path / "site", tmp_path / "sites.toml"
    sites.write_text(f"[sites.clinic]\ncommand = {json.dumps([*SITE_AGENT, 'serve', str(folder), '--stdio'])}")

    def counts():
        with Toolbox(sites) as toolbox:
            found = toolbox.code_counts(INFECTION.concepts, ["condition"])
        return {code.id: (one.low, one.high) for code in found.tree for one in code.persons.values()}, found.answers[0]

    assert counts()[0] == {1: (30, 30), 3: (10, 10)}
    *_, (_, _, line) = read_lines(folder)
    assert (line["event"], line["reply"]["concepts"]["persons"]["1"]) == ("catalogue", [30, 30])
    (folder / "site.toml").write_text((folder / "site.toml").read_text().replace("data = true", "data = false"))
    with (tmp_path / "cdm" / "condition_occurrence.csv").open("a") as more:
        more.write("31,1,0,2017-01-01\n11,3,0,2017-01-01\n")
    assert "The catalogue is that of" in command("site-agent", "refresh", folder).stderr
    assert counts()[0] == {1: (26, 30)}

    (folder / CATALOGUE_FILE).unlink()  # as at a site of version 0.1.0
    assert [one.level for one in examine(folder, quick=True) if one.subject == "catalogue"] == ["warning"]
    assert "has no catalogue" in command("site-agent", "catalogue", folder).stdout
    assert (counts()[1].status, "catalogue DIR --renew" in counts()[1].message) == ("cannot_answer", True)
    assert "lists 2 concept(s)" in command("site-agent", "catalogue", folder, "--renew", "--by", "ann").stdout
    assert counts()[0] == {1: (31, 35), 3: (11, 15)}
    assert [line["by"] for _, _, line in read_lines(folder) if line["event"] == "catalogue_renewed"] == ["ann"]
    assert not any(line["event"] in ("accepted", "released") for _, _, line in read_lines(folder))

    monkeypatch.setattr("site_agent.study.CATALOGUE", "another feature")  # as an agent of version 0.1.0
    assert "which has no catalogue. Ask its staff to upgrade." in counts()[1].message


SETS = """
    concepts: {common: {include: {id: 1, descendants: false}}, gout: {include: 4}, rare: {include: 3}}
    events:
      common: {table: condition, concepts: common}
      gout: {table: condition, concepts: gout}
      rare: {table: condition, concepts: rare}
"""
RISK = "analyses: [{kind: risk, outcome: gout, days: [1, 365]}]"


@pytest.mark.parametrize(
    ("cohort", "rest", "told"),
    [
        ("entry: common", f"by: [sex]\n    {RISK}", []),
        (
            "entry: common",
            f"by: [year]\n    {RISK}",
            ["`risk` by year has at most 95 cases over 10 strata, with noise of ± 10 in each: use fewer strata, or"],
        ),
        ("entry: common", "by: [year]\n    analyses: [{kind: count}]", []),
        ("entry: common, where: {has: gout}", "by: [year]\n    analyses: [{kind: count}]", ["at most 95 persons over"]),
        ("entry: common, where: {not: {has: gout}}", "by: [year]\n    analyses: [{kind: count}]", []),
        ("entry: rare", "analyses: [{kind: count}]", ["The cohort has at most 10 persons"]),
    ],
)
def test_a_sparse_table_is_named_before_anything_is_spent(site, cohort, rest, told):
    reply = site.check(study_of(f"{SETS}    cohort: {{{cohort}}}\n    {rest}").as_data(), "tester", "noisy")
    assert len(reply.cost.sparse) == len(told) and all(map(str.__contains__, reply.cost.sparse, told))
    assert reply.site.standing.left == 1
