"""Questions about the present: `data_end`, and entry `within` some days of it."""

import datetime
from contextlib import closing

import pytest

import specs
from fedcli.answers import SiteAnswer
from fedcli.documents.report import Report
from fedcli.estimates import estimate
from fedcli.lints import lint
from fedcli.network.present import without_within
from fedcli.pool.fitting import cells_in
from fedcli.result import Result
from site_agent.config import Access, Policy
from specs.errors import InvalidInput
from specs.language.load import loads
from specs.language.readback import read_back
from specs.language.resolution import at_data_end
from tests.tiny_site import ask, cells_of, make_site, study_of

END = datetime.date(2022, 6, 30)
# The last 365 days start on 2021-07-01, and the last 90 on 2022-04-02.
PLANTED = [  # year of birth, observation periods, death, and a prescription
    (1950, ["2020-01-01 2022-06-30"], None, "2022-03-04 2022-04-02"),  # on it
    (1950, ["2020-01-01 2022-06-30"], None, "2022-03-03 2022-04-01"),  # stopped a day too early
    (1957, ["2020-01-01 2021-07-01"], None, None),  # just recent enough, and 64 on that day
    (1950, ["2020-01-01 2021-06-30"], None, None),  # left a day too early
    (1950, ["2020-01-01 2022-05-01"], "2022-06-29", "2022-05-01 2022-05-30"),  # dead
    (1980, ["2021-07-01 2021-08-01", "2022-05-01 2022-05-01"], None, "2022-05-01 2022-05-30"),  # on it; seen twice
    *[(1980, ["2020-01-01 2022-06-30"], None, None)] * 20,
]
SETS = """
concepts: {pill: {include: [1]}}
events:
  current: {table: drug, concepts: pill, where: {date: {le: data_end}, end_date: {ge: data_end-89d}}}
  users: {entry: {date: data_end, within: 365}, where: {has: current, days: [null, 0], anywhere: true}}
"""
SHARE = f"""{SETS}
cohort: {{entry: {{date: data_end, within: 365}}, where: {{age: {{ge: 18}}}}}}
by: [{{age: [65]}}, sex]
analyses: [{{kind: prevalence, outcome: users}}]"""


def planted(folder, **rules):
    people = list(enumerate(PLANTED, 1))
    return make_site(
        folder,
        person=[(n, 8532, born, 1, 1) for n, (born, *_) in people],
        observation_period=[(n, *one.split()) for n, (_, periods, *_) in people for one in periods],
        death=[(n, died) for n, (*_, died, _) in people if died],
        drug_exposure=[(n, n, 1, *fill.split(), 30) for n, (*_, fill) in people if fill]
        + [(n, n, 2, END, END, 1) for n, _ in people[6:]],
        concept=[(1, "pill", "Drug", "RxNorm", "Ingredient", "S", "1")],
        **rules,
    )


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with closing(planted(tmp_path_factory.mktemp("present"))) as site:
        yield site


def report_of(site, text):
    study, said = study_of(text), ask(site, text)
    arrow, described = said.release.arrow, said.reply.site
    answers = [SiteAnswer("tiny", "ok", None, [], described, arrow, cells_in(arrow, study, described))]
    return Report(Result("run", study, answers, estimate(study, answers).rows))


def test_a_share_is_of_the_living_who_were_recently_observed_each_counted_once(site):
    cells = {key[1:]: cell.persons.low for key, cell in cells_of(site, SHARE).items() if key[0] == "prevalence"}
    assert {key: n for key, n in cells.items() if n} == {
        ("members",): 24,
        ("cases",): 2,
        ("members", "0-64", "female"): 22,
        ("cases", "0-64", "female"): 1,
        ("members", "65+", "female"): 2,
        ("cases", "65+", "female"): 1,
    }


@pytest.mark.parametrize(
    ("entry", "as_of", "day", "persons"),
    [
        ("{date: data_end}", "2026-01-01", END, 22),
        ("{date: data_end, within: 366}", "2026-01-01", END, 25),
        ("{date: data_end-1y}", "2026-01-01", END, 25),
        ("{date: data_end, within: 30}", "2021-07-31", datetime.date(2021, 7, 31), 24),
    ],
)
def test_data_end_is_the_earlier_of_today_and_the_last_day_of_the_data(site, entry, as_of, day, persons):
    text = f"as_of: {as_of}\ncohort: {{entry: {entry}}}\nanalyses: [{{kind: count}}]"
    assert (ask(site, text).reply.site.data_end, cells_of(site, text)["count", "members"].persons.low) == (day, persons)


def test_a_site_whose_data_end_before_the_period_cannot_answer(site):
    text = "period: {from: 2024-01-01, to: data_end}\ncohort: {entry: everyone}\nanalyses: [{kind: count}]"
    assert ask(site, text).reply.status == "cannot_answer"


def test_a_period_that_runs_backwards_everywhere_is_refused():
    with pytest.raises(InvalidInput, match="after it ends"):
        study_of("period: {from: data_end, to: data_end-1d}\ncohort: {entry: everyone}\nanalyses: [{kind: count}]")


def test_the_same_question_on_a_later_day_is_a_free_repeat(tmp_path):
    written = loads(f"version: 1\n{SHARE}")
    with closing(planted(tmp_path, policy=Policy(min_cell=3), access=Access())) as site:
        first, again = (
            site.answer(specs.resolve(written, datetime.date(2026, 1, n)).as_data(), "ann", f"s{n}", precision="noisy")
            for n in (1, 2)
        )
    assert (first.reply.cost.repeat, again.reply.cost.repeat) == (False, True)
    assert first.release.arrow == again.release.arrow


def test_the_answer_says_which_day_it_is_of(site):
    report = report_of(site, SHARE)
    assert read_back(study_of(SHARE)).cohort[0] == (
        "Persons alive at the end of each site's data, and observed in its last 365 days."
    )
    assert "at the end of each site's data is 8.3" in report.headlines[0]
    assert sum("2022-06-30 at tiny" in one for one in report.warnings) == 1
    assert not any("2022-06-30" in one for one in report_of(site, f"as_of: 2022-07-20\n{SHARE}").warnings)


@pytest.mark.parametrize(("needs", "warned"), [("{has: hba1c, days: [null, 0]}", False), ("{sex: male}", True)])
def test_lints_see_who_was_tested_and_that_only_current_records_add_up(needs, warned):
    text = f"""{SETS}
  high: {{of: hba1c, where: {{value: {{gt: 9, unit: "%"}}}}}}
  poor: {{entry: {{date: data_end, within: 365}}, where: {{has: high, days: [null, 0]}}}}
variables: {{drugs: {{take: count, of: current, days: [null, 0]}}}}
cohort: {{entry: {{date: data_end, within: 365}}, where: [{needs}, {{has: users}}]}}
analyses: [{{kind: prevalence, outcome: poor}}, {{kind: distribution, variable: drugs, cuts: [1, 2]}}]"""
    assert [one[:27] for one in lint(study_of(text))] == ["Only those who were tested "] * warned


@pytest.mark.parametrize(
    ("period", "words"),
    [
        ("{from: data_end-1y+1d, to: data_end}", " in the last year of each site's data is"),
        ("{from: 2021-01-01, to: data_end}", " from 2021-01-01 to the end of each site's data is"),
        ("{from: data_end-9y, to: data_end}", " from 2020-01-01 to the end of each site's data is"),
    ],
)
def test_a_headline_claims_no_more_of_a_period_than_the_data_cover(site, period, words):
    text = f"{SETS}cohort: {{entry: everyone}}\nanalyses: [{{kind: prevalence, outcome: current, period: {period}}}]"
    assert words in report_of(site, text).headlines[0]


@pytest.mark.parametrize("period", ["", "period: {to: data_end}\n"])
def test_the_words_of_an_older_site_give_the_same_cells(site, period):
    text = period + SHARE
    study, old = study_of(text), site.describe().model_copy(update={"features": []})
    sent = without_within(at_data_end(study, END), old).as_data()
    assert "within" not in str(sent)
    reworded = cells_in(site.answer(sent, "tester", "old").release.arrow, study, old)
    assert reworded == cells_in(ask(site, text).release.arrow, study, site.describe())


def test_a_site_without_deaths_says_that_the_dead_count_as_living(site, tmp_path):
    def warned(site, entry):
        said = ask(site, f"cohort: {{entry: {entry}}}\nanalyses: [{{kind: count}}]")
        return any("the dead count as living" in one for one in said.reply.warnings)

    tables = {"person": [(1, 8532, 1950, 1, 1)], "observation_period": [(1, "2020-01-01", END)]}
    with closing(make_site(tmp_path, **tables)) as deathless:
        assert warned(deathless, "{date: data_end, within: 365}")
        assert not warned(deathless, "{date: data_end}")
    assert not warned(site, "{date: data_end, within: 365}")
