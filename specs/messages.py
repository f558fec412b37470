"""What the site tools return. A reader ignores keys that it does not know, so mixed versions work."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Status = Literal["ok", "held", "refused", "cannot_answer", "unreachable", "failed"]


class Message(BaseModel):
    model_config = ConfigDict(frozen=True, extra="ignore", defer_build=True)


class Problem(Message):
    code: str
    message: str
    suggestion: str = ""


class Concept(Message):
    id: int
    name: str
    domain: str
    vocabulary: str
    concept_class: str
    standard: bool
    match: Literal["name", "synonym", "near"]
    score: float


class Disclosure(Message):
    """How a site protects its counts. An exact site holds public or synthetic data."""

    exact: bool
    min_cell: int
    round_to: int
    share_models: bool


class SiteDescription(Message):
    name: str
    version: str
    features: list[str]
    disclosure: Disclosure
    release: str
    cdm_version: str | None = None
    vocabulary_version: str | None = None
    persons: tuple[int, int]  # gated, as any count is
    years: tuple[int, int] | None = None  # the first and last with enough persons observed to be shown
    tables: list[str]  # the spec's names of those that have rows
    has_hierarchy: bool
    has_units: bool


class StudyReply(Message):
    """The state of a study. With `ok`, the tool result also holds its cells as an Arrow IPC stream."""

    study_id: str
    status: Literal["ok", "running", "held", "refused", "cannot_answer", "failed"]
    error: Problem | None = None
    warnings: list[str] = []
    site: SiteDescription | None = None
    concept_names: dict[int, str] = {}  # of the concepts that a `top` lists, from the vocabulary
