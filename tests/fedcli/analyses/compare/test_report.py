"""A comparison's answer and its section, from hand-written cells."""

import json
from dataclasses import replace
from unittest.mock import patch

import pytest

from fedcli.analyses.compare.diagnostics import judge
from fedcli.documents.document import document
from fedcli.documents.export import to_json
from fedcli.documents.methods import statistics
from fedcli.documents.report import Report
from fedcli.report.blocks import CurvePlot
from specs.analyses.compare.cells import PREFERENCE_CUTS
from specs.language.labels import bin_labels
from specs.protocol.counts import Bounds
from tests.fedcli.report.results import line_of, result, risk, shown, site

DRUGS = {"warfarin": 1310149, "apixaban": 43013024, "stroke": 381316, "gout": 440674, "heart_attack": 4329847}
STROKE = {"stroke": (200, 100)}
SPEC = {
    "concepts": {name: {"include": [concept]} for name, concept in DRUGS.items()},
    "events": {"visit": {"table": "visit"}}
    | {name: {"table": "drug", "concepts": name} for name in ("warfarin", "apixaban")}
    | {name: {"table": "condition", "concepts": name} for name in ("stroke", "gout", "heart_attack")},
}


def cells(outcomes, women):
    """1,000 persons in each arm, aged 60 ± 10 and followed for a year."""
    for n, arm in enumerate(("target", "comparator")):
        for outcome, cases in outcomes.items():
            keys = {"arm": arm, "outcome": outcome}
            yield "members", keys, 1000, 365_250
            yield "cases", keys, cases[n]
            yield from (("remaining", keys | {"step": str(k)}, 1000 + 10 * (4 - k)) for k in (1, 2, 3, 4))
            for day, part in (("180", 2), ("365", 1)):
                yield "cases", keys | {"day": day}, cases[n] // part
                yield from ((quantity, keys | {"day": day}, 0) for quantity in ("deaths", "lost"))
        before = {"arm": arm, "stage": "before"}
        age = before | {"characteristic": "age"}
        yield "members", before, 1000
        yield "cases", before | {"characteristic": "female"}, women[n]
        yield from [("measured", age, 1000), ("values", age, 1000, 60_000), ("squares", age, 1000, 3_700_000)]


def compared(outcomes, women=(500, 500), sites=("north",), answers=None, **options):
    arms = {"target": {"has": "warfarin", "days": [0, 0]}, "comparator": {"has": "apixaban", "days": [0, 0]}}
    analysis = {"kind": "compare", "outcome": list(outcomes), "days": [1, 365], "at": [180, 365]} | arms
    answers = answers or [site(name, "compare", list(cells(outcomes, women)), exact=True) for name in sites]
    return result(analysis | options, answers, **SPEC)


def test_the_answer_names_the_arms_the_outcome_and_the_design():
    (answer,) = Report(compared({"stroke": (200, 100)})).headlines
    assert "with warfarin against apixaban, the crude (unadjusted) rate ratio of stroke is 2.00 (95% CI" in answer
    assert "failed" not in answer and "judged" not in answer


def test_the_answer_names_the_diagnostics_that_could_not_be_judged():
    (answer,) = Report(compared(STROKE, sites=("north", "south"), negative_controls=["gout"])).headlines
    assert "). Negative controls and heterogeneity could not be judged." in answer


def test_a_run_of_the_first_release_keeps_its_verdicts_and_claims_no_later_method():
    found = compared(STROKE)
    rows = [
        replace(row, estimate=None) if row.stratum.get("characteristic") == "age" else row for row in found.estimates
    ]
    assert "Balance could not be judged" in Report(replace(found, estimates=rows)).headlines[0]
    kept = replace(found, estimates=rows, first_release=True)
    assert "judged" not in Report(kept).headlines[0]
    assert "same number at risk" in " ".join(statistics(Report(found))) and "same number" not in " ".join(
        statistics(Report(kept))
    )


def test_a_failed_diagnostic_stands_beside_the_number():
    found = compared({"stroke": (200, 100)}, women=(800, 500))
    assert "). The balance diagnostic failed: " in Report(found).headlines[0]
    assert line_of(shown(found), "female").split() == ["female", "80.0%", "50.0%", "0.66"]  # 0.3 / √((0.16 + 0.25) / 2)
    assert "Diagnostics that failed: balance." in shown(found)


def test_each_outcome_has_its_own_ratio():
    found = compared({"stroke": (200, 100), "gout": (100, 400)})
    assert "stroke is 2.00" in Report(found).headlines[0]
    assert "gout is 0.25" in Report(found).headlines[0]
    first, second = (line for line in shown(found).splitlines() if line.startswith("Pooled"))
    assert first.index("│") < first.index("◆")
    assert second.index("◆") < second.index("│")


def test_an_arm_without_cases_gives_a_limit_and_no_ratio():
    (answer,) = Report(compared({"stroke": (0, 40)})).headlines
    assert "cannot be estimated from so few cases (0 against 40; its 95% CI is under 0.0" in answer


@pytest.mark.parametrize("width", [40, 80])
def test_diagnostics_come_before_the_estimate_and_fit_the_terminal(width):
    text = shown(compared({"stroke": (200, 100)}, sites=("north", "south", "east")), width)
    parts = ["Persons left in each", "Table 1", "Cases of stroke", "Minimum detectable", "Passed", "Estimate for"]
    places = [text.index(part) for part in (*parts, "Pooled: ", "Cumulative incidence in each", "without north")]
    assert places == sorted(places)
    assert max(map(len, text.splitlines())) <= width


def test_exported_rows_have_the_labels_and_units_of_a_comparison():
    rows = json.loads(to_json(Report(compared({"stroke": (200, 100), "gout": (100, 400)}))))["rows"]

    def found(measure, **keys):
        return next(row for row in rows if row["measure"] == measure and keys.items() <= row["stratum"].items())

    assert found("remaining", outcome="gout", step="3")["label"] == "No gout diagnosis on or before the index date"
    rate = found("rate", arm="comparator", outcome="stroke")
    assert (rate["label"], rate["unit"]) == ("apixaban", "per 1,000 person-years")
    assert rate["estimate"] == pytest.approx(100)
    assert found("mean", characteristic="age")["unit"] == "years"
    assert found("smd", characteristic="age")["unit"] is found("rate_ratio")["unit"] is None


def test_a_risk_says_how_much_it_rests_on_one_site():
    text = " ".join(shown(risk({"north": (400, 4000), "south": (30, 1500), "east": (45, 800)})).split())
    sentence = text[text.index("Leaving out one site at a time gives from") :]
    assert sentence.index("(without north) to") < sentence.index("(without south).")


def said(found):
    return " ".join(shown(found, 200).split())


def test_a_diagnostic_of_one_outcome_is_not_held_against_another():
    text = said(compared({"stroke": (200, 100), "gout": (5, 5)}))
    first, second = text.split("Estimate for ")[1:]
    assert "Diagnostics that failed" not in first
    assert "Diagnostics that failed: power." in second
    assert "Persons left in each arm, for gout" in text


def test_diagnostics_call_an_outcome_by_its_name():
    found = compared({"stroke": (200, 100), "heart_attack": (0, 0)})
    assert "There are no cases for heart attack," in Report(found).headlines[0]
    assert not [text for text in (*found.warnings, *Report(found).headlines) if "heart_attack" in text]


def one_arm(name, arm):
    """A site where nobody took the other drug."""
    own = [(q, keys, *(n * (keys["arm"] == arm) for n in rest)) for q, keys, *rest in cells(STROKE, (500, 500))]
    return site(name, "compare", own, exact=True)


def both_arms(name, outcomes=None, exact=True):
    return site(name, "compare", list(cells(outcomes or STROKE, (500, 500))), exact=exact)


def test_an_empty_arm_is_not_blamed_on_hidden_counts():
    text = said(compared(STROKE, answers=[one_arm("north", "target")]))
    assert "cannot be estimated, because an arm is empty" in text
    assert "Balance: An arm is empty" in text
    assert "Power: An arm is empty" in text
    assert "other sites" not in text


@pytest.mark.parametrize(
    ("exact", "why"),
    [(True, "because nobody found a match"), (False, "so few persons (at most 10 against at most 10)")],
)
def test_the_answer_says_when_matching_left_nobody(exact, why):
    counts = [
        (q, keys, *(n * (q == "remaining" or "stage" in keys) for n in rest))
        for q, keys, *rest in cells(STROKE, (500, 500))
    ]
    north = site("north", "compare", counts, exact)
    sent = [replace(one, sum=Bounds(0, 3650)) if one.sum and one.persons.hidden else one for one in north.cells]
    assert why in Report(compared(STROKE, answers=[replace(north, cells=sent)], match=True)).headlines[0]


def test_arms_at_different_sites_are_not_called_few_cases():
    (answer,) = Report(compared(STROKE, answers=[one_arm("north", "target"), one_arm("south", "comparator")])).headlines
    assert "cannot be estimated, because no site has persons in both arms" in answer


def test_the_answer_says_when_a_site_adds_nothing_to_the_ratio():
    found = compared(STROKE, answers=[both_arms("north"), one_arm("south", "target")])
    assert "is 2.00 (95% CI 1.58 to 2.55) at the 1 with persons in both arms" in Report(found).headlines[0]
    assert "The ratio compares within sites, so it can disagree." in said(found)


def test_many_cases_beside_a_hidden_site_are_not_called_few():
    (answer,) = Report(
        compared(STROKE, answers=[both_arms("north"), both_arms("south", {"stroke": (3, 2)}, False)])
    ).headlines
    assert "because only north shows its cases in both arms (in all, 200 to 210 against 100 to 110;" in answer


def test_hidden_tenths_of_the_preference_score_are_not_drawn():
    counts = list(cells(STROKE, (500, 500)))
    for arm in ("target", "comparator"):
        tenths = zip(bin_labels(PREFERENCE_CUTS), (3, 47, 100, 150, 200, 200, 150, 100, 50, 0), strict=True)
        counts += [("binned", {"arm": arm, "bin": label}, n) for label, n in tenths]
    found = compared(STROKE, answers=[site("north", "compare", counts)], match=True)
    curve = next(
        block for section in document(Report(found)) for block in section.blocks if isinstance(block, CurvePlot)
    )
    assert [point.label for point in curve.series[0].points] == [f"0.{n}5" for n in range(1, 9)]
    assert (curve.series[0].points[0].low, curve.series[0].points[0].high) == (46 / 1000, 50 / 996)
    assert "A tenth without a point is hidden at every site" in said(found)


def test_one_answer_judges_its_diagnostics_once():
    with patch("fedcli.analyses.compare.judge", wraps=judge) as judged:
        document(Report(compared(STROKE)))
    assert judged.call_count == 1
