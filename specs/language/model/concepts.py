"""Concept sets: which codes mean a disease, a drug or a test."""

import re
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from specs.language.model.base import ConceptId, Name, Node, Several, Text

SIMILAR = "similar"


class ConceptItem(Node):
    """An OMOP concept, with its descendants unless told otherwise. `mapped` adds the codes that map to them."""

    id: ConceptId
    name: Text | None = None
    descendants: bool = True
    mapped: bool = False
    domain: Name | None = Field(
        None, description="Its domain when it was chosen. It is then sought in other tables only where it has moved."
    )


def _item(value: Any) -> Any:
    return value if isinstance(value, dict | ConceptItem) else {"id": value}


def _code(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z][\w -]{0,39}: ?[\w./-]{1,50}\*?", text.strip(), re.ASCII):
        raise ValueError(f"'{text}' is no source code: write VOCABULARY:CODE, such as ICD10CM:E11*")
    return text.strip().replace(": ", ":")


Item = Annotated[ConceptItem, BeforeValidator(_item, json_schema_input_type=ConceptItem | int)]


class FromGraph(Node):
    """A node of the knowledge graph, or those that a relation joins to it. The hub writes them out as concepts."""

    node: Name = Field(description="Its name or id.")
    relation: Name | None = Field(None, description=f"Such as binds, causes or treats; or {SIMILAR}.")
    kind: Name | None = Field(None, description="Of the nodes wanted, such as Compound.")
    limit: Annotated[int, Field(strict=True, ge=1, le=100)] | None = Field(
        None, description="How many of the most similar nodes; 10 by default."
    )
    shared: Name | None = Field(None, description="The kind of neighbour that similarity rests on; all by default.")

    @model_validator(mode="after")
    def _options_fit(self) -> Self:
        if (self.limit or self.shared) and self.relation != SIMILAR:
            raise ValueError(f"`limit` and `shared` go only with `relation: {SIMILAR}`")
        return self


class ConceptSet(Node):
    """Concepts and source codes, also from the library or the graph. Each site expands it in its own hierarchy."""

    name: Text | None = None
    library: Name | None = None
    graph: FromGraph | None = None
    include: Several[Item] = ()
    exclude: Several[Item] = ()
    codes: Several[Annotated[str, AfterValidator(_code)]] = ()

    @model_validator(mode="after")
    def _has_members(self) -> Self:
        if not (self.include or self.codes or self.library or self.graph):
            raise ValueError("needs `include`, `codes`, `library` or `graph`")
        return self
