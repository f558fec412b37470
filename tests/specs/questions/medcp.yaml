# Model-written specs for every fifth question of MedCP's benchmark, by the question's id.
# `spec` answers it, `cannot` says what the language lacks, and `no_aggregate` that it asks for no aggregate.

Q1.2:
  spec:
    version: 1
    title: Multiple sclerosis among the adults observed today
    cohort: {entry: {date: today}, where: {age: {ge: 18}}}
    analyses: {kind: prevalence, outcome: multiple_sclerosis, point: true}

Q2.2:
  spec:
    version: 1
    title: Metformin users
    cohort: {entry: metformin}
    analyses: {kind: count}

Q3.2:
  spec:
    version: 1
    title: Creatine kinase over five times normal in the first 30 days on a statin
    concepts:
      creatine_kinase: {include: [3007220]}
    events:
      first_statin: {of: statins, pick: first}
      very_high: {table: measurement, concepts: creatine_kinase, where: {times_high: {gt: 5}}}
    cohort: {entry: first_statin, where: {observed: {before: 365}}}
    analyses: {kind: risk, outcome: very_high, days: [1, 30]}

Q4.2:
  spec:
    version: 1
    title: HbA1c tests and their results in each of 24 months
    period: {from: today-2y+1d, to: today}
    variables:
      result: {field: value, unit: "%"}
    cohort: {entry: hba1c, pick: all}
    by: month
    analyses:
      - {kind: count, per: events, cap: 12}
      - {kind: distribution, variable: result, per: events, cap: 12, cuts: [5.7, 6.5, 8], limits: [4, 14]}

Q5.2:
  spec:
    version: 1
    title: Cancers recorded within two years in persons known to smoke
    events:
      recent_cancer:
        of: cancer
        where:
          - date: {gt: today-2y, le: today}
          - {has: daily_smoking, days: [null, 0], anywhere: true}
    cohort: {entry: recent_cancer}
    analyses: {kind: top, of: recent_cancer, anywhere: true}

Q6.2:
  spec:
    version: 1
    title: The fall in HbA1c a year after type 2 diabetes is diagnosed, by first drug
    events:
      first_diagnosis: {of: type_2_diabetes, pick: first}
      first_drug:
        of: [metformin, sulfonylureas, dpp_4_inhibitors, glp_1_receptor_agonists, sglt2_inhibitors, insulin]
        pick: first
      metformin_first: {of: metformin, where: {has: first_drug, days: [0, 0]}}
      sulfonylurea_first: {of: sulfonylureas, where: {has: first_drug, days: [0, 0]}}
      insulin_first: {of: insulin, where: {has: first_drug, days: [0, 0]}}
    variables:
      at_diagnosis: {take: last, of: hba1c, days: [-90, 14], unit: "%"}
      a_year_on: {take: last, of: hba1c, days: [270, 365], unit: "%"}
      fall: {subtract: [at_diagnosis, a_year_on]}
    cohort:
      entry: first_diagnosis
      where:
        - observed: {before: 365}
        - not: {has: first_drug, days: [null, -1], anywhere: true}
    by:
      - name: first drug
        groups:
          insulin: {has: insulin_first, days: [0, 365]}
          sulfonylurea: {has: sulfonylurea_first, days: [0, 365]}
          metformin: {has: metformin_first, days: [0, 365]}
          a newer class: {has: first_drug, days: [0, 365]}
          none: {not: {has: first_drug, days: [0, 365]}}
    analyses: {kind: distribution, variable: fall, cuts: [-1, 0, 1, 2], limits: [-6, 6]}

Q7.2:
  spec:
    version: 1
    title: Known side effects in the first six months on an SSRI, by indication
    concepts:
      known_effect: {include: [31967, 196523, 378253, 4223938, 4232311]}
    events:
      first_ssri: {of: ssris, pick: first}
      side_effect: {table: condition, concepts: [known_effect, insomnia, gi_bleed]}
    cohort: {entry: first_ssri, where: {observed: {before: 365}}}
    by:
      - name: indication
        groups:
          both: {all: [{has: depression, days: [-365, 0]}, {has: anxiety, days: [-365, 0]}]}
          depression: {has: depression, days: [-365, 0]}
          anxiety: {has: anxiety, days: [-365, 0]}
    analyses: {kind: top, of: side_effect, days: [1, 183]}

Q8.2:
  cannot: The risks are crude. An effect needs a comparison of arms that adjusts for who gets which drug.
  spec:
    version: 1
    title: A new urinary infection by day 60, by the first antibiotic for a gram-negative one
    concepts:
      gram_negative: {include: [435742, 440320]}
      carbapenems: {include: [1778262, 1709170, 1713905, 1717963]}
      narrow_agents: {include: [920293, 1705674, 1786621, 1771162]}
    events:
      organism: {table: condition, concepts: gram_negative}
      carbapenem: {table: drug, concepts: carbapenems}
      narrow_agent: {table: drug, concepts: narrow_agents}
      treatment: {of: [carbapenem, narrow_agent]}
    cohort:
      entry: treatment
      where:
        - {has: urinary_tract_infection, days: [-3, 0]}
        - {has: organism, days: [-3, 3]}
        - not: {has: treatment, days: [-30, -1]}
        - not: {all: [{has: carbapenem, days: [0, 0]}, {has: narrow_agent, days: [0, 0]}]}
    by:
      - name: antibiotic
        groups: {carbapenem: {has: carbapenem, days: [0, 0]}, narrow: {has: narrow_agent, days: [0, 0]}}
    analyses: {kind: risk, outcome: urinary_tract_infection, days: [15, 60]}

Q9.2:
  cannot: Testing is measured, but nothing finds clusters of findings or ranks them by association with an outcome.
  spec:
    version: 1
    title: D-dimer tests at emergency visits for symptoms of pulmonary embolism
    concepts:
      symptoms: {include: [312437, 77670, 261687]}
      d_dimer: {include: [3051714], codes: ["LOINC:48066-5"]}
    events:
      symptom: {table: condition, concepts: symptoms}
      test: {table: measurement, concepts: d_dimer}
      raised: {of: test, where: {times_high: {gt: 1}}}
    cohort: {entry: emergency_visit, where: {has: symptom, same_visit: true}, pick: all}
    analyses:
      - {kind: risk, name: tested, outcome: test, days: [0, 1], per: events}
      - {kind: risk, name: positive, outcome: raised, days: [0, 1], per: events}
      - {kind: risk, name: embolism, outcome: pulmonary_embolism, days: [0, 7], per: events}

Q10.2:
  cannot: Diagnoses are listed by frequency in each group, but nothing ranks them by association with the outcome.
  spec:
    version: 1
    title: Earlier diagnoses of those who are, and are not, back in hospital six months after a stroke
    events:
      stay: {of: inpatient_visit, episodes: {gap: -1}}
      discharge: {of: stay, where: {has: stroke, days: [0, end]}, pick: first, shift: {start: end}}
      other_diagnosis: {table: condition, where: {not: {concept: stroke}}}
    cohort: {entry: discharge, where: {not: {has: death, days: [null, 0]}}}
    by:
      - name: course
        groups:
          readmitted: {has: stay, days: [1, 183]}
          not readmitted: {observed: {after: 183}}
    analyses: {kind: top, of: other_diagnosis, days: [null, 0], limit: 30}
