"""How often search finds the right concept by words, by meaning, and by both.

    python -m benchmarks.coder_accuracy ATHENA_FOLDER WORK_FOLDER [MODEL]

The answers are the vocabulary's own. The site that is searched gets neither synonyms nor mappings, so these are
wordings that it has never seen: synonyms, and the names of source codes that map to one concept. Slips are names with
one letter dropped, doubled or swapped. The site and the index are built once in WORK_FOLDER.
"""

import csv
import random
import sys
import time
from collections import Counter
from pathlib import Path

from fedcli.cli.set_up import DEFAULT_MODEL
from fedcli.coder.meanings import Meanings, build_index
from fedcli.coder.ranking import fused
from site_agent.creation import create_site
from site_agent.warehouse.search import search_concepts
from site_agent.warehouse.store import Store
from specs.support.spelling import search_words

EACH = 400
DOMAINS = ("Condition", "Procedure", "Measurement")


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def slipped(name: str, chance: random.Random) -> str:
    word = max(name.split(), key=len)
    at = chance.randrange(1, len(word) - 1)
    start, one, other, end = word[:at], word[at], word[at + 1], word[at + 2 :]
    return name.replace(word, start + chance.choice([other, one + one + other, other + one]) + end, 1)


def questions(athena: Path, seed: int = 1) -> dict[str, list[tuple[str, int]]]:
    chance = random.Random(seed)
    concepts = {row["concept_id"]: row for row in rows(athena / "CONCEPT.csv")}
    names = {
        key: row["concept_name"]
        for key, row in concepts.items()
        if row["standard_concept"] == "S"
        and row["domain_id"] in DOMAINS
        and row["vocabulary_id"] in ("SNOMED", "LOINC")
    }
    maps = [
        (row["concept_id_1"], row["concept_id_2"])
        for row in rows(athena / "CONCEPT_RELATIONSHIP.csv")
        if row["relationship_id"] == "Maps to"
    ]
    targets = Counter(source for source, _ in maps)
    wordings = {
        "synonyms": [(row["concept_synonym_name"], row["concept_id"]) for row in rows(athena / "CONCEPT_SYNONYM.csv")],
        "source codes' names": [
            (concepts[source]["concept_name"], key) for source, key in maps if targets[source] == 1
        ],
        "slips": [(slipped(name, chance), key) for key, name in names.items() if len(max(name.split(), key=len)) > 5],
    }
    chosen = {}
    for kind, pairs in wordings.items():
        new = [  # not the name again, nor the name with SNOMED's tag, as in "Asthma (disorder)"
            (text, int(key))
            for text, key in pairs
            if key in names and len(text) < 120 and search_words(text.rsplit(" (", 1)[0]) != search_words(names[key])
        ]
        chosen[kind] = chance.sample(new, min(EACH, len(new)))
    return chosen


def prepare(athena: Path, folder: Path, model: str) -> Path:
    if not (folder / "site").exists():
        (folder / "cdm").mkdir(parents=True)
        (folder / "cdm" / "person.csv").write_text("person_id,gender_concept_id,year_of_birth\n1,8532,1970\n")
        (folder / "cdm" / "CONCEPT.csv").symlink_to(athena.resolve() / "CONCEPT.csv")
        create_site(folder / "site", "names", str(folder / "cdm"))
    if not (index := folder / f"{Path(model).name}.arrow").exists():
        started = time.process_time()
        names = build_index(athena, model, index)
        print(f"{names:,} names indexed in {time.process_time() - started:.0f} s of CPU")
    return index


def main(athena: Path, folder: Path, model: str = DEFAULT_MODEL) -> None:
    meanings = Meanings(prepare(athena, folder, model))
    print(f"{'first / among the first 10':28}" + "".join(f"{way:>14}" for way in ("words", "meaning", "both")))
    with Store.open(folder / "site") as warehouse:
        for kind, asked in questions(athena).items():
            first, listed = [0, 0, 0], [0, 0, 0]
            for text, right in asked:
                by_words, by_meaning = search_concepts(warehouse, text, DOMAINS), meanings.search(text, DOMAINS)
                for way, found in enumerate((by_words, by_meaning, fused(by_words, by_meaning))):
                    first[way] += right in [one.id for one in found[:1]]
                    listed[way] += right in [one.id for one in found[:10]]
            shares = (
                f"{one / len(asked):.0%} / {ten / len(asked):.0%}" for one, ten in zip(first, listed, strict=True)
            )
            print(f"{f'{kind} ({len(asked)})':28}" + "".join(f"{share:>14}" for share in shares), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:])
