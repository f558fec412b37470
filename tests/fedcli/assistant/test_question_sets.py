"""The benchmark over sets of questions, with a scripted model in the grammar's place."""

import json

from benchmarks.grammar_coverage import main
from tests.fedcli.assistant.scripted import call, submit

GOUT = "{version: 1, cohort: {entry: gout}, analyses: [{kind: count}]}"


def test_a_models_plans_and_refusals_are_counted(model, sites, tmp_path, capsys):
    rows = [{"id": "a", "question": "Gouty folk, how numerous?"}, {"id": "b", "question": "Why does gout hurt?"}]
    (tmp_path / "odd.jsonl").write_text("\n".join(map(json.dumps, rows)))
    model.will(submit(GOUT), call("decline", reason="Records hold no reasons.", instead="How common is gout?"))
    main([str(tmp_path), "--model", model.name, "--sites", str(sites), "--show", "readings"])
    printed = capsys.readouterr().out
    assert [model.told(0), model.told(1)] == [row["question"] for row in rows]
    assert "Persons with a gout diagnosis" in printed
    assert printed.split()[-5:] == ["odd", "1", "of", "2", "50%"]
