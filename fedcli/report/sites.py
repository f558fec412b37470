"""Which sites are up, and what data they hold."""

from collections.abc import Sequence

from fedcli.answers import SiteAnswer, described
from fedcli.report import allowance, numbers
from fedcli.report.blocks import Glossary, Paragraph, Section, TableBlock, TableLine
from fedcli.report.forest import absent
from specs.protocol.messages import NOISE, SiteDescription

_PROSPECTS = {
    "ok": "Would answer.",
    "held": "Would answer once its steward approves.",
    "cannot_answer": "Would decline.",
    "refused": "Would refuse.",
    "unreachable": "Could not be asked.",
    "failed": "Could not tell.",
}


def sites_sections(answers: Sequence[SiteAnswer]) -> list[Section]:
    up = described(answers)
    lines = [TableLine(one.name, _cells(up[one.name])) if one.name in up else absent(one) for one in answers]
    sections = [
        Section("", [Paragraph(f"Sites that are up: {len(up)} of {len(answers)}.", "answer")]),
        Section("", [TableBlock(["Site", "Persons", "Years", "Release", "Counts", "Allowance"], lines)]),
    ]
    if up:
        sections.append(Section("Their data", [Glossary({name: _holdings(site) for name, site in up.items()})]))
    return sections


def prospects_section(answers: Sequence[SiteAnswer]) -> Section:
    """What each site would do with a study that it has only checked."""
    return Section("At the sites", [Glossary({one.name: prospect(one) for one in answers})])


def prospect(answer: SiteAnswer) -> list[str]:
    cost = answer.cost
    verdict = [_PROSPECTS[answer.status], answer.message, allowance.quote(cost, answer.standing) if cost else None]
    return [" ".join(filter(None, verdict)), *(cost.sparse if cost else ()), *answer.warnings]


def _cells(site: SiteDescription) -> list[str]:
    years = "–".join(map(str, site.years)) if site.years else numbers.NOTHING
    noisy = NOISE in site.features and not (site.standing and site.standing.trusted)
    counts = "exact" if site.disclosure.exact else "noisy" if noisy else "rounded"
    return [numbers.bounds(*site.persons), years, site.release, counts, allowance.standing_cell(site.standing)]


def _holdings(site: SiteDescription) -> list[str]:
    versions = {"CDM": site.cdm_version, "vocabulary": site.vocabulary_version, "agent": site.version}
    lines = [
        f"Tables: {', '.join(site.tables) or 'none with rows'}",
        f"Versions: {'; '.join(f'{part} {version}' for part, version in versions.items() if version)}",
    ]
    if not site.disclosure.exact:
        lines.append(f"Without noise, counts under {site.disclosure.min_cell} are hidden.")
    if site.standing and site.standing.suspended:
        lines.append("A study of yours stopped, so it gives you no noisy answers until its steward has looked.")
    if site.disclosure.synthetic:
        lines.append("Its patients are synthetic, and its steward approves at once.")
    if not site.has_hierarchy:
        lines.append("No concept hierarchy, so it declines studies that want descendants.")
    if "measurement" in site.tables and not site.has_units:
        lines.append("Its measurements have no units.")
    return lines
