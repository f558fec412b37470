"""A question's plan, whether the grammar or a model made it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from fedcli.checked import Checked
from fedcli.site_choice import EVERY_SITE, SiteChoice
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
    trial: "Result | None" = None  # a model's own run of this study, which spares the sites a second unless coarse
    sites: SiteChoice = EVERY_SITE

    @property
    def study(self) -> Study:
        return self.checked.study
