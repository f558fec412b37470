"""From a site's tables to the words of the answer, for risks and curves with loss to follow-up."""

import csv
import datetime

import numpy as np
import pytest

from fedcli.answers import SiteAnswer
from fedcli.documents.report import Report
from fedcli.estimates import estimate
from fedcli.partners.measures import Partner
from fedcli.partners.pooling import pool_partners
from fedcli.result import Result
from fedcli.schedules.figures import measures
from site_agent.analyses.common.aalen_johansen import Endings, unseen_cells
from site_agent.config import Policy
from specs.language.readback import read_back
from specs.protocol.cells import from_arrow
from tests.fedcli.pool.sites import row
from tests.tiny_site import EXACT, ask, make_site, study_of

START, BLEED, DRUG = datetime.date(2000, 1, 1), 192671, 1118084
SPEC = f"""
concepts: {{bleed: {{include: [{BLEED}]}}, drug: {{include: [{DRUG}]}}}}
events:
  bleed: {{table: condition, concepts: bleed}}
  drug: {{table: drug, concepts: drug}}
"""


def site_of(folder, persons, policy=EXACT, starts=(0,)):
    """A person is the last day observed, and the days of a bleed and of death. They alternate in sex."""

    def on(day):
        return START + datetime.timedelta(days=day)

    numbered = list(enumerate(persons, start=1))
    return make_site(
        folder,
        policy,
        concept=[(BLEED, "Bleed", "Condition", "SNOMED", "", "S", 1), (DRUG, "Drug", "Drug", "RxNorm", "", "S", 2)],
        person=[(n, (8507, 8532)[n % 2], 1950, 1, 1) for n, _ in numbered],
        observation_period=[(n, on(-400), on(last)) for n, (last, _, _) in numbered],
        drug_exposure=[(n * 1000 + day, n, DRUG, on(day), on(day), 1) for n, _ in numbered for day in starts],
        condition_occurrence=[(n, n, BLEED, on(day)) for n, (_, day, _) in numbered if day],
        death=[(n, on(day)) for n, (_, _, day) in numbered if day],
    )


def answer(site, analysis, more="cohort: {entry: drug}", *others):
    text = f"{SPEC}{more}\nanalyses: [{analysis}]"
    sent = [ask(one, text) for one in (site, *others)]
    assert [one.reply.error for one in sent] == [None] * len(sent)
    answers = [SiteAnswer("ab"[n], "ok", cells=from_arrow(one.release.arrow)) for n, one in enumerate(sent)]
    pooled = estimate(study_of(text), answers)
    return pooled, Result("run", study_of(text), answers, pooled.rows, pooled.warnings)


@pytest.fixture(scope="module")
def ten(tmp_path_factory):
    persons = [(30, None, None)] * 5 + [(400, 31, None)] + [(400, None, None)] * 4
    return site_of(tmp_path_factory.mktemp("ten"), persons)


@pytest.mark.parametrize("at", [[30, 31], [365]])
def test_five_leave_and_one_of_the_other_five_has_the_outcome(ten, at):
    pooled, _ = answer(ten, f"{{kind: survival, outcome: bleed, days: [1, 365], at: {at}}}")
    assert row(pooled, "cumulative_incidence", day=at[-1]).estimate == pytest.approx(0.2)


def test_a_risk_allows_for_the_lost_in_its_headline_strata_and_trend(ten):
    pooled, result = answer(ten, "{kind: risk, outcome: bleed, days: [1, 365]}", "cohort: {entry: drug}\nby: [sex]")
    assert [row(pooled, "risk", sex=sex).estimate for sex in ("male", "female")] == pytest.approx([1 / 3, 0])
    assert "allowing for those lost to follow-up, is 20.0%" in Report(result).headlines[0]
    assert "Cases seen, as a plain share: 1, 10.0%" in str(list(Report(result).analyses["risk"].blocks()))
    assert [one.figures["pooled"].text for one in measures(Report(result))] == ["20.0% allowing for loss"]


def test_a_partner_joins_the_risk_that_allows_for_the_lost(ten):
    _, result = answer(ten, "{kind: risk, outcome: bleed, days: [1, 365]}")
    partner = Partner("All Saints", 0.2, (0.05, 0.54))
    pooled = pool_partners([partner], "risk", (result.study, result.answers))
    assert [row(pooled, "risk", where).estimate for where in ("a", "common")] == pytest.approx([0.2, 0.2], abs=1e-3)


def test_an_open_window_is_a_plain_share_and_says_so(ten):
    _, result = answer(ten, "{kind: risk, outcome: bleed, days: [1, null]}")
    assert "for as long as each was followed, is 10.0%" in Report(result).headlines[0]


def test_the_headline_names_a_site_that_follows_nobody_that_long(ten, tmp_path):
    short = site_of(tmp_path, [(100, 5, None)] * 2 + [(100, None, None)] * 8)
    analysis = "{kind: survival, outcome: bleed, days: [1, 365], at: [100, 365]}"
    (text,) = Report(answer(ten, analysis, "cohort: {entry: drug}", short)[1]).headlines
    assert "by day 365 cannot be estimated: nobody at b is known to be followed that long; by day 100 it is" in text


def test_progression_in_mgus2_is_rs(shared, tmp_path):
    with (shared / "reference" / "survival_mgus2.csv").open() as file:
        rows = [[int(one[name]) for name in ("futime", "ptime", "pstat", "death")] for one in csv.DictReader(file)]
    site = site_of(tmp_path, [(last, day * case, last * died) for last, day, case, died in rows])
    pooled, _ = answer(site, "{kind: survival, outcome: bleed, days: [1, 360], at: [120, 240, 360]}")
    found = [row(pooled, "cumulative_incidence", day=day).estimate for day in (120, 240, 360)]
    assert found == pytest.approx([0.063722, 0.099814, 0.134042], abs=1e-6)


@pytest.mark.parametrize("recorded", [None, 50])
def test_mortality_is_right_whether_or_not_deaths_are_recorded_after_observation(tmp_path, recorded):
    stay, leave = [(50, None, 50)] * 2 + [(100, None, None)] * 8, [(9, None, recorded)] * 2 + [(9, None, None)] * 8
    pooled, _ = answer(site_of(tmp_path, stay + leave), "{kind: risk, outcome: death, days: [3, 90]}")
    assert row(pooled, "risk").estimate == pytest.approx(0.2)


@pytest.mark.parametrize("exit", ["{day: end}", "{end_of: stay}"])
def test_those_who_are_discharged_are_not_lost_to_a_risk_in_hospital(tmp_path, exit):
    """Of 20, 16 go home on day 3, one dies in hospital on day 10, and three stay for 40 days."""
    ends = dict(enumerate(["04"] * 16 + ["11"], 1))
    stays = "\n".join(f"{n},{n},9201,2020-01-01,2020-{'01-' + ends[n] if n in ends else '02-10'}" for n in range(1, 21))
    site = make_site(
        tmp_path,
        person=[(n, 8532, 1950, 1, 1) for n in range(1, 21)],
        observation_period=[(n, "2019-01-01", "2020-12-31") for n in range(1, 21)],
        visit_occurrence=f"visit_occurrence_id,person_id,visit_concept_id,visit_start_date,visit_end_date\n{stays}",
        death=[(17, "2020-01-11"), (1, "2020-01-20")],
        concept=[(1, *"ABCDS1")],
    )
    analyses = ", ".join(f"{{kind: {kind}, outcome: death, days: [0, 30]}}" for kind in ("risk", "survival"))
    pooled, result = answer(site, analyses, f"  stay: {{table: visit}}\ncohort: {{entry: stay, exit: {exit}}}")
    assert [row(pooled, "risk").estimate, row(pooled, "cumulative_incidence", day=30).estimate] == [1 / 20] * 2
    assert "lost" not in Report(result).headlines[0]


def test_a_composite_outcome_is_followed_during_observation_alone(tmp_path):
    """Those who leave are like those who stay, but of their outcomes only the deaths are recorded."""
    stay, leave = [(50, None, 50), (100, 50, None)] + [(100, None, None)] * 8, [(9, None, 50)] + [(9, None, None)] * 9
    more = "  either: {of: [bleed, death]}\ncohort: {entry: drug}"
    pooled, result = answer(site_of(tmp_path, stay + leave), "{kind: risk, outcome: either, days: [1, 90]}", more)
    assert row(pooled, "risk").estimate == pytest.approx(0.2)
    assert "death counts only during observation" in read_back(result.study).text()


@pytest.mark.parametrize(("policy", "within"), [(EXACT, 1e-9), (Policy(), 0.03)])
def test_each_entry_is_followed_from_its_own_start(tmp_path, policy, within):
    """Every first entry is followed to the end. Of the second, 200 are lost, and half of the others are cases."""
    site = site_of(tmp_path, [(105, None, None)] * 200 + [(200, 120, None), (200, None, None)] * 100, policy, (0, 100))
    analysis = "{kind: risk, outcome: bleed, days: [1, 30], per: events, cap: 2}"
    pooled, _ = answer(site, analysis, "cohort: {entry: drug, pick: all}")
    assert row(pooled, "risk").estimate == pytest.approx(100 / 600, abs=within)


def test_the_steward_sees_beforehand_every_cell_that_leaves(tmp_path):
    site = site_of(tmp_path, [(n, n // 2, None) for n in range(40, 80)], Policy())
    text = f"{SPEC}cohort: {{entry: drug}}\nby: [sex]\nanalyses: [{{kind: survival, outcome: bleed, days: [1, 60]}}]"
    promised, sent = site.preview(study_of(text), "tester")[0], from_arrow(ask(site, text).release.arrow)
    assert [(one.quantity, one.stratum) for one in promised] == [(one.quantity, one.stratum) for one in sent]
    counted = sum(tally.cells for tally in site.compile(study_of(text)).tallies)
    assert counted == sum(one.analysis != "diagnostics" for one in sent)


def test_one_person_moves_what_is_unseen_by_less_than_the_gates_step():
    ending, day, random = np.repeat([0, 1, 2], 6), np.tile(np.arange(1, 7), 3), np.random.default_rng(0)

    def means(entries):
        found = list(unseen_cells("", {6: {}}, Endings(ending, day, day, entries)))
        return found[0].persons, np.array([one.sum.total / max(one.persons, 1) for one in found])

    moves = []
    for _ in range(150):
        entries = np.ceil(np.exp(random.uniform(0, random.choice([3, 7]), 18))) * (random.random(18) < 0.4)
        entries[5] += 11  # those followed to the end
        if (before := means(entries))[0] >= 11:
            moves += [abs(means(entries + one)[1] - before[1]).max() * before[0] for one in np.eye(18)]
    assert 50 < max(moves) < 101
