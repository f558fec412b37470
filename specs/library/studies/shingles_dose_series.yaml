version: 1
title: Completion of the shingles series, with a second dose after 2 to 6 months
concepts:
  recombinant_vaccine: {include: [706103]}   # the live vaccine has only one dose
events:
  dose: {table: drug, concepts: recombinant_vaccine}
  first_dose: {of: dose, pick: first}
cohort:
  entry: first_dose
  where:
    - age: {ge: 50}
    - observed: {before: 183}                # so that it is not a second dose
analyses:
  # The window keeps duplicate records and early doses out, and those who leave are censored.
  - {kind: survival, name: completed, outcome: dose, days: [56, 183], at: [90, 120, 183]}
