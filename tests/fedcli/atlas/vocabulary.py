"""A made-up vocabulary around the concepts that some ATLAS cohorts name."""

from collections import defaultdict

CHILD, RETIRED_CHILD, SOURCE, CHILD_SOURCE, RETIRED_SOURCE = (n * 10**10 for n in range(1, 6))
OTHER = 999


def objects(data):
    if isinstance(data, dict):
        yield data
    for inner in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from objects(inner)


class Vocabulary:
    """Each concept of a set has a child, a retired child and source codes. Excluded ones lie under included ones."""

    def __init__(self, expressions, random):
        self.named = {one["CONCEPT_ID"]: one for one in objects(expressions) if "CONCEPT_ID" in one}
        self.below, self.sources = defaultdict(set), defaultdict(set)
        sets = [one["items"] for one in objects(expressions) if "items" in one]
        self.listed = sorted({item["concept"]["CONCEPT_ID"] for items in sets for item in items})
        for one in self.listed:
            self.below[one] = {one, one + CHILD}
            self.sources[one], self.sources[one + CHILD] = {one + SOURCE}, {one + CHILD_SOURCE}
        for items in sets:
            tops = [
                i["concept"]["CONCEPT_ID"] for i in items if i.get("includeDescendants") and not i.get("isExcluded")
            ]
            for one in (item["concept"]["CONCEPT_ID"] for item in items if tops and item.get("isExcluded")):
                self.below[random.choice(tops)] |= {one, one + CHILD}

    def _reached(self, item):
        one = item["concept"]["CONCEPT_ID"]
        family = self.below[one] if item.get("includeDescendants") else {one}
        return family.union(*(self.sources[member] for member in family if item.get("includeMapped")))

    def choices(self, items):
        """The members of a set, and the concepts that only just miss it."""
        included, excluded = (
            set().union(*(self._reached(item) for item in items if bool(item.get("isExcluded")) == side))
            for side in (False, True)
        )
        steps = (0, CHILD, RETIRED_CHILD, SOURCE, CHILD_SOURCE, RETIRED_SOURCE)
        near = {item["concept"]["CONCEPT_ID"] + step for item in items for step in steps} | {OTHER}
        return sorted(included - excluded) or [OTHER], sorted(near - (included - excluded))

    def tables(self):
        concept = [_concept(one, about) for one, about in self.named.items()]
        for step in (CHILD, RETIRED_CHILD, SOURCE, CHILD_SOURCE, RETIRED_SOURCE):
            concept += [_concept(one + step, self.named[one], step == RETIRED_CHILD) for one in self.listed]
        ancestry = [(top, one) for top in self.listed for one in (*sorted(self.below[top]), top + RETIRED_CHILD)]
        maps = [(source, one, None) for one, sources in self.sources.items() for source in sources]
        maps += [(one + RETIRED_SOURCE, one, "D") for one in self.listed]
        return {
            "concept": concept,
            "concept_ancestor": [{"ancestor_concept_id": top, "descendant_concept_id": one} for top, one in ancestry],
            "concept_relationship": [
                {"concept_id_1": source, "concept_id_2": one, "relationship_id": "Maps to", "invalid_reason": retired}
                for source, one, retired in maps
            ],
        }


def _concept(number, about, retired=False):
    return {
        "concept_id": number,
        "concept_name": f"concept {number}",
        "domain_id": about.get("DOMAIN_ID") or "Condition",
        "vocabulary_id": "Test",
        "standard_concept": "S",
        "concept_code": str(number),
        "invalid_reason": "D" if retired else None,
    }
