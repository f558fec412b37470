"""Known epidemiological traps in a valid spec. Each lint says what may be wrong, and how to mend it."""

from fedcli.lints.counting import counting_traps
from fedcli.lints.denominators import denominator_traps
from fedcli.lints.regression import regression_traps
from fedcli.lints.timing import timing_traps
from fedcli.lints.variants import said_once, variation_traps
from specs.language.model import Study, fixed
from specs.language.resolution import at_data_end


def lint(study: Study) -> list[str]:
    """The warnings for a resolved study, each once."""
    study = at_data_end(study, fixed(study.as_of)) if study.as_of else study
    found = [*counting_traps(study), *denominator_traps(study), *timing_traps(study), *regression_traps(study)]
    return said_once(study, [*found, *variation_traps(study)])
