version: 1
title: Prevalence of type 2 diabetes in adults during 2024, by age
period: {from: 2024-01-01, to: 2024-12-31}
cohort:
  entry: everyone
  where:
    - age: {ge: 18}
    - observed: {before: 365}   # time for an existing diagnosis to be recorded
by: [{age: [18, 50, 65, 80]}]
analyses:
  - {kind: prevalence, outcome: type_2_diabetes}
