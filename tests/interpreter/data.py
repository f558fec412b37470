"""Small, awkward data: dates so dense that boundaries collide, and the flaws of real extracts."""

import itertools
import random
from fractions import Fraction

from specs.language.omop import TABLES
from tests.interpreter import vocabulary as v
from tests.interpreter.results import FIELDS, RESULTS
from tests.interpreter.timeline import EPOCH, NEVER, NO_DATE, STRAY, settle
from tests.interpreter.world import Listing, Person, date_of, day_of, exact

# Around a new year, a leap day, and the 1 March that stands in for it a year later.
DAYS = [day_of("2019-12-21") + n + jitter for n in range(0, 85, 5) for jitter in (0, 0, 1)]
DAYS += [day_of("2021-02-26") + n for n in range(6)]
GROUPS = {
    "sex": [(8532, "female"), (8532, "female"), (8507, "male"), (8507, "male"), (0, "unknown")],
    "race": [
        *[(8527, "white"), (38003614, "white"), (8516, "black"), (8515, "asian")],
        *[(8657, "american_indian"), (8557, "pacific_islander"), (None, "unknown")],
    ],
    "ethnicity": [(38003563, "hispanic"), (38003564, "not_hispanic"), (0, "unknown")],
}
_BIRTHDAYS = [(2, 29), (2, 29), (3, 1), (1, 1), (12, 31), (1, 15), (2, None), (None, None), (None, 20), (7, 4)]
_MOST_ROWS = {"condition": 7, "drug": 7, "measurement": 9, "visit": 3, "procedure": 3}
SPECIALTIES = {1: 60, 2: 61, 3: None}


def concepts_of(table):
    return v.STANDARD.get(TABLES[table].domain or "Condition", v.STANDARD["Procedure"])


def population(seed, size, tidy=False):
    """Persons, and orphans: those with records and no row in `person`. A server reads `tidy` ones as recorded."""
    rng = random.Random(seed)
    ids = iter(rng.sample(range(1000, 100_000), 90_000))
    persons = [_person(rng, number, ids) for number in [*range(1, size + 2), 2**62]]
    for person in persons[::3] * (not tidy):
        _spoil(rng, person)
    orphans, persons = persons[:2], persons[2:]
    settle(persons)
    if tidy:
        needs_mending = {"impossible_birth", "impossible_death", "impossible_observation"}
        orphans = []
        persons = [p for p in persons if len(p.tables["observation_period"]) < 2 and not p.faults & needs_mending]
        settle(persons)
    return persons, orphans


def _spoil(rng, person):
    """Placeholders, rows that contradict each other, and dates in other columns."""
    listing, no_date = person.listings[0], (NO_DATE, EPOCH, 1)
    if rng.random() < 0.4:
        born = rng.choice((listing.born, (listing.born[0], 7, None), (1980, None, None), (None, None, None)))
        groups = {key: rng.choice((own, rng.choice(GROUPS[key]))) for key, own in listing.groups.items()}
        person.listings.append(Listing(born, groups))
    if rng.random() < 0.4:
        listing.born = rng.choice([(year, None, None) for year in (0, 1800, 1880, 1900, 2099)] + [(1955, 2, 31)])
    if rng.random() < 0.5:
        listing.moment = (rng.choice((1955, 1980, 2002)), rng.choice((2, 12)), 28)
    for table, rows in person.tables.items():
        if table == "death" and rng.random() < 0.5:
            rows.append(row_of(rng, table, iter([person.id]), []) | {"start": rng.choice((*no_date, STRAY, NEVER))})
        for row in rows * (table != "death"):
            often = 0.4 if table == "observation_period" else 0.08
            if rng.random() < often:
                row["start"] = rng.choice((*no_date, STRAY))
            if TABLES[table].end and rng.random() < often:
                row["end"] = rng.choice((None, NO_DATE, NEVER, NEVER))
            if table == "drug" and rng.random() < 0.5:
                row["stopped"] = rng.choice((NO_DATE, NEVER, *(max(row["start"], DAYS[0]) + n for n in (0, 2, 7, 40))))


def _person(rng, number, ids):
    tables = {"observation_period": [], "death": []}
    for _ in range(rng.choice((0, 1, 1, 1, 1, 1, 2, 2, 2, 3))):
        first, last = min(rng.sample(DAYS, 3)), max(rng.sample(DAYS, 3))
        first, last = sorted((first - rng.choice((0, 0, 0, 365)), last))
        row = row_of(rng, "observation_period", ids, []) | {"start": first, "end": last}
        tables["observation_period"].append(row)
        if rng.random() < 0.4:  # cut in two that touch, or leave a gap
            cut = rng.choice([day for day in DAYS if first <= day <= last] or [last])
            if (again := cut + rng.choice((1, 2, 10))) <= last:
                tables["observation_period"].append(row | {"id": next(ids), "start": again})
                row["end"] = cut
    for day in rng.sample(DAYS[10:], rng.choice((0, 0, 0, 0, 1, 1, 2))):
        tables["death"].append(row_of(rng, "death", ids, []) | {"id": number, "start": day})
    for table in ("visit", *(table for table in TABLES if table not in (*tables, "visit"))):
        rows = [
            row_of(rng, table, ids, tables.get("visit", [])) for _ in range(rng.randint(0, _MOST_ROWS.get(table, 2)))
        ]
        for before, row in itertools.pairwise(rows):
            if rng.random() < 0.2:
                row["start"] = before["start"]
        tables[table] = rows + [row for row in rows if rng.random() < 0.1]
    born = (rng.choice((1940, 1955, 1956, 1980, 1980, 2000, 2002, 2002, 2020, 2021)), *rng.choice(_BIRTHDAYS))
    if number % 20 == 0:
        born = (None, None, None)
    elif born[1:] == (2, 29):
        born = (born[0] // 4 * 4, 2, 29)
    return Person(number, [Listing(born, {key: rng.choice(groups) for key, groups in GROUPS.items()})], tables)


def row_of(rng, table, ids, visits):
    start, concept = rng.choice(DAYS), rng.choice((0, *concepts_of(table) * 3))
    if table == "measurement":
        concept = rng.choice((v.GLUCOSE, v.GLUCOSE, v.GLUCOSE, v.HBA1C, v.HBA1C, v.OTHER_LAB))
    length = rng.choice((None, None, -3, 0, 1, 4, 5, 9, 10, 30)) if TABLES[table].end else None
    row = {name: rng.choice(FIELDS.get(name, (None, 0, 60, 61, 62))) for name in TABLES[table].columns}
    value, unit = rng.choice(RESULTS.get(concept, RESULTS[v.OTHER_LAB]))
    codes = {"condition": (110, 111, 112, 113), "drug": (120, 121)}.get(table, ())
    own = {
        "concept": concept,
        "value": value,
        "unit_concept": unit,
        "source_concept": rng.choice((None, 0, *codes)),
    }
    own["visit"] = rng.choice((None, *(visit["id"] for visit in visits * 2)))
    row |= {name: own[name] for name in row if name in own}
    row |= {name: exact(row[name]) for name in ("value", "quantity", "range_low", "range_high") if name in row}
    row |= {"id": next(ids), "start": start, "end": None if length is None else start + length}
    return row | ({"visit": row["id"]} if table == "visit" else {})


def as_csv(persons, orphans):
    """The text of each CDM table."""
    tables = {
        "person": [
            {"person_id": person.id}
            | dict(zip(("year_of_birth", "month_of_birth", "day_of_birth"), one.born, strict=True))
            | {"birth_datetime": one.moment and "{}-{:02}-{} 23:30:00".format(*one.moment)}
            | {f"{key.replace('sex', 'gender')}_concept_id": concept for key, (concept, _) in one.groups.items()}
            for person in persons
            for one in person.listings
        ],
        "cdm_source": [{"cdm_version": "5.4", "source_release_date": date_of(persons[0].released)}],
        "provider": [{"provider_id": key, "specialty_concept_id": value} for key, value in SPECIALTIES.items()],
    }
    for name, table in TABLES.items():
        tables[table.cdm_name] = [
            {"person_id": person.id, table.record_id: row["id"], table.start: date_of(row["start"])}
            | ({table.end: row["end"] and date_of(row["end"])} if table.end else {})
            | ({"verbatim_end_date": row.get("stopped") and date_of(row["stopped"])} if name == "drug" else {})
            | {column: row[field] for field, column in table.columns.items()}
            for person in (*persons, *orphans)
            for row in person.tables[name]
        ]
    lines = {name: [rows[0], *(row.values() for row in rows)] for name, rows in tables.items() if rows}
    return {name: "\n".join(",".join(map(_text, row)) for row in rows) for name, rows in lines.items()} | _vocabulary()


def _text(value):
    return "" if value is None else str(float(value) if isinstance(value, Fraction) else value)


def _vocabulary():
    standard = [(concept, domain) for domain, concepts in v.STANDARD.items() for concept in concepts]
    concepts = {one: (one, f"c{one}", domain, "Made", "Class", "S", one) for one, domain in standard}
    for one, (name, code, domain, targets) in v.CODES.items():
        concepts[one] = (one, code, domain, name, "Code", "S" * (one in targets), code)
    return {
        "concept": list(concepts.values()),
        "concept_ancestor": [(above, concept) for concept, _ in standard for above in v.ancestors(concept)],
        "concept_relationship": [(code, to, "Maps to") for code, (*_, targets) in v.CODES.items() for to in targets],
    }
