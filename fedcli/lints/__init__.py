"""Known epidemiological traps in a valid spec. Each lint says what may be wrong, and how to mend it."""

from fedcli.lints.counting import counting_traps
from fedcli.lints.denominators import denominator_traps
from fedcli.lints.regression import regression_traps
from fedcli.lints.self_controlled import self_control_traps
from fedcli.lints.timing import timing_traps
from fedcli.lints.variants import said_once, variation_traps
from specs.language.model import Study, fixed
from specs.language.resolution import at_data_end


def lint(study: Study) -> list[str]:
    """The warnings for a resolved study, each once."""
    study = at_data_end(study, fixed(study.as_of)) if study.as_of else study
    traps = (counting_traps, denominator_traps, timing_traps, regression_traps, self_control_traps, variation_traps)
    return said_once(study, [warning for found in traps for warning in found(study)])
