"""The names that need no site: OMOP's clinical domains, the library's terms, and abbreviations."""

import itertools
import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import yaml

from specs.language.definitions import definitions
from specs.support.spelling import name_key

CLINICAL = ("Condition", "Drug", "Procedure", "Measurement", "Observation", "Device", "Visit", "Specimen")  # domains


@cache
def library_keys() -> dict[str, str]:
    """The key of the definition that each name and alias stands for."""
    return {
        name_key(name): key
        for key, known in definitions().items()
        for name in (key.replace("_", " "), known.name, *known.aliases)
    }


@cache
def library_concepts() -> Mapping[int, str]:
    """The label of each concept that a definition includes or excludes. It is empty for a mere form."""
    listed = [pair for known in definitions().values() for pair in (known.include | known.exclude).items()]
    return {int(number): label or "" for number, label in sorted(listed, key=lambda pair: bool(pair[1]))}


def other_names(text: str) -> list[str]:
    """What the library also calls a term."""
    known = definitions().get(library_keys().get(name_key(text), ""))
    return [known.name, *known.aliases] if known else []


@cache
def _abbreviations() -> dict[str, list[str]]:
    written = yaml.load((files(__package__) / "abbreviations.yaml").read_text(encoding="utf-8"), yaml.CBaseLoader)
    listed = {short: [long] if isinstance(long, str) else long for short, long in written.items()}
    aliases = {
        alias: [known.name]
        for known in definitions().values()
        for alias in known.aliases
        if re.fullmatch(r"[A-Z][A-Z\d]+", alias)
    }
    return {short.lower(): long for short, long in (aliases | listed).items()}


def written_out(text: str) -> list[str]:
    """Each way to write out the abbreviations in a text, up to four. Empty if it has no abbreviation."""
    words = text.split()
    meanings = [_abbreviations().get(word.lower(), [word]) for word in words]
    readings = [" ".join(reading) for reading in itertools.islice(itertools.product(*meanings), 4)]
    return [] if readings == [" ".join(words)] else readings
