"""`site-agent init` on CSV files, against DuckDB's own load and sort; and its memory for a full Athena download.

    python -m benchmarks.import_speed FOLDER [--persons 100000]
    python -m benchmarks.import_speed FOLDER --concepts 300000
    python -m benchmarks.import_speed FOLDER --concepts 10000000 --memory

The files are generated once, and kept in FOLDER. The last run needs about 20 GB there.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import duckdb

from benchmarks.import_data import write_athena, write_cdm
from benchmarks.timing import medians, verdict
from site_agent.creation import create_site
from site_agent.warehouse.cdm import TABLES

_PERSON = "person_id,gender_concept_id,year_of_birth\n1,8532,1970\n"
_ATHENA_DIALECT = ", delim = '\t', quote = '', dateformat = '%Y%m%d'"


def load_and_sort(source: Path, database: Path) -> None:
    """The peer: DuckDB's typed reader, with each table sorted as in the store. Left to guess the types, it fails."""
    database.unlink(missing_ok=True)
    with duckdb.connect(database) as engine:
        engine.execute("SET enable_progress_bar = false")
        for file in source.glob("*.csv"):
            table = TABLES[file.stem.lower()]
            order = f"ORDER BY {', '.join(table.sort_key)}" if table.sort_key else ""
            with file.open() as lines:
                header = next(lines)
            columns = {name: table.types[name] for name in re.findall(r"\w+", header)}
            dialect = _ATHENA_DIALECT if "\t" in header else ""
            rows = f"read_csv(?, header = true, auto_detect = false, columns = {columns}{dialect})"
            engine.execute(f"CREATE TABLE {table.name} AS FROM {rows} {order}", [str(file)])
        engine.execute("CHECKPOINT")
    database.unlink()


def speed(source: Path, folder: Path) -> None:
    site = folder / "site"
    processor: tuple[list[float], list[float]] = [], []

    def ours() -> None:
        started = time.process_time()
        create_site(site, "large", str(source))
        shutil.rmtree(site)
        processor[0].append(time.process_time() - started)

    def peer() -> None:
        started = time.process_time()
        load_and_sort(source, folder / "peer.duckdb")
        processor[1].append(time.process_time() - started)

    imported, loaded = medians(ours, peer, rounds=3)
    print(f"{_gigabytes(source):.2f} GB of CSV: import {imported:.1f} s, DuckDB's load and sort {loaded:.1f} s")
    verdict("Import, in DuckDB's loads", imported / loaded, at_most=2)
    verdict("The same in processor time", sum(processor[0]) / sum(processor[1]), at_most=2)


def memory(source: Path, folder: Path) -> None:
    site = folder / "site"
    init = ["init", str(site), "--name", "large", "--cdm", str(source)]
    started = time.perf_counter()
    with subprocess.Popen([sys.executable, "-m", "site_agent", *init]) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("The import failed.")
    print(
        f"{_gigabytes(source):.1f} GB of CSV became a store of {_gigabytes(site):.1f} GB in "
        f"{time.perf_counter() - started:.0f} s ({usage.ru_utime + usage.ru_stime:.0f} s of processor time)"
    )
    shutil.rmtree(site)
    verdict("Peak memory in GB", usage.ru_maxrss * 1024 / 1e9, at_most=4)


def _gigabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.iterdir()) / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--persons", type=int, default=100_000)
    parser.add_argument("--concepts", type=int, help="Import a vocabulary of this size instead of patients.")
    parser.add_argument("--memory", action="store_true", help="Measure the peak memory of one import.")
    given = parser.parse_args()
    source = given.folder / (f"athena-{given.concepts}" if given.concepts else f"cdm-{given.persons}")
    if given.concepts and not source.exists():
        write_athena(source, given.concepts)
        (source / "person.csv").write_text(_PERSON)
    elif not source.exists():
        write_cdm(source, given.persons)
    (memory if given.memory else speed)(source, given.folder)


if __name__ == "__main__":
    main()
