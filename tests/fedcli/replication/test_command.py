"""The command, and the Book of OHDSI's study through a real site agent."""

import json

import pytest

from site_agent.config import Policy
from site_agent.creation import create_site
from specs.errors import InvalidInput
from specs.language.load import loads
from tests.fedcli.replication.protocols import replicate, text
from tests.network import write_sites


def test_celecoxib_agrees_with_the_book_of_ohdsi(shared, tmp_path):
    create_site(tmp_path / "gibleed", "gibleed", str(shared / "omop" / "gibleed"), policy=Policy(public_data=True))
    sites, page = write_sites(tmp_path / "sites.toml", tmp_path / "gibleed"), tmp_path / "report.html"
    result = json.loads(replicate("celecoxib_gi_bleed", "--sites", sites, "--report", page, "--format", "json").stdout)
    (outcome,) = result["replication"]["outcomes"]
    found = [outcome[f"replicated_{key}"] for key in ("estimate", "ci_low", "ci_high")]
    assert found == pytest.approx([1.34612, 1.10065, 1.65741], abs=1e-3)
    assert (outcome["verdict"], outcome["replicated_measure"]) == ("agrees", "hazard_ratio")
    assert (outcome["target_persons_low"], outcome["comparator_persons_high"]) == (1800, 830)
    assert outcome["target_events_low"] + outcome["comparator_events_low"] == 479
    html = page.read_text(encoding="utf-8")
    assert all(part in html for part in ("the replication agrees", "No deaths are recorded", ">Published</text>"))

    again = replicate("celecoxib_gi_bleed", "--run", result["run_id"])
    assert "Published   1.35 (1.10–1.66)" in again.stdout
    assert again.stderr == f"Run {result['run_id']}\n"
    (tmp_path / "other.yaml").write_text(text(), encoding="utf-8")
    with pytest.raises(InvalidInput, match="is not this protocol's study"):
        replicate(tmp_path / "other.yaml", "--run", result["run_id"])


def test_an_option_that_would_do_nothing_is_refused():
    with pytest.raises(InvalidInput, match="cannot go with --report"):
        replicate("glp1_dementia", "--plan-only", "--report", "x.html")


def test_a_shipped_protocol_is_a_start_for_ones_own(tmp_path):
    (tmp_path / "own.yaml").write_text(replicate("glp1_dementia", "--show").stdout, encoding="utf-8")
    done = replicate(tmp_path / "own.yaml", "--plan-only")
    assert loads(done.stdout).analyses[0].outcome == ("dementia",)
    assert "Departure from the original: The original weighted" in done.stderr
