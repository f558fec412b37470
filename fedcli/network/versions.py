"""What a site of another version lacks. A spec is checked here before it travels, so a site that faults it differs."""

import re
from importlib.metadata import version
from typing import cast

from fedcli.network.failures import shown, worded
from specs.language.model import ConceptItem, Node, Study, walk
from specs.language.model.base import rewrite
from specs.protocol.messages import DECLINES, Problem, SiteDescription

_MISMATCHES = ("invalid_spec", "unresolved_spec", "unknown_tool", "invalid_arguments")
_UNKNOWN = re.compile(r"the spec, at (?P<place>.+?): unknown (?P<part>key|kind) '(?P<name>.+?)'")
_LACKS = re.compile(r"matches nothing here|has no hierarchy|is not recorded|table records no|among them part of")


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


def has_marks(study: Study) -> bool:
    return any(vars(node).get("domain") or vars(node).get("optional") for node in walk(study))


def without_marks(study: Study) -> Study:
    """For a site that does not decline. It takes every part as optional, and follows no concept to another table."""

    def plain(node: Node) -> Node:
        if isinstance(node, ConceptItem):
            return node.replace(domain=None) if node.domain else node
        return node.replace(optional=False) if getattr(node, "optional", False) else node

    return cast(Study, rewrite(study, plain))


def undeclined(study: Study, site: SiteDescription, warnings: list[str]) -> str | None:
    """Such a site only warns of what it lacks, in fixed words. Its number stays out of the pool all the same."""
    if DECLINES in site.features:
        return None
    if any(getattr(node, "optional", False) for node in walk(study)):
        return None  # it does not say which part lacks what
    left_out = tuple(f"'{name}' matches" for one in study.analyses for name in one.dispensable)
    for warning in warnings:
        if _LACKS.search(warning) and not warning.startswith(left_out):
            return f"{warning} Its number is left out. If the study can do without that part, give it `optional: true`."
    return None


def shortcomings(site: SiteDescription) -> list[str]:
    taken = "takes impossible dates, results such as >60 and retired concepts as they stand"
    return [] if DECLINES in site.features else [shown(f"It runs version {site.version}, which {taken}.")]


def cannot_check(site: SiteDescription) -> str:
    return shown(f"It runs version {site.version}, which cannot check a study without running it.")


def _feature(fault: str) -> str:
    if not (unknown := _UNKNOWN.match(fault)):
        return f"a feature that is in use ({fault.rstrip('.')})"
    if unknown["part"] == "kind":
        return f"the analysis `{unknown['name']}`"
    return f"the option `{unknown['name']}` (at {unknown['place']})"


def _numbers(release: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", release)[:3]]
