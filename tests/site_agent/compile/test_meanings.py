"""`length`, `end`, `washout` and `entry: death`, on rows whose right answer can be seen by eye."""

from contextlib import closing

import pytest

from fedcli.outdated import end_as_exit, faults_then, late_deaths_dropped
from site_agent.config import Policy
from specs.errors import InvalidInput
from specs.language.readback import read_back
from tests.tiny_site import EXACT, cells_of, make_site, study_of

SETS = """
concepts: {drug: {include: [3]}, illness: {include: [1]}}
events:
  drug: {table: drug, concepts: drug}
  illness: {table: condition, concepts: illness}
  stay: {table: visit}
  users: {entry: drug}
  either: {of: [users, illness]}
  while_users: {of: stay, intersect: users}
  died_ill: {of: death, where: {has: illness, days: [-60, 0]}}
  admitted: {entry: stay, pick: all}
variables:
  stays: {take: count, of: stay, days: [0, end+30]}
  theirs: {take: sum, of: users, field: length}
  both: {take: sum, of: either, field: length}
  covered: {take: days_covered, of: while_users}
  dying: {take: count, of: died_ill, anywhere: true}
"""
VISITS = """
    visit_occurrence_id,person_id,visit_concept_id,visit_start_date,visit_end_date
    1,1,9201,2020-02-01,2020-02-10
    2,1,9201,2020-02-05,2020-02-12
    3,1,9201,2020-02-16,2020-02-16
    4,1,9201,2020-06-01,
    5,2,9201,2020-03-01,2029-12-31
    6,2,9201,2020-09-01,2020-09-01
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Person 1 takes the drug from 1 to 10 January. 3 dies while observed, 4 and 5 later, and 6 was never observed."""
    periods = [(1, "2020-01-01", "2020-12-31"), (2, "2020-01-01", "2020-03-31"), (2, "2020-08-01", "2020-12-31")]
    periods += [(n, "2020-01-01", "2020-06-30") for n in (3, 4, 5)] + [(4, "2018-01-01", "2018-12-31")]
    tables = {
        "person": [(n, 8532, 1950, 1, 1) for n in range(1, 7)],
        "observation_period": periods,
        "drug_exposure": [(1, 1, 3, "2020-01-01", "2020-01-10", 10)],
        "condition_occurrence": [(1, 4, 1, "2020-06-20"), (2, 5, 1, "2020-06-20"), (3, 1, 1, "2020-01-01")],
        "visit_occurrence": VISITS,
        "death": [(3, "2020-06-30"), (4, "2020-07-10"), (5, "2021-02-01"), (6, "2020-05-05")],
        "concept": "1,Illness,Condition,SNOMED,Class,S,1\n3,Drug,Drug,RxNorm,Class,S,3",
    }
    with closing(make_site(tmp_path_factory.mktemp("site"), EXACT, **tables)) as site:
        yield site


def spec(cohort, analysis, more=""):
    return f"{SETS}{more}\ncohort: {cohort}\nanalyses: [{analysis}]"


def of(variable):
    return f"{{kind: distribution, variable: {variable}}}"


@pytest.mark.parametrize(
    ("cohort", "variable", "total", "changed"),
    [
        ("{entry: drug}", "length", 10, True),
        ("{entry: drug}", "days_in_cohort", 366, False),
        ("{entry: drug, exit: {day: end+5}}", "length", 15, False),
        ("{entry: drug}", "stays", 2, True),  # up to 9 February
        ("{entry: drug, shift: {start: end}}", "days_in_cohort", 357, True),
        ("{entry: drug, shift: {start: 6}}", "days_in_cohort", 360, False),
        ("{entry: drug, shift: {end: end+2}}", "days_in_cohort", 12, True),
        ("{entry: users}", "length", 10, True),
        ("{entry: users, exit: {day: end}}", "days_in_cohort", 10, True),
        ("{entry: drug, exit: {end_of: users}}", "length", 366, False),
        ("{entry: drug}", "theirs", 10, True),
        ("{entry: drug}", "both", 11, True),
        ("{entry: drug}", "covered", 14, False),  # members of a cohort stay in it
        ("{entry: {date: 2020-12-01}}", "length", 62, False),
    ],
)
def test_length_and_end_are_the_entry_events_own_without_an_exit(site, cohort, variable, total, changed):
    text = spec(cohort, of(variable))
    assert cells_of(site, text)["distribution", "values"].sum.low == total
    assert bool(end_as_exit(study_of(text))) == changed


def test_strata_read_the_entry_events_end_and_follow_up_goes_on_past_it(site):
    by = "by: [{name: ended, groups: {early: {end_date: {le: 2020-01-10}}}}]"
    cells = cells_of(site, spec("{entry: drug}", "{kind: risk, outcome: stay, days: [1, 60]}", by))
    assert cells["risk", "cases", "early"].persons.low == 1


def test_the_read_back_says_which_end_is_meant():
    own, leaving = (
        read_back(study_of(spec(cohort, of("stays")))).text()
        for cohort in ("{entry: drug}", "{entry: drug, exit: {day: 9}}")
    )
    assert "30 days after the entry event's end" in own
    assert "those of the entry event itself; the time to exit is `days_in_cohort`" in own
    assert "30 days after cohort exit" in leaving
    assert "length and end run to cohort exit" in leaving


def test_the_time_to_exit_cannot_decide_who_enters():
    with pytest.raises(InvalidInput, match="known only once a member has entered"):
        study_of(spec("{entry: drug, where: {variable: days_in_cohort, ge: 5}}", "{kind: count}"))


@pytest.mark.parametrize("outcome", ["stay", "admitted"])
@pytest.mark.parametrize(
    ("washout", "cases", "days_out"),
    [
        # Person 1 is in hospital from 1 to 12 February. The stay that 2 begins on 1 March ends with their observation.
        (0, 3 + 2, 11 + 30),
        (5, 2 + 2, (20 + 5) + (30 + 5)),  # 16 February is no new case, and its own washout ends on the 21st
    ],
)
def test_a_washout_counts_from_the_end_of_the_outcome(site, outcome, washout, cases, days_out):
    analysis = f"{{kind: incidence, outcome: {outcome}, washout: {washout}, prior_observation: 0}}"
    cells = cells_of(site, spec("{entry: everyone, where: {has: stay}}", analysis))
    assert cells["incidence", "cases"].sum.low == cases
    assert cells["incidence", "members"].sum.low == 366 + 91 + 153 - days_out


@pytest.mark.parametrize(
    ("outcome", "washout", "changed"),
    [
        ("{table: visit}", 0, True),
        ("{table: visit}", "null", False),
        ("{table: visit, shift: {end: 0}}", 30, False),
        ("{table: measurement}", 30, False),
    ],
)
def test_an_older_site_is_left_out_where_an_outcome_that_may_last_is_washed_out(outcome, washout, changed):
    analysis = f"{{kind: incidence, outcome: it, washout: {washout}}}"
    study = study_of(f"events: {{it: {outcome}}}\ncohort: {{entry: everyone}}\nanalyses: [{analysis}]")
    assert any("washout" in fault for fault in faults_then(study, [])) == changed


@pytest.mark.parametrize(
    ("where", "persons", "changed"),
    [
        ("[]", 3, True),
        ("{has: illness, days: [-365, 0]}", 2, True),
        ("{has: illness, days: [-30, 0]}", 1, True),
        ("{has: death, days: [0, 0]}", 3, True),
        ("{age: {ge: 71}}", 1, True),
        ("{observed: {before: 90}}", 1, False),
    ],
)
def test_deaths_after_observation_enter_a_cohort(site, where, persons, changed):
    text = spec(f"{{entry: death, where: {where}}}", "{kind: count}")
    cells = cells_of(site, text)
    assert cells["count", "members"].persons.low == persons
    assert bool(late_deaths_dropped(study_of(text), list(cells.values()))) == changed


@pytest.mark.parametrize(("where", "persons"), [("[]", 4), ("{observed: {}}", 2), ("{has: illness}", 3)])
def test_they_do_so_among_other_records_too(site, where, persons):
    text = spec(f"{{entry: any, where: {where}}}", "{kind: count}")
    text = text.replace("variables:", "  any: {of: [drug, death]}\nvariables:")
    assert cells_of(site, text)["count", "members"].persons.low == persons


def test_a_late_death_has_its_own_year_and_looks_back_in_a_named_set_too(site):
    cells = cells_of(site, spec("{entry: death}", of("dying"), "by: [year]"))
    assert [cells["distribution", "members", year].persons.low for year in ("2020", "2021")] == [2, 1]
    assert cells["distribution", "values"].sum.low == 1


@pytest.mark.parametrize(("policy", "changed"), [(EXACT, False), (Policy(), True)])
def test_an_older_sites_deaths_stand_if_its_attrition_shows_that_none_was_dropped(tmp_path, policy, changed):
    rows = {"person": (8532, 1950, 1, 1), "observation_period": ("2020-01-01", "2020-12-31"), "death": ("2020-12-31",)}
    tables = {name: [(p, *row) for p in range(1, 12)] for name, row in rows.items()}
    text = "cohort: {entry: death}\nanalyses: [{kind: count}]"
    with closing(make_site(tmp_path, policy, **tables, concept=[(1, *"ABCDS1")])) as site:
        cells = list(cells_of(site, text).values())
    assert bool(late_deaths_dropped(study_of(text), cells)) == changed
