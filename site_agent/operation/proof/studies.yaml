# Studies of rows.yaml, and their answers, which are worked out from the rows and not by the compiler.
# An answer's key is a cell: analysis / quantity / stratum. A number is its persons, and a pair its persons and sum.
# A Table 1 line under `criteria` gives the persons who meet it; one under `variables` gives the sum over persons.
shared:
  concepts:
    a: {include: [10]}
    b: {include: [20]}
    bleed: {include: [30]}
    coded: {codes: ["ICD10CM:K92*"]}
    glucose: {include: [3004501]}
  events:
    a: {table: drug, concepts: a}
    b: {table: drug, concepts: b}
    either: {of: [a, b]}
    course: {of: a, episodes: {}}
    bleed: {table: condition, concepts: bleed}
    diagnosis: {table: condition}
    glucose: {table: measurement, concepts: glucose}
    visit: {table: visit}

studies:
  # Drug a starts on 1 January for person 1, aged 59; on the 5th for 2, aged 40; on the 11th for 4, aged 69.
  criteria:
    spec: {cohort: {entry: a}}
    criteria:
      age: [{age: {ge: 60}}, 1]
      age by year: [{age: {ge: 60, by_year: true}}, 2]
      sex: [{sex: male}, 2]
      date: [{date: {gt: 2020-01-01}}, 2]
      observed: [{observed: {before: 5}}, 1]
      merged periods: [{observed: {after: 730}}, 1]
      supply: [{supply: {ge: 6}}, 1]
      length: [{length: {eq: 10}}, 2]
      has: [{has: bleed, days: [0, 10]}, 1]
      has anywhere: [{has: bleed, anywhere: true}, 2]
      has count: [{has: a, count: {eq: 2}}, 1]
      has distinct: [{has: either, count: {eq: 2}, distinct: concepts}, 1]
      has apart: [{has: either, count: {ge: 2}, apart: {ge: 6}}, 1]
      has ends: [{has: b, ends: [0, 6]}, 1]
      not: [{not: {has: b}}, 1]
      any: [{any: [{sex: female}, {age: {ge: 60}}]}, 2]
      all: [{all: [{sex: male}, {age: {lt: 60}}]}, 1]
      at_least: [{at_least: 2, of: [{sex: male}, {has: b}, {age: {ge: 60}}]}, 2]

  # From index on only person 1 has glucose: 90 and 101 on one day, which average 95.5, and then 10 mmol/L.
  variables:
    spec: {cohort: {entry: a}}
    variables:
      count: [{take: count, of: a}, 4]                                   # 2 + 1 + 1
      days_covered: [{take: days_covered, of: a, days: [0, 30]}, 30]     # 15 + 10 + 5
      days_to_first: [{take: days_to_first, of: b}, 29]                  # 24 + 5
      first: [{take: first, of: glucose, days: [0, null], raw: true}, 95.5]
      last in a unit: [{take: last, of: glucose, unit: mg/dL}, 180.156]  # person 2's 9999 is implausible
      min: [{take: min, of: glucose, days: [0, null], raw: true}, 10]
      max: [{take: max, of: glucose, days: [0, null], raw: true}, 95.5]
      mean: [{take: mean, of: glucose, days: [0, null], raw: true}, 52.75]
      sum: [{take: sum, of: glucose, days: [0, null], raw: true}, 201]
      add: [{add: [count, 0.5]}, 5.5]
      subtract: [{subtract: [count, 3]}, -5]
      multiply: [{multiply: [count, 2000000000]}, 8000000000]
      divide: [{divide: [count, 8]}, 0.5]
      divide by 0: [{divide: [count, 0]}, 0]
    answers:
      diagnostics / implausible / glucose: 1

  # Person 1's eGFR is >60, person 2's is <=7.5, which a mean takes as 3.75, and person 3's is 45.
  censored results:
    spec:
      concepts: {egfr: {include: [1619025]}}
      events: {egfr: {table: measurement, concepts: egfr}}
      cohort: {entry: egfr}
    variables:
      last: [{take: last, of: egfr, unit: mL/min/1.73m2}, 108.750001]
      doubled: [{multiply: [last, 2]}, 217.500002]
    answers:
      diagnostics / censored / egfr: 2

  episodes and days:
    spec:
      events:
        stockpiled: {of: a, episodes: {stockpile: true}}
        bridged: {of: either, episodes: {gap: 9}}
        both: {of: a, intersect: b}
        alone: {of: a, subtract: b}
        longer: {of: a, shift: {end: end+2}}
        atlas: {table: drug, concepts: b, atlas_ends: true}
      cohort: {entry: {date: 2020-01-01}}
    variables:
      episodes: [{take: sum, field: length, of: course}, 30]             # 15 + 10 + 5
      stockpile: [{take: sum, field: length, of: stockpiled}, 35]        # 20 + 10 + 5
      episodes gap: [{take: sum, field: length, of: bridged}, 42]        # 26 + 10 + 1 + 5
      intersect: [{take: sum, field: length, of: both}, 2]
      subtract: [{take: sum, field: length, of: alone}, 33]              # 10 + 10 + 8 + 5
      shift: [{take: sum, field: length, of: longer}, 43]                # 12 + 12 + 12 + 7
      atlas_ends: [{take: sum, field: length, of: atlas}, 6]             # 2 + 2 + 2

  records:
    spec:
      events:
        last: {of: a, pick: last}
        second: {of: a, pick: 2}
        again: {of: bleed, where: {gap: {eq: 10}}}
        risen: {of: glucose, where: {change: {ge: 0.3, raw: true}}}
        high: {of: glucose, where: {times_high: {gt: 1}}}
        inpatient: {of: bleed, where: {visit_type: 9201}}
        for_bleed: {of: visit, where: {has: bleed, same_visit: true}}
        coded: {table: condition, concepts: coded}
      cohort: {entry: {date: 2020-01-01}}
    variables:
      pick last: [{take: days_to_first, of: last}, 19]                   # 5 + 4 + 10
      pick nth: [{take: days_to_first, of: second}, 5]
      gap: [{take: days_to_first, of: again}, 20]
      change: [{take: count, of: risen}, 2]                              # 90 to 101, and 6.5 to 6.8
      times_high: [{take: count, of: high}, 1]
      visit_type: [{take: count, of: inpatient}, 1]
      same_visit: [{take: days_to_first, of: for_bleed}, 9]
      codes: [{take: count, of: coded}, 1]

  # Person 1 bleeds on day 10, person 2 is censored on day 5, and person 4 dies on day 9.
  risk and survival:
    spec:
      cohort: {entry: a, exit: {censor: b}}
      by: [sex]
      analyses:
        - {kind: risk, outcome: bleed, days: [1, 30]}
        - {kind: survival, outcome: bleed, days: [1, 30], at: [9, 10]}
    answers:
      risk / members: 3
      risk / cases / female: 1
      risk / cases / male: 0
      risk / lost: 1
      risk / unseen: [1, 50.0]                                           # half a case, of at most one
      survival / cases / 9: 0
      survival / cases / 10: 1
      survival / deaths / 9: 1

  exit:
    spec:
      cohort: {entry: a, exit: {day: 8, end_of: course}}
      analyses: [{kind: incidence, outcome: bleed}]
    answers:
      incidence / members: [3, 20]                                       # 8 + 8 + 4
      incidence / cases: 0

  # The quarter has 91 days. Person 1 turns 60 on 29 February.
  incidence and prevalence:
    spec:
      period: {from: 2020-01-01, to: 2020-03-31}
      cohort: {entry: everyone}
      by: [month, {age: [60]}]
      analyses:
        - {kind: incidence, outcome: bleed, prior_observation: 0}
        - {kind: incidence, name: washout, outcome: bleed, prior_observation: 0, washout: 5}
        - {kind: prevalence, outcome: bleed, lookback: 15}
    answers:
      incidence / members: [4, 213]                                      # 11 + 91 + 91 + 20
      incidence / cases: 1
      washout / members: [4, 283]                                        # 81 + 91 + 91 + 20
      washout / cases: [1, 2]
      washout / members / 2020-02 / 60+: [1, 1]
      washout / members / 2020-02 / 0-59: [3, 86]                        # 28 + 29 + 29
      prevalence / members: 4
      prevalence / cases / 2020-02 / 0-59: 1
      prevalence / cases / 2020-03 / 60+: 0

  # Person 3 turns 20 on 1 July. Person 4 is 69.
  entry by age:
    spec:
      cohort: {entry: everyone, where: {age: {ge: 20, lt: 65}}}
      by: [quarter]
      analyses: [{kind: count}]
    answers:
      attrition / remaining / 1: 4
      count / members / 2020-Q1: 2
      count / members / 2020-Q3: 1

  # They are 59, 40, 19 and 69 at their first drug. Person 1 has three records, and person 2 has two.
  distribution and top:
    capped: true
    spec:
      variables:
        pathway: {sequence: [a, b]}
      cohort: {entry: either, pick: all}
      analyses:
        - {kind: count, per: events, cap: 2}
        - {kind: distribution, variable: age, cuts: [40, 60], limits: [30, 60]}
        - {kind: top, of: diagnosis}
        - {kind: top, name: sequence, of: pathway}
    answers:
      count / members: [4, 6]                                            # 2 + 2 + 1 + 1
      distribution / values: [4, 189]                                    # 59 + 40 + 30 + 60
      distribution / binned / 40 to <60: 2
      top / 30: 1
      top / 9007199254740993: 2
      sequence / a → b: 2
      sequence / b: 1

  # A comparison's answers are the columns that the model is fitted on, in the order of the persons.
  compare:
    columns: true
    spec:
      cohort: {entry: either}
      analyses:
        - kind: compare
          target: {has: a, days: [0, 0]}
          comparator: {has: b, days: [0, 0]}
          outcome: bleed
          days: [1, 30]
          on_treatment: {target: a, comparator: b, gap: 0}
          match: {all_common: true}
    answers:
      compare / person_id: [1, 2, 3, 4]
      compare / target: [1, 1, 0, 1]
      compare / age: [59, 40, 19, 69]
      compare / day_0: [10, 30, 30, 9]
      compare / ending_0: [1, 0, 0, 2]                                   # a case, censored twice, a death
      compare / treated_to: [14, 4, 0, 4]
      compare / concept: [9007199254740993]                              # person 2's, before index

  # Weighted to the target arm, each of its persons weighs 100%. They are persons 1 and 3, and the first bleeds.
  weighted comparison:
    spec:
      cohort: {entry: either}
      analyses:
        - {kind: compare, target: {sex: female}, comparator: {sex: male}, outcome: bleed,
           days: [1, 30], at: [30], weight: target}
    answers:
      compare / person_weights / bleed / target: [2, 200]
      compare / weights / bleed / target / 30: [1, 100]
  # Only person 1 bleeds while observed: 5 and 15 days after their second fill.
  self_controlled:
    spec:
      cohort: {entry: everyone}
      analyses: [{kind: self_controlled, exposure: a, outcome: bleed, days: [1, 7], recurrent: true}]
    answers:
      self_controlled / members: 1
      self_controlled / in_window / days 1 to 7: 1
      self_controlled / in_control / days 1 to 7: 1
      self_controlled / in_window / day 0: 0
      self_controlled / ending: 0

  # Persons 1 to 3 are alive and had a visit. Person 3 is too young, and person 2 did not bleed while observed.
  feasibility:
    spec:
      cohort: {entry: everyone, where: [{age: {ge: 40}}, {has: bleed, days: [null, 0]}]}
      analyses: [{kind: feasibility, date: 2020-12-31, seen_by: visit}]
    answers:
      attrition / remaining / 1: 3
      attrition / remaining / 2: 2
      feasibility / members: 1
      feasibility / without / 3: 2

  # All but person 4 have a diagnosis, a visit and drug b. Persons 2 and 4 are men, followed for under a year.
  cooccurrence:
    spec:
      cohort: {entry: everyone}
      analyses: [{kind: cooccurrence, conditions: [diagnosis, visit, b], adjust: [sex, follow_up, visit_days]}]
    answers:
      cooccurrence / members: 4
      cooccurrence / cases / diagnosis: 3
      cooccurrence / both / diagnosis / b: 3
      cooccurrence / concordant / diagnosis / b: [1, 0.5]                # 1 × 1 / 2, from the two men
      cooccurrence / discordant / diagnosis / b: [0, 0]

  # As in a comparison, the answers are the model's columns. Person 2's observation ends on day 86, and 4 dies on day 9.
  regression:
    columns: true
    spec:
      cohort: {entry: either}
      analyses: [{kind: regression, model: logistic, outcome: bleed, days: [1, 100], terms: [age, sex]}]
    answers:
      regression / y: [1, 0, 0, 0]
      regression / followed: [1, 0, 1, 1]
      regression / x0: [59, 40, 19, 69]
      regression / x1: [0, 1, 0, 1]

  excluded concepts:
    withheld: [11]
    spec:
      cohort: {entry: a, pick: all}
      analyses: [{kind: count, per: events}]
    answers:
      count / members: [3, 3]                                            # record 2 is not seen
