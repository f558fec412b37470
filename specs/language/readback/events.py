"""Event sets, the cohort and its attrition steps in words."""

from collections.abc import Iterator

from specs.language.model import EVERYONE, All, Criterion, Episodes, EventSet, Exit, OnDate, Step
from specs.language.model.base import DATA_END, origin_of
from specs.language.readback.criteria import criterion_text
from specs.language.readback.names import Names
from specs.language.readback.words import (
    ENTRY,
    EVENT,
    OPTIONAL,
    Anchor,
    capital,
    date_text,
    day,
    days,
    during,
    listed,
    on,
    ordinal,
)
from specs.language.structure import are_deaths, attrition_steps, cohort_analysis, has_deaths, is_population


def set_text(names: Names, events: EventSet) -> str:
    source = _source(names, events)
    if events.entry and not is_population(events):
        source += " during or after observation" if are_deaths(names.study, events) else " during observation"
        source += " or at death" * _is_mixed(names, events)
    if events.where:
        source += " where: " + _all_of(names, events.where)
    steps = [source]
    if events.picked != "all":
        steps.append(f"keep each person's {ordinal(events.picked)}")
    if events.entry:
        steps.append(f"follow until {_exit(names, events.exit, EVENT)}")
    return "; then ".join([*steps, *_reshaping(names, events)]) + OPTIONAL * events.optional


def _all_of(names: Names, lines: tuple[Criterion, ...]) -> str:
    return criterion_text(names, lines[0] if len(lines) == 1 else All(all=lines), EVENT)


def _source(names: Names, events: EventSet) -> str:
    if isinstance(events.entry, OnDate):
        return _alive(events.entry)
    if events.entry == EVERYONE:
        return "everyone under observation"
    if events.sources:
        return f"each {names.events(events.sources, 'or')}"
    atlas = " (without an end date it ends as in ATLAS: after its supply, or the next day)"
    return f"each {names.records(events)}{atlas if events.atlas_ends else ''}"


def _alive(entry: OnDate) -> str:
    if entry.within == 1:
        return f"everyone alive and observed {on(entry.date)}"
    recently = f"its last {days(entry.within)}" if entry.date == DATA_END else f"the {days(entry.within)} up to then"
    return f"persons alive {on(entry.date)}, and observed in {recently}"


def _exit(names: Names, leave: Exit | None, anchor: Anchor, *also: str) -> str:
    ends = ["the end of observation", *also]
    if leave and leave.day is not None:
        ends.append(day(leave.day, anchor))
    if leave and leave.end_of:
        ends.append(f"the end of the {names.event(leave.end_of)} that spans {anchor.start}")
    if leave and leave.censor:
        ends += [f"the next {names.event(name)} on or after {anchor.start}" for name in leave.censor]
    return f"{listed(ends, 'or')}, whichever is first" if len(ends) > 1 else ends[0]


def _reshaping(names: Names, events: EventSet) -> Iterator[str]:
    if events.shift:
        old = EVENT._replace(start="its start", end="its end")
        start, end = (
            day(one, old) if isinstance(one, int | str) and not origin_of(one) else date_text(one)
            for _, one in events.shift
        )
        yield f"let each be the one day of {start}" if start == end else f"let each run from {start} to {end}"
    if events.episodes:
        yield _episodes(events.episodes)
    if events.intersect:
        yield f"keep only the days covered by {names.events(events.intersect, 'and by')}"
    if events.subtract:
        yield f"remove the days covered by {names.events(events.subtract, 'or by')}"


def _episodes(episodes: Episodes) -> str:
    joined = {-1: "that overlap", 0: "that overlap or touch"}.get(episodes.gap)
    text = f"join those {joined or f'with a gap of at most {days(episodes.gap)}'} into episodes"
    if episodes.stockpile:
        text += ", an early refill starting when the last supply runs out"
    return text + (", also across unobserved time" if episodes.anywhere else ", within observed time")


def cohort_lines(names: Names) -> list[str]:
    cohort, period = names.study.cohort, names.study.period
    title = f"{cohort.name}: " if cohort.name else ""
    if own := cohort_analysis(names.study):
        return [capital(title + own.cohort_words(names.study))]
    within = f", {during(period)}" if period else ""
    passing = " that passes the steps" if cohort.where else ""
    if isinstance(cohort.entry, OnDate):
        kept = f" Each person's {ordinal(cohort.pick)} entry is kept." if cohort.pick not in (None, "all") else ""
        index = ", the index date" * (cohort.entry.within == 1)
        entry = f"{_source(names, cohort)}{index}{within}.{kept}"
    elif cohort.entry == EVERYONE:
        entry = (
            f"everyone under observation{within}. The index date is the first day on which they are eligible, "
            f"in {_which_periods(names, passing)}."
        )
    else:
        entry = f"persons with {_entry_event(names)}{within}. {_index_date(names, passing)}"
    lines = [capital(title + entry)]
    if cohort.exit or any(analysis.follows_members for analysis in names.study.analyses):
        also = ["death", date_text(period.to)] if period and period.to else ["death"]
        lines.append(f"Followed until {_exit(names, cohort.exit, ENTRY, *also)}.")
    if reshaping := list(_reshaping(names, cohort)):
        lines.append(f"Of these stays in the cohort, {'; then '.join(reshaping)}.")
    return lines


def _is_mixed(names: Names, events: EventSet) -> bool:
    return has_deaths(names.study, events) and not are_deaths(names.study, events)


def _which_periods(names: Names, passing: str) -> str:
    picked = names.study.cohort.picked
    over_time = [analysis.splits_time for analysis in names.study.analyses]
    if picked == "all" or (picked == "first" and all(over_time)):
        return f"each observation period{passing}"
    also = " (prevalence and incidence follow every such period)" if picked == "first" and any(over_time) else ""
    return f"their {ordinal(picked)} observation period{passing}{also}"


def _entry_event(names: Names) -> str:
    cohort = names.study.cohort
    if cohort.sources:
        return listed(map(names.one, cohort.sources), "or")
    return _source(names, cohort).replace("each", "any", 1)


def _index_date(names: Names, passing: str) -> str:
    cohort = names.study.cohort
    if cohort.picked == "all":
        return f"Every one{passing} is an entry, with its own index date."
    only = cohort.sources[0] if len(cohort.sources) == 1 else None
    if cohort.picked == "first" and only and names.is_simple(only) and names.study.events[only].picked != "all":
        return "Its date is the index date."
    return f"The index date is that of their {ordinal(cohort.picked)} one{passing}."


def step_labels(names: Names) -> list[str]:
    if own := cohort_analysis(names.study):
        return [capital(words) for words in own.step_words(names.study)]
    return [capital(step_text(names, step)) for step in attrition_steps(names.study)]


def step_text(names: Names, step: Step) -> str:
    cohort, period = names.study.cohort, names.study.period
    if not isinstance(step, str):
        return criterion_text(names, step, ENTRY)
    if step == "entry":
        return f"has {_entry_event(names)}" if not cohort.entry or cohort.sources else _source(names, cohort)
    if step == "observation":
        when = "on or before" if are_deaths(names.study, cohort) else "on"
        return f"under observation {when} that date" + ", or died on it after observation" * _is_mixed(names, cohort)
    if step == "period" and period:
        return f"index date {during(period)}"
    nth = [f"has a {ordinal(cohort.pick)} such entry"] if isinstance(cohort.pick, int) else []
    return ", and ".join(nth + (["has time left in the cohort"] if any(_reshaping(names, cohort)) else []))
