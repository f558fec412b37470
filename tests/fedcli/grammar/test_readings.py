"""Questions that follow or describe a few patients. Each answer is worked out by hand from their charts."""

from datetime import date

import pytest

from tests.fedcli.grammar.planted import each, wards

CHARTS = {
    # The first course of all but Cat ends on 31 March. Dan joined too lately to be a new user.
    "users": """
ann F 1940; celecoxib 2015-01-01 90; gi_bleed 2015-01-31
bob M 1950; celecoxib 2015-01-01 90; gi_bleed 2015-02-01
cat F 1960; celecoxib 2015-01-01 10; gi_bleed 2015-12-31
dan M 1970; joined 2014-06-01; celecoxib 2015-01-01 90; gi_bleed 2015-01-11
eve F 1980; gi_bleed 2012-01-01; celecoxib 2015-01-01 90; gi_bleed 2015-01-11
fay F 1990; celecoxib 2015-01-01 90; gout 2014-01-01
gus M 1945; gi_bleed 2015-07-01
""",
    "deaths": """
ann F 1940; stroke 2012-01-01; died 2012-01-01
bob M 1950; stroke 2012-01-01; died 2012-01-31
cat F 1960; stroke 2012-01-01; died 2012-02-01
dan M 1970; stroke 2012-01-01; stroke 2019-01-01; died 2019-01-10; lung_cancer 2014-06-01
eve F 1980; lung_cancer 2012-01-01; lung_cancer 2016-01-01; died 2017-06-01
fay F 1990; lung_cancer 2012-01-01; stroke 2016-01-01
""",
    # The first stay for heart failure ends on 5 March. Cat is transferred, Dan dies in hospital.
    "stays": """
ann F 1940; inpatient_visit 2015-03-01 4; congestive_heart_failure 2015-03-01; inpatient_visit 2015-04-04 1
bob M 1950; inpatient_visit 2015-03-01 4; congestive_heart_failure 2015-03-05; inpatient_visit 2015-04-05 1
cat F 1960; inpatient_visit 2015-03-01 4; congestive_heart_failure 2015-03-02; inpatient_visit 2015-03-05 6
dan M 1970; inpatient_visit 2015-03-01 4; congestive_heart_failure 2015-03-02; died 2015-03-05
eve F 1980; congestive_heart_failure 2014-01-01; inpatient_visit 2015-03-01 4; inpatient_visit 2015-03-20 2
""",
    # Bob refills after 20 days without a supply, and Cat after 70. Dan switches, Eve adds a drug, Gus leaves.
    "courses": """
ann F 1940; type_2_diabetes 2014-12-22; metformin 2015-01-01 400; hba1c 2022-06-01 7; hba1c 2015-01-01 9
bob M 1950; type_2_diabetes 2015-01-01; metformin 2015-01-01 30; metformin 2015-02-20 30; hba1c 2020-06-01 8
cat F 1960; metformin 2015-01-01 30; metformin 2015-04-11 30; type_2_diabetes 2016-01-01; hba1c 2021-06-01 6
dan M 1970; metformin 2015-01-01 60; insulin 2015-03-01 3000; type_2_diabetes 2014-01-01
    ; hba1c 2022-01-01 12; hba1c 2022-06-01 10
eve F 1980; metformin 2015-01-01 90; insulin 2015-03-01 30; metformin 2015-04-01 300
fay F 1990; joined 2014-06-01; metformin 2015-01-01 30; emergency_visit 2022-01-01; emergency_visit 2022-05-01
gus M 1945; metformin 2015-01-01 30; left 2015-02-10
""",
}
RISKS = {
    "users": {
        "risk of GI bleeding within 30 days of starting celecoxib": "ann / ann bob cat fay",
        "How many patients had a GI bleed within 31 days of starting celecoxib?": "ann bob / ann bob cat fay",
        "1-year risk of GI bleeding after starting celecoxib": "ann bob cat / ann bob cat fay",
        "1-year risk of GI bleeding while taking celecoxib": "ann bob / ann bob cat fay",
        "90-day risk of GI bleeding in new users of celecoxib over 70": "ann / ann",
        "risk of GI bleeding within 90 days of starting celecoxib in patients with prior GI bleeding": "eve / eve",
        "90-day risk of GI bleeding after starting celecoxib, with vs without gout [gout]": "/ fay",
    },
    "deaths": {
        "30-day mortality rate after a stroke": "ann bob / ann bob cat dan fay",
        "mortality rate within 30 days after a stroke": "ann bob / ann bob cat dan fay",
        "30-day mortality after a stroke in 2016": "/ fay",
        "5-year survival of patients with lung cancer": "dan / dan eve fay",
        "What proportion of patients with lung cancer died within 6 years of diagnosis?": "dan eve / dan eve fay",
    },
    "stays": {
        "30 day readmission rate for CHF": "ann / ann bob cat",
        "90-day readmission rate after hospitalization for heart failure": "ann bob / ann bob cat",
        "30-day readmission rate": "ann eve / ann bob cat eve",
    },
    "courses": {
        "What proportion of patients stop metformin within 1 year?": "bob cat dan / ann bob cat dan eve gus",
        "What proportion of patients stop metformin within 45 days?": "cat / ann bob cat dan eve gus",
        "How many patients switched from metformin to insulin?": "dan",
        "What proportion of diabetics start metformin within 30 days of diagnosis?": "ann bob / ann bob dan",
    },
}


def days(first, last):
    return (date.fromisoformat(last) - date.fromisoformat(first)).days + 1


# The cases, and each patient's days at risk.
RATES = {
    "users": {
        "incidence of GI bleeding in 2015": (  # Dan's bleed is in his first year of records, and Eve's is her second
            "ann bob cat gus", {"ann": 31, "bob": 32, "cat": 365, "fay": 365, "gus": 182},
        ),
        "incidence of GI bleeding in women in 2015": ("ann cat", {"ann": 31, "cat": 365, "fay": 365}),
        "incidence of GI bleeding among patients taking celecoxib": (
            "ann bob dan", {"ann": 30, "bob": 31, "cat": 9, "dan": 10, "fay": 89},
        ),
        "incidence of GI bleeding after starting celecoxib": (
            "ann bob cat", {"ann": 30, "bob": 31, "cat": 364, "fay": days("2015-01-02", "2022-12-31")},
        ),
        "incidence of GI bleeding in patients with gout": ("", {"fay": days("2014-01-02", "2022-12-31")}),
    },
    "deaths": {
        "incidence of stroke in patients with lung cancer": (
            "fay", {"eve": days("2012-01-02", "2017-06-01"), "fay": days("2012-01-02", "2016-01-01")},
        ),
        "mortality rate in 2017": ("eve", {"dan": 365, "eve": 152, "fay": 365}),
    },
}  # fmt: skip
# Each patient's value, or the sum of their values.
MEANS = {
    "courses": {
        "Mean age of patients starting metformin": {"ann": 75, "bob": 65, "cat": 55, "dan": 45, "eve": 35, "gus": 70},
        "average age of patients with diabetes": {"ann": 82, "bob": 72, "cat": 62, "dan": 52},
        "mean age at diagnosis of type 2 diabetes": {"ann": 74, "bob": 65, "cat": 56, "dan": 44},
        "mean HbA1c in diabetics": {"ann": 7, "cat": 6, "dan": 10},
        "avg a1c in diabetics on insulin": {"dan": 10},
        "mean HbA1c in 2020": {"bob": 8},
        "average duration of metformin treatment": {"ann": 400, "bob": 80, "cat": 30, "dan": 60, "eve": 390, "gus": 30},
        "mean time from diagnosis of type 2 diabetes to metformin": {"ann": 10, "bob": 0, "dan": 365},
        "average number of ED visits per patient in 2022":
            {"ann": 0, "bob": 0, "cat": 0, "dan": 0, "eve": 0, "fay": 2},
        "adherence to metformin": {"ann": 1, "bob": 60 / 365, "cat": 60 / 365, "dan": 60 / 365, "eve": 1},
    },
    "stays": {"average length of stay for heart failure": {"ann": 4, "bob": 4, "cat": 4, "dan": 4}},
}  # fmt: skip
ward = wards(CHARTS)


@each(RISKS)
def test_a_risk_follows_the_right_patients(ward, name, question, expected):
    assert ward(name).answer(question) == expected


@each(RATES)
def test_an_incidence_has_the_right_cases_and_days(ward, name, question, expected):
    cells, (cases, at_risk) = ward(name).cells(question), expected
    assert (ward(name).who(cells.get(("cases",))), ward(name).who(cells["members",])) == (cases, " ".join(at_risk))
    assert cells["members",].sum.low == ward(name).total(**at_risk)


@each(MEANS)
def test_a_mean_adds_up_the_right_values(ward, name, question, expected):
    cells = ward(name).cells(question)
    assert ward(name).who(cells["measured",]) == " ".join(expected)
    assert cells["values",].sum.low == pytest.approx(ward(name).total(**expected), rel=1e-4)


def test_table_1_describes_new_users_on_their_first_day(ward):
    cells = ward("courses").cells("Table 1 for patients starting metformin")
    assert ward("courses").who(cells["members",]) == "ann bob cat dan eve gus"
    assert ward("courses").who(cells["cases", "diabetes"]) == "ann bob dan"


def test_a_standardised_rate_counts_by_age_and_sex(ward):
    found = ward("users").answer("age-standardised incidence of GI bleeding in 2015 [70-79, female]")
    assert found == "ann / ann"
