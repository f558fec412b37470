import dataclasses
import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fedcli.answers import SiteAnswer
from fedcli.estimates import estimate
from specs.language.labels import bin_labels
from specs.protocol.counts import Bounds
from tests.fedcli.pool.sites import RISK, cell, pool, risks, rounded, row, study, warned

COUNT = {"kind": "count"}


def test_a_total_with_a_hidden_part_is_a_range():
    found = row(pool(study(COUNT), [cell("members", rounded(50))], [cell("members", rounded(4))]), "persons")
    assert (found.count_low, found.count_high, found.estimate, found.ci_low) == (46, 60, None, None)


def test_only_sites_that_answered_count():
    cells = [cell("members", 68, analysis="count")]
    result = estimate(study(COUNT), [SiteAnswer("a", "ok", cells=cells), SiteAnswer("b", "failed", cells=cells)])
    assert [(r.site, r.estimate, r.sites_used) for r in result.rows] == [("a", 68, None), ("pooled", 68, ["a"])]
    assert dataclasses.astuple(estimate(study(COUNT), [])) == ([], [])


def test_a_count_does_not_import_scipy():
    script = (
        "import sys; from tests.fedcli.pool.sites import *;"
        "steps = [cell('remaining', n, analysis='attrition', step=step) for step, n in ((1, 60), (2, 50))];"
        "result = pool(study({'kind': 'count'}), *[[cell('members', 50), *steps]] * 3);"
        "assert row(result, 'outside_observation', 'random').ci_low;"
        "assert 'scipy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_events_are_counted_from_sums_and_capping_is_reported():
    large = [cell("members", rounded(200), Bounds(900.0, 950.0)), cell("capped", rounded(12), of="members")]
    small = [cell("members", rounded(3)), cell("capped", rounded(0), of="members")]
    result = pool(study(COUNT | {"per": "events"}), large, small)
    found = row(result, "events")
    assert (found.count_low, found.count_high) == (900, 950 + 10 * 50)
    assert isinstance(found.count_low, int)
    assert warned(result, "a capped", "11 to 15 persons") and not warned(result, "b capped")


def test_strata_are_ordered_and_only_empty_leftovers_are_omitted():
    def site(years, unknown):
        sizes = {"female": 20, "male": 0, "unknown": unknown}
        return [
            cell("members", n * (sex != "unknown" or year == 2020), sex=sex, year=year)
            for sex, n in sizes.items()
            for year in years
        ] + [cell("members", 99)]

    result = pool(study(COUNT, by=["sex", "year"]), site([2020], 2), site([2019, 2020], 0))
    assert [" ".join(r.stratum.values()) for r in result.rows if r.pooling] == [
        "", "female 2019", "female 2020", "male 2019", "male 2020", "unknown 2020",
    ]  # fmt: skip
    assert row(result, "persons", sex="female", year=2019).sites_used == ["b"]
    assert warned(result, "a has no data for sex female, year 2019")


def test_rows_go_by_measure_then_sites_then_pooling():
    order = [(r.measure, r.pooling or r.site) for r in risks((5, 50), (6, 60)).rows]
    assert order == [(measure, where) for measure in ("risk", "lost_early") for where in ("a", "b", "common", "random")]


def test_a_site_that_lacks_a_cell_or_contradicts_itself_is_left_out_with_a_warning():
    good = [cell("members", 100), cell("cases", 20)]
    result = pool(study(RISK), good, [cell("members", 100)], [cell("members", 10), cell("cases", 20)], [])
    assert (row(result, "risk").estimate, row(result, "risk").sites_used) == (0.2, ["a"])
    assert warned(result, "b sent no usable cases")
    assert warned(result, "c sent counts that contradict")
    assert warned(result, "d sent no counts")


def test_attrition_and_diagnostics():
    cells = [
        cell("members", 80),
        *(cell("remaining", n, analysis="attrition", step=step) for step, n in ((1, 200), (2, 150), (3, 80))),
        cell("unmeasured", 7, analysis="attrition", step=3),
        *(
            cell(quantity, n, analysis="diagnostics", events="glucose")
            for quantity, n in (("measured", 50), ("unknown_unit", 5), ("implausible", 1))
        ),
    ]
    result = pool(study(COUNT, cohort={"entry": "drug", "where": [{"age": {"ge": 35}}]}), cells, cells)
    assert [row(result, "remaining", step=step).estimate for step in (1, 2, 3)] == [400, 300, 160]
    assert row(result, "unmeasured", step=3).estimate == 14
    assert row(result, "outside_observation").estimate == 0.25
    assert row(result, "unknown_unit", events="glucose").estimate == 0.1
    assert row(result, "implausible", events="glucose").analysis == "diagnostics"


def test_a_data_check_is_pooled_over_the_sites_that_send_it():
    def checks(**counts):
        return [cell(quantity, n, analysis="diagnostics") for quantity, n in counts.items()]

    older = [cell("members", 80), cell("remaining", 80, analysis="attrition", step=1)]
    older.append(cell("measured", 50, analysis="diagnostics", events="glucose"))
    newer = [*older, cell("censored", 10, analysis="diagnostics", events="glucose")]
    newer += checks(persons=400, impossible_death=100, impossible_birth=0)
    result = pool(study(COUNT), older, newer)
    assert row(result, "censored", events="glucose").estimate == 0.2
    assert row(result, "impossible_death").estimate == 0.25
    assert "impossible_birth" not in {one.measure for one in result.rows}
    assert not result.warnings


def test_top_ranks_by_lower_bound_then_id_and_pools_absent_rows_as_hidden():
    def site(counts):
        listed = [cell("listed", rounded(n), concept=concept) for concept, n in counts.items()]
        return [cell("members", rounded(500)), cell("unlisted", rounded(0)), *listed]

    result = pool(
        study({"kind": "top", "of": "bleed", "limit": 3}), site({7: 40, 100: 20, 99: 20}), site({7: 30, 5: 12})
    )
    found = [(r.stratum["concept"], r.count_low, r.count_high) for r in result.rows if r.pooling == "common"]
    assert found == [("7", 62, 70), ("99", 16, 30), ("100", 16, 30)]


def test_table_one():
    age = [cell("measured", 4, characteristic="age"), cell("values", 4, 200, characteristic="age")]
    age.append(cell("squares", 4, 40**2 + 40**2 + 60**2 + 60**2, characteristic="age"))
    result = pool(study({"kind": "baseline"}), [cell("members", 5), cell("cases", 2, characteristic="female"), *age])
    assert row(result, "persons").estimate == 5
    assert row(result, "share", characteristic="female").estimate == 0.4
    found = [row(result, measure, characteristic="age").estimate for measure in ("mean", "sd", "missing")]
    assert found == pytest.approx([50, (400 / 3) ** 0.5, 0.2])


BANDS = [{"standard_age": age, "standard_sex": "male"} for age in ("40-49", "80+")]
OCCURRENCE = [(quantity, band) for quantity in ("members", "cases") for band in ({}, *BANDS)]
LAYOUTS = [
    (study(RISK | {"per": "events"}), [(quantity, {}) for quantity in ("members", "cases", "lost")]),
    (study({"kind": "prevalence", "outcome": "bleed", "standardise": "us2000"}), OCCURRENCE),
    (study({"kind": "incidence", "outcome": "bleed", "standardise": "who2000", "washout": 30}), OCCURRENCE),
    (
        study(RISK | {"kind": "survival", "at": [30, 60]}),
        [("members", {}), *((quantity, {"day": day}) for quantity in ("cases", "deaths", "lost") for day in (30, 60))],
    ),
    (
        study({"kind": "distribution", "variable": "age", "cuts": [20, 50]}, variables={"age": {"field": "age"}}),
        [(quantity, {}) for quantity in ("members", "measured", "values", "squares")]
        + [("binned", {"bin": label}) for label in bin_labels([20, 50])],
    ),
]


def bounds(numbers):
    return st.lists(st.sampled_from(numbers), min_size=1, max_size=2).map(lambda ends: Bounds(min(ends), max(ends)))


PERSONS = bounds([0, 1, 2, 10, 11, 15, 400, 10**6, 2**53])
SUMS = st.none() | bounds([-1e300, -5.0, 0.0, 1e-300, 0.5, 30.0, 5000.0, 2e9, 1e200])


@pytest.mark.parametrize(("spec", "layout"), LAYOUTS, ids=[spec.analyses[0].kind for spec, _ in LAYOUTS])
@settings(max_examples=25, deadline=None, derandomize=True)
@given(data=st.data())
def test_any_bounds_give_finite_and_distinct_rows(spec, layout, data):
    sites = [[cell(name, data.draw(PERSONS), data.draw(SUMS), **keys) for name, keys in layout] for _ in range(3)]
    rows = pool(spec, *sites).rows
    json.dumps([dataclasses.asdict(r) for r in rows], allow_nan=False)
    assert len({(r.measure, r.site, r.pooling, str(r.stratum)) for r in rows}) == len(rows)
    assert all(r.ci_low <= r.estimate <= r.ci_high for r in rows if r.ci_low is not None)


def test_nobody_is_lost_early_from_a_window_without_an_end():
    result = pool(study(RISK | {"days": [1, None]}), [cell("members", 100), cell("cases", 20)])
    assert ({r.measure for r in result.rows}, result.warnings) == ({"risk"}, [])
