"""The demo network, from the README's command to each example study, against plain SQL on the same stores."""

import json
import re
import subprocess
import tomllib
from collections import Counter
from functools import cache
from importlib.resources import files
from itertools import groupby

import duckdb
import psutil
import pytest
import tomlkit

from fedcli.documents.export import to_json
from fedcli.documents.report import Report
from fedcli.replication.plan import plan_replication
from fedcli.replication.protocol import protocol_text, read_protocol
from fedcli.replication.verdict import judge
from fedcli.toolbox import Toolbox
from site_agent.synth.catalogue import ID
from site_agent.synth.truths import EFFECTS, LINK, PREVALENCE, REACTION, RISKS
from specs.language.load import load
from tests.commands import BIN, bounds, command, fed_json, process, row
from tests.network import until

SITES = ("north", "south", "lakeside")
EXAMPLES = {path.stem: path for path in sorted(files("specs.library").joinpath("studies").glob("*.yaml"))}
QUESTION = "What is the risk of GI bleeding within 60 days of starting celecoxib, by sex?"


@pytest.fixture(scope="module")
def network(demo):
    with Toolbox(demo=True) as toolbox:
        assert toolbox.site_names() == list(SITES)
        yield toolbox


@pytest.fixture(scope="module")
def example(network):
    return cache(lambda name: network.run(EXAMPLES[name]))


@pytest.fixture(scope="module")
def released(network):
    """The JSON of an example, asked for without noise."""
    run = cache(lambda name: network.submit(network.checked(EXAMPLES[name]), precision="precise"))
    return lambda name: json.loads(to_json(Report(run(name))))


@pytest.fixture(params=SITES)
def store(request, demo):
    """A site's name, and a way to query its rows."""
    with duckdb.connect(demo / request.param / "store.duckdb", read_only=True) as connection:
        yield request.param, lambda sql: connection.sql(sql).fetchall()


def family(*names):
    ids = ", ".join(str(ID[name]) for name in names)
    return f"(SELECT descendant_concept_id FROM concept_ancestor WHERE ancestor_concept_id IN ({ids}))"


def observed(day):
    """Joins `e` to its person, and to the observation period that holds the day."""
    return f"""JOIN (SELECT person_id, make_date(year_of_birth, coalesce(month_of_birth, 1), coalesce(day_of_birth, 1))
                     AS born FROM person) USING (person_id)
               JOIN (SELECT person_id, observation_period_start_date AS opens, observation_period_end_date AS closes
                     FROM observation_period) o ON o.person_id = e.person_id AND {day} BETWEEN opens AND closes"""


def fills(*drugs):
    return f"""(SELECT person_id, drug_exposure_start_date AS day, days_supply FROM drug_exposure
                WHERE drug_concept_id IN {family(*drugs)})"""


def first(events):
    return f"(SELECT person_id, min(day) AS day FROM {events} GROUP BY person_id)"


def assert_holds(found, count, denominator=None):
    low, high = bounds(found)
    assert low <= count <= high
    assert high - low <= 10
    if denominator is not None:
        low, high = bounds(found, "denominator")
        assert low <= denominator <= high


def test_the_readmes_command_prints_a_pooled_answer(demo, afresh):
    done = process("fed", "ask", "--demo", QUESTION)
    assert done.returncode == 0, done.stderr
    assert re.search(r"Across 3 sites, among .*?, the risk of .*? is \d\.\d% \(95% CI", " ".join(done.stdout.split()))
    for label in (*SITES, "Pooled", "female", "male"):
        assert re.search(rf"^{label}\b.*\d%", done.stdout, re.MULTILINE), label
    assert max(map(len, done.stdout.splitlines())) <= 80
    assert "±" in done.stdout and "no limit to your allowance and approve at once" in " ".join(done.stdout.split())


def test_the_planted_prevalence_is_recovered(network):
    found = row(fed_json("ask", "--demo", f"What is the prevalence of {PREVALENCE.condition}?"), "prevalence")
    assert found["ci_low"] < PREVALENCE.share < found["ci_high"]
    assert found["estimate"] == pytest.approx(PREVALENCE.share, rel=0.05)


@pytest.mark.parametrize("planted", RISKS, ids=lambda planted: planted.drug)
def test_a_planted_risk_is_recovered(network, planted):
    question = f"What is the risk of {planted.outcome} within {planted.days} days of starting {planted.drug}?"
    found, noisy = (row(fed_json("ask", "--demo", question, *option), "risk") for option in (["--precise"], []))
    assert found["ci_low"] < planted.risk < found["ci_high"] < 2 * found["ci_low"]
    # Any change to the spec draws new noise, and 1 in 20 such intervals would miss: this allows 3 standard errors.
    assert abs(noisy["estimate"] - planted.risk) < 3 * (noisy["ci_high"] - noisy["ci_low"]) / (2 * 1.96)
    assert noisy["ci_high"] < 3 * noisy["ci_low"]


def test_a_crude_comparison_is_biased_and_a_weighted_one_recovers_the_planted_effect(network):
    planted = EFFECTS[0]
    question = f"Compare {planted.target[0]} with {planted.comparator[0]} for {planted.outcome}"
    weighted, crude = (
        json.loads(to_json(Report(network.ask(asked)))) for asked in (question, f"{question}, unadjusted")
    )
    assert row(crude, "rate_ratio")["ci_low"] > 1 > planted.hazard_ratio
    assert "The balance diagnostic failed" in crude["answer"][0]
    found = row(weighted, "rate_ratio")
    assert found["ci_low"] < planted.hazard_ratio < found["ci_high"] < 1
    (headline,) = (one for one in weighted["rows"] if (one["measure"], one["pooling"]) == ("rate_ratio", "random"))
    assert headline["ci_low"] < planted.hazard_ratio < headline["ci_high"]
    assert f"weighted rate ratio of myocardial infarction is {headline['estimate']:.2f}" in weighted["answer"][0]
    assert "failed" not in weighted["answer"][0]
    assert weighted["answer"][0].endswith(". Heterogeneity could not be judged.")  # the smallest site hides its cases


def test_the_arms_of_a_comparison_agree_with_plain_sql(released, store):
    site, query = store
    ((persons,),) = query(f"""
        SELECT count(DISTINCT e.person_id) FROM {first(fills("lisinopril", "hydrochlorothiazide"))} e
        {observed("e.day")} JOIN {fills("lisinopril")} f ON f.person_id = e.person_id AND f.day = e.day
        WHERE e.day - opens >= 365""")
    assert_holds(row(released("lisinopril_comparison"), "remaining", site, arm="target", step="1"), persons)


def test_the_small_hospital_hides_cells_and_they_are_pooled_as_ranges(released):
    result = released("gi_bleed_risk")
    north, south, lakeside = (row(result, "risk", site) for site in SITES)
    assert (bounds(lakeside), lakeside["estimate"]) == ((0, 10), None)
    assert bounds(row(result, "risk")) == (
        north["count_low"] + south["count_low"],
        north["count_high"] + south["count_high"] + 10,
    )


@pytest.mark.parametrize("name", ["readmission", "statin_adherence", "low_egfr", "diabetes_pathways"])
def test_noisy_counts_lie_near_those_that_plain_sql_confirms(example, released, name):
    def key(one):
        return one["analysis"], one["measure"], one["site"], one["pooling"], frozenset(one["stratum"].items())

    rounded = {key(one): bounds(one) for one in released(name)["rows"]}
    noisy = [one for one in map(vars, example(name).estimates) if one["count_sd"] and key(one) in rounded]
    assert len(noisy) >= 8
    for one in noisy:
        low, high = rounded[key(one)]
        assert low - 4 * one["count_sd"] <= one["count"] <= high + 4 * one["count_sd"], one


def test_the_examples_show_every_analysis():
    kinds = {analysis.kind for path in EXAMPLES.values() for analysis in load(path).analyses}
    assert kinds >= {
        "count",
        "prevalence",
        "risk",
        "incidence",
        "survival",
        "distribution",
        "top",
        "baseline",
        "compare",
    }


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_has_a_pooled_answer_to_each_analysis(example, name):
    result = example(name)
    assert result.exit_code == 0
    shown = {one.analysis for one in result.estimates if one.site == "pooled" and (one.estimate or one.count_low)}
    assert shown >= {analysis.name for analysis in result.study.analyses}


def test_the_planted_link_is_the_only_pair_that_stands_out(example):
    rows = [one for one in example("immune_cooccurrence").estimates if one.pooling == "common"]
    (pair,) = (one.stratum for one in rows if one.measure == "holm_p" and one.estimate < 0.05)
    (odds,) = (one for one in rows if (one.measure, one.stratum) == ("odds_ratio", pair))
    assert pair == {"first": LINK.condition, "second": LINK.partner.lower()}
    assert 2 < odds.ci_low < LINK.odds_ratio < odds.ci_high


def test_the_regression_example_recovers_the_planted_hazard_ratios(example):
    planted = {one.name.lower().replace(" ", "_"): one.hazard_ratio for one in EFFECTS[0].confounders}
    planted["lisinopril"] = EFFECTS[0].hazard_ratio
    rows = [one for one in example("infarction_risk_factors").estimates if one.pooling == "common"]
    found = {one.stratum["term"]: one for one in rows if one.measure == "hazard_ratio"}
    assert found.keys() == planted.keys()
    for term, one in found.items():
        assert one.ci_low < planted[term] < one.ci_high and not one.ci_low < 1 < one.ci_high


def test_the_case_series_recovers_the_planted_ratio(example):
    result = example("vaccine_case_series")
    ratio = next(one for one in result.estimates if (one.measure, one.pooling) == ("rate_ratio", "common"))
    assert 2 < ratio.ci_low < REACTION.rate_ratio < ratio.ci_high
    assert "diagnostic" not in result.report.headlines[0]


def test_readmission_agrees_with_plain_sql(released, store):
    site, query = store
    ((cases, at_risk),) = query(f"""
        WITH visit AS (
            SELECT e.person_id, visit_start_date AS admitted, least(visit_end_date, closes) AS left_on, born, closes
            FROM visit_occurrence e {observed("visit_start_date")} WHERE visit_concept_id = 9201),
        admission AS (
            SELECT DISTINCT person_id, admitted, born, closes FROM visit v WHERE NOT EXISTS (
                FROM visit w WHERE w.person_id = v.person_id AND w.admitted < v.admitted AND w.left_on >= v.admitted)),
        stay AS (
            SELECT a.*, max(v.left_on) AS day FROM visit v
            ASOF JOIN admission a ON a.person_id = v.person_id AND v.admitted >= a.admitted GROUP BY ALL),
        discharge AS (
            FROM stay s WHERE EXISTS (
                FROM condition_occurrence c WHERE c.person_id = s.person_id
                AND condition_concept_id IN {family("Heart failure")} AND condition_start_date BETWEEN admitted AND day)
            QUALIFY row_number() OVER (PARTITION BY person_id ORDER BY admitted) = 1)
        SELECT count(*) FILTER (EXISTS (
                   FROM stay s WHERE s.person_id = d.person_id
                   AND s.admitted BETWEEN d.day + 1 AND least(d.day + 30, d.closes))), count(*)
        FROM discharge d LEFT JOIN death USING (person_id)
        WHERE born + INTERVAL 18 YEAR <= day AND closes > day AND coalesce(death_date > day, true)""")
    assert_holds(row(released("readmission"), "risk", site), cases, at_risk)


def test_adherence_agrees_with_a_daily_count_of_pills(released, store):
    site, query = store
    statins = fills("atorvastatin", "simvastatin")
    persons = query(f"""
        SELECT list((f.day - e.day, f.days_supply)) FROM {first(statins)} e {observed("e.day")}
        JOIN {statins} f ON f.person_id = e.person_id
        WHERE born + INTERVAL 18 YEAR <= e.day AND e.day - opens >= 365 AND closes - e.day >= 364
        GROUP BY e.person_id""")
    shares = [days_with_a_pill(filled) / 365 for (filled,) in persons]
    result = released("statin_adherence")
    bins = {"under 0.4": (0, 0.4), "0.4 to <0.6": (0.4, 0.6), "0.6 to <0.8": (0.6, 0.8), "0.8 or more": (0.8, 2)}
    for label, (low, high) in bins.items():
        assert_holds(row(result, "share", site, bin=label), sum(low <= share < high for share in shares), len(shares))
    mean = row(result, "mean", site)
    assert mean["ci_low"] < sum(shares) / len(shares) < mean["ci_high"]


def days_with_a_pill(filled):
    dispensed = Counter()
    for day, supply in filled:
        dispensed[day] += supply
    in_hand = covered = 0
    for day in range(365):
        in_hand += dispensed[day]
        if in_hand:
            in_hand, covered = in_hand - 1, covered + 1
    return covered


def test_the_latest_egfr_agrees_with_plain_sql(released, store):
    site, query = store
    day = "DATE '2024-12-31'"
    ((persons,),) = query(f"""
        WITH daily AS (
            SELECT e.person_id, opens, measurement_date, avg(value_as_number) AS egfr FROM measurement e {observed(day)}
            WHERE measurement_concept_id = {ID["eGFR"]} AND unit_concept_id = {ID["mL/min/1.73m2"]}
            AND measurement_date BETWEEN greatest({day} - 730, opens) AND {day} GROUP BY ALL),
        latest AS (SELECT person_id, opens, arg_max(egfr, measurement_date) AS egfr FROM daily GROUP BY ALL)
        SELECT count(DISTINCT person_id) FROM latest JOIN {fills("metformin")} USING (person_id)
        WHERE egfr < 45 AND day BETWEEN greatest({day} - 365, opens) AND {day}""")
    assert_holds(row(released("low_egfr"), "persons", site), persons)


def test_pathways_agree_with_plain_sql(released, store):
    site, query = store
    classes = {
        "metformin": ["metformin"],
        "sulfonylureas": ["glipizide"],
        "dpp_4_inhibitors": ["sitagliptin"],
        "glp_1_receptor_agonists": ["liraglutide", "semaglutide"],
        "sglt2_inhibitors": ["empagliflozin", "dapagliflozin"],
        "insulin": ["insulin glargine"],
    }
    treatment = " UNION ALL ".join(f"SELECT '{name}' AS class, * FROM {fills(*of)}" for name, of in classes.items())
    diagnoses = f"""(SELECT person_id, condition_start_date AS day FROM condition_occurrence
                     WHERE condition_concept_id IN {family("Type 2 diabetes")})"""
    persons = query(f"""
        WITH started AS (
            SELECT e.person_id, class, min(t.day - e.day) AS day FROM {first(diagnoses)} e {observed("e.day")}
            LEFT JOIN ({treatment}) t ON t.person_id = e.person_id AND t.day BETWEEN opens AND e.day + 1095
            WHERE e.day - opens >= 365 AND closes - e.day >= 1095 GROUP BY ALL)
        SELECT list((day, class) ORDER BY day) FROM started GROUP BY person_id HAVING coalesce(min(day), 0) >= 0""")
    counted = Counter(
        tuple(frozenset(name for _, name in step) for _, step in groupby(starts, lambda start: start[0]))[:2]
        for (starts,) in persons
    )
    listed = [one for one in released("diabetes_pathways")["rows"] if (one["analysis"], one["site"]) == ("top", site)]
    listed = [one for one in listed if "sequence" in one["stratum"]]
    assert len(listed) == 6
    for one in listed:
        steps = tuple(frozenset(step.split(" + ")) for step in one["stratum"]["sequence"].split(" → "))
        assert_holds(one, counted[steps], len(persons))


def test_the_dose_series_agrees_with_plain_sql(released, store):
    site, query = store
    doses = fills("Shingles vaccine")
    waits = query(f"""
        SELECT min(d.day - e.day) FROM {first(doses)} e {observed("e.day")}
        LEFT JOIN {doses} d ON d.person_id = e.person_id AND d.day BETWEEN e.day + 56 AND closes
        WHERE born + INTERVAL 50 YEAR <= e.day AND e.day - opens >= 183 AND closes - e.day >= 56
        GROUP BY e.person_id""")
    for day in (90, 120, 183):
        found = row(released("shingles_dose_series"), "cumulative_incidence", site, day=str(day))
        assert_holds(found, sum(wait is not None and wait <= day for (wait,) in waits), len(waits))


def test_a_site_whose_process_dies_keeps_its_line(demo, tmp_path, afresh):
    sites = tomllib.loads(command("site-agent", "demo", demo).stdout)
    (tmp_path / "sites.toml").write_text(tomlkit.dumps(sites), encoding="utf-8")
    south = sites["sites"]["south"]["command"]
    arguments = [BIN / "fed", "run", EXAMPLES["readmission"], "--sites", tmp_path / "sites.toml"]
    with psutil.Popen(arguments, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as fed:
        (agent,) = until(lambda: [child for child in fed.children() if child.cmdline() == south])
        agent.kill()
        printed, _ = fed.communicate(timeout=120)
        assert fed.wait() == 3
    assert re.search(r"^south\b.*unreachable", printed, re.MULTILINE), printed
    assert re.search(r"^north\b.*\d%", printed, re.MULTILINE)
    assert "2 of 3 sites" in " ".join(printed.split())


def test_the_dementia_replication_fits_the_planted_null_but_is_underpowered(network):
    plan = plan_replication(read_protocol(protocol_text("glp1_dementia"), "glp1_dementia"), network)
    found = judge(plan, network.answer(plan.planned()))
    (outcome,) = found.outcomes
    assert outcome.replicated.ci_low < 1 < outcome.replicated.ci_high
    assert (outcome.verdict, outcome.agreement.within_chance) == ("inconclusive", True)
    assert "underpowered" in outcome.reservations[0]
    assert {"measure", "adjustment"} <= {one.topic for one in found.departures}
    assert any(warning.startswith("Departure from the original") for warning in found.report.warnings)
