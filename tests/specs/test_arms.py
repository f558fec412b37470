import pytest

from tests.fedcli.pool.comparisons import compare

A, B = {"has": "drug", "days": [0, 0]}, {"has": "c1", "days": [0, 0]}
EARLIER = {"has": "c2", "days": [None, -1]}


@pytest.mark.parametrize(
    ("target", "comparator", "defining"),
    [
        (A, B, []),
        ({"sex": "female"}, {"sex": "male"}, ["female"]),
        ({"sex": 8532}, {"not": {"sex": "female"}}, ["female"]),
        ({"sex": "female"}, B, ["female"]),  # women with B are in both arms, and so in neither
        ({"all": [A, {"sex": "female"}]}, A, ["female"]),
        ({"age": {"ge": 65}}, {"age": {"lt": 65}}, ["age", "over 80"]),
        ({"all": [A, {"variable": "age", "gt": 64}]}, {"all": [B, {"age": {"le": 64}}]}, ["age", "over 80"]),
        ({"age": {"ge": 65}, "sex": "male"}, {"age": {"ge": 65}, "sex": "female"}, ["female"]),
        ({"all": [A, {"age": {"ge": 18}}]}, {"all": [B, {"age": {"ge": 18}}]}, []),
        ({"all": [A, {"age": {"ge": 50}}]}, {"all": [B, {"age": {"lt": 70}}]}, []),
        ({"any": [A, {"sex": "female"}]}, B, []),
        (EARLIER | {"name": "ill"}, {"not": EARLIER}, ["c2"]),
    ],
)
def test_only_what_no_two_persons_of_different_arms_can_share_defines_them(target, comparator, defining):
    study = compare(
        target=target, comparator=comparator, covariates=["c2", {"name": "over 80", "where": {"age": {"gt": 80}}}]
    )
    (analysis,) = study.analyses
    assert [line.name for line in analysis.covariates if line not in analysis.confounders(study)] == defining


def test_arms_before_and_after_a_date_are_not_matched_on_the_year():
    study = compare(target={"date": {"ge": "2020-01-01"}}, comparator={"date": {"lt": "2020-01-01"}}, match=True)
    assert study.analyses[0].by_date(study)
    assert "calendar year" not in study.analyses[0].words(study)
