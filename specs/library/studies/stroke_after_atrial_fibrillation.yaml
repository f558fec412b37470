version: 1
title: Ischemic stroke in the five years after a first diagnosis of atrial fibrillation
events:
  first_diagnosis: {of: atrial_fibrillation, pick: first}
cohort:
  entry: first_diagnosis
  where:
    - observed: {before: 365}
    - not: {has: ischemic_stroke, days: [null, 0], anywhere: true}
analyses:
  - {kind: survival, outcome: ischemic_stroke, days: [1, 1826], at: [730, 1826]}
