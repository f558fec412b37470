"""What a concept set holds in the site's vocabulary, and what lies next to it. It reads no patient table."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from site_agent.compile.concepts import expand
from site_agent.warehouse.sql import among, column, sql
from site_agent.warehouse.store import Store
from specs.language.model import ConceptSet
from specs.language.omop import FIRST_LOCAL_CONCEPT
from specs.protocol.messages import Family, Relative

_MOST_BESIDE = 500


def family_of(store: Store, concepts: ConceptSet, ids: Collection[int], limit: int) -> Family:
    expansion = expand(store, {"set": concepts})["set"]
    members = _public(expansion.with_codes)
    listed = _public(item.id for item in concepts.include)
    mapped = _public(expansion.with_mapped) - members
    parents = sql(
        "SELECT ancestor_concept_id FROM concept_ancestor WHERE min_levels_of_separation = 1 AND :test",
        test=among(column("descendant_concept_id"), listed),
    )
    beside = (_public(store.fetch(parents)[0].to_pylist()) | mapped) - members - expansion.excluded
    kinds = sql(
        "SELECT domain_id, COUNT(*) AS n FROM concept WHERE :test AND domain_id <> '' GROUP BY domain_id",
        test=among(column("concept_id"), members | mapped),
    )
    first = sql(
        "SELECT concept_id FROM concept WHERE :test ORDER BY LENGTH(concept_name), concept_id LIMIT :limit",
        test=among(column("concept_id"), members),
        limit=limit,
    )
    known = sql("SELECT COUNT(DISTINCT concept_id) FROM concept WHERE :test", test=among(column("concept_id"), members))
    shown = listed | _public(ids) | _public(store.fetch(first)[0].to_pylist())
    return Family(
        size=store.fetch(known)[0][0].as_py(),
        domains={row["domain_id"]: row["n"] for row in store.fetch(kinds).to_pylist()},
        vocabularies=[name for name, codes in expansion.codes.items() if _public(codes)],
        beside=sorted(beside)[:_MOST_BESIDE],
        concepts=_relatives(store, shown, members),
    )


def _relatives(store: Store, ids: set[int], members: set[int]) -> list[Relative]:
    lines = sql(
        """SELECT DISTINCT ancestor_concept_id AS above, descendant_concept_id AS below FROM concept_ancestor
           WHERE :above AND :below AND ancestor_concept_id <> descendant_concept_id ORDER BY above""",
        above=among(column("ancestor_concept_id"), ids),
        below=among(column("descendant_concept_id"), ids),
    )
    ancestors = defaultdict(list)
    for row in store.fetch(lines).to_pylist():
        ancestors[row["below"]].append(row["above"])
    facts = sql(
        """SELECT concept_id AS id, concept_name AS name, domain_id AS domain, vocabulary_id AS vocabulary,
                  concept_code AS code FROM concept WHERE :test ORDER BY concept_id""",
        test=among(column("concept_id"), ids),
    )
    return [
        Relative.model_validate(
            {key: value for key, value in row.items() if value is not None}
            | {"member": row["id"] in members, "ancestors": ancestors[row["id"]]}
        )
        for row in store.fetch(facts).to_pylist()
    ]


def _public(ids: Iterable[int | None]) -> set[int]:
    return {one for one in ids if one and 0 < one < FIRST_LOCAL_CONCEPT}
