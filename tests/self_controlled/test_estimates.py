"""A case series, from a spec through real sites to the pooled rows."""

import csv
import datetime
import math

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.stats import binom

from site_agent.config import Policy
from tests.self_controlled.conftest import Person, ratios

PLAIN = {"age": False, "season": False, "before": 0}
YEAR = [(1, 365)]


def published(shared, name, outcome):
    cases = {}
    for row in csv.DictReader((shared / "reference" / f"sccs_mmr_{name}.csv").read_text().splitlines()):
        person = Person([(int(row["sta"]), int(row["end"]))], [int(row["mmr"])], [])
        cases.setdefault(row["case"], person).outcomes.append(int(row[outcome]))
    return list(cases.values())


def test_meningitis_after_mmr_is_as_published(shared, network):
    run = network(published(shared, "meningitis", "am"))(days=[15, 35], age={"days": [548]}, season=False, before=0)
    assert ratios(run)[""] == pytest.approx((12.037, 3.002, 48.259), abs=5e-4)


def test_thrombocytopenia_after_mmr_is_as_published(shared, network):
    keys = {"age": {"days": [427, 488, 549, 610, 671]}, "season": False, "before": 0, "recurrent": True}
    found = ratios(network(published(shared, "itp", "itp"))(days=[15, 28], other_windows=[[0, 14], [29, 42]], **keys))
    assert found[""] == pytest.approx((5.954, 2.519, 14.072), abs=5e-4)
    assert (found["days 0 to 14"][0], found["days 29 to 42"][0]) == pytest.approx((1.309, 2.600), abs=5e-4)


def tangled(count=70):
    """Persons with a gap in observation, doses whose windows overlap, several outcomes, and some deaths."""
    rng = np.random.default_rng(1)
    for _ in range(count):
        doses = sorted(set(rng.integers(200, 800, rng.integers(0, 6)).tolist()))
        outcomes = [*rng.integers(200, 900, rng.integers(1, 3)), *(day + rng.integers(-9, 30) for day in doses[:1])]
        born = datetime.date(2010, 1, 1) + datetime.timedelta(int(rng.integers(0, 700)))
        died = 850 if rng.random() < 0.2 else None
        yield Person([(250, 500), (560, died or 900)], doses, outcomes, born, died)


def by_the_day(persons, observed, recurrent):
    """The ratios of days 1 to 14 and 15 to 28, by a Poisson model of every day with a term for each person."""
    rows = []
    for n, person in enumerate(persons):
        seen = sorted(day for day in person.outcomes if any(a <= day <= b for a, b in person.periods))
        for day in (day for first, last in person.periods for day in range(first, last + 1) if observed(person, day)):
            since = [day - dose for dose in person.doses]
            latest = min((one for one in since if 1 <= one <= 28), default=None)
            before = any(-28 <= one < 0 for one in since)
            window = ("early" if latest <= 14 else "late") if latest else "0" if 0 in since else "-" if before else "+"
            birthday = person.born.replace(year=person.born.year + 2)
            rows.append((n, window, person.on(day) >= birthday, day in (seen if recurrent else seen[:1])))
    days = pd.DataFrame(rows, columns=["person", "window", "older", "ill"])
    days = days[days.groupby("person")["ill"].transform("any")]
    cells = days.groupby(["person", "window", "older"])["ill"].agg(["sum", "size"]).reset_index()
    terms = pd.get_dummies(cells[["person", "window", "older"]], columns=["person", "window"]).drop(columns="window_+")
    fit = sm.GLM(cells["sum"], terms.astype(float), sm.families.Poisson(), exposure=cells["size"]).fit()
    return [np.exp([fit.params[name], *fit.conf_int().loc[name]]) for name in ("window_early", "window_late")]


def since_first_dose(person, day):
    """For 200 days from the first that is observed, within its observation period."""
    seen = [(dose, last) for dose in person.doses for first, last in person.periods if first <= dose <= last]
    return any(dose <= day <= min(dose + 200, last) for dose, last in seen[:1])


def test_it_agrees_with_a_model_of_every_day_in_any_cohort(network):
    persons = list(tangled())
    run, keys = network(persons), {"days": [1, 14], "other_windows": [[15, 28]], "age": {"years": [2]}, "season": False}
    first, last = datetime.date(2011, 6, 1), datetime.date(2012, 12, 31)
    cohorts = [
        ({}, lambda person, day: True),
        ({"period": {"from": first, "to": last}}, lambda person, day: first <= person.on(day) <= last),
        ({"cohort": {"entry": "dose", "exit": {"day": 200}}}, since_first_dose),
    ]
    for study, observed in cohorts:
        found, expected = ratios(run(study, **keys)), by_the_day(persons, observed, recurrent=False)
        assert np.array([found[""], found["days 15 to 28"]]) == pytest.approx(np.array(expected), rel=1e-4)
    found, (early, _) = ratios(run(recurrent=True, **keys)), by_the_day(persons, cohorts[0][1], recurrent=True)
    assert found[""][0] == pytest.approx(early[0], rel=1e-4)


def alike(inside, outside, later=0, **more):
    """Cases of one year with a dose on day 100, and the outcome 10, 60 or 200 days after it."""
    return [Person(YEAR, [100], [100 + day], **more) for day in [10] * inside + [60] * outside + [200] * later]


def wald(inside, outside, odds):
    ratio, reach = inside / outside / odds, 1.959964 * math.sqrt(1 / inside + 1 / outside)
    return pytest.approx((ratio, ratio / math.exp(reach), ratio * math.exp(reach)), rel=1e-4)


def test_the_first_row_is_the_ratio_of_the_window_and_a_control_window_stands_alone(network):
    run = network(alike(30, 20, 40), policy=Policy())
    first = next(row for row in run().rows.to_pylist() if row["analysis"] == "self_controlled")
    assert (first["measure"], dict(first["stratum"])) == ("rate_ratio", {})
    assert ratios(run(**PLAIN))[""] == wald(30, 60, 28 / 337)
    assert ratios(run(age=False, season=False))[""] == wald(30, 60, 28 / 308)  # less 28 days before, and day 0
    assert ratios(run(control=[43, 98], **PLAIN))[""] == wald(30, 20, 28 / 56)


def test_each_subgroup_has_its_own_fit(network):
    found = ratios(network(alike(30, 20) + alike(12, 40, sex=8507))({"by": "sex"}, **PLAIN))
    assert (found["female"], found["male"]) == (wald(30, 20, 28 / 337), wald(12, 40, 28 / 337))


def test_a_subgroups_hidden_counts_cannot_be_had_by_taking_one_fit_from_another(network):
    """Both sites have 33 and 63 in all. An exact fit of the women would leave the men's 2 and 1, or their 1 and 2."""
    sites = [alike(33 - n, 60 + n) + alike(n, 3 - n, sex=8507) for n in (1, 2)]
    run = network(*sites, policy=Policy())({"by": "sex"}, **PLAIN)
    one, other = ([cell for cell in answer.cells if "sex" in cell.stratum] for answer in run.answers)
    assert one == other
    assert ratios(run, "site0")["female"] == pytest.approx(wald(32, 61, 28 / 337).expected, rel=0.06)


def test_repeated_records_of_one_illness_do_not_narrow_the_interval(network):
    persons = [one._replace(outcomes=[one.outcomes[0] + day for day in range(4)]) for one in alike(30, 60)]
    assert ratios(network(persons)(recurrent=True, **PLAIN))[""] == wald(30, 60, 28 / 337)


def test_what_leaves_is_the_same_whatever_a_hidden_count_is(network):
    run = network(alike(1, 60), alike(4, 60), policy=Policy())(**PLAIN)
    one, other = ([cell for cell in answer.cells if "window" in cell.stratum] for answer in run.answers)
    assert one == other
    assert [cell.fit.estimates for cell in one if cell.fit] == [(round(math.log(28 / 337), 2),)]


def test_a_run_of_records_has_the_odds_of_one_longer_outcome(network):
    persons = [one._replace(outcomes=[one.outcomes[0] + day for day in range(4)]) for one in alike(2, 200)]
    (answer,) = network(persons, policy=Policy())(recurrent=True, **PLAIN).answers
    (odds,) = (cell.fit.estimates[0] for cell in answer.cells if cell.fit)
    assert math.exp(odds) == pytest.approx((28 + 3) / 337, rel=0.03)


def test_an_estimate_beside_mostly_hidden_counts_says_so(network):
    run = network(*(alike(inside, 60) for inside in (12, 13, 2, 3, 4)), policy=Policy())(**PLAIN)
    assert ratios(run)[""][0] < ratios(run, "site0")[""][0]
    assert any("most sites hide a count" in one for one in run.warnings)


def test_a_site_with_no_case_in_the_window_lowers_the_pool(network):
    found = network(alike(9, 30), alike(0, 60))(**PLAIN)
    assert ratios(found)[""][0] == pytest.approx(9 / 90 / (28 / 337), rel=0.01)
    # Alone, it has the limit at which no case has a chance of 2.5%.
    estimate, low, high = ratios(found, "site1")[""]
    assert (estimate, low) == (None, None)
    assert binom.cdf(0, 60, 28 * high / (28 * high + 337)) == pytest.approx(0.025, rel=0.05)


def test_a_window_that_is_an_age_band_has_a_reason_and_no_ratio(network):
    run = network(alike(30, 20))(age={"days": [101, 129]}, season=False)
    assert ratios(run)[""] == (None, None, None)
    assert any("cannot tell the window from its other terms" in one for one in run.warnings)


def test_a_cohort_without_control_time_or_without_cases_has_a_reason_and_no_ratio(network):
    run = network(alike(30, 20))
    for cohort in ({"entry": "dose", "exit": {"day": 28}}, {"entry": "dose", "exit": {"day": 5}}):
        found = run({"cohort": cohort})
        assert ratios(found)[""] == (None, None, None)
        assert any("too few cases with both time in the window and control time" in one for one in found.warnings)
