"""The site's MCP tools. Every reply is made here, and none holds the text of an exception."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import anyio
from mcp.server import Server, ServerRequestContext
from mcp.types import CallToolRequestParams, CallToolResult, ListToolsResult

from site_agent.database import LedgerUnavailable
from site_agent.jobs.presence import announced
from site_agent.jobs.queue import Jobs
from site_agent.jobs.workers import Workers
from site_agent.server.auth import requester_in
from site_agent.server.calls import listed, parsed
from site_agent.steward.audit import AuditLog
from site_agent.steward.notices import PROBLEMS, UNRECORDED
from site_agent.steward.notifier import notifying
from site_agent.version import VERSION
from specs.errors import FedError, Rejected
from specs.protocol.messages import Problem
from specs.protocol.tools import (
    Call,
    CancelStudy,
    CheckStudy,
    DescribeSite,
    ExpandConcepts,
    Failure,
    Found,
    GetStudy,
    ReadCatalogue,
    SearchConcepts,
    SubmitStudy,
    pack,
)

SUBMIT_WAIT = 2  # seconds, so that a quick count takes one round trip

CALLS = (DescribeSite, SearchConcepts, ExpandConcepts, ReadCatalogue, CheckStudy, SubmitStudy, GetStudy, CancelStudy)
_INTERNAL = Problem(
    code="internal", message="The site could not carry out the call.", suggestion="If it recurs, tell the site's staff."
)

log = logging.getLogger(__name__)


def build_server(workers: Workers) -> Server[Jobs]:
    @asynccontextmanager
    async def lifespan(_: Server[Jobs]) -> AsyncIterator[Jobs]:
        with announced(workers.folder), notifying(workers.folder):
            async with anyio.create_task_group() as tasks:
                jobs = Jobs(workers, tasks)
                tasks.start_soon(jobs.tend)
                yield jobs
                tasks.cancel_scope.cancel()

    async def call_tool(context: ServerRequestContext[Jobs], params: CallToolRequestParams) -> CallToolResult:
        try:
            call = parsed(params, CALLS)
            return await _perform(call, requester_in(context.request), workers, context.lifespan_context)
        except Rejected as rejected:
            return pack(Failure(error=Problem.of(rejected)))
        except FedError as error:  # the settings or the records cannot be used, so nothing is served
            log.error("A call was turned away: %s %s", error.message, error.suggestion)
            return pack(Failure(error=PROBLEMS[UNRECORDED if isinstance(error, LedgerUnavailable) else "not_ready"]))
        except Exception:
            log.exception("A call failed")
            return pack(Failure(error=_INTERNAL))

    return Server(
        "site-agent",
        version=VERSION,
        instructions="One hospital's OMOP data. It runs typed study specs, and returns protected aggregates only.",
        lifespan=lifespan,
        on_list_tools=_list_tools,
        on_call_tool=call_tool,
        get_tool_input_schema=lambda _: None,  # no argument travels in a header, so no call needs the listing
    )


async def _list_tools(*_: Any) -> ListToolsResult:
    return ListToolsResult(tools=[listed(call, adds=call is SubmitStudy, ends=call is CancelStudy) for call in CALLS])


async def _perform(call: Call, requester: str, workers: Workers, jobs: Jobs) -> CallToolResult:
    match call:
        case SearchConcepts():
            return pack(Found(concepts=await workers.search(call.text, call.domains, call.limit)))
        case ExpandConcepts():
            return pack(await workers.expand(call.concepts, call.ids, call.limit))
        case ReadCatalogue():
            codes = await workers.read_catalogue(requester, call)
            asked = call.model_dump(mode="json", exclude_defaults=True)
            _audit(workers, "catalogue", requester=requester, arguments=asked, reply=codes.model_dump(mode="json"))
            return pack(codes)
        case CheckStudy():
            return pack(await jobs.check(requester, call))
        case SubmitStudy():
            jobs.submit(requester, call)
            return pack(*await jobs.wait(requester, call.request_id, SUBMIT_WAIT))
        case GetStudy():
            return pack(*await jobs.wait(requester, call.study_id, call.wait))
        case CancelStudy():
            await jobs.cancel(requester, call.study_id)
            return pack(*await jobs.wait(requester, call.study_id, 0))
    description = await workers.describe(requester)
    _audit(workers, "described", requester=requester, site=description.model_dump(mode="json"))
    return pack(description)


def _audit(workers: Workers, event: str, **facts: object) -> None:
    """For a reply that is no study's, and yet holds rounded counts."""
    try:
        AuditLog(workers.folder).write(event, **facts)
    except OSError as error:
        raise LedgerUnavailable(f"The audit log cannot be written: {error}.", "Check the free space.") from None
