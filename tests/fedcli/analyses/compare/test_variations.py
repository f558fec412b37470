"""Variations stand in one table under their comparison."""

import re
from dataclasses import replace

import pytest

from fedcli.documents.document import document
from fedcli.documents.export import row_data
from fedcli.documents.page import Page
from fedcli.documents.report import Report
from fedcli.lints import lint
from fedcli.report.blocks import Funnel, TableBlock
from fedcli.report.html.plates import Plates
from specs.language.load import parse
from specs.language.resolution import resolve
from tests.fedcli.analyses.compare.test_calibration import DOUBLED, controlled
from tests.fedcli.analyses.compare.test_report import cells, compared
from tests.fedcli.report.results import site
from tests.specs.test_variations import MAIN, TODAY

VARIATIONS = [{"name": "lag", "days": [31, 365]}, {"name": "late", "days": [91, 365]}]


def varied(lag=(90, 60), late=(60, 120), women=(500, 500)):
    found = {"compare": ((120, 60), (500, 500)), "compare: lag": (lag, (500, 500)), "compare: late": (late, women)}
    parts = [site("north", name, list(cells({"stroke": n}, sexes)), exact=True) for name, (n, sexes) in found.items()]
    sent = parts[0].cells + [cell for part in parts[1:] for cell in part.cells if cell.analysis in found]
    return Report(compared({"stroke": None}, answers=[replace(parts[0], cells=sent)], variations=VARIATIONS))


def table(report):
    (section,) = (one for one in document(report) if one.title.startswith("Comparison"))
    (found,) = (one for one in section.blocks if isinstance(one, TableBlock) and one.columns[0] == "Variation")
    return {line.label: line.cells for line in found.lines}


def test_one_headline_and_one_table_hold_them_all():
    report = varied(women=(800, 500))
    (answer,) = report.headlines
    assert answer.endswith("In 2 variations, the ratio of stroke is from 0.50 to 1.50; diagnostics failed in 'late'.")
    lines = table(report)
    assert {name: [line[0], line[2][:4], line[3][:4]] for name, line in lines.items()} == {
        "Main": ["180", "3.41", "2.00"],
        "lag": ["150", "2.37", "1.50"],
        "late": ["180", "3.41", "0.50"],
    }
    assert [line[1] == "failed" for line in lines.values()] == [False, False, True]


def test_a_variation_without_an_estimate_is_named_in_the_answer():
    (answer,) = varied(late=(0, 0)).headlines
    assert answer.endswith("In the variation 'lag', the ratio of stroke is 1.50; there is no estimate in 'late'.")


def test_their_rows_are_exported_under_their_own_names_with_units_and_labels():
    rows = [row for row in row_data(varied()) if row["analysis"] == "compare: lag" and row["measure"] == "rate"]
    assert {(row["unit"], row["label"]) for row in rows} == {
        ("per 1,000 person-years", drug) for drug in ("warfarin", "apixaban")
    }


def test_a_warning_that_they_share_with_the_main_comparison_is_given_once():
    run = varied().result
    said = ["In 'compare', this.", "In 'compare: lag', this.", "In 'compare: lag', that."]
    assert [one for one in Report(replace(run, pooling_warnings=said)).warnings if one in said] == said[::2]


def test_the_calibration_plot_has_its_band_about_the_controls():
    sections = document(Report(controlled(DOUBLED)))
    (funnel,) = (block for one in sections for block in one.blocks if isinstance(block, Funnel))
    assert len(funnel.controls) == 5 and all(abs(band.low * band.high - 4) < 0.01 for band in funnel.null.values())
    assert Plates([replace(sections[0], blocks=[funnel])]).figure_files("svg")


@pytest.mark.parametrize(("washout", "idle"), [(180, True), (365, True), (366, False)])
def test_a_washout_within_the_cohorts_own_is_said_to_change_nothing(washout, idle):
    analysis = MAIN | {"variations": [{"name": "other", "washout": washout}]}
    cohort = {"entry": "hypertension", "where": [{"observed": {"before": 365}}]}
    warnings = lint(resolve(parse({"version": 1, "cohort": cohort, "analyses": [analysis]}), TODAY))
    assert any("the washout changes nothing" in one for one in warnings) == idle


def test_the_page_has_the_table_in_its_figure_and_not_again():
    (plate,) = re.findall("<details>.*?Variation.*?</details>", page := Page(varied()).html(), re.S)
    assert page.count(">Variation</th>") == plate.count(">Variation</th>") == 1
