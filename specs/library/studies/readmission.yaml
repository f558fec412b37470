version: 1
title: Readmission for any cause within 30 days of a first stay with heart failure
events:
  stay: {of: inpatient_visit, episodes: {gap: -1}}   # a transfer is no readmission
  discharge:
    of: stay
    where: {has: heart_failure, days: [0, end]}
    pick: first
    shift: {start: end}                              # day 0 is the day of discharge
cohort:
  entry: discharge
  where:
    - age: {ge: 18}
    - {not: {has: death, days: [null, 0]}, name: Discharged alive}
analyses:
  - {kind: risk, outcome: stay, days: [1, 30]}
