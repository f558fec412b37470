"""Criteria as plain data. One that always or never holds is a bool, and folds away."""

from collections.abc import Iterable, Iterator
from typing import Any

from fedcli.atlas.reader import Data

Test = Data | bool


def _joined(word: str, tests: Iterable[Test], decisive: bool) -> Test:
    tests = list(tests)
    if any(test is decisive for test in tests):
        return decisive
    flat: list[Data] = []
    for test in tests:
        if isinstance(test, dict):
            flat += [one for one in test.get(word, [test]) if one not in flat]
    return {word: flat} if len(flat) > 1 else flat[0] if flat else not decisive


def all_of(tests: Iterable[Test]) -> Test:
    return _joined("all", tests, decisive=False)


def any_of(tests: Iterable[Test]) -> Test:
    return _joined("any", tests, decisive=True)


def negated(test: Test) -> Test:
    return not test if isinstance(test, bool) else test.get("not", {"not": test})


def at_least(count: int, tests: list[Test]) -> Test:
    count, open_ = count - tests.count(True), [test for test in tests if isinstance(test, dict)]
    if not 0 < count <= len(open_):
        return count <= 0
    return any_of(open_) if count == 1 else all_of(open_) if count == len(open_) else {"at_least": count, "of": open_}


def at_most(count: int, tests: list[Test]) -> Test:
    more = at_least(count + 1, tests)
    count, open_ = count - tests.count(True), [test for test in tests if isinstance(test, dict)]
    return {"at_most": count, "of": open_} if 0 < count < len(open_) else negated(more)


def lines(test: Test) -> list[Data]:
    """The lines of a `where`, for a test that can hold."""
    return list(test.get("all", [test])) if isinstance(test, dict) else []


def leaves(tests: Any) -> Iterator[Data]:
    for test in tests if isinstance(tests, list) else [tests]:
        inner = next((test[key] for key in ("all", "any", "not", "of") if key in test), None)
        yield from leaves(inner) if inner else [test]


def reads_end(tests: list[Data]) -> bool:
    """Whether any of the tests looks at the end of its anchor, the event that it is judged for."""
    return any(
        "end_date" in leaf
        or "length" in leaf
        or any(str(day).startswith("end") for day in (*leaf.get("days", ()), *leaf.get("ends", ())))
        for leaf in leaves(tests)
    )


def implies_observation(test: Data) -> bool:
    """Whether the test fails for any anchor outside an observation period."""
    if "all" in test:
        return any(map(implies_observation, test["all"]))
    if "any" in test:
        return all(map(implies_observation, test["any"]))
    return "observed" in test or ("has" in test and "anywhere" not in test and "le" not in test.get("count", ()))
