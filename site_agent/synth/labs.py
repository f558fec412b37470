"""Measurements at check-ups, in each hospital's own units."""

import numpy as np

from site_agent.synth.catalogue import ID
from site_agent.synth.events import Array, Events, concat, events, first_days, take
from site_agent.synth.illness import Onsets
from site_agent.synth.model import MODEL, LabTest
from site_agent.synth.people import Batch


def measurements(people: Batch, onsets: Onsets, checkups: Events) -> Events:
    adults = take(checkups, people.age(checkups["person"], checkups["day"]) >= 16)
    # One draw per visit decides all of its tests, so that they come in panels.
    visits = {**adults, "draw": people.rng.random(len(adults["day"]))}
    return concat(_results(people, onsets, visits, name, lab) for name, lab in MODEL.labs.items())


def _results(people: Batch, onsets: Onsets, visits: Events, name: str, lab: LabTest) -> Events:
    visits = take(visits, visits["draw"] < max(lab.share, lab.monitored))
    ratio = np.ones(len(visits["day"]))
    for condition, change in lab.given.items():
        known = first_days(onsets[condition], people.count)[visits["person"]] <= visits["day"]
        ratio = np.where(known, change, ratio)
    tested = take({**visits, "ratio": ratio}, (visits["draw"] < lab.share) | (ratio != 1))
    person, day = tested["person"], tested["day"]

    median = lab.median * tested["ratio"] * lab.women ** people.female[person]
    median *= lab.per_decade ** ((people.age(person, day) - 60) / 10)
    deviation = 0.8 * people.rng.normal(size=people.count)[person] + 0.6 * people.rng.normal(size=len(day))
    si = lab.si if people.hospital.si_units else None

    def reported(value: Array) -> Array:
        return np.round(value * si.factor + si.offset, si.digits) if si else np.round(value, lab.digits)

    low, high = reported(np.array(lab.normal))
    unit = np.where(people.chance(people.hospital.unknown_units, len(day)), 0, ID[(si or lab).unit])
    value = reported(median * np.exp(lab.spread * deviation))
    return events(person, day, concept=ID[name], value=value, unit=unit, low=low, high=high)
