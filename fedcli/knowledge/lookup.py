"""Finds a graph's kinds and nodes from names as people write them."""

import math
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cached_property

from fedcli.knowledge.backend import Backend, GraphNode
from specs.errors import InvalidInput
from specs.support.spelling import squeezed

MOST_SCANNED = 5_000_000  # nodes of a kind whose names are searched unasked; SPOKE has 39 million proteins
_TYPED = str.maketrans("’‘–‑", "''--")  # as word processors set them
_LONGEST_NAME = 1000
_CANDIDATES, _SUGGESTIONS = 300, 5


class NodeLookup:
    """Finds nodes by name. A `kind` may be written in any case, with or without spaces."""

    def __init__(self, backend: Backend) -> None:
        self.backend = backend

    @cached_property
    def kinds(self) -> dict[str, int]:
        return dict(sorted(self.backend.kinds().items()))

    def kind(self, written: str | None) -> str | None:
        """A kind of node as the graph spells it."""
        if written is None or written in self.kinds:
            return written
        for kind in self.kinds:
            if squeezed(written) in (squeezed(kind), f"{squeezed(kind)}s"):
                return kind
        raise InvalidInput(f"The graph has no kind of node '{written[:80]}'.", f"It has {', '.join(self.kinds)}.")

    def every(self, kind: str) -> list[GraphNode]:
        """All the nodes of a kind, which must be spelt as the graph spells it."""
        return self.backend.containing([""], 1, [kind], self.kinds[kind]) if kind in self.kinds else []

    def search(self, text: str, kind: str | None = None, limit: int = 20) -> list[GraphNode]:
        """Nodes with this name or id, then those whose name holds every word, the shortest first."""
        text, kind = _name(text), self.kind(kind)
        words = list(dict.fromkeys(text.lower().split()))
        found = sorted(self._containing(words, len(words), kind, limit), key=lambda n: (len(n.name), n.name, n))
        return list(dict.fromkeys([*sorted(self._called(text, kind)), *found]))[:limit]

    def node(self, name: str, kind: str | None = None) -> GraphNode:
        """The one node with this id or name. A name in the exact case wins over the same name in another."""
        name, kind = _name(name), self.kind(kind)
        exact = self._called(name, kind)
        found = [node for node in exact if node.id == name] or [node for node in exact if node.name == name] or exact
        if not found:
            alike = self._containing([name.lower()], 1, kind, _CANDIDATES)
            found = [node for node in alike if node.name.lower() == name.lower()]
        if not found and (typed := " ".join(name.translate(_TYPED).split())) != name:
            return self.node(typed, kind)
        if len(found) == 1:
            return found[0]
        if found:
            raise InvalidInput(f"'{name}' names {len(found)} nodes.", _listed("Give one by its id:", sorted(found)))
        nearest = self.nearest(name, kind)
        step = _listed("The nearest names:", nearest) if nearest else "`fed graph search WORD` finds names."
        raise InvalidInput(f"The graph has no {kind or 'node'} called '{name}'.", step)

    def nearest(self, name: str, kind: str | None = None) -> list[GraphNode]:
        """Suggestions for a name that is misspelt or incomplete."""
        text, kind = _name(name).lower(), self.kind(kind)
        size = 3 if len(text) > 6 else 2
        fragments = list(dict.fromkeys(text[at : at + size] for at in range(max(len(text) - size + 1, 1))))[:40]
        found = self._containing(fragments, math.ceil(len(fragments) / 4), kind, _CANDIDATES)
        names = {node: node.name.lower() for node in found}
        likeness = {n: SequenceMatcher(None, text, name).ratio() + (text in name) / 2 for n, name in names.items()}
        return sorted((n for n in found if likeness[n] >= 0.5), key=lambda n: (-likeness[n], n))[:_SUGGESTIONS]

    def unsearched(self) -> list[str]:
        """Kinds so large that, unless they are asked for, their nodes are found only by exact name or id."""
        return [kind for kind, size in self.kinds.items() if size > MOST_SCANNED]

    def _called(self, text: str, kind: str | None) -> list[GraphNode]:
        return self.backend.called(text, [kind] if kind else list(self.kinds))

    def _containing(self, fragments: list[str], least: int, kind: str | None, limit: int) -> list[GraphNode]:
        kinds = [kind] if kind else [one for one in self.kinds if one not in self.unsearched()]
        return self.backend.containing(fragments, least, kinds, limit) if kinds else []


def _name(text: str) -> str:
    if not text.strip() or len(text) > _LONGEST_NAME or not text.strip().replace("\xa0", " ").isprintable():
        raise InvalidInput(f"A name has 1 to {_LONGEST_NAME:,} printable characters.", "Give a node's name or its id.")
    return text.strip()


def _listed(heading: str, nodes: Sequence[GraphNode]) -> str:
    return "\n".join([heading, *(f"  {node.name}  ({node.id})" for node in nodes[:20])])
