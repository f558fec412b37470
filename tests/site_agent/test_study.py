"""What a site says and records about a study, on a few rows that can be checked by eye."""

import base64
import hashlib
import json
from itertools import product

import pytest

from site_agent.config import Policy
from specs.protocol.counts import Bounds
from tests.tiny_site import ask, cells_of, make_site, study_of

CONCEPTS = """
    1,Disease A,Condition,SNOMED,Disorder,S,a
    2,Child of A,Condition,SNOMED,Disorder,S,a2
    3,Finding,Measurement,SNOMED,Finding,S,f
    4,Drug,Drug,RxNorm,Ingredient,S,d
"""
GROUPS = {str(age): {"age": {"eq": age}} for age in range(20)}
COUNT = """
    concepts: {{wanted: {{include: {ids}}}}}
    events: {{records: {{table: {table}, concepts: wanted}}}}
    cohort: {{entry: records, where: {where}}}
    analyses: [{{kind: count}}]
"""


def count_spec(ids=(1,), table="condition", where="[]"):
    return COUNT.format(ids=list(ids), table=table, where=where)


def hundred(folder, policy, sexes=(60, 37, 3)):
    sex = [8532] * sexes[0] + [8507] * sexes[1] + [0] * sexes[2]
    ids = range(7_000_001, 7_000_101)
    return make_site(
        folder,
        policy,
        person=[(p, s, 1960, "", "") for p, s in zip(ids, sex, strict=True)],
        observation_period=[(p, "2010-01-01", "2019-12-31") for p in ids],
        condition_occurrence=[(p, p, 1, "2015-01-01") for p in ids],
        measurement=[(1, ids[0], 3, "2015-01-01", 5, 0)],
        concept=CONCEPTS,
    )


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return hundred(tmp_path_factory.mktemp("hundred"), Policy())


def test_a_hidden_stratum_does_not_follow_from_the_totals(site):
    cells = cells_of(site, count_spec() + "    by: [sex]")
    total, women, men, others = (
        cells["count", "members", *key].persons for key in ([], ["female"], ["male"], ["unknown"])
    )
    assert others == Bounds(0, 10)
    spans = (range(int(one.low), int(one.high) + 1) for one in (total, women, men))
    assert {t - w - m for t, w, m in product(*spans) if t >= w + m} == set(range(9))
    assert {cell.persons for key, cell in cells.items() if key[0] == "attrition"} == {total}


def test_a_missing_outcome_and_a_period_outside_the_data_are_never_0(site):
    risk = count_spec().replace("kind: count", "kind: risk, outcome: death, days: [1, 30]")
    assert ask(site, risk).reply.status == "cannot_answer"
    assert "2010 to 2019" in ask(site, count_spec() + "    period: {from: 2021-01-01}").reply.error.message
    years = cells_of(site, count_spec() + "    period: {from: 2018-01-01, to: 2030-01-01}\n    by: [year]")
    assert [key[2] for key in years if key[0] == "count" and key[2:]] == ["2018", "2019"]


def test_a_site_with_headers_and_no_rows_cannot_answer(tmp_path):
    empty = make_site(tmp_path, person=[], observation_period=[], condition_occurrence=[], concept=CONCEPTS)
    reply = ask(empty, count_spec()).reply
    assert (reply.status, reply.error.message) == ("cannot_answer", "The person table is missing or empty.")


@pytest.mark.parametrize("observed", [1, 10])
def test_a_site_with_few_observed_persons_answers_as_one_with_none(tmp_path, observed):
    backwards = [(p, "2019-12-31", "2010-01-01") for p in range(11, 31)]  # so that the table is in use

    def replies(folder, ids):
        few = make_site(
            folder,
            Policy(),
            person=[(p, 8532, 1960, "", "") for p in range(1, 31)],
            observation_period=[(p, "2010-01-01", "2019-12-31") for p in ids] + backwards,
            condition_occurrence=[(p, p, 1, "2015-01-01") for p in range(1, 21)],
            concept=CONCEPTS,
        )
        assert cells_of(few, count_spec())["count", "members"].persons == Bounds(0, 10)
        return [ask(few, count_spec() + more) for more in ("", "    by: [year]", "    period: {from: 2021-01-01}")]

    some = replies(tmp_path / "some", range(1, observed + 1))
    assert [answer.reply.status for answer in some] == ["ok"] * 3
    assert some == replies(tmp_path / "none", [99])


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"sql": "SELECT * FROM person"}, "invalid_spec"),
        ({"period": {"from": "today-1y"}}, "unresolved_spec"),
        ({"version": 2}, "invalid_spec"),
        ({"by": [{"age": list(range(1, 21))}, "month", "sex", {"name": "g", "groups": GROUPS}]}, "too_large"),
    ],
)
def test_a_site_checks_the_spec_itself(site, change, code):
    answer = site.answer(study_of(count_spec()).as_data() | change, "tester", "1")
    assert (answer.reply.status, answer.reply.error.code, answer.release) == ("refused", code, None)


def test_names_and_codes_stay_text(site):
    name = "x'); DROP TABLE person; --"
    spec = count_spec().replace("wanted", json.dumps(name)).replace("records", json.dumps(name + '"'))
    assert cells_of(site, spec)["count", "members"].persons == Bounds(96, 100)


def test_an_engines_words_stay_at_the_site(site, monkeypatch, caplog):
    def fail(query):
        raise RuntimeError("Could not convert 'Jane Roe 7000001'")

    monkeypatch.setattr(site.warehouse, "fetch", fail)
    answer = ask(site, count_spec())
    assert (answer.reply.status, answer.release) == ("failed", None)
    assert "Jane" in caplog.text
    assert "Jane" not in answer.reply.model_dump_json() + site.audit.path.read_text()


def test_the_audit_log_holds_what_left_in_a_chain(site):
    first, second = ask(site, count_spec()), ask(site, count_spec([999]))
    *_, before, last = site.audit.path.read_bytes().splitlines()
    assert base64.b64decode(json.loads(before)["released"]) == first.release.arrow
    assert json.loads(last)["reply"]["status"] == second.reply.status == "cannot_answer"
    assert json.loads(last)["previous"] == hashlib.sha256(before).hexdigest()


def test_nothing_leaves_without_its_audit_line(site, monkeypatch, tmp_path):
    monkeypatch.setattr(site.audit, "path", tmp_path)
    answer = ask(site, count_spec())
    assert (answer.reply.status, answer.release) == ("failed", None)
