"""The unstated rules that matter for one study."""

from collections.abc import Iterator

from specs.language.ends import keeps_own_end, reads_anchor_end, reads_own_end
from specs.language.model import CALENDAR, EVERYONE, AgeBands, Analysis, EventSet, Node, OnDate, Range, Study
from specs.language.model.criteria import AgeRange, Arithmetic, Compared, Facts, InUnit, Nearby, Own, Sequence, Summary
from specs.language.structure import anchor_fields, cohort_analysis, has_deaths, in_use, match_fields

RECORD_ENDS = "A record without an end date lasts one day, and a drug record lasts its days' supply."


def conventions(study: Study) -> list[str]:
    rules = [rule for node in in_use(study) for rule in _of_node(node)]
    if study.as_of:
        rules.append(f"Data that run past {study.as_of} count as ending on that day.")
    rules += [*_of_ends(study), *_of_deaths(study), *_of_cohort(study)]
    rules += [rule for analysis in study.analyses for rule in analysis.rules(study)]
    return list(dict.fromkeys(rules))


def _of_node(node: Node) -> Iterator[str]:
    if (isinstance(node, Analysis) and node.has_window) or (isinstance(node, Nearby) and not node.anywhere):
        yield "Windows include both ends, and see only records in the same observation period."
    if (
        isinstance(node, AgeBands)
        or (isinstance(node, AgeRange) and not node.by_year)
        or (isinstance(node, Own) and node.field == "age")
    ):
        yield "Age is in completed years; a missing birth month or day counts as 1."
    if getattr(node, "optional", False):
        yield "A site that lacks what an optional part needs answers without it, and says so."
    if isinstance(node, InUnit) and node.unit:
        yield "Values are converted to the stated unit; implausible ones and those in unknown units count as missing."
    if "value" in anchor_fields(node) | match_fields(node):
        yield 'A result such as ">60" counts only where it settles the question, and a placeholder value is missing.'
    facts = node.given() if isinstance(node, Facts) else []
    if isinstance(node, Compared) or any(isinstance(wanted, Range) and key != "age" for key, wanted in facts):
        yield "A comparison with a missing value is false, so its opposite, written with “not”, is true."
    match node:
        case EventSet() if node.episodes or node.intersect or node.subtract or (node.exit and node.exit.end_of):
            yield RECORD_ENDS
        case OnDate() if node.within > 1:
            yield "Those who were observed in the days up to a date enter on their last observed day among them."
        case Facts():
            if node.length:
                yield RECORD_ENDS
            if node.gap or node.change:
                yield "“The previous one” is the event before it in its source, even one that the criteria drop."
        case Summary(take="days_covered"):
            yield RECORD_ENDS
            yield "Days covered include cover from events that began before the window."
        case Summary() if node.reads_field:
            averaged = node.take in ("first", "last") or (node.field == "value" and node.take != "sum")
            yield "Missing values are skipped" + (", and the values of one day are averaged." if averaged else ".")
        case Arithmetic():
            yield "Arithmetic on a missing value, or a division by 0, gives a missing value."
        case Sequence():
            yield "In a pathway, sets that start on the same day make one step, written a + b."


def _of_ends(study: Study) -> Iterator[str]:
    if reads_anchor_end(study, study.by, study.analyses):
        yield (
            "An entry's length and end are those of the entry event itself; the time to exit is `days_in_cohort`."
            if keeps_own_end(study, study.cohort)
            else "In strata and analyses, an entry's length and end run to cohort exit."
        )
    if reads_own_end(study) and any(one.entry and keeps_own_end(study, one) for one in study.events.values()):
        yield "A named cohort without an exit has its entry event's length and end, but covers all days followed."


def _of_deaths(study: Study) -> Iterator[str]:
    sets = [one for one in in_use(study) if isinstance(one, EventSet) and (one.entry or one.where)]
    if any(has_deaths(study, one) for one in sets):
        yield (
            "A death after observation ends counts. Its windows see the records since the last observation period "
            "began, but it fails a step that asks for days observed."
        )


def _of_cohort(study: Study) -> Iterator[str]:
    cohort = study.cohort
    if cohort.optional:
        yield "The cohort's criteria, its strata and the ways in which follow-up ends are all optional."
    if cohort_analysis(study):
        return
    if cohort.entry == EVERYONE and any(isinstance(f, Facts) and (f.age or f.observed) for f in cohort.where):
        yield "A person enters as soon as the age and prior observation steps hold, and leaves on outgrowing the age."
    splits = any(analysis.splits_time for analysis in study.analyses)
    if splits and any(isinstance(stratum, AgeBands) or stratum in CALENDAR for stratum in study.by):
        yield "Prevalence and incidence split time at calendar and age-band boundaries, so a person can be in several."
    elif study.by:
        yield "Strata are taken at index."
    if any(stratum in CALENDAR for stratum in study.by):
        yield "Calendar periods that a site's data do not cover are left out, never shown as 0."
