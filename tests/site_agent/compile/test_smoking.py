"""Smoking is found whether a site keeps it as a diagnosis, a finding or the answer to a question."""

import pytest

from site_agent.config import Policy
from tests.tiny_site import EXACT, ask, cells_of, make_site

DEPENDENCE, DAILY, EX_SMOKER, PAST_USE = 437264, 42709996, 4310250, 43530634
STATUS, BEHAVIOUR, FAMILY_HISTORY = 43054909, 4275495, 4167217
EVERY_DAY, SOME_DAYS, FORMER, NEVER, UNKNOWN = 45881517, 45884037, 45883458, 45879404, 45885135
DOMAINS = {
    "Condition": (DEPENDENCE, 4103418),
    "Observation": (DAILY, EX_SMOKER, PAST_USE, STATUS, BEHAVIOUR, FAMILY_HISTORY),
    "Meas Value": (EVERY_DAY, SOME_DAYS, FORMER, NEVER, UNKNOWN),
}
# Persons 1 to 20 have the diagnosis.
OBSERVED = {
    (STATUS, EVERY_DAY): range(11, 41),
    (STATUS, SOME_DAYS): range(41, 46),
    (BEHAVIOUR, DAILY): range(46, 49),
    (STATUS, FORMER): range(47, 61),
    (BEHAVIOUR, EX_SMOKER): range(61, 63),
    (STATUS, NEVER): range(63, 80),
    (PAST_USE, NEVER): range(80, 84),
    (STATUS, UNKNOWN): range(84, 88),
    (STATUS, ""): range(88, 92),
    (FAMILY_HISTORY, DAILY): range(92, 96),
}


def hundred(folder, observed, policy=EXACT, unknown=()):
    ids = range(1, 101)
    tables = {
        "person": [(p, 8532, 1960, "", "") for p in ids],
        "observation_period": [(p, "2010-01-01", "2019-12-31") for p in ids],
        "condition_occurrence": [(p, p, DEPENDENCE, "2015-01-01") for p in range(1, 21)],
        "concept": [
            (one, one, domain, "SNOMED", "", "S", one)
            for domain, some in DOMAINS.items()
            for one in some
            if one not in unknown
        ],
    }
    if observed:
        rows = [f"{p},{asked},2016-01-01,{answer}" for (asked, answer), some in observed.items() for p in some]
        tables["observation"] = "\n".join(
            ["person_id,observation_concept_id,observation_date,value_as_concept_id", *rows]
        )
    return make_site(folder, policy, **tables)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return hundred(tmp_path_factory.mktemp("smoking"), OBSERVED)


def count_of(entry):
    return f"cohort: {{entry: {entry}}}\nanalyses: [{{kind: count}}]\n"


def persons(site, spec):
    return cells_of(site, spec)["count", "members"].persons.low


@pytest.mark.parametrize(
    ("key", "expected"), [("smoking", 48), ("daily_smoking", 33), ("former_smoking", 16), ("ever_smoking", 62)]
)
def test_answers_count_but_not_never_unknown_or_a_relatives(site, key, expected):
    assert persons(site, count_of(key)) == expected
    assert not ask(site, count_of(key)).reply.warnings


@pytest.mark.parametrize(("item", "expected"), [(DAILY, 3), (f"{{id: {DAILY}, domain: Observation}}", 0), (STATUS, 74)])
def test_a_set_of_ones_own_finds_answers_unless_it_is_from_atlas(site, item, expected):
    sets = f"concepts: {{own: {{include: [{item}]}}}}\nevents: {{own: {{table: observation, concepts: own}}}}\n"
    assert persons(site, sets + count_of("own")) == expected


def test_a_vocabulary_that_has_only_the_answers_leads_to_them(tmp_path):
    thin = hundred(tmp_path, {(STATUS, EVERY_DAY): range(11, 41)}, unknown=(DAILY,))
    assert persons(thin, count_of("smoking")) == 40


@pytest.mark.parametrize("observed", [{}, {(STATUS, ""): range(1, 101)}])
def test_a_site_without_answers_counts_its_diagnoses(tmp_path, observed):
    found = cells_of(hundred(tmp_path, observed, Policy()), count_of("smoking"))["count", "members"].persons
    assert found.low <= 20 <= found.high < 40
