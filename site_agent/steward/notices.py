"""What a requester is told when a study is declined, waits or fails: fixed words, which say nothing about the data."""

from typing import Literal

from specs.errors import Rejected
from specs.protocol.messages import Problem, SiteDescription, StudyReply

UNRECORDED = "audit_unavailable"

_NARROWER = "Ask a narrower question, or ask the site's staff to raise the limit."
_LATER = "Tell the site's staff, then ask again with `fed resume`."
_WORDS = {
    "engine_error": ("The study failed in the site's database.", "Ask the site's staff to look it up by its run id."),
    "crashed": ("The site's worker stopped during the study, each time that it was tried.", _LATER),
    "cancelled": ("The study was cancelled.", "`fed resume` asks again."),
    "timed_out": ("The study was stopped at the site's time limit.", _NARROWER),
    "out_of_memory": ("The study needs more memory or spill space than the site allows.", _NARROWER),
    "warehouse_down": ("The site cannot reach its warehouse.", _LATER),
    "not_ready": ("The site cannot read its settings or its data, so it answers nothing.", _LATER),
    UNRECORDED: ("The site could not write its records, so nothing left.", _LATER),
}
PROBLEMS = {code: Problem(code=code, message=said, suggestion=step) for code, (said, step) in _WORDS.items()}

_WAITING = {
    "held_before_run": "The study waits for the approval of the site's steward.",
    "held_before_release": "The study has run, and its result waits for the site's steward to release it.",
}


class Declined(Rejected):
    """Why a study gets no answer. Its words come from fixed templates and the spec, so they may leave the site."""

    def __init__(
        self, status: Literal["refused", "cannot_answer", "failed"], code: str, message: str, suggestion: str
    ) -> None:
        super().__init__(code, message, suggestion)
        self.status = status


def failure(study_id: str, code: str) -> StudyReply:
    return StudyReply(study_id=study_id, status="failed", error=PROBLEMS[code])


def held(
    study_id: str, stage: Literal["held_before_run", "held_before_release"], site: SiteDescription | None, why: str = ""
) -> StudyReply:
    problem = Problem(
        code=stage, message=f"{_WAITING[stage]} {why}".strip(), suggestion=f"Later, run: fed resume {study_id}"
    )
    return StudyReply(study_id=study_id, status="held", error=problem, site=site)
