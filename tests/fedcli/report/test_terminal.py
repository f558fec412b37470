import pytest

from fedcli.answers import SiteAnswer
from fedcli.documents.report import Report
from fedcli.report.numbers import amount
from specs.language.labels import STANDARD_AGES, age_labels
from tests.fedcli.report.results import count, counted, incidence, line_of, result, risk, shown, site


def test_a_total_with_a_hidden_site_is_a_range():
    found = count(counted("north", 50), counted("south", 4))
    assert Report(found).headlines == ["Across 2 sites, there are 46 to 60 persons with a visit of any kind."]
    assert line_of(shown(found), "south").split()[1] == "≤10"


def test_the_answer_comes_first_and_says_when_sites_are_missing():
    empty = SiteAnswer("east", "cannot_answer", "It has no diagnoses.")
    text = shown(count(counted("north", 50, exact=True), empty, SiteAnswer("west", "failed", "It stopped.")))
    assert text.startswith("At north alone (1 of 3 sites), there are 50 persons with a visit of any kind.")
    assert "cannot answer: It has no diagnoses." in line_of(text, "east")
    assert "failed: It stopped." in line_of(text, "west")


def test_without_any_answer_the_reasons_are_shown():
    text = shown(count(SiteAnswer("north", "unreachable", "Is it running?")))
    assert text.startswith("No site answered")
    assert "unreachable: Is it running?" in line_of(text, "north")


def test_hidden_cases_give_a_reason_and_a_bound_and_no_estimate():
    found = risk({"north": (3, 200), "south": (0, 400)})
    assert "cannot be estimated, because counts this small are hidden: at most 20 cases" in Report(found).headlines[0]
    assert line_of(shown(found), "north").split()[1:4] == ["≤10", "196–200", "≤5.1%"]  # 10 of 196


def test_a_headline_says_how_sites_were_pooled():
    assert "random effects)" in Report(risk({"north": (400, 4000), "south": (30, 1500)})).headlines[0]
    assert "effect" not in Report(risk({"north": (400, 4000)})).headlines[0]
    everyone = risk({"north": (14, 14), "south": (13, 13)})
    assert "common effect)" in Report(everyone).headlines[0] and "is a common effect" in shown(everyone, 200)


def test_random_effects_are_the_headline_when_fitted():
    found = risk({"north": (400, 4000), "south": (30, 1500), "east": (45, 800)})
    random = next(row for row in found.estimates if row.measure == "risk" and row.pooling == "random")
    text = shown(found)
    assert f" is {random.estimate:.1%} " in Report(found).headlines[0]
    assert "◆" in line_of(text, "Pooled: random")
    assert "I²" in text
    assert line_of(text, "south").index("■") < line_of(text, "east").index("■") < line_of(text, "north").index("■")


def test_a_standardised_answer_never_passes_off_the_crude_figure():
    crude = [("members", {}, 1000), ("cases", {}, 100)]
    analysis = {"kind": "prevalence", "outcome": "stroke", "standardise": "who2000"}
    (answer,) = Report(result(analysis, [site("north", "prevalence", crude, exact=True)])).headlines
    assert answer.endswith("that is crude, and there is no standardised figure.")

    ages = age_labels(STANDARD_AGES)
    bands = [{"standard_age": age, "standard_sex": sex} for age in ages for sex in ("female", "male")]
    cells = [cell for band in bands for cell in (("members", band, 100), ("cases", band, 20))]
    (answer,) = Report(result(analysis, [site("north", "prevalence", crude + cells, exact=True)])).headlines
    assert "is 10.0%" in answer and "standardised by age and sex it is 20.0%" in answer


def test_a_rate_keeps_its_unit():
    assert "is 10.0 per 1,000 person-years" in Report(incidence()).headlines[0]
    assert "Rates are per 1,000 person-years" in shown(incidence())


@pytest.mark.parametrize("width", [40, 80, 200])
def test_twenty_sites_with_long_names_and_large_counts_lose_nothing(width):
    text = shown(risk({f"university_hospital_{n:02}": (10_000 + 900 * n, 1_234_567) for n in range(20)}), width)
    assert max(map(len, text.splitlines())) <= width
    assert text.count("■") == 20
    assert all(f"{9_996 + 900 * n:,}–{10_000 + 900 * n:,}" in text for n in range(20))


def test_markup_and_escape_codes_stay_text():
    text = "[bold red]x[/] :smile: \x1b[2J\x1b]0;t\x07"
    answers = [counted("north", 50, warnings=[text]), SiteAnswer("east", "refused", text)]
    drawn = shown(count(*answers, title="[/oops]"))
    assert drawn.count("[bold red]x[/] :smile:") == 2
    assert "[/oops]" in drawn
    assert not {"\x1b", "\x07"} & set(drawn)


def test_a_top_list_names_its_concepts_in_order():
    counts = [("members", {}, 200), ("unlisted", {}, 0), ("listed", {"concept": "1"}, 20)]
    counts.append(("listed", {"concept": "2"}, 50))
    answer = site("north", "top", counts, exact=True, concept_names={2: "Asthma"})
    text = shown(result({"kind": "top", "of": "stroke"}, [answer]))
    assert "50  25.0%" in line_of(text, "1. Asthma")
    assert "20  10.0%" in line_of(text, "2. concept 1")


@pytest.mark.parametrize(
    ("share", "text"), [(0, "0%"), (0.00004, "0.0040%"), (0.032, "3.2%"), (0.9999, "99.990%"), (1, "100%")]
)
def test_only_none_reads_as_0_and_only_all_as_100(share, text):
    assert amount(share, "share") == text
