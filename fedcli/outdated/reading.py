"""How a run that version 0.1.0 pooled is read back: with the meanings and methods that it had."""

import re
from dataclasses import replace

from fedcli.analyses.base import kinds_of
from specs.language.ends import keeps_own_end
from specs.language.model import Exit, Study
from specs.language.readback import Reading, read_back

# A pattern of today's words, and what held in their place. An emptied line is dropped. Each kind adds its own.
THEN = {
    r"^Cumulative incidence is Aalen .*": (
        "Cumulative incidence comes from a life table over the listed days, with death competing."
    ),
    r"^The end of the visit competes .*": "",
    r"; survivors are followed as long as deaths are traced": "",
    r"^An entry's length and end are those .*": "In strata and analyses, an entry's length and end run to cohort exit.",
    r"^A named cohort without an exit .*": "",
    r"^A death after observation ends counts.*": "",
    r"(?<=during) or after(?= observation)|(?<=during observation) or at death": "",
    r"(?<=observation on) or before|, or died on it after observation": "",
    r"^A result such as .*": "",
}


def reading_then(study: Study) -> Reading:
    reading = parts = read_back(study)
    if keeps_own_end(study, study.cohort):  # its entries lasted to the end of observation
        parts = read_back(study.replace(cohort=study.cohort.replace(exit=Exit(day="observation_end"))))
    own = {kind.analysis.label: kind.wording_then() for kind in kinds_of(study)}
    every = THEN | {now: then for wording in own.values() for now, then in wording.items()}

    def reworded(lines: list[str]) -> list[str]:
        return [text for line in lines if (text := _reworded(line, every))]

    return replace(
        parts,
        cohort=reworded(reading.cohort),
        steps=reworded(reading.steps),
        analyses={name: _reworded(words, THEN | own[name]) for name, words in parts.analyses.items()},
        definitions=reworded(parts.definitions),
        conventions=reworded(reading.conventions),
    )


def _reworded(line: str, wording: dict[str, str]) -> str:
    for now, then in wording.items():
        line = then.join(re.split(now, line))
    return line
