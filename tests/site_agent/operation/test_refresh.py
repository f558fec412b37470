import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
import sqlglot

import tests
from fedcli.network.fanout import Network
from site_agent.cli.import_progress import Display
from site_agent.config import load_config
from site_agent.operation.refresh import refresh_site
from site_agent.privacy.audit import AUDIT_FILE, verify
from site_agent.site import create_site
from site_agent.warehouse.store import Store
from specs.errors import FedError, InvalidInput
from tests.commands import command
from tests.network import SITE_AGENT, count_of, counted, serving
from tests.site_agent.operation import full_disk
from tests.site_agent.operation.exports import PERIOD, diagnoses, export, site_in
from tests.site_agent.warehouse.sources import select, write

ROWS = "SELECT count(*) FROM condition_occurrence"


@pytest.fixture
def site(tmp_path):
    return site_in(tmp_path)


@pytest.fixture
def cdm(site):
    return site.parent / "cdm"


def test_only_changed_tables_are_read_and_the_refresh_is_audited(site, cdm):
    write(cdm, diagnoses(20))
    told = []
    done = refresh_site(site, progress=Display(told.append))
    assert [step.split()[1] for step in told if "Importing" in step] == ["condition_occurrence"]
    assert (select(site, ROWS), select(site, "SELECT count(*) FROM periods")) == ([(20,)], [(30,)])
    assert (done.before.release, done.after.release) == ("2024-03-01", "2024-03-01 (import 2)")
    line = json.loads((site / AUDIT_FILE).read_text())
    assert (line["event"], line["release"], line["tables"]) == ("refresh", done.after.release, done.changed)
    assert verify(site).fault is None
    assert (site / "store.duckdb").stat().st_mode & 0o077 == 0


def test_nothing_to_do_is_said_and_leaves_the_store_alone(site):
    before = (site / "store.duckdb").stat().st_ino
    done = command("site-agent", "refresh", site)
    assert (done.returncode, (site / "store.duckdb").stat().st_ino) == (0, before)
    assert "Nothing has changed" in done.stderr


def test_a_change_that_keeps_the_size_and_the_time_is_seen(site, cdm):
    before = (cdm / "condition_occurrence.csv").stat()
    write(cdm, diagnoses(12, "2016-06-01"))
    os.utime(cdm / "condition_occurrence.csv", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert refresh_site(site).changed == ["condition_occurrence"]


def test_the_date_format_is_remembered(tmp_path):
    site = site_in(tmp_path, "%d/%m/%Y")
    write(tmp_path / "cdm", diagnoses(1, "02/03/2015"))
    refresh_site(site)
    assert select(site, "SELECT month(condition_start_date) FROM condition_occurrence") == [(3,)]


def test_a_new_source_and_vocabulary_are_remembered_and_comments_stay(site, tmp_path):
    newer = write(export(tmp_path / "newer"), diagnoses(25))
    athena = write(
        tmp_path / "athena",
        {"CONCEPT.csv": "concept_id\tconcept_name\tdomain_id\tstandard_concept\n7\tGout\tCondition\tS\n"},
    )
    write(site, {"site.toml": "# Ours.\n" + (site / "site.toml").read_text()})
    refresh_site(site, str(newer), athena)
    assert (select(site, ROWS), select(site, "SELECT concept_id FROM concept")) == ([(25,)], [(7,)])
    assert (load_config(site).source, load_config(site).vocabulary) == (str(newer), str(athena))
    assert (site / "site.toml").read_text().startswith("# Ours.")
    assert refresh_site(site).changed == []


def test_of_a_database_only_changed_tables_are_read(cdm, tmp_path):
    with duckdb.connect(tmp_path / "cdm.duckdb") as source:
        source.execute(f"CREATE TABLE person AS FROM '{cdm / 'person.csv'}'")
        source.execute(f"CREATE VIEW condition_occurrence AS FROM '{cdm / 'condition_occurrence.csv'}'")
    create_site(tmp_path / "south", "south", str(tmp_path / "cdm.duckdb"))
    write(cdm, diagnoses(12, "2016-06-01"))
    assert refresh_site(tmp_path / "south").changed == ["condition_occurrence"]


def test_a_bad_file_changes_nothing(site, cdm):
    write(cdm, diagnoses(20, "never"))
    with pytest.raises(InvalidInput, match=r"condition_occurrence\.csv, line 2"):
        refresh_site(site)
    assert (select(site, ROWS), (site / ".import").exists()) == ([(12,)], False)


@pytest.mark.parametrize("left", [{}, diagnoses(0)], ids=["no file", "only a header"])
def test_a_table_that_has_gone_is_dropped_only_on_request(site, cdm, left):
    (cdm / "condition_occurrence.csv").unlink()
    write(cdm, left)
    with pytest.raises(InvalidInput, match="no longer has rows of condition_occurrence"):
        refresh_site(site)
    assert select(site, ROWS) == [(12,)]
    refresh_site(site, str(cdm))
    assert select(site, ROWS) == [(0,)]


def test_an_export_in_which_nobody_is_observed_is_refused(site, cdm):
    export(cdm, observation_period=PERIOD + "1,2010-01-01,\n")
    with pytest.raises(InvalidInput, match=r"usable observation period \(30 of 30\)"):
        refresh_site(site)
    assert select(site, "SELECT count(*) FROM periods") == [(30,)]


def test_on_a_disk_that_fills_at_any_step_the_data_stay(tmp_path):
    private = ["unshare", "--map-root-user", "--mount"]
    mount = ["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", tmp_path]
    if not shutil.which("unshare") or subprocess.run([*private, *mount], capture_output=True).returncode:
        pytest.skip("a small disk needs a mount namespace")
    script = f"{shlex.join(map(str, mount))} && exec " + shlex.join(
        [sys.executable, "-m", full_disk.__name__, str(tmp_path)]
    )
    done = subprocess.run(
        [*private, "sh", "-c", script], capture_output=True, text=True, cwd=Path(tests.__path__[0]).parent
    )
    assert done.returncode == 0, done.stderr
    *cramped, roomy = map(json.loads, done.stdout.splitlines())
    assert len(cramped) >= 3
    for attempt in cramped:
        assert re.search("is full|No space left", attempt.pop("error"))
        assert attempt == {"exit": 1, "rows": 12, "source": "cdm", "audited": 0, "scratch": False}
    assert roomy == {"rows": 20, "source": "newer", "audited": 1, "scratch": False}


def test_an_export_that_is_still_being_written_is_refused(site, cdm):
    write(cdm, diagnoses(15))
    with pytest.raises(FedError, match="changed while"):
        refresh_site(site, progress=Display(lambda _: write(cdm, diagnoses(20))))
    assert select(site, ROWS) == [(12,)]


def test_without_its_audit_line_the_data_stay(site, cdm):
    write(cdm, diagnoses(20))
    (site / AUDIT_FILE).mkdir()
    with pytest.raises(FedError, match="audit log"):
        refresh_site(site)
    assert select(site, ROWS) == [(12,)]


def test_a_damaged_store_is_made_anew(site):
    write(site, {"store.duckdb": "damaged"})
    refresh_site(site)
    assert select(site, ROWS) == [(12,)]


def test_an_open_store_keeps_the_old_data_and_the_next_one_has_the_new(site, cdm):
    with Store.open(site) as running:
        write(cdm, diagnoses(20))
        refresh_site(site)
        assert select(site, ROWS) == [(20,)]
        assert running.fetch(sqlglot.parse_one(ROWS))[0][0].as_py() == 12


def test_an_agent_serves_through_a_killed_refresh_and_then_sees_the_next(site, cdm, monkeypatch):
    with serving(site) as (agent,):
        monkeypatch.setenv(agent.token_env, agent.token)
        with Network([agent.site]) as network:

            def asked(name):
                (answer,) = network.submit(count_of(), name)
                return counted(answer.cells)[0], answer.description.release

            write(cdm, diagnoses(20))
            os.mkfifo(cdm / "measurement.csv")  # nobody writes to it, so the import waits there
            with subprocess.Popen([*SITE_AGENT, "refresh", site], stderr=subprocess.PIPE, text=True) as stuck:
                try:
                    assert any("measurement" in line for line in stuck.stderr)
                    with pytest.raises(FedError, match="Another import"):
                        refresh_site(site)
                    assert asked("during") == (12, "2024-03-01")
                finally:
                    stuck.kill()
            assert (site / ".import" / "store.duckdb").exists()
            assert asked("killed") == (12, "2024-03-01")

            (cdm / "measurement.csv").unlink()
            refresh_site(site)
            assert asked("after") == (20, "2024-03-01 (import 2)")
            assert not (site / ".import").exists()
