version: 1
title: Proportion of days covered in the first year on a statin
events:
  first_statin: {of: statins, pick: first}
  supply: {of: statins, episodes: {stockpile: true}}   # an early refill is used when the last one runs out
variables:
  days_covered: {take: days_covered, of: supply, days: [0, 364]}
  proportion_covered: {divide: [days_covered, 365]}
cohort:
  entry: first_statin
  where:
    - age: {ge: 18}
    - observed: {before: 365, after: 364}              # new users, seen for the whole year
analyses:
  # The last bin, 0.8 or more, is the usual meaning of adherent.
  - {kind: distribution, variable: proportion_covered, cuts: [0.4, 0.6, 0.8], limits: [0, 1]}
