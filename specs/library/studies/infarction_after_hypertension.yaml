version: 1
title: Myocardial infarction in the five years after a first diagnosis of hypertension
events:
  first_diagnosis: {of: hypertension, pick: first}
cohort:
  entry: first_diagnosis
  where:
    - observed: {before: 365}
    - not: {has: myocardial_infarction, days: [null, 0], anywhere: true}
analyses:
  - {kind: survival, outcome: myocardial_infarction, days: [1, 1826], at: [1096, 1826]}
