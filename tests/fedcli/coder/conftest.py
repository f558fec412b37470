"""Two real agents over one small vocabulary. North's counts are exact, and south's are rounded."""

import os

import pytest

from fedcli.toolbox import Toolbox
from site_agent.config import Policy
from tests.network import serving, write_sites
from tests.tiny_site import EXACT, make_site

CONCEPTS = """
1,Disorder of kidney,Condition,SNOMED,Disorder,S,100001
2,Nephritis,Condition,SNOMED,Disorder,S,100002
3,Acute nephritis,Condition,SNOMED,Disorder,S,100003
4,Acute nephritis in pregnancy,Condition,SNOMED,Disorder,S,100004
5,Lupus nephritis,Condition,SNOMED,Disorder,S,100005
6,Coronary artery spasm,Condition,SNOMED,Disorder,S,100006
7,Mitral stenosis,Condition,SNOMED,Disorder,S,100007
8,Oesophageal web,Condition,SNOMED,Disorder,S,100008
9,Zinc,Measurement,LOINC,Lab Test,S,5763-8
10,zinc,Drug,RxNorm,Ingredient,S,11416
11,Benign paroxysmal positional vertigo,Condition,SNOMED,Disorder,S,100011
12,Non-alcoholic fatty liver,Condition,SNOMED,Disorder,S,100012
13,Migraine without aura,Condition,SNOMED,Disorder,S,100013
14,Clotrimazole rash,Condition,SNOMED,Disorder,S,100014
15,Ulcer of lower limb,Condition,SNOMED,Disorder,S,100015
16,Heel ulcer,Condition,SNOMED,Disorder,S,100016
17,Toe ulcer,Condition,SNOMED,Disorder,S,100017
18,Continuous positive airway pressure procedure,Procedure,SNOMED,Procedure,S,100018
19,CPAP mask,Device,SNOMED,Physical Object,S,100019
20,Acute nephritic syndrome,Condition,ICD10CM,3-char,,N00.1
21,Chronic nephritic syndrome,Condition,ICD10CM,3-char,,N03.9
22,Nephrotic syndrome,Condition,ICD10CM,3-char,,N04
30,zedoxaban,Drug,RxNorm,Ingredient,S,1599538
31,zedoxaban 30 MG Oral Tablet [Zavaysa],Drug,RxNorm,Branded Drug,S,31
32,zedoxaban 30 MG Oral Tablet,Drug,RxNorm,Clinical Drug,S,32
33,zedoxaban 30 MG / zinc 1 MG Oral Tablet [Duoxa],Drug,RxNorm,Branded Drug,S,33
34,Factor Xa blockers,Drug,ATC,ATC 4th,C,B01AF
35,Empty class,Drug,ATC,ATC 4th,C,B01AX
36,zedoxaban tablets,Drug,NDC,11-digit NDC,,00002322730
2000000001,Nephritis of bed 4,Condition,Local,Disorder,S,bed
"""
ANCESTORS = """
ancestor_concept_id,descendant_concept_id,min_levels_of_separation
1,2,1
1,3,2
1,4,3
2,3,1
2,4,2
3,4,1
2,2000000001,1
15,16,1
15,17,1
30,31,1
30,32,1
30,33,1
34,30,1
34,31,2
34,32,2
"""
MAPS = [(20, 3, "Maps to"), (21, 2, "Maps to"), (36, 32, "Maps to")]
# The persons with each concept and source concept.
DIAGNOSES = {
    (2, 0): range(1, 21),
    (3, 20): range(11, 41),
    (4, 0): range(41, 44),
    (2000000001, 0): range(1, 13),
    (1, 0): range(31, 61),
    (5, 0): range(61, 73),
    (0, 21): range(73, 86),
    (6, 0): range(86, 101),
}
DRUGS = {31: range(1, 6), 32: range(6, 31), 33: range(31, 35)}


def _site(folder, policy):
    diagnoses = [f"{p},{c},{source},2015-06-01" for (c, source), persons in DIAGNOSES.items() for p in persons]
    header = "person_id,condition_concept_id,condition_source_concept_id,condition_start_date"
    make_site(
        folder,
        policy,
        person=[(p, 8532 if p % 2 else 8507, 1960, 1, 1) for p in range(1, 101)],
        observation_period=[(p, "2010-01-01", "2020-12-31") for p in range(1, 101)],
        condition_occurrence="\n".join([header, *diagnoses]),
        drug_exposure=[(p, p, c, "2016-01-01", "2016-01-30", 30) for c, persons in DRUGS.items() for p in persons],
        concept=CONCEPTS,
        concept_ancestor=ANCESTORS,
        concept_relationship=MAPS,
        concept_synonym="concept_id,concept_synonym_name\n6,Prinzmetal angina\n6,CAS - Coronary artery spasm",
    ).close()
    return (folder / "site").rename(folder / folder.name)


@pytest.fixture(scope="session")
def coded_sites(tmp_path_factory):
    folder = tmp_path_factory.mktemp("coded")
    with serving(_site(folder / "north", EXACT), _site(folder / "south", Policy())) as agents:
        path = write_sites(folder / "sites.toml", *agents)
        yield path, {name: token for agent in agents for name, token in agent.env.items()}


@pytest.fixture
def sites(coded_sites, tmp_path, monkeypatch):
    """With a data folder of the test's own."""
    path, tokens = coded_sites
    for name, value in (tokens | {"FED_HOME": tmp_path / "home", "FED_SITES": path, "COLUMNS": "100"}).items():
        monkeypatch.setenv(name, os.fspath(value))
    return path


@pytest.fixture
def toolbox(sites):
    with Toolbox(sites) as opened:
        yield opened


@pytest.fixture
def fed(sites, capsys, monkeypatch):
    """Runs the command line in this process: its exit code, stdout and stderr."""
    from fedcli.cli import app
    from specs.support import program

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            program.run(lambda: app(list(map(str, arguments))))
        return ended.value.code, *capsys.readouterr()

    return run
