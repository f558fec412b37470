"""Balance at a site that rounds, from its records to the verdict."""

from contextlib import closing

import pytest

from fedcli.analyses.compare.diagnostics import judge
from site_agent.config import Policy
from specs.language.load import parse
from specs.language.readback.names import Names
from specs.language.resolution import resolve
from specs.protocol.cells import from_arrow
from tests.fedcli.pool.sites import pool, row, warned
from tests.tiny_site import TODAY, make_site

PERSONS = range(1, 4001)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Sex, age and drug are unrelated. A supply is about 208 days with drug 1, and 128 with drug 2."""
    tables = {
        "person": [(p, (8532, 8507)[p % 2], 1930 + p % 61, "", "") for p in PERSONS],
        "observation_period": [(p, "2019-01-01", "2021-12-31") for p in PERSONS],
        "drug_exposure": [(p, p, 1 + p // 2 % 2, "2020-01-01", "", 158 - 80 * (p // 2 % 2) + p % 101) for p in PERSONS],
        "condition_occurrence": [(p, p, 3, "2020-01-31") for p in PERSONS if p % 7 == 0],
        "concept": "1,A,Drug,RxNorm,I,S,a\n2,B,Drug,RxNorm,I,S,b\n3,Y,Condition,SNOMED,D,S,y",
    }
    with closing(make_site(tmp_path_factory.mktemp("covariates"), Policy(), **tables)) as opened:
        yield opened


def compared(site, without=None, **options):
    analysis = {"kind": "compare", "target": {"concept": 1}, "comparator": {"concept": 2}, "outcome": "y"}
    spec = {
        "version": 1,
        "concepts": {"y": {"include": [3]}},
        "events": {"drug": {"table": "drug"}, "y": {"table": "condition", "concepts": "y"}},
        "variables": {"supply": {"field": "supply"}},
        "cohort": {"entry": "drug"},
        "analyses": [analysis | {"days": [1, 100]} | options],
    }
    study = resolve(parse(spec), TODAY)
    cells = from_arrow(site.answer(study.as_data(), "tester", "study-1").release.arrow)
    result = pool(study, [cell for cell in cells if cell.quantity != without])
    return result, {check.name: check.verdict for check in judge(study.analyses[0], result.rows, Names(study), {})}


@pytest.mark.parametrize("without", [None, "capped"])
@pytest.mark.parametrize(("most", "expected"), [(100, "unknown"), (400, "failed")])
def test_values_cut_by_their_limits_do_not_look_balanced(site, without, most, expected):
    result, verdicts = compared(
        site, without, covariates=[{"name": "supply", "variable": "supply", "limits": [0, most]}]
    )
    assert verdicts["balance"] == expected
    mean = row(result, "mean", arm="target", stage="before", characteristic="supply").estimate
    assert mean == (None if most == 100 else pytest.approx(208, abs=1))
    assert warned(result, "'supply'", "Widen the `limits`") == (most == 100)


@pytest.mark.parametrize("match", [False, True])
@pytest.mark.parametrize("target", [{"sex": "female"}, {"age": {"ge": 60}}])
def test_what_defines_the_arms_is_neither_matched_nor_judged(site, target, match):
    result, verdicts = compared(site, target=target, comparator={"not": target}, match=match)
    assert verdicts["balance"] == "passed"
    assert row(result, "at_risk", arm="target").count_low > 1800
