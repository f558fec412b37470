from contextlib import closing
from unittest.mock import patch

import duckdb
import pytest
from sqlglot import exp

from site_agent.compile.vocabulary import links_from
from site_agent.warehouse.dialects.duck import DUCKDB
from site_agent.warehouse.dialects.postgres import POSTGRES
from site_agent.warehouse.sql import all_of, copied, nodes_of, sql
from tests.tiny_site import make_site


def test_an_alternative_stays_one_test_among_all():
    assert duckdb.sql(f"SELECT {all_of([sql('TRUE OR TRUE'), sql('FALSE')]).sql()}").fetchall() == [(False,)]


TEXT = 'SELECT t.a, "b", t.analyse, COALESCE(c, 1) /* why */ AS d FROM t WHERE a IN (1, 2) ORDER BY t.a'


def test_a_copy_is_sqlglots_and_shares_no_node():
    tree = sql(TEXT)
    tree.selects[0].meta["mark"] = True
    for ours, theirs, old in zip(nodes_of(copied(tree)), tree.copy().walk(), tree.walk(), strict=True):
        assert ours is not old and ours == theirs
        for slot in exp.Expression.__slots__:
            assert getattr(ours, slot) == getattr(theirs, slot), slot
        assert all(child.parent is ours for child in ours.iter_expressions())


@pytest.mark.parametrize("dialect", [DUCKDB, POSTGRES])
def test_rendering_quotes_what_sqlglot_does_and_leaves_the_tree_whole(dialect):
    tree = sql(TEXT)
    assert dialect.render(tree) == tree.sql(dialect.name)
    assert all(node.parent for node in nodes_of(tree)[1:])


def test_a_short_look_up_in_the_vocabulary_is_run_once_and_a_long_one_is_not_kept(tmp_path):
    links = [(1, 2, "Maps to"), (1, 3, "Is a"), *((4, n, "Is a") for n in range(200))]
    with closing(make_site(tmp_path, person=[(1, 8507, 1960, 1, 1)], concept_relationship=links)) as site:
        with patch.object(site.store, "fetch", wraps=site.store.fetch) as fetch:
            for _ in range(2):
                assert links_from(site.store, {1}, "Maps to") == {1: [2]}
                assert links_from(site.store, {1}, "Is a") == {1: [3]}
                assert len(links_from(site.store, {4}, "Is a")[4]) == 200
        assert fetch.call_count == 4
