import pytest
from hypothesis import given
from hypothesis import strategies as st

from site_agent.config import Policy
from site_agent.privacy.gate import Exact, ExactSum, Ranking, protect, release
from specs.protocol.cells import from_arrow
from specs.protocol.counts import Bounds
from specs.protocol.quantities import MEMBERS, VALUES

ROUNDED = Policy()


def released(*found, policy=ROUNDED):
    return from_arrow(release(found, policy).arrow)


@pytest.mark.parametrize(
    ("persons", "low", "high"), [(0, 0, 10), (10, 0, 10), (11, 11, 15), (12, 11, 15), (15, 11, 15), (16, 16, 20)]
)
def test_small_counts_are_hidden_and_others_rounded(persons, low, high):
    assert protect(persons, ROUNDED) == Bounds(low, high)
    assert protect(persons, Policy(public_data=True)) == Bounds(persons, persons)


@given(st.integers(0, 10**10), st.integers(2, 50), st.integers(1, 50))
def test_the_interval_holds_the_count_and_is_the_same_for_all_in_it(persons, min_cell, round_to):
    policy = Policy(min_cell=min_cell, round_to=round_to)
    found = protect(persons, policy)
    assert found.low <= persons <= found.high
    assert protect(int(found.low), policy) == protect(int(found.high), policy) == found


@given(st.lists(st.integers(1, 365), max_size=10))
def test_a_small_cell_with_a_sum_leaves_as_an_empty_one_does(days):
    def cell(shares):
        return release([Exact("a", MEMBERS, {}, len(shares), ExactSum(sum(shares), 1, 365, True))], ROUNDED)

    assert cell(days) == cell([])


@given(st.lists(st.floats(-40, 120), min_size=11, max_size=60))
def test_a_sum_is_rounded_wider_than_one_share(values):
    (cell,) = released(Exact("a", VALUES, {}, len(values), ExactSum(sum(values), -40, 120, False)))
    assert cell.sum.low - 1e-9 <= sum(values) <= cell.sum.high + 1e-9
    at_a_limit = cell.mean_share.high == pytest.approx(120) or cell.mean_share.low == pytest.approx(-40)
    assert at_a_limit or (cell.mean_share.high - cell.mean_share.low) * len(values) > 160


@given(st.integers(11, 10**6), st.integers(1, 365), st.integers(0, 10_000), st.booleans())
def test_a_share_that_everyone_has_in_common_does_not_give_the_count_back(persons, share, room, whole):
    span = protect(persons, ROUNDED)
    counts = range(int(span.low), int(span.high) + 1)
    cells = [released(Exact("a", MEMBERS, {}, n, ExactSum(n * share, 1, share + room, whole))) for n in counts]
    assert all(cell == cells[0] for cell in cells)


def test_the_threshold_is_on_persons_when_events_are_counted():
    (cell,) = released(Exact("a", MEMBERS, {}, 3, ExactSum(140, 1, 50, True)))
    assert (cell.persons, cell.sum) == (Bounds(0, 10), Bounds(0, 500))


def test_a_ranking_lists_no_small_row_and_its_order_tells_no_count():
    counts = {"900": 14, "70": 11, "8": 3, "100": 40, "5": 10}
    cells = released(Ranking("top", {}, "concept", counts, most=10))
    assert [(cell.stratum.get("concept"), cell.persons) for cell in cells] == [
        ("100", Bounds(36, 40)),
        ("70", Bounds(11, 15)),
        ("900", Bounds(11, 15)),
        (None, Bounds(0, 10)),
    ]


def test_a_cut_ranking_bounds_the_rows_that_it_left_out():
    *_, unlisted = released(Ranking("top", {}, "concept", {"1": 50, "2": 22, "3": 12}, most=1))
    assert (unlisted.quantity, unlisted.persons) == ("unlisted", Bounds(0, 25))
