"""Translates ATLAS cohort definitions and concept sets into specs."""

from fedcli.plan.atlas.cohort import translate
from fedcli.plan.atlas.files import import_file

__all__ = ["import_file", "translate"]
