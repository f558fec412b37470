"""At a site that is not exact, what shows without noise rests on 11 persons, however many records fewer have."""

from contextlib import closing

import pytest

from site_agent.config import Access, Policy
from site_agent.privacy.gate import roughly
from tests.site_agent.compile.test_declining import CONCEPTS, hundred, spec, where
from tests.tiny_site import cells_of, study_of

MORE = """
    3016723,Creatinine,Measurement,LOINC,Lab Test,S,e
    5,Other test,Measurement,LOINC,Lab Test,S,f
"""
HIGH = "      high: {of: creatinine, where: {value: {gt: 2, unit: mg/dL}}}\n"
STUDIES = [
    spec(),
    spec(by="race"),
    spec("entry: treated"),
    spec("entry: high", sets=HIGH),
    spec(**where("{not: {status: 5}}")),
    spec(analysis="kind: risk, outcome: death, days: [1, 30]"),
    spec(analysis="kind: risk, outcome: other, days: [1, 30]"),
    spec("entry: everyone", "kind: feasibility, date: 2019-12-01, seen_by: either"),
]


def with_few(folder, few):
    """100 persons, of whom a few have a race, a death, drugs, a status, and many unmapped or unreadable records."""
    ids, odd = range(1, 101), [(p, n) for p in range(1, few + 1) for n in range(200)]
    ill = [f"{p},{1 + (p > 60)},2015-01-01," for p in ids]
    ill += [f"{p},0,{2015 + n // 40}-{1 + n % 12:02}-{1 + n % 28:02},5" for p, n in odd]
    results = [(p, p, 3016723, "2015-01-01", 1, 8840) for p in ids]
    return hundred(
        folder,
        access=Access(),
        concept=CONCEPTS + MORE,
        person="\n".join(
            ["person_id,gender_concept_id,year_of_birth,race_concept_id"]
            + [f"{p},8532,1920,{8527 * (p <= few)}" for p in ids]
        ),
        condition_occurrence="\n".join(
            ["person_id,condition_concept_id,condition_start_date,condition_status_concept_id", *ill]
        ),
        measurement=results + [(1000 * p + n, p, 3016723, "2015-01-01", 50, 77) for p, n in odd],
        drug_exposure=[(1000 * p + n, p, 4, "2016-01-01", "2016-01-30", 30) for p, n in odd],
        death=[(p, "2019-12-31") for p in range(1, few + 1)],
    )


def test_ten_persons_show_no_more_than_none_and_eleven_do(tmp_path):
    def shown(few):
        with closing(with_few(tmp_path / str(few), few)) as site:
            replies = [site.check(study_of(text).as_data(), "tester", "noisy") for text in STUDIES]
            day = site.plan(study_of(STUDIES[-1]), site.config.access).own_cohort.last_day()
        return replies, day

    none, ten, (eleven, _) = map(shown, (0, 10, 11))
    assert ten == none
    assert "".join(one.status[0] for one in none[0]) == "occoccoo"
    assert {one.status for one in eleven} == {"ok"} and {"drug", "death"} < set(eleven[0].site.tables)


def test_a_trusted_requester_is_answered_from_a_table_of_few_persons(tmp_path):
    with closing(hundred(tmp_path, death=[(1, "2019-12-31")])) as site:
        study = study_of(spec(analysis="kind: risk, outcome: death, days: [1, 30]"))
        reply = site.check(study.as_data(), "tester")
    assert (reply.status, "death" in reply.site.tables) == ("ok", True)


def test_one_persons_test_does_not_change_how_an_outdated_one_of_others_is_read(tmp_path):
    """3016723 is retired here, and a set lists its replacement, which is another of the library's creatinines."""
    concepts = (
        CONCEPTS + "    3016723,Old,Measurement,LOINC,Lab Test,,e\n    3051825,New,Measurement,LOINC,Lab Test,S,f"
    )
    high = "      high: {table: measurement, concepts: odd, where: {value: {gt: 2, unit: mg/dL}}}\n"
    old = [(p, p, 3016723, "2015-01-01", 400, 8749) for p in range(1, 51)]  # in µmol/L
    for name, more in ("without", []), ("with", [(0, 99, 3051825, "2015-01-01", 1, 8840)]):
        tables = {"measurement": old + more, "concept_relationship": [(3016723, 3051825, "Maps to")]}
        with closing(hundred(tmp_path / name, concept=concepts, **tables)) as site:
            study = spec("entry: high", sets=high).replace("999", "3051825")
            assert cells_of(site, study)["count", "members"].persons.high == 50


@pytest.mark.parametrize(
    ("persons", "policy", "told"),
    [
        (10, Policy(), (0, 10)),
        (57, Policy(), (56, 60)),
        (5301, Policy(), (5300, 5400)),
        (5400, Policy(), (5300, 5400)),
        (1_234_567, Policy(), (1_200_000, 1_300_000)),
        (150, Policy(min_cell=200), (0, 199)),
        (150, Policy(round_to=100), (110, 210)),
        (5342, Policy(public_data=True), (5342, 5342)),
    ],
)
def test_a_size_has_two_figures_and_is_never_finer_than_the_gate(persons, policy, told):
    assert roughly(persons, policy) == told
