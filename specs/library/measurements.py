"""The library's tests and vital signs, which are the analytes whose units convert."""

import re
from typing import Any

from specs.library.units import ANALYTES

_SELECTIONS = {  # a name for some of the analytes' concepts
    "whole blood glucose": (3000483, 3020491),
    "fasting glucose": (3037110, 3018251),
    "high-sensitivity CRP": (3010156, 42870365),
}
_ALIASES = {"fasting glucose": ("fasting plasma glucose", "fasting blood glucose"), "high-sensitivity CRP": ("hs-CRP",)}


def entries() -> dict[str, dict[str, Any]]:
    """A definition for each analyte, in the form of the entries of definitions.yaml."""
    labels = {concept: label for analyte in ANALYTES for concept, label in analyte.tests.items()}
    found: list[dict[str, Any]] = [
        {
            "name": one.called or one.name,
            "aliases": one.aliases,
            "include": {
                str(concept): labels.get(concept, "a general code for it") for concept in (*one.tests, *one.alone)
            },
            "alone": [str(concept) for concept in one.alone],
            "phenotypes": one.phenotypes,
        }
        for one in ANALYTES
    ]
    found += [
        {"name": name, "aliases": _ALIASES.get(name, ()), "include": {str(one): labels[one] for one in concepts}}
        for name, concepts in _SELECTIONS.items()
    ]
    return {re.sub(r"\W+", "_", entry["name"].lower()): entry for entry in found}
