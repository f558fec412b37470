"""Drafts the entries of a mapping file. Names suggest a column's role, and values must bear it out."""

import re
from collections import defaultdict
from dataclasses import dataclass

from site_agent.mapping.guess_codes import Coded, coded_columns
from site_agent.mapping.model import TODO
from site_agent.mapping.profile import Column, Profile
from site_agent.mapping.rows import key
from specs.errors import InvalidInput

_PERSON = r"pat|memb|mbr|person|subject|bene|enrol|mrn|client"
_BIRTH = r"birth|dob|yob|born|brth"
_DEATH = r"death|(^|_)dod|died|deceas|dth"
_START = r"start|from|begin|admi|eff|svc|serv|fill|dispens|onset|collect|drawn|taken"
_END = r"(^|_)end|end(_?da?te?)?$|thru|through|stop|disch|term|(^|_)to(_|$)|resol|until"
_CLERICAL = r"paid|process|load|updat|creat|enter|modif|extract|adjud"
_SPAN = r"enrol|elig|cover|regist|span|period|insur|member"
_VISIT = r"visit|encounter|(^|_)enc|adm|stay|claim|clm|csn"
_STATUS = r"status|revers|void|cancel|delet|denied|adjust"
_UNDONE = r"revers.*|void.*|cancel.*|delet.*|denied|rejected|.*in.error|refuted"
_WHOLE, _NUMBER = r"-?\d+(\.0)?", r"[-+<>=]*\s*[\d.,]+"
_MOST_VALUES = 30

# A lookup's key: the names that its column may have, and how each meaning is commonly written.
_LOOKUPS = {
    "sex": (r"sex|gend|gndr", {"female": "f|female|woman", "male": "m|male|man"}),
    "race": (
        r"race",
        {
            "white": "white.*|caucasian",
            "black": "black.*|african.american",
            "asian": "asian.*",
            "american_indian": "american.indian.*|native.american",
            "pacific_islander": ".*pacific.islander|(native.)?hawaiian",
        },
    ),
    "ethnicity": (r"ethn|hisp", {"hispanic": "hispanic.*|latino", "not_hispanic": "no[nt].?hispanic.*"}),
    "kind": (
        r"type|class|kind|setting|categ|(^|_)pos(_|$)|place",
        {"inpatient": "ip|imp|inp.*", "outpatient": "op|outp.*|amb.*|office.*|wellness", "emergency": "er|ed|emer.*"},
    ),
}
_UNKNOWN = "u|unk|unknown|other|declined|refused|not.(recorded|stated|known)"
_PLACES_OF_SERVICE = {"inpatient": "21", "outpatient": "11|19|22", "emergency": "23"}


@dataclass(frozen=True)
class Said:
    """A value with a comment above it."""

    value: object
    comment: str


Entry = dict[str, object]


def guess(tables: list[Profile]) -> dict[str, list[Entry]]:
    """The entries of each section."""
    tables = [table for table in tables if table.rows]
    if not (born := [table for table in tables if _birth(table)]):
        raise InvalidInput(
            "No table has a column that looks like a date or a year of birth.",
            "Add the table of patients, or write the mapping yourself: docs/mapping.md has an example.",
        )
    ids = {(table.name, column.name): _linked(table, column, tables) for table in born for column in _ids(table)}
    persons, own = max(
        ((table, column) for table in born for column in _ids(table)),
        key=lambda one: (len(ids[one[0].name, one[1].name]), one[1].named(_PERSON), one[1].distinct / one[0].rows),
    )
    links = ids[persons.name, own.name] | {persons.name: [own]}
    guesses = [_Table(table, links[table.name]) for table in tables if table.name in links]
    sections: dict[str, list[Entry]] = defaultdict(list)
    for one in guesses:
        sections["deaths"] += one.deaths()
        sections["periods"] += one.periods(one.table is persons)
        if one.table is persons:
            sections["persons"].append(one.persons())
        else:
            sections["visits"] += one.visits()
    for one in guesses:
        if one.table is not persons:
            sections["records"] += one.records([other for other in guesses if other.visit_id])
    return sections


def _birth(table: Profile) -> Column | None:
    named = [one for one in table.columns if one.named(_BIRTH)]
    years = [one for one in named if one.share(r"(18|19|20)\d\d(\.0)?") > 0.9]
    return next(iter([one for one in named if one.is_date] + years), None)


def _ids(table: Profile) -> list[Column]:
    most = max((one.distinct for one in table.others), default=0)
    return [one for one in table.others if one.distinct >= most / 2 or one.named(_PERSON)] or table.columns[:1]


def _linked(persons: Profile, own: Column, tables: list[Profile]) -> dict[str, list[Column]]:
    """For each other table, the columns that could hold these ids."""
    found = {}
    for table in tables:
        if table is not persons:
            fitting = [one for one in table.others if persons.holds(own, one) >= 0.5]
            same = [one for one in fitting if one.name == own.name and one.name != "id"]
            if fitting and own.distinct > min(_MOST_VALUES, persons.rows / 2):
                found[table.name] = same or [one for one in fitting if one.named(_PERSON)] or fitting
    return found


def _one_of(columns: list[Column], what: str) -> object:
    if len(columns) == 1:
        return _written(columns[0])
    return Said(TODO, f"Name the column with {what}" + (f": {', '.join(c.name for c in columns)}?" if columns else "."))


def _written(column: Column) -> object:
    if not column.is_date or column.date_formats == [None]:
        return column.name
    if len(column.date_formats) == 1:
        return {"column": column.name, "format": column.date_formats[0]}
    why = "Day first or month first? Write " + " or ".join(f'"{one}"' for one in column.date_formats) + "."
    if not column.date_formats:
        why = 'Export these dates with four-digit years, and give their format, such as "%d/%m/%Y".'
    return Said({"column": column.name, "format": TODO}, why)


class _Table:
    def __init__(self, table: Profile, person: list[Column]) -> None:
        self.table = table
        self.head: Entry = {"table": table.name, "person": _one_of(person, "the patient's id")}
        self.free = [one for one in table.others if one not in person]
        dates = [one for one in table.dates if not one.named(f"{_BIRTH}|{_DEATH}")]
        dates = [one for one in dates if not one.named(_CLERICAL)] or dates
        self.ends = [one for one in dates if one.named(_END)]
        starts = [one for one in dates if one not in self.ends]
        self.starts = [one for one in starts if one.named(_START)] or starts
        self.filters = self._filters()
        self.fields = {
            "supply": self._take(r"supply|suply|days?_?sup|sup.*days|(^|_)days$|duration", _WHOLE),
            "quantity": self._take(r"qty|quantity", _NUMBER),
            "range_low": self._take(r"(^|_)lo(w|wer)?(_|$)|(ref|range|norm).*(low|min)", _NUMBER),
            "range_high": self._take(r"(^|_)(hi|high|upper)(_|$)|(ref|range|norm).*(high|max)", _NUMBER),
            "unit": self._take(r"unit|uom", r".*[^\d.].*"),
            "value": self._take(r"val|result|rslt|reading", _NUMBER, but=r"(_id|code|_cd)$"),
        }
        self.links = [
            one for one in self.free if one.named(rf"({_VISIT})[a-z]*_?(id|no|nbr|num|number|key|ref)$|^({_VISIT}|id)$")
        ]
        self.free = [one for one in self.free if one not in self.links]
        self.coded = coded_columns(table, self.free, self.starts[0] if len(self.starts) == 1 else None)
        self.visit_id: Column | None = None

    def _take(self, name: str, values: str, but: str = "^$") -> list[Column]:
        found = [one for one in self.free if one.named(name) and not one.named(but) and one.share(values) >= 0.3]
        self.free = [one for one in self.free if one not in found]
        return found

    def _filters(self) -> Entry:
        drop: dict[str, object] = {}
        notes = []
        for column in [one for one in self.free if one.distinct <= _MOST_VALUES]:
            undone = [value for value in column.values if re.fullmatch(_UNDONE, value, re.IGNORECASE)]
            named = column.named(_STATUS) and not column.named("marit|disch|smok|vital|employ")
            if undone or (named and (column.distinct > 1 or column.filled < self.table.rows)):
                drop[column.name] = undone or TODO
                tally = ", ".join(f"{value[:30]} ({rows:,})" for value, rows in column.values.items())
                notes.append(f"{column.name} has {tally}.")
                self.free.remove(column)
        why = f"{' '.join(notes)} List the values of rows that must not count, such as reversed claims, or []."
        return {"drop": Said(drop, why)} if drop else {}

    def _dated(self) -> Entry:
        end = {"end": _one_of(self.ends, "the last day")} if self.ends else {}
        return self.head | self.filters | {"start": _one_of(self.starts, "the date")} | end

    def _lookup(self, name: str) -> Entry:
        names, meanings = _LOOKUPS[name]

        def read(column: Column) -> dict[str, str]:
            ways = meanings | {"unknown": _UNKNOWN}
            if name == "kind" and column.named(r"(^|_)pos(_|$)|place"):
                ways = {one: f"{way}|{_PLACES_OF_SERVICE.get(one, way)}" for one, way in ways.items()}
            return {
                value: next((one for one, way in ways.items() if re.fullmatch(way, value, re.IGNORECASE)), TODO)
                for value in sorted(map(str.upper, column.values))
            }

        def understood(column: Column) -> int:
            return len(set(read(column).values()) & set(meanings))

        few = [one for one in self.free if one.distinct <= _MOST_VALUES]
        named = [one for one in few if one.named(names) and (name != "kind" or understood(one) or self._is_visits())]
        if not (fitting := named or [one for one in few if understood(one) > 1]):
            return {}
        column = max(fitting, key=understood)
        lookup = {"column": column.name, "values": read(column)}
        return {name: Said(lookup, f"Each is {', '.join(meanings)} or unknown.")}

    def _is_visits(self) -> bool:
        return bool(re.search(r"visit|encounter|admission|stay|inpatient|outpatient", self.table.name))

    def persons(self) -> Entry:
        birth = _birth(self.table)
        born = {"birth_date" if birth.is_date else "birth_year": _written(birth)} if birth else {}
        unclear: Entry = {"sex": Said(TODO, "Write {column: NAME, values: {F: female, M: male}}, or unknown.")}
        sex = self._lookup("sex") or unclear
        return self.head | born | sex | self._lookup("race") | self._lookup("ethnicity")

    def deaths(self) -> list[Entry]:
        dates = [one for one in self.table.dates if one.named(_DEATH)]
        if not dates and re.search(f"{_DEATH}|mortal", self.table.name):
            dates, self.starts = self.starts, []
        return [self.head | {"date": _one_of(dates, "the date of death")}] if dates else []

    def periods(self, of_persons: bool) -> list[Entry]:
        if not self.starts or self.coded or self._lookup("kind") or self._is_visits():
            return []
        if any(re.search(_SPAN, one) for one in (self.table.name * (not of_persons), self.starts[0].name)):
            return [self._dated() | {"end": _one_of(self.ends, "the last day")}]
        if not self.ends:
            return []
        why = f"Are the dates in {self.table.name} spans of enrolment? Then write its name; else remove the entry."
        return [self._dated() | {"table": Said(TODO, why)}]

    def visits(self) -> list[Entry]:
        if not self.starts or not ((kind := self._lookup("kind")) or self._is_visits()):
            return []
        if not kind and self.coded and not self.ends:
            return []  # such as the diagnoses of visits that are listed elsewhere
        entry = self._dated() | kind
        entry.setdefault("kind", Said(TODO, "inpatient, outpatient or emergency?"))
        self.visit_id = max(self.links, key=lambda one: (one.name != "id", one.distinct), default=None)
        if self.visit_id:
            entry["id"] = self.visit_id.name
        return [entry]

    def records(self, visits: list["_Table"]) -> list[Entry]:
        entries, link = [], self._link(visits)
        seen: set[str] = set()
        for coded in self.coded:
            vocabulary = Said(coded.vocabulary, coded.why)
            if coded.domain in seen & {"drug", "measurement"}:
                vocabulary = Said(TODO, f"{coded.why} Remove this entry if the one above codes the same thing.")
            seen.add(coded.domain)
            codes = {"codes": [one.name for one in coded.columns], "vocabulary": vocabulary}
            domain = Said(TODO, "condition, drug, procedure or measurement?") if coded.domain == TODO else coded.domain
            entry = self._dated() | codes | {"domain": domain} | link | self._fields(coded)
            if self.visit_id:
                entry.pop("end", None)  # it is the end of the stay, and not of the illness
            entries.append(entry)
        return entries

    def _link(self, visits: list["_Table"]) -> Entry:
        if self.visit_id:
            return {"visit": self.visit_id.name}
        for other in visits:
            for column in self.links:
                if other.visit_id and column.name != "id" and other.table.holds(other.visit_id, column) >= 0.8:
                    return {"visit": {"column": column.name, "table": other.table.name}}
        return {}

    def _fields(self, coded: Coded) -> Entry:
        results = ("value", "unit", "range_low", "range_high")
        wanted = {"drug": ("supply", "quantity"), "measurement": results, "observation": results}.get(coded.domain, ())
        entry: Entry = {name: _one_of(self.fields[name], f"the {name}") for name in wanted if self.fields[name]}
        if "value" in entry:
            commas = rf"regexp_full_match({key(self.fields['value'][0].name)}, '[-+]?[\d.]+,[\d,.]+')"
            if self.table.ask(f"SELECT 1 FROM {self.table.relation} WHERE {commas} LIMIT 1"):
                entry["decimal_mark"] = Said(TODO, 'Some values have a comma. Is the decimal mark "," or "."?')
        return entry
