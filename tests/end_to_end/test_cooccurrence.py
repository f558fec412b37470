"""From a site's tables to the report, on invented persons whose strata the test knows."""

import json
from itertools import combinations, compress

import numpy as np
import pytest
from statsmodels.stats.contingency_tables import StratifiedTable
from statsmodels.stats.multitest import multipletests

from fedcli.answers import SiteAnswer
from fedcli.documents.export import to_json
from fedcli.documents.report import Report
from fedcli.estimates import estimate
from fedcli.reported import ReportedResult
from site_agent.config import Access, Policy
from site_agent.steward.notices import Declined
from specs.errors import InvalidInput
from specs.protocol.cells import from_arrow
from tests.fedcli.pool.sites import row
from tests.fedcli.report.results import line_of, shown
from tests.tiny_site import EXACT, make_site, study_of

PERSONS, CONDITIONS = 6000, 22
NAMES = [f"c{n}" for n in range(CONDITIONS)]


def invented(shuffled=False):
    """Age, sex and visits drive every condition. Only c0 and c1 are linked beyond that."""
    rng = np.random.default_rng(0)
    old, male, often = rng.random((3, PERSONS)) < 0.5
    odds = 0.03 * 2.5**old * 1.5**male * 2**often
    has = rng.random((CONDITIONS, PERSONS)) < odds / (1 + odds)
    has[1] = rng.random(PERSONS) < 1 - 1 / (1 + odds * 4 ** has[0])
    return old, male, often, rng.permuted(has, axis=1) if shuffled else has


def site_of(folder, policy, old, male, often, has, visits=True):
    visited = (f"{n},9202,2020-03-{day:02}" for n in range(PERSONS) for day in (1, 1, 2, 3, 4, 5)[: 2 + 4 * often[n]])
    return make_site(
        folder,
        policy,
        person=[(n, 8507 if male[n] else 8532, 1945 if old[n] else 1985, 1, 1) for n in range(PERSONS)],
        observation_period=[(n, "2020-01-01", "2020-12-31") for n in range(PERSONS)],
        condition_occurrence=[(n, person, 100 + c, "2020-06-01") for n, (c, person) in enumerate(np.argwhere(has))],
        concept=[(100 + c, f"c{c}", "Condition", "SNOMED", "", "S", c) for c in range(len(has))],
        **(
            {"visit_occurrence": "\n".join(["person_id,visit_concept_id,visit_start_date", *visited])} if visits else {}
        ),
    )


def study(names, more="", by=""):
    concepts = {f"c{n}": {"include": [100 + n]} for n in range(CONDITIONS)} | {"wide": {"include": [100, 105]}}
    events = {name: {"table": "condition", "concepts": name} for name in concepts}
    return study_of(f"""
        concepts: {json.dumps(concepts)}
        events: {json.dumps(events)}
        cohort: {{entry: everyone}}
        by: [{by}]
        analyses: [{{kind: cooccurrence, conditions: [{", ".join(names)}], {more}}}]
    """)


def run(spec, **sites):
    answers = []
    for name, site in sites.items():
        answer = site.answer(spec.as_data(), "tester", "study-1")
        answers.append(SiteAnswer(name, "ok", cells=from_arrow(answer.release.arrow), warnings=answer.reply.warnings))
    pooled = estimate(spec, answers)
    return ReportedResult("run", spec, answers, pooled.rows, pooled.warnings)


def fitted(strata, x, y):
    return StratifiedTable([np.bincount((2 * x + y)[strata == one], minlength=4).reshape(2, 2) for one in set(strata)])


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    *persons, has = invented()
    made = {
        "exact": site_of(tmp_path_factory.mktemp("exact"), EXACT, *persons, has),
        "shuffled": site_of(tmp_path_factory.mktemp("shuffled"), Policy(), *invented(shuffled=True)),
        "sparse": site_of(tmp_path_factory.mktemp("sparse"), Policy(), *persons, has[:2], visits=False),
    }
    yield made
    for site in made.values():
        site.close()


@pytest.mark.parametrize("adjust", ["", "adjust: []"])
def test_ratios_are_statsmodels_overall_and_by_sex(sites, adjust):
    old, male, often, has = invented()
    result = run(study(NAMES[:3], adjust, "sex"), north=sites["exact"])
    pooled = estimate(result.study, result.answers)
    strata = (4 * old + 2 * male + often) * (not adjust)
    for keys, chosen in (({}, np.ones(PERSONS, bool)), ({"sex": "male"}, male)):
        for first, second in ((0, 1), (0, 2), (1, 2)):
            x, y = has[first, chosen], has[second, chosen]
            theirs = fitted(strata[chosen], x, y)
            found = row(pooled, "odds_ratio", first=f"c{first}", second=f"c{second}", **keys)
            expected = theirs.oddsratio_pooled, *theirs.oddsratio_pooled_confint()
            assert (found.estimate, found.ci_low, found.ci_high) == pytest.approx(expected)
            assert found.count_low == found.count_high == (x & y).sum()
    assert "Sex: male" in shown(result)


def test_of_231_pairs_the_linked_one_is_clearest_and_after_shuffling_none_stands_out(sites):
    """A second pair stands out by chance, as Holm allows in 1 study of 20. It does by statsmodels' test too."""
    old, male, often, has = invented()
    pairs = list(combinations(range(CONDITIONS), 2))
    tests = [fitted(4 * old + 2 * male + often, has[x], has[y]).test_null_odds().pvalue for x, y in pairs]
    clear = [f"c{x} + c{y}" for x, y in compress(pairs, multipletests(tests, method="holm")[0])]
    result = run(study(NAMES), north=sites["exact"])
    text = shown(result)
    assert text.startswith(f"At north, {len(clear)} of 231 pairs stand out from chance: the clearest is c0 + c1")
    assert all("*" in line_of(text[text.index("Crude") :], label) for label in clear)
    assert "Not shown: 216 more pairs, of which none stands out" in text
    assert "odds_ratio" in to_json(Report(result))
    assert "none of the 231 pairs stands out" in shown(run(study(NAMES), north=sites["shuffled"]))


def test_a_site_that_lacks_a_condition_answers_for_the_other_pairs(sites):
    result = run(study(NAMES[:3], "adjust: [age, sex]"), north=sites["exact"], south=sites["sparse"])
    used = {tuple(one.stratum.values()): one.sites_used for one in result.estimates if one.measure == "holm_p"}
    assert used == {("c0", "c1"): ["north", "south"], ("c0", "c2"): ["north"], ("c1", "c2"): ["north"]}
    assert any("south cannot see 'c2'" in warning for warning in result.warnings)


def test_a_site_does_not_answer_with_less_than_was_asked(sites):
    for names, why in ((NAMES[:2], "visit_occurrence table is missing"), (NAMES[1:3], "none of the concepts of 'c2'")):
        with pytest.raises(Declined, match=why):
            sites["sparse"].compile(study(names))
    with pytest.raises(Declined, match="may not read the visit table"):
        sites["exact"].compile(study(NAMES[:2]), Access(tables=["condition"]))


def test_a_pair_that_shares_a_concept_is_left_out_and_named(sites):
    result = run(study(["c0", "c1", "wide"]), north=sites["exact"])
    pairs = {tuple(one.stratum.values()) for one in result.estimates if one.measure == "odds_ratio"}
    assert pairs == {("c0", "c1"), ("c1", "wide")}
    assert sum("north" in warning for warning in result.warnings) == 1
    assert "is left out: 'c0' with 'wide'." in result.warnings[0]


@pytest.mark.parametrize(
    ("names", "more", "words"),
    [
        (["c0"], "", "at least 2"),
        (["c0", "c0"], "", "'c0' is listed twice"),
        (["c0", "c1x"], "", "Did you mean 'c1'|no event set named 'c1x'"),
        ([f"c{n}" for n in range(51)], "", "at most 50"),
        (["c0", "c1"], "days: [5, 1]", "after it closes"),
    ],
)
def test_a_wrong_analysis_is_refused(names, more, words):
    with pytest.raises(InvalidInput, match=words):
        study(names, more)
