"""What a site of another version lacks, and how the hub still works with one of version 0.1.0."""

import re
from importlib.metadata import version

from fedcli.network.failures import shown
from specs.language.model import ConceptItem, Node, Study, walk
from specs.language.model.base import rewrite
from specs.language.structure import enters_within
from specs.protocol.messages import DECLINES, PRESENT, Problem, SiteDescription

# The hub checks a spec before it travels, so these codes mean that the site's version differs.
_MISMATCHES = ("invalid_spec", "unresolved_spec", "unknown_tool", "invalid_arguments")
# Version 0.1.0 reports missing data only in these warnings. It is released, so their words cannot change.
_MISSING_DATA = re.compile(r"matches nothing here|has no hierarchy|is not recorded|table records no|among them part of")


def explained(problem: Problem, site: SiteDescription | None = None, study: Study | None = None) -> str:
    """A site's refusal, in the researcher's terms."""
    if problem.code not in _MISMATCHES:
        return shown(f"{problem.message} {problem.suggestion}")
    ours = version("fed")
    versions = f"It runs version {site.version}, and this is {ours}." if site else f"This is version {ours}."
    if site and _numbers(site.version) > _numbers(ours):
        return shown(f"It is newer, and did not accept the study: {problem.message} {versions} Upgrade fed.")
    absent = {one.kind for one in study.analyses} - set(site.features) if site and study else ()
    lacked = "; ".join(f"the analysis `{kind}`" for kind in sorted(absent))
    if site and study and PRESENT not in site.features and (study.as_of or any(map(enters_within, walk(study)))):
        lacked = lacked or "`data_end` and `within`, which a question about the present needs"
    said = re.sub(r" \(did you mean [^()]*\)", "", problem.message[:1000])  # it takes a new key for a misspelt old one
    quoted = "; ".join(line.rstrip(".") for line in said.splitlines())
    return shown(
        f"It lacks {lacked or f'a feature that is in use ({quoted})'}. {versions} "
        "Ask the site's staff to upgrade site-agent, or do without that feature."
    )


def without_marks(study: Study) -> Study:
    """The study for version 0.1.0, which takes every part as optional and follows no concept to another table.

    Its variables have no `name`.
    """

    def unmarked(node: Node) -> Node:
        if isinstance(node, ConceptItem):
            return node.replace(domain=None) if node.domain else node
        return node.replace(optional=False) if _is_optional(node) else node

    plain: Study = rewrite(study, unmarked)
    return plain.replace(variables={key: one.replace(name=None) for key, one in plain.variables.items()})


def reason_to_decline(study: Study, site: SiteDescription, warnings: list[str]) -> str | None:
    """Version 0.1.0 answers with a warning where a newer site declines, so the hub declines on its behalf."""
    if DECLINES in site.features:
        return None
    if any(map(_is_optional, walk(study))):
        return None  # its warnings do not say whether the missing part is the optional one
    dispensable = tuple(f"'{name}' matches" for one in study.analyses for name in one.dispensable)
    for warning in warnings:
        if _MISSING_DATA.search(warning) and not warning.startswith(dispensable):
            return f"{warning} Its number is left out. If the study can do without that part, give it `optional: true`."
    return None


def shortcomings(site: SiteDescription) -> list[str]:
    taken = "takes impossible dates, results such as >60 and retired concepts as they stand"
    return [] if DECLINES in site.features else [shown(f"It runs version {site.version}, which {taken}.")]


def _is_optional(node: Node) -> bool:
    return bool(vars(node).get("optional"))


def _numbers(release: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", release)[:3]]
