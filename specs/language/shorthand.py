"""Declares the names that a study uses without declaring them: library definitions, and an anchor's own numbers."""

import difflib

from specs.errors import Fault
from specs.language.definitions import definitions
from specs.language.model import ConceptSet, EventSet, Own, Study, walk
from specs.language.structure import names_used

_OWN_NUMBERS = ("age", "length", "supply", "quantity", "observed_before", "observed_after", "days_in_cohort")


def declare_implied(study: Study) -> Study:
    concepts = {name: _from_library(name, given) for name, given in study.concepts.items()}
    events: dict[str, EventSet] = {}
    variables: dict[str, Own] = {}
    parts = (study.events, study.variables, study.cohort, study.by, study.analyses)
    for section, name in [used for node in walk(parts) for used in names_used(node, study)]:
        if name in getattr(study, section):
            continue
        if section != "concepts" and name in _OWN_NUMBERS:  # also where an event set could stand
            variables[name] = Own.model_validate({"field": name})
        elif section == "events" and name == "death":
            events[name] = EventSet(table=("death",))
        elif section != "variables" and (known := definitions().get(name)):
            concepts.setdefault(name, known.concepts)
            if section == "events":
                events[name] = EventSet(table=known.tables, concepts=(name,))
    return study.replace(concepts=concepts, events=events | study.events, variables=variables | study.variables)


def _from_library(name: str, given: ConceptSet) -> ConceptSet:
    if given.graph:
        mend = "`fed run` and `fed check` write it out; `fed graph concepts` lists its ids."
        raise Fault(("concepts", name, "graph"), "the knowledge graph is not at hand here", mend)
    if given.library is None:
        return given
    if not (known := definitions().get(given.library)):
        near = difflib.get_close_matches(given.library, definitions(), 3)
        mend = f"The nearest are: {', '.join(near)}." if near else "List its concept ids under `include`."
        raise Fault(("concepts", name), f"the library has no definition named '{given.library}'", mend)
    base, added = known.concepts, {item.id for item in given.include}
    return ConceptSet(
        name=given.name or base.name,
        include=base.include + given.include,
        exclude=tuple(item for item in base.exclude if item.id not in added) + given.exclude,
        codes=given.codes,
    )
