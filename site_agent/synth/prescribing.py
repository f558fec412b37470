"""Courses of treatment, with switches and add-ons, and the fills that they leave."""

import numpy as np

from site_agent.synth.catalogue import ID
from site_agent.synth.events import YEAR, Events, concat, day_of, events, first_days, repeat, take
from site_agent.synth.illness import Onsets
from site_agent.synth.model import Treatment
from site_agent.synth.people import Batch

SWITCHED = 0.4  # of those who go on to another line; the rest add it
VACCINE_FROM = day_of(2018, 1, 1)


def courses(people: Batch, onsets: Onsets, treatment: Treatment) -> Events:
    """One row per person and drug, from `day` until `stop`, in fills of `supply` days."""
    ill = onsets[treatment.condition]
    ill = take(ill, people.chance(treatment.share, len(ill["day"])))
    person, count = ill["person"], len(ill["day"])
    day = ill["day"] + people.wait(treatment.delay, count)
    treated = np.ones(count, dtype=bool)
    lines: list[Events] = []
    drugs: list[np.ndarray] = []
    for line in treatment.lines:
        weights = np.array(list(line.values()))
        drug = people.rng.choice([ID[name] for name in line], count, p=weights / weights.sum())
        for earlier in drugs:
            treated &= drug != earlier
        drugs.append(drug)
        day = people.next_seen(person, day)
        length = 1 if treatment.days else 1 + people.wait(treatment.years * YEAR, count)
        supply = treatment.days or people.rng.choice([30, 90], count, p=[0.15, 0.85])
        next_day = day + 30 + (length * people.rng.random(count)).astype(np.int64)
        goes_on = people.chance(treatment.next_line, count) & (len(drugs) < len(treatment.lines))
        stop = np.where(goes_on & people.chance(SWITCHED, count), next_day, day + length)
        lines.append(take(events(person, day, drug=drug, stop=stop, supply=supply), treated))
        day, treated = next_day, treated & goes_on
    return people.observed(concat(lines))


def fills(people: Batch, courses: Events) -> Events:
    """Refills come later the less adherent the person is, and now and then early."""
    adherence = 0.3 + 0.75 * people.rng.beta(3, 1.2, people.count)
    interval = courses["supply"] / adherence[courses["person"]]
    days = np.minimum(courses["stop"], people.period_end(courses) + 1) - courses["day"]
    course, turn = repeat(np.ceil(np.maximum(days, 0) / interval).astype(np.int64))
    slip = people.rng.uniform(-0.15, 0.15, len(course)) * (turn > 0)
    day = courses["day"][course] + (turn + slip) * interval[course]
    daily = people.rng.integers(1, 3, len(interval))
    supply = courses["supply"][course]
    filled = events(
        courses["person"][course],
        day,
        drug=courses["drug"][course],
        supply=supply,
        quantity=supply * daily[course],
        coded_in_depth=people.chance(people.hospital.coding_depth, len(interval))[course],
    )
    return people.observed(filled)


def vaccinations(people: Batch) -> Events:
    """Shingles vaccine from the age of 50: three in four come back for the second dose, some late."""
    eligible = np.maximum(np.maximum(people.birth + int(50 * YEAR) + 1, people.start), VACCINE_FROM)
    offered = take(events(people.everyone, eligible + people.wait(3 * YEAR)), people.chance(0.4))
    day = first_days(people.observed(offered), people.count)
    second = take(events(people.everyone, day + 56 + people.wait(55)), people.chance(0.75))
    doses = people.observed(concat([events(people.everyone, day), second]))
    return events(
        doses["person"], doses["day"], drug=ID["Shingles vaccine"], supply=1, quantity=1, coded_in_depth=False
    )
