version: 1
title: Incidence of atrial fibrillation by age, 2015 to 2025
period: {from: 2015-01-01, to: 2025-12-31}
cohort:
  entry: everyone
  where:
    - age: {ge: 40}
by: [{age: [40, 60, 70, 80]}]   # persons move through the bands as they age
analyses:
  - {kind: incidence, outcome: atrial_fibrillation}
