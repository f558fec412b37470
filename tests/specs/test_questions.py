"""Specs written for public questions, and those of the reference, are valid and run at a site.

A question's spec must also give the numbers that the interpreter finds, on data made for it.
"""

import json
import math
import re
from contextlib import closing
from datetime import date
from pathlib import Path
from typing import get_args

import pytest
import yaml

from fedcli.toolbox import Toolbox
from site_agent.config import Access, Policy
from site_agent.creation import create_site
from site_agent.synth.generate import generate
from site_agent.synth.hospitals import HOSPITALS
from specs import resolve
from specs.language import model
from specs.language.load import dumps, loads, parse
from specs.language.omop import TABLES
from specs.language.readback import read_back
from specs.library.units import UNITS
from specs.support import limits
from tests.interpreter import comparison, data, tailored
from tests.interpreter.arms import Interpretation
from tests.network import write_sites
from tests.tiny_site import make_site

ROOT = Path(__file__).parents[2]
AS_OF = date(2025, 12, 31)
SETS = {path.stem: yaml.safe_load(path.read_bytes()) for path in sorted(ROOT.glob("tests/specs/questions/*.yaml"))}
SPECS = {key: entry["spec"] for entries in SETS.values() for key, entry in entries.items() if "spec" in entry}
REFERENCE = (ROOT / "docs/spec.md").read_text(encoding="utf-8")

# A condition, a drug, a procedure and a measurement that the demo records.
STAND_INS = [320128, 1308216, 4163951, 3023103]
NOT_IN_THE_DEMO = {"L3-057": "records no route", "L3-072": "records no value concept"}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("questions")
    generate(folder / "cdm", HOSPITALS["lakeside"], 600)
    policy, access = Policy(synthetic=True, seed=1), Access(allowance=math.inf)  # as in the demo
    create_site(folder / "lakeside", "lakeside", cdm=str(folder / "cdm"), policy=policy, access=access)
    with Toolbox(write_sites(folder / "sites.toml", folder / "lakeside"), as_of=AS_OF) as toolbox:
        yield toolbox


@pytest.mark.parametrize("name", SETS)
def test_every_fifth_question_is_answered_or_explained(name, shared):
    lines = (shared / "questions" / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    assert list(SETS[name]) == [json.loads(line)["id"] for line in lines[::5]]
    for entry in SETS[name].values():
        assert set(entry) in ({"spec"}, {"spec", "cannot"}, {"cannot"}, {"no_aggregate"})


@pytest.mark.parametrize("key", SPECS)
def test_a_spec_is_valid_and_reads_back(key):
    study = resolve(parse(SPECS[key]), AS_OF)
    reading = read_back(study)
    assert list(reading.analyses) == [analysis.name for analysis in study.analyses]
    assert len(reading.steps) > len(study.cohort.where)
    assert read_back(loads(dumps(study))) == reading


@pytest.mark.parametrize("key", SPECS)
def test_a_spec_runs_at_a_site(key, site):
    study = site.check(SPECS[key])
    (answer,) = site.run(study).answers
    if answer.status == "cannot_answer":
        # The demo lacks many of the concepts. With others beside them, the site has to run the study's SQL.
        wider = study.as_data()
        for concepts in wider["concepts"].values():
            concepts["include"] = [*concepts.get("include", []), *STAND_INS]
        (answer,) = site.run(wider).answers
    if key in NOT_IN_THE_DEMO:
        assert answer.status == "cannot_answer"
        assert NOT_IN_THE_DEMO[key] in answer.message
    else:
        assert answer.status == "ok", answer.message
        assert answer.cells


@pytest.mark.parametrize("key", SPECS)
def test_a_spec_gives_the_interpreters_numbers(key, tmp_path):
    study = resolve(parse(SPECS[key]), AS_OF)
    with tailored.vocabulary_of(study) as recorded:
        drawn = (tailored.population(study, recorded, seed, 40) for seed in range(50))
        persons = next(one for one in drawn if tells_something(study, one))
        with closing(make_site(tmp_path, **data.as_csv(persons, []))) as site:
            comparison.check_exact(site, study, persons, may_decline=False)


def tells_something(study, persons):
    """Some persons are members and some are not, and each analysis finds what it looks for in more than one."""
    found = Interpretation(study, persons)
    members = {person for person, *_ in found.rows}
    counted = {name[:2] for name, shares in found.cells.items() if len(shares) > 1}
    sought = {"count": "members", "top": "listed", "distribution": "values"}
    return (len(members) < len(persons) or not (study.cohort.sources or study.cohort.where)) and all(
        (analysis.name, sought.get(analysis.kind, "cases")) in counted for analysis in study.analyses
    )


def test_the_references_complete_examples_run(site):
    examples = re.findall(r"```yaml\n(version: .*?)```", REFERENCE, re.DOTALL)
    assert len(examples) >= 3
    for example in examples:
        assert site.run(loads(example)).exit_code == 0, example


def test_the_reference_mentions_every_key():
    schema = model.Study.model_json_schema()
    keys = {key for part in [schema, *schema["$defs"].values()] for key in part.get("properties", ())}
    takes = get_args(model.Summary.model_fields["take"].annotation)
    written = {word for span in re.findall(r"`([^`\n]+)`", REFERENCE) for word in re.findall(r"\w+", span)}
    assert {"stockpile", "not", "from"} <= keys
    assert {*keys, *takes, *TABLES} - written == set()


def test_the_reference_lists_the_units_limits_and_examples():
    expected = [
        *(f"`{unit.name}`" for unit in UNITS),
        *(f"| {value:,} |" for name, value in vars(limits).items() if name.startswith("MAX_")),
        *(f"`{path.stem}`" for path in ROOT.glob("specs/library/studies/*.yaml")),
    ]
    assert [text for text in expected if text not in REFERENCE] == []
