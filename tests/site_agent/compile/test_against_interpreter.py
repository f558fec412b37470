"""The compiler and a plain Python interpreter must agree on generated specs and data.

FED_FUZZ=1000 tries that many fresh specs in each property, in place of the few seeded ones.
"""

import itertools
import os
import random
from contextlib import closing, suppress
from functools import cache

import pytest
from hypothesis import HealthCheck, Phase, given, settings

import specs
from site_agent.config import Policy
from site_agent.study import Declined
from specs.language.load import parse
from specs.language.model import EventSet, Facts
from specs.language.model.base import rewrite
from specs.language.structure import attrition_steps
from tests.interpreter import comparison, data, reach, strategies
from tests.interpreter.arms import Interpretation
from tests.tiny_site import EXACT, TODAY, make_site

LONG_RUN = int(os.environ.get("FED_FUZZ", "0"))
WAREHOUSES = ("duckdb", "postgres")  # each but the first names a fixture that can `host` a site's tables
WAREHOUSES += ("spark",) * bool(LONG_RUN)  # it takes seconds over each study, so a short run gives it fewer, below
NOT_COMPILED = {("ConceptSet", "library"), ("ConceptSet", "graph"), ("Baseline", "top")}  # the hub applies these
SITES_DIFFER = ("optional", "domain")  # test_declining.py and test_vocabularies.py have these
NOT_INTERPRETED = ("Matching", "FromGraph")  # matching has its own tests, and the interpreter has no graph


def examples(few):
    return settings(
        max_examples=LONG_RUN or few,
        derandomize=not LONG_RUN,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate, Phase.shrink] if LONG_RUN else [Phase.generate],
    )


def resolved(spec):
    """With every set optional, so that the site gives a number wherever it has one."""
    study = specs.resolve(parse(spec), TODAY)
    return rewrite(study, lambda node: node.replace(optional=True) if isinstance(node, EventSet) else node)


@cache
def covering_studies():
    """The first generated studies to use each part of the language, and the parts that none uses."""
    language = (part for part in reach.language() - NOT_COMPILED if part[1] not in SITES_DIFFER)
    unused, studies = {part for part in language if part[0] not in NOT_INTERPRETED and part != ("Compare", "match")}, []
    persons, _ = data.population(1, 40)
    for seed in range(3000):
        writer = strategies.Writer(random.Random(seed))
        study = resolved({9: writer.comparison, 19: writer.trial}.get(seed % 20, writer.study)())
        used = unused & reach.used_by(study)
        if used and (seed >= 60 or Interpretation(study, persons).rows):  # while there is a choice, one with members
            unused -= used
            studies.append(study)
        if not unused:
            break
    return studies, unused


@pytest.fixture(scope="module", params=WAREHOUSES)
def site_of(request, tmp_path_factory):
    opened = []
    server = None if request.param == "duckdb" else request.getfixturevalue(request.param)

    @cache
    def site_of(seed, size, policy=EXACT, tidy=False):
        persons, orphans = data.population(seed, size, tidy and bool(server))
        tables = data.as_csv(persons, orphans)
        opened.append(make_site(tmp_path_factory.mktemp("site"), policy, server, **tables))
        return opened[-1], persons

    turns = itertools.cycle([True] if LONG_RUN or not server else [True, False, False])
    site_of.in_turn = lambda: next(turns)  # a server is slower, and takes a third of the seeded examples
    yield site_of
    for site in opened:
        site.close()


def test_the_generator_reaches_every_field_and_choice_of_the_model():
    assert {("Summary", "take", "days_covered"), ("Study", "by", "quarter"), ("Facts", "gap")} <= reach.language()
    assert covering_studies()[1] == set()


def test_studies_that_reach_the_whole_language_give_the_interpreters_answers(site_of):
    site, persons = site_of(1, 40)
    cohorts = [comparison.check_exact(site, study, persons) for study in covering_studies()[0]]
    assert sum(map(bool, cohorts)) > len(cohorts) / 2


def test_spark_gives_the_interpreters_answers_to_studies_that_use_every_kind_of_sql(spark, tmp_path):
    persons, orphans = data.population(1, 40)
    tables = data.as_csv(persons, orphans)
    kinds = {}
    with closing(make_site(tmp_path / "duck", **tables)) as duck:
        for n, study in enumerate(covering_studies()[0]):
            with suppress(Declined):
                nodes = duck.compile(study).query.walk()
                kinds[n] = {node.name if node.key == "anonymous" else node.key for node in nodes}
    unused = set().union(*kinds.values())
    assert {"add_days", "days_from", "month_start", "among", "window", "div"} <= unused
    with closing(make_site(tmp_path / "spark", server=spark, **tables)) as site:
        while unused:
            best = max(kinds, key=lambda n: len(kinds[n] & unused))
            comparison.check_exact(site, covering_studies()[0][best], persons)
            unused -= kinds[best]


@examples(12)
@given(spec=strategies.specs())
def test_any_study_gives_the_interpreters_answer(site_of, spec):
    site, persons = site_of(2, 30, tidy=True)
    if site_of.in_turn():
        comparison.check_exact(site, resolved(spec), persons)


@examples(9)
@given(spec=strategies.trials())
def test_any_trial_gives_the_interpreters_funnel(site_of, spec):
    site, persons = site_of(3, 60)
    if site_of.in_turn():
        comparison.check_exact(site, resolved(spec), persons)


@examples(6)
@given(spec=strategies.comparisons())
def test_any_comparison_gives_the_interpreters_arms(site_of, spec):
    if site_of.in_turn():
        for check, policy in ((comparison.check_exact, ()), (comparison.check_rounded, (Policy(),))):
            site, persons = site_of(3, 60, *policy)
            check(site, resolved(spec), persons)


@examples(9)
@given(spec=strategies.specs() | strategies.trials())
def test_a_rounded_site_releases_intervals_around_the_truth_in_cells_that_the_spec_fixes(site_of, spec):
    if not site_of.in_turn():
        return
    site, persons = site_of(3, 60, Policy())
    study = resolved(spec)
    cells = comparison.check_rounded(site, study, persons)
    nobody = study.replace(cohort=study.cohort.replace(where=(*study.cohort.where, Facts(age={"ge": 150}))))
    if not isinstance(cells, str):
        empty = comparison.check_rounded(site, nobody, persons)
        assert shape(cells) == shape(empty) - {("feasibility", "without", (("step", str(last_step(nobody))),))}
        for name in shape(cells):
            if cells[name].persons.hidden:
                assert cells[name] == empty[name]


def last_step(study):
    return len(attrition_steps(study))


def shape(cells):
    return {name for name in cells if name[0] != "attrition" and name[1] not in ("listed", "unlisted")}
