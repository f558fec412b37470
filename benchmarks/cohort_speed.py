"""ATLAS cohorts against Circe's SQL. Run: uv run python -m benchmarks.cohort_speed FOLDER [--persons N] [--growth]"""

import argparse
import datetime
import os
import resource
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import geometric_mean

import duckdb

import fedcli
from benchmarks.atlas_data import cohorts, prepare
from benchmarks.timing import medians, verdict
from site_agent.compile.tally import read_tallies
from site_agent.privacy.gate import Exact
from site_agent.study import Site
from site_agent.warehouse import STORE_FILE
from site_agent.warehouse.store import Store
from specs import resolve
from specs.language.model import Study
from tests.circe import circe_count, circe_sql
from tests.network import serving, write_sites


def our_count(site: Site, study: Study) -> int:
    """From the spec to the exact count: concepts are expanded, and the attrition is counted too."""
    compiled = site.compile(study)
    found = read_tallies(site.warehouse.fetch(compiled.query), compiled.tallies, capped=True)
    site.local.check_whole()
    return next(cell.persons for cell in found if isinstance(cell, Exact) and cell.analysis == "count")


def against_circe(plain: Path, folder: Path) -> None:
    compiled, whole = [], []
    with closing(Site(folder)) as site, serving(folder) as (agent,):
        imported, copy = (duckdb.connect(path, read_only=True) for path in (folder / STORE_FILE, plain))
        os.environ |= agent.env | {"FED_HOME": str(folder.parent / "home")}
        sites = write_sites(folder.parent / "sites.toml", agent)
        print("cohort  persons   ours  Circe | fedcli.run  Circe on the plain copy (seconds)")
        for cohort, written in cohorts():
            study, statements = resolve(written, datetime.date.today()), circe_sql(cohort["expression"])
            persons = our_count(site, study)
            assert persons == circe_count(imported, statements), f"cohort {cohort['id']} differs"
            assert fedcli.run(study, sites=sites).exit_code == 0
            times = medians(
                lambda study=study: our_count(site, study),
                lambda statements=statements: circe_count(imported, statements),
                lambda study=study: fedcli.run(study, sites=sites).rows,
                lambda statements=statements: circe_count(copy, statements),
                rounds=3,
            )
            print(f"{cohort['id']:6} {persons:8} {times[0]:6.3f} {times[1]:6.3f} | {times[2]:10.3f} {times[3]:6.3f}")
            compiled.append(times[1] / times[0])
            whole.append(times[2] / times[3])
    verdict("Circe's time over the compiled count's", geometric_mean(compiled), at_least=2)
    verdict("A whole fedcli.run's time over Circe's bare SQL", geometric_mean(whole), at_most=1)


def growth(small: Path, large: Path) -> None:
    """`large` has ten times the persons, and runs under a memory limit of 4 GB."""
    with closing(Site(small)) as few, closing(Site(large)) as many, Store.open(large, "4GB"):
        ratios = []
        for _, written in cohorts():
            study = resolve(written, datetime.date.today())
            times = medians(lambda s=study: our_count(few, s), lambda s=study: our_count(many, s), rounds=3)
            ratios.append(times[1] / times[0])
    verdict("Ten times the persons, in times the time", geometric_mean(ratios), at_most=12)
    verdict("The same, for the worst cohort", max(ratios), at_most=12)
    verdict("Peak memory in GB", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20, at_most=4)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the generated data are kept between runs")
    parser.add_argument("--persons", type=int, default=1_000_000)
    parser.add_argument("--growth", action="store_true", help="compare with a tenth of the persons, not with Circe")
    options = parser.parse_args()
    sizes = [options.persons // 10, options.persons] if options.growth else [options.persons]
    with ProcessPoolExecutor(1) as apart:  # so that the import's memory is not counted
        prepared = list(apart.map(prepare, [options.folder] * len(sizes), sizes))
    if options.growth:
        growth(*(site for _, site in prepared))
    else:
        against_circe(*prepared[0])


if __name__ == "__main__":
    main()
