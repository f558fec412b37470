"""The grammar's words, read from words.yaml, and the kinds of record that they speak of."""

import re
from functools import cache
from importlib.resources import files
from itertools import product
from typing import NamedTuple

import yaml

CONDITION, DRUG, PROCEDURE, MEASUREMENT = (("condition",), ("drug",), ("procedure",), ("measurement",))
ANY_TABLE = (*CONDITION, *DRUG, *PROCEDURE, *MEASUREMENT, "observation", "visit", "visit_detail", "death", "device")
TREATMENT = (*DRUG, *PROCEDURE)
GIVEN = (*TREATMENT, *MEASUREMENT)
_TABLES = {"any": ANY_TABLE, "treatment": (*TREATMENT, "device"), "care": (*GIVEN, "visit", "device")}


class Sense(NamedTuple):
    """What a verb, or a word beside a term, says about the term."""

    tables: tuple[str, ...] = ANY_TABLE
    when: str = "state"
    tense: str = ""  # if it can be the main verb: "take", but not "taking"


def sense(value: str) -> Sense:
    kind, *rest = value.split()
    return Sense(_TABLES.get(kind, (kind,)), *rest)


@cache
def phrases(criteria: bool = False) -> dict[str, tuple[str, str]]:
    """The kind and value of each phrase. Those of `criteria` add to a question's, and change none of them."""
    name = "criteria_words.yaml" if criteria else "words.yaml"
    kinds = yaml.load((files(__package__) / name).read_text(encoding="utf-8"), yaml.CBaseLoader)
    found = dict(phrases()) if criteria else {}
    for kind, values in kinds.items():
        for value, listed in values.items():
            groups = listed if isinstance(listed, list) else [listed]
            for phrase in (one for written in ", ".join(groups).split(", ") for one in _spelt_out(written)):
                if found.setdefault(phrase, (kind, value)) != (kind, value):
                    raise ValueError(f"{name} gives '{phrase}' a second meaning")
    return found


def _spelt_out(written: str) -> list[str]:
    parts = [part.split("|") for part in re.split(r"[{}]", written)]
    return [" ".join("".join(chosen).split()) for chosen in product(*parts)]
