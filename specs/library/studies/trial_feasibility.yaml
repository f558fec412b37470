version: 1
title: Feasibility of a trial in type 2 diabetes
variables:
  latest_hba1c: {take: last, of: hba1c, days: [-730, 0], unit: "%"}
cohort:
  entry: everyone
  where:
    - {name: Aged 18 to 80, age: {ge: 18, le: 80}}
    - {name: Type 2 diabetes, has: type_2_diabetes, days: [null, 0]}
    - {name: Latest HbA1c 7% or more, variable: latest_hba1c, ge: 7}
    - {name: No recent infarction, not: {has: myocardial_infarction, days: [-182, 0]}}
analyses:
  # Leave `date` out to screen on the day of each run.
  - {kind: feasibility, date: 2026-11-30, target: 300, enrolling: 0.2, outcome: stroke, follow_up: 730}
