"""Concept search over 5 million concepts, against one ILIKE scan of their names.

    python -m benchmarks.search_speed ATHENA_FOLDER WORK_FOLDER

The vocabulary is filled up with variants of its own names, so common words stay common: each has one more word,
out of 400,000 invented ones, and a number. The site is built once in WORK_FOLDER.
"""

import sys
import time
from functools import partial
from pathlib import Path

import duckdb
from sqlglot import exp

from benchmarks.timing import medians, verdict
from site_agent.creation import create_site
from site_agent.warehouse.search import search_concepts
from site_agent.warehouse.sql import sql
from site_agent.warehouse.store import Store

CONCEPTS = 5_000_000
TEXTS = (
    "metformin",
    "ischemic stroke",
    "type 2 diabetes mellitus",
    "oral tablet",
    "Lipitor",
    "metfromin",
    "atrial fibrilation",
    "chronic kidney disease of the left knee",
    "zzzzzzz",
)

_FILLED = """
WITH numbered AS (SELECT *, row_number() OVER (ORDER BY concept_id) - 1 AS n FROM real)
SELECT concept_id, concept_name, domain_id, vocabulary_id, concept_class_id, standard_concept, concept_code FROM real
UNION ALL
SELECT 100000000 + i,
       translate(left(md5((hash(i) % 400000)::TEXT), 8), '0123456789', 'ilmnoprstu') || ' ' || concept_name
           || ' ' || (hash(i, 1) % 1000),
       domain_id, vocabulary_id, concept_class_id, 'S', i::TEXT
FROM range($more) extra(i) JOIN numbered ON n = hash(i, 2) % $real
"""


def build(athena: Path, folder: Path) -> None:
    source = folder / "cdm"
    source.mkdir(parents=True, exist_ok=True)
    (source / "person.csv").write_text("person_id,gender_concept_id,year_of_birth\n1,8532,1970\n")
    for name in ("CONCEPT_ANCESTOR.csv", "CONCEPT_RELATIONSHIP.csv", "CONCEPT_SYNONYM.csv"):
        (source / name).unlink(missing_ok=True)
        (source / name).symlink_to(athena.resolve() / name)
    with duckdb.connect() as engine:
        engine.read_csv(str(athena / "CONCEPT.csv"), sep="\t", quotechar="", dtype={"concept_code": "TEXT"}).create(
            "real"
        )
        real = len(engine.table("real"))
        filled = engine.sql(_FILLED, params={"more": max(CONCEPTS - real, 0), "real": real})
        filled.write_parquet(str(source / "concept.parquet"))
    started = time.perf_counter()
    create_site(folder / "site", "large", str(source))
    print(f"Import and index: {time.perf_counter() - started:.0f} s")


def main(athena: Path, folder: Path) -> None:
    if not (folder / "site" / "site.toml").exists():
        build(athena, folder)
    ratios = []
    with Store.open(folder / "site") as warehouse:
        print(f"{warehouse.catalog.rows['concept']:,} concepts")
        for text in TEXTS:
            scan = sql(
                "SELECT COUNT(*) FROM concept WHERE concept_name ILIKE :text", text=exp.Literal.string(f"%{text}%")
            )
            ours, peer = medians(partial(search_concepts, warehouse, text), partial(warehouse.fetch, scan), rounds=5)
            best = [concept.name for concept in search_concepts(warehouse, text, limit=1)]
            print(f"{text:42} {ours * 1000:5.0f} ms, ILIKE {peer * 1000:5.0f} ms  {best}")
            ratios.append(ours / peer)
    verdict("Slowest search, in ILIKE scans", max(ratios), at_most=1)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
