import copy
import datetime
from pathlib import Path

import pytest

from specs import resolve
from specs.errors import InvalidInput
from specs.language import model
from specs.language.load import load, loads, parse
from specs.language.readback import read_back

AS_OF = datetime.date(2024, 6, 30)
CASES = Path(__file__).parents[1] / "cases"

RICH = """
version: 1
title: Every option
as_of: 2024-06-30
period: {from: 2015-01-01, to: 2020-12-31}
concepts:
  a:
    name: Alpha
    include: [11, {id: 12, name: Twelve, descendants: false, mapped: true, domain: Condition}]
    exclude: [13]
    codes: ["ICD10CM:E11*"]
  b: {include: [21]}
events:
  ill: {table: condition, concepts: a}
  stay: {table: visit, where: [{discharged_to: 5, visit_type: 9201}]}
  second: {table: [condition, observation], concepts: [a, b], pick: 2}
  fill:
    name: Fills
    table: drug
    concepts: b
    atlas_ends: true
    where:
      - {supply: {ge: 7}, quantity: {lt: 90}, refills: {eq: 1}, route: [b, 7], type: 8, specialty: 9}
      - {length: {gt: 2, le: 400}, gap: {le: 30}, source_concept: a, concept: 21}
  era: {table: drug_era, concepts: b, where: [{records: {ge: 2}, optional: true}], optional: true}
  lab:
    table: measurement
    concepts: a
    where:
      - value: {gt: 5, unit: mmol/L, assume_unit: mg/dL}
      - {change: {ge: 1.5, raw: true}, times_high: {gt: 2}, times_low: {lt: 9}, value_concept: 3, unit_concept: 4}
      - {range_low: {ge: 1}, range_high: {le: 20}}
  treated:
    of: [fill, era]
    shift: {start: 2, end: end+30}
    episodes: {gap: 30, anywhere: true}
    intersect: stay
    subtract: second
  piled: {of: fill, episodes: {gap: 5, stockpile: true}}
  inner: {entry: ill, where: [{status: 6}], pick: last, exit: {day: 90}}
  census: {entry: {date: data_end-1y+1d, within: 90}}
variables:
  latest: {take: last, of: lab, days: [-365, 0], ends: [null, 5], unit: mg/dL, assume_unit: mmol/L}
  pills: {take: sum, of: fill, field: quantity, days: [0, observation_end-3], anywhere: true}
  visits: {take: count, of: ill, distinct: visits, days: [-30, -1]}
  cover: {take: days_covered, of: treated, days: [0, 364]}
  wait: {take: days_to_first, of: inner, days: [1, null]}
  stayed: {field: observed_before}
  share: {name: adherence, divide: [cover, 365]}
  more: {add: [share, wait]}
  less: {subtract: [more, stayed]}
  twice: {multiply: [less, 2]}
  path: {sequence: [fill, era], first: 2, days: [0, 700]}
cohort:
  name: Starters
  entry: fill
  where:
    - {name: Known, observed: {before: 365, after: 30}}
    - {age: {ge: 35, lt: 90, by_year: true}, sex: female, race: [white, asian], ethnicity: hispanic}
    - {date: {ge: 2016-01-01, lt: 2020-01-01}, end_date: {gt: 2016-02-01, le: 2020-06-01}}
    - not: {has: ill, days: [null, 0], same_visit: true}
    - any: [{has: census}, {all: [{variable: latest, lt: 45}, {date: {eq: 2017-03-03}}]}]
    - {at_least: 1, at_most: 2, of: [{has: piled, days: [3, 9]}, {variable: twice, ge: 1}, {sex: male}]}
    - {has: ill, count: {ge: 2}, apart: {ge: 30}}
    - {has: ill, count: {le: 4}, distinct: days, days: [end, end+7]}
  pick: all
  exit: {day: end+30, end_of: treated, censor: second}
by:
  - {age: [40, 65]}
  - {variable: visits, cuts: [2]}
  - {name: arm_of, groups: {older: {age: {gt: 70}}}}
analyses:
  - {kind: count, name: entries, per: events, cap: 7}
  - {kind: risk, outcome: ill, days: [1, 60], per: events, cap: 8}
  - {kind: prevalence, outcome: ill, point: true, lookback: 365, period: {from: 2017-01-01}, standardise: who2000}
  - kind: incidence
    outcome: second
    days: [2, 500]
    washout: 30
    cap: 6
    prior_observation: 100
    period: {to: 2019-01-01}
    standardise: us2000
  - {kind: survival, outcome: stay, days: [1, 400], at: [100, 300]}
  - {kind: distribution, variable: pills, cuts: [10, 20], limits: [0, 500], per: events, cap: 9}
  - {kind: top, of: fill, field: route, limit: 5, days: [-9, 9], ends: [0, 99], same_visit: true, anywhere: true}
  - {kind: top, name: paths, of: path}
  - kind: baseline
    characteristics: [{name: Ill, where: {has: ill}}, {name: Lab, variable: latest, limits: [1, 300]}]
  - {kind: baseline, name: commonest, top: 1, characteristics: [{name: Stay, where: {has: stay}}]}
  - {kind: cooccurrence, conditions: [ill, fill, stay], adjust: [sex, visit_days], days: [-30, 700]}
  - {kind: compare, name: weighted, target: {has: era}, comparator: {has: fill}, outcome: ill, days: [1, 9], at: [5],
     washout: 400, weight: {to: target, all_common: true}}
  - {kind: self_controlled, exposure: fill, outcome: stay, days: [1, 14], other_windows: [[20, 30]], control: [50, 70],
     before: 20, age: {years: [50, 60]}, season: false, recurrent: true}
  - {kind: self_controlled, name: infants, exposure: fill, outcome: stay, days: [1, 14], age: {days: [90, 180]}}
  - kind: compare
    target: {has: fill, days: [0, 0]}
    comparator: {has: era, days: [0, 0]}
    outcome: [ill, stay]
    negative_controls: [second]
    days: [3, 500]
    at: [50, 450]
    covariates: [lab, {name: Visits, variable: visits, limits: [0, 9]}]
    match: {ratio: 2, caliper: 0.5, all_common: true, seed: 4}
    on_treatment: {target: fill, comparator: era, gap: 14, grace: 7}
    weight: false
    washout: 5
    variations: [{name: weighted, days: [3, 60], washout: 9, match: false,
                  weight: {to: target, all_common: true}, on_treatment: null}]
"""
TRIAL = """
version: 1
events: {ill: {table: condition}, fill: {table: drug}}
cohort: {entry: ill, where: [{age: {ge: 18}}]}
analyses:
  - {kind: feasibility, date: 2020-03-01, seen_by: fill, seen_within: 90, target: 50, enrolling: 0.5, outcome: ill,
     count_only: false, follow_up: 180, entered_within: 30,
     not_assessed: [{line: Able to consent, reason: No record shows it., kept: adult}]}
"""
WORDS = (
    "ill", "fill", "a", "b", "visits", "wait", "first", "max", "mean", "days", "concepts", "procedure", "male",
    "black", "not_hispanic", "mg/L", "europe2013", "end+9", "supply", "type", "2016-06-06", "2019-06-06", "X:1",
)  # fmt: skip


def resolved(text):
    return resolve(loads(text), AS_OF)


def leaves(data, place=()):
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        yield (*place, key), value
        if isinstance(value, dict | list):
            yield from leaves(value, (*place, key))


def changed(data, place, value):
    data = part = copy.copy(data)
    for key in place[:-1]:
        part[key] = copy.copy(part[key])
        part = part[key]
    if value is ...:
        del part[place[-1]]
    else:
        part[place[-1]] = value
    try:
        return resolve(parse(data), AS_OF)
    except InvalidInput:
        return None


@pytest.mark.parametrize(("spec", "changes"), [(RICH, 300), (TRIAL, 15)], ids=["rich", "trial"])
def test_changing_or_removing_any_one_field_changes_the_read_back(spec, changes):
    study = resolved(spec)
    # What a site is sent. Criteria that are not assessed change no count, and a report lists them by themselves.
    study = study.replace(analyses=tuple(one.as_sent() for one in study.analyses))
    data, original, tried = study.as_data(), read_back(study).text(), 0
    if len(study.analyses) == 1:
        del data["analyses"][0]["name"]  # it only tells several apart
    for place, value in leaves(data):
        if isinstance(value, dict | list | bool):
            others = []
        elif isinstance(value, str):
            others = [word for word in WORDS if word != value]
        else:
            others = [-7] if value is None else [value + 1, value - 1]
        first_valid = next(filter(None, (changed(data, place, other) for other in others)), None)
        for other in (first_valid, changed(data, place, ...)):
            if other and other != study:
                tried += 1
                assert read_back(other).text() != original, place
    assert tried > changes


def test_the_rich_spec_sets_every_field_of_the_model():
    def declared_in(node, field):
        return next(cls for cls in reversed(type(node).__mro__) if field in getattr(cls, "model_fields", ())), field

    nodes = list(model.walk([loads(RICH), loads(TRIAL)]))
    given = {declared_in(node, field) for node in nodes for field in node.model_fields_set}
    every = {declared_in(node, field) for node in nodes for field in type(node).model_fields}
    assert every - given == {(model.ConceptSet, key) for key in ("library", "graph")}  # the hub writes these out
    exported = {cls for cls in map(vars(model).get, model.__all__) if isinstance(cls, type)}
    exported.remove(model.FromGraph)
    assert all(any(isinstance(node, cls) for node in nodes) for cls in exported if issubclass(cls, model.Node))


def test_steps_read_as_an_epidemiologist_would_write_them():
    reading = read_back(resolve(load(CASES / "gi_bleed_risk.yaml"), AS_OF))
    assert reading.steps[2:] == [
        "Observed for at least 365 days before the index date",
        "Aged 35 or over at index",
        "No gi bleed diagnosis on or before the index date",
    ]
    assert "in the 60 days after the index date" in reading.analyses["risk"]
    assert reading.concept_sets[0] == "celecoxib: concept 1118084, with descendants."


def step(criterion):
    events = "{ill: {table: condition}}"
    text = f"{{version: 1, events: {events}, cohort: {{entry: ill, where: [{criterion}]}}, analyses: {{kind: count}}}}"
    return read_back(resolved(text)).steps[-1]


def test_no_two_windows_read_alike():
    ends = ["null", -30, -2, -1, 0, 1, 2, 30, "end", "end+1", "end-1", "observation_start", "observation_end"]
    windows = [(a, b) for n, a in enumerate(ends) for b in ["null", *ends[max(n, 1) :]] if (a, b) != ("end", "end-1")]
    windows.remove(("end+1", "end-1"))
    assert len({step(f"{{has: ill, days: [{a}, {b}]}}") for a, b in windows}) == len(windows)


@pytest.mark.parametrize(
    ("criterion", "words"),
    [
        ("{age: {gt: 18}}", "Aged over 18 at index"),
        ("{any: [{sex: male}, {sex: female, age: {lt: 5}}]}", "Male, or (aged under 5 at index, and female)"),
        ("{not: {any: [{sex: male}, {age: {le: 5}}]}}", "Not (male, or aged 5 or under at index)"),
        ("{name: Adults, age: {lt: 18}}", "Adults: aged under 18 at index"),
    ],
)
def test_bounds_brackets_and_labels_hide_no_meaning(criterion, words):
    assert step(criterion) == words


def test_a_set_is_defined_once_however_often_it_is_used():
    sets = "".join(f", s{n + 1}: {{of: s{n}, where: [{{has: s{n}, days: [1, 9]}}]}}" for n in range(7))
    text = f"{{version: 1, events: {{s0: {{table: drug}}{sets}}}, cohort: {{entry: s7}}, analyses: {{kind: count}}}}"
    assert read_back(resolved(text)).text().count("in the 9 days after") == 7


def test_only_the_rules_that_matter_are_stated():
    assert read_back(resolve(load(CASES / "diabetes_count.yaml"), AS_OF)).conventions == []
    rules = " ".join(read_back(resolved(RICH)).conventions)
    assert "at most 7 entries" in rules
    assert "outside 0 to 500" in rules
    assert "365.25" in rules


def test_a_set_that_only_picks_from_another_reads_as_one_written_with_its_table():
    def reading(events):
        concepts = {"metformin": {"include": [1]}}
        sets = {"any": {"table": "drug", "concepts": "metformin"}, "first_metformin": events | {"pick": "first"}}
        cohort = {"entry": "first_metformin", "where": [{"has": "any", "days": [1, 30]}]}
        spec = {"version": 1, "concepts": concepts, "events": sets, "cohort": cohort, "analyses": [{"kind": "count"}]}
        return read_back(resolve(parse(spec), AS_OF))

    assert reading({"of": "any"}) == reading({"table": "drug", "concepts": "metformin"})
    assert reading({"of": "any"}).steps[0].startswith("Has a first-ever metformin")


@pytest.mark.parametrize(("by", "words"), [("[]", "of the period from"), ("[year]", "of each interval from")])
def test_a_point_prevalence_without_calendar_strata_is_of_one_day(by, words):
    analysis = "{kind: prevalence, outcome: gout, point: true, period: {from: 2020-01-01, to: 2022-12-31}}"
    study = resolve(loads(f"version: 1\ncohort: {{entry: everyone}}\nby: {by}\nanalyses: [{analysis}]"), AS_OF)
    assert words in " ".join(read_back(study).text().split())


def test_every_field_of_a_regression_changes_the_read_back():
    """It takes no strata, so it cannot stand in the rich spec."""
    spec = """
    version: 1
    events: {fill: {table: drug}, ill: {table: condition}}
    cohort: {entry: fill}
    analyses:
      - kind: regression
        model: cox
        outcome: death
        days: [3, 300]
        terms:
          - {name: Asthma, where: {has: ill, days: [null, -1]}}
          - {name: Years, variable: age, limits: [2, 100], per: 5, centre: 40}
          - {name: Band, categories: {age: [30, 60]}, reference: 30-59}
          - {interaction: [Asthma, Years]}
      - {kind: regression, name: linear, model: linear, outcome: supply, limits: [0, 70], terms: [sex, race]}
    """
    test_changing_or_removing_any_one_field_changes_the_read_back(spec, 30)
