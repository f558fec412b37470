import pytest

from fedcli.pool.plausibility import implausible
from fedcli.rows import Row


def notes(*counts, measure="risk", among=1000):
    """Of sites a, b, c…, each with a count or its bounds."""
    bounds = dict(
        zip("abcd", [count if isinstance(count, tuple) else (count, count) for count in counts], strict=False)
    )
    denominator = None if measure == "persons" else among
    rows = [Row("x", measure, site, None, {}, *count, denominator, denominator) for site, count in bounds.items()]
    return list(implausible(rows, measure, dict.fromkeys(bounds, among)))


@pytest.mark.parametrize("measure", ["risk", "persons"])
@pytest.mark.parametrize(
    ("counts", "words"),
    [
        ((0, 100), "a has none, where the others would predict about 100"),
        (((0, 10), 90, 110), "a has at most 10, where the others would predict about 100"),
        ((0, 0), "at any site"),
        ((50, 60, 500), "at c is over 4 times"),
        ((500, 40, 450), "at b is under 1/4"),
    ],
)
def test_a_surprise_is_named_alone(counts, words, measure):
    (note,) = notes(*counts, measure=measure)
    assert words in note


@pytest.mark.parametrize("counts", [(0, 5, 8), ((0, 10), (21, 25), (26, 30)), (100, 200, 300), (1, 2, 15), (50, 500)])
def test_chance_hidden_cells_and_ordinary_differences_are_no_surprise(counts):
    assert notes(*counts) == []


def test_a_share_near_all_is_named_but_not_a_small_one_or_a_count_of_everyone():
    assert "nearly everyone has the outcome at a." in notes(990, 900)[0]
    assert notes(5, among=5) == notes(0, among=5) == notes(1000, measure="persons") == []
