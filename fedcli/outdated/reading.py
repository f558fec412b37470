"""How a run that version 0.1.0 pooled is read back: with the meanings and methods that it had."""

import re
from dataclasses import replace

from specs.analyses.common.characteristics import characteristic_text
from specs.analyses.compare import Compare
from specs.language.ends import keeps_own_end
from specs.language.model import Exit, Study
from specs.language.readback import Reading, read_back
from specs.language.readback.names import Names

# A pattern of today's words, and what held in their place. A line that is left empty is dropped.
THEN = {
    r"^If over 5% are lost .*": "Those lost before the window closes stay in the risk's denominator.",
    r"^Cumulative incidence is Aalen .*": (
        "Cumulative incidence comes from a life table over the listed days, with death competing."
    ),
    r"^The end of the visit competes .*": "",
    r"^The arms are compared at equal times .*": "",
    r"; survivors are followed as long as deaths are traced": "",
    r"(?<=after each record) ends": "",
    r"^Nobody is at risk while a record .*": "",
    r"^An entry's length and end are those .*": "In strata and analyses, an entry's length and end run to cohort exit.",
    r"^A named cohort without an exit .*": "",
    r"^A death after observation ends counts.*": "",
    r"(?<=during) or after(?= observation)|(?<=during observation) or at death": "",
    r"(?<=observation on) or before|, or died on it after observation": "",
    r"^A result such as .*": "",
    r", or the end of a site's data if they end earlier": "",
    r"^Newly eligible means .*": (
        "Newly eligible means eligible on that month's screening day, and on none before it in the past year."
    ),
}
_NO_LOOKING_AHEAD = "No criterion's window reaches past the screening date."
_MATCHED_ON = re.compile(r"(?<=\) from: ).*?(?=; and every condition|\. Negative controls|\.$)")


def reading_then(study: Study) -> Reading:
    reading = parts = read_back(study)
    if keeps_own_end(study, study.cohort):  # its entries lasted to the end of observation
        parts = read_back(study.replace(cohort=study.cohort.replace(exit=Exit(day="observation_end"))))
    analyses = dict(zip(parts.analyses, _reworded(list(parts.analyses.values())), strict=True))
    for one in study.analyses:
        if isinstance(one, Compare) and one.match:  # on every covariate, also one that defines the arms
            terms = "; ".join([*(characteristic_text(Names(study), line) for line in one.covariates), "calendar year"])
            analyses[one.label] = terms.join(_MATCHED_ON.split(analyses[one.label], 1))
    rules = [rule for rule in reading.conventions if rule != _NO_LOOKING_AHEAD or not study.cohort.sources]
    return replace(
        parts,
        cohort=_reworded(reading.cohort),
        steps=_reworded(reading.steps),
        analyses=analyses,
        definitions=_reworded(parts.definitions),
        conventions=_reworded(rules),
    )


def _reworded(lines: list[str]) -> list[str]:
    for now, then in THEN.items():
        lines = [re.sub(now, then, line) for line in lines]
    return [line for line in lines if line]
