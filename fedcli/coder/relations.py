"""The phrases that name a concept set from the knowledge graph, such as "drugs that bind PTGS2"."""

import re
from itertools import product

from specs.language.model import FromGraph
from specs.language.model.concepts import SIMILAR

LISTED = "listed"  # side effects as a list of conditions, in people who need not have taken the drug
_DRUGS = ("drugs", "drug", "medications", "medication", "medicines", "compounds")
_DISEASES = ("diseases", "disease", "conditions", "condition", "disorders")
_BIND = ("that bind", "that binds", "that bind to", "that binds to", "that target", "that targets", "targeting")
_EFFECTS = ("side effects of", "side effect of")
_THAT = ("", "that are", "that is")
_BY_GENES = ("genetically related to", "genetically similar to")
_LIKE = {"relation": SIMILAR, "kind": "Disease"}
_RELATED = ("like", "similar to", "related to", "biologically related to", "biologically similar to")


def _phrases(*words: tuple[str, ...]) -> list[str]:
    return [" ".join(filter(None, chosen)) for chosen in product(*words)]


_MEANINGS = [
    (_phrases(_DRUGS, _BIND), {"relation": "binds", "kind": "Compound"}),
    (_phrases(("", "known", LISTED), _EFFECTS), {"relation": "causes", "kind": "Side Effect"}),
    (_phrases(_DISEASES, _THAT, _RELATED), _LIKE),
    (_phrases(_DISEASES, _THAT, _BY_GENES), _LIKE | {"shared": "Gene"}),
]
RELATIONS = {phrase: meaning for phrases, meaning in _MEANINGS for phrase in phrases}
_PHRASE = re.compile(
    rf"({'|'.join(sorted(RELATIONS, key=len, reverse=True))}) (?:the )?(?:gene )?(.{{1,200}}?)(?: gene)?", re.I | re.A
)
_ASKING = re.compile(
    r"(?:(?:which|what) (?:are (?:the )?)?|(?:list|show)(?: me)? (?:the |all )?)(\w+) (.+?)[ ?.]*", re.I
)


def from_graph(text: str) -> FromGraph | None:
    if not (text.isprintable() and (found := _PHRASE.fullmatch(text))):
        return None
    return FromGraph.model_validate({"node": found[2]} | RELATIONS[found[1].lower()])


def set_asked_for(question: str) -> str | None:
    """The "drugs that bind PTGS2" of "Which drugs bind PTGS2?", which names no patients."""
    found = _ASKING.fullmatch(question.strip())
    return next(filter(from_graph, (gap.join(found.groups()) for gap in (" ", " that "))), None) if found else None


def drug_blamed(text: str) -> str | None:
    """The X of "side effects of X", which implies that people took it."""
    query = from_graph(text)
    return query.node if query and query.relation == "causes" and not text.lower().startswith(LISTED) else None
