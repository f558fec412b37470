"""A question's plan, whether the grammar or a model made it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fedcli.assistant.trace import Trace
    from fedcli.result import Result
    from specs.language.model import Study


@dataclass(frozen=True)
class Planned:
    question: str  # with any follow-ups
    study: Study  # resolved
    choices: list[str]  # what was taken where the question left it open
    follows_up: bool = False
    trace: Trace | None = None
    trial: Result | None = None  # a model's own run of this study, which spares the sites a second one
