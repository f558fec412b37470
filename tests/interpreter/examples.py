"""How many generated specs a property tries. FED_FUZZ=1000 tries that many fresh ones, in place of the seeded ones."""

import os

from hypothesis import HealthCheck, Phase, settings

import specs
from specs.language.load import parse
from specs.language.model import EventSet
from specs.language.model.base import rewrite
from tests.tiny_site import TODAY

LONG_RUN = int(os.environ.get("FED_FUZZ", "0"))


def examples(seeded):
    return settings(
        max_examples=LONG_RUN or seeded,
        derandomize=not LONG_RUN,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate, Phase.shrink] if LONG_RUN else [Phase.generate],
    )


def resolved(spec):
    """With every set optional, so that the site gives a number wherever it has one."""
    study = specs.resolve(parse(spec), TODAY)
    return rewrite(study, lambda node: node.replace(optional=True) if isinstance(node, EventSet) else node)
