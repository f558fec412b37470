import csv
import io
import json

import pyarrow as pa
import pytest

from fedcli.answers import SiteAnswer
from fedcli.documents.export import to_csv, to_json
from fedcli.documents.report import Report
from tests.fedcli.report.results import count, counted, incidence, site

ROW_KEYS = {
    "analysis", "measure", "site", "pooling", "stratum", "count_low", "count_high", "denominator_low",
    "denominator_high", "estimate", "ci_low", "ci_high", "sites_used", "tau2", "i2", "pi_low", "pi_high",
}  # fmt: skip


def csv_rows(result):
    return list(csv.DictReader(io.StringIO(to_csv(Report(result)))))


def test_every_format_has_the_same_rate_and_its_unit():
    result = incidence()
    for rows in (json.loads(to_json(Report(result)))["rows"], csv_rows(result), result.rows.to_pylist()):
        assert len(rows) == len(result.estimates)
        assert set(rows[0]) >= ROW_KEYS
        assert (rows[0]["measure"], rows[0]["unit"]) == ("rate", "per 1,000 person-years")
        assert float(rows[0]["estimate"]) == pytest.approx(10)
    assert result.rows.schema.field("stratum").type == pa.map_(pa.string(), pa.string())


def test_json_is_whole_when_no_site_answered():
    result = count(SiteAnswer("north", "unreachable", "Is it running?"))
    data = json.loads(to_json(Report(result)))
    assert data["sites"][0].items() >= {"name": "north", "status": "unreachable", "message": "Is it running?"}.items()
    assert (data["rows"], data["spec"]["version"], result.exit_code, result.rows.num_rows) == ([], 1, 1, 0)


def test_warnings_name_their_site_and_hold_the_caveats_that_apply():
    alone = count(counted("north", 50, exact=True, warnings=["It has no hierarchy."]))
    assert alone.warnings[0] == "north: It has no hierarchy."
    assert "exact at north" in alone.warnings[-1]
    assert sum("counts twice" in warning for warning in alone.warnings) == 0
    several = count(counted("north", 50), counted("south", 40), SiteAnswer("east", "held"))
    assert several.exit_code == 3
    for words in ("leaves out east (held", "under 11 are hidden at north and south", "counts twice"):
        assert words in " ".join(several.warnings)


@pytest.mark.parametrize("label", ["=1+1", "+1", "-1+2", "@SUM(A1)", "\t=1+1"])
def test_a_spreadsheet_takes_no_label_for_a_formula(label):
    answer = site("north", "count", [("members", {}, 50), ("members", {"sex": label}, 20)])
    row = csv_rows(count(answer, by=["sex"]))[2]
    assert row["stratum_sex"].startswith("'")
    assert json.loads(row["stratum"]) == {"sex": label}
