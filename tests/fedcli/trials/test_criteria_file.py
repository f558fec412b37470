"""Criteria as trial teams keep them in spreadsheets."""

import csv

import pytest

from fedcli.trials.criteria_file import criteria_in
from specs.errors import InvalidInput
from tests.office import workbook

AGE, ILL, LAB, GOUT = "Age 18–75", "Sjögren’s, or lupus", "Creatinine > 133 µmol/L", "gout"
WANTED = [AGE, ILL, f"Excluded: {LAB}", f"Excluded: {GOUT}"]
LAYOUTS = {
    "three columns": [
        ["Eligibility for trial 7"], [], ["No.", "Inclusion/Exclusion", "Criterion", "Notes"],
        [1, "Inclusion", AGE], [2, "Inclusion", ILL, "By a specialist"], [3, "Exclusion", LAB], [4, "Exclusion", GOUT],
    ],
    "side given once": [["Text", "Type"], [AGE, "I"], [ILL], [LAB, "E"], [GOUT]],
    "side in the number": [["ID", "Criteria"], ["I1", AGE], ["I2", ILL], ["E1", LAB], ["E2", GOUT]],
    "with a category": [
        ["Category", "Type", "Description"],
        ["Person", "include", AGE], ["Illness", "include", ILL], ["Lab", "exclude", LAB], ["Illness", "exclude", GOUT],
    ],
    "side by side": [["Inclusion criteria", "Exclusion criteria"], [AGE, LAB], [ILL, GOUT]],
    "one column": [["Inclusion criteria"], [AGE], [ILL], [], ["Exclusion criteria"], [LAB], [GOUT]],
    "numbered": [["#", "Inclusion criteria"], [1, AGE], [2, ILL], ["#", "Exclusion criteria"], [1, LAB], [2, GOUT]],
    "heading rows": [["No", "Criterion"], ["Inclusion"], [1, AGE], [2, ILL], ["Exclusion"], [1, LAB], [2, GOUT]],
    "domains": [["Domain", "Criterion"], ["Age", AGE], ["Ill", ILL], ["5.2 Exclusion"], ["Lab", LAB], ["Ill", GOUT]],
    "no header": [["Inclusion", AGE], ["Inclusion", ILL], ["Exclusion", LAB], ["Exclusion", GOUT]],
    "lists in cells": [["Inclusion", f"- {AGE}\n- {ILL}"], ["Exclusion", f"- {LAB}\n- {GOUT}"]],
}  # fmt: skip


def labels(path):
    return [line.label for line in criteria_in(path).lines]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_table_gives_its_criteria_however_it_is_saved(tmp_path, layout):
    rows = LAYOUTS[layout]
    assert labels(workbook(tmp_path / "c.xlsx", {"Sheet1": rows})) == WANTED
    width = max(map(len, rows))
    for name, separator, encoding in (("c.csv", ",", "utf-8-sig"), ("c.csv", ";", "cp1252"), ("c.txt", "\t", "utf-16")):
        with (tmp_path / name).open("w", encoding=encoding, newline="") as file:
            csv.writer(file, delimiter=separator).writerows(row + [""] * (width - len(row)) for row in rows)
        assert labels(tmp_path / name) == WANTED, separator


def test_a_list_pasted_from_word_is_no_table(tmp_path):
    (tmp_path / "c.txt").write_text("1.\tInclusion\n1.\tHepatitis B, E\n\ta.\tin adults\nExclusion:\tgout; flu")
    assert labels(tmp_path / "c.txt") == ["Hepatitis B, E [in adults]", "Excluded: gout", "Excluded: flu"]


def test_sheets_may_be_named_for_their_side_and_what_is_left_out_is_said(tmp_path):
    sheets = {"About": [["Draft 3"]], "Exclusions": [["Criterion"], [LAB], [GOUT]], "Inclusions": [[AGE], [ILL]]}
    found = criteria_in(workbook(tmp_path / "c.xlsx", sheets))
    assert [line.label for line in found.lines] == WANTED
    assert found.notes == ["The sheet 'About' has no inclusions or exclusions, and is left out."]


@pytest.mark.parametrize(
    ("sheets", "said"),
    [
        ({"A": [["Type", "Criterion", "Limit"], ["Inclusion", "HbA1c", "> 7"]]}, "column 3, 'Limit'"),
        ({"A": [["Type", "Criterion"], ["Inclusion", AGE], ["Withdrawal", GOUT]]}, "row 3: 'Withdrawal' is neither"),
        ({"A": [["I", AGE], ["E", GOUT]]}, "which cell is the criterion"),
        ({"A": [["Inclusion", "HbA1c", "> 7"]]}, "which cell is the criterion"),
        (
            {"A": [["Type", "Criterion"], ["Inclusion", AGE]], "B": [["Inclusion", AGE]]},
            "which sheets",
        ),
        ({"A": [["Exclusion", GOUT], ["Type", "Criterion"], ["Inclusion", AGE]]}, "row 1 is a row with no header"),
        ({"A": [["No", "Criterion"], [1, AGE], [GOUT]]}, "where a number belongs"),
        ({"A": [["No", "Criterion"], [1, AGE], ["Not eligible 1", GOUT]]}, "where a number belongs"),
        ({"A": [["Inclusion"], [AGE], [b't="e"><f>-gout</f><v>#NAME?</v>']]}, "#NAME"),
    ],
)
def test_a_table_that_may_mean_something_else_is_refused(tmp_path, sheets, said):
    with pytest.raises(InvalidInput, match=said):
        criteria_in(workbook(tmp_path / "c.xlsx", sheets))
