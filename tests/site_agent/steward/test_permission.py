"""30 persons have a common infection, 20 of them the excluded one, which each route tries to count."""

from functools import partial

import duckdb
import pytest

from site_agent.analyses.compare import SiteCompare
from site_agent.analyses.cooccurrence import SiteCooccurrence
from site_agent.analyses.count import SiteCount
from site_agent.compile.tally import Tally
from site_agent.config import Access, SiteConfig, load_config
from site_agent.plan import Compiled
from site_agent.server.tokens import add_token
from site_agent.study import Site
from site_agent.warehouse.sql import sql, tables_read
from specs.analyses.count import Count
from specs.errors import InvalidInput
from specs.language.model import analysis_kinds
from specs.protocol.quantities import MEMBERS
from tests.commands import command
from tests.steward import configure
from tests.tiny_site import ask, cells_of, make_site, study_of

INFECTION, SECRET, CHILD, COMMON, CODE, CLINIC, WARD, HISTORY, DRUG = range(1, 10)
EXCLUDED = {"excluded_concepts": [SECRET, CLINIC]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root, everyone = tmp_path_factory.mktemp("permission"), range(1, 61)

    def table(header, rows):
        return "\n".join([header, *(",".join(map(str, row)) for row in rows)])

    def diagnosis(p):  # by its concept, by a child, by the source code alone; then the common one
        return ((SECRET, 0), (CHILD, 0), (0, CODE), (COMMON, 0), (COMMON, 0), (COMMON, 0))[(p - 1) // 10]

    names = ["Infection", "Secret", "Child", "Common", "Code", "Clinic", "Ward", "History", "Drug"]
    make_site(
        root,
        person=[(p, 8532 if p % 2 else 8507, 1960, "", "") for p in everyone],
        observation_period=[(p, "2010-01-01", "2019-12-31") for p in everyone],
        condition_occurrence=table(
            "condition_occurrence_id,person_id,condition_concept_id,condition_source_concept_id,"
            "condition_start_date,visit_occurrence_id",
            [(p, p, *diagnosis(p), "2015-01-01", p) for p in everyone],
        ),
        visit_occurrence=table(
            "visit_occurrence_id,person_id,visit_concept_id,visit_start_date",
            [(p, p, CLINIC if p > 55 else WARD, "2015-01-01") for p in everyone],
        ),
        observation=table(
            "observation_id,person_id,observation_concept_id,observation_date,value_as_concept_id",
            [(p, p, HISTORY, "2015-01-01", CHILD if p <= 10 else COMMON) for p in everyone],
        ),
        drug_exposure=[(p, p, DRUG, "2016-01-01", "2016-02-01", 30) for p in everyone],
        death=table(
            "person_id,death_date,cause_concept_id",
            [(p, "2019-01-01", SECRET if p < 4 else COMMON) for p in range(1, 9)],
        ),
        concept=[
            (n, name, "Condition", "ICD10" if n == CODE else "V", "C", "S", f"B{n}") for n, name in enumerate(names, 1)
        ],
        concept_ancestor=[(INFECTION, SECRET), (INFECTION, CHILD), (INFECTION, COMMON), (SECRET, CHILD)],
        concept_relationship=[(CODE, CHILD, "Maps to")],
    ).close()
    return root / "site"


@pytest.fixture
def under(folder):
    opened = []

    def under(access, **sections):
        configure(folder, **{"requesters": {}, "limits": {}, **sections}, access=access)
        opened.append(Site(folder))
        return opened[-1]

    yield under
    for site in opened:
        site.close()


def spec(events="{table: condition}", concepts="{}", analysis="{kind: count}"):
    return f"concepts: {concepts}\nevents: {{r: {events}}}\ncohort: {{entry: r}}\nanalyses: [{analysis}]\n"


def of_set(members):
    return spec("{table: condition, concepts: c}", f"{{c: {members}}}")


COMPARE = "{kind: compare, target: {sex: female}, comparator: {sex: male}, outcome: death, days: [1, 2000], match: %s}"
ALL_COMMON = spec("{table: drug}", analysis=COMPARE % "{all_common: true}")
TOGETHER = spec(analysis="{kind: cooccurrence, conditions: [r, death], adjust: [sex, visit_days]}")


@pytest.mark.parametrize(
    "text",
    [
        of_set(f"{{include: [{SECRET}]}}"),
        of_set(f"{{include: [{COMMON}, {CHILD}]}}"),
        of_set(f"{{include: [{CODE}]}}"),
        of_set("{codes: ['ICD10:B*']}"),
        spec(f"{{table: condition, where: [{{source_concept: {CODE}}}]}}"),
        spec(f"{{table: condition, where: [{{visit_type: {CLINIC}}}]}}"),
        spec(f"{{table: observation, where: [{{value_concept: {CHILD}}}]}}"),
    ],
)
def test_a_study_that_names_an_excluded_concept_is_refused(under, text):
    answer = ask(under(EXCLUDED), text)
    assert (answer.reply.status, answer.reply.error.code, answer.release) == ("refused", "not_allowed", None)


@pytest.mark.parametrize(
    ("text", "without", "within"),
    [
        (spec("{table: condition, concepts: c, optional: true}", f"{{c: {{include: [{INFECTION}]}}}}"), 50, 25),
        (spec(), 60, 25),
        (spec(f"{{table: condition, where: [{{not: {{concept: {COMMON}}}}}]}}"), 30, 0),
        (spec(f"{{table: condition, where: [{{not: {{visit_type: {WARD}}}}}]}}"), 5, 0),
        (spec("{table: observation}"), 60, 50),
        (spec("{table: death}"), 8, 8),
        (spec("{table: death, concepts: c, optional: true}", f"{{c: {{include: [{INFECTION}]}}}}"), 8, 5),
    ],
)
def test_a_wider_study_sees_no_excluded_record_and_is_told(under, text, without, within):
    assert cells_of(under({}), text)["count", "members"].persons.low == without
    assert cells_of(under(EXCLUDED), text)["count", "members"].persons.low == within
    assert "steward excludes" in ask(under(EXCLUDED), text).reply.warnings[0]


def test_a_set_that_would_lose_a_part_is_declined(under):
    reply = ask(under(EXCLUDED), of_set(f"{{include: [{INFECTION}]}}")).reply
    assert (reply.status, reply.error.message) == ("cannot_answer", "The site's steward excludes part of 'c'.")


@pytest.mark.parametrize("text", [spec(analysis="{kind: top, of: r}"), ALL_COMMON])
def test_no_listing_shows_an_excluded_concept(under, text):
    assert {SECRET, CHILD} <= ask(under({}), text).reply.concept_names.keys()
    assert ask(under(EXCLUDED), text).reply.concept_names.keys() == {COMMON}


@pytest.mark.parametrize(
    ("access", "text", "words"),
    [
        ({"analyses": ["risk"]}, spec(), "`count`"),
        ({"tables": ["drug_exposure"]}, spec("{table: [drug, condition]}"), "condition table"),
        ({"tables": ["condition"]}, spec(f"{{table: condition, where: [{{visit_type: {WARD}}}]}}"), "visit table"),
        ({"tables": ["condition"]}, spec(analysis="{kind: survival, outcome: r, days: [1, 9]}"), "death table"),
        ({"tables": ["drug", "death"]}, ALL_COMMON, "`all_common`"),
        ({"excluded_concepts": [8507]}, spec() + "by: [sex]", "sex"),
    ],
)
def test_allowed_analyses_and_tables_bind(under, access, text, words):
    assert words in ask(under(access), text).reply.error.message


@pytest.mark.parametrize(
    ("kind", "forgotten", "access", "text", "words"),
    [
        (SiteCompare, "tables", {"tables": ["drug", "death"]}, ALL_COMMON, "condition table"),
        (SiteCooccurrence, "tables", {"tables": ["condition", "death"]}, TOGETHER, "visit table"),
        (SiteCooccurrence, "demographics", {"excluded_concepts": [8507]}, TOGETHER, "sex"),
    ],
)
def test_the_rules_bind_a_kind_that_forgets_what_it_reads(under, monkeypatch, kind, forgotten, access, text, words):
    monkeypatch.setattr(kind, forgotten, lambda _: [])
    assert ask(under({}), text).reply.status == "ok"
    reply = ask(under(access), text).reply
    assert reply.error.code == "not_allowed" and words in reply.error.message


@pytest.mark.parametrize(
    ("access", "text"),
    [
        ({"tables": ["condition"], **EXCLUDED}, spec()),  # visits and providers are read, but only to hide records
        ({"tables": ["death"]}, spec("{table: death}")),
        ({"tables": ["observation_period"], **EXCLUDED}, spec("{table: observation_period}")),
        ({"tables": ["condition", "visit"]}, spec(f"{{table: condition, where: [{{visit_type: {WARD}}}]}}")),
        ({"excluded_concepts": [8507]}, TOGETHER.replace("sex, ", "")),
    ],
)
def test_a_study_within_the_rules_is_answered(under, access, text):
    assert ask(under(access), text).reply.status == "ok"


@pytest.mark.parametrize("table", ["condition_occurrence", "death", "death_rows"])
def test_a_kind_that_reads_a_table_directly_is_refused_where_concepts_are_excluded(under, monkeypatch, table):
    def measure(kind):
        return [Tally(kind.statement.make("direct", f"SELECT person_id FROM {table}"), [kind.count(MEMBERS)])]

    monkeypatch.setattr(SiteCount, "is_cohort_size", lambda _: False)
    monkeypatch.setattr(SiteCount, "measure", measure)
    assert ask(under({}), spec()).reply.status == "ok"
    reply = ask(under(EXCLUDED), spec()).reply
    assert reply.error.code == "not_allowed" and "without leaving out the concepts" in reply.error.message


def test_a_screening_day_rests_on_no_table_that_is_barred(under, monkeypatch):
    site, read = under({"tables": ["condition"]}), set()
    fetch = site.warehouse.fetch
    monkeypatch.setattr(site.warehouse, "fetch", lambda query: read.update(tables_read(query)) or fetch(query))
    assert ask(site, spec(analysis="{kind: feasibility, date: 2018-01-01, seen_by: r}")).reply.status == "ok"
    assert "condition_occurrence" in read and read.isdisjoint({"visit_occurrence", "drug_exposure", "observation"})


@pytest.mark.parametrize("given", [study_of(spec()).as_data(), {"version": 1}])
def test_a_refusal_takes_one_look_at_the_warehouse(under, monkeypatch, given):
    site, looks = under({"tables": []}), []
    monkeypatch.setattr(site.local, "catch_up", lambda: looks.append(1))
    reply = site.answer(given, "tester", "1").reply
    assert (reply.status, reply.site.years, len(looks)) == ("refused", (2010, 2019), 1)


def test_no_cell_leaves_that_its_kind_does_not_declare(under, monkeypatch):
    monkeypatch.setattr(Count, "quantities", ())
    answer = ask(under({}), spec())
    assert (answer.reply.status, answer.release) == ("failed", None)


def test_a_requesters_own_settings_replace_only_those_that_they_name(under):
    site = under({"analyses": ["risk"], **EXCLUDED}, requesters={"tester": {"analyses": "all"}})
    assert cells_of(site, spec())["count", "members"].persons.low == 25
    assert site.answer(study_of(spec()).as_data(), "another", "1").reply.status == "refused"


def test_the_limit_on_cells_binds(under):
    assert ask(under({}, limits={"cells": 1}), spec()).reply.error.code == "too_large"


@pytest.mark.parametrize(("spill_gb", "status"), [(0, "failed"), (0.01, "failed"), (2, "ok")])
def test_a_study_past_its_memory_spills_up_to_the_limit(under, monkeypatch, spill_gb, status):
    """Each of the study's queries also groups 3 million made-up rows, which 0.1 GB cannot hold."""
    monkeypatch.setattr(duckdb, "connect", partial(duckdb.connect, config={"threads": 1}))  # each needs its own memory
    site = under({}, limits={"memory_gb": 0.1, "spill_gb": spill_gb})
    heavy = sql("SELECT COUNT(*) FROM (SELECT DISTINCT n, n + 1, n + 2, n + 3, n + 4 FROM range(3000000) AS t(n))")
    run = Compiled.run
    monkeypatch.setattr(Compiled, "run", lambda it, get, checks: run(it, lambda q: [get(heavy), get(q)][1], checks))
    reply = ask(site, spec()).reply
    assert (reply.status, reply.error and reply.error.code) == (status, None if status == "ok" else "out_of_memory")


@pytest.mark.parametrize("text", [spec() + "by: [sex]", spec("{table: drug}", analysis=COMPARE % "true")])
def test_a_preview_has_the_cells_of_the_answer(under, text):
    cells, _ = (site := under({})).preview(study_of(text), "tester")
    assert [(c.analysis, c.quantity, *c.stratum.values()) for c in cells] == list(cells_of(site, text))
    assert not any(cell.persons.high for cell in cells)


@pytest.mark.parametrize(
    ("own", "words"),
    [
        ({"tables": ["drugs"]}, "requesters.ann.tables.0: 'drugs' is no table"),
        ({"analyses": "count"}, 'requesters.ann.analyses: write "all", or a list'),
        ({"review": True}, "requesters.ann.review: Input should be 'none'"),
        ({"exclude_concepts": [1]}, "requesters.ann.exclude_concepts"),
        ({"excluded_concepts": ["HIV"]}, "requesters.ann.excluded_concepts.0"),
    ],
)
def test_a_wrong_setting_is_named(folder, own, words):
    configure(folder, requesters={"ann": own})
    with pytest.raises(InvalidInput, match=words):
        load_config(folder)


def test_the_policy_is_read_back_and_its_slips_are_named(folder):
    add_token(folder, "ann")
    configure(folder, access=EXCLUDED, limits={}, requesters={"ann": {"review": "before_run", "tables": []}})
    done = command("site-agent", "policy", folder)
    assert done.returncode == 0
    assert done.stdout.split("For ann\n")[1].splitlines()[1:5] == [
        "  All studies wait for approval, up to 1,000 a day.",
        "  Analyses: all.",
        "  Tables: none.",
        "  Excluded: 2 Secret; its descendants and codes: 2.",
    ]
    configure(folder, access={}, requesters={"Ann": {"excluded_concepts": [999]}})
    done = command("site-agent", "policy", folder)
    assert done.returncode == 1 and "'Ann'" in done.stderr and "concept 999" in done.stderr


def test_every_analysis_can_be_allowed():
    assert Access(analyses=analysis_kinds()).analyses == analysis_kinds()


def test_a_requesters_own_exclusions_add_to_the_common_ones():
    rules = {"access": {"excluded_concepts": [1, 2]}, "requesters": {"ann": {"excluded_concepts": [2, 3]}}}
    config = SiteConfig.model_validate({"name": "north", "source": "cdm", **rules})
    assert [config.access_of(name).excluded_concepts for name in ("ann", "bob")] == [[1, 2, 3], [1, 2]]
