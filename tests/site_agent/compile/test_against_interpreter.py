"""The compiler and a plain Python interpreter must agree on generated specs and data."""

import json

from hypothesis import given

from site_agent.config import Policy
from specs.language.model import Facts
from specs.language.structure import attrition_steps
from tests.interpreter import comparison, strategies
from tests.interpreter.examples import LONG_RUN, examples, resolved

EXAMPLES = 100


def for_any(specs, site_of, any_length, short):
    """Runs the decorated check on generated specs: some of `any_length`, and then ones of at most `short` characters.

    The longest specs take ten times as long as the short ones. A server is slower still, and gets a third of the
    first sort, after the simplest spec of all, with which Hypothesis always starts.
    """

    def run(check, specs, count):
        tried = []

        @examples(count)
        @given(specs)
        def holds(spec):
            check(resolved(spec))
            tried.append(spec)

        holds()
        assert LONG_RUN or len(tried) >= count

    def run_all(check):
        run(check, specs, any_length // 3 + 1 if site_of.on_a_server else any_length)
        if not (site_of.on_a_server or LONG_RUN):
            run(check, specs.filter(lambda spec: len(json.dumps(spec)) <= short), EXAMPLES - any_length)

    return run_all


def test_any_study_gives_the_interpreters_answer(site_of):
    site, persons = site_of(2, 30, tidy=True)

    @for_any(strategies.specs(), site_of, any_length=12, short=1100)
    def check(study):
        comparison.check_exact(site, study, persons)


def test_any_trial_gives_the_interpreters_funnel(site_of):
    site, persons = site_of(3, 60)

    @for_any(strategies.trials(), site_of, any_length=9, short=600)
    def check(study):
        comparison.check_exact(site, study, persons)


def test_any_comparison_gives_the_interpreters_arms(site_of):
    (exact, persons), (rounded, _) = site_of(3, 60), site_of(3, 60, Policy())

    @for_any(strategies.comparisons(), site_of, any_length=6, short=1000)
    def check(study):
        comparison.check_exact(exact, study, persons)
        comparison.check_rounded(rounded, study, persons)


def test_a_rounded_site_releases_intervals_around_the_truth_in_cells_that_the_spec_fixes(site_of):
    site, persons = site_of(3, 60, Policy())

    @for_any(strategies.specs() | strategies.trials(), site_of, any_length=9, short=900)
    def check(study):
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
