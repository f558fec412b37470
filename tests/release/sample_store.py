"""Keeps a sample of a store, made from data with faults: python -m tests.release.sample_store [SITE_AGENT]

Make a version's sample again until that version is released, and never afterwards.
"""

import json
import lzma
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb

from site_agent.warehouse import STORE_FILE

SAMPLES = Path(__file__).with_name("stores")
# Both enter on 2020-06-01. The first is observed until the release, and the second dies on day 30.
TABLES = {
    "person": "person_id,gender_concept_id,year_of_birth,birth_datetime\n"
    "1,8532,1960,1960-12-20\n2,8532,1900,\n2,8507,1900,",
    "observation_period": "person_id,observation_period_start_date,observation_period_end_date\n"
    "1,2015-01-01,9999-12-31\n2,2015-01-01,",
    "condition_occurrence": "person_id,condition_concept_id,condition_start_date\n"
    "1,1,1950-01-01\n1,1,2020-06-01\n2,1,2020-06-01",
    "death": "person_id,death_date\n2,1900-01-01\n2,2020-07-01",
    "cdm_source": "cdm_version,source_release_date\n5.4,2022-12-31",
}


def main(program="site-agent"):
    with tempfile.TemporaryDirectory() as scratch:
        (cdm := Path(scratch, "cdm")).mkdir()
        for name, text in TABLES.items():
            (cdm / f"{name}.csv").write_text(text + "\n")
        subprocess.run([program, "init", "site", "--name", "sample", "--cdm", "cdm"], cwd=scratch, check=True)
        store = Path(scratch, "site", STORE_FILE)
        with duckdb.connect(store, read_only=True) as opened:
            version = json.loads(opened.execute("SELECT facts FROM site_catalog").fetchall()[0][0])["version"]
        SAMPLES.mkdir(exist_ok=True)
        (SAMPLES / f"{version}.duckdb.xz").write_bytes(lzma.compress(store.read_bytes()))


if __name__ == "__main__":
    main(*sys.argv[1:])
