"""ATLAS's criteria as event sets, and its groups of criteria as tests. A set that must be empty is None."""

from fedcli.atlas.attributes import attribute
from fedcli.atlas.concepts import Concepts
from fedcli.atlas.domains import DEMOGRAPHIC, DOMAINS, Domain
from fedcli.atlas.events import Events, EventSets, table_events
from fedcli.atlas.logic import Test, all_of, any_of, at_least, at_most, implies_observation, lines, negated
from fedcli.atlas.reader import Data, JsonPart
from fedcli.atlas.windows import windows
from specs.language.model import Range
from specs.language.model.base import day_from

_COUNTS = {"0": "eq", "1": "le", "2": "ge"}
_DISTINCT = {"DOMAIN_CONCEPT": "concepts", "START_DATE": "days", "VISIT_ID": "visits"}
_DATES = {"START_DATE": "start", "END_DATE": "end"}


class Criteria:
    def __init__(self, concepts: Concepts) -> None:
        self.concepts = concepts
        self.sets = EventSets()

    def events(self, wrapper: JsonPart, observed: bool) -> Events | None:
        """The events of one criterion. `observed` says that the caller uses only those in an observation period."""
        kind, part = wrapper.kind(DOMAINS)
        domain = DOMAINS[kind]
        events, possible = self._records(part, domain)
        if domain.table != "death" and part.flag("First"):
            events = self.sets.then(events, f"first_{events.label}", pick="first")
        if domain.table != "specimen" and part.has("DateAdjustment"):
            events, in_order = self._adjusted(events, part.part("DateAdjustment"), domain)
            possible &= in_order
        test = all_of(self._attribute(events, part, key, domain) for key in domain.attributes)
        events = self.sets.then(events, where=lines(test))
        if domain.table.endswith("period") and part.has("UserDefinedPeriod"):
            dates = period(part.part("UserDefinedPeriod"))
            spans = [line for day in dates.values() for line in ({"date": {"le": day}}, {"end_date": {"ge": day}})]
            events = self.sets.then(events, where=spans, shift=dates)
        nested = part.part("CorrelatedCriteria")
        related = self.group(nested, events)
        where = lines(related)
        implied = domain.table != "death" and any(map(implies_observation, where))  # a late death looks back too
        if not (observed or is_empty(nested) or implied):
            where.insert(0, {"observed": {}})
        return self.sets.then(events, where=where) if possible and test and related else None

    def _records(self, part: JsonPart, domain: Domain) -> tuple[Events, bool]:
        keys = [key for key in (domain.codeset, domain.source) if key and part.has(key)]
        names = {key: self.concepts.named(part, key) for key in keys}
        concepts, source = names.get(domain.codeset), names.get(domain.source)
        events = table_events(domain.table, concepts, concepts or source)
        return self.sets.then(events, where=source and [{"source_concept": [source]}]), all(names.values())

    def _adjusted(self, events: Events, part: JsonPart, domain: Domain) -> tuple[Events, bool]:
        """The events with shifted dates, and whether any can remain: Circe drops one that ends before it starts."""
        start, end = part.choice("StartWith", _DATES, "START_DATE"), part.choice("EndWith", _DATES, "END_DATE")
        if domain.table == "death":
            start, end = "start", "end"
        later, longer = part.days("StartOffset", signed=True), part.days("EndOffset", signed=True)
        slack = longer - later
        in_order: Test = slack >= 0
        if (start, end) == ("start", "end"):
            in_order = in_order or {"length": {"ge": 1 - slack}}
        elif (start, end) == ("end", "start"):
            in_order = in_order and {"length": {"le": 1 + slack}}
        shift = {"start": day_from(start, later), "end": day_from(end, longer)}
        return self.sets.then(events, f"{events.label}_shifted", where=lines(in_order), shift=shift), bool(in_order)

    def _attribute(self, events: Events, part: JsonPart, key: str, domain: Domain) -> Test:
        field = domain.attributes[key]
        test = attribute(self.concepts, part, key, "age" if field == "age_at_end" else field, domain.table)
        if field != "age_at_end" or isinstance(test, bool):
            return test
        last_days = self.sets.then(events, f"end_of_{events.label}", shift={"start": "end"})
        aged = self.sets.name(self.sets.then(last_days, where=lines(test)))
        return {"has": aged, "days": ["end", "end"], "anywhere": True}

    def group(self, group: JsonPart, anchor: Events) -> Test:
        if is_empty(group):
            group.skip(["Type", "Count"])
            return True
        tests = [self._counted(part, anchor) for part in group.parts("CriteriaList")]
        for part in group.parts("DemographicCriteriaList"):
            tests.append(all_of(attribute(self.concepts, part, key, field) for key, field in DEMOGRAPHIC.items()))
        tests += [self.group(part, anchor) for part in group.parts("Groups")]
        kind = group.choice("Type", {name: name for name in ("ALL", "ANY", "AT_LEAST", "AT_MOST")})
        count = group.whole("Count")
        if kind in ("ALL", "ANY"):
            return all_of(tests) if kind == "ALL" else any_of(tests)
        if count is None or count < 0:
            group.refuse("Count", f"{kind} needs a count of 0 or more")
        return at_least(count, tests) if kind == "AT_LEAST" else at_most(count, tests)

    def _counted(self, part: JsonPart, anchor: Events) -> Test:
        anywhere, same_visit = part.flag("IgnoreObservationPeriod"), part.flag("RestrictVisit")
        events = self.events(part.need("Criteria", "Occurrence").part("Criteria"), observed=not anywhere)
        near = windows(part, anywhere)
        sign, count, distinct = _occurrence(part.part("Occurrence"))
        if same_visit and len(anchor.has_visit) > 1:
            part.refuse("RestrictVisit", "cannot be translated where only some kinds of entry event have a visit")
        visitless = events is None or False in events.has_visit
        no_visit = (same_visit and (visitless or False in anchor.has_visit)) or (distinct == "visits" and visitless)
        if events is None or near is None or no_visit or (sign, count) == ("ge", 0):
            return Range.model_validate({sign: count}).holds(0)
        has: Data = {"has": self.sets.name(events), **near}
        if "ends" in near:
            self.sets.need_ends(has["has"])
        whether = count == 0 or (sign, count) == ("ge", 1)
        if distinct == "concepts" and events.body.get("table") == ["death"]:
            distinct = None  # Circe counts a death without a cause too
        options = {
            "same_visit": same_visit,
            "anywhere": anywhere,
            "count": not whether and {sign: count},
            "distinct": (distinct == "visits" or not whether) and distinct,
        }
        has |= {key: value for key, value in options.items() if value}
        return negated(has) if count == 0 else has


def _occurrence(part: JsonPart) -> tuple[str, int, str | None]:
    count = part.whole("Count") or 0
    if not 0 <= count < 2**31:
        part.refuse("Count", "is no count of events")
    part.skip(["CountColumn"])  # without IsDistinct it has no effect
    distinct = part.choice("CountColumn", _DISTINCT, "DOMAIN_CONCEPT") if part.flag("IsDistinct") else None
    return part.choice("Type", _COUNTS, "0"), count, distinct


def is_empty(group: JsonPart) -> bool:
    return not any(map(group.has, ("CriteriaList", "DemographicCriteriaList", "Groups")))


def period(part: JsonPart) -> Data:
    dates = {side: part.date(key) for side, key in (("start", "StartDate"), ("end", "EndDate")) if part.has(key)}
    if list(dates.values()) != sorted(dates.values()):
        part.refuse("StartDate", "lies after the EndDate")
    return dates
