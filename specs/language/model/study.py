"""The study: the one thing that travels to a site."""

from typing import Annotated, Literal

from pydantic import Field

from specs.language.model.analyses import Analysis
from specs.language.model.base import Name, Node, Period, Several, Text
from specs.language.model.concepts import ConceptSet
from specs.language.model.criteria import Variable
from specs.language.model.events import EventSet
from specs.language.model.strata import Stratum


class Study(Node):
    """A question about one cohort. Names refer only to earlier names."""

    version: Literal[1]
    title: Text | None = None
    period: Period | None = None
    concepts: dict[Name, ConceptSet] = Field(default_factory=dict)
    events: dict[Name, EventSet] = Field(default_factory=dict)
    variables: dict[Name, Variable] = Field(default_factory=dict)
    cohort: EventSet
    by: Annotated[Several[Stratum], Field(max_length=5)] = ()
    analyses: Annotated[Several[Analysis], Field(min_length=1, max_length=30)]
