"""The noisy lane's promise, on generated specs and data: one person moves no table by more than its Δ."""

import random
from collections import Counter
from contextlib import ExitStack, closing
from copy import copy
from functools import cache

import pytest

from site_agent.compile.noisy_tables import bounded_aggregates, read_tables
from site_agent.compile.records import records
from site_agent.compile.tally import Dimension, Listing, Tally, tally_query
from site_agent.config import Access, Policy
from site_agent.privacy.caps import Cap, Share
from site_agent.privacy.tables import Table
from site_agent.steward.notices import Declined
from site_agent.warehouse.sql import sql
from specs.protocol.cells import from_arrow
from specs.protocol.quantities import CASES, MEMBERS
from tests.interpreter import data, strategies
from tests.interpreter.examples import LONG_RUN, resolved
from tests.site_agent.privacy.one_more import check_within_delta, extreme_person
from tests.tiny_site import make_site, study_of

IN_THE_LANE = {"count", "prevalence", "risk", "incidence", "survival", "distribution", "top", "baseline", "feasibility"}
STUDIES = {"duckdb": 64, "postgres": 12, "spark": 0}  # besides those that it takes to reach every kind


@cache
def generated(seed):
    writer = strategies.Writer(random.Random(seed))
    study = resolved(writer.trial() if seed % 10 == 9 else writer.study())
    return study if {one.kind for one in study.analyses} <= IN_THE_LANE else None


def triplet(person, n):
    same = copy(person)
    same.id += 1000 * n
    same.tables = person.tables | {"death": [row | {"id": same.id} for row in person.tables["death"]]}
    return same


def tables_at(site, study):
    compiled = site.plan(study, Access()).compile_for_noise()
    return compiled.run(site.warehouse.fetch)


@pytest.fixture(scope="module", params=STUDIES)
def neighbours(request, tmp_path_factory):
    """An engine's name, and on it a site and others that have one person more."""
    server = None if request.param == "duckdb" else request.getfixturevalue(request.param)
    persons, orphans = data.population(8, 60)
    # The profile may show an 11th person. Among triplets, whoever is added is a 10th or a 13th.
    persons = [triplet(one, n) for one in persons if one.id < 1000 for n in range(3)]
    added = [[], *([extreme_person(seed, persons[0].released)] for seed in range(1 if server else 4))]
    with ExitStack() as stack:
        tables = (data.as_csv(persons + more, orphans) for more in added)
        made = (make_site(tmp_path_factory.mktemp("site"), Policy(), server, Access(), **one) for one in tables)
        yield request.param, [stack.enter_context(closing(site)) for site in made]


def test_one_more_person_moves_no_table_by_more_than_its_delta_and_changes_no_status(neighbours):
    engine, (site, *others) = neighbours
    moved, tried, first = Counter(), 0, random.randrange(10**9) if LONG_RUN else 0
    for seed in range(first, first + 100_000):
        wanted = tried < (LONG_RUN or STUDIES[engine])
        if not (wanted or IN_THE_LANE - set(+moved)):
            break
        study, other = generated(seed), others[seed % len(others)]
        if not study or not (wanted or {one.kind for one in study.analyses} - set(+moved)):
            continue
        if engine != "duckdb" and not wanted and len(str(study.as_data())) > 1200:
            continue
        before, after = (one.check(study.as_data(), "tester", "noisy") for one in (site, other))
        assert (before.status, before.error, before.warnings) == (after.status, after.error, after.warnings)
        if before.status == "ok":
            tried += 1
            reached = check_within_delta(tables_at(site, study), with_one := tables_at(other, study))
            changed = others[seed % len(others) - 1]
            if changed is not other and tried % 2:  # the same person, with other records
                check_within_delta(with_one, tables_at(changed, study), added=False)
            moved.update(dict.fromkeys((one.kind for one in study.analyses), reached))
    assert set(+moved) == IN_THE_LANE


def test_a_kind_that_understates_its_spread_still_moves_no_table_by_more(neighbours):
    """Each tally claims that a person is in one cell, or in few, and puts them in many."""
    _, (site, other, *_) = neighbours
    study = study_of("events: {ill: {table: condition}}\ncohort: {entry: ill}\nanalyses: [{kind: count}]")

    def tables(one):
        plan = one.plan(study, Access())
        statement, count = plan.statement, plan.analyses[0].count
        rows = statement.changed(records(statement, study.events["ill"]), month=sql("MONTH(start_date) - 1"))
        months, shared = [Dimension("month", "month", list("abcdefghijkl"))], Table(2)
        days = Share(sql("MONTH(start_date) * 7.3 - 20"), Cap(-30, 30))
        counts = [count(MEMBERS), count(MEMBERS, share=days), *(count(CASES, table=shared, n=n) for n in "abc")]
        listing = Listing("day", "start_date", str, 10)
        tallies = [Tally(rows, counts, by, one_each=True) for by in ([], months)]
        tallies += [Tally(rows, [count(CASES, table=Table(n))], months, listing=listing) for n in (1, 3)]
        query = tally_query(statement, tallies, [bounded_aggregates(statement, tally) for tally in tallies])
        return list(read_tables(one.warehouse.fetch(query), tallies, ()))

    assert check_within_delta(tables(site), tables(other)) >= 2


def test_before_its_noise_each_draw_is_the_exact_cell(tmp_path):
    """So no kind's Δ leaves anybody out. The exact cells are held against the interpreter elsewhere."""
    persons, orphans = data.population(8, 60)
    tables, compared = data.as_csv([*persons, extreme_person(0, persons[0].released)], orphans), Counter()
    with closing(make_site(tmp_path, **tables)) as site:
        for study in filter(None, map(generated, range(LONG_RUN or 90))):
            try:
                numbers = [number for table in tables_at(site, study) for number in table.numbers]
            except Declined:
                continue
            cells = from_arrow(site.answer(study.as_data(), "tester", "1").release.arrow)
            exact = {(one.analysis, one.quantity, *sorted(one.stratum.items())): one for one in cells}
            capped = {one.analysis for one in numbers if one.quantity == "capped" and one.value}
            kinds = {one.label: one.kind for one in study.analyses}
            for one in numbers:
                cell = exact.get((one.analysis, one.quantity, *sorted(one.stratum.items())))
                if cell and not (one.is_sum and one.analysis in capped):
                    assert one.value == (cell.sum if one.is_sum else cell.persons).low, (one, study.as_data())
                    compared[kinds.get(one.analysis, one.analysis)] += bool(one.value)
    assert set(+compared) >= {*IN_THE_LANE, "attrition"}
