"""What tells whether a comparison can be believed. It is shown before the estimate."""

from collections.abc import Iterator
from itertools import chain

from fedcli.analyses.base import PooledAnalysis
from fedcli.analyses.common.averages import mean_label
from fedcli.analyses.compare.answer import ratio_heading
from fedcli.analyses.compare.diagnostics import Diagnostic, control_ratios
from fedcli.report import blocks, numbers
from fedcli.report.findings import Findings
from fedcli.report.forest import mark
from fedcli.rows import Row
from fedcli.stats.balance import MOST_SMD
from specs.analyses.common.characteristics import Characteristic
from specs.analyses.compare import Compare
from specs.analyses.compare.cells import ONLY_A_LIMIT, PREFERENCE_CUTS
from specs.language.labels import bin_labels
from specs.language.readback.words import capital

_LONGEST_HEADING = 22  # characters
_VERDICTS = {"failed": "Failed", "unknown": "Unknown", "passed": "Passed"}


def diagnostic_blocks(kind: PooledAnalysis[Compare], judged: list[Diagnostic]) -> Iterator[blocks.Block]:
    found, analysis = kind.found, kind.analysis
    arms = analysis.arm_names(found.names)
    if max(map(len, arms.values())) > _LONGEST_HEADING:
        yield blocks.Paragraph(f"The target is {arms['target']}, and the comparator is {arms['comparator']}.")
        arms = {arm: arm for arm in arms}
    yield blocks.Paragraph("Diagnostics", "heading")
    for outcome in analysis.outcome:
        yield _attrition(found, analysis, arms, outcome)
    for stage in ("before", "after") if analysis.adjustment else ("before",):
        yield _table_one(kind, arms, stage)
    yield from _balance(kind)
    yield from _overlap(found, arms, analysis.adjusting)
    for outcome in analysis.outcome:
        yield from _events(found.within(outcome=outcome), arms, outcome)
    yield from _controls(found, analysis)
    verdicts = {
        word: [f"{capital(check.name)}: {check.text}" for check in judged if check.verdict == verdict]
        for verdict, word in _VERDICTS.items()
    }
    yield blocks.Glossary({word: lines for word, lines in verdicts.items() if lines})


def _attrition(found: Findings, analysis: Compare, arms: dict[str, str], outcome: str) -> blocks.Flow:
    views = [found.within(outcome=outcome, arm=arm) for arm in arms]
    stages = [
        blocks.TableLine(f"{n}. {label}", [numbers.count(view.row("remaining", item=str(n))) for view in views])
        for n, label in enumerate(analysis.arm_steps(found.names, outcome), 1)
    ]
    which = f", for {found.names.subject(outcome)}" * (len(analysis.outcome) > 1)
    return blocks.Flow(list(arms.values()), stages, f"Persons left in each arm{which}")


def _table_one(kind: PooledAnalysis[Compare], arms: dict[str, str], stage: str) -> blocks.TableBlock:
    found, analysis = kind.found.within(stage=stage), kind.analysis
    views = [found.within(arm=arm) for arm in arms]

    def shares(name: str) -> blocks.TableLine:
        cells = [numbers.point(view.row("share", item=name)) for view in views]
        return blocks.TableLine(_spoken(name), [*cells, _smd(found.row("smd", item=name))])

    def lines(one: Characteristic) -> Iterator[blocks.TableLine]:
        if one.where:
            yield shares(one.name)
            return
        cells = [numbers.mean_and_sd(view.row("mean", item=one.name), view.row("sd", item=one.name)) for view in views]
        mean = views[0].row("mean", item=one.name)
        label = mean_label(_spoken(one.name), kind.unit(mean) if mean else None)
        yield blocks.TableLine(label, [*cells, _smd(found.row("smd", item=one.name))])
        if found.row("smd", item=one.name + ONLY_A_LIMIT):
            yield shares(one.name + ONLY_A_LIMIT)

    persons = [blocks.TableLine("Persons", [*(numbers.count(view.row("persons")) for view in views), ""])]
    if analysis.weight and stage == "after":
        sizes = (view.within(outcome=analysis.outcome[0]).row("effective_persons") for view in views)
        persons.append(blocks.TableLine("Effective sample size", [*map(numbers.point, sizes), ""]))
    caption = f"Table 1, {stage} {analysis.adjusting}" if analysis.adjustment else "Table 1"
    if len(analysis.outcome) > 1:
        caption += f", for {found.names.subject(analysis.outcome[0])}"
    return blocks.TableBlock(["", *arms.values(), "SMD"], [*persons, *chain(*map(lines, analysis.covariates))], caption)


def _spoken(name: str) -> str:
    return name.replace("_", " ")


def _smd(row: Row | None) -> str:
    return numbers.NOTHING if row is None or row.estimate is None else f"{row.estimate:z.2f}"


def _balance(kind: PooledAnalysis[Compare]) -> Iterator[blocks.Block]:
    stages = [kind.found.within(stage=stage).items("smd") for stage in ("before", "after")]
    differences = []
    for item, row in (stages[1] | stages[0]).items():
        before, after = (stage[item].estimate if item in stage else None for stage in stages)
        if (before, after) != (None, None):
            differences.append(blocks.Difference(kind.item_label(item, row), before, after))
    if differences and kind.analysis.adjustment:
        caption = f"Standardised mean differences (SMD); up to {MOST_SMD} is balanced"
        yield blocks.Balance(differences, caption, MOST_SMD)
        if any(None in (one.before, one.after) for one in differences) or len(differences) < len(stages[0] | stages[1]):
            yield blocks.aside("A difference that hidden, rounded or censored values leave in doubt is not drawn.")


def _overlap(found: Findings, arms: dict[str, str], adjusting: str) -> Iterator[blocks.Block]:
    edges, labels = (0, *PREFERENCE_CUTS, 1), bin_labels(PREFERENCE_CUTS)
    middles = {label: (edges[n] + edges[n + 1]) / 2 for n, label in enumerate(labels)}
    series, hidden = [], False
    for arm, name in arms.items():
        shares = found.within(arm=arm).items("share")
        rows = {x: shares[label] for label, x in middles.items() if label in shares}
        hidden |= any(map(numbers.is_hidden, rows.values()))
        ends = {x: both for x, row in rows.items() if not numbers.is_hidden(row) and (both := numbers.allowed(row))}
        points = [blocks.Point(x, f"{x:.2f}", sum(both) / 2, *both) for x, both in ends.items()]
        series.append(blocks.Series(points, name))
    if all(one.points for one in series):
        caption = f"Overlap before {adjusting}: each arm's share in each tenth of the preference score"
        yield blocks.CurvePlot(series, caption, "share", joined=True, band="bounds")
        if any(point.low != point.high for one in series for point in one.points):
            gaps = " A tenth without a point is hidden at every site, which is not 0." * hidden
            yield blocks.aside(f"A point is the middle of what hidden and rounded counts allow.{gaps}")


def _events(found: Findings, arms: dict[str, str], outcome: str) -> Iterator[blocks.Block]:
    lines = []
    for arm, name in arms.items():
        own = found.within(arm=arm)
        if rate := own.common("rate"):
            cells = [numbers.count(own.row("at_risk")), numbers.count(rate), numbers.denominator(rate)]
            lines.append(blocks.TableLine(name, [*cells, numbers.point(rate)]))
    if lines:
        before = ", before weighting" * bool(found.within(arm="target").row("effective_persons"))
        caption = f"Cases of {found.names.subject(outcome)}{before}. Rates are {numbers.RATE_UNIT}"
        yield blocks.TableBlock(["Arm", "Persons", "Cases", "Person-years", "Rate"], lines, caption)
    if (least := found.row("mdrr")) and least.estimate is not None:
        up, down = (numbers.amount(ratio, "ratio") for ratio in (least.estimate, 1 / least.estimate))
        yield blocks.aside(f"Minimum detectable ratio: {up}, or {down} for a fall.")


def _controls(found: Findings, analysis: Compare) -> Iterator[blocks.Block]:
    rows, lines = {row.stratum["outcome"]: row for row in control_ratios(found.rows)}, []
    measure = next((row.measure.removeprefix("control_") for row in rows.values()), "rate_ratio")
    for outcome in analysis.negative_controls:
        row, label = rows.get(outcome), found.names.subject(outcome)
        absent = blocks.TableLine(label, note="no site has data for this", role="no_data")
        lines.append(blocks.TableLine(label, [numbers.with_interval(row)], mark(row)) if row else absent)
    if lines:
        columns = ["Outcome", ratio_heading(measure)]
        common = " (common effects)" * (len(found.answered) > 1)
        yield blocks.TableBlock(columns, lines, f"Negative controls, whose ratios should lie near 1{common}", "ratio")
