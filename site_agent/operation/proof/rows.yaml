# Four invented persons, nearly all of whose events fall in January 2020. Person 9 is not in `person`.
# The data cover 2020. Some rows have placeholders, or repeat a person, and the rules for those must make no difference.
person: |
  person_id gender_concept_id year_of_birth month_of_birth day_of_birth
  1         8532              1960          2              29
  2         8507              1980          -              -
  3         8532              2000          7              1
  3         0                 1900          -              -
  4         8507              1950          6              15

observation_period: |
  person_id observation_period_start_date observation_period_end_date
  1         2020-01-01                    2020-02-14
  1         2020-02-15                    2021-12-31
  2         2020-01-01                    2020-03-31
  2         2020-05-01                    2020-12-31
  3         1900-01-01                    9999-12-31
  4         2020-01-01                    -
  9         2020-01-01                    2020-12-31

death: |
  person_id death_date
  2         9999-12-31
  4         1900-01-01
  4         2020-01-20

# Drug a is concept 10 and its child 11; drug b is 20. Record 2 comes twice.
drug_exposure: |
  drug_exposure_id person_id drug_concept_id drug_exposure_start_date drug_exposure_end_date days_supply
  1                1         10              2020-01-01               -                      10
  2                1         11              2020-01-06               -                      10
  2                1         11              2020-01-06               -                      10
  3                1         20              2020-01-25               2020-01-26             -
  4                2         10              2020-01-05               2020-01-14             -
  5                2         20              2020-01-10               2020-01-11             -
  6                3         20              2020-01-01               -                      -
  7                4         10              2020-01-11               -                      5
  8                9         10              2020-01-01               -                      5

# A bleed is 30. Those of persons 2 and 3 are outside observation. No double can hold the other concept's id.
condition_occurrence: |
  person_id condition_concept_id condition_start_date visit_occurrence_id condition_source_concept_id
  1         30                   2020-01-11           1                   31
  1         30                   2020-01-21           -                   -
  2         9007199254740993     2020-01-02           -                   -
  2         30                   2020-04-15           -                   -
  3         30                   2019-12-01           -                   -
  3         9007199254740993     2020-01-16           -                   -

# Glucose, in mg/dL (8840) and mmol/L (8753), and eGFR with signs.
measurement: |
  measurement_id person_id measurement_concept_id measurement_date value_as_number unit_concept_id range_high value_source_value
  1              1         3004501                2020-01-02       90              8840            100        -
  2              1         3004501                2020-01-02       101             8840            100        -
  3              1         3004501                2020-01-12       10              8753            -          -
  4              2         3004501                2020-01-03       9999            8840            -          -
  5              3         3004501                2020-01-02       6.5             8840            -          -
  6              3         3004501                2020-01-03       6.8             8840            -          -
  7              1         1619025                2020-01-03       60              720870          -          >60
  8              2         1619025                2020-01-03       -               720870          -          <=7.5
  9              3         1619025                2020-01-03       45              720870          -          <note>

visit_occurrence: |
  visit_occurrence_id person_id visit_concept_id visit_start_date visit_end_date
  1                   1         9201             2020-01-10       2020-01-12
  2                   2         9202             2020-01-05       2020-01-05
  3                   3         9202             2020-06-15       2020-06-15

concept: |
  concept_id domain_id   vocabulary_id concept_code
  10         Drug        -             -
  11         Drug        -             -
  20         Drug        -             -
  30         Condition   -             -
  31         Condition   ICD10CM       K92.2
  3004501    Measurement -             -
  1619025    Measurement -             -

concept_ancestor: |
  ancestor_concept_id descendant_concept_id
  10                  11
