"""The answer to each analysis, in one sentence."""

from fedcli.report import numbers
from fedcli.report.cooccurrence import cooccurrence_answer
from fedcli.report.covered import covered
from fedcli.report.curves import risk_answer, survival_answer
from fedcli.report.effect import effect
from fedcli.report.feasibility import feasibility_answer, is_ruled_out
from fedcli.report.findings import Findings, ranked
from fedcli.report.sentences import estimate_in_words
from fedcli.result import Result
from fedcli.rows import Row
from specs.analyses.baseline import Baseline
from specs.analyses.compare import Compare
from specs.analyses.cooccurrence import Cooccurrence
from specs.analyses.count import Count
from specs.analyses.distribution import Distribution
from specs.analyses.feasibility import Feasibility, screening
from specs.analyses.incidence import Incidence
from specs.analyses.prevalence import Prevalence
from specs.analyses.risk import Risk
from specs.analyses.survival import Survival
from specs.analyses.top import Top
from specs.language.model import CALENDAR, Analysis, Period
from specs.language.readback.words import capital
from specs.language.structure import interval


def headlines(result: Result) -> list[str]:
    answered = [answer.name for answer in result.answers if answer.status == "ok"]
    if is_ruled_out(result):
        return ["Not feasible: no site has the data that the criteria need."]
    if not answered:
        return ["No site answered, so there is no result."]
    where = f"at {answered[0]}" if len(answered) == 1 else f"across {len(answered)} sites"
    if 1 < len(answered) < len(result.answers):
        where = f"across only {len(answered)} of {len(result.answers)} sites"
    elif len(answered) < len(result.answers):
        where += f" alone (1 of {len(result.answers)} sites)"
    sentences = []
    for analysis in result.study.analyses:
        name = analysis.label
        sentence = capital(f"{where}, {_dated_answer(Findings(result, name), analysis)}.")
        sentences.append(f"[{name}] {sentence}" if len(result.study.analyses) > 1 else sentence)
    return sentences


def _dated_answer(found: Findings, analysis: Analysis) -> str:
    """It claims no more of the period than the data cover."""
    study = found.names.study
    period = interval(study, analysis) if isinstance(analysis, Prevalence | Incidence) else study.period
    if not period or screening(study):
        return _answer(found, analysis, "")
    if isinstance(analysis, Prevalence) and analysis.point and not any(one in CALENDAR for one in study.by):
        period = Period.model_construct(from_=period.from_, to=period.from_)
    span = covered(period, found.answers)
    lead = "" if span.is_whole or isinstance(analysis, Prevalence | Incidence) else f"with data {span.words}, "
    return lead + _answer(found, analysis, f" {span.words}") + span.sites


def _answer(found: Findings, analysis: Analysis, when: str) -> str:
    match analysis:
        case Count():
            if (row := found.row(analysis.per)) and _is_capped(found, analysis, "members"):
                cut = f"sites count no more than {analysis.cap:,} of one person, and a higher `cap` counts the rest"
                return f"at least {row.count_low:,} entries meet the definition: {cut}"
            return _size(row, "entries" if analysis.per == "events" else "persons")
        case Risk():
            return risk_answer(found, analysis)
        case Prevalence() | Incidence():
            subject = f"the {analysis.kind} of {found.names.subject(analysis.outcome)}"
            row = found.row("rate" if isinstance(analysis, Incidence) else "prevalence")
            if row and row.estimate is None and _is_capped(found, analysis, "cases"):
                return f"{subject}{when} cannot be estimated, because some persons have more cases than the `cap`"
            text = estimate_in_words(subject + when, row)
            return text + _standardised(found, row) if analysis.standardise and row else text
        case Survival():
            return survival_answer(found, analysis)
        case Distribution():
            return _distribution(found, analysis)
        case Compare():
            return effect(found, analysis)
        case Top() | Baseline(top=int()):
            return _top(found)
        case Cooccurrence():
            return cooccurrence_answer(found, analysis)
        case Feasibility():
            return feasibility_answer(found, analysis)
        case Baseline():
            return _size(found.row("persons"), "persons") + _typical(found)
    raise TypeError(analysis.kind)


def _is_capped(found: Findings, analysis: Analysis, quantity: str) -> bool:
    """Whether a site surely left some persons' events out of a sum."""
    cells = (cell for answer in found.answers for cell in answer.cells if cell.analysis == analysis.label)
    return any(cell.quantity == "capped" and cell.stratum == {"of": quantity} and cell.persons.low for cell in cells)


def _size(row: Row | None, noun: str) -> str:
    if row is None:
        return "there is no count"
    if row.count_low == row.count_high == 1:
        return f"1 {'entry' if noun == 'entries' else 'person'} meets the definition"
    text = f"{numbers.bounds_in_words(row.count_low, row.count_high)} {noun} meet the definition"
    return text + (": every site's count is too small to be shown" if numbers.is_hidden(row) else "")


def _standardised(found: Findings, crude: Row) -> str:
    row = found.row(f"standardised_{crude.measure}")
    if row is None or row.estimate is None:
        return "; that is crude, and there is no standardised figure"
    figure = numbers.amount(row.estimate, numbers.scale_of(row.measure))
    return f"; standardised by age and sex it is {figure}{numbers.interval_in_words(row)}"


def _distribution(found: Findings, analysis: Distribution) -> str:
    variable, parts = found.names.variable(analysis.variable), []
    for measure, words in {"median": "a median of about", "mean": "a mean of"}.items():
        if (row := found.row(measure)) and row.estimate is not None:
            value = f"{numbers.figure(row.estimate)} {found.labels.unit(row) or ''}".replace(" %", "%").strip()
            parts.append(f"{words} {value}" + (numbers.interval_in_words(row) if measure == "mean" else ""))
    if not parts:
        return f"too few have an exact value of {variable} for it to be summarised"
    return f"{variable} has {' and '.join(parts)}"


def _top(found: Findings) -> str:
    if not (rows := ranked(found.items("share"))):
        return "nothing is common enough to be listed"
    item, row = next(iter(rows.items()))
    if not row.count_low:
        return "nothing is common enough to be ranked" if row.count_high else "nobody has any of those listed"
    persons = numbers.bounds_in_words(row.count_low, row.count_high)
    share = f" ({numbers.point(row)})" if row.estimate is not None else ""
    return f"the list is led by {found.labels.of_item(item, row)}, with {persons} persons{share}"


def _typical(found: Findings) -> str:
    age = found.row("mean", item="age")
    return f", with a mean age of {numbers.figure(age.estimate)}" if age and age.estimate is not None else ""
