import csv
import io
import json
import math
from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

from fedcli.answers import SiteAnswer
from fedcli.cli import app
from fedcli.estimates import estimate
from fedcli.partners.file import read_estimates
from fedcli.partners.pooling import pool_partners
from fedcli.result import Result
from fedcli.runs.store import keep_run
from specs.errors import InvalidInput
from specs.protocol.cells import to_arrow
from tests.fedcli.pool.comparisons import arms, compare
from tests.fedcli.pool.sites import RISK, cell, row, study, warned
from tests.office import workbook

BCG = Path(__file__).with_name("bcg.csv")  # log risk ratios of Colditz and others (1994), by metafor's escalc
HEAD = "site,estimate,ci_low,ci_high\n"


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "partners.csv").write_bytes(text.encode())
        return tmp_path / "partners.csv"

    return save


def ends(found):
    return found.estimate, found.ci_low, found.ci_high


def run_of(spec, *sites):
    named = [[replace(one, analysis=spec.analyses[0].name) for one in cells] for cells in sites]
    return spec, [SiteAnswer(chr(97 + n), "ok", cells=cells) for n, cells in enumerate(named)]


def test_the_bcg_trials_agree_with_metafor():
    # metafor 3.8: rma(yi, vi, method = "FE"); rma(yi, vi, test = "knha"), with predict and leave1out
    result = pool_partners(read_estimates(BCG))
    assert ends(row(result, "estimate")) == pytest.approx((-0.430285, -0.509661, -0.350909), abs=1e-5)
    found = row(result, "estimate", "random")
    expected = (-0.714532, -1.108444, -0.320621, -1.996017, 0.566952, 0.313243, 0.922214)
    assert (*ends(found), found.pi_low, found.pi_high, found.tau2, found.i2) == pytest.approx(expected, abs=1e-5)
    found = row(result, "leave_one_out_estimate", "random", without="TPT Madras")
    assert (*ends(found), found.tau2) == pytest.approx((-0.794768, -1.195996, -0.393539, 0.273183), abs=1e-5)
    assert row(pool_partners(read_estimates(BCG), "RR"), "risk_ratio").estimate == pytest.approx(math.exp(-0.430285))


@pytest.mark.parametrize(
    "text",
    [
        HEAD + "x,2,1,4\ny,0.5,0.25,1",
        "\ufeffPartner results;;;\r\n\r\nStudy;HR;Lower 95% CI;Upper 95% CI\r\nx;2,000;1;4\r\n;;;\r\ny;0,5;0,25;1\r\n",
        'CI.UB\tName\tnote\tci.lb\tEstimate\n4\t x \t"a\tb"\t1\t2e0\n1\ty\t\t.25\t.5\n',
        'Trials,2019,2020\nsite,hr,lower,upper,note\nx,2,1,4,"two\nlines, 1"\ny,0.5,0.25,1,',
        "site,log_hr,se\nx,0.693147,0.353653\ny,\N{MINUS SIGN}0.693147,0.353653",
        "site,estimate,log_se,measure\nx,2,0.353653,Hazard ratio\ny,0.5,0.353653,HR",
    ],
)
def test_files_are_read_as_people_save_them(saved, text):
    result = pool_partners(read_estimates(saved(text)), "hazard_ratio")
    assert ends(row(result, "hazard_ratio", "x")) == pytest.approx((2, 1, 4), rel=1e-5)
    assert ends(row(result, "hazard_ratio")) == pytest.approx((1, 2 ** -(0.5**0.5), 2 ** (0.5**0.5)), rel=1e-5)


@pytest.mark.parametrize(
    ("text", "measure", "message"),
    [
        (HEAD + "x,2,1,4\ny,5,1,4", "hr", "line 3: the interval 1 to 4 does not hold"),
        (HEAD + "x,2,1,4\ny,2,,4", "hr", "line 3, column ci_low: the number is missing"),
        (HEAD + "x,nan,1,4", "hr", "'nan' is not a number"),
        (HEAD + "x,2,1,4\nx,2,1,4", "hr", "line 3: 'x' is also the name"),
        (HEAD + "x,2,1,4\nTotal,2,1,4", "hr", "sum of other rows"),
        (HEAD + "x,2,1,4\nTotal (95% CI),2,1,4", "hr", "sum of other rows"),
        (HEAD + "x,2,1,4\nRandom effects model,2,1,4", "hr", "sum of other rows"),
        ("Centre,HR,lower,upper\nx,2,1,4\nOverall,2,1,4", None, "sum of other rows"),
        (HEAD + "x,0.5%,0.3%,0.8%\ny,0.4,0.2,0.7", "risk", "line 3 has a number without %"),
        (HEAD + "x,1,5,1,2,1,9", "hr", "line 2 has 7 cells"),
        (HEAD + 'x,"1,250","1,100","1,400"', "rate", "decimals or thousands"),
        ("site;rate;lower;upper\nx;1.250;1.100;1.400\ny;0,5;0,2;0,9", None, "line 2.*'.' in 1.250 may mark decimals"),
        (HEAD + 'x,"1,250%","1,100%","1,400%"', "risk", "decimals or thousands"),
        ("w,3,2,5\n" + HEAD + "x,2,1,4", "hr", "line 1 is a row with no header"),
        ('site,hr,lower,upper,note\nx,2,1,4,"sic\ny,2,1,4,', None, "one cell of several rows"),
        ('site,hr,lower,upper,note\nx,2,1,4,"\ny,2,1,4,"\nz,2,1,4,', None, "line 2: a quotation mark"),
        (HEAD + "x,2,1,4\nGrand\xa0total,2,1,4", "hr", "sum of other rows"),
        (HEAD + "Léon,2,1,4\nLe\u0301on,2,1,4", "hr", "also the name"),
        (HEAD + "x,0.2,-0.1,0.5", "hr", "must be above 0"),
        (HEAD + "x,12,10,14", "risk", "between 0 and 1"),
        (HEAD + "x,1.1,1.0,1.2", None, "scale is in doubt"),
        (HEAD, "hr", "has 0 rows"),
        (HEAD + "x,2,1,4\n" * 201, "hr", "201 rows"),
        ("site,estimate,se\nx,0.4,0.1", "hr", "may or may not be logs"),
        ("site,yi,vi\nx,0.4,0", None, "must be above 0"),
        ("site,hr,or,lower,upper\nx,2,2,1,4", None, "both stand for estimate"),
        ("site,or,lower,upper\nx,2,1,4", "hr", "no row a hazard_ratio"),
        ("site,value\nx,2", "hr", "no header"),
    ],
)
def test_what_could_be_misread_is_refused(saved, text, measure, message):
    with pytest.raises(InvalidInput, match=message):
        pool_partners(read_estimates(saved(text)), measure)


@pytest.mark.parametrize(
    ("text", "measure", "expected"),
    [
        ("site,Risk (%),lower,upper\nAll Saints,0.5,0.3,0.8", "risk", 0.005),
        ("site,estimate,se\nAll Saints,0.5%,0.1%", "risk", 0.005),
        ("site,Estimate (95% CI),lower,upper\nAll Saints,0.5,0.3,0.8", "risk", 0.5),
        ("Centre,Mean (%),lower,upper\nAll Saints,7.1,7.0,7.2", "mean", 7.1),
    ],
)
def test_a_percent_sign_may_stand_in_the_heading(saved, text, measure, expected):
    found = row(pool_partners(read_estimates(saved(text)), measure), measure, "All Saints")
    assert found.estimate == pytest.approx(expected)


def test_rows_of_another_measure_are_named_when_left_out(saved):
    partners = read_estimates(saved("site,estimate,lower,upper,measure\nx,2,1,4,HR\ny,3,1,9,OR"))
    assert warned(pool_partners(partners, "hazard_ratio"), "y (odds_ratio)")
    with pytest.raises(InvalidInput, match="line 3 has the measure odds_ratio"):
        pool_partners(partners)


def test_a_partner_gives_a_site_without_target_cases_a_finite_ratio(saved):
    partners = read_estimates(saved("site,yi,sei\nx,0,0.5"))
    found = row(pool_partners(partners, "rate_ratio", run_of(compare(), arms(0, 15))), "rate_ratio")
    # The peak is where the binomial's slope and the normal's cancel.
    assert 15 * found.estimate / (1 + found.estimate) == pytest.approx(-math.log(found.estimate) / 0.25)
    assert found.sites_used == ["a", "x"] and found.count_low is None


def test_a_large_site_and_a_partner_with_its_estimate_pool_alike(saved):
    sites = [[cell("members", 100_000), cell("cases", x), cell("lost", 0)] for x in (9000, 10_000, 12_000)]
    whole = estimate(*run_of(study(RISK), *sites))
    text = HEAD + "c," + ",".join(f"{end:%}" for end in ends(row(whole, "risk", "c")))
    result = pool_partners(read_estimates(saved(text)), "risk", run_of(study(RISK), *sites[:2]))
    assert ends(row(result, "risk", "random")) == pytest.approx(ends(row(whole, "risk", "random")), rel=1e-3)


def test_the_command_pools_beside_a_kept_run(saved):
    spec, answers = run_of(compare(), arms(30, 20), arms(45, 30))
    answers = [replace(answer, arrow=to_arrow(answer.cells)) for answer in answers]
    keep_run(Result("beside-partners", spec, answers, []))
    command = ["pool", str(saved(HEAD + "=[b]x\x1b,1.5,1,2.25")), "--run", "beside-partners", "--measure", "irr"]
    table, as_json, as_csv = (CliRunner().invoke(app, [*command, "--format", to]) for to in ("table", "json", "csv"))
    assert "Pooled rate ratio: 1.50" in table.stdout and "=[b]x " in table.stdout
    assert [site["name"] for site in json.loads(as_json.stdout)["sites"]] == ["a", "b", "=[b]x"]
    assert [one["site"] for one in csv.DictReader(io.StringIO(as_csv.stdout))][:4] == ["a", "b", "'=[b]x", "pooled"]
    with pytest.raises(InvalidInput, match="--measure rate_ratio"):
        pool_partners(read_estimates(BCG), "odds_ratio", (spec, answers))


def test_a_workbook_or_a_windows_file_gives_the_same_partners(tmp_path):
    rows = [["Hôpital", "Risk", "Lower\n95% CI", "Upper\n95% CI"], ["Saint-Éloi", 0.125, 0.1, 0.15]]
    with (tmp_path / "a.csv").open("w", encoding="cp1252", newline="") as file:
        csv.writer(file, delimiter=";").writerows(rows)
    rows[1][1] = b's="2"><f>1/8</f><v>0.125</v>'
    book = workbook(tmp_path / "a.xlsx", {"Risks": [["Risks at one year"], *([None, *row] for row in rows)]})
    for path in (tmp_path / "a.csv", book):
        [one] = read_estimates(path)
        assert (one.name, one.estimate, one.ci, one.percent) == ("Saint-Éloi", 0.125, (0.1, 0.15), False)
    rows[0][1] = "Risk (%)"
    with pytest.raises(InvalidInput, match="may be fractions or percentages"):
        read_estimates(workbook(book, {"Risks": rows}))
