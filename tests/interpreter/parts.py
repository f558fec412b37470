"""Writes event sets, criteria and variables, with numbers and dates that fall on the data's own."""

from specs.language.model import CONCEPT_FIELDS, NUMBER_FIELDS
from specs.language.omop import TABLES
from specs.language.structure import fields_read
from tests.interpreter import vocabulary as v
from tests.interpreter.data import DAYS, GROUPS, concepts_of
from tests.interpreter.world import date_of

UNKNOWN_CONCEPT = 999
SPANS = (0, 1, 4, 5, 9, 10, 30)
_LEVELS = {"mg/dL": (100, 110, 126), "g/L": (1.1, 1.26), "mmol/L": (5.5, 7), "%": (6.5, 7), "mmol/mol": (48,)}
_NUMBERS = (0, 1, 1, 2, 5, 10, 30)
AGES = (0, 1, 18, 20, 21, 40, 41, 64, 65, 80)
_TABLES = [*["condition", "drug", "measurement"] * 7, "visit", "visit", "death", "death", *TABLES]
_WINDOWS = [
    *[(None, None), (None, 0), (None, -1), (0, None), (1, None), (0, 0), (-30, 0), (-10, 10), (-5, -1), (1, 30)],
    *[(0, "end"), ("end+1", "end+30"), ("end-5", None), (5, "end+5"), ("observation_start", 0)],
    *[("observation_start+5", "observation_end-5"), (-365, "observation_end+10")],
]


class PartWriter:
    """Declares each set or variable when a part needs it, so that names refer only to earlier names."""

    def __init__(self, rng):
        self.choice = rng.choice
        self.concepts, self.events, self.variables = {}, {}, {}
        self.fields = {}  # of each event set

    def one_in(self, n):
        return self.choice(range(n)) == n - 1

    def maybe(self, n, **makers):
        """Each key, once in n times. A value is a function to call or a list to choose from."""
        return {key: m() if callable(m) else self.choice(m) for key, m in makers.items() if self.one_in(n)}

    def several(self, make, most=2):
        return [make() for _ in range(1 + self.choice(range(most)))]

    def rising(self, numbers, most=3):
        return sorted(set(self.several(lambda: self.choice(numbers), most)))

    def declare(self, section, prefix, part):
        section[name := f"{prefix}{len(section)}"] = part
        return name

    def declare_variable(self, part):
        """Every third has a wording of its own."""
        wording = {"name": f"Number {len(self.variables)}"} if len(self.variables) % 3 == 1 else {}
        return self.declare(self.variables, "v", part | wording)

    def date(self):
        return date_of(self.choice(DAYS)).isoformat()

    def period(self):
        first, last = sorted((self.date(), self.date()))
        return self.choice(({"from": first, "to": last}, {"from": first}, {"to": last}))

    def range(self, numbers):
        low, high = sorted((self.choice(numbers), self.choice(numbers)))
        return self.choice(({"ge": low}, {"le": high}, {"gt": low}, {"lt": high}, {"ge": low, "le": high}, {"eq": low}))

    def unit(self):
        if self.one_in(5):
            return {"raw": True}
        return {"unit": self.choice(("mg/dL", "mg/dL", *_LEVELS))} | self.maybe(3, assume_unit=list(_LEVELS))

    def concept_set(self, concepts):
        def item():
            return {"id": self.choice(concepts)} | self.maybe(5, descendants=[False], mapped=[True], name=["An item"])

        part = {"include": [concepts[0], item()] if self.one_in(2) else self.several(item)}
        if self.one_in(25):
            part = {"include": [UNKNOWN_CONCEPT]}
        codes = [code for code, meant in v.SPELLINGS.items() if set(v.CODES[min(meant)][3]) & set(concepts)]
        if codes and self.one_in(4):
            part = (part if self.one_in(3) else {}) | {"codes": self.several(lambda: self.choice(codes))}
        return self.declare(self.concepts, "c", part | self.maybe(5, exclude=item, name=["A set"]))

    def named_set(self, depth, needs=()):
        fitting = [name for name, fields in self.fields.items() if fields >= set(needs)]
        if fitting and self.one_in(4):
            return self.choice(fitting)
        part, fields = self.event_set(depth, needs, entry=depth > 0 and not needs and self.one_in(8))
        self.fields[name := self.declare(self.events, "e", part)] = fields
        return name

    def source(self, depth, needs, entry):
        if entry and self.one_in(3):
            return {"entry": {"date": self.date()} if self.one_in(3) else "everyone"}, frozenset()
        if entry or (depth > 0 and self.one_in(4)):
            names = self.several(lambda: self.named_set(depth - 1, needs), 1 if entry else 2)
            part = {"entry": names[0]} if entry else {"of": names}
            return part, frozenset.intersection(*(self.fields[name] for name in names))
        fitting = [table for table in _TABLES if TABLES[table].fields >= set(needs)]
        tables = self.several(lambda: self.choice(fitting), 2 if self.one_in(4) else 1)
        part, fields = {"table": tables}, frozenset.intersection(*(TABLES[table].fields for table in tables))
        if "concept" in fields and self.one_in(2):
            part["concepts"] = [self.concept_set(concepts_of(table)) for table in tables]
        return part | self.maybe(10, atlas_ends=[True]), fields

    def event_set(self, depth, needs=(), entry=False):
        part, fields = self.source(depth, needs, entry)
        lines = self.choice((0, 1, 1, 2) if entry else (0, 0, 0, 1))
        part["where"] = [self.criterion(fields, depth, in_where=True) for _ in range(lines)]
        if part.get("entry") == "everyone":
            part["where"] += [{key: self.fact(key)} for key in ("observed", "age") if self.one_in(2)]
        part |= self.maybe(2 if entry else 6, pick=("all", "all", "all", "first", "last", 2))
        part |= self.maybe(9, shift=self.shift, name=["Some events"])
        if not needs:
            part |= self.maybe(8, episodes=self.episodes)
        if depth > 0:
            others = lambda: self.several(lambda: self.named_set(depth - 1), 2 if self.one_in(4) else 1)  # noqa: E731
            part |= self.maybe(10, intersect=others, subtract=others)
            if entry and self.one_in(2):
                days = (0, 10, 30, -1, "end", "end+10", "observation_end-5")
                part["exit"] = self.maybe(2, day=days, end_of=lambda: self.named_set(depth - 1), censor=others)
        return part, frozenset() if "episodes" in part else fields

    def shift(self):
        starts, ends = (-5, 1, 10, "end", "end+1", "observation_start"), (0, 10, "end+5", "end-5", "observation_end")
        return self.maybe(2, start=(*starts, self.date()), end=(*ends, self.date()))

    def episodes(self):
        return {"gap": self.choice((-1, *SPANS))} | self.maybe(3, stockpile=[True], anywhere=[True])

    def nearby(self, fields):
        """A window, and the fields that it needs of the other set."""
        part = {"days": self.choice(_WINDOWS)} | self.maybe(5, ends=_WINDOWS, anywhere=[True])
        return (part | {"same_visit": True}, ("visit",)) if "visit" in fields and self.one_in(6) else (part, ())

    def criterion(self, fields, depth, in_where=False):
        def inner():
            return self.criterion(fields, depth - 1, in_where)

        kinds = ("facts", "has", "has", "variable", "variable", "not", "all", "any", "so_many")
        match self.choice(kinds) if depth > 0 else "facts":
            case "facts":
                keys = [key for key in (*NUMBER_FIELDS, *CONCEPT_FIELDS) if fields >= set(fields_read(key))] * 2
                keys += ["age", "age", "sex", "race", "ethnicity", "date", "end_date", "observed", "observed"]
                keys += ["gap"] * 2 * in_where + ["value", "change" if in_where else "value"] * 4 * ("value" in fields)
                chosen = self.several(lambda: self.choice(keys), 2 if self.one_in(4) else 1)
                part = {key: self.fact(key) for key in chosen}
            case "has":
                part = self.has(fields, depth)
            case "variable":
                name, numbers = self.variable(fields, depth - 1)
                part = {"variable": name} | self.range(numbers)
            case "not":
                part = {"not": self.criterion(fields, depth - self.choice((0, 1)), in_where)}
            case "so_many":
                limits = ({"at_least": 1}, {"at_least": 2}, {"at_most": 0}, {"at_least": 1, "at_most": 1})
                part = {"of": [inner(), *self.several(inner)]} | self.choice(limits)
            case kind:
                part = {kind: self.several(inner)}
        return part | self.maybe(6, name=["A line"])

    def fact(self, key):
        if key in GROUPS:
            groups = [label for _, label in GROUPS[key] if label != "unknown"] + [GROUPS[key][0][0], 0]
            return self.several(lambda: self.choice(groups), 3)
        if key in CONCEPT_FIELDS:
            conditions = (10, 11, 20, 21, 30, v.GLUCOSE)
            own = {"concept": conditions, "source_concept": (10, 11, 111, 20, 120), "visit_type": (50, 51)}
            concepts = (own | {"unit_concept": (v.MG_DL, 0)}).get(key, (60, 61, 62))
            named = key != "unit_concept"
            return self.several(
                lambda: self.concept_set(concepts) if named and self.one_in(2) else self.choice(concepts)
            )
        match key:
            case "age":
                return self.range(AGES) | self.maybe(4, by_year=[True])
            case "date" | "end_date":
                return self.range([self.date(), self.date()])
            case "observed":
                return {"before": self.choice((*SPANS, 365))} | self.maybe(3, after=SPANS)
            case "value" | "change":
                unit = self.unit()
                return unit | self.range(_LEVELS[unit.get("unit", "mg/dL")] if key == "value" else (-16, 0, 0.3, 10))
        return self.range(_NUMBERS)

    def has(self, fields, depth):
        part, needs = self.nearby(fields)
        if self.one_in(4):
            part |= {"apart": self.range(SPANS), "count": {"ge": self.choice((2, 2, 3))}}
        elif self.one_in(2):
            part |= {"count": self.range((0, 1, 2, 3))} | self.maybe(2, distinct=("days", "concepts", "visits"))
        return part | {"has": self.named_set(depth - 1, (*needs, *fields_read(part.get("distinct"))))}

    def variable(self, fields, depth, nested=False):
        """Its name, and numbers that it may be compared with."""
        kind = self.choice(("summary", "summary", "summary", "own", "own" if nested else "arithmetic"))
        if kind == "arithmetic":
            operands = [self.variable(fields, depth, True)[0]]
            operands += self.several(
                lambda: self.variable(fields, depth, True)[0] if self.one_in(2) else self.choice(_NUMBERS)
            )
            part = {self.choice(("add", "subtract", "multiply", "divide")): operands[:: self.choice((1, -1))]}
        elif kind == "own":
            readable = [key for key in (*NUMBER_FIELDS, "value", "value") if fields >= set(fields_read(key))]
            part = {"field": self.choice(("age", "observed_before", "observed_after", *readable * 2))}
        else:
            part, needs = self.nearby(fields)
            takes = ("count", "count", "first", "last", "min", "max", "mean", "sum", "days_covered", "days_to_first")
            part["take"] = self.choice(takes)
            if part["take"] == "count":
                part |= self.maybe(2, distinct=("days", "concepts", "visits"))
            elif not part["take"].startswith("days"):
                numbers = [key for key in NUMBER_FIELDS if not (needs and key == "records")]
                part["field"] = "value" if self.one_in(2) else self.choice(numbers)
            part["of"] = self.named_set(depth, (*needs, *fields_read(part.get("field") or part.get("distinct"))))
        numbers = AGES if part.get("field") == "age" else _NUMBERS
        if part.get("field") == "value":
            part |= self.unit()
            numbers = _LEVELS[part.get("unit", "mg/dL")]
        return self.declare_variable(part), numbers
