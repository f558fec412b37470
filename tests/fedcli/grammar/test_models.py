"""Questions that ask for a regression, a self-controlled design, or more of a comparison."""

import pytest

from specs.errors import NotUnderstood
from tests.fedcli.grammar.planted import study, wards

COMPARE = "Compare warfarin with apixaban for stroke"
# Ann and Cat have gout at their first AF; Bob gets it later. Dan had a stroke before, and Eve has no AF.
ward = wards({
    "strokes": """
ann F 1940; gout 2011-01-01; atrial_fibrillation 2015-01-01; stroke 2015-06-01
bob M 1950; atrial_fibrillation 2015-01-01; gout 2015-02-01; stroke 2015-12-31
cat F 1960; gout 2015-01-01; atrial_fibrillation 2015-01-01; stroke 2016-01-02
dan M 1930; stroke 2012-01-01; atrial_fibrillation 2015-01-01; stroke 2015-03-01
eve F 1980; gout 2011-01-01; stroke 2015-06-01
fay F 1970; atrial_fibrillation 2015-01-01
""",
})  # fmt: skip


def test_a_regression_has_the_people_cases_and_terms_of_its_question(ward):
    planted = ward("strokes")
    cells = planted.cells("logistic regression of stroke within 1 year after AF on gout")
    assert planted.who(cells["members",]) == "ann bob cat fay"
    assert planted.who(cells["cases",]) == "ann bob"
    assert planted.who(cells["members", "gout"]) == "ann cat"


@pytest.mark.parametrize(
    "questions",
    [
        ["Cox regression of stroke within 1 year after AF on age and gout",
         "predictors of stroke within 1 year after AF: age, gout",
         "regression of stroke within 1 year after AF, adjusted for age; adjusted for gout"],
        ["Is gout associated with CKD after adjusting for age?", "logistic regression of CKD on gout and age"],
        ["SCCS of seizure after influenza vaccine",
         "self-controlled case series of seizure within 28 days of a flu shot"],
        [COMPARE, f"{COMPARE} with overlap weights"],
    ],
)  # fmt: skip
def test_paraphrases_give_one_spec(questions):
    first, *others = map(study, questions)
    assert others == [first] * len(others)


def test_a_comparison_takes_its_weights_covariates_controls_and_variations():
    more = "weighted to the target, adjusted for gout and CKD, sensitivity analyses, negative controls asthma, COPD"
    [analysis] = study(f"{COMPARE}, {more}").analyses
    assert (analysis.weight.to, analysis.negative_controls) == ("target", ("asthma", "copd"))
    assert [line.name for line in analysis.covariates] == ["gout", "chronic kidney disease"]
    assert [one.name for one in analysis.variations] == ["on treatment", "30-day lag", "2-year washout", "matched"]


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("logistic regression of CKD in patients on warfarin", "needs its terms"),
        ("logistic regression of CKD on age and CKD", "also a term"),
        ("logistic regression of CKD on age or sex", "'or'"),
        ("Cox regression of stroke after AF on age, by sex", "no breakdown"),
        ("prevalence of CKD adjusted for gout", "is adjusted"),
        ("SCCS of seizure", "one exposure"),
        ("NNT of warfarin vs apixaban for stroke", "needs a day"),
        (f"{COMPARE}, unadjusted, propensity matched", "one way"),
    ],
)
def test_what_would_be_dropped_or_guessed_is_refused(question, reason):
    with pytest.raises(NotUnderstood, match=reason):
        study(question)
