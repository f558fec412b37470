"""Seeded OMOP data for ATLAS cohorts: persons who meet each criterion, or only just miss it.

It reads the ATLAS JSON itself and shares nothing with the importer. Days are ordinals until they are stored.
"""

import datetime
from collections import defaultdict
from itertools import count
from random import Random

import pyarrow as pa
import pyarrow.parquet as pq

from site_agent.warehouse.cdm import TABLES
from tests.fedcli.atlas.vocabulary import OTHER, Vocabulary, objects

# The table, and the prefixes of its concept and date columns.
KINDS = {
    "ConditionOccurrence": ("condition_occurrence", "condition", "condition"),
    "DrugExposure": ("drug_exposure", "drug", "drug_exposure"),
    "ProcedureOccurrence": ("procedure_occurrence", "procedure", "procedure"),
    "Measurement": ("measurement", "measurement", "measurement"),
    "Observation": ("observation", "observation", "observation"),
    "DeviceExposure": ("device_exposure", "device", "device_exposure"),
    "VisitOccurrence": ("visit_occurrence", "visit", "visit"),
    "VisitDetail": ("visit_detail", "visit_detail", "visit_detail"),
    "Specimen": ("specimen", "specimen", "specimen"),
    "Death": ("death", "cause", "death"),
    "ConditionEra": ("condition_era", "condition", "condition_era"),
    "DrugEra": ("drug_era", "drug", "drug_era"),
    "DoseEra": ("dose_era", "drug", "dose_era"),
    "PayerPlanPeriod": ("payer_plan_period", "payer", "payer_plan_period"),
}
NUMBERS = {
    "ValueAsNumber": ["value_as_number"], "DoseValue": ["dose_value"], "RangeLow": ["range_low"],
    "RangeHigh": ["range_high"], "Quantity": ["quantity"], "Refills": ["refills"], "DaysSupply": ["days_supply"],
    "OccurrenceCount": ["condition_occurrence_count", "drug_exposure_count"], "GapDays": ["gap_days"],
}  # fmt: skip
CODED = {
    "ValueAsConcept": "value_as", "Unit": "unit", "RouteConcept": "route", "ConditionStatus": "condition_status",
    "Operator": "operator", "Qualifier": "qualifier", "Modifier": "modifier",
}  # fmt: skip
ARROW = {"BIGINT": pa.int64(), "INTEGER": pa.int32(), "DOUBLE": pa.float64(), "DATE": pa.date32()}
ARROW |= {"VARCHAR": pa.string(), "TIMESTAMP": pa.timestamp("us")}
TODAY = datetime.date(2026, 1, 1)
OPTIONAL_ENDS = ("condition_occurrence", "drug_exposure", "device_exposure", "procedure_occurrence")


def generate(expressions, persons=100, seed=0):
    """Arrow tables by CDM name, with so many persons for each cohort expression."""
    random = Random(seed)
    vocabulary, rows, ids = Vocabulary(expressions, random), defaultdict(list), count(1)
    for expression in expressions:
        sets = {s["id"]: vocabulary.choices(s["expression"]["items"]) for s in expression.get("ConceptSets", ())}
        for _ in range(persons):
            _Person(expression, sets, rows, ids, random).live()
    _keep_possible(rows)
    return {
        name: _table(name, listed) for name, listed in (dict.fromkeys(TABLES, ()) | rows | vocabulary.tables()).items()
    }


def _keep_possible(rows):
    """Circe takes impossible dates as they are, and a site settles them. The two must agree on all others."""
    born = {}
    for person in rows["person"]:
        person["year_of_birth"] = min(max(person["year_of_birth"], TODAY.year - 120), TODAY.year - 1)
        born[person["person_id"]] = datetime.date(person["year_of_birth"], person["month_of_birth"] or 1, 1)
    rows["death"] = [row for row in rows["death"] if born[row["person_id"]] <= row["death_date"] <= TODAY]
    last = {row["person_id"]: min(row["death_date"] + datetime.timedelta(60), TODAY) for row in rows["death"]}
    for table, _, dated in (*KINDS.values(), ("observation_period", None, "observation_period")):
        start, end, kept = f"{dated}_start_date", f"{dated}_end_date", []
        for row in rows[table]:
            first, final = born[row["person_id"]], last.get(row["person_id"], TODAY)
            if table == "observation_period":
                row[start], row[end] = max(row[start], first), min(row[end], final)
                final = row[end]
            kept += [row] * (first <= row[start] <= final)
        rows[table] = kept


def write(tables, folder):
    folder.mkdir(parents=True)
    for name, table in tables.items():
        if table.num_rows:
            pq.write_table(table, folder / f"{name}.parquet")


def _table(name, rows):
    schema = pa.schema({column: ARROW[kind] for column, kind in TABLES[name].types.items()})
    return pa.Table.from_pylist(list(rows), schema)


def _ordinal(text):
    return datetime.date(*map(int, text.split("-"))).toordinal()


def _date(day):
    return datetime.date.fromordinal(day)


class _Person:
    def __init__(self, expression, sets, rows, ids, random):
        self.expression, self.sets, self.rows, self.ids, self.random = expression, sets, rows, ids, random
        self.id, self.dead = next(ids), False
        self.care = random.choice([1, 1, 0.97, 0.9, 0.75])  # how often a step goes as the cohort wants it
        self.index = _ordinal("2012-01-01") + random.randrange(4000)
        self.person = {
            "person_id": self.id,
            "gender_concept_id": random.choice([8507, 8532, 8507, 8532, 0]),
            "race_concept_id": random.choice([8527, 8516, 38003614, 0]),
            "ethnicity_concept_id": random.choice([38003563, 38003564, 0]),
            "year_of_birth": random.randrange(1930, 2005),
            "month_of_birth": random.choice([None, 1, 6, 12]),
        }

    def behaves(self):
        return self.random.random() < self.care

    def live(self):
        pick, primary = self.random.choice, self.expression["PrimaryCriteria"]
        dates = [one[key] for one in objects(self.expression) for key in one if key.endswith("Date")]
        dates = [text for one in dates if one for text in (one.values() if isinstance(one, dict) else [one])]
        if (dates := [text for text in dates if str(text)[:1].isdigit()]) and self.random.random() < 0.7:
            self.index = _ordinal(pick(dates)) + pick([-400, -20, -1, 0, 1, 20, 400])
        self.observe(primary["ObservationWindow"])
        pad = int(self.expression.get("CollapseSettings", {}).get("EraPad", 0))
        strategy = next(iter((self.expression.get("EndStrategy") or {"": {}}).values()))
        stay = int(strategy.get("Offset", 0))
        day = self.index
        for _ in range(pick([1, 1, 2, 3])):
            entry = self.record(pick(primary["CriteriaList"]), day)
            self.group(self.expression.get("AdditionalCriteria"), entry)
            for rule in self.expression.get("InclusionRules", ()):
                self.group(rule["expression"], entry)
            self.exits(strategy, entry)
            day = pick(entry[:2]) + pick([0, 1, stay + pad, stay + pad + 1, 45, 500, -200, self.last - day + 40])
        if not self.behaves():
            self.noise()
        self.rows["person"].append(self.person)

    def observe(self, window):
        pick = self.random.choice
        before, after = (int(window.get(key, 0)) for key in ("PriorDays", "PostDays"))
        self.first = self.index - before - (pick([0, 400, 2500, 2500]) if self.behaves() else pick([-1, 3]))
        self.last = max(
            self.first, self.index + after + (pick([0, 20, 900, 2500]) if self.behaves() else pick([-1, 1]))
        )
        periods = [(self.first, self.last)]
        periods += [(self.last + pick([2, 30]), self.last + 800)] * pick([0, 0, 1])
        periods += [(self.first - 700, self.first - pick([2, 30]))] * pick([0, 0, 1])
        for first, last in periods:
            row = {"observation_period_start_date": _date(first), "observation_period_end_date": _date(last)}
            self.add("observation_period", row | {"period_type_concept_id": pick([32817, 32810])})

    def add(self, table, row):
        # Scrambled, so that the order of ids says nothing about the order of records.
        number = next(self.ids) * 48271 % (2**31 - 1)
        self.rows[table].append({f"{table}_id": number, "person_id": self.id} | row)
        return number

    def noise(self):
        criteria = [one for one in objects(self.expression) if len(one) == 1 and next(iter(one)) in KINDS]
        for wrapper in self.random.sample(criteria, min(len(criteria), 4)):
            self.record(wrapper, self.index + self.random.choice([-3000, -366, -30, -1, 0, 1, 7, 31, 400]))

    def exits(self, strategy, entry):
        pick, day = self.random.choice, entry[0]
        for wrapper in self.expression.get("CensoringCriteria") or ():
            if self.random.random() < 0.4:
                self.record(wrapper, pick([day - 1, day, day + 1, day + 20, self.last, self.last + 1]))
        if "DrugCodesetId" in strategy:
            reach, end = int(strategy.get("GapDays", 0)) + int(strategy.get("Offset", 0)), pick([day - 5, entry[1]])
            for _ in range(pick([0, 1, 3])):
                refill = {pick(["CodesetId", "CodesetId", "DrugSourceConcept"]): strategy["DrugCodesetId"]}
                end = self.record({"DrugExposure": refill}, end + pick([0, reach - 1, reach, reach + 1]))[1]

    def group(self, group, anchor):
        if not group:
            return
        steps = [(self.counted, one) for one in group.get("CriteriaList", ())]
        steps += [(self.describe, one) for one in group.get("DemographicCriteriaList", ())]
        steps += [(self.group, one) for one in group.get("Groups", ())]
        wanted = {"ALL": len(steps), "ANY": 1}.get(group.get("Type"), int(group.get("Count") or 0))
        wanted += 0 if self.behaves() else self.random.choice([-1, 1])
        for step, one in self.random.sample(steps, max(0, min(wanted, len(steps)))):
            step(one, anchor)

    def counted(self, criterion, anchor):
        pick, occurrence = self.random.choice, criterion["Occurrence"]
        wanted = int(occurrence.get("Count", 0)) + (0 if self.behaves() else pick([-1, 1, 1]))
        for inside in [True] * min(wanted, 40) + [False] * (self.random.random() > self.care - 0.05):
            days = {"start": (self.first, self.last), "end": None}
            for key in ("StartWindow", "EndWindow"):
                if window := criterion.get(key):
                    on_end = window.get("UseEventEnd", key == "EndWindow")
                    days["end" if on_end else "start"] = self.span(window, anchor)
            start, end = (span and self.day_in(*span, inside or self.random.random() < 0.3) for span in days.values())
            if end and end < start:
                start, end = pick([(start, start), (end, end)])
            shares = self.behaves() if criterion.get("RestrictVisit") else self.random.random() < 0.2
            self.record(criterion["Criteria"], start, end, anchor[2] if shares else None)

    def span(self, window, anchor):
        origin = anchor[bool(window.get("UseIndexEnd"))]
        return [
            (self.first if point["Coeff"] < 0 else self.last)
            if point.get("Days") is None
            else origin + point["Coeff"] * min(int(point["Days"]), 9000)
            for point in (window["Start"], window["End"])
        ]

    def day_in(self, first, last, inside):
        if not inside:
            return self.random.choice([first - 1, last + 1])
        if self.behaves():
            first, last = max(first, self.first), min(last, self.last)
        return self.random.choice([first, last, self.random.randint(*sorted((first, last)))])

    def number(self, limits, step=1):
        low, op = float(limits["Value"]), limits["Op"]
        high = float(limits["Extent"]) if "bt" in op else low
        fitting = {
            "lt": [low - step], "lte": [low, low - step], "eq": [low], "gt": [low + step, low + 9 * step],
            "gte": [low, low + 9 * step], "bt": [low, high],
        }.get(op, [low - step, high + step])  # fmt: skip
        return self.random.choice(fitting if self.behaves() else [low - step, low, high, high + step])

    def member(self, codeset):
        return self.random.choice(self.sets[codeset][not self.behaves()])

    def coded(self, criterion, key, missing=None):
        if selection := criterion.get(f"{key}CS"):
            excluded = selection.get("IsExclusion") and self.behaves()
            return OTHER if excluded else self.member(selection["CodesetId"])
        if criterion.get(key) and self.behaves() != bool(criterion.get(f"{key}Exclude")):
            return self.random.choice(criterion[key])["CONCEPT_ID"]
        return self.random.choice([OTHER, missing])

    def describe(self, criterion, anchor):
        for key, day in (("Age", anchor[0]), ("AgeAtStart", anchor[0]), ("AgeAtEnd", anchor[1])):
            if criterion.get(key):
                self.person["year_of_birth"] = _date(day).year - int(self.number(criterion[key]))
        for key in ("Gender", "Race", "Ethnicity"):
            if (criterion.get(key) or criterion.get(f"{key}CS")) and self.behaves():
                self.person[f"{key.lower()}_concept_id"] = self.coded(criterion, key, 0)

    def record(self, wrapper, start, end=None, visit=None):
        """Adds a record and those that its own criteria ask for. Gives its start, end and visit."""
        ((kind, criterion),) = wrapper.items()
        pick = self.random.choice
        lengths = [limits for key, limits in criterion.items() if key.endswith("Length") and limits]
        open_ended = not (end or lengths) and self.random.random() < 0.35
        end = end or start + max(0, int(self.number(lengths[0])) if lengths else pick([0, 1, 3, 10, 30, 90]))
        if kind == "ObservationPeriod":
            start, end = self.first, self.last
        elif kind != "Death" or not self.dead:
            self.dead |= kind == "Death"
            table, prefix, dated = KINDS[kind]
            row = self.fields(kind, criterion, prefix, dated)
            if kind != "VisitOccurrence":
                row["visit_occurrence_id"] = visit = visit or self.visit(criterion, start)
            elif visit and not self.behaves():
                visit = None
            row |= {f"{dated}_date": _date(start), f"{dated}_start_date": _date(start)}
            row[f"{dated}_end_date"] = None if open_ended and table in OPTIONAL_ENDS else _date(end)
            if kind == "VisitOccurrence" and visit:  # the anchor's own visit becomes this one
                next((old for old in reversed(self.rows[table]) if old["visit_occurrence_id"] == visit), {}).update(row)
            else:
                number = self.add(table, row)
                visit = number if kind == "VisitOccurrence" else visit
            if not row[f"{dated}_end_date"] or f"{dated}_start_date" not in TABLES[table].types:
                end = start + ((kind == "DrugExposure" and row["days_supply"]) or 1)
        anchor = (start, end, visit)
        self.describe(criterion, anchor)
        self.group(criterion.get("CorrelatedCriteria"), anchor)
        return anchor

    def visit(self, criterion, day):
        if not self.behaves():
            return None
        dates = {"visit_start_date": _date(day), "visit_end_date": _date(day + self.random.choice([0, 2]))}
        row = {"visit_concept_id": self.coded(criterion, "VisitType", 0), "visit_type_concept_id": OTHER}
        return self.add("visit_occurrence", row | dates)

    def fields(self, kind, criterion, prefix, dated):
        pick = self.random.choice
        codeset = criterion.get("CodesetId", criterion.get("PayerConcept"))
        source = next((one for key, one in criterion.items() if key.endswith("SourceConcept")), None)
        typed = kind.removesuffix("Occurrence").removesuffix("Exposure")
        row = {
            f"{prefix}_concept_id": pick([OTHER, 0]) if codeset is None else self.member(codeset),
            f"{prefix}_source_concept_id": pick([OTHER, None]) if source is None else self.member(source),
            f"{dated if kind == 'Death' else prefix}_type_concept_id": self.coded(criterion, f"{typed}Type", 0),
            "days_supply": pick([None, 0, 7, 30]),
            "value_as_number": pick([None, 1.0, 5.0, 9.0, 12.0]),
            "range_low": pick([None, 0.0, 5.0]),
            "range_high": pick([None, 0.0, 9.0, 9.0]),
        }
        row |= {f"{column}_concept_id": self.coded(criterion, key) for key, column in CODED.items()}
        for key, columns in NUMBERS.items():
            if criterion.get(key):
                exact = key.startswith(("Value", "Dose", "Range"))
                value = self.number(criterion[key], 0.01) if exact else max(0, int(self.number(criterion[key])))
                row |= dict.fromkeys(columns, value if self.behaves() else None)
        for key, column in (("RangeLowRatio", "range_low"), ("RangeHighRatio", "range_high")):
            if criterion.get(key) and self.behaves():
                row[column] = row[column] or 4.0
                row["value_as_number"] = row[column] * self.number(criterion[key], 0.25)
        for key, table, column in (
            ("ProviderSpecialty", "provider", "specialty_concept_id"),
            ("PlaceOfService", "care_site", "place_of_service_concept_id"),
        ):
            if (criterion.get(key) or criterion.get(f"{key}CS")) and self.behaves():
                row[f"{table}_id"] = self.add(table, {column: self.coded(criterion, key)})
        return row
