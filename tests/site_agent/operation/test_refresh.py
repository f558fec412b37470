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
from site_agent.creation import create_site
from site_agent.operation.refresh import refresh_site
from site_agent.steward.audit import AUDIT_FILE, verify
from site_agent.warehouse.store import Store
from specs.errors import FedError, InvalidInput
from tests.commands import command
from tests.network import SITE_AGENT, count_of, counted, serving
from tests.site_agent.operation import full_disk
from tests.site_agent.operation.exports import PERIOD, diagnoses, export, site_in
from tests.site_agent.warehouse.sources import MEASUREMENT, select, write

ROWS = "SELECT count(*) FROM condition_occurrence"


@pytest.fixture
def site(tmp_path):
    return site_in(tmp_path)


@pytest.fixture(scope="module")
def unchanged(tmp_path_factory):
    """For refreshes from other folders, which are refused."""
    return site_in(tmp_path_factory.mktemp("unchanged"))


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
    write(tmp_path / "cdm", diagnoses(12, "02/03/2016"))
    refresh_site(site)
    assert select(site, "SELECT DISTINCT month(condition_start_date) FROM condition_occurrence") == [(3,)]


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


@pytest.mark.parametrize("left", [{}, diagnoses(0)], ids=["no file", "only a header"])
def test_a_table_that_has_gone_is_dropped_only_on_request(site, cdm, left):
    (cdm / "condition_occurrence.csv").unlink()
    write(cdm, left)
    with pytest.raises(InvalidInput, match="no longer has rows of condition_occurrence"):
        refresh_site(site, str(cdm))
    assert select(site, ROWS) == [(12,)]
    refresh_site(site, accept=True)
    assert select(site, ROWS) == [(0,)]


def test_a_table_that_shrinks_is_kept_until_staff_accept_it(site, cdm):
    write(cdm, diagnoses(1))
    refused = command("site-agent", "refresh", site, "--cdm", cdm)
    assert (refused.returncode, select(site, ROWS), (site / AUDIT_FILE).exists()) == (2, [(12,)], False)
    assert re.search(r"had 12 rows, and now has 1\.(.|\n)*--accept", refused.stderr)
    assert command("site-agent", "refresh", site, "--accept").returncode == 0
    assert json.loads((site / AUDIT_FILE).read_text())["accepted"] == ["condition_occurrence has shrunk"]
    assert (select(site, ROWS), refresh_site(site).changed) == ([(1,)], [])


def test_erasing_a_patient_needs_no_flag_though_the_newest_rows_go(tmp_path):
    labs, newest = MEASUREMENT + "1,5,2015-01-01,1\n" * 200, "29,5,2019-01-01,1\n" * 15
    site = site_in(tmp_path, measurement=labs + newest)
    cdm = write(export(tmp_path / "cdm", measurement=labs), diagnoses(9))
    with pytest.raises(InvalidInput, match=r"^measurement now ends on 2015-01-01, and it had 15 later rows\. The data"):
        refresh_site(site)
    write(cdm, {"person.csv": (cdm / "person.csv").read_text().replace("29,8532,1960\n", "")})
    assert refresh_site(site).accepted == []


TWELVE = diagnoses(12)["condition_occurrence.csv"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"person": "person_id,gender_concept_id,year_of_birth\n1,8532,1960\n"}, "person had 30 rows, and now has 1"),
        ({"concept": "concept_id,concept_name,domain_id,standard_concept\n"}, "no longer has rows of concept"),
        (
            {"condition_occurrence": TWELVE.replace("\n", "\n99", 12)},
            "12 persons that a study can count, and now has 0",
        ),
        ({"condition_occurrence": TWELVE + TWELVE.partition("\n")[2]}, "now has 24, of which 12 repeat"),
        ({"condition_occurrence": TWELVE.replace("2015", "2014")}, "now ends on 2014-06-01, and it had 12 later"),
        ({"cdm_source": "source_release_date,cdm_version\n2024-02-01,5.4\n"}, "as 2024-02-01, and it was 2024-03-01"),
        ({"observation_period": PERIOD + "1,2010-01-01,2020-12-31\n" * 30}, "30 persons that a study can count"),
        ({"observation_period": PERIOD + "1,2010-01-01,2009-01-01\n"}, r"usable observation period \(30 of 30\)"),
        ({"condition_occurrence": diagnoses(20, "never")["condition_occurrence.csv"]}, r"occurrence\.csv, line 2"),
    ],
)
def test_a_worse_export_in_a_new_folder_is_refused(unchanged, tmp_path, files, message):
    site = unchanged
    before = (site / "store.duckdb").stat().st_ino, load_config(site).source
    with pytest.raises(InvalidInput, match=message):
        refresh_site(site, str(export(tmp_path / "next", **files)))
    assert ((site / "store.duckdb").stat().st_ino, load_config(site).source) == before
    assert not (site / ".import").exists()


def test_a_small_last_part_is_missed(site, cdm):
    write(cdm, {f"death_{n}.csv": f"person_id,death_date\n{n},2020-01-01\n" for n in (1, 2, 3)})
    refresh_site(site)
    (cdm / "death_3.csv").unlink()
    with pytest.raises(InvalidInput, match=r"its part death_3\.csv"):
        refresh_site(site)


def test_a_gap_in_the_parts_is_accepted_once_and_another_gap_is_not(site, cdm):
    write(cdm, {f"death_{n}.csv": f"person_id,death_date\n{n},2020-01-01\n" for n in (1, 3)})
    with pytest.raises(InvalidInput, match="lack death_2"):
        refresh_site(site)
    refresh_site(site, accept=True)
    write(cdm, diagnoses(20))
    assert refresh_site(site).changed == ["condition_occurrence"]
    assert refresh_site(site).changed == []
    write(cdm, {"death_5.csv": "person_id,death_date\n5,2020-01-01\n"})
    with pytest.raises(InvalidInput, match="lack death_2, death_4"):
        refresh_site(site)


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


@pytest.mark.parametrize("later", [diagnoses(20), {"condition_occurrence_2.csv": TWELVE}], ids=["rows", "a part"])
def test_an_export_that_is_still_being_written_is_refused(site, cdm, later):
    write(cdm, diagnoses(15))
    with pytest.raises(FedError, match="changed while"):
        refresh_site(site, progress=Display(lambda _: write(cdm, later)))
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
