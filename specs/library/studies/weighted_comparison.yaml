version: 1
title: Five-year risk of myocardial infarction in new users of lisinopril and of hydrochlorothiazide, weighted
events:
  first_of_either: {of: [lisinopril, hydrochlorothiazide], pick: first}
cohort:
  entry: first_of_either
  where:
    - observed: {before: 365}
analyses:
  - kind: compare
    target: {has: lisinopril, days: [0, 0]}
    comparator: {has: hydrochlorothiazide, days: [0, 0]}
    outcome: myocardial_infarction
    negative_controls: [ingrown_nail, ankle_sprain, dental_caries, allergic_rhinitis]
    days: [1, null]
    at: [1826]        # one day puts the risk difference and the number needed to treat in the answer
    covariates: [type_2_diabetes, chronic_kidney_disease, coronary_artery_disease, heart_failure, obesity]
    weight: overlap   # or `target`, for the effect in those who got lisinopril
