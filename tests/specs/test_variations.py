"""A comparison's variations become further comparisons when the study is resolved."""

import datetime

import pytest

from specs.errors import InvalidInput
from specs.language.load import dumps, loads, parse
from specs.language.readback import read_back
from specs.language.resolution import is_resolved, resolve

TODAY = datetime.date(2025, 1, 1)
TREATED = {"target": "lisinopril", "comparator": "hydrochlorothiazide"}
MAIN = {"kind": "compare", "outcome": "gout", "days": [1, None]} | {arm: {"has": drug} for arm, drug in TREATED.items()}


def written(*variations, **main):
    analysis = MAIN | main | {"variations": list(variations)}
    return parse({"version": 1, "cohort": {"entry": "hypertension"}, "analyses": [analysis]})


@pytest.mark.parametrize(
    ("main", "change", "expected"),
    [
        ({"weight": True}, {"weight": False}, {}),
        ({"weight": True}, {"match": True}, {"match": {}}),
        ({"match": True}, {"weight": "target"}, {"weight": {"to": "target"}}),
        ({"match": True}, {"weight": False, "washout": 30}, {"match": {}, "washout": 30}),
        ({"on_treatment": TREATED, "washout": 30}, {"on_treatment": None}, {"washout": 30}),
        ({"on_treatment": TREATED, "washout": 30}, {"washout": None}, {"on_treatment": TREATED}),
    ],
)
def test_a_variation_changes_only_its_own_keys_also_once_it_is_saved(main, change, expected):
    study = resolve(loads(dumps(written({"name": "other"} | change, **main))), TODAY)
    sent = study.as_sent()["analyses"][1]
    assert sent["name"] == "compare: other"
    assert {key: sent[key] for key in ("match", "weight", "washout", "on_treatment") if key in sent} == expected
    assert resolve(loads(dumps(study)), TODAY).as_data() == study.as_data()


def test_a_site_gets_ordinary_comparisons_and_takes_none_whose_variations_were_not_made():
    study = resolve(written({"name": "lag", "days": [31, None]}), TODAY)
    assert "variations" not in str(study.as_sent()) and is_resolved(parse(study.as_sent()))
    assert not is_resolved(study.replace(analyses=study.analyses[:1]))


@pytest.mark.parametrize(("days", "at"), [([31, 365], (90, 365)), ([1, 3], (1, 2, 3))])
def test_a_window_keeps_the_days_of_the_curve_that_lie_in_it(days, at):
    assert resolve(written({"name": "window", "days": days}, at=[30, 90, 365, 730]), TODAY).analyses[1].at == at


def test_a_variation_may_name_a_set_of_the_library():
    study = written({"name": "treated", "on_treatment": TREATED | {"comparator": "amlodipine"}})
    assert "amlodipine" in study.events


def test_the_read_back_says_once_what_each_changes():
    study = written({"name": "crude", "match": False}, {"name": "late", "days": [91, None], "washout": 730}, match=True)
    for one in (study, resolve(study, TODAY)):
        (words,) = read_back(one).analyses.values()
        assert "The variation 'crude' is the same but for: crude, with nothing adjusted for." in words
        assert "at risk 91 days after the index date or later; a washout of 730 days." in words


@pytest.mark.parametrize(
    ("variations", "problem"),
    [
        ([{"name": "a"}], "'a' is the same as the main comparison"),
        ([{"name": "a", "weight": False}], "'a' is the same as the main comparison"),
        ([{"name": "a", "washout": 0}], "'a' is the same as the main comparison"),
        ([{"name": "a", "washout": 1}, {"name": "a", "washout": 2}], "the name 'a' is taken"),
        ([{"name": "Main", "washout": 1}], "the name 'Main' is taken"),
        ([{"name": "a", "days": [9, 1]}], "opens on day 9, after it closes"),
        ([{"name": "a", "days": None}], "cannot be switched off"),
        ([{"name": "a", "match": True, "weight": True}], "not both"),
        ([{"name": "a", "outcome": "asthma"}], "unknown key 'outcome'"),
    ],
)
def test_a_variation_that_makes_no_sense_is_refused(variations, problem):
    with pytest.raises(InvalidInput, match=problem):
        written(*variations)


def test_a_resolved_study_whose_main_comparison_was_edited_does_not_keep_its_old_variations():
    data = resolve(written({"name": "lag", "days": [31, None]}), TODAY).as_data()
    data["analyses"][0]["washout"] = 730
    with pytest.raises(InvalidInput, match="is not what the variation of that name makes of 'compare'"):
        parse(data)


def test_variations_count_towards_a_studys_analyses():
    varied = MAIN | {"variations": [{"name": str(n), "washout": n} for n in range(1, 11)]}
    with pytest.raises(InvalidInput, match="over 30"):
        parse({"version": 1, "cohort": {"entry": "gout"}, "analyses": [varied | {"name": name} for name in "abc"]})
