"""A warehouse that shows the agent only some of its rows gives no number."""

import json
from contextlib import closing, suppress

import pytest

from site_agent.compile.local import NotWhole
from site_agent.creation import create_site
from site_agent.operation.doctor import examine
from site_agent.operation.refresh import refresh_site
from site_agent.operation.status import status_of
from site_agent.steward.audit import AUDIT_FILE
from site_agent.study import Site
from site_agent.warehouse.address import parse_address
from site_agent.warehouse.drivers import driver_for
from site_agent.warehouse.drivers import postgres as driver
from specs.errors import InvalidInput
from tests.commands import command
from tests.tiny_site import EXACT, ask
from tests.warehouses.ward import ILL, persons_in

TABLE = "cdm.condition_occurrence"
KEEP = f"CREATE TABLE kept AS TABLE {TABLE};"
A_TENTH = f"{KEEP} TRUNCATE {TABLE}; INSERT INTO {TABLE} SELECT * FROM kept LIMIT (SELECT count(*) / 10 FROM kept);"
GROW = f"INSERT INTO {TABLE} SELECT person_id, 201826, '2016-01-01' FROM cdm.person, generate_series(1, 10);"
SECURE = "ALTER TABLE {0} ENABLE ROW LEVEL SECURITY; CREATE POLICY some_rows ON {0} USING ({1});"
HALF = SECURE.format(TABLE, "person_id % 2 = 0")
BASE = f"ALTER TABLE {TABLE} RENAME TO base; {SECURE.format('cdm.base', 'person_id % 2 = 0')}"
VIEW = f"{BASE} CREATE VIEW {TABLE} AS TABLE cdm.base; GRANT SELECT ON {TABLE} TO PUBLIC;"
PARTED = f"""{KEEP} DROP TABLE {TABLE}; CREATE TABLE {TABLE} (LIKE kept) PARTITION BY RANGE (person_id);
    CREATE TABLE cdm.rest PARTITION OF {TABLE} DEFAULT; INSERT INTO {TABLE} TABLE kept;
    GRANT SELECT ON {TABLE} TO PUBLIC;"""


@pytest.fixture
def site(ward, tmp_path):
    create_site(tmp_path / "site", "ward", ward.url, policy=EXACT)
    with closing(Site(tmp_path / "site")) as site:
        assert persons_in(site, ILL) == 30
        yield site


def warehouse_check(site):
    return next(check for check in status_of(site.folder).checks if check.subject == "warehouse")


@pytest.mark.parametrize("change", [A_TENTH, f"DELETE FROM {TABLE} WHERE person_id > 3"])
def test_a_table_that_is_a_tenth_loaded_is_reloading_until_staff_accept_it(ward, site, change):
    ward.run(change)
    error = ask(site, ILL).reply.error
    assert (error.code, any(map(str.isdigit, error.message))) == ("reloading", False)
    assert "had 30 rows, and has 3" in warehouse_check(site).finding
    with pytest.raises(InvalidInput, match="--accept"):
        refresh_site(site.folder)
    refresh_site(site.folder, accept=True)
    with closing(Site(site.folder)) as refreshed:
        assert persons_in(refreshed, ILL) == 3


def test_what_a_table_has_grown_to_is_remembered_until_a_refresh(ward, site):
    ward.run(GROW)
    assert persons_in(site, ILL) == 100
    ward.run(f"DELETE FROM {TABLE} WHERE condition_start_date = '2016-01-01'")
    assert ask(site, ILL).reply.error.code == "reloading"
    with closing(Site(site.folder)) as restarted:
        assert ask(restarted, ILL).reply.error.code == "reloading"
    assert any("had 1,030 rows, and has 30" in check.finding for check in examine(site.folder, quick=True))
    with pytest.raises(InvalidInput, match="had 1,030 rows"):
        refresh_site(site.folder)
    refresh_site(site.folder, accept=True)
    assert warehouse_check(site).level == "ok"


def test_a_load_that_begins_and_ends_within_a_study_is_seen(ward, site, monkeypatch):
    compile_study, look = site.prepare, site.local.check_whole

    def then_thinned(*arguments):
        compiled = compile_study(*arguments)
        ward.run(A_TENTH)
        monkeypatch.setattr(site.local, "check_whole", once_loaded)
        return compiled

    def once_loaded():
        ward.run(f"INSERT INTO {TABLE} TABLE kept EXCEPT TABLE {TABLE}")
        return look()

    monkeypatch.setattr(site, "prepare", then_thinned)
    assert ask(site, ILL).reply.error.code == "reloading"


def test_a_big_table_is_counted_only_when_the_server_signals_a_change(ward, site, monkeypatch):
    monkeypatch.setattr(driver, "QUICKLY_COUNTED", 0)
    ward.run(PARTED)
    persons_in(site, ILL)
    sent, batches = [], site.warehouse.driver.batches
    monkeypatch.setattr(site.warehouse.driver, "batches", lambda text: sent.append(text) or batches(text))

    def is_counted():
        sent.clear()
        with suppress(NotWhole):
            site.local.check_whole()
        return any("condition_occurrence" in one for one in sent)

    ward.run("DROP TABLE kept")
    assert not (is_counted() and is_counted())  # the load's statistics may have come just now
    ward.run("TRUNCATE cdm.rest")
    assert is_counted()


@pytest.mark.parametrize(
    ("change", "hides"),
    [
        (HALF, True),
        (f"ALTER TABLE {TABLE} ENABLE ROW LEVEL SECURITY", True),
        (SECURE.format(TABLE, "true"), False),
        (SECURE.format(TABLE, "true") + f"CREATE POLICY few ON {TABLE} AS RESTRICTIVE USING (person_id > 1)", True),
        (HALF + "ALTER ROLE {login} BYPASSRLS", False),
        (HALF + f"ALTER TABLE {TABLE} OWNER TO {{login}}", False),
        (HALF + f"ALTER TABLE {TABLE} OWNER TO {{login}}, FORCE ROW LEVEL SECURITY", True),
        (VIEW, False),  # a superuser owns it
        (VIEW + f"ALTER VIEW {TABLE} SET (security_invoker = on)", True),
        (VIEW + f"ALTER VIEW {TABLE} OWNER TO pg_read_all_data", True),
        (PARTED + HALF, True),
        (
            f"{BASE} CREATE MATERIALIZED VIEW {TABLE} AS TABLE cdm.base; GRANT SELECT ON {TABLE} TO PUBLIC;"
            f"ALTER TABLE {TABLE} OWNER TO pg_read_all_data; REFRESH MATERIALIZED VIEW {TABLE}",
            True,
        ),
        (PARTED + SECURE.format("cdm.rest", "false"), False),
    ],
)
def test_a_policy_is_found_just_where_it_hides_rows_from_the_login(ward, change, hides):
    ward.run(change.format(login=ward.login))
    with closing(driver_for(parse_address(ward.url))) as server:
        assert (next(server.batches(f"SELECT count(*) FROM {TABLE}"))[0][0].as_py() < 30) == hides
        assert bool(server.states({"events": tuple(TABLE.split("."))})["events"].doubts) == hides


def test_staff_are_told_of_a_policy_and_accept_that_one_alone(ward, tmp_path):
    ward.run(HALF)
    made = command("site-agent", "init", tmp_path / "site", "--name", "ward", "--cdm", ward.url, "--public-data")
    assert (made.returncode, "some_rows" in made.stderr, "--accept" in made.stderr) == (0, True, True)
    with closing(Site(tmp_path / "site")) as site:
        reply = ask(site, ILL).reply
        assert (reply.status, "row-level security" in reply.error.message) == ("cannot_answer", True)
        assert "some_rows" not in reply.model_dump_json()
        assert "BYPASSRLS" in warehouse_check(site).mend
    with pytest.raises(InvalidInput, match="Row-level security"):
        refresh_site(site.folder)
    refresh_site(site.folder, accept=True)
    line = json.loads((site.folder / AUDIT_FILE).read_text().splitlines()[-1])
    assert line["accepted"] == ["row-level security applies to condition_occurrence"]
    ward.run(GROW)
    refresh_site(site.folder)
    with closing(Site(site.folder)) as site:
        assert persons_in(site, ILL) == 50
        ward.run(f"ALTER POLICY some_rows ON {TABLE} USING (person_id % 2 = 1)")
        assert ask(site, ILL).reply.status == "cannot_answer"
