"""The noisy lane's promise, on generated specs and data: one person moves no table by more than its Δ."""

import random
from collections import Counter
from contextlib import ExitStack, closing
from copy import copy
from functools import cache
from itertools import count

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
from tests.site_agent.privacy.one_more import check_within_delta, extreme_person, sampler_input
from tests.tiny_site import make_site, study_of

IN_THE_LANE = {"count", "prevalence", "risk", "incidence", "survival", "distribution", "top", "baseline", "feasibility"}
SERVERS = "postgres", "spark"
TIDY = 2  # the seed of an extreme person with one observation period, which spares a server most of its planning
STUDIES, ANY_LENGTH, SHORT = 100, 8, 800  # after the first few, only specs of at most so many characters, for speed


@cache
def generated(seed):
    writer = strategies.Writer(random.Random(seed))
    study = resolved(writer.trial() if seed % 10 == 9 else writer.study())
    return study if {one.kind for one in study.analyses} <= IN_THE_LANE else None


def length(study):
    return len(str(study.as_data()))


def triplet(person, n):
    same = copy(person)
    same.id += 1000 * n
    same.tables = person.tables | {"death": [row | {"id": same.id} for row in person.tables["death"]]}
    return same


def answer_at(site, study):
    """What the requester is told, and the tables before their noise, if there are any."""
    try:
        prepared = site.prepare(study, "tester", "noisy")
    except Declined as declined:
        return (declined.status, declined.message), None
    return ("ok", prepared.plan.warnings()), prepared.work.compiled.run(site.warehouse.fetch)


@cache
def population():
    """The profile may show an 11th person. Among triplets, whoever is added is a 10th or a 13th."""
    persons, orphans = data.population(8, 60, tidy=True)
    return [triplet(one, n) for one in persons if one.id < 1000 for n in range(3)], orphans


@pytest.fixture(scope="module")
def site_with(tmp_path_factory):
    """A site with the extreme person of a seed, or with None nobody more."""
    with ExitStack() as stack:

        @cache
        def site_with(seed, server=None):
            persons, orphans = population()
            more = [] if seed is None else [extreme_person(seed, persons[0].released)]
            tables, folder = data.as_csv(persons + more, orphans), tmp_path_factory.mktemp("site")
            return stack.enter_context(closing(make_site(folder, Policy(), server, Access(), **tables)))

        yield site_with


def kinds_in(study):
    return {one.kind for one in study.analyses}


def test_one_more_person_moves_no_table_by_more_than_its_delta_and_changes_no_status(site_with):
    site, moved, tried = site_with(None), set(), 0
    for seed in count(random.randrange(10**9) if LONG_RUN else 0):
        wanted = tried < (LONG_RUN or STUDIES)
        if not wanted and moved == IN_THE_LANE:
            break
        study, other, changed = generated(seed), site_with(seed % 4), site_with((seed + 1) % 4)
        if not study or (tried >= ANY_LENGTH and length(study) > SHORT and not LONG_RUN):
            continue
        if wanted or kinds_in(study) - moved:
            (told, without), (told_too, with_one) = answer_at(site, study), answer_at(other, study)
            assert told == told_too
            if without:
                tried += 1
                moved |= kinds_in(study) if check_within_delta(without, with_one) else set()
                if tried % 4 == 0:  # the same person, with other records
                    check_within_delta(with_one, answer_at(changed, study)[1], added=False)


@pytest.mark.parametrize("engine", SERVERS)
def test_a_server_gives_those_same_tables_for_every_kind(site_with, engine, request):
    """Of each kind, the shortest generated study that the added person moves."""
    site, other, hosted = site_with(None), site_with(TIDY), site_with(TIDY, request.getfixturevalue(engine))
    moved = set()
    for study in sorted(filter(None, map(generated, range(300))), key=length):
        if (kinds_in(study) - moved or LONG_RUN) and (without := answer_at(site, study)[1]):
            told, with_one = answer_at(other, study)
            if check_within_delta(without[1:], with_one[1:]) or kinds_in(study) == {"count"}:
                told_there, there = answer_at(hosted, study)
                assert (told_there, list(map(sampler_input, there))) == (told, list(map(sampler_input, with_one)))
                moved |= kinds_in(study)
    assert moved == IN_THE_LANE


@pytest.mark.parametrize("engine", ["duckdb", *SERVERS])
def test_a_kind_that_understates_its_spread_still_moves_no_table_by_more(site_with, engine, request):
    """Each tally claims that a person is in one cell, or in few, and puts them in many."""
    site, other = site_with(None), site_with(TIDY, *[request.getfixturevalue(engine)] if engine in SERVERS else [])
    study = study_of("events: {ill: {table: condition}}\ncohort: {entry: ill}\nanalyses: [{kind: count}]")

    def tables(one):
        plan = one.plan(study, Access())
        statement, cell = plan.statement, plan.analyses[0].count
        rows = statement.changed(records(statement, study.events["ill"]), month=sql("MONTH(start_date) - 1"))
        months, shared = [Dimension("month", "month", list("abcdefghijkl"))], Table(2)
        days = Share(sql("MONTH(start_date) * 7.3 - 20"), Cap(-30, 30))
        counts = [cell(MEMBERS), cell(MEMBERS, share=days), *(cell(CASES, table=shared, n=n) for n in "abc")]
        listing = Listing("day", "start_date", str, 10)
        tallies = [Tally(rows, counts, by, one_each=True) for by in ([], months)]
        tallies += [Tally(rows, [cell(CASES, table=Table(n))], months, listing=listing) for n in (1, 3)]
        query = tally_query(statement, tallies, [bounded_aggregates(statement, tally) for tally in tallies])
        return list(read_tables(one.warehouse.fetch(query), tallies, ()))

    assert check_within_delta(tables(site), tables(other)) >= 2


def test_before_its_noise_each_draw_is_the_exact_cell(tmp_path):
    """So no kind's Δ leaves anybody out. The exact cells are held against the interpreter elsewhere."""
    persons, orphans = data.population(8, 60)
    tables, compared = data.as_csv([*persons, extreme_person(0, persons[0].released)], orphans), Counter()
    with closing(make_site(tmp_path, **tables)) as site:
        studies = [one for one in map(generated, range(LONG_RUN or 300)) if one]
        for study in (one for n, one in enumerate(studies) if LONG_RUN or n < ANY_LENGTH or length(one) <= SHORT):
            try:
                numbers = [
                    number
                    for table in site.plan(study, Access()).compile_for_noise().run(site.warehouse.fetch)
                    for number in table.numbers
                ]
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
