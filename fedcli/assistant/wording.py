"""Keeps a model's own figures out of what the researcher reads."""

import re
from collections.abc import Iterable

from specs.errors import InvalidInput
from specs.model import Study
from specs.readback import read_back

_NUMBER = re.compile(r"(?<![\w.])\d+(?:,\d{3})*(?:\.\d+)?")
_DAYS_IN = (1, 7, 30, 365)  # a day, a week, a month and a year


def check_figures(sentences: Iterable[str], question: str, study: Study | None) -> None:
    """A number may come from the question or from the study's read-back, also as days in a longer unit."""
    design = [line for lines in read_back(study).sections().values() for line in lines] if study else []
    allowed = _numbers([question, *design])
    allowed |= {round(days / unit) for days in allowed for unit in _DAYS_IN}
    if stray := sorted(_numbers(sentences) - allowed):
        raise InvalidInput(
            f"These numbers are in neither the question nor the spec: {', '.join(f'{n:g}' for n in stray)}.",
            "Write your text without them. The researcher gets every result from the run itself.",
        )


def _numbers(texts: Iterable[str]) -> set[float]:
    return {float(found.replace(",", "")[:30]) for text in texts for found in _NUMBER.findall(text)}
