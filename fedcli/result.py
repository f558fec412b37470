"""One run of a study: what was asked, what each site said, and the pooled rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from fedcli.answers import SiteAnswer
from fedcli.rows import Row
from fedcli.site_choice import EVERY_SITE, SiteChoice
from fedcli.trace import Trace
from specs.language.model import Study
from specs.protocol.messages import Precision


def exit_code(answers: Sequence[SiteAnswer]) -> int:
    answered = sum(answer.status == "ok" for answer in answers)
    return 1 if not answered else 0 if answered == len(answers) else 3


@dataclass(frozen=True)
class Origin:
    """When, from what and by what a run was made."""

    started: str = ""  # ISO 8601, in UTC
    fed_version: str = ""
    as_of: str | None = None
    written: str | None = None  # the spec before it was resolved
    sites_file: str | None = None  # only its path: a site's command or address could hold a secret
    rerun_of: str | None = None
    changes: list[str] = field(default_factory=list)  # what has changed at the sites since that run
    precision: Precision = "noisy"  # as it was asked for. A site answers a run's id at no other
    sites: SiteChoice = EVERY_SITE  # those that the question named. A rerun keeps to them


@dataclass(frozen=True, repr=False)
class Result:
    """Plain data. `documents.report.Report` words it, and `reported.ReportedResult` joins the two for scripts."""

    run_id: str
    study: Study  # resolved, as it travelled
    answers: list[SiteAnswer]
    estimates: list[Row]
    pooling_warnings: list[str] = field(default_factory=list)
    question: str | None = None
    choices: list[str] = field(default_factory=list)  # the defaults taken in reading the question
    demo: bool = False
    origin: Origin = field(default_factory=Origin)
    not_kept: str | None = None  # why it could not be saved, if it was not
    trace: Trace | None = None  # if a model planned it
    first_release: bool = False  # version 0.1.0 pooled it, so it is read back and judged by that version's rules

    @property
    def exit_code(self) -> int:
        """0 if every site answered, 3 if only some did, and 1 if none did."""
        return exit_code(self.answers)

    @property
    def outstanding(self) -> list[str]:
        """The sites that may yet answer."""
        return [answer.name for answer in self.answers if answer.status in ("held", "unreachable", "failed")]

    @property
    def worth_asking(self) -> list[str]:
        """Those, and the sites that refused, since a token may have been renewed or a daily quota reset."""
        return self.outstanding + [answer.name for answer in self.answers if answer.status == "refused"]

    @property
    def held(self) -> list[str]:
        """The sites where it waits for the steward."""
        return [answer.name for answer in self.answers if answer.status == "held"]
