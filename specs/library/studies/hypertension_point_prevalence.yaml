version: 1
title: Prevalence of hypertension on 1 July 2024, standardised by age and sex
cohort:
  entry: {date: 2024-07-01}
  where:
    - observed: {before: 365}
analyses:
  # The hospitals serve populations of different ages, so their crude figures do not compare.
  - {kind: prevalence, outcome: hypertension, point: true, standardise: europe2013}
