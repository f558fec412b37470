"""A large CDM on which ATLAS cohorts find patients, with concept sets of realistic size.

The records are the synthetic hospital's. Each of its concepts is shared out between groups of persons, and each such
share is relabelled with up to 50 codes of one ATLAS concept set, or with filler codes. Generated descendants have
scattered ids, as real ones do: 30 to 2,000 for a set, or 1,000 to 20,000 for a set of drugs.
"""

import gzip
import json
import math
import random
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from fedcli.atlas.cohort import translate
from site_agent.config import Policy
from site_agent.creation import create_site
from site_agent.synth.generate import generate
from site_agent.synth.hospitals import HOSPITALS
from specs.language.model import ConceptSet, Study
from specs.language.omop import TABLES

ATLAS = Path(__file__).resolve().parents[2] / "shared" / "atlas" / "cohorts.jsonl.gz"
RELABELLED = ("condition", "drug", "procedure", "measurement", "observation")
GROUPS, CODES, CONCEPTS = 2, 50, 1_000_000


def cohorts(count: int = 20) -> list[tuple[dict[str, Any], Study]]:
    """Evenly spaced through the library. Each is optional, since Circe answers whatever the data lack."""
    with gzip.open(ATLAS, "rt") as lines:
        library = [json.loads(line) for line in lines]
    chosen = [library[n * len(library) // count] for n in range(count)]
    studies = [(cohort, translate(cohort["expression"], cohort["name"])) for cohort in chosen]
    return [(cohort, study.replace(cohort=study.cohort.replace(optional=True))) for cohort, study in studies]


def prepare(folder: Path, persons: int) -> tuple[Path, Path]:
    """A plain DuckDB copy, and a site that has imported it. Both are kept for the next run."""
    source, plain, site = (folder / f"{name}-{persons}" for name in ("synth", "plain", "site"))
    plain = plain.with_suffix(".duckdb")
    if not site.exists():
        if not source.exists():
            generate(source, HOSPITALS["north"], persons)
        plain.unlink(missing_ok=True)
        with duckdb.connect(plain) as cdm:
            cdm.execute("SET enable_progress_bar = false")
            _copy(cdm, source, [study for _, study in cohorts()])
        create_site(site, "large", str(plain), policy=Policy())
    return plain, site


def _copy(cdm: duckdb.DuckDBPyConnection, source: Path, studies: list[Study]) -> None:
    files = {path.stem: f"{path}/*.parquet" if path.is_dir() else str(path) for path in source.iterdir()}
    relabelled = {TABLES[name].cdm_name: name for name in RELABELLED}
    for table, pattern in files.items():
        if table not in relabelled:
            cdm.read_parquet(pattern).create(table)
    draw = random.Random(0)
    fresh = draw.sample(range(50_000_000, 95_000_000), CONCEPTS)
    concepts = dict.fromkeys(fresh, "Condition")
    ancestors: list[tuple[int, int]] = []
    for table, name in relabelled.items():
        column = TABLES[name].columns["concept"]
        cdm.read_parquet(files[table]).create_view("records")
        used = [row[0] for row in cdm.execute(f"SELECT DISTINCT {column} FROM records ORDER BY 1").fetchall()]
        shares = [(concept, group) for concept in used for group in range(GROUPS)]
        draw.shuffle(shares)
        pools = [_pool(one, name, draw, fresh, ancestors) for one in _sets(studies, name)]
        concepts |= {concept: TABLES[name].domain or "" for pool in pools for concept in pool}
        rows = []
        for n, share in enumerate(shares):
            mine = pools[n :: len(shares)] or [[fresh.pop() for _ in range(CODES)]]
            rows += [(*share, k, draw.choice(mine[k % len(mine)])) for k in range(CODES)]
        cdm.register("labels", pa.table(list(zip(*rows, strict=True)), names=["was", "part", "k", "now"]))
        chance = f"hash(r.person_id, r.{column}, r.{TABLES[name].record_id} % 2) % 1000 / 1000"
        cdm.execute(f"""
            CREATE TABLE {table} AS SELECT r.* REPLACE (l.now AS {column}) FROM records r JOIN labels l
            ON l.was = r.{column} AND l.part = r.person_id % {GROUPS}
               AND l.k = floor({CODES} * pow({chance}, 2))
            ORDER BY r.{TABLES[name].record_id}""")
    listed = [item for study in studies for one in study.concepts.values() for item in one.include + one.exclude]
    concepts = {item.id: "Condition" for item in listed} | concepts
    concepts |= {item.id: item.domain for item in listed if item.domain}  # as each cohort's own vocabulary had it
    cdm.register("added", pa.table({"concept_id": list(concepts), "domain_id": list(concepts.values())}))
    cdm.register("links", pa.table(list(zip(*ancestors, strict=True)), names=["above", "below"]))
    cdm.execute("""
        DROP VIEW records;
        INSERT INTO concept BY NAME SELECT *, 'Generated' AS concept_name, 'SNOMED' AS vocabulary_id,
            'S' AS standard_concept FROM added ANTI JOIN concept USING (concept_id) ORDER BY concept_id;
        INSERT INTO concept_ancestor (ancestor_concept_id, descendant_concept_id)
            SELECT concept_id, concept_id FROM added UNION SELECT above, below FROM links ORDER BY 1""")


def _sets(studies: list[Study], table: str) -> list[ConceptSet]:
    read = [(study, events) for study in studies for events in study.events.values() if table in events.table]
    return list(dict.fromkeys(study.concepts[name] for study, events in read for name in events.concepts))


def _pool(
    one: ConceptSet, table: str, draw: random.Random, fresh: list[int], ancestors: list[tuple[int, int]]
) -> list[int]:
    parents = [item.id for item in one.include if item.descendants]
    low, high = (1_000, 20_000) if table == "drug" else (30, 2_000)
    below = [fresh.pop() for _ in range(int(math.exp(draw.uniform(math.log(low), math.log(high)))) if parents else 0)]
    ancestors += [(draw.choice(parents), concept) for concept in below]
    return [item.id for item in one.include] + below
