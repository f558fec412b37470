"""A batch of synthetic persons: who they are, when they are observed, and when they die."""

import numpy as np

from site_agent.synth.catalogue import ID
from site_agent.synth.events import NEVER, YEAR, Array, Events, day_of, events, repeat, take
from site_agent.synth.hospitals import Hospital

FIRST_DAY = day_of(2012, 1, 1)
LAST_DAY = day_of(2026, 11, 30)


class Batch:
    def __init__(self, hospital: Hospital, count: int, rng: np.random.Generator) -> None:
        self.hospital, self.count, self.rng = hospital, count, rng
        self.everyone = np.arange(count)
        joins = rng.integers(FIRST_DAY, LAST_DAY - 90, count)
        self.start = np.where(self.chance(0.45), FIRST_DAY + rng.integers(0, 365, count), joins)
        self.end = np.minimum(self.start + 180 + self.wait(22 * YEAR), LAST_DAY)
        age = 92 * rng.beta(2.4, 2.4 * (92 / hospital.mean_age - 1), count)
        self.birth = self.start - (age * YEAR).astype(np.int64)
        self.female = self.chance(0.53)
        self.race = rng.choice([ID["White"], ID["Black"], ID["Asian"], 0], count, p=hospital.races)
        self.hispanic = self.chance(hospital.hispanic)
        self.smoker = self.chance(hospital.smokers) & (age >= 18)
        self.death = np.full(count, NEVER)
        # A few are unobserved from the day that they leave until the day before they return.
        leaves = self.start + rng.integers(365, 1500, count)
        returns = leaves + rng.integers(180, 900, count)
        away = self.chance(0.04) & (returns < self.end)
        self.leaves, self.returns = np.where(away, leaves, NEVER), np.where(away, returns, NEVER)

    def chance(self, share: float | Array, count: int | None = None) -> Array:
        return self.rng.random(self.count if count is None else count) < share

    def wait(self, mean_days: float | Array, count: int | None = None) -> Array:
        days = self.rng.exponential(mean_days, self.count if count is None else count)
        return np.minimum(days, NEVER).astype(np.int64)

    def age(self, person: Array, day: Array) -> Array:
        return np.asarray((day - self.birth[person]) / YEAR)

    def onset(self, since: Array, rate: Array | float, doubling: float) -> Array:
        """Each person's next event, at `rate` per 1,000 person-years at 60, doubling with age (Gompertz)."""
        growth = np.log(2) / doubling
        sixty = self.birth + 60 * YEAR
        with np.errstate(divide="ignore", invalid="ignore"):  # a rate of 0, or one that fades first
            hazard = self.rng.exponential(size=self.count) * 1000 / rate
            day = sixty + YEAR / growth * np.log(np.exp(growth * (since - sixty) / YEAR) + growth * hazard)
        return np.where(day < NEVER, np.maximum(np.ceil(day), since), NEVER).astype(np.int64)

    def next_seen(self, person: Array, day: Array) -> Array:
        """The day itself, or the first after it on which the person has joined or come back."""
        away = (day >= self.leaves[person]) & (day < self.returns[person])
        return np.where(away, self.returns[person], np.maximum(day, self.start[person]))

    def observed(self, rows: Events) -> Events:
        person, day = rows["person"], rows["day"]
        return take(rows, (self.next_seen(person, day) == day) & (day <= self.end[person]))

    def period_end(self, rows: Events) -> Array:
        leaves, end = self.leaves[rows["person"]], self.end[rows["person"]]
        return np.asarray(np.where(rows["day"] < leaves, np.minimum(leaves - 1, end), end))

    def die(self, day: Array) -> None:
        """Deaths count only while a person is observed, and end the observation."""
        dying = self.observed(events(self.everyone, day))
        self.death[dying["person"]] = self.end[dying["person"]] = dying["day"]

    def checkups(self) -> Events:
        """Routine visits, at each person's own pace, from the first observed day."""
        interval = self.rng.integers(240, 720, self.count)
        person, turn = repeat((self.end - self.start) // interval + 1)
        slip = self.rng.integers(-60, 60, len(person)) * (turn > 0)
        return self.observed(events(person, self.start[person] + turn * interval[person] + slip))
