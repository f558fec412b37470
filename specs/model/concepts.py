"""Concept sets: which codes mean a disease, a drug or a test."""

import re
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from specs.model.base import ConceptId, Name, Node, Several, Text


class ConceptItem(Node):
    """An OMOP concept, with its descendants unless told otherwise. `mapped` adds the codes that map to them."""

    id: ConceptId
    name: Text | None = None
    descendants: bool = True
    mapped: bool = False


def _item(value: Any) -> Any:
    return value if isinstance(value, dict | ConceptItem) else {"id": value}


def _code(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z][\w -]{0,39}: ?[\w./-]{1,50}\*?", text.strip(), re.ASCII):
        raise ValueError(f"'{text}' is no source code: write VOCABULARY:CODE, such as ICD10CM:E11*")
    return text.strip().replace(": ", ":")


Item = Annotated[ConceptItem, BeforeValidator(_item, json_schema_input_type=ConceptItem | int)]


class ConceptSet(Node):
    """Concepts and source codes, or a definition from the library. Each site expands it in its own hierarchy."""

    name: Text | None = None
    library: Name | None = None
    include: Several[Item] = ()
    exclude: Several[Item] = ()
    codes: Several[Annotated[str, AfterValidator(_code)]] = ()

    @model_validator(mode="after")
    def _has_members(self) -> Self:
        if not (self.include or self.codes or self.library):
            raise ValueError("needs `include`, `codes` or `library`")
        return self
