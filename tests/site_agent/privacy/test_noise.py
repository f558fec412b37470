"""How much noise a table gets and what it costs, held against OpenDP's own accounting."""

import math
import random
import statistics

import pytest

from site_agent.privacy import sampler
from site_agent.privacy.noise import Pricing, cost
from site_agent.privacy.sampler import LIST_DELTA, Sampler, SeededSampler
from site_agent.privacy.tables import SITE, ExactList, ExactNumber, ExactTable, Table, above_base, size_of


class Accountant(SeededSampler):
    """Notes the noise of each call, so that a test can add up what was really drawn."""

    def __init__(self, seed):
        super().__init__(seed)
        self.calls = []

    def noisy(self, values, sd):
        self.calls.append((len(values), sd))
        return super().noisy(values, sd)


def table_of(*values, table=None, unit=1):
    numbers = [ExactNumber("a", "members", {"n": str(n)}, value, unit > 1) for n, value in enumerate(values)]
    return ExactTable(table or Table(cells=len(values)), unit, size_of(values), numbers)


def drawn(*tables, budget=math.inf, finest=5, source=None):
    pricing = Pricing([one.table for one in tables], finest, 20_000)
    return pricing.draw(tables, min(budget, pricing.worst), source or SeededSampler("1"))


@pytest.mark.parametrize(("spread", "sd", "unit"), [(1, 5, 1), (20, 5, 1), (7, 37.125, 366), (1, 5, 2**20)])
def test_a_tables_cost_is_what_opendp_says(spread, sd, unit):
    assert cost(spread, sd) == pytest.approx(sampler.gaussian(sd * unit).map(math.sqrt(spread) * unit))


@pytest.mark.parametrize(("most", "sd"), [(1, 5), (15, 5), (15, 11.625), (300, 31.5), (15, 500)])
def test_a_lists_threshold_keeps_its_cost_and_delta(most, sd):
    rho, delta = sampler.thresholded(sd, sampler.threshold(sd, 2 * most, 2)).map((2 * most, 2 * math.sqrt(most), 2.0))
    assert rho + cost(1, sd) == pytest.approx(cost(Table(most + 1, form="list").delta_squared, sd))
    assert LIST_DELTA / 10 < delta <= LIST_DELTA


def test_with_one_row_a_person_the_threshold_is_30():
    assert sampler.threshold(5, 2, 1) == 30
    rho, delta = sampler.thresholded(5, 30).map((2, math.sqrt(2), 1.0))
    assert rho == pytest.approx(cost(Table(form="list").delta_squared, 5)) and delta <= LIST_DELTA


def test_opendp_draws_whole_numbers_with_the_stated_noise_and_never_the_same_twice():
    first, second = (Sampler().noisy([3] * 4000, 5) for _ in range(2))
    assert first != second and min(first) < 0 and all(isinstance(one, int) for one in first)
    assert abs(statistics.mean(first) - 3) < 0.5 and 4.6 < statistics.stdev(first) < 5.4  # six standard errors
    assert Sampler().passing([1, 500, 1], 5, 30).keys() == {1}


@pytest.mark.parametrize(("size", "sd"), [(0, 5), (30, 5), (1000, 15.8), (40_000, 100), (1_000_000, 500)])
def test_noise_follows_the_size(size, sd):
    [draw], spent = drawn(table_of(size))
    assert draw.sd == pytest.approx(sd, rel=0.1) and abs(draw.value - size) < 4 * sd
    assert spent == pytest.approx(0.02133, abs=1e-5) if size < 100 else spent < 2.5 / size


def test_noise_does_not_give_the_exact_size_away():
    assert len({drawn(table_of(3000), source=SeededSampler(str(seed)))[0][0].sd for seed in range(20)}) > 3


def test_the_smallest_cell_sets_the_noise_unless_it_is_negligible():
    assert {one.sd for one in drawn(table_of(30, 5000))[0]} == {5}
    assert drawn(table_of(0, 1_000_000))[0][0].sd == pytest.approx(50, rel=0.2)
    assert drawn(table_of(30), finest=20)[0][0].sd == 20


def test_whatever_the_tables_and_budget_the_charge_is_what_was_drawn_and_within_the_budget():
    rng = random.Random(1)
    for seed in range(300):
        tables = []
        for _ in range(rng.choice((1, 3, 40))):
            like = rng.choice([None, None, SITE, *(one.table for one in tables[-1:])])
            table = Table(rng.choice((1, 1, 7, 120)), rng.choice((5, 10, 60)), like, rng.choice((1, 16)))
            unit = rng.choice((1, 366))
            tables.append(table_of(*(rng.choice((0, 40, 900, 10**6)) * unit for _ in "ab"), table=table, unit=unit))
        budget, source = rng.choice((1e-6, 0.003, 0.25, 100)), Accountant(str(seed))
        _, spent = drawn(*tables, budget=budget, source=source)
        # Each table's probes are of one number and come first, in the order of the tables that draw their size.
        probes, finals = source.calls[: -len(tables)], source.calls[-len(tables) :]
        units = [next(unit for unit in (1, 366) if sd / unit in (1280, 320, 80, 20)) for _, sd in probes]
        owed = sum(unit**2 / (2 * sd**2) for unit, (_, sd) in zip(units, probes, strict=True))
        owed += sum(
            one.table.delta_squared * one.unit**2 / (2 * sd**2) for one, (_, sd) in zip(tables, finals, strict=True)
        )
        assert spent == pytest.approx(owed) and spent <= budget * (1 + 1e-9)


def test_a_short_budget_coarsens_the_dear_table_and_spares_the_headline():
    (headline, wide), spent = drawn(table_of(30), table_of(3, table=Table(120, cells=120)), budget=0.25)
    assert (headline.sd, spent) == (5, pytest.approx(0.25, rel=0.02)) and 16 < wide.sd < 17


def test_a_person_in_any_rows_moves_at_most_so_many_above_the_base():
    rng = random.Random(2)
    for _ in range(3000):
        most, before = rng.randint(1, 4), {label: rng.randint(0, 3) for label in "abcdefgh"}
        after = {label: n + (rng.random() < 0.6) for label, n in before.items()}
        (old, old_base), (new, new_base) = (above_base(one, most) for one in (before, after))
        moves = [new.get(label, 0) - old.get(label, 0) for label in before]
        assert max(map(abs, moves)) <= 1 and sum(map(abs, moves)) <= most and new_base - old_base in (0, 1)
        assert all(before[label] == n + old_base for label, n in old.items())
        changed, changed_base = above_base({label: n + (rng.random() < 0.5) for label, n in before.items()}, most)
        moves = [new.get(label, 0) - changed.get(label, 0) for label in before] + [new_base - changed_base]
        assert sum(move * move for move in moves) <= Table(most + 1, form="list").delta_squared


def test_a_list_is_ordered_by_its_noisy_counts_and_tells_the_limit_of_the_rest():
    rows = {"a": 100, "b": 101, "c": 99, "d": 60, "e": 1}
    orders = set()
    for seed in range(20):
        exact = ExactTable(Table(), 1, 25, lists=[ExactList("top", {}, "sequence", rows, None, 3)])
        *listed, rest = drawn(exact, source=SeededSampler(str(seed)))[0]
        assert [one.value for one in listed] == sorted((one.value for one in listed), reverse=True)
        assert rest.quantity == "unlisted" and abs(rest.value - 60) < 20
        orders.add("".join(one.stratum["sequence"] for one in listed))
    assert len(orders) > 3 and {*"".join(orders)} == {*"abc"}
