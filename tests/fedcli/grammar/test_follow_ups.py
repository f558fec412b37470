"""A follow-up gives the same study as the whole question would."""

import pytest

from fedcli.grammar.follow_ups import follow_up
from fedcli.grammar.question import plan
from fedcli.toolbox import Toolbox
from specs.errors import NotUnderstood
from tests.fedcli.grammar.planted import nothing

COUNT, RISK = "How many patients have gout?", "risk of stroke within 30 days of starting warfarin"
CONVERSATIONS = [
    ([COUNT, "now by sex"], "How many patients have gout by sex"),
    ([COUNT, "by sex", "by race instead"], "How many patients have gout by race"),
    ([COUNT, "by sex", "and by race"], "How many patients have gout by sex and race"),
    ([COUNT, "only since 2020"], "How many patients have gout since 2020"),
    ([COUNT, "in 2019", "what about in 2021?"], "How many patients have gout in 2021"),
    ([COUNT, "only women", "now men"], "How many men have gout"),
    ([COUNT, "over 65", "under 40"], "How many patients under 40 have gout"),
    ([COUNT, "under 80", "only over 65"], "How many patients over 65 under 80 have gout"),
    ([COUNT, "excluding men"], "How many patients have gout, excluding men"),
    (["How many girls have asthma?", "now men"], "How many male children have asthma?"),
    ([RISK, "within 1 year"], "risk of stroke within 1 year of starting warfarin"),
    ([RISK, "only patients with AF", "since 2020"], f"{RISK} since 2020 in patients with AF"),
    (["What share of patients with gout are women?", "over 65"], "What share of patients over 65 with gout are women?"),
    ([COUNT, "before 2022", "only since 2020"], "How many patients have gout from 2020-01-01 to 2021-12-31"),
    ([COUNT, "before 2022", "now since 2020"], "How many patients have gout since 2020"),
    ([COUNT, "in 2019", "only since 2020"], "How many patients have gout since 2020"),
    ([COUNT, "who also have asthma"], "How many patients with asthma have gout"),
    ([RISK, "what about patients with AF"], f"{RISK} in patients with AF"),
    (["top 10 drugs", "excluding patients on metformin"], "top 10 drugs in patients not on metformin"),
    ([COUNT, "prevalence of asthma"], "prevalence of asthma"),
    (["incidence of gout", "by year"], "incidence of gout by year"),
    (["How many patients take insulin?", "what about metformin?"], "How many patients take metformin?"),
    (["How many patients take metformin?", "with insulin instead"], "How many patients take insulin?"),
    (["How many diabetics take insulin?", "by sex", "what about metformin?"], "diabetics on metformin by sex"),
    (["How many patients with gout take aspirin?", "what about patients with asthma"], "asthma patients on aspirin"),
    ([RISK, "what about apixaban?"], "risk of stroke within 30 days of starting apixaban"),
    ([COUNT, "diabetics on insulin"], "How many patients with diabetes are on insulin?"),
]


def planned(*turns):
    question, sites = "", ["north", "south"]
    for turn in turns:
        question = follow_up(question, turn, nothing, sites=sites)
    return plan(question, nothing, sites=sites)


def study(*turns):
    return planned(*turns).study.replace(title=None)


@pytest.mark.parametrize(("turns", "whole"), CONVERSATIONS)
def test_follow_ups_add_up_to_the_whole_question(turns, whole):
    assert study(*turns) == study(whole)


@pytest.mark.parametrize(
    "turns",
    [
        ["How many patients had flu in 2019 and had a stroke in 2020?", "only since 2021"],
        [RISK, "within 90 days of starting aspirin"],
        [COUNT, "take aspirin"],
        [COUNT, "within 30 days"],
        ["How many patients on aspirin take warfarin?", "what about metformin?"],
        [COUNT, "patients with asthma too"],
        [COUNT, "only women", "men too"],
        [COUNT, "only women", "now all patients"],
        [COUNT, "in 2019", "also in 2020"],
        ["top 10 drugs", "excluding metformin"],
        ["top 10 drugs in patients with diabetes excluding metformin"],
    ],
)
def test_an_unclear_follow_up_is_refused(turns):
    with pytest.raises(NotUnderstood):
        study(*turns)


@pytest.mark.parametrize(
    ("turns", "only", "without"),
    [
        (["only in north"], ("north",), ()),
        (["excluding south"], (), ("south",)),
        (["only in north", "what about south?"], ("south",), ()),
        (["only in north", "all sites"], (), ()),
    ],
)
def test_a_follow_up_chooses_sites_and_keeps_the_study(turns, only, without):
    found = planned(COUNT, *turns, "by sex")
    assert (found.only, found.without) == (only, without)
    assert found.study.replace(title=None) == study(f"{COUNT} by sex")


def test_who_opens_a_follow_up_but_no_question():
    toolbox = Toolbox(model="none")
    earlier = toolbox.plan(COUNT)
    narrowed = toolbox.plan("who take metformin", earlier)
    assert narrowed.follows_up
    assert narrowed.study.cohort == toolbox.plan("How many patients who take metformin have gout?").study.cohort
    for text in ("Who takes metformin?", "who are they", "list the patients"):
        with pytest.raises(NotUnderstood, match="individual patients"):
            toolbox.plan(text, earlier)
