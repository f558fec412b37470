"""`fed literature`, against a local stand-in for PubMed."""

import csv
import io
import json
import socket
import subprocess
import sys
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from fedcli.cli import app
from fedcli.knowledge.literature import find_papers
from fedcli.runs.store import keep_run
from specs.errors import FedError, InvalidInput
from specs.protocol.cells import to_arrow
from tests.fedcli.knowledge.eutils import KEY, serving
from tests.fedcli.report.results import result, site

QUESTION = "Is celecoxib linked to GI bleeding?"
QUERY = "celecoxib AND (gastrointestinal bleeding)"
LIMITED = {"error": "API rate limit exceeded", "count": "11"}
AT_ONCE = {"Retry-After": "0"}


@pytest.fixture(autouse=True)
def pubmed(tmp_path, monkeypatch):
    with serving() as server:
        for name, value in {"FED_HOME": tmp_path, "FED_PUBMED_URL": server.url, "NCBI_API_KEY": KEY}.items():
            monkeypatch.setenv(name, str(value))
        monkeypatch.delenv("NCBI_EMAIL", raising=False)
        yield server


def fed(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_titles_stay_text_and_a_paper_without_a_summary_keeps_its_place(pubmed):
    found = json.loads(fed("literature", QUESTION, "--format", "json").stdout)
    assert (found["query"], found["total"], found["cached"]) == (QUERY, 4, False)
    assert found["papers"][0] == {
        "pmid": "101",
        "title": "Celecoxib and gastrointestinal bleeding in CYP2C9 carriers & others.",
        "authors": ["First A", "Second B", "Third C"],
        "journal": "Test J",
        "year": 2019,
        "doi": "10.5555/101",
        "types": ["Journal Article"],
        "retracted": False,
        "url": "https://pubmed.ncbi.nlm.nih.gov/101/",
    }
    assert (found["papers"][3]["pmid"], found["papers"][3]["title"]) == ("104", None)
    shown = fed("literature", QUESTION)
    assert "[red]Celecoxib[/red]" in shown.stdout and "\x1b" not in shown.stdout
    assert "RETRACTED. Celecoxib prevents" in shown.stdout and "From the cache" in shown.stderr
    assert "About/disclaimer.html" in shown.stdout
    rows = list(csv.DictReader(io.StringIO(fed("literature", QUESTION, "--format", "csv").stdout)))
    assert rows[1]["title"].startswith("'=1+1") and len(rows) == 4
    assert len(pubmed.requests) == 2


def test_a_run_sends_only_its_terms_and_its_report_lists_the_papers_without_a_request(pubmed, tmp_path):
    run = result(
        {"kind": "risk", "outcome": "bleed", "days": [1, 60]},
        [site("north", "risk", [("members", {}, 400), ("cases", {}, 37), ("lost", {}, 0)], exact=True)],
        title="Project Kestrel",
        concepts={"north_drug": {"include": [1118084]}, "secret": {"include": [192671]}},
        events={
            "use": {"table": "drug", "concepts": "north_drug"},
            "bleed": {"table": "condition", "concepts": "secret"},
        },
        cohort={"entry": "use"},
    )
    answers = [replace(one, arrow=to_arrow(one.cells)) for one in run.answers]
    keep_run(replace(run, answers=answers, run_id="20240630-101010-3fa9c2d1"))
    assert fed("literature", "last", "--query-only").stdout == f"{QUERY}\n"
    with pytest.raises(InvalidInput, match="no run '3fa9c2d2'"):
        fed("literature", "3fa9c2d2")
    assert fed("literature", "Is pain common at North?", "--query-only").stdout == "pain\n"
    assert pubmed.requests == []

    shown = fed("literature", "3fa9c2d1").stdout
    assert shown.index("At north") < shown.index(QUERY) < shown.index("CYP2C9")
    always = {"db": "pubmed", "retmode": "json", "tool": "fed", "api_key": KEY}
    sent = [always | {"term": QUERY, "retmax": "10", "sort": "relevance"}, always | {"id": "101,102,103,104"}]
    fed("report", "last", "--output", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "&lt;script&gt;gastrointestinal" in page and "<script>" not in page
    assert pubmed.requests == sent


def test_terms_that_pubmed_ignored_are_named():
    assert "PubMed searched without: zorbitol." in fed("literature", "zorbitol in type 2 diabetes").stdout
    assert "None. Fewer or broader terms" in fed("literature", "zorbitol").stdout


def test_the_cache_ages_and_is_refreshed(pubmed, tmp_path):
    assert [find_papers(QUERY, limit).cached for limit in (2, 1, 3)] == [False, True, False]
    assert not find_papers(QUERY, refresh=True).cached
    (file,) = (tmp_path / "literature").glob("search-*.json")
    good = json.loads(file.read_text())
    file.write_text(json.dumps(good | {"fetched": "2020-01-01T00:00:00Z"}))
    pubmed.faults = [(403, "<html>Blocked</html>", {})]
    assert find_papers(QUERY).warnings == [
        "PubMed refused the search: HTTP 403. These papers are from an older search."
    ]
    assert not find_papers(QUERY).cached
    for unusable in ("{", json.dumps(good | {"version": 2})):
        file.write_text(unusable)
        assert not find_papers(QUERY).cached


def test_processes_keep_to_three_requests_a_second_together(pubmed, monkeypatch):
    monkeypatch.delenv("NCBI_API_KEY")
    code = (
        "from fedcli.knowledge.literature import *; print(flush=True); input(); find_papers('celecoxib', refresh=True)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    processes = [subprocess.Popen([sys.executable, "-c", code], **pipes) for _ in range(2)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        process.stdin.write(b"\n")
    for process in processes:
        process.communicate(timeout=60)
    assert ([process.returncode for process in processes], len(pubmed.requests), pubmed.turned_away) == ([0, 0], 4, 0)


def test_a_rate_limit_or_an_outage_is_tried_again(pubmed):
    pubmed.faults = [(429, LIMITED, AT_ONCE), (200, LIMITED, AT_ONCE), (502, "Bad gateway", AT_ONCE)]
    assert find_papers(QUERY).found.total == 4


@pytest.mark.parametrize(
    ("faults", "said"),
    [
        ([(429, LIMITED, AT_ONCE)] * 4, "rate limit was exceeded"),
        ([(429, LIMITED, {"Retry-After": "3600"})], "rate limit was exceeded"),
        ([(200, {"esearchresult": {"ERROR": "Search Backend failed"}}, {})], "refused the search: Search Backend"),
        ([(200, "<html>Sign in to the guest network</html>", {})], "did not answer as NCBI"),
        ([(200, {"esearchresult": {"count": "1", "idlist": ["../x"]}}, {})], "did not answer as NCBI"),
    ],
)
def test_a_fault_is_never_taken_for_no_papers(pubmed, faults, said):
    pubmed.faults = list(faults)
    with pytest.raises(FedError, match=said):
        find_papers(QUERY)
    assert len(pubmed.requests) == len(faults)


def test_bad_settings_are_named_and_the_key_is_not_shown(monkeypatch):
    monkeypatch.setenv("NCBI_API_KEY", "mistyped")
    with pytest.raises(InvalidInput, match="does not accept NCBI_API_KEY") as raised:
        find_papers(QUERY)
    assert "mistyped" not in str(raised.value)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("FED_PUBMED_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(FedError, match="could not be reached"):
            find_papers(QUERY)
    monkeypatch.setenv("FED_PUBMED_URL", "eutils")
    with pytest.raises(InvalidInput, match="FED_PUBMED_URL"):
        find_papers(QUERY)
