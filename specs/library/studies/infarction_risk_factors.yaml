version: 1
title: Risk factors for myocardial infarction in new users of lisinopril or hydrochlorothiazide
events:
  first_of_either: {of: [lisinopril, hydrochlorothiazide], pick: first}
cohort:
  entry: first_of_either
  where:
    - observed: {before: 365}
    - not: {has: myocardial_infarction, days: [null, 0]}
analyses:
  - kind: regression
    model: cox
    outcome: myocardial_infarction
    days: [1, null]
    terms:
      - type_2_diabetes   # a record before the index date
      - chronic_kidney_disease
      - coronary_artery_disease
      - {variable: age, per: 10}
      - {name: lisinopril, where: {has: lisinopril, days: [0, 0]}}
