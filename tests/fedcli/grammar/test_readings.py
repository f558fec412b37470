"""Questions, and the specs that they must give."""

import datetime
from pathlib import Path

import pytest

from benchmarks.grammar_coverage import AS_OF, outcomes, with_assumed_terms
from fedcli.grammar.question import plan
from specs.language.load import dumps, load, loads
from specs.language.resolution import resolve
from tests.fedcli.grammar.vocabulary import outline, searcher

Y2022 = "2022-01-01..2022-12-31"
NEW = "observed 365"
READINGS = {
    "How many patients are there?": "everyone; count",
    "How many women have hypertension?": "hypertension; female; count",
    "How many women over 65 have type 2 diabetes and take metformin but not insulin?":
        "latest; has {type_2_diabetes}; female; age gt 65; has metformin; not has insulin; count",
    "number of patients with asthma, COPD or heart failure": "asthma|copd|heart_failure; count",
    "count men aged 65+ on statins": "latest; has {statins}; male; age ge 65; count",
    "How many people 65 or older have had a heart attack?": "latest; has {myocardial_infarction}; age ge 65; count",
    "How many patients between 18 and 35 years old have anaemia?": "latest; has {anemia}; age ge 18 le 35; count",
    "How many patients aged 18-35 have Crohn’s disease": "latest; has {crohns_disease}; age ge 18 le 35; count",
    "How many patients ≥ 40 yo have gout?": "latest; has {gout}; age ge 40; count",
    "How many patients under 20 or over 40 have gout?": "latest; has {gout}; (age lt 20 or age gt 40); count",
    "How many children under 21 have asthma?": "latest; has {asthma}; age lt 21; count",
    "How many adults under 65 have asthma?": "latest; has {asthma}; age ge 18; age lt 65; count",
    "How many non-Hispanic black women have chronic kidney disease (CKD)?":
        "chronic_kidney_disease; not_hispanic; black; female; count",
    "How many diabetics are not on insulin?": "diabetes; not has insulin; count",
    "How many patients have neither asthma nor COPD?": "everyone; not has asthma|copd; count",
    "How many patients don't have asthma or COPD?": "everyone; not has asthma|copd; count",
    "How many patients do not have both asthma and COPD?": "everyone; not (has asthma and has copd); count",
    "How many patients have gout and (asthma or COPD)?": "gout; has asthma|copd; count",
    "How many patients have gout and either asthma or COPD?": "gout; has asthma|copd; count",
    "How many patients have asthma or COPD but not gout?": "asthma|copd; not has gout; count",
    "How many patients have gout and asthma, or COPD?": "gout|copd; ((has gout and has asthma) or has copd); count",
    "How many patients have gout, take aspirin and are over 65?": "latest; has {gout}; has aspirin; age gt 65; count",
    "How many patients take aspirin among men with gout?": "gout; male; has aspirin; count",
    "How many patients with gout had a stroke in 2022?": f"stroke[{Y2022}]; has gout; count",
    "In 2022, how many patients with gout had a stroke?": f"stroke[{Y2022}]; has gout; count",
    "How many patients had flu in the past year?": "influenza[today-1y+1d..today]; count",
    "How many patients had flu since March 2020?": "influenza[2020-03-01..]; count",
    "How many patients had flu before 2020 and had a stroke after 2020?":
        "influenza[..2019-12-31]; has stroke[2021-01-01..]; count",
    "How many patients had a colonoscopy between 2019 and 2021?": "colonoscopy[2019-01-01..2021-12-31]; count",
    "How many patients started Ozempic in 2022?": f"first(semaglutide)[{Y2022}]; count",
    "How many children were there in 2022?": f"everyone; age lt 18; period {Y2022}; count",
    "How many patients had no HbA1c test in 2022?": f"everyone; not has hba1c[{Y2022}]; period {Y2022}; count",
    "How many patients died in 2022?": f"everyone; has death[{Y2022}]; count",
    "How many patients with COPD were hospitalised, by year and sex?":
        "inpatient_visit; has copd; pick all; by year sex; count",
    "How many patients have gout? Break down by age group, race and ethnicity":
        "latest; has {gout}; by age race ethnicity; count",
    "prevalence of asthma in children in 2022 by sex":
        f"everyone; age lt 18; period {Y2022}; by sex; prevalence asthma",
    "asthma prevalence by year": "everyone; by year; prevalence asthma",
    "What is the prevalence of gout among patients with CKD in 2022?":
        f"chronic_kidney_disease; pick all; prevalence gout period {Y2022}",
    "prevalence of gout in adults with CKD in 2022":
        f"everyone; age ge 18; has chronic_kidney_disease[..2022-12-31]; period {Y2022}; prevalence gout",
    "prevalence of statin use in 2022": f"everyone; period {Y2022}; prevalence statins lookback 0",
    "What proportion of patients with gout have CKD?": "everyone; has gout; prevalence chronic_kidney_disease",
    "Among women with gout, what percentage take allopurinol?": "everyone; female; has gout; prevalence allopurinol",
    "percentage of adults with obesity": "latest; age ge 18; prevalence {latest; has {obesity}; age ge 18}",
    "What share of patients with gout are women?": "gout; pick all; prevalence {gout; female}",
    "What percent of patients with AF are not on anticoagulants?":
        "atrial_fibrillation; pick all; prevalence {atrial_fibrillation; not has anticoagulants}",
    "What proportion of children had flu in 2022?":
        f"everyone; age lt 18; prevalence start(influenza[{Y2022}]) period {Y2022} lookback 0",
    "risk of GI bleeding within 60 days of starting celecoxib":
        f"first(celecoxib); {NEW}; not had gi_bleed; risk gi_bleed days (1, 60)",
    "Among new users of ACE inhibitors, how many had angioedema within 90 days?":
        f"first(ace_inhibitors); {NEW}; not had angioedema; risk angioedema days (1, 90)",
    "What proportion of patients who started warfarin in 2022 had a stroke within 6 months?":
        f"first(warfarin); {NEW}; {Y2022}; not had stroke; risk stroke days (1, 183)",
    "1-year risk of stroke after starting warfarin or apixaban in adults with AF, by sex":
        f"first(warfarin|apixaban); {NEW}; age ge 18; had atrial_fibrillation; not had stroke; by sex; "
        "survival stroke days (1, 365)",
    "What is the risk of death in the 30 days after a heart attack?":
        "first(myocardial_infarction); risk death days (0, 30)",
    "How many patients were hospitalized within 2 weeks of starting an SSRI?":
        f"first(ssris); {NEW}; risk inpatient_visit days (1, 14)",
    "How many patients over 65 with gout had a stroke?": "stroke; age gt 65; has gout; count",
    "How many patients had flu in 2010 or 2012?":
        "influenza[(2010-01-01..2010-12-31 or 2012-01-01..2012-12-31)]; count",
    "How many patients had a flu shot last year?": "influenza_vaccine[2023-01-01..2023-12-31]; count",
    "How many patients had flu in the last year?": "influenza[today-1y+1d..today]; count",
    "How many patients have a history of gout?": "gout; count",
    "How many patients with diabetes have a history of gout?": "diabetes; has gout; count",
    "How many patients with a history of gout had a stroke?": "stroke[has gout days (None, -1)]; count",
    "How many patients had a stroke in 2022 with no prior stroke or TIA?":
        f"stroke[{Y2022}][not has stroke|transient_ischemic_attack days (None, -1)]; count",
    "How many patients with stroke had previous AF?":
        "stroke; has atrial_fibrillation[has first(stroke) days (1, None)]; count",
    "What proportion of patients with a history of gout had a stroke?":
        "everyone; has gout; prevalence stroke[has gout days (None, -1)]",
    "risk of stroke within 90 days of starting warfarin in patients with a history of stroke":
        f"first(warfarin); {NEW}; has stroke days (None, -1); risk stroke days (1, 90)",
    "How many patients died within 30 days of a stroke?": "first(stroke); risk death days (0, 30)",
    "1-year mortality after MI": "first(myocardial_infarction); survival death days (0, 365)",
    "30-day risk of death after a hospitalization in 2022":
        f"first(inpatient_visit[{Y2022}]); risk death days (0, 30)",
    "How many men and women have gout?": "gout; (male or female); by sex; count",
    "prevalence of gout in men vs women": "everyone; (male or female); by sex; prevalence gout",
    "How many patients aged 50 have high cholesterol?": "latest; has {hyperlipidemia}; age eq 50; count",
    "How many women in their 60s had gout?": "gout; female; age ge 60 le 69; count",
    "How common is asthma?": "everyone; prevalence asthma",
    "How many patients have type 1 or type 2 diabetes?": "type_1_diabetes|type_2_diabetes; count",
    "How many patients have breast or lung cancer?": "breast_cancer|lung_cancer; count",
    "How many non-diabetic patients take metformin?": "metformin; not has diabetes; count",
    "How many patients have gout, excluding women with CKD?":
        "gout; not (female and has chronic_kidney_disease); count",
    "What share of patients take aspirin, excluding those with a stroke, by sex?":
        "everyone; not has stroke; by sex; prevalence aspirin",
}  # fmt: skip


def no_search(text, domains):
    raise AssertionError(f"the library should know '{text}'")


@pytest.mark.parametrize(("question", "expected"), READINGS.items())
def test_a_question_gives_its_spec(question, expected):
    study = plan(question, no_search, datetime.date(2024, 6, 30)).study
    assert outline(study) == expected
    assert study.title == question
    assert loads(dumps(study)) == study
    resolve(study, datetime.date(2024, 6, 30))


@pytest.mark.parametrize(
    ("question", "plainer"),
    [
        ("1-year incidence of stroke after starting warfarin", "risk of stroke within 1 year of starting warfarin"),
        ("cumulative incidence of stroke at 5 years after AF", "risk of stroke within 5 years of AF"),
        ("Among patients with AF, how many died within 1 year of diagnosis?", "risk of death within 1 year of AF"),
        ("Which drugs are most common in patients with gout?", "top 10 drugs in patients with gout"),
        ("Has the incidence of stroke fallen since 2010?", "incidence of stroke since 2010 by year"),
        ("How many patients had gout, by year of diagnosis?", "How many patients had gout by year?"),
        ("How many have HbA1c greater than or equal to 7%?", "How many have HbA1c >= 7%?"),
        ("How many had ALT or AST > 3x ULN?", "How many had ALT > 3x ULN or AST > 3x ULN?"),
    ],
)
def test_two_wordings_give_one_spec(question, plainer):
    assert plan(question, no_search).study.replace(title=plainer) == plan(plainer, no_search).study


def test_the_diabetes_count_is_the_known_case():
    known = load(Path(__file__).parents[2] / "cases" / "diabetes_count.yaml")
    study = plan("How many patients have type 2 diabetes?", no_search).study
    for one in (known, study):
        (concepts,) = one.concepts.values()
        assert (concepts.include[0].id, concepts.include[0].descendants) == (201826, True)
        assert not concepts.exclude
    assert study.events[study.cohort.entry] == known.events["diagnosis"]
    assert (study.cohort.replace(entry="diagnosis"), study.analyses) == (known.cohort, known.analyses)


@pytest.mark.parametrize(
    ("written", "codes", "tables"),
    [
        ("ICD-10 I20-I22", ["ICD10CM:I20*", "ICD10CM:I21*", "ICD10CM:I22*"], ["condition"]),
        ("CPT codes 92960, 92961", ["CPT4:92960", "CPT4:92961"], ["procedure"]),
        ("NDC 0002-1433-80", ["NDC:0002-1433-80"], ["drug"]),
        (
            "a bypass defined by ICD-9 codes (36.10 to 36.11) and ICD-10 Z95.1",
            ["ICD9Proc:36.10*", "ICD9Proc:36.11*", "ICD10CM:Z95.1*"],
            ["procedure", "condition", "observation"],
        ),
    ],
)
def test_listed_codes_are_a_term(written, codes, tables):
    study = plan(f"How many patients had {written}?", no_search).study
    assert [list(one.codes) for one in study.concepts.values()] == [codes]
    assert list(study.events[study.cohort.entry].table) == tables


def test_a_risk_states_its_defaults():
    choices = " ".join(plan("risk of GI bleeding within 60 days of starting celecoxib", no_search).choices)
    for default in ("first record of celecoxib", "365 days", "are left out", "stop the drug"):
        assert default in choices


def test_half_of_the_public_questions_are_read(shared):
    search = with_assumed_terms(searcher(shared / "vocab"))
    for group in ("epi_text_to_sql", "medcp tiers 1-4"):
        read = [one.read for one in outcomes(shared / "questions", lambda text: plan(text, search, AS_OF), group)]
        assert sum(read) >= len(read) / 2, group
