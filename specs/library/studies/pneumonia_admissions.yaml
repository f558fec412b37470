version: 1
title: Hospital stays with pneumonia, 2021 to 2025
period: {from: 2021-01-01, to: 2025-12-31}
events:
  stay: {of: inpatient_visit, episodes: {gap: -1}}   # a transfer is part of the same stay
cohort:
  entry: stay
  where:
    - {has: pneumonia, days: [0, end]}
  pick: all
analyses:
  - {kind: count, name: stays, per: events, cap: 5}
  - {kind: count, name: patients}
