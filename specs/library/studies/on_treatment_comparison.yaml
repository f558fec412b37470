version: 1
title: Gastrointestinal bleeding while on celecoxib or on diclofenac, by sex
events:
  first_nsaid: {of: [celecoxib, diclofenac], pick: first}
cohort:
  entry: first_nsaid
  where:
    - observed: {before: 365}
by: [sex]
analyses:
  - kind: compare
    target: {has: celecoxib, days: [0, 0]}
    comparator: {has: diclofenac, days: [0, 0]}
    outcome: gi_bleed
    days: [1, 180]
    at: [30, 60, 90, 180]
    on_treatment: {target: celecoxib, comparator: diclofenac, gap: 30, grace: 30}
    match: {all_common: true}
