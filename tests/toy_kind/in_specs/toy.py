"""`toy`: the share of members with some history by their index date."""

from typing import Literal

from specs.language.model import Analysis, Quantity
from specs.language.model.base import EventName
from specs.language.readback.names import Names
from specs.protocol.quantities import MEMBERS

KNOWN = Quantity("known")


class Toy(Analysis):
    kind: Literal["toy"]
    history: EventName
    slip: Literal["table", "cell"] | None = None  # a mistake for the site's part to make

    quantities = (MEMBERS, KNOWN)

    def words(self, study):
        return f"The share with {Names(study).one(self.history)} by then."

    def rules(self, study):
        return ["A record on the index date is history."]
