"""The unstated rules that matter for one study."""

from collections.abc import Iterator

from specs.language.ends import ends_at_discharge, keeps_own_end, reads_anchor_end, reads_own_end
from specs.language.labels import CONFOUNDER_CUTS
from specs.language.model import (
    CALENDAR,
    EVERYONE,
    AgeBands,
    AgeRange,
    Analysis,
    Arithmetic,
    Characteristic,
    Compare,
    Compared,
    ConceptSet,
    Cooccurrence,
    Count,
    Distribution,
    EventSet,
    Facts,
    Feasibility,
    Incidence,
    InUnit,
    Nearby,
    Node,
    Own,
    Prevalence,
    Range,
    Risk,
    Sequence,
    Study,
    Summary,
    Survival,
    walk,
)
from specs.language.readback.analyses import CONFOUNDERS
from specs.language.readback.comparison import comparison_rules
from specs.language.readback.names import Names
from specs.language.readback.words import listed, number
from specs.language.structure import anchor_fields, has_deaths, in_use, is_death, match_fields, screening

_ENDS = "A record without an end date lasts one day, and a drug record lasts its days' supply."
_MISSING = "A comparison with a missing value is false, so its opposite, written with “not”, is true."


def conventions(names: Names) -> list[str]:
    study = names.study
    rules = [rule for node in in_use(study) for rule in _of_node(node)]
    rules += [*_of_ends(study), *_of_deaths(study), *_of_cohort(study)]
    rules += [rule for analysis in study.analyses for rule in (*_of_analysis(study, analysis), *_caps(names, analysis))]
    return list(dict.fromkeys(rules))


def _of_node(node: Node) -> Iterator[str]:
    if isinstance(node, Risk | Survival | Compare | Cooccurrence) or (isinstance(node, Nearby) and not node.anywhere):
        yield "Windows include both ends, and see only records in the same observation period."
    if isinstance(node, AgeBands) or (isinstance(node, AgeRange) and not node.by_year) or node == Own(field="age"):
        yield "Age is in completed years; a missing birth month or day counts as 1."
    if getattr(node, "optional", False):
        yield "A site that lacks what an optional part needs answers without it, and says so."
    if isinstance(node, InUnit) and node.unit:
        yield "Values are converted to the stated unit; implausible ones and those in unknown units count as missing."
    if "value" in anchor_fields(node) | match_fields(node):
        yield 'A result such as ">60" counts only where it settles the question, and a placeholder value is missing.'
    if isinstance(node, Compared) or (
        isinstance(node, Facts) and any(isinstance(v, Range) and key != "age" for key, v in node.given())
    ):
        yield _MISSING
    match node:
        case ConceptSet() if node.codes:
            yield "Source codes ignore case and dots; at a site without them, concepts of the same meaning stand in."
        case EventSet() if node.episodes or node.intersect or node.subtract or (node.exit and node.exit.end_of):
            yield _ENDS
        case Facts():
            if node.length:
                yield _ENDS
            if node.gap or node.change:
                yield "“The previous one” is the event before it in its source, even one that the criteria drop."
        case Summary(take="days_covered"):
            yield _ENDS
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
    if screening(study):
        return
    if cohort.entry == EVERYONE and any(isinstance(f, Facts) and (f.age or f.observed) for f in cohort.where):
        yield "A person enters as soon as the age and prior observation steps hold, and leaves on outgrowing the age."
    splits = any(isinstance(analysis, Prevalence | Incidence) for analysis in study.analyses)
    if splits and any(isinstance(stratum, AgeBands) or stratum in CALENDAR for stratum in study.by):
        yield "Prevalence and incidence split time at calendar and age-band boundaries, so a person can be in several."
    elif study.by:
        yield "Strata are taken at index."
    if any(stratum in CALENDAR for stratum in study.by):
        yield "Calendar periods that a site's data do not cover are left out, never shown as 0."


def _of_analysis(study: Study, analysis: Analysis) -> Iterator[str]:
    if isinstance(analysis, Feasibility):
        yield "Newly eligible means eligible for the first time in the site's data, on any day of that month."
        yield "No criterion's window reaches past the screening date."
        return
    if study.cohort.picked == "all" and getattr(analysis, "per", "persons") == "persons":
        if analysis.kind == "count":
            yield "A person with several entries counts once in each stratum in which they enter."
        elif isinstance(analysis, Prevalence | Incidence):
            yield "Prevalence and incidence use the time of all of a person's entries, each day once."
        else:
            yield "Of a person's several entries, an analysis of persons at index uses the first."
    outcomes = analysis.outcome if isinstance(analysis, Compare) else ()
    if isinstance(analysis, Risk | Survival | Incidence):
        outcomes = (analysis.outcome,)
    if any(is_death(study, outcome) for outcome in outcomes):
        yield (
            "Death counts only during follow-up, since the cohort has an exit."
            if study.cohort.exit
            else "Death is also sought after observation ends; survivors are followed as long as deaths are traced."
        )
    if any(has_deaths(study, study.events[name]) and not is_death(study, name) for name in outcomes):
        yield "In an outcome that has other records too, death counts only during observation, as they do."
    if isinstance(analysis, Risk | Survival | Compare) and ends_at_discharge(study):
        yield "The end of the visit competes with the outcome, as death does: those who are discharged are not lost."
    match analysis:
        case Risk() if ends_at_discharge(study):
            pass
        case Risk(days=(_, None)):
            yield "The window has no last day, so the risk is a plain share, however long each is followed."
        case Risk():
            yield "If over 5% are lost before the window closes, the risk allows for them, with death competing."
        case Survival():
            yield "Cumulative incidence is Aalen and Johansen's at each site, with death competing."
        case Compare():
            yield from comparison_rules(analysis)
        case Cooccurrence() if banded := [name for name in analysis.adjust if name in CONFOUNDER_CUTS]:
            units = {"age": " years at index", "follow_up": " days"}
            bands = (
                f"{CONFOUNDERS[name]} at {listed(map(number, CONFOUNDER_CUTS[name]))}{units.get(name, '')}"
                for name in banded
            )
            yield f"Odds ratios are Mantel–Haenszel's, within each site and within bands cut for {'; '.join(bands)}."
        case Incidence():
            yield "Person-time counts the first and last day and stops at the outcome; a year is 365.25 days."
            if analysis.washout is not None:
                yield (
                    "Nobody is at risk while a record of the outcome lasts, and its washout counts from its end. "
                    "A record that starts in that time is no new case, and has a washout of its own."
                )
                yield _ENDS
    if isinstance(analysis, Risk | Survival):
        yield "Persons who had the outcome earlier stay in, unless a step excludes them."
    if isinstance(analysis, Prevalence | Incidence):
        yield "A person's history is every record in any of their observation periods."


def _caps(names: Names, analysis: Analysis) -> Iterator[str]:
    if isinstance(analysis, Count | Risk | Distribution) and analysis.per == "events":
        yield f"At a site that rounds, one person adds at most {analysis.cap:,} entries to '{analysis.name}'."
    if isinstance(analysis, Incidence) and analysis.washout is not None:
        yield f"At a site that rounds, one person adds at most {analysis.cap:,} cases to '{analysis.name}'."
    for node in walk(analysis):
        if isinstance(node, Distribution | Characteristic) and node.variable and node.limits:
            yield (
                f"At a site that rounds, the mean of {names.variable(node.variable)} takes a value outside "
                f"{number(node.limits[0])} to {number(node.limits[1])} as the nearer limit."
            )
