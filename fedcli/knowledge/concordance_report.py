"""A concordance as report sections, JSON and CSV."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from fedcli.documents.export import site_data
from fedcli.documents.report import Report
from fedcli.knowledge.concordance import TOO_FEW, Concordance, DiseasePair
from fedcli.knowledge.correlation import LEAST_PAIRS, PERMUTATIONS
from fedcli.knowledge.graph import OVERALL
from fedcli.report import numbers
from fedcli.report.blocks import Block, Dot, Glossary, HeatMap, Paragraph, Scatter, Section, TableBlock, TableLine
from fedcli.report.forest import absent_sites
from specs.language.readback.words import capital
from specs.support.listing import some
from specs.support.terminal import csv_text

FORMAT_VERSION = 1
_LEVEL = 0.05
_MOST_PAIRS, _MOST_NAMED = 8, 10
_TESTS = {
    "ρ": "Spearman's, of the pooled log odds ratios (common effect) with similarity: shared neighbours × N / (|A| × "
    "|B|). A pair needs an odds ratio, and neighbours of that kind for both diseases.",
    "p": f"One-sided, each from {PERMUTATIONS:,} permutations, and not corrected for trying several kinds.",
    "Size": "Each disease draws as many neighbours of each kind at random, from those of all these diseases.",
    "Degree": "As size, and each neighbour also keeps its number of these diseases.",
    "Label": "The diseases swap places in the graph, so its clusters stay whole (Mantel's test).",
}


def answer(found: Concordance) -> str:
    overall, answers = found.correlations[OVERALL], found.result.answers
    if not (answered := sum(one.status == "ok" for one in answers)):
        return "No site answered, so there is no result."
    pairs = f"{overall.pairs:,} of {len(found.pairs):,} pairs of {len(found.diseases.nodes)} diseases"
    pairs += f", at only {answered} of {len(answers)} sites" * (answered < len(answers))
    if overall.rho is None:
        why = f"it takes {LEAST_PAIRS}" if overall.pairs < LEAST_PAIRS else "one of the two is the same for all"
        return f"There is no ρ: an odds ratio and a similarity are known for {pairs}, and {why}."
    tests = overall.p_values
    passed = sum(p <= _LEVEL for p in tests)
    who = "Diseases that are closer in the graph"
    if not passed:
        who = "Overall, there is no clear evidence that diseases closer in the graph"
    elif passed < len(tests):
        who = "The tests disagree on whether diseases closer in the graph"
    ps = "p = {:.3f} size-preserving, {:.3f} degree-preserving, {:.3f} with labels permuted".format(*tests)
    return f"{who} are recorded together more often: ρ = {overall.rho:.2f} over {pairs} ({ps}).{_clear_kinds(found)}"


def _clear_kinds(found: Concordance) -> str:
    kinds = {kind: one for kind, one in found.correlations.items() if kind != OVERALL and one.rho is not None}
    clear = [f"{kind} (ρ = {one.rho:.2f})" for kind, one in kinds.items() if max(one.p_values) * len(kinds) <= _LEVEL]
    if not clear or len(kinds) < 2:
        return ""
    return f" Of {len(kinds)} kinds of neighbour, these pass all three tests (Bonferroni, 5%): {', '.join(clear)}."


def caveats(found: Concordance) -> list[str]:
    """The caveats of the concordance itself, without those of its run."""
    said = found.diseases.warnings
    if found.result.exit_code == 1:
        return said
    if hidden := sum(pair.left_out == TOO_FEW for pair in found.pairs):
        said.append(
            f"{hidden:,} of {len(found.pairs):,} pairs have no odds ratio because of {TOO_FEW}. They are left out, "
            "never taken as 0. That is a selection: rare diseases, and pairs that are seldom recorded together, drop "
            "out first, so ρ describes only the pairs that remain and may be too high or too low."
        )
    said.append(
        "Every pair weighs the same in ρ, however wide its interval. A disease whose concepts include another's has a "
        "high odds ratio with it by definition. The graph's links may themselves come from reports of co-occurrence."
    )
    return said


def terminal_sections(found: Concordance) -> list[Section]:
    result = found.result
    sections = [
        Section("", [Paragraph(answer(found), "answer")]),
        *(_findings(found, [], _MOST_NAMED) if result.exit_code != 1 else []),
        Section("Sites", absent_sites(result.answers)),
        Section("Caveats", [Paragraph(one, "bullet") for one in warnings(found)]),
    ]
    return [section for section in sections if section.blocks]


def page_sections(found: Concordance) -> list[Section]:
    """The sections that go before the run's own in the HTML page."""
    if found.result.exit_code == 1:
        return []
    return _findings(found, [*_scatter(found), _heat_map(found)], len(found.pairs))


def warnings(found: Concordance) -> list[str]:
    return list(dict.fromkeys([*caveats(found), *Report(found.result).warnings]))


def _findings(found: Concordance, figures: list[Block], most_named: int) -> list[Section]:
    lines = []
    for kind, one in found.correlations.items():
        tests = [numbers.NOTHING] * 4 if one.rho is None else [f"{one.rho:.2f}", *(f"{p:.3f}" for p in one.p_values)]
        cells = [f"{one.pairs:,}", *tests]
        lines.append(TableLine(capital(kind), cells, role="headline" if kind == OVERALL else "plain"))
    terms = _TESTS | {"Graph": f"{capital(found.graph)}; seed {found.seed}."}
    blocks: list[Block] = [
        TableBlock(["Neighbours", "Pairs", "ρ", "p size", "p degree", "p label"], lines),
        Glossary({term: [text] for term, text in terms.items()}),
        *figures,
    ]
    if used := sorted(_used(found), key=lambda pair: -(pair.score() or 0))[:_MOST_PAIRS]:
        closest = [TableLine(_name(p), [numbers.figure(p.score() or 0), numbers.with_interval(p.odds)]) for p in used]
        blocks.append(TableBlock(["Closest in the graph", "Similarity", "Odds ratio (95% CI)"], closest))
    left_out = list(_left_out(found, most_named))
    return [Section("Concordance with the graph", blocks), Section("Pairs left out", left_out)]


def _used(found: Concordance) -> list[DiseasePair]:
    return [pair for pair in found.pairs if not _why(pair)]


def _why(pair: DiseasePair) -> str | None:
    return pair.left_out or ("a disease has no neighbours" if pair.score() is None else None)


def _name(pair: DiseasePair) -> str:
    return f"{pair.first.name} + {pair.second.name}"


def _left_out(found: Concordance, most: int) -> Iterator[Block]:
    """Each pair is named once, under the disease that has lost more of them."""
    for why in dict.fromkeys(filter(None, map(_why, found.pairs))):
        pairs = [(pair.first.name, pair.second.name) for pair in found.pairs if _why(pair) == why]
        losses, others = Counter(name for pair in pairs for name in pair), len(found.diseases.nodes) - 1
        partners = defaultdict(list)
        for pair in pairs:
            worse, better = sorted(pair, key=lambda name: -losses[name])
            partners[worse].append(better)
        yield Paragraph(f"{capital(why)}: {len(pairs):,} of {len(found.pairs):,}", "heading")
        ranked = sorted(partners, key=lambda name: -losses[name])
        for name in ranked[:most]:
            which = "every other" if losses[name] == others else some(partners[name], most)
            yield Paragraph(f"{name}, with {which}", "bullet")
        if len(ranked) > most or any(len(partners[name]) > most and losses[name] < others for name in ranked):
            yield Paragraph("The list is cut short. The report, JSON and CSV name every pair.", "aside")


def _scatter(found: Concordance) -> Iterator[Scatter]:
    if dots := [Dot(_name(pair), pair.score() or 0, pair.odds_ratio or 1) for pair in _used(found)]:
        rho = found.correlations[OVERALL].rho
        caption = f"Odds ratio against similarity, for {len(dots):,} pairs" + (f": ρ = {rho:.2f}" if rho else "")
        yield Scatter(dots, caption, "Similarity in the graph, overall", "Pooled odds ratio")


def _heat_map(found: Concordance) -> HeatMap:
    place = {node: n for n, node in enumerate(found.diseases.nodes.values())}
    ratios = {(place[pair.first], place[pair.second]): pair.odds_ratio for pair in found.pairs}
    scores = {(place[pair.first], place[pair.second]): pair.score() for pair in found.pairs}
    caption = "Odds ratios below the diagonal, and similarity above it"
    names = [node.name for node in place]
    return HeatMap(names, ratios, scores, caption, "Pooled odds ratio", "Similarity in the graph")


def _pair_data(found: Concordance, pair: DiseasePair) -> dict[str, Any]:
    odds = pair.odds
    return {
        "first": pair.first.name,
        "second": pair.second.name,
        "odds_ratio": odds and odds.estimate,
        "ci_low": odds and odds.ci_low,
        "ci_high": odds and odds.ci_high,
        "both_low": odds and odds.count_low,
        "both_high": odds and odds.count_high,
        "left_out": _why(pair),
        "similarity": {kind: pair.score(kind) for kind in found.correlations},
    }


def as_data(found: Concordance) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "run_id": found.result.run_id,
        "answer": [answer(found)],
        "graph": found.graph,
        "seed": found.seed,
        "permutations": PERMUTATIONS,
        "correlations": [{"kind": kind} | asdict(one) for kind, one in found.correlations.items()],
        "diseases": [{"name": one.name, "id": one.id, "condition": key} for key, one in found.diseases.nodes.items()],
        "unmapped": [{"name": name, "reason": why} for name, why in found.diseases.unmapped.items()],
        "warnings": warnings(found),
        "sites": [site_data(one) for one in found.result.answers],
        "pairs": [_pair_data(found, pair) for pair in found.pairs],
    }


def to_csv(found: Concordance) -> str:
    """A line for each pair."""
    rows = [_pair_data(found, pair) for pair in found.pairs]
    for row in rows:
        row.update({f"similarity_{kind}": score for kind, score in row.pop("similarity").items()})
    return csv_text(rows[0], (row.values() for row in rows))
