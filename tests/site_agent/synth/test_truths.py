import numpy as np
import pandas as pd
import pytest
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.formula.api import glm
from statsmodels.genmod.families import Poisson
from statsmodels.stats.contingency_tables import Table2x2
from statsmodels.stats.proportion import proportion_confint

from site_agent.synth.truths import EFFECTS, LINK, NEGATIVE_CONTROLS, PREVALENCE, REACTION, RISKS
from tests.site_agent.synth.queries import diagnosed, exposed, first, new_users, one


@pytest.fixture(params=["demo", "large"])
def sites(request, hospitals, large):
    return list(hospitals.values()) if request.param == "demo" else [large]


def total(sites, sql):
    return np.sum([db.execute(sql).fetchone() for db in sites], axis=0)


def hazard_ratio(users, adjusted=True):
    """The estimate and its 95% interval."""
    fit = PHReg(users["days"], users.iloc[:, 2 : None if adjusted else 3], users["event"]).fit()
    return np.exp([fit.params[0], *fit.conf_int()[0]])


def cohort(sites, effect, outcome):
    return pd.concat(new_users(db, effect, outcome) for db in sites)


def test_the_prevalence_is_recovered(sites):
    cases, persons = total(
        sites, f"SELECT count(day), count(*) FROM person LEFT JOIN {first(diagnosed('Asthma'))} USING (person_id)"
    )
    low, high = proportion_confint(cases, persons, method="wilson")
    assert low < PREVALENCE.share < high


@pytest.mark.parametrize("truth", RISKS, ids=lambda truth: truth.drug)
def test_the_risk_after_a_first_exposure_is_recovered(sites, truth):
    cases, persons = total(
        sites,
        f"""SELECT count(*) FILTER (EXISTS (FROM {diagnosed(truth.outcome)} o
                WHERE o.person_id = i.person_id AND o.day - i.day BETWEEN 1 AND {truth.days})), count(*)
            FROM {first(exposed(truth.drug))} i""",
    )
    low, high = proportion_confint(cases, persons, method="wilson")
    assert cases > 50
    assert low < truth.risk < high


@pytest.mark.parametrize("truth", EFFECTS, ids=lambda truth: truth.outcome)
def test_adjustment_recovers_the_hazard_ratio(sites, truth):
    _, low, high = hazard_ratio(cohort(sites, truth, truth.outcome))
    assert low < truth.hazard_ratio < high


def test_the_crude_ratio_points_the_wrong_way_and_the_adjusted_one_the_right_way(sites):
    users = cohort(sites, EFFECTS[0], EFFECTS[0].outcome)
    (_, crude_low, _), (_, _, adjusted_high) = hazard_ratio(users, adjusted=False), hazard_ratio(users)
    assert adjusted_high < 1 < crude_low


def test_a_drug_without_effect_looks_protective_when_crude(large):
    _, _, high = hazard_ratio(new_users(large, EFFECTS[1], EFFECTS[1].outcome), adjusted=False)
    assert high < EFFECTS[1].hazard_ratio == 1


@pytest.mark.parametrize("outcome", NEGATIVE_CONTROLS)
def test_negative_controls_show_no_effect_on_the_demo(hospitals, outcome):
    users = cohort(hospitals.values(), EFFECTS[0], outcome)
    _, low, high = hazard_ratio(users)
    assert users["event"].sum() > 100
    assert low < 1 < high


def odds_ratio_interval(sites, a, b):
    cells = total(
        sites,
        f"""SELECT count_if(a AND b), count_if(a AND NOT b), count_if(b AND NOT a), count_if(NOT (a OR b))
            FROM (SELECT person_id IN (SELECT person_id FROM {diagnosed(a)}) AS a,
                person_id IN (SELECT person_id FROM {diagnosed(b)}) AS b FROM person)""",
    )
    return Table2x2(cells.reshape(2, 2)).oddsratio_confint()


def test_the_link_is_recovered_and_an_unlinked_pair_shows_none(sites):
    low, high = odds_ratio_interval(sites, LINK.condition, LINK.partner)
    assert 2 < low < LINK.odds_ratio < high
    low, high = odds_ratio_interval(sites, PREVALENCE.condition, LINK.partner)
    assert low < 1 < high


def test_bleeds_after_celecoxib_are_visible_by_sex_except_at_the_small_hospital(hospitals):
    sql = f"""SELECT coalesce(min(n), 0) FROM (
        SELECT count(DISTINCT person_id) n FROM {first(exposed("celecoxib"))} i
        JOIN {first(diagnosed("Gastrointestinal bleeding"))} o USING (person_id)
        JOIN person USING (person_id) JOIN observation_period USING (person_id)
        WHERE o.day - i.day BETWEEN 1 AND 60
            AND i.day BETWEEN observation_period_start_date + 365 AND observation_period_end_date
        GROUP BY gender_concept_id)"""
    visible = {name: one(db, sql) >= 11 for name, db in hospitals.items()}
    assert visible == {"north": True, "south": True, "lakeside": False}


def test_the_rate_ratio_after_a_vaccine_is_recovered(sites):
    """Among those with a dose, by a Poisson model of their days, with a term for each month."""
    query = f"""
        WITH doses AS {exposed(REACTION.vaccine)},
        days AS (SELECT person_id, unnest(generate_series(observation_period_start_date, observation_period_end_date,
                     INTERVAL 1 DAY))::DATE AS day FROM observation_period SEMI JOIN doses USING (person_id))
        SELECT coalesce(d.day - v.day <= {REACTION.days}, false)::INT AS at_risk, month(d.day) AS month,
            count(o.day) AS outcomes, count(*) AS days
        FROM days d ASOF LEFT JOIN doses v ON v.person_id = d.person_id AND v.day < d.day
        LEFT JOIN {diagnosed(REACTION.outcome)} o ON o.person_id = d.person_id AND o.day = d.day GROUP BY ALL"""
    rows = pd.concat(db.execute(query).df() for db in sites)
    fit = glm("outcomes ~ at_risk + C(month)", rows, family=Poisson(), exposure=rows["days"]).fit()
    low, high = np.exp(fit.conf_int().loc["at_risk"])
    assert 2 < low < REACTION.rate_ratio < high
