"""A few generated studies that use the whole language between them must give the interpreter's answers."""

import random
from contextlib import closing, suppress
from functools import cache

from site_agent.steward.notices import Declined
from tests.interpreter import comparison, data, reach, strategies
from tests.interpreter.arms import Interpretation
from tests.interpreter.examples import resolved
from tests.tiny_site import make_site

NOT_COMPILED = {("ConceptSet", "library"), ("ConceptSet", "graph"), ("Baseline", "top")}  # the hub applies these
SITES_DIFFER = ("optional", "domain")  # test_declining.py and test_vocabularies.py have these
# These have their own tests, and the interpreter has no graph.
NOT_INTERPRETED = ("Matching", "Weighting", "Variation", "Regression", "Term", "SelfControlled", "AgeCuts", "FromGraph")


@cache
def covering_studies():
    """The first generated studies to use each part of the language, and the parts that none uses."""
    language = (part for part in reach.language() - NOT_COMPILED if part[1] not in SITES_DIFFER)
    designs = {("Compare", key) for key in ("match", "weight", "variations")}
    unused, studies = {part for part in language if part[0] not in NOT_INTERPRETED} - designs, []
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


def test_the_generator_reaches_every_field_and_choice_of_the_model():
    assert {("Summary", "take", "days_covered"), ("Study", "by", "quarter"), ("Facts", "gap")} <= reach.language()
    assert {("Risk", "outcome"), ("OnTreatment", "grace"), ("Characteristic", "limits")} <= reach.language()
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
