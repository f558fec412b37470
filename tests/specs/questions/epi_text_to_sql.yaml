# Model-written specs for every fifth question of Bayer's text-to-SQL epidemiology set, by the question's id.
# `spec` answers it, `cannot` says what the language lacks, and `no_aggregate` that it asks for no aggregate.

2-0:
  spec:
    version: 1
    title: Adults with atopic dermatitis, under each code
    events:
      adult_diagnosis: {of: atopic_dermatitis, where: {age: {gt: 17}}}
    cohort: {entry: adult_diagnosis}
    analyses:
      - {kind: count}
      - {kind: top, name: concepts, of: adult_diagnosis, anywhere: true, limit: 200}
      - {kind: top, name: source codes, of: adult_diagnosis, anywhere: true, field: source_concept, limit: 200}

18-2:
  spec:
    version: 1
    title: Cancer with at least one of hypertension and anemia
    cohort:
      entry: cancer
      where: {any: [{has: hypertension, anywhere: true}, {has: anemia, anywhere: true}]}
    analyses: {kind: count}

22-1:
  spec:
    version: 1
    title: Anemia recorded at ages 18 to 35
    cohort: {entry: anemia, where: {age: {ge: 18, le: 35}}}
    analyses: {kind: count}

26-0:
  spec:
    version: 1
    title: Anemia recorded after the age of 16
    cohort: {entry: anemia, where: {age: {gt: 16}}}
    analyses: {kind: count}

28-2:
  spec:
    version: 1
    title: Anemia in Hispanic women
    cohort: {entry: anemia, where: {sex: female, ethnicity: hispanic}}
    analyses: {kind: count}

38-1:
  spec:
    version: 1
    title: Warfarin users
    cohort: {entry: warfarin}
    analyses: {kind: count}

42-0:
  spec:
    version: 1
    title: Rosuvastatin users
    cohort: {entry: rosuvastatin}
    analyses: {kind: count}

44-2:
  spec:
    version: 1
    title: Proportion of days covered in the first year on finasteride
    concepts:
      finasteride: {include: [996416]}
    events:
      fill: {table: drug, concepts: finasteride}
      first_fill: {of: fill, pick: first}
      supply: {of: fill, episodes: {stockpile: true}}
    variables:
      covered: {take: days_covered, of: supply, days: [0, 364]}
      proportion: {divide: [covered, 365]}
    cohort: {entry: first_fill, where: {observed: {after: 364}}}
    analyses: {kind: distribution, variable: proportion, cuts: [0.2, 0.4, 0.6, 0.8], limits: [0, 1]}

64-1:
  no_aggregate: It is a look-up in the vocabulary, and involves no patients.

68-0:
  spec:
    version: 1
    title: Skin lupus, systemic lupus or psoriasis
    concepts:
      skin_lupus: {codes: ["ICD10CM:L93*", "ICD9CM:695.4"]}
    events:
      diagnosis: {table: condition, concepts: [skin_lupus, systemic_lupus_erythematosus, psoriasis]}
    cohort: {entry: diagnosis}
    analyses: {kind: count}

70-2:
  spec:
    version: 1
    title: The commonest other diagnoses in type 2 diabetes
    events:
      other_diagnosis: {table: condition, where: {not: {concept: diabetes}}}
    cohort: {entry: type_2_diabetes}
    analyses: {kind: top, of: other_diagnosis, anywhere: true, limit: 20}

74-1:
  spec:
    version: 1
    title: Coded kidney injury on or after a coded coronary bypass
    concepts:
      bypass_codes: {codes: ["ICD9Proc:36.1*", "ICD10CM:Z95.1"]}
      injury_codes:
        codes: ["ICD9CM:584.0", "ICD9CM:584.5", "ICD9CM:584.6", "ICD9CM:584.7", "ICD9CM:584.8", "ICD9CM:584.9",
                "ICD9CM:586", "ICD10CM:N17.9"]
    events:
      bypass: {table: [procedure, condition, observation], concepts: bypass_codes}
      injury: {table: condition, concepts: injury_codes}
    cohort: {entry: bypass}
    analyses: {kind: risk, outcome: injury, days: [0, null]}

78-0:
  spec:
    version: 1
    title: Insomnia within a year of a record of menopause
    concepts:
      menopause: {include: [4059477, 4128329, 439082]}
    events:
      menopause_record: {table: [condition, observation], concepts: menopause}
    cohort: {entry: insomnia, where: {has: menopause_record, days: [-365, 365]}}
    analyses: {kind: count}

80-2:
  spec:
    version: 1
    title: Women aged 15 to 49 under observation, by year and age
    events:
      observed_time: {table: observation_period}
    cohort: {entry: everyone, where: [{sex: female}, {age: {ge: 15, le: 49}}]}
    by: [year, {age: [15, 20, 25, 30, 35, 40, 45]}]
    # `count` would place each woman only in the year of her entry. Here everyone observed is a case.
    analyses: {kind: prevalence, outcome: observed_time}

90-1:
  cannot: The counts are given, but no measure compares a calendar stratum with the one before it.
  spec:
    version: 1
    title: Persons with a cardioversion code, by code and year
    period: {from: 2000-01-01, to: 2022-12-31}
    concepts:
      external: {codes: ["CPT4:92960"]}
      internal: {codes: ["CPT4:92961"]}
      elective: {codes: ["CPT4:1012978"]}
    events:
      cardioversion: {table: procedure, concepts: [external, internal, elective]}
    cohort: {entry: cardioversion, pick: all}
    by:
      - year
      - name: code
        groups:
          "92960": {any: [{concept: external}, {source_concept: external}]}
          "92961": {any: [{concept: internal}, {source_concept: internal}]}
          "1012978": {any: [{concept: elective}, {source_concept: elective}]}
    analyses: {kind: count}

94-0:
  spec:
    version: 1
    title: The share of persons with ischemic stroke who ever have dysphagia
    concepts:
      dysphagia: {include: [31317]}
    events:
      dysphagia: {table: condition, concepts: dysphagia}
    cohort: {entry: ischemic_stroke}
    analyses:
      kind: baseline
      characteristics: {name: dysphagia, where: {has: dysphagia, anywhere: true}}

96-2:
  spec:
    version: 1
    title: The share free of dysphagia from a first ischemic stroke on
    concepts:
      dysphagia: {include: [31317]}
    events:
      dysphagia: {table: condition, concepts: dysphagia}
    cohort: {entry: ischemic_stroke}
    analyses:
      kind: baseline
      characteristics: {name: no dysphagia, where: {not: {has: dysphagia, days: [0, null]}}}

100-1:
  spec:
    version: 1
    title: Proportion of days covered within a first course of heparin, by age
    events:
      course: {of: heparin, episodes: {gap: 30}}
    variables:
      covered: {take: days_covered, of: heparin, days: [0, end]}
      proportion: {divide: [covered, length]}
    cohort: {entry: course, exit: {day: end}}
    by: age
    analyses: {kind: distribution, variable: proportion, cuts: [0.2, 0.4, 0.6, 0.8], limits: [0, 1]}

106-0:
  spec:
    version: 1
    title: First osteoporosis by the age of 40, with 180 observed days on each side
    events:
      first_diagnosis: {of: osteoporosis, pick: first}
    cohort:
      entry: first_diagnosis
      where: [{age: {le: 40}}, {observed: {before: 180, after: 180}}]
    analyses: {kind: count}

112-2:
  spec:
    version: 1
    title: Death in women after end-stage kidney disease (survival is the remainder)
    cohort: {entry: end_stage_kidney_disease, where: {sex: female}}
    analyses: {kind: survival, outcome: death, days: [0, 1826], at: [365, 730, 1096, 1461, 1826]}

116-1:
  spec:
    version: 1
    title: Twenty other diagnoses in persons with hypertension and diabetes
    events:
      other_diagnosis: {table: condition, where: {not: {concept: [hypertension, diabetes]}}}
    cohort: {entry: hypertension, where: {has: diabetes, anywhere: true}}
    analyses: {kind: top, of: other_diagnosis, anywhere: true, limit: 20}

120-0:
  spec:
    version: 1
    title: Both atopic dermatitis and back pain
    cohort: {entry: atopic_dermatitis, where: {has: back_pain, anywhere: true}}
    analyses: {kind: count}

122-2:
  spec:
    version: 1
    title: Age at first ischemic stroke in persons with dysphagia, by sex
    concepts:
      dysphagia: {include: [31317]}
    events:
      dysphagia: {table: condition, concepts: dysphagia}
    cohort: {entry: ischemic_stroke, where: {has: dysphagia, anywhere: true}}
    by: sex
    analyses: {kind: distribution, variable: age}

128-1:
  spec:
    version: 1
    title: First-ever heparin within 20 years, by sex
    period: {from: today-20y, to: today}
    events:
      first_heparin: {of: heparin, pick: first}
    cohort: {entry: first_heparin}
    by: sex
    analyses: {kind: count}

132-0:
  spec:
    version: 1
    title: Days on naproxen sodium after osteoarthritis, by age at the start and sex
    concepts:
      naproxen_sodium: {include: [1115170, 1115171, 1115126], codes: ["RxNorm:849431"]}
    events:
      fill: {table: drug, concepts: naproxen_sodium}
    variables:
      days_of_use: {take: days_covered, of: fill, days: [0, null]}
    cohort: {entry: fill, where: {has: osteoarthritis, days: [null, 0], anywhere: true}}
    by: [sex, {age: [5, 10, 15, 20, 25, 30, 35, 40, 45, 50, 55, 60, 65, 70, 75, 80, 85, 90]}]
    analyses: {kind: distribution, variable: days_of_use, cuts: [30, 90, 365], limits: [0, 3650]}

134-2:
  spec:
    version: 1
    title: New hyperglycemia by two years after a gastric bypass
    concepts:
      bypass:
        include: [2108974]
        codes: ["CPT4:43645", "CPT4:43846", "CPT4:43847", "ICD9Proc:44.31", "ICD9Proc:44.38", "ICD9Proc:44.39"]
      hyperglycemia: {include: [4214376]}
    events:
      surgery: {table: procedure, concepts: bypass, pick: first}
      hyperglycemia: {table: condition, concepts: hyperglycemia}
    cohort: {entry: surgery, where: {not: {has: hyperglycemia, days: [null, 0], anywhere: true}}}
    analyses: {kind: survival, outcome: hyperglycemia, days: [1, 730], at: [90, 180, 365, 545, 730]}

138-1:
  spec:
    version: 1
    title: Prevalence of atopic dermatitis after the age of 18
    cohort: {entry: everyone, where: {age: {gt: 18}}}
    analyses: {kind: prevalence, outcome: atopic_dermatitis}

144-0:
  spec:
    version: 1
    title: Persons coded N18.6, by sex
    concepts:
      kidney_failure: {codes: ["ICD10CM:N18.6"]}
    events:
      diagnosis: {table: condition, concepts: kidney_failure}
    cohort: {entry: diagnosis}
    by: sex
    analyses: {kind: count}

146-2:
  spec:
    version: 1
    title: Age when first coded H35.81, in five-year bins, by sex
    concepts:
      retinal_edema: {codes: ["ICD10CM:H35.81"]}
    events:
      first_diagnosis: {table: condition, concepts: retinal_edema, pick: first}
    cohort: {entry: first_diagnosis}
    by: sex
    analyses: {kind: distribution, variable: age}

150-1:
  spec:
    version: 1
    title: Persons coded H35.81 who have died
    concepts:
      retinal_edema: {codes: ["ICD10CM:H35.81"]}
    events:
      diagnosis: {table: condition, concepts: retinal_edema}
    cohort: {entry: diagnosis, where: {has: death, anywhere: true}}
    analyses: {kind: count}
