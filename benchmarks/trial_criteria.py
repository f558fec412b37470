"""The share of real trials' criteria that the grammar assesses: python -m benchmarks.trial_criteria TRIALS VOCABULARY

TRIALS has a JSON line for each trial, with its `id` and the lists `inclusion` and `exclusion`, and may be gzipped.
VOCABULARY is an Athena folder. A reading is counted, and not judged: print them with --show, and check each one.
"""

import argparse
import datetime
import gzip
import json
import zlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fedcli.grammar.terms import Search
from fedcli.trials.criteria_list import read_lines
from fedcli.trials.criteria_scope import scoped
from fedcli.trials.trial import by_grammar
from specs import resolve
from specs.errors import FedError
from specs.language.load import parse
from tests.fedcli.grammar.vocabulary import searcher

AS_OF = datetime.date(2025, 6, 30)


def _measure(trial: dict[str, Any], search: Search, show: Sequence[str]) -> Counter[str]:
    """Lines are counted as the file has them, so those of a list that is joined count each, and a preamble never."""
    lines = ["Inclusion criteria:", *trial["inclusion"], "Exclusion criteria:", *trial["exclusion"]]
    tally = Counter(trials=1, lines=len(lines) - 2)
    try:
        criteria = read_lines(enumerate(lines, 1), trial["id"])
        spec, _ = by_grammar(criteria, search, AS_OF)
    except FedError as refusal:
        if "unread" in show:
            print(f"{trial['id']} is refused: {refusal.message}")
        return tally
    resolve(parse(spec), AS_OF)
    notes = spec["analyses"][0]["not_assessed"]
    parts = {note["kept"]: note["line"] for note in notes if note["kept"]}
    sizes = {line.label: 1 + len(line.items) for line in scoped(criteria.lines)}
    for step in spec["cohort"]["where"]:
        name = step.pop("name")
        tally.update({"part": 1} if name in parts else {"whole": sizes[name]})
        if "read" in show:
            print(
                f"{trial['id']} {name}{f' (part of: {parts[name]})' if name in parts else ''}\n    {json.dumps(step)}"
            )
    for note in notes if "unread" in show else ():
        print(f"{trial['id']} {note['line']}\n    {note['reason']}")
    return tally + Counter(run=1)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", type=Path)
    parser.add_argument("vocabulary", type=Path)
    parser.add_argument("--part", default="dev", choices=("dev", "held-out", "all"), help="a third is held out")
    parser.add_argument("--show", action="append", default=[], choices=("read", "unread"))
    options = parser.parse_args(arguments)
    search, tally = searcher(options.vocabulary), Counter[str]()
    with (gzip.open if options.trials.suffix == ".gz" else open)(options.trials, "rt", encoding="utf-8") as file:
        trials = list(map(json.loads, file))
    for trial in trials:
        if options.part not in ("all", "dev" if zlib.crc32(trial["id"].encode()) % 3 else "held-out"):
            continue
        tally.update(_measure(trial, search, options.show))
    shares = {
        "Lines assessed whole": ("whole", "lines"),
        "Lines assessed in part": ("part", "lines"),
        "Trials that run": ("run", "trials"),
    }
    for label, (part, whole) in shares.items():
        print(f"{label:22} {tally[part]:5} of {tally[whole]:<5} {tally[part] / max(tally[whole], 1):5.1%}")


if __name__ == "__main__":
    main()
