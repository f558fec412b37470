"""The caveats that follow from who answered and under which disclosure rules, whatever the study."""

from collections.abc import Iterator, Sequence

from fedcli.answers import SiteAnswer, described
from specs.language.readback.words import listed

STATUS_WORDS = {
    "ok": "answered",
    "held": "held for review",
    "refused": "refused",
    "cannot_answer": "cannot answer",
    "unreachable": "unreachable",
    "failed": "failed",
}


def caveats(answers: Sequence[SiteAnswer], demo: bool) -> Iterator[str]:
    answered = [answer for answer in answers if answer.status == "ok"]
    if absent := [f"{answer.name} ({STATUS_WORDS[answer.status]})" for answer in answers if answer.status != "ok"]:
        yield f"The result leaves out {listed(absent)}." if answered else f"No site answered: {listed(absent)}."
    policies: dict[tuple[int, int] | None, list[str]] = {}
    for name, site in described(answers).items():
        policy = site.disclosure
        policies.setdefault(None if policy.exact else (policy.min_cell, policy.round_to), []).append(name)
    for rule, names in policies.items():
        where = "every site" if len(names) == len(answers) > 1 else listed(names)
        if rule is None:
            yield f"Counts are exact at {where}, where the data are declared public or synthetic."
        else:
            rounded = f", and others are given as ranges of {rule[1]}" if rule[1] > 1 else ""
            yield f"To protect patients, counts under {rule[0]} are hidden at {where}{rounded}. Hidden is not 0."
    if len(answered) > 1:
        yield "A person seen at two sites counts twice."
    if demo:
        yield "The demo's hospitals are synthetic: these numbers describe no real patients."
