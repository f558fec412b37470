version: 1
title: The first two treatments in the three years after a diagnosis of type 2 diabetes
events:
  first_diagnosis: {of: type_2_diabetes, pick: first}
  any_treatment: {of: [metformin, sulfonylureas, dpp_4_inhibitors, glp_1_receptor_agonists, sglt2_inhibitors, insulin]}
variables:
  pathway:
    sequence: [metformin, sulfonylureas, dpp_4_inhibitors, glp_1_receptor_agonists, sglt2_inhibitors, insulin]
    days: [0, 1095]
    first: 2
cohort:
  entry: first_diagnosis
  where:
    - observed: {before: 365, after: 1095}
    - not: {has: any_treatment, days: [null, -1]}
analyses:
  - {kind: top, of: pathway, limit: 6}
