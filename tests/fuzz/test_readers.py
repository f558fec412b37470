"""Damaged input gives a result that can be used, or a message with a next step. It never crashes or hangs."""

import datetime
import json
from importlib.resources import files
from random import Random

import pytest

from fedcli.atlas.files import import_file
from fedcli.grammar.lexicon import phrases
from fedcli.grammar.question import plan
from fedcli.lints import lint
from fedcli.network.sites import load_sites
from fedcli.partners.file import read_estimates
from fedcli.partners.pooling import pool_partners
from fedcli.trials.criteria_file import criteria_in
from fedcli.trials.trial import by_grammar, with_feasibility
from specs import resolve
from specs.errors import InvalidInput, NotUnderstood
from specs.language.load import dumps, load, loads, parse
from specs.language.readback import read_back
from specs.support.files import read_text
from specs.support.yaml_text import read_yaml
from tests.commands import CASES
from tests.fedcli.atlas.definitions import COHORTS
from tests.fedcli.atlas.test_import import CSV, ITEMS
from tests.fedcli.grammar import test_comparisons, test_eligibility, test_follow_ups, test_wordings
from tests.fedcli.network.test_sites import EXAMPLE
from tests.fedcli.partners.test_partners import BCG
from tests.fedcli.trials import test_criteria_list
from tests.fuzz.damage import changed, places, reworded, typed

AS_OF = datetime.date(2024, 3, 31)
SPECS = [
    path.read_text(encoding="utf-8")
    for path in sorted([*CASES.glob("*.yaml"), *(files("specs.library") / "studies").iterdir()])
]
STUDIES = [read_yaml(text, "an example")[0] for text in SPECS]
EXPORTS = json.loads(json.dumps([*COHORTS.values(), {"items": ITEMS}]))
STUDY_PARTS, EXPORT_PARTS = list(places(STUDIES)), list(places([one | {"ConceptSets": []} for one in EXPORTS]))
QUESTIONS = [
    *test_wordings.QUESTIONS,
    *test_comparisons.WORDINGS,
    *("; ".join(turns) for turns, _ in test_follow_ups.CONVERSATIONS),
]
LINES = [*test_eligibility.MET_BY, *test_eligibility.EXCLUDED]
ODD_WORDS = "gout aspirin hba1c death 2022 65 0 7.5 9999 2020-02-30 icd-10 e11 ² ٣ \" ' - ( ) ; é"
PHRASES = [*phrases(criteria=True), *ODD_WORDS.split() * 30]
ESTIMATES = [BCG.read_text(encoding="utf-8"), "Study;HR;Lower;Upper\nx;2,5;1;4\ny;0,5;0,25;1\nz;1;0,5;2\n"]


def nothing(text, domains):
    return []


def use(study):
    assert loads(dumps(study)).as_data() == study.as_data()
    resolved = resolve(study, AS_OF)
    lint(resolved)
    assert read_back(resolved).text().encode()
    assert parse(resolved.as_data()).as_data() == resolved.as_data()


def a_question(random):
    question = random.choice(QUESTIONS)
    return typed(random, question) if random.random() < 0.2 else reworded(random, question, PHRASES, QUESTIONS)


def a_criteria_list(random):
    if random.random() < 0.4:
        return typed(random, random.choice(list(test_criteria_list.LAYOUTS.values())))
    heading = random.choice(["Inclusion:", "Exclusion:"])
    return f"{heading}\n- {reworded(random, random.choice(LINES), PHRASES, LINES)}"


def a_spec(random):
    if random.random() < 0.3:
        return typed(random, random.choice(SPECS))
    return json.dumps(changed(random, random.choice(STUDIES), STUDY_PARTS))


def an_export(random):
    export = random.choice(EXPORTS)
    if random.random() < 0.2:
        return typed(random, random.choice([CSV, json.dumps(export)]))
    # The concept sets are most of a cohort's file, and would take most of the damage.
    spared = {key: export[key] for key in export if key == "ConceptSets" and random.random() < 0.8}
    return json.dumps(spared | changed(random, {key: export[key] for key in export if key not in spared}, EXPORT_PARTS))


def question(path):
    use(plan(read_text(path), nothing, AS_OF).study)


def criteria(path):
    spec, _ = by_grammar(criteria_in(path), nothing, AS_OF)
    use(parse(with_feasibility(spec, {}, None, nothing)[0]))


READERS = {
    "question": (a_question, question),
    "criteria": (a_criteria_list, criteria),
    "spec": (a_spec, lambda path: use(load(path))),
    "atlas": (an_export, lambda path: use(import_file(path))),
    "sites": (
        lambda random: typed(random, EXAMPLE.read_text().partition("[sites")[2].join(["[sites", ""])),
        load_sites,
    ),
    "estimates": (
        lambda random: typed(random, random.choice(ESTIMATES)),
        lambda path: pool_partners(read_estimates(path)),
    ),
}


def outcome(reader, text, path):
    path.write_text(text, encoding="utf-8")
    try:
        READERS[reader][1](path)
    except (InvalidInput, NotUnderstood) as error:
        assert error.message and error.suggestion and str(error).encode(), text
        return "refused"
    return "read"


@pytest.mark.parametrize("reader", READERS)
def test_damaged_input_is_read_or_refused(reader, tmp_path):
    random, (damaged, _) = Random(1), READERS[reader]
    found = [outcome(reader, damaged(random), tmp_path / "input") for _ in range(300)]
    assert min(found.count("read"), found.count("refused")) > 10
