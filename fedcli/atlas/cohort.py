"""A whole ATLAS cohort: entry events, three rounds of criteria with their limits, exit and eras."""

from typing import NamedTuple

from fedcli.atlas.concepts import Concepts
from fedcli.atlas.criteria import Criteria, period
from fedcli.atlas.domains import VARIABLES
from fedcli.atlas.events import Events, table_events
from fedcli.atlas.logic import Test, implies_observation, leaves, lines, reads_end
from fedcli.atlas.reader import Data, JsonPart, one_line
from specs.errors import Fault, InvalidInput
from specs.language.load import parse
from specs.language.model import Study
from specs.language.model.base import day_from
from specs.language.structure import unused
from specs.support.limits import check_shape

_LIMITS = {"First": "first", "Last": "last", "All": "all"}
_ALL_TIME = {"start": "1800-01-01", "end": "2999-12-31"}


class _Round(NamedTuple):
    where: list[Data]
    pick: str


def translate(expression: Data, title: str | None = None, source: str = "the cohort") -> Study:
    """A study that counts the persons of a Circe cohort expression. `source` names it in a refusal."""
    try:
        check_shape(expression)
    except Fault as fault:
        raise InvalidInput(f"{source}: {fault.problem}.", "Split the cohort in ATLAS.") from None
    root = JsonPart(expression, source).need("PrimaryCriteria")
    root.skip(["cdmVersionRange"])
    own_title = root.text("Title")
    criteria = Criteria(Concepts(root.parts("ConceptSets")))
    cohort = _cohort(criteria, root)
    root.finish()
    return count_study(title or own_title, criteria.concepts.declared, criteria.sets.as_data(), cohort, source)


def count_study(title: str, concepts: Data, events: Data, cohort: Data, source: str) -> Study:
    """A study that counts the cohort. Names that nothing uses are dropped, as when a criterion folded away."""
    data = {"version": 1, "title": one_line(title) or None, "concepts": concepts, "events": events, "cohort": cohort}
    study = parse(data | {"variables": VARIABLES, "analyses": [{"kind": "count"}]}, f"{source}, as a spec")
    idle = set(unused(study))
    kept = {
        section: {name: one for name, one in getattr(study, section).items() if (section, name) not in idle}
        for section in ("concepts", "events", "variables")
    }
    return study.replace(**kept)


def _cohort(criteria: Criteria, root: JsonPart) -> Data:
    primary = root.part("PrimaryCriteria").need("CriteriaList")
    found = [events for part in primary.parts("CriteriaList") if (events := criteria.events(part, observed=True))]
    if not found:
        primary.refuse("CriteriaList", "no record can meet it, so the cohort is always empty")
    entry = criteria.sets.union(found, "entry_events")
    if "death" in criteria.sets.tables(entry.body):  # Circe drops those after observation, and `entry` would not
        entry = criteria.sets.then(entry, "observed_death", where=[{"observed": {}}])
    rounds, exit = _rounds(criteria, root, primary, entry), _exit(criteria, root)
    tests = [line for one in rounds for line in one.where]
    ends_matter = reads_end(tests) or str(exit.get("day")).startswith("end")
    if rounds[0].pick == "last" and (ends_matter or any("same_visit" in leaf for leaf in leaves(tests))):
        entry, rounds[0] = _on_last_day(criteria, entry, rounds[0].where), _Round([], "first")

    where: list[Data] = []
    pick, single = "all", False
    for one in rounds:
        if one.where and pick != "all":
            label = f"{pick}_{entry.label.removeprefix(f'{pick}_')}"
            entry = criteria.sets.then(entry, label, where=_observed(where), pick=pick)
            where, pick, single = [], "all", True
        where += one.where
        pick = one.pick if pick == "all" and not single else pick
    name = criteria.sets.name(entry)
    if ends_matter:
        criteria.sets.need_ends(name)
    collapse = root.part("CollapseSettings")
    collapse.choice("CollapseType", {"ERA": None}, "ERA")
    eras = {"gap": collapse.days("EraPad") - 1, "anywhere": True}
    cohort: Data = {"entry": name, "where": where, "exit": exit or None}
    if pick == "all" and not (single or "pick" in entry.body):
        cohort |= {"pick": "all", "episodes": eras}
    elif pick == "last":
        cohort["pick"] = pick
    if dates := period(root.part("CensorWindow")):
        window = criteria.sets.then(table_events("observation_period", None, "censor_window"), shift=_ALL_TIME | dates)
        cohort["intersect"] = criteria.sets.name(window)
    return cohort


def _observed(where: list[Data]) -> list[Data]:
    return where if any(map(implies_observation, where)) else [{"observed": {}}, *where]


def _on_last_day(criteria: Criteria, entry: Events, where: list[Data]) -> Events:
    """Of a person's last entry events on one day, Circe keeps the lowest record id, and `pick: last` the highest."""
    name = criteria.sets.name(criteria.sets.then(entry, where=_observed(where)))
    later = {"has": name, "days": [1, None], "anywhere": True}
    return Events(f"last_{entry.label}", {"of": [name], "where": [{"not": later}]}, entry.has_visit)


def _rounds(criteria: Criteria, root: JsonPart, primary: JsonPart, entry: Events) -> list[_Round]:
    window = primary.part("ObservationWindow")
    observed = {"before": window.days("PriorDays"), "after": window.days("PostDays")}
    additional = _possible(criteria.group(root.part("AdditionalCriteria"), entry), root, "AdditionalCriteria")
    qualified = _limit(root, "QualifiedLimit")
    rules = []
    for n, rule in enumerate(root.parts("InclusionRules"), 1):
        rule.skip(["description"])
        rule.need("expression")
        name, test = rule.text("name"), _possible(criteria.group(rule.part("expression"), entry), rule, "expression")
        rules += [test | {"name": name or f"Inclusion rule {n}"}] if isinstance(test, dict) else []
    return [
        _Round([{"observed": observed}] * any(observed.values()), _limit(primary, "PrimaryCriteriaLimit")),
        # Without AdditionalCriteria, Circe ignores their limit.
        _Round(lines(additional), "all" if root.is_null("AdditionalCriteria") else qualified),
        _Round(rules, _limit(root, "ExpressionLimit")),
    ]


def _possible(test: Test, part: JsonPart, key: str) -> Test:
    return test or part.refuse(key, "nobody can meet it, so the cohort is always empty")


def _limit(part: JsonPart, key: str) -> str:
    return part.part(key).choice("Type", _LIMITS, "First")


def _exit(criteria: Criteria, root: JsonPart) -> Data:
    exit: Data = {}
    if root.has("EndStrategy"):
        kind, part = root.part("EndStrategy").kind(["DateOffset", "CustomEra"])
        if kind == "DateOffset":
            origin = part.choice("DateField", {"StartDate": "start", "EndDate": "end"}, "StartDate")
            exit["day"] = day_from(origin, part.days("Offset"))
        elif eras := _drug_eras(criteria, part):
            exit["end_of"] = eras
    censors = [events for part in root.parts("CensoringCriteria") if (events := criteria.events(part, observed=True))]
    return exit | ({"censor": list(dict.fromkeys(map(criteria.sets.name, censors)))} if censors else {})


def _drug_eras(criteria: Criteria, part: JsonPart) -> str | None:
    drugs, gap, longer = criteria.concepts.named(part, "DrugCodesetId"), part.days("GapDays"), part.days("Offset")
    supplied = part.has("DaysSupplyOverride")
    end = day_from("start", part.days("DaysSupplyOverride") + longer) if supplied else day_from("end", longer)
    eras = criteria.sets.then(
        table_events("drug", None, f"{drugs}_eras"),
        where=[{"any": [{"concept": [drugs]}, {"source_concept": [drugs]}]}],
        shift=end != "end" and {"end": end},
        episodes={"gap": gap - 1, "anywhere": True},
    )
    return drugs and criteria.sets.name(eras)
