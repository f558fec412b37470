"""Lays the declared truths over the natural course of illness and treatment."""

import numpy as np

from site_agent.synth.catalogue import ID
from site_agent.synth.events import NEVER, YEAR, Array, Events, concat, day_of, events, first_days, key, take
from site_agent.synth.illness import OUTPATIENT, Onsets
from site_agent.synth.model import MODEL
from site_agent.synth.people import FIRST_DAY, LAST_DAY, Batch
from site_agent.synth.truths import EFFECTS, Effect, Reaction, TrueLink, TruePrevalence, TrueRisk


def plant_prevalence(people: Batch, onsets: Onsets, truth: TruePrevalence) -> None:
    onsets[truth.condition] = _recorded_in(people, truth.share)


def plant_link(people: Batch, onsets: Onsets, truth: TrueLink) -> None:
    has_partner = first_days(people.observed(onsets[truth.partner]), people.count) < NEVER
    odds = truth.share / (1 - truth.share) * truth.odds_ratio**has_partner
    onsets[truth.condition] = _recorded_in(people, odds / (1 + odds))


def _recorded_in(people: Batch, share: float | Array) -> Events:
    """Most cases are known at the first visit; the rest begin on some observed day."""
    later = people.next_seen(people.everyone, people.rng.integers(people.start, people.end + 1))
    return take(events(people.everyone, np.where(people.chance(0.7), people.start, later)), people.chance(share))


def plant_risks(people: Batch, onsets: Onsets, courses: Events, truths: tuple[TrueRisk, ...]) -> None:
    """Natural cases inside a risk window make way for the planted ones."""
    planted = []
    for truth in truths:
        index = _first_exposure(people, courses, [ID[truth.drug]])
        natural = onsets[truth.outcome]
        after = natural["day"] - index[natural["person"]]
        onsets[truth.outcome] = take(natural, (after < 1) | (after > truth.days))
        day = index + people.rng.integers(1, truth.days + 1, people.count)
        planted.append(people.observed(take(events(people.everyone, day), people.chance(truth.risk))))
    for truth, cases in zip(truths, planted, strict=True):
        onsets[truth.outcome] = concat([onsets[truth.outcome], cases])


def plant_effect(people: Batch, onsets: Onsets, courses: Events, truth: Effect) -> None:
    """The confounders choose each new user's arm; they and the arm then set the hazard from index on."""
    target, comparator = [ID[name] for name in truth.target], [ID[name] for name in truth.comparator]
    on_target, on_comparator = (_first_exposure(people, courses, arm) for arm in (target, comparator))
    index = np.minimum(on_target, on_comparator)
    odds, rate = np.full(people.count, 0.7), np.full(people.count, float(truth.rate))
    for confounder in truth.confounders:
        if confounder.name == "age":
            level = (people.age(people.everyone, index) - 60) / 10
        else:
            level = first_days(onsets[confounder.name], people.count) < index
        odds *= confounder.target_odds**level
        rate *= confounder.hazard_ratio**level
    in_target = people.chance(odds / (1 + odds))
    _swap_arms(courses, in_target != (on_target < on_comparator), target, comparator)

    natural = onsets[truth.outcome]
    earlier = take(natural, natural["day"] <= index[natural["person"]])
    day = index + 1 + people.wait(1000 * YEAR / (rate * truth.hazard_ratio**in_target))
    if not MODEL.conditions[truth.outcome].acute:
        day[earlier["person"]] = NEVER
    onsets[truth.outcome] = concat([earlier, people.observed(events(people.everyone, day))])


def plant_reaction(people: Batch, courses: Events, truth: Reaction) -> tuple[Events, Events]:
    """The doses and the outcomes. They have a random stream of their own, and no visit, so that they move nothing else.

    Users of the compared drugs have none, or a propensity score from all common concepts would take them in.
    """
    rng = people.rng.spawn(1)[0]
    compared = [ID[name] for effect in EFFECTS for name in (*effect.target, *effect.comparator)]
    chosen = (rng.random(people.count) < truth.share) & (_first_exposure(people, courses, compared) == NEVER)
    persons, autumns = np.flatnonzero(chosen), np.arange(day_of(2012, 9, 15), LAST_DAY, YEAR)
    person, day = np.repeat(persons, len(autumns)), np.tile(autumns, len(persons))
    offered = events(person, day + rng.integers(0, 75, len(day)))
    doses = people.observed(take(offered, rng.random(len(day)) < 0.7))

    # Outcomes are drawn at the highest rate, and then thinned to that of their day.
    highest = truth.rate * truth.peak * truth.rate_ratio / 1000 / YEAR
    person = np.repeat(persons, rng.poisson(highest * (LAST_DAY - FIRST_DAY + 1), len(persons)))
    drawn = people.observed(events(person, rng.integers(FIRST_DAY, LAST_DAY + 1, len(person))))
    at_risk = np.isin(key(drawn), np.add.outer(key(doses), np.arange(1, truth.days + 1)))
    season = np.cos(2 * np.pi * (drawn["day"] - day_of(2012, 11, 5)) / YEAR)
    kept = rng.random(len(season)) < truth.peak ** (season - 1) * truth.rate_ratio ** (at_risk - 1.0)
    vaccine, outcomes = ID[truth.vaccine], take(drawn, kept)
    return (
        events(doses["person"], doses["day"], drug=vaccine, supply=1, quantity=1, coded_in_depth=False),
        events(outcomes["person"], outcomes["day"], concept=ID[truth.outcome], setting=OUTPATIENT, nights=0),
    )


def _first_exposure(people: Batch, courses: Events, drugs: list[int]) -> Array:
    return first_days(take(courses, np.isin(courses["drug"], drugs)), people.count)


def _swap_arms(courses: Events, swapped: Array, target: list[int], comparator: list[int]) -> None:
    """All of a person's courses swap, so that a later switch to the other arm stays a switch."""
    before = np.where(swapped[courses["person"]], courses["drug"], 0)
    for old, new in zip(target + comparator, comparator + target, strict=True):
        courses["drug"][before == old] = new
