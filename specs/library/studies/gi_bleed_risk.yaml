version: 1
title: Gastrointestinal bleeding in the 60 days after starting celecoxib or diclofenac
events:
  first_nsaid: {of: [celecoxib, diclofenac], pick: first}
cohort:
  entry: first_nsaid
  where:
    - observed: {before: 365}
    - not: {has: gi_bleed, days: [null, 0], anywhere: true}
    - not: {all: [{has: celecoxib, days: [0, 0]}, {has: diclofenac, days: [0, 0]}]}
      name: Starts only one of the two
by:
  - name: drug
    groups:
      celecoxib: {has: celecoxib, days: [0, 0]}
      diclofenac: {has: diclofenac, days: [0, 0]}
analyses:
  - {kind: risk, outcome: gi_bleed, days: [1, 60]}   # crude: not adjusted for who gets which drug
