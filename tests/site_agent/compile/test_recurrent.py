"""Events that cluster in few persons, from a site's rows to the hub's interval."""

import datetime
from contextlib import closing

import pytest

from fedcli.analyses.base import kinds_of
from fedcli.analyses.common.averages import moments
from fedcli.answers import SiteAnswer
from site_agent.config import Policy
from specs.protocol.quantities import CLUSTERING
from tests.tiny_site import EXACT, cells_of, make_site, study_of

# Each person's days observed, and their tests, one a day. The first 3 and every third have high results.
PERSONS = [(366, 20), (200, 20), (366, 12)] + [(100 + 5 * n, n % 3) for n in range(40)]
HIGH = [n < 3 or n % 3 == 1 for n in range(len(PERSONS))]
SPEC = """
events:
  test: {table: measurement}
  high: {of: test, where: {value: {gt: 5, raw: true}}}
variables: {result: {field: value, raw: true}}
"""
RATE = (
    SPEC + "cohort: {entry: everyone}\nanalyses: [{kind: incidence, outcome: test, washout: 0, prior_observation: 0}]"
)
ENTRIES = SPEC + "cohort: {entry: test, pick: all}\nanalyses: "
RISK = ENTRIES + "[{kind: risk, outcome: high, days: [0, 0], per: events}]"
MEAN = ENTRIES + "[{kind: distribution, variable: result, cuts: [5], per: events}]"


def site_with(folder, policy, persons=PERSONS):
    days = [datetime.date(2020, 1, 1) + datetime.timedelta(days=n) for n in range(366)]
    tests = [(who, 1, day, 9 if HIGH[who] else 2, 0) for who, (_, n) in enumerate(persons) for day in days[:n]]
    tests += [(who, 1, "1800-01-01", 2, 0) for who in range(11)]  # never counted, but the table is in use
    tables = {
        "person": [(who, 8532, 1950, 1, 1) for who in range(len(persons))],
        "observation_period": [(who, days[0], days[n - 1]) for who, (n, _) in enumerate(persons)],
        "measurement": [(n, *row) for n, row in enumerate(tests)],
        "concept": "1,Test,Measurement,LOINC,Class,S,1",
    }
    return closing(make_site(folder, policy, **tables))


def dispersion(site, text):
    study = study_of(text)
    (kind,) = kinds_of(study, [SiteAnswer("a", "ok", cells=list(cells_of(site, text).values()))])
    if kind.analysis.kind == "risk":
        return kind.parts(kind.released())["a"].dispersion
    return (moments if text is MEAN else kind.occurrence)(kind.released(), {})["a"].dispersion


def by_person(pairs):
    ratio = sum(y for y, _ in pairs) / sum(x for _, x in pairs)
    return ratio, sum((y - ratio * x) ** 2 for y, x in pairs)


def test_the_design_effect_is_that_of_a_variance_by_person_and_rounding_never_lowers_it(tmp_path):
    tests = [n for _, n in PERSONS]
    highs = [n * high for n, high in zip(tests, HIGH, strict=True)]
    share, scatter = by_person(list(zip(highs, tests, strict=True)))
    of_share = scatter / (sum(tests) * share * (1 - share))  # and of the mean, as the results have two values
    of_rate = by_person([(n, days) for days, n in PERSONS])[1] / sum(tests)
    with site_with(tmp_path / "exact", EXACT) as exact, site_with(tmp_path / "rounds", Policy()) as rounding:
        for text, effect, events in ((RATE, of_rate, tests), (RISK, of_share, highs), (MEAN, of_share, tests)):
            persons = sum(events) ** 2 / sum(n * n for n in events)
            assert dispersion(exact, text) == pytest.approx(1 + (effect - 1) * (1 + 4 / persons))
            assert dispersion(rounding, text) > effect > 4


def test_the_products_say_nothing_of_cases_that_are_hidden(tmp_path):
    few = [(days, n * (who < 3)) for who, (days, n) in enumerate(PERSONS)]
    one = [(days, int(who == 0)) for who, (days, _) in enumerate(PERSONS)]
    with site_with(tmp_path / "few", Policy(), few) as some, site_with(tmp_path / "one", Policy(), one) as other:
        first, second = (cells_of(site, RATE) for site in (some, other))
    for name in (one.name for one in CLUSTERING):
        assert first["incidence", name] == second["incidence", name]
