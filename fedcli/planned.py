"""A question's plan, whether the grammar or a model made it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from fedcli.checked import Checked
from fedcli.trace import Trace
from specs.language.model import Study

if TYPE_CHECKING:
    from fedcli.result import Result


@dataclass(frozen=True)
class Planned:
    question: str  # with any follow-ups
    checked: Checked
    choices: list[str]  # the defaults taken where the question left something open
    follows_up: bool = False
    trace: Trace | None = None
    trial: "Result | None" = None  # a model's own coarse run of this study

    @property
    def study(self) -> Study:
        return self.checked.study

    @property
    def is_answered(self) -> bool:
        """Whether the trial run is as good as a final one, since no site gave it noise or may yet do so."""
        if not self.trial or self.trial.study != self.study:
            return False
        sites = [answer.description for answer in self.trial.answers]
        return all(site and site.never_adds_noise for site in sites)
