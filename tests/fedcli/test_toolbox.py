"""The Python interface and the whole report, over the demo's real site agents."""

import re

import pytest

import fedcli
from fedcli.toolbox import Toolbox
from specs.errors import InvalidInput
from tests.fedcli.report.results import line_of, shown

STUDY = {
    "version": 1,
    "concepts": {"hba1c": {"include": [3004410]}},
    "events": {"test": {"table": "measurement", "concepts": "hba1c"}, "diagnosis": {"table": "condition"}},
    "variables": {"result": {"take": "first", "of": "test", "days": [0, 0], "unit": "%"}},
    "cohort": {"entry": "test"},
    "by": ["sex"],
    "analyses": [
        {"kind": "survival", "outcome": "death", "days": [1, 1825], "at": [730, 1095, 1825]},
        {"kind": "distribution", "variable": "result"},
        {"kind": "top", "of": "diagnosis", "limit": 3},
        {"kind": "baseline"},
    ],
}


@pytest.fixture(scope="module")
def toolbox(demo):
    with Toolbox(demo=True) as toolbox:
        yield toolbox


def test_a_question_and_its_spec_give_the_same_rows(toolbox):
    asked = fedcli.ask("How many women have hypertension?", demo=True)
    *sites, pooled = [row for row in asked.rows.to_pylist() if row["analysis"] == "count"]
    assert (asked.exit_code, len(sites), pooled["pooling"]) == (0, 3, "common")
    assert pooled["count"] == pytest.approx(sum(site["count"] for site in sites))
    assert pooled["count_sd"] ** 2 == pytest.approx(sum(site["count_sd"] ** 2 for site in sites))
    assert any("synthetic" in warning for warning in asked.warnings)
    assert toolbox.run(asked.study).rows == asked.rows


def test_each_analysis_is_drawn_within_80_columns(toolbox):
    result = toolbox.run(STUDY)
    text = shown(result)
    assert max(map(len, text.splitlines())) <= 80
    for words in ("day 1,825", "Histogram of “result”, in %", "age, years: mean (SD)", "Value in an unknown unit"):
        assert words in text
    leader = next(row for row in result.rows.to_pylist() if row["analysis"] == "top" and row["site"] == "pooled")
    persons, reach = re.search(r"([\d,]+) ±(\d+)", line_of(text, f"1. {leader['label']}")).groups()
    assert int(persons.replace(",", "")) == pytest.approx(leader["count"], abs=5)
    assert int(reach) == pytest.approx(leader["count_high"] - leader["count"], rel=0.1)


def test_a_trend_has_a_line_for_each_year(toolbox):
    analysis = {"kind": "incidence", "outcome": "hypertension", "period": {"from": "2015-01-01", "to": "2018-12-31"}}
    text = shown(toolbox.run({"version": 1, "cohort": {"entry": "everyone"}, "by": "year", "analyses": analysis}))
    assert all("■" in line_of(text, f"{year}  ") for year in range(2015, 2019))
    assert text.count("●") == 4


def test_a_bad_spec_is_refused_before_any_site_is_needed():
    with pytest.raises(InvalidInput, match="cohort"):
        fedcli.run({"version": 1, "analyses": [{"kind": "count"}]}, sites="absent.toml")
