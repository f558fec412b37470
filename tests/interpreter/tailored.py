"""A vocabulary and a population made for one study: records of its own concepts, on the edges of its own windows."""

import itertools
import random
from collections import defaultdict
from contextlib import contextmanager
from unittest.mock import patch

from specs.language.model import EventSet, Facts, OnDate, walk
from specs.language.omop import TABLES
from specs.library.units import UNITS
from tests.interpreter import vocabulary as v
from tests.interpreter.data import GROUPS
from tests.interpreter.timeline import settle
from tests.interpreter.world import Listing, Person, day_of, exact

RELEASED = day_of("2025-12-31")
_FIRST_MADE_UP = 1_900_000_000
_OTHER, _OTHER_DIAGNOSES = "what the study does not name", (1, 2, 3)
_SOURCE_VOCABULARIES = ("ICD9CM", "ICD10CM", "ICD9Proc")  # the codes of any other are standard concepts themselves
_FIELD_DOMAINS = {"route": "Route", "value_concept": "Meas Value"}
# For each measurement: its unit, the upper limit of normal, and results on both sides of the questions' thresholds.
_RESULTS = {
    "alanine_aminotransferase": ("U/L", 40, (20, 40, 41, 90, 120)),
    "anion_gap": ("mmol/L", 12, (8, 12, 13, 20, 25)),
    "bicarbonate": ("mmol/L", 29, (10, 12, 17, 18, 24)),
    "body_mass_index": ("kg/m2", None, (24, 29.9, 30, 35, 41)),
    "creatine_kinase": ("U/L", 200, (100, 1000, 1001, 3000)),
    "d_dimer": ("ng/mL", 500, (200, 500, 501, 900)),
    "diastolic_blood_pressure": ("mmHg", None, (70, 80, 90, 100)),
    "hba1c": ("%", 5.6, (5.2, 5.7, 6.5, 7.1, 8, 10.4)),
    "systolic_blood_pressure": ("mmHg", None, (120, 130, 140, 155)),
}


@contextmanager
def vocabulary_of(study):
    """Meanwhile the interpreter knows the study's concepts and codes, and no others.

    Gives, for each of the study's sets, the (concept, source concept) pairs that its records may have.
    """
    made_up = itertools.count(_FIRST_MADE_UP)
    domains, parents, codes = dict.fromkeys(_OTHER_DIAGNOSES, "Condition"), {3: (1,)}, {}
    recorded = defaultdict(list, {_OTHER: [(concept, None) for concept in _OTHER_DIAGNOSES]})
    for name, domain in _domains(study).items():
        concepts = study.concepts[name]
        for item in (*concepts.include, *concepts.exclude):
            domains.setdefault(item.id, domain)
        first, child, source = concepts.include[:1], next(made_up), next(made_up)
        for item in (*first, *concepts.include[-1:] * (name not in _RESULTS), *concepts.exclude[:1]):
            recorded[name].append((item.id, None))
        if first and name not in _RESULTS:  # a descendant, and a source code that maps to it
            domains[child], parents[child] = domain, (first[0].id,)
            codes[source] = ("Local", f"L{source}", domain, (child,))
            recorded[name].append((child, source))
        for written in concepts.codes:
            vocabulary, _, code = written.replace("*", "9").partition(":")
            source = next(made_up)
            standard = next(made_up) if vocabulary in _SOURCE_VOCABULARIES else source
            domains[standard], codes[source] = domain, (vocabulary, code, domain, (standard,))
            recorded[name].append((standard, source if vocabulary == "ICD10CM" or standard == source else None))
    standard = {domain: [one for one in domains if domains[one] == domain] for domain in domains.values()}
    spellings = {written: _meant(written, codes) for one in study.concepts.values() for written in one.codes}
    units = {unit.concepts[0]: unit.name for unit in UNITS}
    with (
        patch.multiple(v, STANDARD=standard, PARENTS=parents, CODES=codes, SPELLINGS=spellings),
        patch.dict(v.UNITS, units, clear=True),
    ):
        yield recorded


def _meant(written, codes):
    spelled = {concept: f"{vocabulary}:{code}" for concept, (vocabulary, code, *_) in codes.items()}
    return {one for one, text in spelled.items() if text == written or (written[-1] == "*" and written[:-1] in text)}


def _domains(study):
    """Of each concept set, by how the study uses it. One that only sorts diagnoses is of conditions."""
    found = dict.fromkeys(study.concepts, "Condition")
    for node in walk(study):
        if isinstance(node, EventSet) and node.table:
            found |= dict.fromkeys(node.concepts, TABLES[node.table[0]].domain)
        for field, wanted in node.given() if isinstance(node, Facts) else ():
            found |= dict.fromkeys(wanted, _FIELD_DOMAINS[field]) if field in _FIELD_DOMAINS else {}
    return found


def population(study, recorded, seed, size):
    """`recorded` is what `vocabulary_of` gave."""
    lives = _Lives(study, recorded, random.Random(seed))
    persons = [lives.person(number) for number in range(1, size + 1)]
    settle(persons, RELEASED)
    return persons


class _Lives:
    """Each person's records lie around one day, so that those of different sets meet in the study's windows."""

    def __init__(self, study, recorded, rng):
        self.recorded, self.rng, self.ids = recorded, rng, itertools.count(1)
        self.domains = _domains(study) | {_OTHER: "Condition"}
        self.on_a_date = isinstance(study.cohort.entry, OnDate)
        nodes = list(walk(study))
        self.ages = [age for node in nodes if isinstance(node, Facts) and node.age for _, age in node.age.limits()]
        edges = {day for node in nodes for day in getattr(node, "days", None) or () if isinstance(day, int)}
        self.offsets = sorted({0, *edges})

    def person(self, number):
        rng, tables = self.rng, {name: [] for name in TABLES}
        self.day = day_of("2021-01-01") + rng.choice((rng.randrange(700), rng.randrange(1800)))
        if self.on_a_date:
            self.day = RELEASED - rng.randrange(300)
        first = self.day - rng.choice((0, 180, 365, 366, 900, 900))
        last = min(RELEASED, self.day + rng.choice((20, 180, 365, 800, 1200, 2000)))
        tables["observation_period"].append(self._row("observation_period", first, end=last))
        if rng.random() < 0.2:
            tables["death"].append(self._row("death", last, id=number))
        days = [self.day, *(self._another_day() for _ in range(rng.choice((1, 2, 4, 3 * len(self.offsets)))))]
        for table in ("visit", "condition", "drug", "procedure", "measurement", "observation"):
            for name in (name for name, domain in self.domains.items() if domain == TABLES[table].domain):
                chance = rng.choice((0, 0, 1) if self.on_a_date else (0, 0.3, 0.6, 1, 1))
                for day in (day + rng.choice((0,) * 8 + (-1, 1, 3)) for day in days if rng.random() < chance):
                    if day <= (last if tables["death"] else RELEASED):
                        tables[table].append(self._record(table, name, day, tables["visit"]))
        age = int(rng.choice([*self.ages, rng.randrange(10, 85)])) + rng.choice((-1, 0, 0, 1, 2, 8))
        born = (1 + self.day * 400 // 146_097 - age, rng.randint(1, 12), rng.randint(1, 28))
        return Person(number, [Listing(born, {key: rng.choice(groups) for key, groups in GROUPS.items()})], tables)

    def _another_day(self):
        edge, other = self.rng.choice(self.offsets), self.rng.choice(self.offsets)
        inside = self.rng.randint(*sorted((edge, other)))
        return self.day + self.rng.choice((edge, edge - 1, edge + 1, inside, inside, self.rng.randint(-200, 400)))

    def _row(self, table, start, **fields):
        return dict.fromkeys(TABLES[table].columns) | {"id": next(self.ids), "start": start, "end": None} | fields

    def _record(self, table, name, day, visits):
        concept, source = self.rng.choice(self.recorded[name])
        row = self._row(table, day, concept=concept, source_concept=source)
        row["visit"] = next((one["id"] for one in visits if one["start"] <= day <= one["end"]), None)
        for field, domain in _FIELD_DOMAINS.items():
            if field in row and domain in v.STANDARD:
                row[field] = self.rng.choice((0, *v.STANDARD[domain] * 3))
        if table == "visit":
            row |= {"visit": row["id"], "end": min(RELEASED, day + self.rng.choice((0, 1, 3, 7)))}
        if table == "drug":
            supply = self.rng.choice((7, 30, 90))
            row |= {"supply": supply, "end": day + supply - 1}
        if name in _RESULTS:
            unit, normal, values = _RESULTS[name]
            (unit,) = (concept for concept, spelled in v.UNITS.items() if spelled == unit)
            row |= {"value": exact(self.rng.choice(values)), "unit_concept": unit, "range_high": exact(normal)}
        return row
