"""The warehouses on which the compiler is held against the interpreter."""

from functools import cache

import pytest

from tests.interpreter import data
from tests.interpreter.examples import LONG_RUN
from tests.tiny_site import EXACT, make_site

WAREHOUSES = ("duckdb", "postgres")  # each but the first names a fixture that can `host` a site's tables
WAREHOUSES += ("spark",) * bool(LONG_RUN)  # it takes seconds over each study, so a short run has a test of its own


@pytest.fixture(scope="module", params=WAREHOUSES)
def site_of(request, tmp_path_factory):
    opened = []
    server = None if request.param == "duckdb" else request.getfixturevalue(request.param)

    @cache
    def site_of(seed, size, policy=EXACT, tidy=False):
        persons, orphans = data.population(seed, size, tidy and bool(server))
        tables = data.as_csv(persons, orphans)
        opened.append(make_site(tmp_path_factory.mktemp("site"), policy, server, **tables))
        return opened[-1], persons

    site_of.on_a_server = bool(server)
    yield site_of
    for site in opened:
        site.close()
