version: 1
title: Metformin users whose latest eGFR was below 45 at the end of 2024
variables:
  latest_egfr: {take: last, of: egfr, days: [-730, 0], unit: mL/min/1.73m2}
cohort:
  entry: {date: 2024-12-31}
  where:
    - {has: metformin, days: [-365, 0]}
    - {variable: latest_egfr, lt: 45}   # the latest result is low, which is not the same as any result
analyses:
  - {kind: count}
