version: 1
title: Syncope in the four weeks after influenza vaccine, with each case as their own control
cohort:
  entry: everyone   # the analysis finds the cases
analyses:
  # Age and season are adjusted for by default. With `season: false` the ratio is confounded, as both peak in autumn.
  - {kind: self_controlled, exposure: influenza_vaccine, outcome: syncope, days: [1, 28]}
