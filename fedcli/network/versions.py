"""What a site of another version lacks. A spec is checked here before it travels, so a site that faults it differs."""

import re
from importlib.metadata import version

from fedcli.network.failures import shown, worded
from specs.messages import Problem, SiteDescription

_MISMATCHES = ("invalid_spec", "unresolved_spec", "unknown_tool", "invalid_arguments")
_UNKNOWN = re.compile(r"the spec, at (?P<place>.+?): unknown (?P<part>key|kind) '(?P<name>.+?)'")


def explained(problem: Problem, site: SiteDescription | None = None) -> str:
    """A site's refusal, in the researcher's terms."""
    if problem.code not in _MISMATCHES:
        return worded(problem)
    ours = version("fed")
    versions = f"It runs version {site.version}, and this is {ours}." if site else f"This is version {ours}."
    if site and _numbers(site.version) > _numbers(ours):
        return shown(f"It is newer, and did not accept the study: {problem.message} {versions} Upgrade fed.")
    lacked = [_feature(line) for line in problem.message[:1000].splitlines()]
    return shown(
        f"It lacks {'; '.join(lacked) or 'a feature that is in use'}. {versions} "
        "Ask the site's staff to upgrade site-agent, or do without that feature."
    )


def _feature(fault: str) -> str:
    if not (unknown := _UNKNOWN.match(fault)):
        return f"a feature that is in use ({fault.rstrip('.')})"
    if unknown["part"] == "kind":
        return f"the analysis `{unknown['name']}`"
    return f"the option `{unknown['name']}` (at {unknown['place']})"


def _numbers(release: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", release)[:3]]
