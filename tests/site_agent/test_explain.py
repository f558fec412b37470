import duckdb

from tests.commands import CASES, command
from tests.network import tiny_site


def test_staff_can_run_the_sql_that_is_shown(tmp_path):
    site = tiny_site(tmp_path / "north", diabetics=37)
    shown = command("site-agent", "explain", site, CASES / "diabetes_count.yaml").stdout
    assert shown.startswith("-- Patients with type 2 diabetes")
    assert command("site-agent", "explain", CASES / "diabetes_count.yaml", cwd=site).stdout == shown
    with duckdb.connect(site / "store.duckdb", read_only=True) as store:
        assert store.execute(shown).fetchone()[-1] == 37
    assert not (site / "audit.jsonl").exists()


def test_a_study_that_the_site_cannot_answer_says_why(tmp_path):
    done = command("site-agent", "explain", tiny_site(tmp_path / "north", 1), CASES / "high_glucose.yaml")
    assert (done.returncode, done.stdout) == (1, "")
    assert "measurement table" in done.stderr
