version: 1
title: Adults with type 2 diabetes recorded twice, at least 30 days apart
cohort:
  entry: type_2_diabetes
  where:
    - age: {ge: 18}
    - {has: type_2_diabetes, days: [null, -30], name: An earlier diagnosis confirms it}
    - not: {has: type_1_diabetes, anywhere: true}
by: [sex]
analyses:
  - {kind: count}
