"""Questions asked of five people, whose answers can be counted by eye."""

import pytest

from fedcli.grammar.question import plan
from specs.language.load import dumps
from tests.tiny_site import TODAY, cells_of, make_site

GOUT, STROKE, FLU, ASPIRIN, HBA1C = 440674, 381316, 4266367, 1112807, 3004410
PERCENT, INPATIENT = 8554, 9201


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return make_site(
        tmp_path_factory.mktemp("answers"),
        person=[(1, 8532, 1940, 1, 1), (2, 8507, 1950, 1, 1), (3, 8532, 1980, 1, 1), (4, 8507, 1990, 1, 1),
                (5, 8532, 2010, 1, 1)],
        observation_period=[(n, "2000-01-01", "2020-12-31") for n in (1, 2, 3)]
        + [(4, "2005-01-01", "2020-12-31"), (5, "2010-01-01", "2020-12-31")],
        condition_occurrence=[
            (1, 1, GOUT, "2001-01-01"), (2, 1, STROKE, "2020-12-31"),
            (3, 2, STROKE, "2010-01-01"), (4, 2, GOUT, "2012-01-01"), (5, 2, GOUT, "2013-01-01"),
            (6, 3, GOUT, "2015-06-01"), (7, 3, FLU, "2015-02-01"),
            (8, 4, GOUT, "2002-01-01"),  # before observation
            (9, 5, FLU, "2012-03-01"), (10, 5, FLU, "2018-03-01"),
        ],
        drug_exposure=[(1, 2, ASPIRIN, "2009-12-01", "2010-01-29", 60),
                       (2, 1, ASPIRIN, "2005-01-01", "2005-01-30", 30),
                       (3, 3, ASPIRIN, "2015-02-01", "2015-02-10", 10)],
        visit_occurrence="visit_occurrence_id,person_id,visit_concept_id,visit_start_date,visit_end_date\n"
        f"1,1,{INPATIENT},2003-01-01,2003-01-05\n2,1,{INPATIENT},2020-12-29,2020-12-31\n"
        f"3,2,{INPATIENT},2010-01-02,2010-01-09\n4,5,{INPATIENT},2012-03-01,2012-03-02\n",
        measurement=[(1, 1, HBA1C, "2019-01-01", 9, PERCENT), (2, 1, HBA1C, "2020-06-01", 6, PERCENT),
                     (3, 2, HBA1C, "2020-03-01", 8, PERCENT)],
        death=[(1, "2020-12-31"), (2, "2020-06-30")],
        concept=[(n, f"concept {n}", domain, "Test", "Test", "S", n) for n, domain in
                 [(GOUT, "Condition"), (STROKE, "Condition"), (FLU, "Condition"), (ASPIRIN, "Drug"),
                  (HBA1C, "Measurement"), (INPATIENT, "Visit")]],
    )  # fmt: skip


def answer(site, question, *stratum):
    """Cases, if the answer has them, and members."""
    cells = cells_of(site, dumps(plan(question, lambda text, domains: [], TODAY).study))
    found = {key[1]: cell.size.low for key, cell in cells.items() if key[0] != "attrition" and key[2:] == stratum}
    return (found["cases"], found["members"]) if "cases" in found else found["members"]


ANSWERS = {
    "How many patients have gout?": 3,
    "How many patients over 65 have gout?": 2,
    "How many patients over 65 had gout?": 0,
    "How many adults have gout?": 3,
    "What proportion of patients over 65 have gout?": (2, 2),
    "What proportion of patients over 65 had gout?": (0, 2),
    "prevalence of gout in patients over 65": (2, 2),
    "How many patients had flu in 2012 or 2018?": 1,
    "How many patients with a history of gout had a stroke?": 1,
    "How many patients had a stroke with no prior gout?": 1,
    "What proportion of patients with stroke had prior gout?": (1, 2),
    "How many patients died within 30 days of a stroke?": (1, 2),
    "How many patients have HbA1c over 7%?": 2,
    "How many patients have HbA1c over 53 mmol/mol in 2020?": 1,
    "How many patients whose latest HbA1c is over 7 have gout?": 1,
    "What proportion of patients with gout had an HbA1c between 5.5 and 6.5%?": (1, 4),
    "How many patients had at least 2 diagnoses of gout?": 1,
    "How many patients were diagnosed with flu at least twice since 2013?": 0,
    "How many patients had fewer than 2 diagnoses of flu?": 4,
    "How many patients have at least 2 of gout, stroke and flu?": 3,
    "How many patients had a stroke while taking aspirin?": 1,
    "How many patients had a stroke after starting aspirin?": 2,
    "How many patients had gout before starting aspirin?": 1,
    "What share of patients with stroke took aspirin in the 3 months before diagnosis?": (1, 2),
    "What share of patients with stroke never had gout before diagnosis?": (1, 2),
    "What share of patients with stroke took aspirin within 30 days of diagnosis?": (0, 2),
    "How many patients started aspirin within 30 days of flu?": (1, 2),  # person 3, on the day itself
    "How many patients had gout after age 61?": 1,
    "How many patients developed gout after starting aspirin?": 2,
    "What proportion of patients with gout were over 65?": (0, 3),
    "How many patients were hospitalized for stroke?": 1,
    "How many hospitalizations for stroke or flu were there?": 2,
    "mortality within 30 days of hospitalization for stroke": (1, 1),  # the second stay of person 1
    "How many patients have HbA1c over 7 and under 9?": 1,
    "How many patients have had gout before age 62?": 2,
    "How many 40 year old women have gout?": 1,
    "How many patients over 65 with a history of stroke take aspirin?": 0,
    "How many gout diagnoses were there?": 4,
    "How many new cases of gout since 2013?": 1,
    "How many active patients have gout?": 0,
    "incidence of flu in 2015": (1, 4 * 365 - 333),  # person 5 had it before, and person 3 has it on 1 February
    "incidence of stroke in patients over 79 with gout": (1, 365),  # person 1, from the day after turning 80
    "How many patients have gout?; only women; over 65": 1,
}


@pytest.mark.parametrize(("question", "expected"), ANSWERS.items())
def test_a_question_gets_its_answer(site, question, expected):
    assert answer(site, question) == expected


def test_a_list_leaves_out_what_selected_the_people(site):
    cells = cells_of(site, dumps(plan("top 5 comorbidities of patients with gout", None).study))
    assert {key[2]: cell.size.low for key, cell in cells.items() if key[0] == "top" and key[2:]} == {
        str(STROKE): 2,
        str(FLU): 1,
    }


def test_a_count_by_code_lists_the_records_at_those_ages(site):
    cells = cells_of(site, dumps(plan("How many patients under 40 had gout or flu, by code?", None).study))
    assert {key[2]: cell.size.low for key, cell in cells.items() if key[0] == "codes" and key[2:]} == {
        str(GOUT): 1,
        str(FLU): 2,
    }


@pytest.mark.parametrize(
    ("question", "total"),
    [
        ("mean HbA1c", 6 + 8),
        ("mean HbA1c in 2019", 9),
        ("average age of patients with gout", 80 + 70 + 40),
        ("mean age at diagnosis of flu", 35 + 2),
    ],
)
def test_a_mean_adds_up_one_value_for_each_person(site, question, total):
    assert cells_of(site, dumps(plan(question, None).study))["distribution", "values"].size.low == total


def test_an_age_band_agrees_with_the_question_about_that_age(site):
    assert answer(site, "How many patients have gout by age?", "65-79") == 1
    assert answer(site, "How many patients aged 65 to 79 have gout?") == 1
    assert answer(site, "What percentage have gout by age?", "65-79") == (1, 1)


@pytest.mark.parametrize(
    ("question", "expected"),
    [("What percentage had flu", (1, 5)), ("What percentage of patients with gout had flu", (1, 4))],
)
def test_a_year_agrees_with_the_question_about_that_year(site, question, expected):
    assert answer(site, f"{question} by year", "2015") == answer(site, f"{question} in 2015") == expected
