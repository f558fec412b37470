"""The steward's decisions on studies that wait. Each is in the audit log before it has any effect."""

import datetime
import json
from pathlib import Path

from site_agent.config import load_config
from site_agent.steward.audit import AuditLog
from site_agent.steward.covers import Run, approve_if_covered, changed_rules, utc_day
from site_agent.steward.ledger import Cover, Job, Ledger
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

    def approve_schedule(
        self, number: int, steward: str, until: datetime.date, reason: str | None = None
    ) -> tuple[Cover, list[Job]]:
        """Approves a run and its schedule's later ones. Also returns those of them that were waiting."""
        config = load_config(self.folder)
        with self.ledger.transaction():
            job = self.find(number)
            cover = self._cover(job, steward, until, json.dumps(config.rules_of(job.requester)))
            self.ledger.keep_cover(cover)
            self.ledger.move(job, "queued", approved=1, agent=None, reply=None)
            facts = {"stage": job.state, "reason": reason, "schedule": job.schedule, "until": until, "cover": number}
            self._audit.write("approved", **_facts(job, steward), **facts)
            later = [
                one
                for one in self.ledger.jobs("held_before_run")
                if (one.requester, one.schedule) == (job.requester, job.schedule) and one.number > number
            ]
            return cover, [
                one for one in later if approve_if_covered(self.ledger, one, Run.of(one, self.ledger), config)
            ]

    def _cover(self, job: Job, steward: str, until: datetime.date, rules: str) -> Cover:
        if not job.schedule:
            raise InvalidInput(f"Study {job.number} is no run of a schedule.", "Approve it without --until.")
        if job.state != "held_before_run":
            mend = "Approve it without --until. Under this requester's `review`, each result is released by hand."
            raise InvalidInput(f"--until lets studies run, and {job.number} is a result.", mend)
        if until < utc_day():
            raise InvalidInput(f"{until} has passed.", "Give the last day, in UTC, on which runs are approved.")
        spec, day = self.ledger.contents(job).spec or "", utc_day(job.changed)
        return Cover(
            job.number, job.requester, job.schedule, steward, job.precision, rules, spec, job.digest, day, day, until
        )

    def covers(self) -> list[Cover]:
        """The approvals of schedules that have not ended."""
        return [cover for cover in self.ledger.covers() if cover.until >= utc_day()]

    def revoke(self, number: int, steward: str, reason: str | None = None) -> Cover:
        with self.ledger.transaction():
            if not (cover := next((one for one in self.covers() if one.number == number), None)):
                raise InvalidInput(
                    f"No schedule is approved under the number {number}: its approval may have ended or been replaced.",
                    f"See those that are with: site-agent review {self.folder}",
                )
            self.ledger.drop_cover(cover)
            facts = {"requester": cover.requester, "by": steward, "schedule": cover.schedule, "cover": number}
            self._audit.write("approval_revoked", **facts, reason=reason, agent_version=VERSION)
        self.ledger.flush()
        return cover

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
        if changed := changed_rules(then, load_config(self.folder), job.requester):
            raise InvalidInput(
                f"Result {job.number} was made before {changed} changed in site.toml.",
                "Refuse it, and give as the reason that the requester should ask again.",
            )


def _facts(job: Job, steward: str) -> dict[str, object]:
    return {"requester": job.requester, "study_id": job.id, "by": steward, "agent_version": VERSION}
