"""The course and sex of a condition that the library lacks, as far as the words of its name tell them."""

import re
from functools import cache
from importlib.resources import files
from typing import cast

import yaml

from specs.language.definitions import Course, Sex


def course_of(name: str) -> Course | None:
    """Whether a condition lasts or passes. None if its name does not say."""
    return cast(Course | None, _mark("course", name))


def sex_of(name: str) -> Sex | None:
    """The one sex in which a condition occurs. None if its name does not say."""
    return cast(Sex | None, _mark("sex", name))


def _mark(kind: str, name: str) -> str | None:
    mark = next((mark for mark, words in _groups()[kind] if words.search(name)), None)
    return None if mark == "neither" else mark


@cache
def _groups() -> dict[str, list[tuple[str, re.Pattern[str]]]]:
    written = yaml.load((files(__package__) / "marks.yaml").read_text(encoding="utf-8"), yaml.CBaseLoader)
    return {
        kind: [(mark, _any_of(words)) for group in groups for mark, words in group.items()]
        for kind, groups in written.items()
    }


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(r"\b({})\b".format(words.replace(", ", "|").replace("*", r"\w*")), re.IGNORECASE)
