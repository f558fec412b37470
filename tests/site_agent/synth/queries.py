"""Plain SQL on generated files, with none of the product's own compiler."""

import duckdb

from site_agent.synth.catalogue import ID


def connect(folder):
    db = duckdb.connect()
    for table in folder.iterdir():
        db.execute(f"CREATE VIEW {table.name} AS FROM '{table}/*.parquet'")
    return db


def one(db, sql):
    return db.execute(sql).fetchone()[0]


def records(table, *names):
    """(person_id, day) of every record of the concepts or their descendants."""
    concept, day = {
        "condition_occurrence": ("condition_concept_id", "condition_start_date"),
        "drug_exposure": ("drug_concept_id", "drug_exposure_start_date"),
    }[table]
    ids = ", ".join(str(ID[name]) for name in names)
    return f"""(SELECT person_id, {day} AS day FROM {table} WHERE {concept} IN
        (SELECT descendant_concept_id FROM concept_ancestor WHERE ancestor_concept_id IN ({ids})))"""


def diagnosed(name):
    return records("condition_occurrence", name)


def exposed(*names):
    return records("drug_exposure", *names)


def first(rows):
    return f"(SELECT person_id, min(day) AS day FROM {rows} GROUP BY 1)"


def new_users(db, effect, outcome):
    """New users of either arm, with a year observed and no earlier outcome, followed to their period's end."""
    covariates = [
        "(i.day - make_date(year_of_birth, month_of_birth, day_of_birth)) / 3652.5 - 6 AS age"
        if name == "age"
        else f"EXISTS (FROM {diagnosed(name)} c WHERE c.person_id = i.person_id AND c.day < i.day)::INT"
        for name, *_ in effect.confounders
    ]
    return db.execute(f"""
        SELECT least(o.day, observation_period_end_date) - i.day AS days,
            coalesce(o.day <= observation_period_end_date, false)::INT AS event,
            coalesce(t.day = i.day, false)::INT AS target, {", ".join(covariates)}
        FROM {first(exposed(*effect.target, *effect.comparator))} i
        JOIN person USING (person_id)
        JOIN observation_period USING (person_id)
        LEFT JOIN {first(exposed(*effect.target))} t USING (person_id)
        LEFT JOIN {first(diagnosed(outcome))} o USING (person_id)
        WHERE i.day BETWEEN observation_period_start_date + 365 AND observation_period_end_date - 1
            AND (o.day IS NULL OR o.day > i.day)
    """).df()
