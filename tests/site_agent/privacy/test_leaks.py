"""Generated specs at a rounded site that shares no models: what is sent or logged holds nothing of the data."""

import base64
import dataclasses
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from site_agent.config import Policy
from site_agent.privacy import gate
from site_agent.warehouse.sql import sql
from specs.protocol.cells import from_arrow
from tests.interpreter import data, strategies
from tests.interpreter.examples import examples, resolved
from tests.tiny_site import make_site

FIRST_ID = 7_351_902_000  # so that no other number looks like a person's id
_RELEASE = gate.release


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    persons, orphans = data.population(5, 80)
    for n, person in enumerate([*persons, *orphans]):
        object.__setattr__(person, "id", FIRST_ID + n)
        for death in person.tables["death"]:
            death["id"] = person.id
    opened = make_site(tmp_path_factory.mktemp("leaks"), Policy(), **data.as_csv(persons, orphans))
    yield opened
    opened.close()


def asked(site, study):
    """The answer, and its audit line without the time and the hashes."""
    answer = site.answer(study.as_data(), "tester", "study-1")
    line = json.loads(site.audit.path.read_bytes().splitlines()[-1])
    return answer, {key: value for key, value in line.items() if key not in ("time", "previous", "sha256")}


def with_other_counts(found, policy):
    """Each exact count gives way to the other end of its interval, and each sum keeps its mean."""

    def other(n):
        low = 0 if n < 11 else n - (n - 11) % 5
        return low if n > low else low + (10 if n < 11 else 4)

    def changed(one):
        if isinstance(one, gate.Ranking):
            return dataclasses.replace(one, persons={label: other(n) for label, n in one.persons.items()})
        total = one.sum and dataclasses.replace(one.sum, total=one.sum.total / (one.persons or 1) * other(one.persons))
        return dataclasses.replace(one, persons=other(one.persons), sum=total)

    return _RELEASE(map(changed, found), policy)


@examples(15)
@given(spec=strategies.specs())
def test_no_reply_or_audit_line_holds_an_exact_count_or_a_person_id(site, spec):
    answer, line = asked(site, study := resolved(spec))
    cells = from_arrow(answer.release.arrow) if answer.release else []
    assert answer.reply.status in ("ok", "cannot_answer")
    assert base64.b64decode(line.get("released", "")) == (answer.release.arrow if answer.release else b"")
    assert not re.search(str(FIRST_ID)[:-3], f"{answer.reply.model_dump_json()} {line} {cells}")
    for cell in cells:
        low, high = cell.persons.low, cell.persons.high
        assert (high % 5, cell.profile) == (0, None) and ((low == 0 and high >= 10) or (low > 10 and high == low + 4))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(gate, "release", with_other_counts)
        assert asked(site, study) == (answer, line)


@examples(10)
@given(spec=strategies.specs(), survived=st.integers(0, 3))
def test_no_reply_or_audit_line_holds_an_engines_words(site, spec, survived):
    """The engine fails on a person's row, at the study's first query or a later one."""
    site.describe()
    fetch, queries = site.warehouse.fetch, iter(range(10**6))
    failing = sql("SELECT CAST('patient ' || MIN(person_id) AS INTEGER) FROM people")
    with pytest.raises(Exception, match=f"patient {FIRST_ID}"):
        fetch(failing)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(site.warehouse, "fetch", lambda query: fetch(failing if next(queries) == survived else query))
        answer, line = asked(site, resolved(spec))
    assert (answer.reply.status == "failed") == (next(queries) > survived)
    assert not re.search(f"patient |Conversion|{str(FIRST_ID)[:-3]}", f"{answer.reply.model_dump_json()} {line}")


@pytest.fixture(scope="module")
def small_sites(tmp_path_factory):
    """The same tables, in which 10 persons are observed, or one, or none."""
    persons, orphans = data.population(5, 80)
    orphans[0].tables["observation_period"][:] = next(filter(None, (p.tables["observation_period"] for p in persons)))
    observed, opened = [person for person in persons if person.tables["observation_period"]], []
    for kept in (10, 1, 0):
        for person in observed[kept:]:
            person.tables["observation_period"].clear()
        opened.append(make_site(tmp_path_factory.mktemp("small"), Policy(), **data.as_csv(persons, orphans)))
    yield opened
    for one in opened:
        one.close()


@examples(8)
@given(spec=strategies.specs())
def test_what_leaves_about_1_to_10_persons_is_what_leaves_about_nobody(small_sites, spec):
    ten, one, nobody = (asked(site, resolved(spec)) for site in small_sites)
    assert ten == one == nobody
    assert ten[0].reply.status in ("ok", "cannot_answer")
