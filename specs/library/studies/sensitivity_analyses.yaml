version: 1
title: Myocardial infarction with lisinopril and hydrochlorothiazide, calibrated and with variations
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
    negative_controls:   # with five or more, the ratio is calibrated
      [ingrown_nail, ankle_sprain, dental_caries, allergic_rhinitis, acute_bronchitis, urinary_tract_infection]
    days: [1, null]
    covariates: [type_2_diabetes, chronic_kidney_disease, coronary_artery_disease, heart_failure, obesity]
    weight: overlap
    variations:
      - {name: five years, days: [1, 1826]}
      - {name: lag, days: [91, null]}
      - {name: long washout, washout: 730}
      - {name: on treatment, on_treatment: {target: lisinopril, comparator: hydrochlorothiazide, grace: 30}}
      - {name: matched, match: true}
      - {name: crude, weight: false}
