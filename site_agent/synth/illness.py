"""When conditions begin, when they kill, and the records that they leave."""

import numpy as np

from site_agent.synth.catalogue import ID
from site_agent.synth.events import NEVER, YEAR, Array, Events, concat, events, first_days, repeat, take
from site_agent.synth.model import MODEL, Condition
from site_agent.synth.people import Batch

Onsets = dict[str, Events]  # by condition; one from before a person joined is dated to the first visit

INPATIENT, OUTPATIENT, EMERGENCY = ID["Inpatient visit"], ID["Outpatient visit"], ID["Emergency visit"]
MOST_RECURRENCES = 3
RECORDED_AGAIN = 0.3  # share of check-ups at which a chronic condition is coded again
READMITTED = 0.15


def fall_ill(people: Batch) -> Onsets:
    began: dict[str, Array] = {}
    onsets: Onsets = {}
    for name, condition in MODEL.conditions.items():
        since = people.birth + int(condition.from_age * YEAR)
        if condition.acute:
            days = [_next_onset(people, name, np.maximum(since, people.start), began)]
            for _ in range(MOST_RECURRENCES - 1):
                days.append(_next_onset(people, name, days[-1] + 30, began))
            began[name] = days[0]
        else:
            began[name] = _next_onset(people, name, since, began)
            days = [people.next_seen(people.everyone, began[name])]
        onsets[name] = concat(people.observed(events(people.everyone, day)) for day in days)
    return onsets


def _next_onset(people: Batch, name: str, since: Array, began: dict[str, Array]) -> Array:
    condition = MODEL.conditions[name]
    rate = condition.rate * people.hospital.case_mix.get(name, 1)
    rates = rate * np.where(people.female, condition.women, condition.men) * condition.smokers**people.smoker
    day = people.onset(since, rates, condition.doubling)
    for cause, ratio in condition.after.items():
        caused = people.onset(np.maximum(since, began[cause]), rates * (ratio - 1), condition.doubling)
        day = np.minimum(day, caused)
    return day


def death_days(people: Batch, onsets: Onsets) -> Array:
    day = people.onset(people.start + 1, np.where(people.female, 2.5, 4), doubling=7.5)
    for name, condition in MODEL.conditions.items():
        if condition.mortality:
            ill = onsets[name]
            survival = 1 + people.wait(1000 * YEAR / condition.mortality, len(ill["day"]))
            np.minimum.at(day, ill["person"], ill["day"] + survival)
    return np.minimum(day, NEVER)


def diagnoses(people: Batch, onsets: Events, condition: Condition, checkups: Events) -> Events:
    """One condition's records, each with the setting of its visit and the nights spent there."""
    draw = people.rng.random(len(onsets["day"]))
    setting = np.select(
        [draw < condition.inpatient, draw < condition.inpatient + condition.emergency],
        [INPATIENT, EMERGENCY],
        OUTPATIENT,
    )
    records = [_seen(people, onsets, setting), _seen(people, _flares(people, onsets, condition), INPATIENT)]
    records.append(_seen(people, _readmissions(people, concat(records)), INPATIENT))
    if not condition.acute:
        known = take(checkups, checkups["day"] > first_days(onsets, people.count)[checkups["person"]])
        records.append(_seen(people, take(known, people.chance(RECORDED_AGAIN, len(known["day"]))), OUTPATIENT))
    return people.observed(concat(records))


def _seen(people: Batch, rows: Events, setting: Array | int) -> Events:
    nights = (1 + people.wait(4, len(rows["day"]))) * (setting == INPATIENT)
    return events(rows["person"], rows["day"], setting=setting, nights=nights)


def _flares(people: Batch, onsets: Events, condition: Condition) -> Events:
    days_left = np.maximum(people.end[onsets["person"]] - onsets["day"], 0)
    row, _ = repeat(people.rng.poisson(condition.admissions * days_left / YEAR))
    return events(onsets["person"][row], onsets["day"][row] + people.rng.integers(0, days_left[row]) + 1)


def _readmissions(people: Batch, records: Events) -> Events:
    back = take(records, (records["setting"] == INPATIENT) & people.chance(READMITTED, len(records["day"])))
    return events(back["person"], back["day"] + back["nights"] + people.rng.integers(1, 31, len(back["day"])))
