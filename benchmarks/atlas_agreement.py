"""Do imported ATLAS cohorts give the same (person, start, end) rows as Circe's SQL?

Run from the repository's root: python -m benchmarks.atlas_agreement COHORTS.jsonl.gz
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from fedcli.atlas.cohort import translate
from specs.errors import InvalidInput
from tests.fedcli.atlas.agreement import Bench, read_library

PER_STORE = 10


def imports(cohort):
    try:
        translate(cohort["expression"], cohort["name"], f"cohort {cohort['id']}")
    except InvalidInput as error:
        print(f"refused: {error.message}")
        return False
    return True


def compare(cohorts, persons, seed):
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench([cohort["expression"] for cohort in cohorts], Path(folder), persons, seed)
        for cohort in cohorts:
            outcome = bench.compare(cohort["expression"])
            if not outcome.equal:
                apart = sorted(set(outcome.circe) ^ set(outcome.ours))
                print(f"cohort {cohort['id']} differs in {len(apart)} rows {apart[:2]}; count {outcome.persons}")
            if not outcome.circe:
                print(f"cohort {cohort['id']} is empty")
            yield outcome


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cohorts", type=Path, help="one JSON object a line, with id, name and expression")
    parser.add_argument("ids", type=int, nargs="*", help="only these cohorts")
    parser.add_argument("--persons", type=int, default=100, help="generated for each cohort")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    library = read_library(options.cohorts)
    cohorts = [library[one] for one in options.ids or library]
    imported = list(filter(imports, cohorts))
    tally = Counter()
    for first in range(0, len(imported), PER_STORE):
        for outcome in compare(imported[first : first + PER_STORE], options.persons, options.seed):
            tally.update(equal=int(outcome.equal), filled=int(bool(outcome.circe)), rows=len(outcome.circe))
    differing = len(imported) - tally["equal"]
    print(
        f"{len(cohorts)} cohorts: {len(imported)} imported, {tally['equal']} equal, {tally['filled']} non-empty, "
        f"{differing} differing ({tally['rows']:,} rows of Circe's)"
    )
    raise SystemExit(bool(differing))


if __name__ == "__main__":
    main()
