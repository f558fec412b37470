"""Presents a site's native claims or EHR tables as OMOP, as its mapping file says."""

from pathlib import Path
from typing import TypeGuard


def is_mapping(source: object) -> TypeGuard[Path]:
    return isinstance(source, Path) and source.suffix.lower() in (".yaml", ".yml") and not source.is_dir()
