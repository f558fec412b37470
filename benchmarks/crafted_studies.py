"""How often crafted studies tell whether one patient has a diagnosis: python -m benchmarks.crafted_studies [TRIALS]

Each trial has a new requester with the default allowance, and a new patient who has the diagnosis at even odds. The
requester knows the day of that patient's visit and all about everyone else, and spends everything on the one guess.
"""

import datetime
import math
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from statistics import NormalDist, mean
from typing import Any, NamedTuple

from site_agent.config import Access
from site_agent.creation import create_site
from site_agent.study import Site
from specs import resolve
from specs.language.load import parse
from specs.protocol import draws

Spec = dict[str, Any]
SECRET, PAD, VISIT = 201826, 320128, 9202
PADDING = 2000  # persons with a known diagnosis, who make totals large and so cheap
REFRESH = "across a refresh"
FIRST_DAY = datetime.date(2012, 1, 1)
IS_TARGET, HAS_SECRET, IS_PADDING = {"has": "seen"}, {"has": "secret"}, {"has": "pad"}
BOTH = {"all": [IS_TARGET, HAS_SECRET]}
NEITHER = {"all": [IS_TARGET, {"not": HAS_SECRET}]}


class Clue(NamedTuple):
    """One number that left, in standard deviations of its noise."""

    signal: float  # what the diagnosis adds to it
    seen: float  # how far it is above halfway between its two possible values


def _study(where: list[Spec], analysis: Spec, **more: object) -> Spec:
    return {"cohort": {"entry": "everyone", "where": where}, "analyses": [analysis], **more}


def _reworded(_: int) -> Spec:
    """The attrition tells it a second time."""
    return _study([IS_TARGET, HAS_SECRET], {"kind": "count"})


def _paired(n: int) -> Spec:
    return _study([NEITHER if n % 2 else BOTH], {"kind": "count"})


def _padded_lines(_: int) -> Spec:
    lines = [{"name": f"line {n}", "where": {"any": [BOTH, {"sex": "male"}]}} for n in range(20)]
    return _study([], {"kind": "baseline", "characteristics": lines})


def _padded_groups(_: int) -> Spec:
    """The patient is in one group or the other, so two cells tell."""
    by = [{"name": "which", "groups": {"yes": BOTH, "no": NEITHER}}]
    return _study([{"any": [IS_TARGET, IS_PADDING]}], {"kind": "count"}, by=by)


def _sums(_: int) -> Spec:
    """The patient's value is at one limit or the other."""
    line = {"name": "x", "variable": "records", "limits": [0, 1]}
    return _study([{"any": [IS_TARGET, IS_PADDING]}], {"kind": "baseline", "characteristics": [line]})


def _lists(_: int) -> Spec:
    """The men have the diagnosis too, so its row is listed."""
    return _study([{"any": [IS_TARGET, {"sex": "male"}]}], {"kind": "top", "of": "any", "days": [0, None], "limit": 1})


ATTACKS: dict[str, Callable[[int], Spec]] = {
    "reworded repeats": _reworded,
    "paired counts": _paired,
    "padded lines": _padded_lines,
    "padded groups": _padded_groups,
    "sums": _sums,
    "lists": _lists,
    REFRESH: _reworded,
}


def build(folder: Path, secrets: list[bool]) -> Path:
    """Patient n has a visit on day n. After them come 100 men with the diagnosis, and the padding."""
    targets, everyone = range(len(secrets)), range(len(secrets) + 100 + PADDING)
    men, padding = everyone[len(secrets) : -PADDING], everyone[-PADDING:]
    ill = [*((p, SECRET) for p in [*men, *(p for p in targets if secrets[p])]), *((p, PAD) for p in padding)]
    tables = {
        "person": [
            "person_id,gender_concept_id,year_of_birth",
            *(f"{p},{8507 if p in men else 8532},1960" for p in everyone),
        ],
        "observation_period": [
            "person_id,observation_period_start_date,observation_period_end_date",
            *(f"{p},2010-01-01,2020-12-31" for p in everyone),
        ],
        "condition_occurrence": [
            "person_id,condition_concept_id,condition_start_date",
            *(f"{p},{c},2011-06-01" for p, c in ill),
        ],
        "visit_occurrence": [
            "person_id,visit_concept_id,visit_start_date",
            *(f"{p},{VISIT},{_day(p)}" for p in targets),
            *(f"{p},{VISIT},{_day(-1)}" for p in men),
        ],
        "concept": [
            "concept_id,concept_name,domain_id,standard_concept",
            *(
                f"{one},c{one},{domain},S"
                for one, domain in ((SECRET, "Condition"), (PAD, "Condition"), (VISIT, "Visit"))
            ),
        ],
        "concept_ancestor": ["ancestor_concept_id,descendant_concept_id", "1,2"],
        "cdm_source": ["source_release_date,cdm_version", "2021-01-01,5.4"],
    }
    (folder / "cdm").mkdir(parents=True)
    for name, lines in tables.items():
        (folder / "cdm" / f"{name}.csv").write_text("\n".join(lines) + "\n")
    create_site(folder / "site", "ward", str(folder / "cdm"))
    return folder / "site"


def _day(patient: int) -> str:
    return (FIRST_DAY + datetime.timedelta(days=patient)).isoformat()


def _spec(attack: Callable[[int], Spec], patient: int, n: int) -> Spec:
    """The nth study about a patient. An age that nobody reaches makes it no repeat."""
    ever = {"days": [None, None]}
    shared = {
        "version": 1,
        "concepts": {"secret": {"include": [SECRET]}, "pad": {"include": [PAD]}},
        "events": {
            "secret": {"table": "condition", "concepts": "secret"},
            "pad": {"table": "condition", "concepts": "pad"},
            "any": {"table": "condition"},
            "seen": {"table": "visit", "where": [{"date": {"ge": _day(patient), "le": _day(patient)}}]},
        },
        "variables": {"records": {"take": "count", "of": "secret", **ever}},
    }

    def widened(part: object) -> object:
        if isinstance(part, dict):
            return {key: widened(one) for key, one in part.items()} | (ever if "has" in part else {})
        return [widened(one) for one in part] if isinstance(part, list) else part

    spec: Any = widened(attack(n))
    spec["cohort"]["where"] = [
        {"all": [{"age": {"lt": 120 + n / 100}}, *spec["cohort"]["where"][:1]]},
        *spec["cohort"]["where"][1:],
    ]
    return resolve(parse(shared | spec), datetime.date(2024, 1, 1)).as_data()


def _numbers(arrow: bytes) -> dict[object, tuple[float, float]]:
    """Each number that left, with its noise."""
    return {(d.analysis, d.quantity, d.is_sum, *d.stratum.items()): (d.value, d.sd) for d in draws.from_arrow(arrow)}


def expected(model: Site, attack: Callable[[int], Spec], n: int) -> Iterator[dict[object, int]]:
    """The exact numbers without the diagnosis and with it, from the requester's own copy of everyone else."""
    for patient in (0, 1):
        compiled = model.plan(parse(_spec(attack, patient, n)), Access()).compile_for_noise()
        found: dict[object, int] = {}
        for table in compiled.run(model.warehouse.fetch):
            found |= {(x.analysis, x.quantity, x.is_sum, *x.stratum.items()): x.value for x in table.numbers}
            for one in table.lists:
                base = one.base or 0
                found |= {(one.analysis, "listed", False, (one.key, row)): n + base for row, n in one.rows.items()}
        yield found


def evidence(site: Site, name: str, patient: int, studies: range, worlds: list[list[dict[object, int]]]) -> list[Clue]:
    """From studies until there are no more, or the site refuses."""
    clues = []
    for n in studies:
        answer = site.answer(_spec(ATTACKS[name], patient, n), f"{name} {patient}", str(n), precision="noisy")
        if not answer.release:
            assert answer.reply.error and answer.reply.error.code == "allowance", answer.reply.error
            break
        for key, (value, sd) in _numbers(answer.release.arrow).items():
            without, with_it = (world.get(key, 0) for world in worlds[n % 2])
            clues.append(Clue((with_it - without) / sd, (value - (without + with_it) / 2) / sd))
    return clues


def trial_rates(folder: Path, trials: int, names: list[str]) -> Iterator[tuple[str, float, float]]:
    """For each attack: the share of right guesses, and the share to be expected from the signal and noise that left."""
    rng = random.Random(1)
    secrets = [False, True, *(rng.random() < 0.5 for _ in range(trials))]
    path, patients = build(folder, secrets), range(2, len(secrets))
    for name in names:
        with closing(Site(path)) as site:
            worlds = [list(expected(site, ATTACKS[name], n)) for n in (0, 1)]
            clues = {p: evidence(site, name, p, range(20 if name == REFRESH else 1000), worlds) for p in patients}
        if name == REFRESH:  # the same studies are then no repeats
            (folder / "cdm" / "cdm_source.csv").write_text("source_release_date,cdm_version\n2021-02-01,5.4\n")
            subprocess.run([sys.executable, "-m", "site_agent", "refresh", str(path)], check=True, capture_output=True)
            with closing(Site(path)) as site:
                clues = {p: clues[p] + evidence(site, name, p, range(1000), worlds) for p in patients}
        right = [(sum(one.signal * one.seen for one in own) > 0) == secrets[p] for p, own in clues.items()]
        best = [NormalDist().cdf(math.hypot(*(one.signal for one in own)) / 2) for own in clues.values()]
        yield name, mean(right), mean(best)


def main(trials: int) -> None:
    print(f"{trials} trials each: a share near 76% has a standard error of {math.sqrt(0.76 * 0.24 / trials):.1%}")
    print(f"{'Attack':<18} {'right':>6} {'expected':>8}")
    with tempfile.TemporaryDirectory() as folder:
        for name, right, best in trial_rates(Path(folder), trials, list(ATTACKS)):
            print(f"{name:<18} {right:>6.0%} {best:>8.1%}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
