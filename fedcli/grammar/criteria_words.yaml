# Words that only a trial's criteria use, in the form of words.yaml.

# The days around a trial's start. All are taken as the day of screening.
screening:
  "": >-
    {screening|baseline} {visit|period|evaluation|assessment|}, {study|trial|} {enrollment|enrolment|entry|inclusion},
    randomization, randomisation, index date, {signing|signing of|} {informed|} consent {form|}, study start,
    {start|beginning} of {study|trial}, recruitment, entering {study|trial}, {study|} day {0|1}, visit 1 {screening|},
    {enrollment|enrolment|inclusion|entry} {in|into} {study|trial}, screening {visit 1|( visit 1 )},
    {first dose of|start of|} {study|trial} {drug|medication|treatment|therapy} {administration|},
    {scheduled|index|study} {procedure|surgery}

empty:
  "": >-
    {will be|will also be|are|is} excluded {from study|}, extremes included, both inclusive, ( both inclusive ),
    {by|using|via|according to} {cockcroft gault|mdrd|ckd epi} {formula|equation|}, calculated, self reported,
    ( {cockcroft gault|mdrd|ckd epi} {formula|equation|} ), ( {any|all} {stage|stages|type|types} ), at any age,
    {due to|from} any reason, due to any cause, of any {etiology|aetiology|types}, ( {known|measured} or estimated )

people:
  "": volunteer, volunteers, patients', patient's, subject's

mark:
  "any prior": preexistent, pre existent, antecedent {of|}, history of having
  "any state": existence of, documentation of, existing, clinical evidence of, findings of
  "condition state": "{seropositivity|seropositive|positive serology} {for|to}"
  "condition records": diagnosis with
  "treatment state": receipt of, coadministration of, co administration of

verb:
  "condition state": "{co infection|coinfection|co infected|coinfected} with"
  "condition recorded": clinically diagnosed {with|}

cmp:
  ge: "{superior|higher than} or equal to, equal {to|} or {higher than|superior to}"
  le: "inferior or equal to, equal {to|} or lower than"
