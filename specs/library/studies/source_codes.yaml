version: 1
title: Persons coded with a respiratory infection, by source code
concepts:
  respiratory_infection: {codes: ["ICD10CM:J18*", "ICD10CM:J20*", "ICD9CM:486"]}
events:
  infection: {table: condition, concepts: respiratory_infection}
cohort: {entry: infection}
analyses:
  - {kind: count}
  - {kind: top, name: codes, of: infection, field: source_concept}   # a person may have several
