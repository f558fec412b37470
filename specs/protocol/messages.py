"""What the site tools return. A reader ignores keys that it does not know, so mixed versions work."""

import datetime
from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from specs.errors import Rejected

Status = Literal["ok", "held", "refused", "cannot_answer", "unreachable", "failed"]

# Among a site's `features`: it declines what it would get wrong, reads `optional` and `domain`, and checks studies.
DECLINES = "declines"
# It sends what comparisons, curves and intervals need, and has the corrected meanings that fedcli/outdated lists.
SOUND_DESIGNS = "sound_designs"
# It answers at once with noise, from an allowance, and holds for its steward what it cannot answer so.
NOISE = "noise"
# It has the tool `read_catalogue`, which fails with the code NO_CATALOGUE until its steward has made one.
CATALOGUE, NO_CATALOGUE = "catalogue", "no_catalogue"
# It reads the date `data_end`, and `within` in an entry on a date.
PRESENT = "data_end"

# What a requester asks for: an answer with noise, a cheap one for a trial run, or rounded counts after approval.
Precision = Literal["noisy", "coarse", "precise"]


class Message(BaseModel):
    model_config = ConfigDict(frozen=True, extra="ignore", defer_build=True)


class Problem(Message):
    code: str
    message: str
    suggestion: str = ""

    @classmethod
    def of(cls, rejected: Rejected) -> Self:
        return cls(code=rejected.code, message=rejected.message, suggestion=rejected.suggestion)


class Concept(Message):
    id: int
    name: str
    domain: str
    vocabulary: str
    concept_class: str
    standard: bool
    match: Literal["name", "synonym", "near"]
    score: float
    code: str = ""
    label: str = ""  # the text that matched
    route: str = ""  # what that text is: its name, or a synonym, abbreviation, brand, product's brand or source code's


def best_first(concepts: Iterable[Concept]) -> list[Concept]:
    """The best matches first, with each concept once."""
    best: dict[int, Concept] = {}
    tiers = ("name", "synonym", "near")
    for concept in sorted(concepts, key=lambda c: (tiers.index(c.match), -c.score, not c.standard, c.id)):
        best.setdefault(concept.id, concept)
    return list(best.values())


class Relative(Message):
    id: int
    name: str = ""
    domain: str = ""
    vocabulary: str = ""
    code: str = ""
    member: bool = False  # of the set
    ancestors: list[int] = []  # among the concepts of the same reply


class Family(Message):
    """A concept set as one site's vocabulary has it."""

    size: int
    domains: dict[str, int]  # how many of its concepts, and of those that its codes map to, each domain has
    vocabularies: list[str]  # those that have any of its source codes, in upper case
    beside: list[int]  # outside it: the parents of its concepts, and what its source codes map to
    concepts: list[Relative]


_Persons = Annotated[int, Field(ge=0, le=10**12)]


class Listed(Message):
    persons: dict[int, tuple[_Persons, _Persons]]  # by concept id: the fewest and the most
    unlisted: _Persons | None  # the most of any other code. None where the requester may not be told of some


class CodesInUse(Message):
    """A concept set in one site's catalogue, which counts persons with a record at any time."""

    made: datetime.date
    persons: tuple[_Persons, _Persons]  # with any code: from the commonest code's to the sum of all
    concepts: Listed
    sources: Listed  # as its records were first coded
    missed: Listed  # the concepts asked for beside it, and source codes that should map into it
    warnings: list[str] = []


class Disclosure(Message):
    """How a site protects its counts. An exact site holds public or synthetic data."""

    exact: bool
    min_cell: int
    round_to: int
    share_models: bool
    synthetic: bool = False  # its patients are made up, so its noise may have a seed and its steward approves at once


class Standing(Message):
    """How a site that is not exact treats the requester."""

    trusted: bool = False  # they get rounded counts at once, and spend nothing
    allowance: FiniteFloat | None = None  # None if it does not run out
    left: FiniteFloat | None = None
    suspended: bool = False  # until the steward has looked at a study that stopped


class Cost(Message):
    """What an answer with noise took from the allowance or, in a check, the most that it would take."""

    amount: FiniteFloat
    repeat: bool = False  # it was answered before, so it is free and the same
    sparse: list[str] = []  # sentences on tables whose cells are likely to be no larger than their noise


class SiteDescription(Message):
    name: str
    version: str
    features: list[str]
    disclosure: Disclosure
    release: str
    cdm_version: str | None = None
    vocabulary_version: str | None = None
    persons: tuple[int, int]  # gated, and to two figures unless it is exact
    years: tuple[int, int] | None = None  # the first and last with enough persons observed to be shown
    covers: tuple[datetime.date, datetime.date] | None = None  # the same in days, or months where few share a day
    data_end: datetime.date | None = None  # only with the answer to a study that uses it
    tables: list[str]  # the spec's names of those that enough persons have rows in
    has_hierarchy: bool
    has_units: bool
    data_checks: dict[
        str, tuple[int, int]
    ] = {}  # persons by check, likewise. An answer with noise has no cells of them
    standing: Standing | None = None


class StudyReply(Message):
    """The state of a study. With `ok`, the tool result also holds its cells as an Arrow IPC stream."""

    study_id: str
    status: Literal["ok", "running", "held", "refused", "cannot_answer", "failed"]
    error: Problem | None = None
    warnings: list[str] = []
    site: SiteDescription | None = None
    concept_names: dict[int, str] = {}  # of the concepts that a `top` lists, from the vocabulary
    cost: Cost | None = None  # only in the noisy lane
