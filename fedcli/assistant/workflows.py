"""Workflows: Markdown files that an assistant offers as prompts."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from specs.errors import InvalidInput
from specs.support.files import read_text
from specs.support.home import fed_home

_BLANK = re.compile(r"\{\{\s*([a-z][a-z0-9_]*)\s*\}\}")


@dataclass(frozen=True)
class Workflow:
    name: str
    text: str

    @property
    def description(self) -> str:
        return self.text.splitlines()[0].lstrip("# ")

    @property
    def arguments(self) -> list[str]:
        return list(dict.fromkeys(_BLANK.findall(self.text)))

    def filled(self, /, **given: str) -> str:
        return _BLANK.sub(lambda blank: given[blank[1]], self.text)


def workflows(warn: Callable[[str], None]) -> list[Workflow]:
    """The user's own take the place of built-in ones of the same name. A file that cannot be used is left out."""
    found = {}
    for folder in (Path(__file__).with_name("prompts"), fed_home() / "prompts"):
        for path in sorted(folder.glob("[!.]*.[mM][dD]")):
            try:
                found[path.stem] = _read(path)
            except InvalidInput as error:
                warn(f"A workflow was left out. {error.message} {error.suggestion}")
    return list(found.values())


def _read(path: Path) -> Workflow:
    if not (text := read_text(path).strip()):
        raise InvalidInput(f"{path} is empty.", "Start it with a heading that says what it does.")
    return Workflow(path.stem, text)
