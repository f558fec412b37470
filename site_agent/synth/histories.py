"""The whole medical history of a batch of persons, before it is written as OMOP tables."""

from dataclasses import dataclass

import numpy as np

from site_agent.synth import illness, labs, planting, prescribing, truths
from site_agent.synth.catalogue import ID, in_depth
from site_agent.synth.events import Events, concat, events, key, look_up, take
from site_agent.synth.model import MODEL
from site_agent.synth.people import Batch


@dataclass(frozen=True)
class Histories:
    visits: Events  # sorted, and at most one starts per person and day
    conditions: Events
    drugs: Events
    procedures: Events
    measurements: Events
    observations: Events


def live(people: Batch) -> Histories:
    onsets, courses = _illness_and_treatment(people)
    checkups = people.checkups()
    diagnoses = {
        name: illness.diagnoses(people, onsets[name], condition, checkups)
        for name, condition in MODEL.conditions.items()
    }
    conditions = concat(_coded(people, records, name) for name, records in diagnoses.items())
    vaccinations = prescribing.vaccinations(people)
    doses, reactions = planting.plant_reaction(people, courses, truths.REACTION)
    drugs = concat([prescribing.fills(people, courses), vaccinations, doses])
    products = look_up(drugs["drug"], in_depth)
    asked = take(checkups, people.smoker[checkups["person"]] & people.chance(0.5, len(checkups["day"])))
    return Histories(
        visits=_visits(conditions, [checkups, people.observed(courses), vaccinations]),
        conditions=concat([conditions, reactions]),
        drugs={**drugs, "concept": np.where(drugs["coded_in_depth"], products, drugs["drug"])},
        procedures=_procedures(people, diagnoses, checkups),
        measurements=labs.measurements(people, onsets, checkups),
        observations=events(asked["person"], asked["day"], concept=ID["Daily smoker"]),
    )


def _illness_and_treatment(people: Batch) -> tuple[illness.Onsets, Events]:
    """Planted conditions depend on drugs and on deaths, so their own treatment is prescribed last."""
    planted = {truths.PREVALENCE.condition, truths.LINK.condition}
    planted |= {risk.outcome for risk in truths.RISKS} | {effect.outcome for effect in truths.EFFECTS}
    onsets = illness.fall_ill(people)
    courses = concat(prescribing.courses(people, onsets, t) for t in MODEL.treatments if t.condition not in planted)
    for effect in truths.EFFECTS:
        planting.plant_effect(people, onsets, courses, effect)
    planting.plant_risks(people, onsets, courses, truths.RISKS)
    people.die(illness.death_days(people, onsets))
    planting.plant_prevalence(people, onsets, truths.PREVALENCE)
    planting.plant_link(people, onsets, truths.LINK)
    later = [prescribing.courses(people, onsets, t) for t in MODEL.treatments if t.condition in planted]
    return onsets, concat([courses, *later])


def _coded(people: Batch, rows: Events, name: str) -> Events:
    """A person's records of one condition or procedure all have the same depth."""
    deep = people.chance(people.hospital.coding_depth)[rows["person"]]
    return {**rows, "concept": np.where(deep, in_depth(ID[name]), ID[name])}


def _procedures(people: Batch, diagnoses: dict[str, Events], checkups: Events) -> Events:
    age = people.age(checkups["person"], checkups["day"]).astype(np.int64)
    occasions = [
        (name, diagnoses[condition], share)
        for condition, shares in MODEL.procedures.items()
        for name, share in shares.items()
    ]
    for name, screening in MODEL.screening.items():
        invited = (age >= screening.ages[0]) & (age <= screening.ages[1])
        invited &= people.female[checkups["person"]] | (not screening.women_only)
        occasions.append((name, take(checkups, invited), screening.share))
    return concat(
        _coded(people, take(events(rows["person"], rows["day"]), people.chance(share, len(rows["day"]))), name)
        for name, rows, share in occasions
    )


def _visits(conditions: Events, routine: list[Events]) -> Events:
    outpatient = [events(r["person"], r["day"], setting=illness.OUTPATIENT, nights=0, concept=0) for r in routine]
    visits = concat([*outpatient, conditions])
    # Of a day's contacts the gravest names the visit; a check-up comes before a specialist.
    visits = take(visits, np.lexsort((visits["setting"] != illness.EMERGENCY, -visits["nights"], key(visits))))
    return take(visits, np.diff(key(visits), prepend=-1) > 0)
