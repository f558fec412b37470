"""`fed feasibility` on sites whose answers can be worked out by eye."""

import json
import shutil

import pytest

from site_agent.config import Policy
from tests.commands import bounds, command, fed_json, row
from tests.fedcli.assistant.scripted import scripted, submit
from tests.network import write_sites
from tests.tiny_site import EXACT, make_site

DIABETES, STROKE, HBA1C, PERCENT = 201826, 381316, 3004410, 8554
CRITERIA = """\
Inclusion criteria:
1. Age 18 to 75
2. Type 2 diabetes
3. HbA1c >= 7% in the past 2 years
Exclusion criteria:
- Stroke in the past 6 months
"""
VISITS = "visit_occurrence_id,person_id,visit_concept_id,visit_start_date,visit_end_date\n"


def site(folder, policy=EXACT, tested=60, in_percent=60, last_month=12, strokes=True):
    """Of 100 persons, 1-60 have diabetes and a high HbA1c. 1-5 are too old, 6-8 had a stroke in November 2024,
    9 died, 10 was last seen in 2022, and 49-60 were diagnosed one in each month of 2024. So 50 are eligible."""
    months = [f"{year}-{month:02}" for year in (2022, 2023, 2024) for month in range(1, 13)][: 24 + last_month]
    visits = [(p, f"{month}-10") for p in range(1, 101) for month in months if p != 10 or month < "2023"]
    conditions = [(p, DIABETES, "2015-01-01" if p < 49 else f"2024-{p - 48:02}-15") for p in range(1, 61)]
    conditions += [(p, STROKE, "2024-11-20") for p in (6, 7, 8) if strokes]
    results = [(p, day) for p in range(1, tested + 1) for day in ("2022-01-10", "2023-06-10")]
    make_site(
        folder,
        policy,
        person=[(p, 8532, 1940 if p <= 5 else 1970, 1, 1) for p in range(1, 101)],
        observation_period=[(p, "2010-01-01", f"{months[-1]}-28") for p in range(1, 101)],
        visit_occurrence=VISITS + "\n".join(f"{n},{p},9202,{day},{day}" for n, (p, day) in enumerate(visits)),
        condition_occurrence=[(n, *one) for n, one in enumerate(conditions)],
        measurement=[(n, p, HBA1C, day, 8, PERCENT * (p <= in_percent)) for n, (p, day) in enumerate(results)],
        death="9,2024-12-20",
        concept=f"""
            {DIABETES},Type 2 diabetes mellitus,Condition,SNOMED,Disorder,S,44054006
            {STROKE},Cerebrovascular accident,Condition,SNOMED,Disorder,S,230690007
            {HBA1C},Hemoglobin A1c,Measurement,LOINC,Lab Test,S,4548-4
            {PERCENT},percent,Unit,UCUM,Unit,S,%""",
    ).close()
    return (folder / "site").rename(folder / folder.name)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trial")
    (folder / "criteria.txt").write_text(CRITERIA)
    write_sites(folder / "good.toml", site(folder / "good"))
    return folder


def feasibility(folder, *options, criteria="criteria.txt", sites="good.toml", exits=0):
    return fed_json(
        "feasibility", folder / criteria, "--sites", folder / sites, "--as-of", "2024-12-31", *options, exits=exits
    )


def test_the_funnel_the_pace_and_the_months_to_a_target(folder):
    result = feasibility(folder, "--target", 37, "--enrolling", 0.5, "--outcome", "stroke")
    assert [row(result, "remaining", step=step)["count_low"] for step in "12345"] == [98, 93, 53, 53, 50]
    assert [row(result, "persons_without", step=step)["count_low"] for step in "2345"] == [55, 50, 50, 53]
    assert row(result, "persons_without", step="5")["label"] == "Excluded: Stroke in the past 6 months"
    assert bounds(row(result, "persons")) == (50, 50)
    assert {bounds(row(result, "newly_eligible", month=f"2024-{month:02}")) for month in range(1, 13)} == {(1, 1)}
    assert row(result, "months_to_target")["estimate"] == pytest.approx(74 - 50)
    assert bounds(row(result, "with_outcome")) == (3, 3)
    assert result["sites"][0]["feasibility"]["verdict"] == "pass"
    assert list(result["spec"]["concepts"]) == ["type_2_diabetes", "hba1c", "stroke"]

    shown = " ".join(command("fed", "show", "last").stdout.split())
    assert "50 patients are eligible on 2024-12-28, when the data end" in shown
    assert "would take about 24 months" in shown
    assert "2. Age 18 to 75 55 5. Excluded: Stroke in the past 6 months 53" in shown
    assert command("fed", "report", "last", cwd=folder).returncode == 0


def test_each_site_is_judged_with_its_reason(folder):
    sites = {
        "rounding": {"policy": Policy()},
        "sparse": {"tested": 45},  # 35 of the 50 who meet the other criteria
        "borderline": {"policy": Policy(), "tested": 35},  # 21-25 of 46-50 may be half
        "untested": {"tested": 34},
        "unitless": {"in_percent": 30},
        "late": {"last_month": 7},
        "stale": {"last_month": 4},
        "strokeless": {"strokes": False},
    }
    write_sites(folder / "many.toml", *(site(folder / name, **how) for name, how in sites.items()))
    result = feasibility(folder, "--outcome", "stroke", sites="many.toml")
    short = {
        one["name"]: {(c["check"], c["verdict"]) for c in one["feasibility"]["checks"] if c["verdict"] != "pass"}
        for one in result["sites"]
    }
    assert short == {
        "rounding": {("concepts", "caveat"), ("outcome", "caveat")},
        "sparse": {("labs", "caveat")},
        "borderline": {("concepts", "caveat"), ("outcome", "caveat"), ("labs", "caveat")},
        "untested": {("labs", "caveat")},
        "unitless": {("labs", "caveat")},
        "late": {("freshness", "caveat")},
        "stale": {("freshness", "fail")},
        "strokeless": {("concepts", "caveat"), ("outcome", "fail")},
    }
    assert bounds(row(result, "persons", "rounding")) == (46, 50)
    assert bounds(row(result, "newly_eligible", "rounding", month="2024-03")) == (0, 10)


def test_another_studys_criteria_with_death_as_the_outcome(folder):
    (folder / "count.yaml").write_text(
        "{version: 1, title: Diabetes count, cohort: {entry: type_2_diabetes}, analyses: [{kind: count}]}"
    )
    result = feasibility(folder, "--outcome", "Death", criteria="count.yaml")
    assert bounds(row(result, "persons")) == (58, 58)
    assert bounds(row(result, "with_outcome")) == (1, 1)
    assert result["spec"]["title"] == "Feasibility of the criteria of: Diabetes count"
    assert "are about a patient's entry" in str(result)


def test_a_site_that_is_down_has_no_verdict(folder):
    write_sites(folder / "down.toml", folder / "good" / "good", gone := site(folder / "gone"))
    shutil.rmtree(gone)
    result = feasibility(folder, sites="down.toml", exits=3)
    assert [bool(one.get("feasibility")) for one in result["sites"]] == [True, False]


def test_not_feasible_is_an_answer(folder):
    (folder / "children.txt").write_text("Age under 18\nType 2 diabetes")
    result = feasibility(folder, "--target", 10, criteria="children.txt")
    assert bounds(row(result, "persons")) == (0, 0)
    assert "Not feasible: good fails" in result["answer"][0]


def test_the_printed_spec_gives_the_same_count(folder):
    plan = command("fed", "feasibility", folder / "criteria.txt", "--as-of", "2024-12-31", "--plan-only")
    (folder / "trial.yaml").write_text(plan.stdout)
    assert bounds(row(feasibility(folder, criteria="trial.yaml"), "persons")) == (50, 50)


def test_lines_that_are_not_assessed_make_a_bound_and_travel_with_it(folder):
    vague, sites = folder / "vague.json", ("--sites", folder / "good.toml")
    text = CRITERIA + "- Unlikely to comply\n- Zzyzx last year\n- Prior use of warfarin\n"  # the site has no drugs
    vague.write_text(json.dumps({"protocolSection": {"eligibilityModule": {"eligibilityCriteria": text}}}))
    draft = command("fed", "feasibility", vague, "--as-of", "2024-12-31", "--plan-only", "--target", 30).stdout
    assert "# - Excluded: Unlikely to comply\n" in draft
    (folder / "draft.yaml").write_text(draft)
    result = feasibility(folder, criteria="draft.yaml")
    assert (
        "at most 50 patients are eligible on 2024-12-28, when the data end, on 5 of 7 criteria" in result["answer"][0]
    )
    assert "could be met from those eligible now at best" in result["answer"][0]
    assert [one["reason"][:9] for one in result["not_assessed"]] == ["Records c", "Not read:"]
    assert result["sites"][0]["feasibility"]["checks"][0]["verdict"] == "caveat"
    assert "Unlikely to comply — Records cannot show it." in command("fed", "show", "last").stdout

    added = command("fed", "schedule", "add", "vague", vague, "--cron", "@weekly", "--target", 1, *sites)
    assert "Unlikely to comply" in added.stdout
    ran = command("fed", "schedule", "run", "vague")
    assert "The target of 1 may be within reach: 50 patients who meet 5 of 7 criteria" in ran.stdout + ran.stderr

    schedule = ("schedule", "add", "strict", "--cron", "@weekly")
    for words in (("feasibility", vague), (*schedule, vague), (*schedule, folder / "draft.yaml")):
        done = command("fed", *words, "--strict", *sites)
        assert (done.returncode, done.stdout) == (4, "")
        assert "'Excluded: Unlikely to comply'" in " ".join(done.stderr.split())


def test_a_line_that_a_model_leaves_out_is_not_assessed(folder):
    def spec(*where):
        cohort = f"{{entry: {{date: today}}, where: [{', '.join(where)}]}}"
        return f"{{version: 1, cohort: {cohort}, analyses: [{{kind: count}}]}}"

    sugar = "{name: criterion 1, has: type_2_diabetes, days: [null, 0]}"
    old = "{name: criterion 2, age: {gt: 75}}"
    (folder / "loose.txt").write_text("Inclusion: Sugar sickness\nExclusion: The very old")
    with scripted() as model:
        model.will(submit(spec(sugar, old)))
        assert bounds(row(feasibility(folder, "--model", model.name, criteria="loose.txt"), "persons")) == (53, 53)
        model.will(submit(spec(sugar)))
        result = feasibility(folder, "--model", model.name, criteria="loose.txt")
    assert bounds(row(result, "persons")) == (58, 58)
    assert result["not_assessed"] == [
        {"line": "Excluded: The very old", "reason": "Not read: the model left it out.", "kept": None}
    ]
