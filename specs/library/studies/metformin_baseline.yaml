version: 1
title: New users of metformin, at the start of treatment
events:
  first_metformin: {of: metformin, pick: first}
variables:
  latest_hba1c: {take: last, of: hba1c, days: [-365, 0], unit: "%"}   # converted where a site uses mmol/mol
cohort:
  entry: first_metformin
  where:
    - age: {ge: 18}
    - observed: {before: 365}
analyses:
  - kind: baseline
    characteristics:
      - {name: hypertension, where: {has: hypertension, days: [null, 0]}}
      - {name: obesity, where: {has: obesity, days: [null, 0]}}
      - {name: statin in the past year, where: {has: statins, days: [-365, 0]}}
      - {name: HbA1c, variable: latest_hba1c, limits: [4, 12]}
