version: 1
title: Yearly incidence of type 2 diabetes in adults, 2019 to 2025
period: {from: 2019-01-01, to: 2025-12-31}
cohort:
  entry: everyone
  where:
    - age: {ge: 18}
by: [year]
analyses:
  # Two years without a diagnosis keep most existing cases from passing as new.
  - {kind: incidence, outcome: type_2_diabetes, prior_observation: 730}
