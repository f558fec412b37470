"""The share of questions that a planner reads: python -m benchmarks.grammar_coverage QUESTIONS VOCABULARY

QUESTIONS holds the sets as JSON lines, and VOCABULARY is an Athena folder. A reading is counted, and not judged:
print them with --show, and check each against its question. With --model, a model plans in the grammar's place, and
finds its concepts at the sites of --sites or --demo.
"""

import argparse
import datetime
import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from fedcli.grammar.question import Plan, plan
from fedcli.grammar.terms import Search
from fedcli.planned import Planned
from fedcli.toolbox import Toolbox
from specs.errors import FedError, NotUnderstood
from specs.language.readback import read_back
from specs.language.resolution import resolve
from specs.protocol.messages import Concept
from specs.support.spelling import name_key
from tests.fedcli.grammar.vocabulary import concept, searcher

Planner = Callable[[str], Plan | Planned]
AS_OF = datetime.date(2025, 6, 30)

# Model-listed names that a whole vocabulary has and an extract may lack. --assume-terms gives each a made-up id.
ASSUMED = Path(__file__).parent / "questions" / "terms.tsv"


class Outcome(NamedTuple):
    group: str
    id: str
    question: str
    read: bool
    text: str  # the read-back with the defaults taken, or the refusal


def outcomes(folder: Path, planner: Planner, only: str = "") -> Iterator[Outcome]:
    """A planner returns a plan, or raises `NotUnderstood`. `only` keeps the groups whose name starts with it."""
    for path in sorted(folder.glob("*.jsonl")):
        for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            group = path.stem + ("" if "tier" not in row else " tiers 1-4" if row["tier"] <= 4 else " tiers 5-10")
            if not group.startswith(only):
                continue
            try:
                planned = planner(row["question"])
            except NotUnderstood as refusal:
                yield Outcome(group, row["id"], row["question"], False, refusal.message)
            else:
                reading = read_back(resolve(planned.study, AS_OF).replace(title=None)).text()
                yield Outcome(group, row["id"], row["question"], True, "\n  ".join([reading, *planned.choices]))


def report(found: Iterator[Outcome], show: Sequence[str] = ()) -> None:
    asked: Counter[str] = Counter()
    read: Counter[str] = Counter()
    for one in found:
        asked[one.group] += 1
        read[one.group] += one.read
        if ("readings" if one.read else "refusals") in show:
            print(f"## {one.id}: {one.question}\n{one.text}\n")
    for group, total in asked.items():
        print(f"{group:20} {read[group]:4} of {total:<4} {read[group] / total:4.0%}")


def with_assumed_terms(search: Search) -> Search:
    names = [line.split("\t") for line in ASSUMED.read_text(encoding="utf-8").splitlines()]
    assumed = {name_key(name): concept(9_000_000 + n, name, domain) for n, (name, domain) in enumerate(names, 1)}

    def searched(text: str, domains: Sequence[str]) -> list[Concept]:
        one = assumed.get(name_key(text))
        return list(search(text, domains)) or ([one] if one and one.domain in domains else [])

    return searched


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    planner = parser.add_mutually_exclusive_group(required=True)
    planner.add_argument("vocabulary", type=Path, nargs="?")
    planner.add_argument("--model", help="as for `fed ask`; every question is sent to it")
    parser.add_argument("--sites", type=Path)
    parser.add_argument("--demo", action="store_true")
    parser.add_argument("--assume-terms", action="store_true", help="add the medical names of questions/terms.tsv")
    parser.add_argument("--show", action="append", default=[], choices=("readings", "refusals"))
    parser.add_argument("--only", default="", help="one set of questions, such as medcp")
    options = parser.parse_args(arguments)
    if options.assume_terms if options.model else options.sites or options.demo:
        parser.error("--assume-terms goes with a vocabulary, and --sites and --demo go with --model")
    if options.model:
        with Toolbox(options.sites, demo=options.demo, as_of=AS_OF, model=options.model) as toolbox:
            report(outcomes(options.questions, toolbox.plan, options.only), options.show)
        return
    search = searcher(options.vocabulary)
    search = with_assumed_terms(search) if options.assume_terms else search
    report(outcomes(options.questions, lambda question: plan(question, search, AS_OF), options.only), options.show)


if __name__ == "__main__":
    try:
        main()
    except FedError as error:
        raise SystemExit(f"{error.message}\n{error.suggestion}") from None
