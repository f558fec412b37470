"""What the hub asks one site. Nothing in a reply is trusted until it has been checked."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

import anyio
from mcp.types import CallToolResult
from pydantic import ValidationError

from fedcli.answers import SiteAnswer
from fedcli.network import present
from fedcli.network.connection import Connection
from fedcli.network.failures import SiteFailure, shown, unusable
from fedcli.network.versions import explained, reason_to_decline, shortcomings, without_marks
from fedcli.outdated import unless_outdated
from fedcli.pool.fitting import cells_in
from specs.language.model import Study, fixed, walk
from specs.language.omop import FIRST_LOCAL_CONCEPT
from specs.language.resolution import at_data_end
from specs.language.structure import enters_within
from specs.protocol import tools
from specs.protocol.cells import ATTRITION, DIAGNOSTICS
from specs.protocol.messages import (
    CATALOGUE,
    DECLINES,
    NO_CATALOGUE,
    CodesInUse,
    Concept,
    Cost,
    Family,
    Message,
    Precision,
    SiteDescription,
    StudyReply,
)

CANCEL_SECONDS = 2
_POLL_SECONDS = 0.2  # the least between polls, should a site not hold them open
_MOST_WARNINGS = 200
_TEMPORARY = ("internal", "unknown_study", "busy", "not_ready", "audit_unavailable")  # a resume asks again
_NO_REASON = "It gave no reason. Ask the site's staff."

M = TypeVar("M", bound=Message)


async def describe(site: Connection) -> SiteAnswer:
    return SiteAnswer(site.name, "ok", description=_read(SiteDescription, await site.call(tools.DescribeSite())))


async def search(site: Connection, call: tools.SearchConcepts) -> list[Concept]:
    concepts = _read(tools.Found, await site.call(call)).concepts[: call.limit]
    if not all(0 <= concept.score <= 1 for concept in concepts):
        raise unusable("a concept's score is not between 0 and 1")
    return [_as_shown(concept) for concept in concepts]


async def expand(site: Connection, call: tools.ExpandConcepts) -> Family:
    family = _read(Family, await site.call(call))
    most = call.limit + len(call.ids) + len(call.concepts.include)
    return family.model_copy(update={"concepts": [_as_shown(concept) for concept in family.concepts[:most]]})


async def catalogue(site: Connection, call: tools.ReadCatalogue) -> tuple[SiteAnswer, CodesInUse | None]:
    described = await describe(site)
    assert described.description
    if CATALOGUE not in described.description.features:
        why = f"It runs version {described.description.version}, which has no catalogue. Ask its staff to upgrade."
        return replace(described, status="cannot_answer", message=shown(why)), None
    result = await site.call(call)
    if result.is_error and (problem := _parsed(tools.Failure, result).error).code == NO_CATALOGUE:
        return replace(described, status="cannot_answer", message=explained(problem)), None
    codes = _read(CodesInUse, result)
    lists = codes.concepts.persons, codes.sources.persons, codes.missed.persons
    ranges = [codes.persons, *(one for listed in lists for one in listed.values())]
    if max(map(len, lists)) > tools.MOST_CODES or any(low > high for low, high in ranges):
        raise unusable("its counts of codes are too many, or not ranges")
    if not all(0 < one < FIRST_LOCAL_CONCEPT for listed in lists for one in listed):
        raise unusable("it lists an id that is no shared concept's")
    return replace(described, warnings=_warnings(codes)), codes


def _as_shown(message: M) -> M:
    return message.model_copy(update={key: shown(text) for key, text in message if isinstance(text, str)})


async def check(site: Connection, study: Study, precision: Precision = "noisy") -> SiteAnswer:
    """Asks whether a site would answer a study, without running it. The status `ok` means that it would."""
    described = await describe(site)
    assert described.description
    if DECLINES not in described.description.features:
        if (known := unless_outdated(study, described)).status != "ok":
            return known
        why = f"It runs version {described.description.version}, which cannot check a study without running it."
        return replace(described, status="failed", message=shown(why))
    reply = _read(StudyReply, await site.call(tools.CheckStudy(spec=study.as_sent(), precision=precision)))
    if reply.status == "running":
        raise unusable("it runs a study that it was only asked to check")
    message = explained(reply.error, reply.site, study) if reply.error else None
    if reply.status == "held" and reply.error:  # less its first sentence, that it waits, and the advice to resume
        message = shown(reply.error.message.partition(". ")[2]) or None
    return SiteAnswer(site.name, reply.status, message, _warnings(reply), reply.site, cost=_cost(reply))


async def submit(
    site: Connection, study: Study, call: tools.SubmitStudy, tell: Callable[[str], None], withdraws: bool = True
) -> SiteAnswer:
    tell("connecting")
    await site.ready()
    tell("running")
    with anyio.move_on_after(site.timeouts.study) as limit:
        try:
            result = await site.call(call)
            # Version 0.1.0 turns the new arguments away before it takes up the request id.
            if result.is_error and _parsed(tools.Failure, result).error.code == "invalid_arguments":
                return await _in_old_words(site, study, call.request_id)
            return await _follow(site, study, call.request_id, result)
        except anyio.get_cancelled_exc_class():
            if withdraws or limit.cancel_called:
                with anyio.move_on_after(CANCEL_SECONDS, shield=True), suppress(SiteFailure):
                    await site.call(tools.CancelStudy(study_id=call.request_id))
            raise
    raise SiteFailure(
        "failed", f"The study was cancelled after {site.timeouts.study:g} s. Ask a narrower question, or try later."
    )


async def _in_old_words(site: Connection, study: Study, request_id: str) -> SiteAnswer:
    """Asks a site of version 0.1.0. What cannot be reworded goes as it is, and the site's refusal names it."""

    async def ask(study: Study, sent: Study, request_id: str) -> SiteAnswer:
        call = tools.SubmitStudy(spec=without_marks(sent).as_sent(), request_id=request_id)
        return await _follow(site, study, request_id, await site.call(call))

    if not (study.as_of or any(map(enters_within, walk(study)))):
        return await ask(study, study, request_id)
    described = (await describe(site)).description
    assert described
    if not (months := present.months_covered(described)):
        return await ask(study, study, request_id)
    if (counted := await ask(months, months, f"{request_id}.end")).status != "ok":
        return counted
    last = present.last_day(months, counted.cells)
    day = min(last, fixed(study.as_of)) if last and study.as_of else None
    dated = at_data_end(study, day) if day else study
    if not (last and described.years and present.is_covered(dated, described.years[0], last)):
        return await ask(study, study, request_id)
    answer = await ask(study, present.without_within(dated, described), request_id)
    return replace(answer, description=answer.description and answer.description.model_copy(update={"data_end": day}))


async def _follow(site: Connection, study: Study, request_id: str, result: CallToolResult) -> SiteAnswer:
    next_poll = anyio.current_time()
    while (reply := _read(StudyReply, result)).status == "running":
        await anyio.sleep_until(next_poll)
        next_poll = anyio.current_time() + _POLL_SECONDS
        result = await site.call(tools.GetStudy(study_id=request_id))
    if reply.study_id != request_id:
        raise unusable("it answers another study")
    return _answer(site.name, study, reply, result)


def _warnings(reply: StudyReply | CodesInUse) -> list[str]:
    warnings = [shown(warning) for warning in reply.warnings[:_MOST_WARNINGS]]
    if len(reply.warnings) > _MOST_WARNINGS:
        warnings.append(f"It gave {len(reply.warnings) - _MOST_WARNINGS:,} more warnings.")
    return warnings


def _cost(reply: StudyReply) -> Cost | None:
    cost = reply.cost
    return cost and cost.model_copy(update={"sparse": [shown(sentence) for sentence in cost.sparse[:_MOST_WARNINGS]]})


def _answer(name: str, study: Study, reply: StudyReply, result: CallToolResult) -> SiteAnswer:
    assert reply.status != "running"
    warnings = _warnings(reply)
    if reply.status != "ok":
        message = explained(reply.error, reply.site, study) if reply.error else _NO_REASON
        return SiteAnswer(name, reply.status, message, warnings, reply.site)
    if reply.site is None:
        raise unusable("it does not say how its counts are protected")
    if why := reason_to_decline(study, reply.site, warnings):
        return SiteAnswer(name, "cannot_answer", why, [], reply.site)
    try:
        arrow = tools.attached_arrow(result)
        cells = cells_in(arrow, study, reply.site)
    except ValueError as error:
        raise unusable(error) from None
    asked = {ATTRITION, DIAGNOSTICS, *(analysis.label for analysis in study.analyses)}
    if any(cell.analysis not in asked for cell in cells):
        raise unusable("it holds an analysis that was not asked for")
    names = {concept: shown(label) for concept, label in reply.concept_names.items()}
    return SiteAnswer(
        name, "ok", None, warnings + shortcomings(reply.site), reply.site, arrow, cells, names, _cost(reply)
    )


def _read(shape: type[M], result: CallToolResult) -> M:
    if result.is_error:
        problem = _parsed(tools.Failure, result).error
        raise SiteFailure("failed" if problem.code in _TEMPORARY else "refused", explained(problem))
    return _parsed(shape, result)


def _parsed(shape: type[M], result: CallToolResult) -> M:
    try:
        return shape.model_validate(result.structured_content)
    except ValidationError as error:
        if (fault := error.errors()[0])["loc"] == ("status",) and fault["type"] == "literal_error":
            raise unusable(f"this version does not know the status {str(fault['input'])[:40]!r}") from None
        raise unusable("it is not in the form that a site agent sends") from None
