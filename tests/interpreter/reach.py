"""Which parts of the spec language exist, by introspection of the model, and which of them a study uses."""

from typing import Literal, get_args, get_origin

from specs.language import model
from specs.language.model import Node
from specs.language.omop import TABLES
from specs.language.structure import in_use, names_used
from specs.support.registry import class_of, kinds_in

_BASES = (Node, model.InUnit, model.Nearby, model.Analysis, model.CohortAnalysis)


def _choices(annotation):
    if get_origin(annotation) is Literal:
        return set(get_args(annotation))
    return set().union(*map(_choices, get_args(annotation)))


def _classes():
    """The model's own, each kind of analysis, and the parts that a kind's fields hold."""
    found = [one for name in model.__all__ if _is_part(one := getattr(model, name)) and one not in _BASES]
    found += [class_of("specs.analyses", kind, model.Analysis) for kind in kinds_in("specs.analyses")]
    for kind in found:
        kind.model_rebuild()
        held = (one for field in kind.model_fields.values() for one in _parts(field.annotation))
        found += [one for one in dict.fromkeys(held) if one not in (*found, *_BASES)]
    return found


def _is_part(kind):
    return isinstance(kind, type) and issubclass(kind, Node)


def _parts(annotation):
    return [annotation] if _is_part(annotation) else [one for inner in get_args(annotation) for one in _parts(inner)]


def language():
    """Each field of each class, each literal choice, and each table."""
    found = {("EventSet", "table", table) for table in TABLES}
    for kind in _classes():
        for name, field in kind.model_fields.items():
            found |= {(kind.__name__, name), *((kind.__name__, name, one) for one in _choices(field.annotation))}
    return found


def used_by(study):
    """Only what the cohort, the strata or an analysis depends on counts."""
    nodes = in_use(study)
    sets = {name for node in nodes for section, name in names_used(node, study) if section == "concepts"}
    found = set()
    for node in (study, *nodes, *model.walk([study.period, *(study.concepts[name] for name in sets)])):
        fields = type(node).model_fields
        for name, value in node:
            if value != fields[name].default:
                found.add((type(node).__name__, name))
            values = value if isinstance(value, tuple) else [value]
            found |= {(type(node).__name__, name, one) for one in values if isinstance(one, str | int)}
    return found
