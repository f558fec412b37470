"""Refuses numbers that a model put into titles, names or notes, where they could pass for results."""

import re
from collections.abc import Iterable

from specs.errors import InvalidInput
from specs.language.model import ConceptItem, Study
from specs.language.model.base import walk
from specs.language.readback import read_back

_NUMBER = re.compile(r"(?<![\w.])\d+(?:,\d{3})*(?:\.\d+)?")
_DAYS_IN = (1, 7, 30, 365)  # a day, a week, a month and a year


def check_figures(sentences: Iterable[str], question: str, study: Study | None = None, spec: str = "") -> None:
    """A number may come from the question or from the study's design, also as days in a longer unit.

    `spec` is the study as the model wrote it. The names that it gave there are its own words too.
    """
    labels = _labels(study, spec) if study else []
    allowed = _numbers([question, *(_design(study, labels) if study else [])])
    allowed |= {round(days / unit) for days in allowed for unit in _DAYS_IN}
    if stray := sorted(_numbers([*sentences, *labels]) - allowed):
        raise InvalidInput(
            f"These numbers are in neither the question nor the spec: {', '.join(f'{n:g}' for n in stray)}.",
            "Write your text and names without them. The researcher gets every result from the run itself.",
        )


def _labels(study: Study, spec: str) -> list[str]:
    """The names that the model wrote in the spec and that hold a number, as the read-back spells them."""
    names = [getattr(node, "name", None) for node in walk(study) if not isinstance(node, ConceptItem)]
    keys = [*study.concepts, *study.events, *study.variables]
    keys += [label for node in walk(study) for label in getattr(node, "groups", ())]
    written = [name for name in names if name and name in spec]
    written += [key for key in keys if re.search(rf"\b{re.escape(key)}['\"]?\s*:", spec)]
    return [label for name in written if _NUMBER.search(label := name.replace("_", " "))]


def _design(study: Study, labels: list[str]) -> list[str]:
    reading = " ".join(line for lines in read_back(study).sections().values() for line in lines).replace("_", " ")
    for label in labels:
        reading = re.sub(rf"(?<![\w.]){re.escape(label)}(?!\w)", "", reading, flags=re.IGNORECASE)
    return [reading, *_values(study.as_data())]


def _values(data: object, key: str = "") -> list[str]:
    """The spec's numbers, dates and codes, and the names that the sites or the library gave its concepts."""
    if isinstance(data, dict):
        return [str(data.get("name", ""))] * ("id" in data) + [v for k in data for v in _values(data[k], k)]
    if isinstance(data, list):
        return [value for item in data for value in _values(item, key)]
    return [] if key in ("name", "title") else [str(data)]


def _numbers(texts: Iterable[str]) -> set[float]:
    return {float(found.replace(",", "")[:30]) for text in texts for found in _NUMBER.findall(text)}
