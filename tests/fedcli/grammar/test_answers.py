"""Counts, shares and prevalence, asked of a few patients. Each answer is worked out by hand from their charts.

The data end on 2022-12-31. Their last 90 days start on 2022-10-03, 365 on 2022-01-01, and 730 on 2021-01-01.
"""

from tests.fedcli.grammar.planted import concept_id, each, wards

CHARTS = {
    # Bob's supply reaches 3 October, and Cat's ends the day before. Cat is 65 and Dan 66.
    "hearts": """
ann F 1940; heart_failure 2012-05-01; empagliflozin 2022-12-01 30
bob M 1950; heart_failure 2012-05-01; empagliflozin 2022-09-04 30
cat F 1957; heart_failure 2012-05-01; empagliflozin 2022-09-03 30
dan M 1956; heart_failure 2022-06-01
eve F 1930; heart_failure 2012-05-01; empagliflozin 2022-11-01 30; died 2022-12-01
fay F 1980; heart_failure 2012-05-01; empagliflozin 2022-06-01 30; left 2022-06-30
gus M 1945; heart_failure 2012-05-01; left 2021-12-31
hal M 2010; empagliflozin 2022-12-20 30
""",
    "results": """
ann F 1940; type_2_diabetes 2012-01-01; egfr 2022-06-01 25; metformin 2022-12-01 30; hba1c 2022-01-01 10
bob M 1950; type_2_diabetes 2012-01-01; egfr 2021-06-01 25; egfr 2022-06-01 50; metformin 2022-12-01 30
    ; hba1c 2021-12-31 9.5; insulin 2022-12-01 30
cat F 1970; type_2_diabetes 2012-01-01; egfr 2022-06-01 25; metformin 2014-01-01 30
    ; hba1c 2021-03-01 11; hba1c 2022-03-01 7; insulin 2022-12-01 30
dan M 1950; type_2_diabetes 2012-01-01; egfr 2020-12-31 25; metformin 2022-12-01 30; hba1c 2020-12-31 12
eve F 1930; type_2_diabetes 2012-01-01; egfr 2021-01-01 25; metformin 2021-01-01 30; died 2021-06-01
fay F 1980; type_2_diabetes 2012-01-01; left 2020-06-30
gus M 1945; egfr 2021-01-01 29; metformin 2022-12-01 30; hba1c 2022-05-01 9
""",
    # Ann bleeds on the drug, Bob before it, Cat years after it, and Dan in a 20-day gap between two supplies.
    "bleeds": """
ann F 1940; warfarin 2015-01-01 90; gi_bleed 2015-02-01
bob M 1950; gi_bleed 2014-01-01; warfarin 2015-01-01 90
cat F 1960; warfarin 2015-01-01 90; gi_bleed 2019-01-01
dan M 1970; warfarin 2016-01-01 30; gi_bleed 2016-02-10; warfarin 2016-02-20 30; died 2018-01-01
eve F 1980; warfarin 2022-12-01 30
fay F 1990; gi_bleed 2015-02-01
""",
    "strokes": """
ann F 1940; chronic_kidney_disease 2012-01-01; stroke 2015-06-01
bob M 1950; stroke 2011-01-01; chronic_kidney_disease 2012-01-01
cat F 1960; chronic_kidney_disease 2016-01-01
dan M 1930; chronic_kidney_disease 2012-01-01; stroke 2018-01-01; died 2018-01-20
eve F 1980; stroke 2022-12-01
fay F 1990
""",
    "years": """
ann F 1940; gout 2012-03-01; pneumonia 2015-01-01; pneumonia 2015-01-20; pneumonia 2015-11-01
bob M 1950; gout 2015-12-31; gout 2018-02-01; pneumonia 2014-12-31; prostate_cancer 2013-01-01
cat F 1960; gout 2016-01-01; pneumonia 2022-10-03; asthma 2011-01-01
dan M 1930; gout 2011-01-01; pneumonia 2012-01-01; died 2014-06-01; prostate_cancer 2013-01-01
eve F 2005; asthma 2012-01-01; pneumonia 2022-10-02; pneumonia 2015-12-31
fay F 1990; joined 2017-01-01
gus M 1975; aspirin 2014-12-15 30; asthma 2020-01-01
""",
    "visits": """
dan M 1930; inpatient_visit 2015-05-01 1; died 2017-01-01
ann F 1940; copd 2012-01-01; inpatient_visit 2015-03-01 4; pneumonia 2015-03-02; inpatient_visit 2015-09-01 2
    ; emergency_visit 2022-02-01; emergency_visit 2022-03-01; colonoscopy 2013-01-01
bob M 1950; copd 2012-01-01; pneumonia 2015-03-02; inpatient_visit 2016-01-01 10; emergency_visit 2022-02-01
    ; colonoscopy 2012-12-31
cat F 1960; copd 2012-01-01; emergency_visit 2021-12-31; emergency_visit 2021-06-01
""",
}
ANSWERS = {
    "hearts": {
        "How many patients are there?": "ann bob cat dan fay hal",
        "How many patients have heart failure?": "ann bob cat dan fay",
        "How many patients had heart failure?": "ann bob cat dan eve fay gus",
        "How many patients have ever had heart failure?": "ann bob cat dan eve fay gus",
        "What percentage of patients with heart failure are on an SGLT2 inhibitor?": "ann bob / ann bob cat dan",
        "How many patients with heart failure are not on an SGLT2 inhibitor?": "cat dan",
        "How many patients with heart failure have never taken empagliflozin?": "dan gus",
        "How many patients are on empagliflozin but do not have heart failure?": "hal",
        "How many patients ever took empagliflozin?": "ann bob cat eve fay hal",
        "How many patients over 65 have heart failure?": "ann bob dan",
        "How many women 65 or older have heart failure?": "ann cat",
        "How many patients aged 42 to 65 have heart failure?": "cat fay",
        "How many children are on empagliflozin?": "hal",
        "How many patients have heart failure, by age? [65-79]": "bob cat dan",
        "What share of patients with heart failure are women?": "ann cat fay / ann bob cat dan fay",
        "prevalence of heart failure": "ann bob cat dan fay / ann bob cat dan fay hal",
        "prevalence of heart failure in patients on empagliflozin": "ann bob / ann bob hal",
        "prevalence of heart failure in men vs women [male]": "bob dan / bob dan hal",
        "How many patients were diagnosed with heart failure in the past year?": "dan",
        "How many patients with heart failure died in 2022?": "eve",
        "How many patients have had heart failure for at least 5 years?": "ann bob cat fay",
        "How many patients with heart failure are on empagliflozin, excluding men?": "ann",
        "% of HF patients on empagliflozin in 2022": "ann bob cat eve fay / ann bob cat dan eve fay",
        "How many patients over 65 had heart failure in 2021?": "ann bob eve gus",
        "How many patients with heart failure did not take empagliflozin in 2022?": "dan",
        "What percentage of patients with heart failure are over 65?": "ann bob dan / ann bob cat dan fay",
    },
    "results": {
        "How many patients with eGFR < 30 are on metformin?": "ann gus",
        "How many patients ever had an eGFR < 30?": "ann bob cat dan eve gus",
        "How many diabetics haven't had an A1c in the last year?": "bob dan",
        "how many pts w/ T2DM on metformin": "ann bob dan",
        "diabetics over 65 with a1c > 9": "ann bob",
        "How many patients have an HbA1c of at least 9%?": "ann bob gus",
        "How many patients had an HbA1c over 9% in 2021?": "bob cat",
        "How many patients have HbA1c over 80 mmol/mol?": "ann bob",  # 9.47%
        "What proportion of diabetics had an HbA1c test in the past year?": "ann cat / ann bob cat dan",
        "How many diabetics are on metformin and insulin?": "bob",
        "How many diabetics are on metformin or insulin?": "ann bob cat dan",
        "How many diabetics are on neither metformin nor insulin?": "",
        "How many non-diabetic patients take metformin?": "gus",
        "What percentage of diabetics have an HbA1c over 9%?": "ann bob / ann bob cat dan",
        "How many patients had an eGFR < 30 while on metformin?": "",
    },
    "bleeds": {
        "How many patients on warfarin had a GI bleed?": "ann dan",
        "What percentage of patients on warfarin had a GI bleed?": "ann dan / ann bob cat dan eve",
        "How many patients had a GI bleed while taking warfarin?": "ann dan",
        "How many patients had a GI bleed after starting warfarin?": "ann cat dan",
        "How many patients had a GI bleed before starting warfarin?": "bob",
        "What proportion of patients with a GI bleed were on warfarin?": "ann dan / ann bob cat dan fay",
        "How many patients with a history of GI bleed started warfarin?": "bob",
        "How many patients started warfarin in 2015?": "ann bob cat",
        "How many patients took warfarin and never had a GI bleed?": "eve",
        "How many patients had a GI bleed, by year? [2015]": "ann fay",
        "How many patients over 65 had a GI bleed?": "ann",
        "How many patients had a GI bleed while not on warfarin?": "bob cat fay",
        "How many patients not on warfarin had a GI bleed?": "bob cat fay",
        "How many patients on warfarin did not have a GI bleed?": "bob cat eve",
        "How many patients on warfarin had a GI bleed in 2016?": "dan",
        "What percentage of patients who started warfarin in 2015 had a GI bleed?": "ann cat / ann bob cat",
    },
    "strokes": {
        "What proportion of patients with CKD will have a stroke?": "ann dan / ann bob cat dan",
        "How many patients with CKD had a stroke?": "ann bob dan",
        "How many patients had a stroke after a diagnosis of CKD?": "ann dan",
        "How many patients had a stroke with no prior CKD?": "bob eve",
        "What proportion of patients with a stroke had prior CKD?": "ann dan / ann bob dan eve",
        "prevalence of stroke": "ann bob eve / ann bob cat eve fay",
        "prevalence of stroke in 2016": "ann bob / ann bob cat dan eve fay",
        "How many patients had a stroke in 2015 or 2018?": "ann dan",
        "What percentage of patients with CKD had a stroke in 2015?": "ann / ann bob dan",
        "What percentage of patients with CKD never had a stroke?": "cat / ann bob cat dan",
        "How many patients with CKD have a history of stroke?": "ann bob",
        "How many patients died within 30 days of a stroke?": "dan / ann bob dan eve",
        "prevalence of stroke in patients with vs without CKD [chronic kidney disease]": "ann bob / ann bob cat",
    },
    "years": {
        "Prevalence of pneumonia in 2015": "ann eve / ann bob cat eve gus",
        "Prevalence of gout in 2015": "ann bob / ann bob cat eve gus",
        "prevalence of gout by year [2015]": "ann bob / ann bob cat eve gus",
        "prevalence of pneumonia by year [2015]": "ann eve / ann bob cat eve gus",
        "prevalence of gout by age [80+]": "ann / ann",
        "prevalence of gout in adults in 2015": "ann bob / ann bob cat gus",
        "prevalence of pneumonia in patients with gout in 2015": "ann / ann bob",
        "prevalence of aspirin use in 2015": "gus / ann bob cat eve gus",
        "prevalence of prostate cancer": "bob / bob gus",
        "How many patients had gout in 2015?": "ann bob",
        "How many patients were diagnosed with gout in 2015?": "bob",
        "How many new cases of gout since 2016?": "cat",
        "How many patients had gout, by year of diagnosis? [2018]": "",
        "How many patients have pneumonia?": "cat",
        "How many patients had pneumonia in the past 90 days?": "cat",
        "How many patients had pneumonia before 2015?": "bob dan",
        "How many patients had pneumonia between 2013 and 2015?": "ann bob eve",
        "How many patients had pneumonia from 2014-12-31 to 2015-01-01?": "ann bob",
        "How many patients had pneumonia in January 2015?": "ann",
        "How many patients have neither gout nor asthma?": "fay",
        "How many patients have gout or asthma but not prostate cancer?": "ann cat eve gus",
        "How many patients have at least 2 of gout, asthma and prostate cancer?": "bob cat",
        "How many patients had at least 2 diagnoses of gout?": "bob",
        "How many children had pneumonia in 2015?": "eve",
        "What percentage of patients over 65 had pneumonia in 2015?": "ann / ann",
        "How many patients with gout had pneumonia, by year? [2014]": "",
        "How many patients had gout, by year? [2018]": "ann bob cat / ann bob cat eve fay gus",
        "How many patients over 18 with asthma took aspirin before their diagnosis?": "gus",
        "How many patients were diagnosed with gout in 2018?": "",
        "How many patients developed gout after pneumonia?": "bob",
        "What share of patients with gout who are female?": "ann cat / ann bob cat",
        "How many patients had no pneumonia in 2015?": "bob cat gus",
    },
    "visits": {
        "How many patients were hospitalized for pneumonia?": "ann",
        "How many patients with COPD were hospitalized in 2015?": "ann",
        "How many patients had at least 2 ED visits in the past year?": "ann",
        "What percentage of patients with COPD had no ED visit in 2022?": "cat / ann bob cat",
        "What percentage of patients over 50 had a colonoscopy in the past 10 years?": "ann / ann bob cat",
    },
}
RECORDS = {
    "years": {
        "How many cases of pneumonia were there in 2015?": {"ann": 2, "eve": 1},  # January's two records are one
        "How many pneumonia diagnoses were there in 2015?": {"ann": 3, "eve": 1},
    },
    "bleeds": {"How many warfarin prescriptions were there in 2016?": {"dan": 2}},
    "visits": {
        "How many hospitalizations were there in 2015?": {"ann": 2, "dan": 1},
        "How many ED visits did patients with COPD have in 2022?": {"ann": 2, "bob": 1},
    },
}
LISTS = {
    "years": {
        "top 5 comorbidities of patients with asthma": {"gout": "cat", "pneumonia": "cat eve"},
        "most common conditions in 2015": {"gout": "bob", "pneumonia": "ann eve"},
        "How many patients had gout or asthma, by code?": {"gout": "ann bob cat dan", "asthma": "cat eve gus"},
    },
    "results": {"top drugs in patients with diabetes": {"metformin": "ann bob dan", "insulin": "bob cat"}},
    "bleeds": {
        "most common conditions in the 60 days after starting warfarin": {"gi_bleed": "ann dan"},
        "most common drugs in the 35 days before a GI bleed": {"warfarin": "ann"},  # Dan's was filled before them
    },
}
ward = wards(CHARTS)


@each(ANSWERS)
def test_a_question_counts_the_right_patients(ward, name, question, expected):
    assert ward(name).answer(question) == expected


@each(RECORDS)
def test_a_count_of_records_counts_each(ward, name, question, expected):
    assert ward(name).cells(question)["members",].size.low == ward(name).total(**expected)


@each(LISTS)
def test_a_list_ranks_what_the_right_patients_had(ward, name, question, expected):
    found = {key[1]: ward(name).who(cell) for key, cell in ward(name).cells(question).items() if key[0] == "listed"}
    assert found == {str(concept_id(key)): who for key, who in expected.items()}
