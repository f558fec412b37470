"""Finds concepts by name in a site's vocabulary. It reads no patient table."""

import re
from collections.abc import Sequence

from sqlglot import exp, parse_one

from site_agent.warehouse.duck import Warehouse
from specs.errors import InvalidInput
from specs.messages import Concept

_LONGEST_TEXT = 500

# Ids from two billion up are a site's own, and their names can hold free text. A slip scores below any
# name with the very words: "hypotension" is two letters from "hypertension".
_SEARCH = """
WITH shareable AS NOT MATERIALIZED (
    SELECT * FROM concept
    WHERE standard_concept IN ('S', 'C') AND concept_id BETWEEN 1 AND 1999999999
      AND concept_name IS NOT NULL AND :in_domain
), labels AS (
    SELECT concept_id, lower(concept_name) AS label, 0 AS kind FROM shareable
    UNION ALL
    SELECT concept_id, lower(concept_synonym_name), 1 FROM concept_synonym
), scored AS (
    SELECT concept_id,
           CASE WHEN label = lower(:text) THEN kind ELSE 2 END AS tier,
           CASE WHEN label = lower(:text) THEN 1 ELSE (0.95 - 0.01 * kind) * greatest(
               CASE WHEN :has_words THEN 0.7 + 0.3 * least(1, length(:text) / length(label)) ELSE 0 END,
               CASE WHEN abs(length(label) - length(:text)) <= 3
                    THEN 0.7 * jaro_winkler_similarity(label, lower(:text), 0.9) ELSE 0 END
           ) END AS score
    FROM labels
), best AS (
    SELECT concept_id, min(tier) AS tier, max(score) AS score FROM scored WHERE score > 0 GROUP BY concept_id
)
SELECT concept_id AS id, min(concept_name) AS name, coalesce(min(domain_id), '') AS domain,
       coalesce(min(vocabulary_id), '') AS vocabulary, coalesce(min(concept_class_id), '') AS concept_class,
       bool_or(standard_concept = 'S') AS standard, tier, round(score, 4) AS score
FROM best JOIN shareable USING (concept_id)
GROUP BY concept_id, tier, best.score
ORDER BY tier, best.score DESC, standard DESC, id
"""


def search_concepts(warehouse: Warehouse, text: str, domains: Sequence[str] = (), limit: int = 10) -> list[Concept]:
    """Exact names, then exact synonyms, then names that hold every word or differ by a slip."""
    if len(text) > _LONGEST_TEXT:
        raise InvalidInput(f"A search takes at most {_LONGEST_TEXT} characters.", "Search for one term.")
    text = _printable(text)
    words = re.findall(r"[^\W_]+", text)
    if not words or limit < 1:
        return []
    wanted = [_printable(domain).lower() for domain in domains]
    query = exp.replace_placeholders(
        parse_one(_SEARCH),
        text=exp.Literal.string(text),
        in_domain=exp.Lower(this=exp.column("domain_id")).isin(*wanted) if wanted else exp.true(),
        has_words=exp.and_(*map(_has_word, dict.fromkeys(words))),
    )
    assert isinstance(query, exp.Select)
    rows = warehouse.fetch(query.limit(limit)).to_pylist()
    return [Concept(match=("name", "synonym", "near")[row.pop("tier")], **row) for row in rows]


def _printable(text: str) -> str:
    return " ".join("".join(char if char.isprintable() else " " for char in text).split())


def _has_word(word: str) -> exp.Expr:
    """At the start of a word, so that "men" is not found in "treatment"."""
    label, lowered = exp.column("label"), exp.Lower(this=exp.Literal.string(word))
    ending = r"($|[^\pL\pN])" if len(word) <= 2 else ""  # "type 1" is not "type 12"
    start = exp.Literal.string(rf"(?i)(^|[^\pL\pN]){word}{ending}")
    # The plain search is much quicker, and rules out nearly every name.
    return exp.and_(exp.func("contains", label, lowered), exp.RegexpLike(this=label, expression=start))
