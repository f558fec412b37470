# Words that only a trial's criteria use, in the form of words.yaml.

screening:
  "": >-
    {screening|baseline} {visit|period|}, {study|trial|} {enrollment|enrolment|entry|inclusion}, randomization,
    randomisation, index date, {signing|signing of|} {informed|} consent {form|}, study start, start of {study|trial}
