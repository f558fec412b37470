"""What variations add to a study's warnings, and what they only repeat."""

from collections.abc import Iterable, Iterator

from fedcli.lints.inspection import requirements
from specs.analyses.compare import Compare
from specs.language.model import Facts, Study


def variation_traps(study: Study) -> Iterator[str]:
    observed = (line.observed.before for line in requirements(study) if isinstance(line, Facts) and line.observed)
    required = max(observed, default=0)
    for main in (one for one in study.analyses if isinstance(one, Compare)):
        for variant in main.variants():
            own, usual = variant.washout or 0, main.washout or 0
            if own != usual and max(own, usual) <= required:
                yield (
                    f"In '{variant.label}', the washout changes nothing, since the cohort already needs {required:,} "
                    "days of observation. To try a shorter one, move that from the cohort to `washout`."
                )


def said_once(study: Study, warnings: Iterable[str]) -> list[str]:
    """Without repeats, and without what is said of a variant in the very words that are said of its main analysis."""
    given = dict.fromkeys(warnings)
    echoes = {
        text.replace(f"'{main.label}'", f"'{one.label}'")
        for main in study.analyses
        for one in main.variants()
        for text in given
        if f"'{main.label}'" in text
    }
    return [text for text in given if text not in echoes]
