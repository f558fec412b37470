"""Who is in the data, and when they were observed: the two relations that every study starts from.

`people` has one row per person. `periods` has their observation periods, with those that overlap or touch
merged, and without those of persons who are not in the `person` table.
"""

_PEOPLE = """
CREATE TABLE people AS
WITH born AS (
    SELECT person_id, gender_concept_id AS sex, race_concept_id AS race, ethnicity_concept_id AS ethnicity,
           year_of_birth AS birth_year,
           CASE WHEN month_of_birth BETWEEN 1 AND 12 THEN month_of_birth ELSE 1 END AS birth_month,
           CASE WHEN day_of_birth BETWEEN 1 AND 31 THEN day_of_birth ELSE 1 END AS birth_day
    FROM person WHERE person_id IS NOT NULL
    QUALIFY row_number() OVER (PARTITION BY person_id ORDER BY birth_year, birth_month, birth_day, sex) = 1
)
SELECT person_id, sex, race, ethnicity,
       CASE WHEN birth_year BETWEEN 1 AND 9000
            THEN make_date(birth_year, birth_month, 1) + CAST(birth_day - 1 AS INTEGER) END AS birth_date,
       death_date
FROM born LEFT JOIN (SELECT person_id, min(death_date) AS death_date FROM death GROUP BY 1) USING (person_id)
ORDER BY person_id
"""

_PERIODS = """
CREATE TABLE periods AS
WITH recorded AS (
    SELECT DISTINCT person_id, observation_period_start_date AS opens, observation_period_end_date AS closes
    FROM observation_period SEMI JOIN people USING (person_id)
    WHERE observation_period_start_date <= observation_period_end_date
), marked AS (
    SELECT *, CASE WHEN opens - 1 <= max(closes) OVER (
        PARTITION BY person_id ORDER BY opens, closes ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ) THEN 0 ELSE 1 END AS fresh FROM recorded
), numbered AS (
    SELECT *, sum(fresh) OVER (PARTITION BY person_id ORDER BY opens, closes) AS period FROM marked
)
SELECT person_id, min(opens) AS observation_start, max(closes) AS observation_end,
       period = max(period) OVER (PARTITION BY person_id) AS is_last
FROM numbered GROUP BY person_id, period ORDER BY person_id, observation_start
"""


def derived_tables() -> list[str]:
    """Statements that add `people` and `periods` to a freshly imported store."""
    return [_PEOPLE, _PERIODS]
