import pytest

from fedcli.lints import lint
from tests.commands import CASES, command
from tests.tiny_site import study_of

SOUND = (CASES / "gi_bleed_risk.yaml").read_text()
NO_PRIOR_BLEED = "    - not: {has: bleed, days: [null, 0]}\n"


def test_a_sound_study_has_no_lint():
    assert lint(study_of(SOUND)) == []
    assert lint(study_of(SOUND.replace("age: {ge: 35}", "race: [8527]"))) == []
    assert lint(study_of((CASES / "high_glucose.yaml").read_text())) == []


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (NO_PRIOR_BLEED, "", "can count as new cases"),
        ("    - observed: {before: 365}\n", "", "long-time user"),
        ("before: 365", "before: 365, after: 60", "immortal time"),
        ("days: [null, 0]", "days: [null, 30]", "looks into the future"),
        ("[1, 60]", "[0, 60]", "on the index date"),
        ("[1, 60]", "[1, null]", "`survival` or `incidence`"),
        ("kind: risk,", "kind: risk, per: events,", "pick: all"),
        (NO_PRIOR_BLEED, NO_PRIOR_BLEED + "    - sex: male\n    - sex: female\n", "Nobody can meet"),
        ("concepts:\n", "concepts:\n  spare: {include: [1]}\n", "never used"),
    ],
)
def test_each_trap_is_named_alone(old, new, words):
    assert old in SOUND
    (found,) = lint(study_of(SOUND.replace(old, new)))
    assert words in found


@pytest.mark.parametrize(
    ("trapped", "old", "mended", "words"),
    [
        (
            "cohort: {entry: everyone, where: {age: {ge: 50}}}\n"
            "analyses: [{kind: prevalence, outcome: prostate_cancer}]",
            "age: {ge: 50}", "sex: male", "occurs in one sex",
        ),
        (
            "concepts: {c: {include: [200051, 123]}}\nevents: {ovarialkarzinom: {table: condition, concepts: c}}\n"
            "cohort: {entry: everyone, where: {age: {ge: 50}}}\n"
            "analyses: [{kind: prevalence, outcome: ovarialkarzinom}]",
            "123", "4112853", "Add: sex: female",  # with breast cancer, it is no longer of one sex
        ),
        (
            "concepts: {c: {include: [378419]}}\nevents: {outcome: {table: condition, concepts: c}}\n"
            "cohort: {entry: metformin, where: {observed: {before: 365}}}\n"
            "analyses: [{kind: incidence, outcome: outcome, days: [1, null]}]",
            "378419", "201826", "develops slowly",  # Alzheimer's disease, and type 2 diabetes
        ),
        (
            "period: {from: 2023-01-01, to: 2023-12-31}\ncohort: {entry: everyone}\n"
            "analyses: [{kind: prevalence, outcome: pneumonia}]",
            "pneumonia", "pneumonia, lookback: 0", "is acute",
        ),
        (
            "period: {from: 2023-01-01, to: 2023-12-31}\ncohort: {entry: everyone}\n"
            "analyses: [{kind: prevalence, outcome: pneumonia}]",
            "pneumonia", "asthma", "is acute",
        ),
        (
            "cohort: {entry: everyone, where: {not: {has: gout, days: [null, null]}}}\n"
            "analyses: [{kind: prevalence, outcome: gout}]",
            "has: gout", "has: asthma", "nobody can have the outcome",
        ),
        (
            "cohort: {entry: asthma, where: {has: gout, days: [null, -1]}}\n"
            "analyses: [{kind: incidence, outcome: gout}]",
            "outcome: gout", "outcome: gout, washout: 90", "nobody is at risk",
        ),
        (
            "events: {high: {of: hba1c, where: {value: {ge: 9, unit: '%'}}}}\n"
            "cohort: {entry: diabetes}\nanalyses: [{kind: prevalence, outcome: high}]",
            "entry: diabetes", "entry: diabetes, where: {has: hba1c}", "who were tested",
        ),
        (
            "cohort: {entry: metformin, where: {observed: {before: 365}}}\n"
            "analyses: [{kind: incidence, outcome: colon_cancer, days: [1, null]}]",
            "[1, null]", "[180, null]", "develops slowly",
        ),
        (
            "cohort: {entry: gout, where: {has: gout, count: {ge: 2}}}\nanalyses: [{kind: count}]",
            "{ge: 2}", "{ge: 2}, distinct: days", "one visit can confirm itself",
        ),
        (
            "cohort: {entry: gout}\n"
            "analyses: [{kind: baseline, characteristics: [{name: Asthma, where: {has: asthma}}]}]",
            "has: asthma", "has: asthma, days: [null, 0]", "looks into the future",
        ),
        (
            "cohort: {entry: gout}\nanalyses: [{kind: incidence, outcome: stroke},\n"
            "  {kind: baseline, characteristics: [{name: Asthma, where: {has: asthma, days: [-90, 90]}}]}]",
            "[-90, 90]", "[1, 90]", "looks into the future",
        ),
        (
            "events: {stay: {of: inpatient_visit, where: {date: {ge: 2019-01-01, lt: 2021-01-01}}}}\n"
            "cohort: {entry: {date: 2020-01-01}, where: {has: stay}}\nanalyses: [{kind: incidence, outcome: stroke}]",
            "lt: 2021", "lt: 2020", "immortal time",
        ),
        (
            "events: {stay: {of: inpatient_visit, where: {date: {ge: 2019-01-01}}}}\n"
            "variables: {stays: {take: count, of: stay}}\n"
            "cohort: {entry: gout}\nanalyses: [{kind: distribution, variable: stays}]",
            "01-01}", "01-01, le: 2019-12-31}", "how long a person is observed",
        ),
        (
            "events: {crisis: {of: heart_failure, where: {age: {ge: 18}}}}\n"
            "cohort: {entry: gout}\nanalyses: [{kind: risk, outcome: crisis, days: [1, 30]}]",
            "age: {ge: 18}", "has: inpatient_visit, same_visit: true", "can count as new cases",
        ),
        (
            "cohort: {entry: everyone}\nanalyses: [{kind: incidence, outcome: gout, prior_observation: 0}]",
            "gout", "emergency_visit", "old case may count as new",
        ),
        (
            "cohort: {entry: gout}\nanalyses: [{kind: risk, outcome: inpatient_visit, days: [0, 30]}]",
            "gout", "emergency_visit", "on the index date",
        ),
        (
            "cohort: {entry: gout, pick: all}\nanalyses: [{kind: count, per: events}]",
            "gout", "hba1c", "one illness may leave many",
        ),
        (
            "cohort: {entry: warfarin, pick: all}\nanalyses: [{kind: distribution, variable: age, per: events}]",
            "age", "supply", "one illness may leave many",
        ),
        (
            "cohort: {entry: gout}\nanalyses: [{kind: baseline, characteristics: [{name: A, where: {has: asthma}}]}]",
            "gout", "death", "looks into the future",
        ),
        (
            "events: {course: {of: warfarin, episodes: {gap: 30}}}\ncohort: {entry: course}\n"
            "analyses: [{kind: risk, outcome: death, days: [1, 90]}]",
            "30}", "30}, shift: {start: end}", "long-time user",
        ),
        (
            "cohort: {entry: inpatient_visit}\nanalyses: [{kind: risk, outcome: death, days: [0, null]}]",
            "inpatient_visit", "inpatient_visit, exit: {day: end}", "plain share over long follow-up",
        ),
        (
            "period: {from: 2020-01-01}\nevents: {observed_time: {entry: everyone}}\n"
            "cohort: {entry: observed_time}\nanalyses: [{kind: count}]",
            "period: {from: 2020-01-01}\n", "", "first day ever observed",
        ),
        (
            "variables: {stays: {take: count, of: inpatient_visit, days: [1, observation_end]}}\n"
            "cohort: {entry: gout}\nanalyses: [{kind: distribution, variable: stays}]",
            "observation_end", "365", "how long a person is observed",
        ),
        (
            "variables: {stays: {take: count, of: inpatient_visit, days: [1, null]}}\n"
            "cohort: {entry: gout}\nanalyses: [{kind: distribution, variable: stays}]",
            "[1, null]", "[1, 365]", "how long a person is observed",
        ),
    ],
)  # fmt: skip
def test_a_trap_is_named_until_it_is_mended(trapped, old, mended, words):
    (found,) = lint(study_of(trapped))
    assert words in found
    assert lint(study_of(trapped.replace(old, mended))) == []


@pytest.mark.parametrize("window", ["days: [1, 90]", "days: [0, null]", "days: [-30, 30]", "anywhere: true"])
def test_a_share_may_look_ahead_on_purpose(window):
    line = f"{{name: Asthma, where: {{has: asthma, {window}}}}}"
    assert lint(study_of(f"cohort: {{entry: gout}}\nanalyses: [{{kind: baseline, characteristics: [{line}]}}]")) == []


def test_a_threshold_without_a_unit():
    (found,) = lint(study_of((CASES / "high_glucose.yaml").read_text().replace("unit: mmol/L", "raw: true")))
    assert "Name its `unit`" in found


def test_fed_check_shows_the_lints():
    done = command("fed", "check", CASES / "gi_bleed_incidence.yaml")
    assert done.returncode == 0
    assert "long-time user" in " ".join(done.stdout.split())
