"""Who is in the data, and when they were observed: the two relations that every study starts from.

`people` has one row per person. `periods` has their observation periods, with those that overlap or touch
merged, and without those of persons who are not in the `person` table.
"""

_PERSONS = """
SELECT person_id, gender_concept_id AS sex, race_concept_id AS race, ethnicity_concept_id AS ethnicity,
       year_of_birth AS birth_year,
       CASE WHEN month_of_birth BETWEEN 1 AND 12 THEN month_of_birth ELSE 1 END AS birth_month,
       CASE WHEN day_of_birth BETWEEN 1 AND 31 THEN day_of_birth ELSE 1 END AS birth_day
FROM person WHERE person_id IS NOT NULL
"""

_ONCE_EACH = f"""
SELECT * FROM (
    SELECT r.*, ROW_NUMBER() OVER (
        PARTITION BY person_id
        ORDER BY birth_year NULLS LAST, birth_month NULLS LAST, birth_day NULLS LAST, sex NULLS LAST
    ) AS nth
    FROM ({_PERSONS}) AS r
) AS numbered WHERE nth = 1
"""

_PEOPLE = """
SELECT b.person_id, b.sex, b.race, b.ethnicity,
       CASE WHEN b.birth_year BETWEEN 1 AND 9000
            THEN add_days(month_start(b.birth_year, b.birth_month), b.birth_day - 1) END AS birth_date,
       d.death_date
FROM ({}) AS b
LEFT JOIN (SELECT person_id, MIN(death_date) AS death_date FROM death GROUP BY person_id) AS d
  ON d.person_id = b.person_id
"""

_RECORDED = """
SELECT person_id, observation_period_start_date AS observation_start, observation_period_end_date AS observation_end
FROM observation_period WHERE observation_period_start_date <= observation_period_end_date
"""

_PERIODS = """
SELECT person_id, MIN(opens) AS observation_start, MAX(closes) AS observation_end,
       CASE WHEN run = MAX(run) OVER (PARTITION BY person_id) THEN 1 ELSE 0 END AS is_last
FROM (
    SELECT person_id, opens, closes, SUM(CASE WHEN days_from(reached, opens) <= 1 THEN 0 ELSE 1 END)
           OVER (PARTITION BY person_id ORDER BY opens, closes) AS run
    FROM (
        SELECT person_id, opens, closes, MAX(closes) OVER (
            PARTITION BY person_id ORDER BY opens, closes ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        ) AS reached
        FROM (
            SELECT person_id, observation_period_start_date AS opens, observation_period_end_date AS closes
            FROM observation_period WHERE person_id IN (SELECT person_id FROM person)
        ) AS recorded WHERE opens <= closes
    ) AS marked
) AS numbered
GROUP BY person_id, run
"""

DERIVED = {"people": _PEOPLE.format(_ONCE_EACH), "periods": _PERIODS}

# With nothing dropped or merged, and without `is_last`. One that has as many rows as its namesake above is equal to it.
AS_RECORDED = {"people": _PEOPLE.format(_PERSONS), "periods": _RECORDED}
