"""The contract between the hub and the sites: the study model, and the shapes of what comes back."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from datetime import date

    from specs.language.model import Study


def resolve(spec: "Study", as_of: "date") -> "Study":
    """From a study that `load` or `parse` gave, the one that travels: relative dates and defaults are written out."""
    from specs.language import resolution

    return resolution.resolve(spec, as_of)
