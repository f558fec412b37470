"""Results as laboratories report them: with a sign, as a placeholder, or in an uncommon unit."""

from contextlib import closing

import pytest

from specs.language.labels import bin_labels
from tests.tiny_site import cells_of, make_site, study_of

EGFR, CRP, ALT, PLATELETS, CREATININE, INR, LOCAL_EGFR = 1619025, 3020460, 3006923, 3024929, 3016723, 3022217, 77
OTHER = 78
PER_AREA, MG_L, U_L, UMOL_L = 720870, 8751, 8645, 8749
OVER, UNDER, EQUAL = 4172704, 4171756, 4172703
HEADER = (
    "measurement_id,person_id,measurement_concept_id,measurement_date,value_as_number,unit_concept_id,"
    "operator_concept_id,value_source_value,range_high"
)
RESULTS = [  # person, concept, day of January, value, unit, operator, text, upper normal limit
    (1, EGFR, 1, 45, PER_AREA, "", "", ""),
    (1, EGFR, 2, 60, PER_AREA, OVER, "", ""),
    (2, EGFR, 2, 60, PER_AREA, EQUAL, ">60", ""),
    (3, EGFR, 2, "", PER_AREA, "", "> 60", ""),
    (4, EGFR, 2, 45, PER_AREA, EQUAL, "45", ""),
    (4, EGFR, 3, 0, PER_AREA, "", "", ""),
    (5, LOCAL_EGFR, 2, 60, 8795, "", "<see note>", ""),
    (1, CRP, 1, 0, MG_L, "", "<5", 5),
    (2, CRP, 1, 0, MG_L, "", "", 5),
    (3, CRP, 1, 9_999_999, MG_L, "", "", 5),
    (4, CRP, 1, -1, MG_L, "", "", 5),
    (1, ALT, 1, 700, U_L, OVER, "", 40),
    (2, ALT, 1, 200, U_L, UNDER, "", 40),
    (3, ALT, 1, 200, U_L, "", "", 999),
    (4, ALT, 1, 0, U_L, "", "", 40),
    (1, PLATELETS, 1, 90, 44777588, "", "", ""),
    (1, CREATININE, 1, 999, UMOL_L, "", "", ""),
    (2, CREATININE, 1, 999, 8840, "", "", ""),
    (1, OTHER, 1, "", MG_L, "", ">300 mg/L", ""),
    (2, OTHER, 1, 0, MG_L, "", '">5,000"', ""),
    (3, OTHER, 1, 2.5, MG_L, "", "<5", ""),
    (4, OTHER, 1, 0, PER_AREA, "", "", ""),
    (1, INR, 1, 3.5, "", "", "", ""),
]
SETS = f"""
concepts: {{e: {{include: [{EGFR}]}}, c: {{include: [{CRP}]}}, a: {{include: [{ALT}]}}, p: {{include: [{PLATELETS}]}},
  k: {{include: [{CREATININE}]}}, i: {{include: [{INR}]}}, x: {{include: [{OTHER}]}},
  o: {{include: [{{id: {EGFR}, domain: Measurement}}]}}}}
events:
  egfr: {{table: measurement, concepts: e}}
  crp: {{table: measurement, concepts: c}}
  noted: {{table: observation, concepts: o}}
variables:
  last: {{take: last, of: egfr, unit: mL/min/1.73m2}}
  lowest: {{take: min, of: egfr, unit: mL/min/1.73m2}}
  mean: {{take: mean, of: egfr, raw: true}}
  inverse: {{divide: [120, last]}}
  last_crp: {{take: last, of: crp, unit: mg/dL}}
  last_noted: {{take: last, of: noted, raw: true}}
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    rows = [(n, person, concept, f"2020-01-0{day}", *rest) for n, (person, concept, day, *rest) in enumerate(RESULTS)]
    concepts = {row[2] for row in rows}
    tables = {
        "person": [(n, 8532, 1960, 1, 1) for n in range(1, 7)],
        "observation_period": [(n, "2019-01-01", "2021-01-01") for n in range(1, 7)],
        "measurement": "\n".join([HEADER, *(",".join(map(str, row)) for row in rows)]),
        "observation": "observation_id,person_id,observation_concept_id,observation_date,value_as_number,"
        f"value_as_string\n1,1,{EGFR},2020-01-01,60,≥60\n2,2,{EGFR},2020-01-01,60,",
        "concept": [(one, f"c{one}", "Measurement", "LOINC", "Lab Test", "S", one) for one in concepts],
        "concept_ancestor": [*((one, one) for one in concepts), (EGFR, LOCAL_EGFR)],
    }
    with closing(make_site(tmp_path_factory.mktemp("labs"), **tables)) as made:
        yield made


def persons(cells, *key):
    return cells[key].persons.low


@pytest.mark.parametrize(
    ("concepts", "line", "expected"),
    [
        ("e", "value: {gt: 60, unit: mL/min/1.73m2}", 3),
        ("e", "value: {le: 60, unit: mL/min/1.73m2}", 3),  # 1 before, 4, and 5 under a descendant in mL/min
        ("e", "value: {ge: 90, raw: true}", 0),
        ("e", "value: {lt: 15, raw: true}", 0),
        ("e", "change: {gt: 15, unit: mL/min/1.73m2}", 1),
        ("e", "change: {lt: 30, unit: mL/min/1.73m2}", 0),
        ("c", "value: {ge: 0, lt: 5, unit: mg/L}", 2),
        ("c", "value: {eq: 0, raw: true}", 1),
        ("c", "times_high: {lt: 1}", 2),
        ("c", "times_high: {gt: 1}", 0),
        ("a", "times_high: {gt: 3}", 1),
        ("a", "times_high: {le: 3}", 0),
        ("p", "value: {lt: 100000, unit: /uL}", 1),
        ("k", "value: {gt: 500, raw: true}", 1),
        ("x", "value: {gt: 100, unit: mg/L}", 1),
        ("x", "value: {ge: 0, raw: true}", 2),
        ("x", "value: {lt: 3, raw: true}", 0),
        ("i", "value: {gt: 3, unit: ratio}", 1),
    ],
)
def test_a_record_meets_a_threshold_only_if_its_result_settles_it(site, concepts, line, expected):
    events = f"  found: {{table: measurement, concepts: {concepts}, where: [{{{line}}}]}}\nvariables:"
    cells = cells_of(site, SETS.replace("variables:", events) + "cohort: {entry: found}\nanalyses: [{kind: count}]")
    assert persons(cells, "count", "members") == expected


@pytest.mark.parametrize(
    ("line", "met", "no_value"),
    [
        ("variable: last, ge: 60", 4, 1),
        ("variable: last, lt: 60", 1, 1),
        ("variable: last, lt: 90", 2, 4),
        ("variable: lowest, eq: 45", 2, 1),
        ("variable: mean, gt: 52.5", 4, 1),
        ("variable: inverse, lt: 2", 3, 1),
        ("variable: last_noted, le: 60", 1, 5),
    ],
)
def test_a_variable_keeps_the_range_and_attrition_tells_who_was_not_settled(site, line, met, no_value):
    cohort = f"cohort: {{entry: {{date: 2020-06-01}}, where: [{{{line}}}]}}\nanalyses: [{{kind: count}}]"
    cells = cells_of(site, SETS + cohort)
    assert (persons(cells, "count", "members"), persons(cells, "attrition", "unmeasured", "2")) == (met, no_value)


def test_bins_strata_means_and_data_checks(site):
    cells = cells_of(
        site,
        SETS
        + """cohort: {entry: {date: 2020-06-01}}
by: [{variable: last, cuts: [60]}]
analyses:
- {name: d, kind: distribution, variable: last, cuts: [60, 90]}
- {name: b, kind: baseline, characteristics: [{name: CRP, variable: last_crp}]}""",
    )
    overall = {key[1:]: cell.persons.low for key, cell in cells.items() if key[0] == "d" and len(cell.stratum) < 2}
    assert [overall["binned", label] for label in bin_labels((60, 90))] == [1, 1, 0]
    assert [overall[(name,)] for name in ("measured", "open_ended", "unbinned")] == [5, 3, 3]
    assert [overall["members", label] for label in (*bin_labels((60,)), "unknown")] == [1, 4, 1]
    assert cells["b", "values", "CRP"].sum.low == pytest.approx(0.25, abs=1e-5)  # half of <5 mg/L, and a true 0
    checks = [persons(cells, "diagnostics", name, "egfr") for name in ("measured", "censored", "implausible")]
    assert checks == [5, 3, 1]


def test_results_without_signs_are_read_as_plain_numbers(site):
    study = SETS.replace("concepts: e}", "concepts: p}") + "cohort: {entry: egfr, where: [{variable: mean, ge: 1}]}"
    text = site.compile(study_of(study + "\nanalyses: [{kind: count}]")).query.sql()
    assert "operator_concept_id" not in text
    assert "value_source_value" not in text
