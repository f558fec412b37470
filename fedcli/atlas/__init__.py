"""Translates ATLAS cohort definitions and concept sets into specs."""

from fedcli.atlas.cohort import translate
from fedcli.atlas.files import import_file

__all__ = ["import_file", "translate"]
