"""Whether a study joins the queue: its size, the requester's quota, and the room that there is."""

import json

from site_agent.config import SiteConfig
from site_agent.steward.audit import AuditLog
from site_agent.steward.covers import Run, approve_if_covered, digest_of, utc_day
from site_agent.steward.ledger import Job, Ledger
from site_agent.version import VERSION
from specs.errors import Rejected
from specs.protocol.messages import Problem, StudyReply
from specs.protocol.tools import SubmitStudy
from specs.support.limits import MAX_BYTES


def admit(ledger: Ledger, config: SiteConfig, agent: str, requester: str, call: SubmitStudy) -> None:
    """A study that is already known is left as it is, unless it had failed."""
    audit, study_id, spec = AuditLog(ledger.path.parent), call.request_id, call.spec
    text, digest = json.dumps(spec, separators=(",", ":")), digest_of(spec)
    facts = {"requester": requester, "study_id": study_id, "agent_version": VERSION}
    with ledger.transaction():
        known = ledger.find(requester, study_id)
        # An approval is for one spec at one precision. One that was given with none is for the finest, so for any.
        is_same = known and known.digest == digest and known.precision in (None, call.precision or "precise")
        failure = known and _failure(ledger, known)
        if is_same and not failure:
            return
        reused = Rejected("request_id_reused", "This request id belongs to another spec.", "Use a new one.")
        if rejected := reused if known and not is_same else obstacle(ledger, config, requester, len(text)):
            reply = {"status": "refused", "error": Problem.of(rejected).model_dump()}
            audit.write("refused", **facts, spec_sha256=digest, policy=config.rules_of(requester), reply=reply)
            raise rejected
        # An approval outlasts a fault, but not a withdrawal. A schedule's is looked up afresh, as it may have ended.
        approved = bool(known and known.approved and failure != "cancelled" and not known.schedule)
        asked = {"precision": call.precision, "schedule": call.schedule}
        ledger.accept(requester, study_id, digest, spec=text, agent=agent, approved=approved, **asked)
        audit.write("accepted", **facts, spec=spec, **asked, policy=config.rules_of(requester))
        if call.schedule and not approved and (job := ledger.find(requester, study_id)):
            approve_if_covered(ledger, job, Run(spec, call.precision, utc_day()), config)


def _failure(ledger: Ledger, job: Job) -> str | None:
    """Its code, if the study has failed."""
    reply = StudyReply.model_validate_json(ledger.contents(job).reply or "") if job.state == "done" else None
    return reply.error.code if reply and reply.error and reply.status == "failed" else None


def obstacle(ledger: Ledger, config: SiteConfig, requester: str, size: int) -> Rejected | None:
    limits, quota = config.limits, config.access_of(requester).daily_quota
    if size > (most := min(MAX_BYTES, limits.request_kb * 1024)):
        return Rejected("too_large", f"The spec is larger than {most // 1024:,} kB.", "Split the study.")
    if ledger.accepted_today(requester) >= quota:
        message = f"You have used your quota here: {quota:,} a day."
        return Rejected("quota", message, "After midnight UTC use `fed resume`, or ask the site's steward for more.")
    unfinished = ledger.jobs("queued", "running", "held_before_run", "held_before_release")
    if sum(job.requester == requester for job in unfinished) >= limits.queue_per_requester:
        return Rejected("busy", "Too many of your studies wait here.", "When some have ended, use `fed resume`.")
    if len(unfinished) >= limits.queue:
        return Rejected("busy", "The site's queue is full.", "Ask again later with `fed resume`.")
    return None
