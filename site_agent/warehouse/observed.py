"""One sound timeline for each person: the relations that every study starts from. docs/conventions.md states the rules.

- `people`: one row for each person, with a possible birth and death, or none.
- `periods`: when they were observed, within their life and the data, with periods that overlap or touch merged.
- `death_rows` and `period_rows`: the CDM's `death` and `observation_period`, with the dates of those two.

A store has them as tables. For a warehouse they are part of each statement.
"""

from collections.abc import Collection

from pydantic import BaseModel
from sqlglot import exp

from site_agent.warehouse.extent import CLOSES, EPOCH, NO_DATE, OPENS, Extent, day
from site_agent.warehouse.facts import Fetch, one_if, sums
from site_agent.warehouse.sql import Sql, copied, nodes_of, replace_table, sql, tables_read, with_relations

DAYS_AFTER_DEATH = 60  # late bills and lab reports are usual
OLDEST = 120  # years
DERIVED = ("people", "periods", "death_rows", "period_rows")
SETTLED_TABLES = {"death": "death_rows", "observation_period": "period_rows"}

# CDM 6 has no table of deaths. Its dates join those of `death` wherever that table is read.
DEATHS_IN_PERSON = (
    "SELECT person_id, CAST(death_datetime AS DATE) AS death_date FROM person WHERE death_datetime IS NOT NULL"
)

_UNKNOWN = "0, 8551, 8552, 4214687, 44814650, 44814653, 45877986"  # concepts that say that nobody knows
_DIED = "d.death_date"
_GROUPS = ("sex", "race", "ethnicity")
_PARTS = ("birth_year", "birth_month", "birth_day")

# The faults that a rule settles, under the data check that counts them. Each is a column below.
OF_PERSONS = {
    "contradicting_rows": ("contradicted",),
    "impossible_birth": ("odd_birth",),
    "impossible_death": ("odd_death", "outlived_death", "several_deaths"),
}
OF_PERIODS = {"impossible_observation": ("no_start", "no_end", "before_birth", "after_death", "unusable_period")}


class Timeline(BaseModel, frozen=True, extra="forbid"):
    extent: Extent
    persons: dict[str, int]  # with each fault and in each data check; and the others that `count_faults` names

    @property
    def needless(self) -> frozenset[str]:
        """The costly steps that would change nothing in these data."""
        mends = {
            "people": ("repeated", "unborn", "too_old", "early_death", "outlived_death", "several_deaths"),
            "visits": ("outlived_death",),
            "dates": ("no_start", "no_end"),
            "periods": ("merged",),
            "lives": ("before_birth", "after_death", "orphan_periods"),
        }
        return frozenset(step for step, faults in mends.items() if not any(self.persons[one] for one in faults))


def with_timeline(query: Sql, extent: Extent, needless: Collection[str] = ()) -> Sql:
    """The query, after those of the relations that it reads. Without needless steps, a server can use its indexes."""
    if any(isinstance(one, exp.Column) and one.name == "is_last" for one in nodes_of(query)):
        needless = set(needless) - {"periods"}
    relations = timeline_relations(extent, needless)
    plain = {name: relations.pop(name) for name in DERIVED if name in needless}
    for name, rows in reversed(plain.items()):
        nodes = (one for part in (query, *relations.values()) for one in nodes_of(part))
        for table in [one for one in nodes if isinstance(one, exp.Table) and one.name == name]:
            replace_table(table, copied(rows))
    return with_relations(query, relations)


def reads_timeline(query: Sql) -> bool:
    """Whether it reads one of the relations without bringing it along."""
    return bool((set(tables_read(query)) & set(DERIVED)) - {x.alias for x in nodes_of(query) if type(x) is exp.CTE})


def timeline_relations(extent: Extent, needless: Collection[str] = ()) -> dict[str, Sql]:
    """The query of each relation, which may read the earlier ones as tables."""
    kept = "observation_period_id, period_type_concept_id, "
    as_recorded = f"SELECT person_id, {OPENS} AS opens, {CLOSES} AS closes FROM observation_period"
    rows = _lived(extent) if "lives" not in needless else as_recorded if "dates" in needless else _stated(extent)
    plain = f"SELECT person_id, opens AS observation_start, closes AS observation_end FROM ({rows}) AS s"
    texts = {
        "people": _plain_people(extent) if "people" in needless else _people(extent, "visits" not in needless),
        "periods": f"{plain} WHERE opens <= closes" if "periods" in needless else _merged(rows),
        "death_rows": """SELECT d.person_id, p.death_date, d.death_type_concept_id, d.cause_concept_id,
                             d.cause_source_concept_id
                         FROM death d JOIN people p ON p.person_id = d.person_id WHERE p.death_date IS NOT NULL""",
        "period_rows": f"""SELECT person_id, {kept} opens AS {OPENS}, closes AS {CLOSES}
                           FROM ({_lived(extent, kept)}) AS lived WHERE opens <= closes""",
    }
    return {name: sql(text) for name, text in texts.items()}


def count_faults(fetch: Fetch, extent: Extent) -> Timeline:
    """Counts the persons with each fault. It reads `people` and `periods` with all their steps."""
    faults = [name for names in OF_PERIODS.values() for name in names]
    rows = f"""people p LEFT JOIN (
                   SELECT person_id, {", ".join(f"MAX({name}) AS {name}" for name in faults)},
                       SUM(1 - unusable_period) AS usable FROM ({_lived(extent)}) AS lived GROUP BY person_id
               ) AS o ON o.person_id = p.person_id
               LEFT JOIN (SELECT person_id, COUNT(*) AS n FROM periods GROUP BY person_id) AS m
                 ON m.person_id = p.person_id"""
    checks = OF_PERSONS | OF_PERIODS
    tests = {name: f"{name} = 1" for names in checks.values() for name in names}
    tests |= {check: " OR ".join(tests[name] for name in names) for check, names in checks.items()}
    tests |= {name: f"{name} = 1" for name in ("unborn", "too_old", "early_death")}
    tests |= {"all": "1 = 1", "dead": "death_date IS NOT NULL"}
    tests |= {"repeated": "listed > 1", "unobserved": "m.n IS NULL", "merged": "m.n < o.usable"}
    orphans = "observation_period t WHERE NOT EXISTS (SELECT 1 FROM person p WHERE p.person_id = t.person_id)"
    found = sums(fetch, {rows: tests, orphans: {"orphan_periods": "1 = 1"}})
    return Timeline(extent=extent, persons=found[rows] | found[orphans])


def _recorded(extent: Extent) -> str:
    """Each row of `person`, with the parts of its birth that can be real, filled in from `birth_datetime`."""
    month, of_month = "COALESCE(month_of_birth, 1)", "COALESCE(day_of_birth, 1)"
    year = f"""year_of_birth BETWEEN 1850 AND {extent.ceiling.year}
               AND NOT (year_of_birth = 1900 AND {month} <= 1 AND {of_month} <= 1)
               AND NOT (year_of_birth = 1899 AND {month} = 12 AND {of_month} >= 30)"""
    moment = "CAST(birth_datetime AS DATE)"
    return f"""
    SELECT person_id, sex, race, ethnicity, COALESCE(y, YEAR(moment)) AS birth_year,
        CASE WHEN y IS NULL OR (m IS NULL AND y = YEAR(moment)) THEN MONTH(moment) ELSE m END AS birth_month,
        CASE WHEN y IS NULL OR (d IS NULL AND y = YEAR(moment) AND COALESCE(m, MONTH(moment)) = MONTH(moment))
             THEN DAY(moment) ELSE d END AS birth_day,
        {one_if("(y IS NULL AND stated_year IS NOT NULL) OR overflows = 1")} AS odd
    FROM (
        SELECT person_id, gender_concept_id AS sex, race_concept_id AS race, ethnicity_concept_id AS ethnicity,
            year_of_birth AS stated_year, CASE WHEN {year} THEN year_of_birth END AS y,
            CASE WHEN month_of_birth BETWEEN 1 AND 12 THEN month_of_birth END AS m,
            CASE WHEN day_of_birth BETWEEN 1 AND 31 THEN day_of_birth END AS d,
            CASE WHEN {moment} > {day(NO_DATE)} AND {moment} <> {day(EPOCH)} AND {moment} <= {day(extent.ceiling)}
                 THEN {moment} END AS moment,
            {one_if("month_of_birth NOT BETWEEN 0 AND 12 OR day_of_birth NOT BETWEEN 0 AND 31")} AS overflows
        FROM person WHERE person_id IS NOT NULL
    ) AS parts"""


_DAYS_IN_MONTH = """CASE WHEN birth_month = 2 THEN days_from(month_start(birth_year, 2), month_start(birth_year, 3))
                         WHEN birth_month IN (4, 6, 9, 11) THEN 30 ELSE 31 END"""
_BORN = f"""add_days(month_start(birth_year, COALESCE(birth_month, 1)),
    CASE WHEN birth_day > 28 THEN LEAST(birth_day, {_DAYS_IN_MONTH}) ELSE COALESCE(birth_day, 1) END - 1)"""


def _births(extent: Extent) -> str:
    """A person's rows as one: a known value beats an unknown one, and known ones that differ make it unknown."""
    known = {name: f"CASE WHEN {name} NOT IN ({_UNKNOWN}) THEN {name} END" for name in _GROUPS}
    differ = {name: f"MIN({value}) < MAX({value})" for name, value in (known | {one: one for one in _PARTS}).items()}
    agreed = [f"CASE WHEN {differ[x]} THEN 0 ELSE COALESCE(MIN({known[x]}), MIN({x})) END AS {x}" for x in _GROUPS]
    for n, part in enumerate(_PARTS, 1):
        agreed.append(
            f"CASE WHEN {' OR '.join(differ[x] for x in _PARTS[:n])} THEN NULL ELSE MIN({part}) END AS {part}"
        )
    unborn = f"born > COALESCE(last_observed, {day(extent.ceiling)})"
    # Here and below, each join has a CDM table on one side. Without its statistics, PostgreSQL plans very badly.
    return f"""
    SELECT person_id, sex, race, ethnicity, listed, contradicted, first_observed, last_observed,
        CASE WHEN NOT {unborn} THEN born END AS born, {one_if(unborn)} AS unborn,
        {one_if("odd = 1 OR birth_day > DAY(born)")} AS odd
    FROM (
        SELECT once.*, {_BORN} AS born FROM (
            SELECT r.person_id, {", ".join(agreed)}, COUNT(*) AS listed, MAX(odd) AS odd,
                {one_if(" OR ".join(differ.values()))} AS contradicted,
                MIN(first_observed) AS first_observed, MAX(last_observed) AS last_observed
            FROM ({_recorded(extent)}) AS r LEFT JOIN (
                SELECT person_id, MIN(opens) AS first_observed, MAX(closes) AS last_observed
                FROM ({_stated(extent)}) AS s WHERE opens <= closes GROUP BY person_id
            ) AS o ON o.person_id = r.person_id GROUP BY r.person_id
        ) AS once
    ) AS dated"""


def _people(extent: Extent, with_visits: bool) -> str:
    possible = f"{extent.is_real(_DIED)} AND d.death_date >= COALESCE(b.born, d.death_date)"
    outlived = f"""LEFT JOIN (
        SELECT d.person_id, d.death_date FROM death d JOIN visit_occurrence v ON v.person_id = d.person_id
        WHERE {extent.is_real("v.visit_start_date")}
          AND d.death_date < add_days(v.visit_start_date, -{DAYS_AFTER_DEATH})
        GROUP BY d.person_id, d.death_date HAVING MIN(v.visit_start_date) < MAX(v.visit_start_date)
    ) AS x ON x.person_id = d.person_id AND x.death_date = d.death_date"""
    refuted = "x.person_id IS NOT NULL" if with_visits else "1 = 0"
    believed = f"CASE WHEN {possible} AND NOT {refuted} THEN d.death_date END"
    too_old = f"YEAR(COALESCE(died, last_observed)) - YEAR(born) > {OLDEST}"
    own = "b.person_id, sex, race, ethnicity, listed, contradicted, last_observed, born, unborn, odd"
    return f"""
    SELECT person_id, sex, race, ethnicity, CASE WHEN {too_old} THEN NULL ELSE born END AS birth_date,
        died AS death_date, listed, contradicted, unborn, {one_if(too_old)} AS too_old,
        {one_if(f"odd = 1 OR unborn = 1 OR {too_old}")} AS odd_birth,
        early_death, odd_death, outlived_death, {one_if("first_died < last_died")} AS several_deaths
    FROM (
        SELECT {own},
            COALESCE(MIN(CASE WHEN d.death_date >= first_observed THEN {believed} END), MIN({believed})) AS died,
            MIN({believed}) AS first_died, MAX({believed}) AS last_died,
            MAX({one_if(f"{extent.is_real(_DIED)} AND d.death_date < b.born")}) AS early_death,
            MAX(CASE WHEN d.person_id IS NULL OR ({possible}) THEN 0 ELSE 1 END) AS odd_death,
            MAX({one_if(f"{possible} AND {refuted}")}) AS outlived_death
        FROM ({_births(extent)}) AS b LEFT JOIN death d ON d.person_id = b.person_id {outlived * with_visits}
        GROUP BY {own}
    ) AS lives"""


def _plain_people(extent: Extent) -> str:
    return f"""
    SELECT b.person_id, b.sex, b.race, b.ethnicity, {_BORN} AS birth_date, d.death_date
    FROM ({_recorded(extent)}) AS b LEFT JOIN (
        SELECT d.person_id, MIN(d.death_date) AS death_date FROM death d
        WHERE {extent.is_real(_DIED)} GROUP BY d.person_id
    ) AS d ON d.person_id = b.person_id"""


def _stated(extent: Extent, kept: str = "") -> str:
    """Each row of `observation_period`, within the data."""
    stands = f"{extent.is_given(CLOSES)} AND NOT {extent.is_open(CLOSES, extent.horizon)}"
    return f"""
    SELECT person_id, {kept}
        CASE WHEN {extent.is_given(OPENS)} THEN {OPENS} ELSE {day(extent.first)} END AS opens,
        CASE WHEN {stands} THEN {CLOSES} ELSE {day(extent.last)} END AS closes,
        1 - {one_if(extent.is_given(OPENS))} AS no_start, 1 - {one_if(stands)} AS no_end
    FROM observation_period"""


def _lived(extent: Extent, kept: str = "") -> str:
    """Each row of `observation_period`, within the data and its person's life. It may then end before it starts."""
    early, late = "s.opens < p.birth_date", f"add_days(p.death_date, {DAYS_AFTER_DEATH}) < s.closes"
    unusable = f"s.opens > s.closes OR s.closes < p.birth_date OR ({late} AND s.opens > p.death_date)"
    return f"""
    SELECT s.person_id, {kept} CASE WHEN {early} THEN p.birth_date ELSE s.opens END AS opens,
        CASE WHEN {late} THEN p.death_date ELSE s.closes END AS closes, s.no_start, s.no_end,
        {one_if(early)} AS before_birth, {one_if(late)} AS after_death,
        {one_if(unusable)} AS unusable_period
    FROM ({_stated(extent, kept)}) AS s JOIN people p ON p.person_id = s.person_id"""


def _merged(rows: str) -> str:
    return f"""
    SELECT person_id, MIN(opens) AS observation_start, MAX(closes) AS observation_end,
        {one_if("run = MAX(run) OVER (PARTITION BY person_id)")} AS is_last
    FROM (
        SELECT person_id, opens, closes, SUM(CASE WHEN days_from(reached, opens) <= 1 THEN 0 ELSE 1 END)
            OVER (PARTITION BY person_id ORDER BY opens, closes) AS run
        FROM (
            SELECT person_id, opens, closes, MAX(closes) OVER (
                PARTITION BY person_id ORDER BY opens, closes ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
            ) AS reached
            FROM ({rows}) AS lived WHERE opens <= closes
        ) AS marked
    ) AS numbered
    GROUP BY person_id, run"""
