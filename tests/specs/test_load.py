import datetime
import json

import jsonschema
import pytest
import yaml

import specs
from specs.errors import InvalidInput
from specs.language.load import dumps, load, loads, parse
from specs.language.model import Study
from tests.commands import CASES

START = "version: 1\nevents:\n  ill: {table: condition}\n  lab: {table: measurement}\n"
END = "analyses: [{kind: count}]\n"
AS_OF = datetime.date(2024, 3, 31)


def with_criterion(line):
    return f"{START}cohort:\n  entry: ill\n  where:\n    - {line}\n{END}"


def fault(text):
    with pytest.raises(InvalidInput) as raised:
        loads(text, "study.yaml")
    return str(raised.value)


@pytest.fixture(scope="module")
def schema():
    jsonschema.Draft202012Validator.check_schema(written := Study.model_json_schema())
    return jsonschema.Draft202012Validator(written)


@pytest.mark.parametrize("path", sorted(CASES.glob("*.yaml")), ids=lambda path: path.stem)
def test_a_resolved_spec_reads_back_unchanged_and_fits_the_schema(path, schema):
    resolved = specs.resolve(load(path), AS_OF)
    assert specs.resolve(loads(dumps(resolved)), datetime.date(2030, 1, 1)).as_data() == resolved.as_data()
    assert loads(json.dumps(resolved.as_data(), indent="\t")).as_data() == resolved.as_data()
    for data in (yaml.safe_load(path.read_text()), resolved.as_data()):
        schema.validate(data)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("agee: {ge: 18}", "unknown key 'agee' here (did you mean 'age'?)"),
        ("age: {ge: 65, lt: 18}", "nothing is both"),
        ("age: {ge: true}", "should be a valid number"),
        ("age: {ge: 1, ge: 2}", "'ge' comes twice"),
        ("has: il", "Did you mean 'ill'?"),
        ("{has: ill, days: [30, 1]}", "opens on day 30, after it closes"),
        ("{has: ill, days: [1]}", "needs two items"),
        ("value: {gt: 5, unit: mg/dL}", "no field 'value'"),
        ("value: {gt: 5}", "needs its `unit`"),
        ("value: {gt: 5, unit: mmol/Ll}", "nearest: mmol/L"),
        ("date: {ge: 01/02/2020}", "write the year first"),
        ("date: {ge: 2020-13-01}", "month must be in"),
        ("age: {ge: 6,5}", "6,5 may be one number or two"),
        ("{has: ill, days: [0, 1,000]}", "1,000 may be one number or two"),
        ("has: “ill”", 'Line 8 has “, as a word processor types it: write " instead'),
        ("{has: ill, days: [–30, 0]}", "Line 8 has –, as a word processor types it: write - instead"),
        ("age: !!set [1]", "is not read"),
        ("age: {ge: !!int ''}", "is not read"),
        ("sex: no", "not 'no'"),
        ("{}", "is empty"),
        ("{age: {ge: 18}, sex: }", "'sex' has no value"),
    ],
)
def test_a_fault_names_the_file_the_line_and_the_cause(line, words):
    message = fault(with_criterion(line))
    assert message.startswith("study.yaml, line 8")
    assert words in message


def test_names_refer_only_to_earlier_names():
    cohort = "cohort: {entry: a}\n" + END
    assert "before it is complete" in fault("version: 1\nevents: {a: {of: [b]}, b: {table: drug}}\n" + cohort)
    through_a_variable = "events: {a: {table: drug, where: {variable: n, ge: 1}}}\nvariables: {n: {take: count, of: a}}"
    assert "before it is complete" in fault(f"version: 1\n{through_a_variable}\n{cohort}")


def test_a_study_cannot_end_before_its_entry_date():
    assert "ends before" in fault("version: 1\nperiod: {to: 2019-12-31}\ncohort: {entry: {date: 2020-01-01}}\n" + END)


def test_a_union_keeps_only_the_fields_that_its_parts_share():
    text = START + "  both: {of: [ill, lab], where: {value: {gt: 1, raw: true}}}\ncohort: {entry: both}\n" + END
    assert "no field 'value'" in fault(text)


@pytest.mark.parametrize(
    "text",
    [
        with_criterion("{not: " * 5000 + "{sex: male}" + "}" * 5000),
        "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60)),
        "a: &a [*a]",
        START
        + "  s0: {of: [ill]}\n"
        + "".join(f"  s{n}: {{of: [s{n - 1}, s{n - 1}]}}\n" for n in range(1, 25))
        + "cohort: {entry: s24}\n"
        + END,
        START
        + "  s0: {of: [ill]}\n"
        + "".join(f"  s{n}: {{of: [s{n - 1}]}}\n" for n in range(1, 99))
        + "cohort: {entry: s98}\n"
        + END,
        START + "cohort: {entry: ill}\nperiod: {from: 1900-01-01, to: 2100-01-01}\nby: [month, age, race]\n" + END,
    ],
    ids=["deep", "aliases", "cycle", "doubling", "chain", "cells"],
)
def test_a_spec_past_a_limit_is_refused(text):
    assert any(words in fault(text) for words in ("limit", "levels deep", "values"))


@pytest.mark.parametrize(
    "data",
    [
        None,
        [],
        "text",
        {"version": 1},
        {1: 2},
        {"version": 1, "cohort": {"table": "\ud800"}},
        {"version": "1", "cohort": 3},
    ],
)
def test_data_that_is_no_spec_is_refused(data):
    with pytest.raises(InvalidInput):
        parse(data)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("today", "2024-03-31"),
        ("today-1m", "2024-02-29"),
        ("today - 1y + 1d", "2023-04-01"),
        ("2020/1/2", "2020-01-02"),
        ("20200102", "2020-01-02"),
        ("2020-01-02 00:00:00", "2020-01-02"),
    ],
)
def test_dates_are_fixed_when_resolved(written, meant):
    resolved = specs.resolve(loads(with_criterion(f"date: {{ge: {written}}}")), AS_OF)
    assert resolved.as_data()["cohort"]["where"] == [{"date": {"ge": meant}}]


def test_a_library_name_is_written_out_and_options_that_are_off_are_left_out():
    data = specs.resolve(loads("version: 1\ncohort: {entry: hypertension}\n" + END), AS_OF).as_data()
    assert data["concepts"]["hypertension"]["include"][0] == {"id": 316866, "name": "hypertension"}
    assert data["cohort"] == {"entry": "hypertension"}


def test_a_file_with_a_byte_order_mark_and_windows_line_ends_is_the_same_spec(tmp_path):
    clean = CASES / "gi_bleed_risk.yaml"
    (tmp_path / "saved.yaml").write_bytes(b"\xef\xbb\xbf" + clean.read_bytes().replace(b"\n", b"\r\n"))
    assert load(tmp_path / "saved.yaml").as_data() == load(clean).as_data()


def test_a_spec_pasted_with_hard_spaces_is_the_same_spec():
    text = with_criterion("{has: ill, days: [0,30]}")
    assert loads(text.replace(" ", "\xa0")).as_data() == loads(text.replace(",3", ", 3")).as_data()


def test_an_id_that_a_spreadsheet_rounded_is_not_to_be_typed_out():
    with pytest.raises(InvalidInput, match=r"If 4.58E\+07 is a concept id, it has lost digits"):
        loads(with_criterion("race: [4.58E+07]"))


def test_a_decimal_comma_does_not_become_another_cut():
    assert "0,5 may be one number or two" in fault(with_criterion("sex: male") + "by: {variable: age, cuts: [0,5, 18]}")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_spec_saved_on_windows_is_the_same_spec(tmp_path, encoding):
    text = "title: Sjögren\n" + with_criterion("sex: male")
    (tmp_path / "saved.yaml").write_text(text, encoding=encoding, newline="\r\n")
    assert load(tmp_path / "saved.yaml") == loads(text)


@pytest.mark.parametrize(("line", "found"), [("\tentry: ill", "a tab"), ("```", "'`'")])
def test_a_character_that_yaml_refuses_is_shown(line, found):
    assert f"line 3: {found} cannot start" in fault(f'title: "Sjögren"\ncohort:\n{line}\n')
