"""The sites that a question names, as in "only in north" or "not south"."""

from collections.abc import Sequence
from dataclasses import dataclass

from specs.errors import InvalidInput
from specs.language.readback.words import listed


@dataclass(frozen=True)
class SiteChoice:
    """It is false if it leaves every site in."""

    only: tuple[str, ...] = ()
    without: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.only or self.without)

    def among(self, names: Sequence[str]) -> list[str]:
        chosen = [name for name in names if name in (self.only or names) and name not in self.without]
        if not chosen:
            raise InvalidInput(f"No site is left to ask. {self.words}", f"The sites are {listed(names)}.")
        return chosen

    @property
    def words(self) -> str:
        parts = {"asks only": self.only, "leaves out": self.without}
        return f"The question {', and '.join(f'{verb} {listed(names)}' for verb, names in parts.items() if names)}."


EVERY_SITE = SiteChoice()
