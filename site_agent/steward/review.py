"""The steward's decisions on studies that wait. Each is in the audit log before it has any effect."""

import json
from pathlib import Path

from site_agent.config import load_config
from site_agent.steward.audit import AuditLog
from site_agent.steward.ledger import Job, Ledger
from site_agent.version import VERSION
from specs.errors import InvalidInput
from specs.protocol.messages import Problem, StudyReply

LONGEST_REASON = 1000
_TO_LEAVE = 2


class Review:
    def __init__(self, folder: Path) -> None:
        load_config(folder)
        self.folder, self.ledger, self._audit = folder, Ledger(folder), AuditLog(folder)

    def waiting(self) -> list[Job]:
        return self.ledger.jobs("held_before_run", "held_before_release")

    def find(self, number: int) -> Job:
        if found := [job for job in self.waiting() if job.number == number]:
            return found[0]
        raise InvalidInput(
            f"No study waits under the number {number}: it may have been decided or withdrawn.",
            f"See what waits with: site-agent review {self.folder}",
        )

    def approve(self, number: int, steward: str, reason: str | None = None) -> Job:
        with self.ledger.transaction():
            job = self.find(number)
            if job.state == "held_before_run":
                self.ledger.move(job, "queued", approved=1, agent=None, reply=None)
            elif job.approved != _TO_LEAVE:
                self._check_rules(job)
                self.ledger.update(job, approved=_TO_LEAVE)
            self._audit.write("approved", **_facts(job, steward), stage=job.state, reason=reason)
        if job.state == "held_before_release":
            self._release(number, steward)
        return job

    def _release(self, number: int, steward: str) -> None:
        """Releases a result exactly as it was kept. Its approval is already on disk, so it cannot be refused later."""
        with self.ledger.transaction():
            kept = self.ledger.contents(job := self.find(number))
            assert kept.spec and kept.reply and kept.arrow and kept.rules
            self.ledger.end(job, "ok", kept.reply, kept.arrow)
            spec, policy, reply = map(json.loads, (kept.spec, kept.rules, kept.reply))
            self._audit.write_release(kept.arrow, **_facts(job, steward), spec=spec, policy=policy, reply=reply)

    def refuse(self, number: int, steward: str, reason: str) -> Job:
        if not 0 < len(reason := reason.strip()) <= LONGEST_REASON:
            raise InvalidInput(
                f"A refusal needs a reason of up to {LONGEST_REASON:,} characters.",
                'Give --reason "TEXT". The requester reads it, so put no result in it.',
            )
        problem = Problem(code="steward_refused", message=f"The site's steward refused it: {reason}")
        with self.ledger.transaction():
            if (job := self.find(number)).approved == _TO_LEAVE:
                raise InvalidInput(
                    f"Result {number} was approved, and its release was interrupted.", "Approve it again to finish."
                )
            reply = StudyReply(study_id=job.id, status="refused", error=problem)
            self.ledger.end(job, "refused", reply.model_dump_json())
            self._audit.write("refused", **_facts(job, steward), stage=job.state, reason=reason)
        return job

    def _check_rules(self, job: Job) -> None:
        then = json.loads(self.ledger.contents(job).rules or "{}")
        now = load_config(self.folder).rules_of(job.requester)
        if changed := [key for key in now if key not in ("daily_quota", "review") and now[key] != then.get(key)]:
            raise InvalidInput(
                f"Result {job.number} was made before {' and '.join(changed)} changed in site.toml.",
                "Refuse it, and give as the reason that the requester should ask again.",
            )


def _facts(job: Job, steward: str) -> dict[str, object]:
    return {"requester": job.requester, "study_id": job.id, "by": steward, "agent_version": VERSION}
