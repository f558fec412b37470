"""The tools that a site offers: their arguments, and how a result is packed."""

import base64
import json
from typing import Annotated, Any, ClassVar

from mcp.types import BlobResourceContents, CallToolResult, ContentBlock, EmbeddedResource, TextContent
from pydantic import BaseModel, ConfigDict, Field

from specs.language.model import ConceptSet
from specs.language.model.base import ConceptId
from specs.language.model.events import TableName
from specs.protocol.messages import Concept, Message, Precision, Problem

ARROW_STREAM = "application/vnd.apache.arrow.stream"
MOST_CODES = 200  # in each list from the catalogue
LONGEST_WAIT = 10  # seconds for which a site holds a call open, well within what proxies allow

StudyId = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.:+-]{0,127}$")]
ScheduleName = Annotated[str, Field(min_length=1, max_length=64)]


class Call(BaseModel):
    """A subclass's docstring is the description of its tool."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)
    tool: ClassVar[str]


class DescribeSite(Call):
    """The site's features, disclosure policy and data release."""

    tool = "describe_site"


class SearchConcepts(Call):
    """Find concepts by name, synonym or brand in the site's vocabulary, best first. It reads no patient data."""

    tool = "search_concepts"
    text: str = Field(max_length=500)
    domains: list[Annotated[str, Field(max_length=50)]] = Field(default=[], max_length=50)
    limit: int = Field(default=10, ge=1, le=1000)


class ExpandConcepts(Call):
    """What a concept set holds in the site's vocabulary, with names and hierarchy. It reads no patient data."""

    tool = "expand_concepts"
    concepts: ConceptSet
    ids: list[ConceptId] = Field(default=[], max_length=5000, description="Other concepts to describe.")
    limit: int = Field(default=0, ge=0, le=1000, description="How many of the set's concepts to describe as well.")


class ReadCatalogue(Call):
    """Rounded persons for each code of a concept set, from the site's catalogue. It runs no study, and is free.

    Rare codes are left out, so one that is not listed may yet be in use.
    """

    tool = "read_catalogue"
    concepts: ConceptSet
    tables: list[TableName] = Field(min_length=1, max_length=20)
    beside: list[ConceptId] = Field(default=[], max_length=5000, description="Concepts outside the set, to count too.")


class CheckStudy(Call):
    """Whether the site would answer a resolved spec (`ok`), hold it for its steward, or decline it. No study is run."""

    tool = "check_study"
    spec: dict[str, Any]
    precision: Precision | None = Field(default=None, description="As in submit_study.")
    schedule: ScheduleName | None = Field(default=None, description="As in submit_study.")


class SubmitStudy(Call):
    """Run a resolved study spec. While the status is `running` or `held`, ask get_study.

    Sending it again runs nothing twice, unless it had failed.
    """

    tool = "submit_study"
    spec: dict[str, Any]
    request_id: StudyId = Field(description="Chosen by the requester. It becomes the study's id.")
    precision: Precision | None = Field(
        default=None,
        description="`noisy` asks for draws with noise at once, `coarse` for cheaper ones, and `precise` for rounded "
        "cells once the steward approves. Without it the caller is taken not to read noise, and the study waits.",
    )
    schedule: ScheduleName | None = Field(
        default=None, description="The schedule that this is a run of. One approval can cover its later runs."
    )


class GetStudy(Call):
    """Wait for one of your studies. With the status `ok`, its cells are attached as an Arrow IPC stream."""

    tool = "get_study"
    study_id: StudyId
    wait: float = Field(default=LONGEST_WAIT, ge=0, le=LONGEST_WAIT, description="Seconds.")


class CancelStudy(Call):
    """Stop one of your studies, or withdraw one that is held. One that has ended stays as it is."""

    tool = "cancel_study"
    study_id: StudyId


class Found(Message):
    concepts: list[Concept]


class Failure(Message):
    """A call that was not carried out."""

    error: Problem


def pack(message: Message, arrow: bytes | None = None) -> CallToolResult:
    data = message.model_dump(mode="json")
    content: list[ContentBlock] = [TextContent(text=json.dumps(data))]
    if arrow is not None:
        blob = BlobResourceContents(uri="fed://cells", mime_type=ARROW_STREAM, blob=base64.b64encode(arrow).decode())
        content.append(EmbeddedResource(resource=blob))
    return CallToolResult(content=content, structured_content=data, is_error=isinstance(message, Failure))


def attached_arrow(result: CallToolResult) -> bytes:
    """Raises ValueError unless the result holds exactly one stream."""
    resources = [block.resource for block in result.content if isinstance(block, EmbeddedResource)]
    blobs = [r.blob for r in resources if isinstance(r, BlobResourceContents) and r.mime_type == ARROW_STREAM]
    if len(blobs) != 1:
        raise ValueError("it does not hold one stream of cells")
    return base64.b64decode(blobs[0], validate=True)
