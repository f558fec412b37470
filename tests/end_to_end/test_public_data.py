"""The real commands on public OMOP data, against answers worked out with plain SQL."""

import csv
import io
import shutil

import duckdb
import pytest

import fedcli
from specs.language.load import parse
from tests.commands import CASES, bounds, command, fed_json, row
from tests.network import serving, write_sites

THREE = ("synthea1k", "synthea27nj", "mimic_iv_demo")


@pytest.fixture(scope="module")
def exact(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exact")
    for name in (*THREE, "gibleed", "synpuf1k"):
        vocabulary = [] if name == "gibleed" else ["--vocabulary", shared / "vocab"]
        source = ["--cdm", shared / "omop" / name, *vocabulary]
        done = command("site-agent", "init", folder / name, "--name", name, *source, "--public-data")
        assert done.returncode == 0, done.stderr
    return folder


def sites(folder, *names):
    return write_sites(folder / f"{'-'.join(names)}.toml", *(folder / name for name in names))


def test_exact_sites_add_up_and_one_without_the_concept_says_so(exact):
    result = fed_json("run", CASES / "diabetes_count.yaml", "--sites", sites(exact, *THREE, "gibleed"), exits=3)
    assert [bounds(row(result, "persons", name)) for name in THREE] == [(68, 68), (1, 1), (18, 18)]
    assert bounds(row(result, "persons")) == (87, 87)
    assert [site["status"] for site in result["sites"]] == ["ok", "ok", "ok", "cannot_answer"]
    assert "201826" in result["sites"][3]["message"]


def test_a_trusted_requester_gets_ranges_over_http(exact, tmp_path, monkeypatch):
    for name in THREE:
        settings = shutil.copytree(exact / name, tmp_path / name) / "site.toml"
        settings.write_text(
            settings.read_text().replace("= true", "= false").replace("trusted = false", "trusted = true")
        )
    with serving(*(tmp_path / name for name in THREE)) as agents:
        for agent in agents:
            monkeypatch.setenv(agent.token_env, agent.token)
        listed = write_sites(tmp_path / "sites.toml", *agents)
        result = fed_json("run", CASES / "diabetes_count.yaml", "--sites", listed)
        in_python = fedcli.run(CASES / "diabetes_count.yaml", sites=listed).rows.to_pylist()
        as_csv = command("fed", "run", CASES / "diabetes_count.yaml", "--sites", listed, "--format", "csv").stdout
    assert [bounds(row(result, "persons", name)) for name in THREE] == [(66, 70), (0, 10), (16, 20)]
    assert bounds(row(result, "persons")) == (82, 100)
    assert [(one["site"], *bounds(one)) for one in in_python] == [(one["site"], *bounds(one)) for one in result["rows"]]
    assert len(list(csv.DictReader(io.StringIO(as_csv)))) == len(result["rows"])


def test_risk_of_bleeding_by_sex(exact):
    result = fed_json("run", CASES / "gi_bleed_risk.yaml", "--sites", sites(exact, "gibleed"))
    for stratum, cases, at_risk in (({}, 196, 1538), ({"sex": "female"}, 100, 766), ({"sex": "male"}, 96, 772)):
        for site in ("gibleed", "pooled"):
            found = row(result, "risk", site, **stratum)
            assert (bounds(found), bounds(found, "denominator")) == ((cases, cases), (at_risk, at_risk))
            assert found["estimate"] == pytest.approx(cases / at_risk)


def test_incidence_of_bleeding(exact):
    result = fed_json("run", CASES / "gi_bleed_incidence.yaml", "--sites", sites(exact, "gibleed"))
    rate = row(result, "rate")
    assert bounds(rate) == (124, 124)
    assert rate["denominator_low"] == pytest.approx(260_175 / 365.25)
    assert rate["estimate"] == pytest.approx(174.079, abs=5e-4)
    assert bounds(row(result, "at_risk")) == (830, 830)


def test_a_threshold_is_converted_and_a_site_without_units_cannot_answer(exact):
    result = fed_json("run", CASES / "high_glucose.yaml", "--sites", sites(exact, "synthea27nj", "synthea1k"), exits=3)
    assert bounds(row(result, "persons", "synthea27nj")) == (6, 6)
    assert result["sites"][1]["status"] == "cannot_answer"
    assert "units" in result["sites"][1]["message"]


def test_a_site_with_only_eras_names_the_mend(exact):
    result = fed_json("run", CASES / "diabetes_count.yaml", "--sites", sites(exact, "synpuf1k"), exits=1)
    assert result["sites"][0]["status"] == "cannot_answer"
    assert "table: condition_era" in result["sites"][0]["message"]


def test_a_question_finds_hypertension_under_either_code(exact, shared):
    result = fed_json("ask", "How many women had hypertension?", "--sites", sites(exact, *THREE))
    (wanted,) = parse(result["spec"]).concepts.values()
    listed, excluded = ([item.id for item in items] for items in (wanted.include, wanted.exclude))
    below = "SELECT descendant_concept_id FROM read_csv($1, delim = '\t') WHERE ancestor_concept_id IN"
    for name in THREE:
        files = {path.stem.lower(): f"'{path}'" for path in (shared / "omop" / name).glob("*.csv")}
        (expected,) = (
            duckdb.connect()
            .execute(
                f"""SELECT count(DISTINCT person_id)
                FROM {files["condition_occurrence"]} JOIN {files["person"]} USING (person_id)
                JOIN {files["observation_period"]} USING (person_id)
                WHERE gender_concept_id = 8532
                  AND condition_start_date BETWEEN observation_period_start_date AND observation_period_end_date
                  AND (condition_concept_id IN $2 OR condition_concept_id IN ({below} $2))
                  AND condition_concept_id NOT IN ({below} $3)""",
                [str(shared / "vocab" / "CONCEPT_ANCESTOR.csv"), listed, excluded],
            )
            .fetchone()
        )
        assert expected > 0
        assert bounds(row(result, "persons", name)) == (expected, expected)
