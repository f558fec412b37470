"""Signs that a load is not whole. Each can also be a real change, which only the site's staff can know."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from specs.errors import InvalidInput

ACCEPT = "--accept"


@dataclass(frozen=True)
class Doubt:
    subject: str  # with no count, path or name of the site's own, so that it may be audited and leave the site
    fault: str
    mend: str
    lasting: str | None = None  # once accepted, it is not raised again while this stays the same

    @property
    def stamp(self) -> tuple[str, str]:
        """How a catalog's stamps record that it was accepted."""
        return f"accepted: {self.subject}", digest(self.lasting)


@dataclass
class Doubts:
    """The doubts of one import, and which of them its staff have accepted."""

    accept: bool = False
    known: Mapping[str, str] | None = None  # the stamps of the import before, if there was one
    accepted: list[Doubt] = field(default_factory=list)  # by this import
    unsettled: list[Doubt] = field(default_factory=list)  # the site is made, and declines studies
    stamps: dict[str, str] = field(default_factory=dict)

    def settle(self, found: Iterable[Doubt]) -> None:
        """Refuses all that are new, together, so that staff see everything that they would accept."""
        found = list(dict.fromkeys(found))
        new = [one for one in found if not is_accepted(one, self.known or {})]
        if new and not self.accept:
            kept = "" if self.known is None else " The data stay as they were."
            mends = " ".join(dict.fromkeys(one.mend for one in new))
            raise InvalidInput(
                "\n".join(one.fault for one in new) + kept, f"{mends} If this is meant, run it again with {ACCEPT}."
            )
        self.accepted += new
        self.stamps |= (one.stamp for one in found if one.lasting)


def is_accepted(doubt: Doubt, stamps: Mapping[str, str]) -> bool:
    return doubt.stamp in stamps.items()


def has_shrunk(before: int, after: int) -> bool:
    """Whether a table lost over a tenth. Erasing a few patients does that to a small one, which must lose over half."""
    return after < 0.9 * before and (before - after > 10 or after < before / 2)


def digest(*facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()
