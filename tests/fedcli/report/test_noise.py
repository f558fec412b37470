"""Noisy numbers as people read them. A 95% range reaches 1.96 standard deviations to each side."""

import csv
import io
import random
import re
from dataclasses import replace

import pytest

from fedcli.documents.export import as_data, to_csv
from fedcli.documents.methods import methods
from fedcli.report import numbers
from fedcli.rows import Row
from fedcli.stats.standardisation import weights
from fedcli.stats.statistic import with_counts
from specs.protocol.counts import Bounds
from tests.fedcli.report.results import result, site


def row(count, denominator=None, measure="persons", estimate=None):
    return with_counts(Row("count", measure, "north", estimate=estimate), count, denominator)


@pytest.mark.parametrize(
    ("count", "cell", "words"),
    [
        (Bounds.noisy(5343, 36), "5,340 ±70", "about 5,340 (± 70)"),
        (Bounds.noisy(155, 6.5), "155 ±13", "about 155 (± 13)"),
        (Bounds.noisy(1_234_567, 560), "1,234,600 ±1,100", "about 1,234,600 (± 1,100)"),
        (Bounds.noisy(40, 5) + Bounds(21, 25), "63 ±12", "about 63 (± 12)"),
        (Bounds.noisy(2, 5), "0–12", "0 to 12"),
        (Bounds.noisy(102, 50), "0–200", "0 to 200"),
        (Bounds.noisy(-14, 5), "0–10", "0 to 10"),
        (Bounds(0, 10), "≤10", "at most 10"),
        (Bounds(0, 0), "0", "0"),
    ],
)
def test_a_count_reads_with_its_reach_and_never_below_0(count, cell, words):
    assert (numbers.count(row(count)), numbers.count_in_words(row(count))) == (cell, words)
    assert numbers.released(row(count).counted, in_words=True) == words


def test_a_share_lost_in_noise_is_neither_hidden_nor_0():
    few, many = Bounds.noisy(-3, 5), Bounds.noisy(1009.8, 5)
    assert numbers.point(row(few, many, "share", estimate=0)) == "≤1.00%"
    assert numbers.point(row(few, few, "share", estimate=0.5)) == "too few"
    assert "lost in the noise: 0 to 10 cases" in numbers.estimate_in_words("the risk", row(few, few, "risk"))


def test_a_funnel_never_rises_and_ends_on_the_answer():
    chance = random.Random(1)
    for _ in range(300):
        size = chance.choice([100, 5000])
        rows = [row(Bounds.noisy(chance.gauss(size, sd), sd)) for sd in chance.choices([5, 10, 20, 30], k=4)]
        shown = numbers.funnel(rows)
        values = [int(re.sub(r" ±.*|,", "", text)) for text in shown if "±" in text]
        assert values == sorted(values, reverse=True) and shown[-1] == numbers.count(rows[-1])


def test_each_sites_protection_is_told_truly_and_exported():
    north, south, east = (
        site(name, "count", [("members", {}, 33)], exact=name == "east") for name in ("north", "south", "east")
    )
    north = replace(north, cells=[replace(cell, persons=Bounds.noisy(-2, 5)) for cell in north.cells])
    report = result({"kind": "count"}, [north, south, east]).report
    assert report.headlines == ["Across 3 sites, there are about 64 (± 12) persons with a visit of any kind."]
    caveats, prose = " ".join(report.warnings), str(methods(report))
    assert all(words in caveats for words in ("random noise at north.", "hidden at south,", "exact at east,"))
    assert "At north, each number was released with discrete Gaussian noise" in prose
    assert "At south, counts of fewer than 11 persons were hidden" in prose
    assert [one["protection"] for one in as_data(report)["sites"]] == ["noise", "rounding", "none"]
    first = next(csv.DictReader(io.StringIO(to_csv(report))))
    assert list(first.items())[-4:] == [
        ("count", "-2.0"),
        ("count_sd", "5"),
        ("denominator", ""),
        ("denominator_sd", ""),
    ]
    assert (first["count_low"], first["count_high"]) == ("0", "10")


def test_a_data_check_that_may_be_noise_shows_only_its_bound():
    found = row(Bounds.noisy(300.4, 100), Bounds.noisy(5196, 100), "unknown_unit", estimate=0.058)
    assert (numbers.point(found), numbers.at_most(found)) == ("5.8%", "≤9.9%")


def test_a_standardised_answer_says_when_noise_has_cost_it_some_bands():
    counts = [("members", {}, 16_000), ("cases", {}, 3200)]
    for age, sex in weights("europe2013"):
        band, persons = {"standard_age": age, "standard_sex": sex}, 15 if age == "80+" else 1000
        counts += [("members", band, persons), ("cases", band, persons // 5)]
    north = site("north", "prevalence", counts, exact=True)
    cells = [replace(cell, persons=Bounds.noisy(cell.persons.least, 5)) for cell in north.cells]
    analysis = {"kind": "prevalence", "outcome": "stroke", "standardise": "europe2013"}
    report = result(analysis, [replace(north, cells=cells)]).report
    assert "by age and sex, to only 95% of the standard population, it is 20.0%" in report.headlines[0]
    assert "directly standardised" in (prose := str(methods(report))) and not re.search("hidden|rounded", prose)
