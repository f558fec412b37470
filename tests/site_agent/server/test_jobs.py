from contextlib import asynccontextmanager

import anyio
import pytest

from site_agent.server.jobs import JobLimits, Jobs, Rejected
from specs.messages import StudyReply

pytestmark = pytest.mark.anyio


@asynccontextmanager
async def jobs_with(**limits):
    ran = []

    async def answer(spec, requester, study_id):
        ran.append((requester, study_id))
        if spec.get("endless"):
            await anyio.sleep_forever()
        return StudyReply(study_id=study_id, status="ok"), b"12345"

    async with anyio.create_task_group() as tasks:
        yield Jobs(answer, tasks, JobLimits(**limits)), ran
        tasks.cancel_scope.cancel()


def rejection(call, *arguments):
    with pytest.raises(Rejected) as caught:
        call(*arguments)
    return caught.value.problem.code


async def test_a_request_sent_again_runs_once_for_each_requester():
    async with jobs_with() as (jobs, ran):
        for requester, spec in [("ann", {"a": 1, "b": 2}), ("ann", {"b": 2, "a": 1}), ("bo", {"a": 3})]:
            await jobs.submit(requester, "r1", spec).ended.wait()
        assert ran == [("ann", "r1"), ("bo", "r1")]
        assert rejection(jobs.submit, "ann", "r1", {"a": 3}) == "request_id_reused"


async def test_a_full_queue_refuses_only_its_requester_until_a_study_ends():
    async with jobs_with(open_per_requester=1) as (jobs, _):
        waiting = jobs.submit("ann", "r1", {"endless": True})
        assert rejection(jobs.submit, "ann", "r2", {}) == "busy"
        assert (await jobs.submit("bo", "r2", {}).wait(30))[0].status == "ok"
        await waiting.cancel()
        assert (await jobs.submit("ann", "r2", {}).wait(30))[0].status == "ok"


@pytest.mark.parametrize("limit", [{"kept": 2}, {"kept_bytes": 10}])
async def test_the_oldest_result_makes_room(limit):
    async with jobs_with(**limit) as (jobs, _):
        for request_id in ("r1", "r2", "r3"):
            await jobs.submit("ann", request_id, {}).ended.wait()
        assert rejection(jobs.find, "ann", "r1") == "unknown_study"
        assert jobs.find("ann", "r2").outcome[1] == b"12345"


async def test_results_expire_and_running_studies_do_not():
    async with jobs_with(kept_seconds=0) as (jobs, _):
        running = jobs.submit("ann", "r1", {"endless": True})
        await jobs.submit("ann", "r2", {}).ended.wait()
        assert rejection(jobs.find, "ann", "r2") == "unknown_study"
        assert jobs.find("ann", "r1") is running


async def test_an_oversized_spec_is_refused_unrun():
    async with jobs_with() as (jobs, ran):
        assert rejection(jobs.submit, "ann", "r1", {"title": "x" * 5 * 2**20}) == "too_large"
        assert not ran
