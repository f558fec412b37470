"""Imported cohorts give the rows that Circe's SQL gives."""

import pytest

from tests.fedcli.atlas.agreement import Bench, read_library
from tests.fedcli.atlas.definitions import COHORTS
from tests.fedcli.atlas.vocabulary import objects


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return Bench(list(COHORTS.values()), tmp_path_factory.mktemp("written"), persons=60)


@pytest.mark.parametrize("name", COHORTS)
def test_a_written_cohort_gives_circes_rows(bench, name):
    outcome = bench.compare(COHORTS[name])
    assert outcome.ours == outcome.circe != []
    assert outcome.equal, outcome.persons


def features(expression):
    """Its keys in use, with their values where those are words of Circe's."""
    return {
        (key, value if key in ("Type", "Op", "DateField", "CountColumn") else None)
        for one in objects(expression)
        for key, value in one.items()
        if value and not key.isupper()
    }


def covering(library):
    """Small cohorts that together use every feature of the library."""
    left, sample = {number: features(cohort["expression"]) for number, cohort in library.items()}, []
    size = {number: len(str(cohort["expression"] | {"ConceptSets": []})) + 2000 for number, cohort in library.items()}
    while any(left.values()):
        sample.append(best := max(left, key=lambda number: len(left[number]) / size[number]))
        left = {number: unseen - left[best] for number, unseen in left.items()}
    return sample


def test_library_cohorts_that_cover_its_features_give_circes_rows(shared, tmp_path):
    library = read_library(shared / "atlas" / "cohorts.jsonl.gz")
    sample = {number: library[number]["expression"] for number in covering(library)}
    bench = Bench(list(sample.values()), tmp_path)
    outcomes = {number: bench.compare(expression) for number, expression in sample.items()}
    assert [number for number, outcome in outcomes.items() if not (outcome.equal and outcome.circe)] == []
