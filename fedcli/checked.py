"""A study that is ready to send, with the record of how it was written."""

import datetime
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from specs import resolve
from specs.language.model import ConceptSet, Study


@dataclass(frozen=True)
class SetFromGraph:
    """A concept set that the knowledge graph supplied. A spec holds only its ids, so its source is kept beside it."""

    concepts: ConceptSet
    source: str  # follows the words "'name' is"

    def is_part_of(self, other: ConceptSet) -> bool:
        return {item.id for item in self.concepts.include} <= {item.id for item in other.include}


@dataclass(frozen=True)
class Checked:
    study: Study  # resolved, as it travels to the sites
    unresolved: Study  # with saved names and graph sets written out, but its relative dates intact
    written: str  # the text of its file, or else JSON
    from_graph: tuple[SetFromGraph, ...]  # those that it may use

    @classmethod
    def of(cls, study: Study, as_of: datetime.date, from_graph: Sequence[SetFromGraph] = (), text: str = "") -> Self:
        written = text or json.dumps(study.as_data(), ensure_ascii=False)
        return cls(resolve(study, as_of), study, written, tuple(from_graph))

    def with_provenance(self, choices: Sequence[str] = ()) -> list[str]:
        """The choices, and then a sentence on the source of each set that the study has from the graph."""
        named = {one.concepts.name: one for one in self.from_graph}
        used = [one for own in self.study.concepts.values() if (one := named.get(own.name)) and one.is_part_of(own)]
        return list(dict.fromkeys([*choices, *(f"'{one.concepts.name}' is {one.source}." for one in used)]))
