"""The caveats that follow from who answered and under which disclosure rules, whatever the study."""

from collections.abc import Iterator, Sequence

from fedcli.answers import SiteAnswer, described, with_noise
from specs.language.readback.words import listed
from specs.protocol.messages import Disclosure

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
    sites, noisy = described(answers), with_noise(answers)
    rules: dict[tuple[str, str], list[str]] = {}
    for name, site in sites.items():
        rules.setdefault(_rule(site.disclosure, name in noisy), []).append(name)
    for (before, after), names in rules.items():
        yield f"{before} at {'every site' if len(names) == len(answers) > 1 else listed(names)}{after}"
    if len(answered) > 1:
        yield "A person seen at two sites counts twice."
    synthetic = [name for name, site in sites.items() if site.disclosure.synthetic]
    if demo:
        lenient = " Unlike real ones, they set no limit to your allowance and approve at once." * bool(synthetic)
        yield f"The demo's hospitals are synthetic: these numbers describe no real patients.{lenient}"
    elif synthetic:
        yield f"The data at {listed(synthetic)} are declared synthetic: they describe no real patients."


def _rule(policy: Disclosure, noisy: bool) -> tuple[str, str]:
    """A sentence, in the parts before and after the names of the sites."""
    if noisy:
        return "To protect patients, counts have random noise", ". 95 in 100 are within their ± of the true count."
    if policy.exact:
        return "Counts are exact", ", where the data are declared public or synthetic."
    rounded = f", and others are given as ranges of {policy.round_to}" if policy.round_to > 1 else ""
    return f"To protect patients, counts under {policy.min_cell} are hidden", f"{rounded}. Hidden is not 0."
