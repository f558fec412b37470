# Words that only a trial's criteria use, in the form of words.yaml.

screening:
  "": >-
    {screening|baseline} {visit|period|evaluation|assessment|}, {study|trial|} {enrolment|entry|inclusion}, {study|trial} enrollment,
    randomization, randomisation, index date, {signing|signing of|} {informed|} consent {form|}, study start,
    {start|beginning} of {study|trial}, recruitment, entering {study|trial}, {enrollment|enrolment|inclusion|entry} {in|into} {study|trial},
    first dose of {study|trial} {drug|medication|treatment|therapy}, visit 1 screening, screening visit 1

empty:
  "": >-
    {will be|are|is} {also|} excluded {from study|}, extremes included, both inclusive, ( both inclusive ),
    {by|using|via|according to} {cockcroft gault|mdrd|ckd epi} {formula|equation|}, ( {cockcroft gault|mdrd|ckd epi} {formula|equation|} ),
    calculated, {of|} {any|all} {races|ethnicity}

people:
  "": volunteer, volunteers

mark:
  "any prior": preexistent, pre existent, antecedent {of|}, history of having
  "any state": existence of, documentation of, existing
  "treatment state": receipt of

verb:
  "condition state": co infection with, coinfection with, co infected with, coinfected with
