"""Persons that the library finds, beside persons coded in ICD: python -m benchmarks.library_recall CDM VOCABULARY

CDM is the MIMIC-IV demo in OMOP, whose records keep their ICD codes, and VOCABULARY is an Athena folder. "Found" is a
site's answer to a count of the library's definition. "Coded" is read from the file, by the lists in
library_recall.yaml, with none of the site's code.

It compares twice. "All records" takes the data as they are, and the lists as they were before any count. "ICD records"
gives the site only the diagnoses that have an ICD code, as no other can be among the coded, and takes the lists with
their `added` codes.
"""

import argparse
import csv
import datetime
import re
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

import specs
from site_agent.config import Policy
from site_agent.creation import create_site
from site_agent.study import Site
from specs.language.load import parse
from specs.language.omop import FIRST_LOCAL_CONCEPT
from specs.protocol.cells import from_arrow

LEAST_CODED = 10
TOLERANCE = 0.15
# Both revisions have codes that begin with E and V, so the source concept tells them apart.
_ICD9_CONCEPTS = range(44_819_000, 44_838_000)


def coded(cdm: Path, added: bool = False) -> dict[str, int]:
    """The persons with one of each condition's ICD codes."""
    persons: dict[tuple[str, str], set[str]] = defaultdict(set)
    with (cdm / "condition_occurrence.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            revision = "icd9" if int(row["condition_source_concept_id"]) in _ICD9_CONCEPTS else "icd10"
            persons[revision, row["condition_source_value"].strip()].add(row["person_id"])
    lists = yaml.load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"), yaml.CBaseLoader)

    def having(icd: dict[str, Any]) -> set[str]:
        more = having(icd["added"]) if added and "added" in icd else set()
        return more.union(*(those for (revision, code), those in persons.items() if _among(code, icd[revision])))

    return {key: len(having(icd)) for key, icd in lists.items()}


def _among(code: str, listed: str) -> bool:
    hits = [item for item in listed.replace(".", "").split() if _begins(code, item.removeprefix("!"))]
    return bool(hits) and not any(item.startswith("!") for item in hits)


def _begins(code: str, item: str) -> bool:
    first, _, last = item.partition("-")
    if last:
        return first <= code[: len(first)] and code[: len(last)] <= last
    return bool(re.match(item.replace("x", r"\d"), code))


def icd_records(cdm: Path, copy: Path) -> Path:
    """A copy of the data without the diagnoses that come from bedside charts, which have MIMIC's own source codes."""
    name = "condition_occurrence.csv"
    shutil.copytree(cdm, copy, ignore=shutil.ignore_patterns(name))
    copy.chmod(0o700)  # the original may be read-only
    with (
        (cdm / name).open(encoding="utf-8", newline="") as old,
        (copy / name).open("w", encoding="utf-8", newline="") as new,
    ):
        rows = csv.DictReader(old)
        kept = csv.DictWriter(new, rows.fieldnames or ())
        kept.writeheader()
        kept.writerows(row for row in rows if int(row["condition_source_concept_id"]) < FIRST_LOCAL_CONCEPT)
    return copy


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


def _shown(found: int | None, coded: int) -> str:
    missed = coded >= LEAST_CODED and not agrees(found, coded)
    return f"{coded:9}{'declined' if found is None else found:>9}{'MISSED' * missed:>8}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cdm", type=Path)
    parser.add_argument("vocabulary", type=Path)
    options = parser.parse_args()
    keys = [key for key, persons in Counter(coded(options.cdm)).most_common() if persons]
    with tempfile.TemporaryDirectory() as scratch:
        billed = icd_records(options.cdm, Path(scratch) / "cdm")
        comparisons = {
            "All records": (coded(options.cdm), found(options.cdm, options.vocabulary, keys)),
            "ICD records": (coded(billed, added=True), found(billed, options.vocabulary, keys)),
        }
    print(" " * 40 + "".join(f"{title:>18}{'':8}" for title in comparisons))
    print(f"{'condition':40}" + f"{'coded':>9}{'found':>9}{'':8}" * len(comparisons))
    for key in keys:
        print(
            f"{key:40}" + "".join(_shown(by_library[key], by_icd[key]) for by_icd, by_library in comparisons.values())
        )
    for title, (by_icd, by_library) in comparisons.items():
        common = {key for key in keys if by_icd[key] >= LEAST_CODED}
        for what, some in ((f"{LEAST_CODED} or more", common), ("fewer", set(keys) - common)):
            within = sum(agrees(by_library[key], by_icd[key]) for key in some)
            print(f"{title}: within {TOLERANCE:.0%}, of those with {what} coded: {within} of {len(some)}")


if __name__ == "__main__":
    main()
