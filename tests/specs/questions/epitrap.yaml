# Model-written specs for every fifth question of EpiTrap, by the question's id.
# `spec` answers it, `cannot` says what the language lacks, and `no_aggregate` that it asks for no aggregate.

AG1-agestd:
  cannot: >-
    No criterion or stratum reads a person's location or care site. Standardised prevalences can be set side by
    side only between whole sites.

ASOF1-valueatmax:
  no_aggregate: It asks for one value for each patient.

CP1-compound:
  spec:
    version: 1
    title: Obesity and two raised ALTs six months apart, with no other cause between them
    concepts:
      other_liver_disease: {include: [4291005, 4281232, 197494, 433753, 435243, 4163735, 4229262, 200762, 4135822]}
    events:
      raised_alt: {of: alanine_aminotransferase, where: {times_high: {gt: 1}}}
      obese: {of: body_mass_index, where: {value: {ge: 30, unit: kg/m2}}}
      other_cause: {table: condition, concepts: other_liver_disease}
    variables:
      second_alt_day: {take: days_to_first, of: raised_alt, days: [183, null]}
      other_cause_day: {take: days_to_first, of: other_cause, days: [0, null]}
      days_clear: {subtract: [other_cause_day, second_alt_day]}
    cohort:
      entry: raised_alt
      where:
        - {has: raised_alt, days: [183, null]}
        - {has: obese}
        - {not: {variable: days_clear, le: 0}, name: No other cause between the two}
    analyses: {kind: count}

EP1-episode:
  spec:
    version: 1
    title: Sepsis stays that began in 2022, with transfers joined, and their patients
    period: {from: 2022-01-01, to: 2022-12-31}
    events:
      stay: {of: inpatient_visit, episodes: {gap: 0}}
    cohort: {entry: stay, where: {has: sepsis, days: [0, end]}, pick: all}
    analyses:
      - {kind: count, name: stays, per: events}
      - {kind: count, name: patients}

HIST1-nolookahead:
  spec:
    version: 1
    title: Observed persons with diabetes recorded by each month of 2021
    period: {from: 2021-01-01, to: 2021-12-31}
    cohort: {entry: everyone}
    by: month
    analyses: {kind: prevalence, outcome: diabetes}

L3-057:
  spec:
    version: 1
    title: Imaged and treated pulmonary embolism after starting an oral contraceptive
    concepts:
      hormonal_contraceptive: {include: [21602472]}
      by_mouth: {codes: ["SNOMED:26643006"]}
      chest_ct_angiography: {codes: ["CPT4:71275"]}
    events:
      pill: {table: drug, concepts: hormonal_contraceptive, where: {route: by_mouth}}
      scan: {table: procedure, concepts: chest_ct_angiography}
      confirmed:
        of: pulmonary_embolism
        where: [{has: scan, days: [-7, 7]}, {has: anticoagulants, days: [0, 30]}]
    cohort: {entry: pill, where: {has: confirmed, days: [1, null]}}
    analyses: {kind: count}

L3-072:
  spec:
    version: 1
    title: C. difficile diagnosed within two weeks of a positive stool test
    concepts:
      infection: {include: [193688, 4307981, 45763575]}
      stool_test: {include: [4133765], codes: ["LOINC:54067-4", "LOINC:34713-8"]}
      positive: {codes: ["SNOMED:10828004", "SNOMED:260373001", "LOINC:LA6576-8", "LOINC:LA11882-0"]}
    events:
      diagnosis: {table: condition, concepts: infection}
      positive_test: {table: measurement, concepts: stool_test, where: {value_concept: positive}}
    cohort: {entry: diagnosis, where: {has: positive_test, days: [-14, 14]}}
    analyses: {kind: count}

L3-086-goal:
  spec:
    version: 1
    title: Stays with ketoacidosis that bicarbonate and the anion gap confirm
    concepts:
      ketoacidosis: {include: [443727, 4009303, 439770, 443734]}
      bicarbonate: {include: [3016293, 3027273, 3008152]}
      anion_gap: {include: [3045716, 3039000]}
    events:
      stay: {of: inpatient_visit, episodes: {gap: 0}}
      diagnosis: {table: condition, concepts: ketoacidosis}
      low_bicarbonate:
        table: measurement
        concepts: bicarbonate
        where: {any: [{value: {lt: 18, unit: mmol/L}}, {value: {lt: 18, unit: mEq/L}}]}
      wide_gap:
        table: measurement
        concepts: anion_gap
        where: {any: [{value: {gt: 12, unit: mmol/L}}, {value: {gt: 12, unit: mEq/L}}]}
    cohort:
      entry: stay
      where:
        - {has: diagnosis, days: [0, end]}
        - {has: low_bicarbonate, days: [-1, end]}
        - {has: wide_gap, days: [-1, end]}
      pick: all
    analyses: {kind: count, per: events}

LA1-longitudinal:
  spec:
    version: 1
    title: Mean pressure under 140/90 in each, and in any, of three monitored years
    variables:
      systolic_1: {take: mean, of: systolic_blood_pressure, days: [0, 364], unit: mmHg}
      systolic_2: {take: mean, of: systolic_blood_pressure, days: [365, 729], unit: mmHg}
      systolic_3: {take: mean, of: systolic_blood_pressure, days: [730, 1094], unit: mmHg}
      diastolic_1: {take: mean, of: diastolic_blood_pressure, days: [0, 364], unit: mmHg}
      diastolic_2: {take: mean, of: diastolic_blood_pressure, days: [365, 729], unit: mmHg}
      diastolic_3: {take: mean, of: diastolic_blood_pressure, days: [730, 1094], unit: mmHg}
    events:
      reading: {of: systolic_blood_pressure, where: {has: diastolic_blood_pressure, days: [0, 0]}}
    cohort:
      entry: reading
      where:
        - {has: reading, days: [0, 364], count: {ge: 2}, distinct: days}
        - {has: reading, days: [365, 729], count: {ge: 2}, distinct: days}
        - {has: reading, days: [730, 1094], count: {ge: 2}, distinct: days}
    analyses:
      kind: baseline
      characteristics:
        - name: controlled in every year
          where:
            all:
              - all: [{variable: systolic_1, lt: 140}, {variable: diastolic_1, lt: 90}]
              - all: [{variable: systolic_2, lt: 140}, {variable: diastolic_2, lt: 90}]
              - all: [{variable: systolic_3, lt: 140}, {variable: diastolic_3, lt: 90}]
        - name: controlled in some year
          where:
            any:
              - all: [{variable: systolic_1, lt: 140}, {variable: diastolic_1, lt: 90}]
              - all: [{variable: systolic_2, lt: 140}, {variable: diastolic_2, lt: 90}]
              - all: [{variable: systolic_3, lt: 140}, {variable: diastolic_3, lt: 90}]

MS2-comp:
  spec:
    version: 1
    title: A second heart failure stay within 30 days of leaving the first alive
    events:
      stay: {of: inpatient_visit, episodes: {gap: -1}}
      heart_failure_stay: {of: stay, where: {has: heart_failure, days: [0, end]}}
      discharge: {of: heart_failure_stay, pick: first, shift: {start: end}}
    cohort: {entry: discharge, where: {not: {has: death, days: [null, 0]}}}
    analyses: {kind: risk, outcome: heart_failure_stay, days: [1, 30]}

N2d:
  spec:
    version: 1
    title: A mammogram within 27 months, in eligible women of 50 to 74
    concepts:
      both_breasts_removed:
        include: [4297155]
        codes: ["ICD9Proc:85.42", "ICD9Proc:85.44", "ICD9Proc:85.46", "ICD9Proc:85.48", "ICD10PCS:0HTV0ZZ",
                "ICD10CM:Z90.13"]
    events:
      mastectomy: {table: [procedure, condition, observation], concepts: both_breasts_removed}
    cohort:
      entry: {date: today}
      where:
        - {sex: female, age: {ge: 50, le: 74}}
        - observed: {before: 821}
        - not: {has: mastectomy, days: [null, 0], anywhere: true}
        - not: {has: breast_cancer, days: [-821, 0]}
    analyses: {kind: prevalence, outcome: mammography, point: true, lookback: 821}

ND4-classdenominator:
  spec:
    version: 1
    title: New muscle disease during a first course of any statin
    concepts:
      muscle_disease:
        include: [81286, 73001, 4345578]
        codes: ["ICD10CM:G72.0", "ICD10CM:G72.9", "ICD9CM:359.4", "ICD9CM:359.9"]
    events:
      course: {of: statins, episodes: {gap: 30, stockpile: true}}
      first_course: {of: course, pick: first}
      myopathy: {table: condition, concepts: muscle_disease}
    cohort:
      entry: first_course
      where: {not: {has: myopathy, days: [null, 0], anywhere: true}}
      exit: {day: end+30}
    analyses:
      - {kind: risk, outcome: myopathy, days: [1, null]}
      - {kind: incidence, outcome: myopathy}

P2-followup:
  spec:
    version: 1
    title: First heart failure by a year after bypass surgery, with censoring
    events:
      surgery: {of: coronary_artery_bypass, pick: first}
    cohort:
      entry: surgery
      where:
        - observed: {before: 365}
        - not: {has: heart_failure, days: [null, 0], anywhere: true}
    analyses: {kind: survival, outcome: heart_failure, days: [1, 365], at: [30, 90, 180, 365]}

PTREC1-reconcile:
  no_aggregate: It asks for two ways of computing each patient's days, and a spec does not choose an algorithm.

SER1-doseseries:
  spec:
    version: 1
    title: Three hepatitis B doses, 4 and 8 weeks apart and spanning 16 weeks
    concepts:
      vaccine: {include: [528323, 40213304, 40213306]}
    events:
      dose: {table: drug, concepts: vaccine}
      second_dose: {of: dose, where: {has: dose, days: [null, -28], anywhere: true}}
    cohort:
      entry: dose
      where:
        - {has: second_dose, days: [null, -56], anywhere: true}
        - {has: dose, days: [null, -112], anywhere: true}
    analyses: {kind: count}

TS1-order:
  spec:
    version: 1
    title: An abnormal stress test, angiography within 90 days, then revascularisation
    concepts:
      stress_test: {include: [4296597], codes: ["CPT4:93015", "CPT4:93016", "CPT4:93017", "CPT4:93018"]}
      abnormal_study: {codes: ["ICD10CM:R94.39", "ICD9CM:794.39"]}
      angiography: {include: [4142645], codes: ["CPT4:93454", "CPT4:93458"]}
    events:
      abnormal_result: {table: [condition, measurement, observation], concepts: abnormal_study}
      abnormal_test: {table: procedure, concepts: stress_test, where: {has: abnormal_result, days: [0, 7]}}
      revascularisation: {of: [percutaneous_coronary_intervention, coronary_artery_bypass]}
      # An intervention often follows in the same sitting, so the same day counts.
      angiography_then_treated:
        {table: procedure, concepts: angiography, where: {has: revascularisation, days: [0, null]}}
    cohort: {entry: abnormal_test, where: {has: angiography_then_treated, days: [1, 90]}}
    analyses: {kind: count}
