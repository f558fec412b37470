"""A store of every version opens, stays as it is, and gives today's numbers."""

import lzma
from contextlib import closing

import pytest

from site_agent.operation.doctor import examine
from site_agent.study import Site
from site_agent.warehouse import STORE_FILE
from site_agent.warehouse.catalog import Catalog
from tests.release.sample_store import SAMPLES, TABLES
from tests.tiny_site import cells_of, make_site

STUDY = """
    variables: {age: {field: age}}
    events: {ill: {table: condition, pick: first}, died: {table: death}}
    cohort: {entry: ill}
    by: [sex]
    analyses: [{kind: incidence, outcome: died, days: [1, null]}, {kind: distribution, variable: age}]
"""


@pytest.mark.parametrize("version", range(2, Catalog.model_fields["version"].default + 1))
def test_a_store_with_faults_gives_the_right_numbers(tmp_path, version):
    make_site(tmp_path, **TABLES).close()
    store, stored = tmp_path / "site" / STORE_FILE, lzma.decompress((SAMPLES / f"{version}.duckdb.xz").read_bytes())
    store.write_bytes(stored)
    with closing(Site(store.parent)) as site:
        cells = cells_of(site, STUDY)
    assert [cells["incidence", "members", sex].sum.low for sex in ("female", "unknown")] == [943, 30]
    assert (cells["incidence", "cases"].persons.low, cells["distribution", "values"].sum.low) == (1, 59)
    assert "dated before birth (1)" in " ".join(check.finding for check in examine(store.parent, quick=True))
    assert store.read_bytes() == stored
