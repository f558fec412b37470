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

from fedcli.grammar.criteria_list import CriterionLine
from fedcli.grammar.draft import Draft
from fedcli.grammar.trial import line_step
from specs.errors import NotUnderstood
from tests.fedcli.grammar.vocabulary import searcher

AS_OF = datetime.date(2025, 6, 30)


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
        draft, read = Draft(), 0
        lines = [(side, text) for side in ("inclusion", "exclusion") for text in trial[side]]
        for number, (side, text) in enumerate(lines, 1):
            try:
                step = line_step(CriterionLine(number, text, side == "exclusion"), draft, search, AS_OF)
                state, said, read = "read", json.dumps(step | {"name": None}), read + 1
            except NotUnderstood as refusal:
                state, said = "unread", refusal.message
            if state in options.show:
                print(f"{trial['id']} {side[:4]}: {text}\n    {said}")
        tally.update(trials=1, run=bool(read), lines=len(lines), whole=read)
    for label, part, whole in (("Lines assessed whole", "whole", "lines"), ("Trials that run", "run", "trials")):
        print(f"{label:22} {tally[part]:5} of {tally[whole]:<5} {tally[part] / max(tally[whole], 1):5.1%}")


if __name__ == "__main__":
    main()
