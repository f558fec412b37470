"""A plan that a model made."""

from dataclasses import dataclass

from fedcli.assistant.trace import Trace
from fedcli.plan.question import Plan
from fedcli.result import Result


@dataclass(frozen=True, kw_only=True)
class ModelPlan(Plan):
    follows_up: bool
    trace: Trace
    trial: Result | None  # its own run of this study, which spares the sites a second one
