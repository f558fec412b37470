"""Persons that the library finds, beside persons coded in ICD: python -m benchmarks.library_recall CDM VOCABULARY

CDM is the MIMIC-IV demo in OMOP, whose records keep their ICD codes, and VOCABULARY is an Athena folder. "Found" is a
site's answer to a count of the library's definition. "Coded" is read from the file, by the lists in
library_recall.yaml, with none of the site's code.
"""

import argparse
import csv
import datetime
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import yaml

import specs
from site_agent.config import Policy
from site_agent.site import create_site
from site_agent.study import Site
from specs.cells import from_arrow
from specs.load import parse

LEAST_CODED = 10
TOLERANCE = 0.15
# Both revisions have codes that begin with E and V, so the source concept tells them apart.
_ICD9_CONCEPTS = range(44_819_000, 44_838_000)


def coded(cdm: Path) -> dict[str, int]:
    """The persons with one of each condition's ICD codes."""
    persons: dict[tuple[str, str], set[str]] = defaultdict(set)
    with (cdm / "condition_occurrence.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            revision = "icd9" if int(row["condition_source_concept_id"]) in _ICD9_CONCEPTS else "icd10"
            persons[revision, row["condition_source_value"].strip()].add(row["person_id"])
    lists = yaml.load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"), yaml.CBaseLoader)
    return {
        key: len(set().union(*(those for (revision, code), those in persons.items() if _among(code, icd[revision]))))
        for key, icd in lists.items()
    }


def _among(code: str, listed: str) -> bool:
    hits = [item for item in listed.replace(".", "").split() if _begins(code, item.removeprefix("!"))]
    return bool(hits) and not any(item.startswith("!") for item in hits)


def _begins(code: str, item: str) -> bool:
    first, _, last = item.partition("-")
    if last:
        return first <= code[: len(first)] and code[: len(last)] <= last
    return bool(re.match(item.replace("x", r"\d"), code))


def found(cdm: Path, vocabulary: Path, keys: Iterable[str]) -> dict[str, int | None]:
    """None where the site declines."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "site"
        create_site(folder, "mimic", str(cdm), vocabulary, Policy(public_data=True))
        site = Site(folder)
        try:
            return {key: _persons(site, key) for key in keys}
        finally:
            site.close()


def _persons(site: Site, key: str) -> int | None:
    study = parse({"version": 1, "cohort": {"entry": key}, "analyses": [{"kind": "count", "name": "found"}]})
    answer = site.answer(specs.resolve(study, datetime.date.today()).as_data(), "benchmark", key)
    if not answer.release:
        return None
    (count,) = (cell for cell in from_arrow(answer.release.arrow) if cell.analysis == "found")
    return int(count.persons.low)


def agrees(found: int | None, coded: int) -> bool:
    return found is not None and abs(found - coded) <= TOLERANCE * coded


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cdm", type=Path)
    parser.add_argument("vocabulary", type=Path)
    options = parser.parse_args()
    by_icd = {key: persons for key, persons in coded(options.cdm).items() if persons}
    by_library = found(options.cdm, options.vocabulary, by_icd)
    common = [key for key, persons in by_icd.items() if persons >= LEAST_CODED]
    print(f"{'condition':40}{'coded':>9}{'found':>9}")
    for key in sorted(by_icd, key=lambda key: -by_icd[key]):
        missed = key in common and not agrees(by_library[key], by_icd[key])
        shown = "declined" if by_library[key] is None else by_library[key]
        print(f"{key:40}{by_icd[key]:9}{shown:>9}{'  MISSED' * missed}")
    for what, keys in ((f"{LEAST_CODED} or more", common), ("fewer", by_icd.keys() - common)):
        within = sum(agrees(by_library[key], by_icd[key]) for key in keys)
        print(f"Within {TOLERANCE:.0%}, of those with {what} coded: {within} of {len(keys)}")


if __name__ == "__main__":
    main()
