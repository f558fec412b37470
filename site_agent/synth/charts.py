"""Names, record numbers and notes. They follow from the records alone, and draw nothing at random."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from site_agent.synth.catalogue import CONCEPTS
from site_agent.synth.events import Array, Events, take
from site_agent.synth.output import Columns
from site_agent.synth.people import Batch

_WOMEN = "Ada Amara Beatriz Chloé Dana Elif Freya Grace Hana Imani Jun Lena Maya Noor Priya Rosa Sofia Zoë"
_MEN = "Aaron Bilal Carlos Dev Emil Femi Hugo Ivan José Kenji Liam Marek Noah Omar Pavel Ravi Tomas Wei"
_STARTS = "Alder Amber Birch Bramble Cedar Clover Fern Flint Hazel Heather Juniper Larch Maple Moss Rowan Sedge Thistle"
_ENDS = "bank brook combe croft dale fell ford gate holm hurst mere ridge stead thorpe vale wick worth"
_FAMILIES = [start + end for start in _STARTS.split() for end in _ENDS.split()]

_INVENTED = " [Synthetic note: the patient and these events are invented.]"
_FIRST_VISIT = ". History taken and examination done. Medicines and allergies were reviewed. Follow up as planned."
_STAY = (
    ". On arrival the history was taken, the patient was examined, and blood was drawn. Treatment followed the ward's "
    "usual pathway, with observations every four hours and a daily review by the attending team. Medicines were "
    "reconciled on admission and again at the end of the stay. The results and the plan were discussed with the "
    "patient or their family, who had the chance to ask questions. A copy of this summary goes to the general "
    "practitioner, together with the list of medicines and any results that are still awaited."
)


def record_numbers(people: Batch, persons_before: int) -> Any:
    numbers = pa.array(persons_before + 1 + people.everyone).cast(pa.string())
    return _joined(people.hospital.name[0].upper(), pc.utf8_lpad(numbers, 7, "0"))


def names(people: Batch) -> Columns:
    given = (people.birth + people.everyone) % len(_WOMEN.split()) + ~people.female * len(_WOMEN.split())
    return {
        "given_name": _picked(f"{_WOMEN} {_MEN}".split(), given),
        "family_name": _picked(_FAMILIES, (people.birth * 7 + people.start) % len(_FAMILIES)),
    }


def notes(people: Batch, visits: Events) -> tuple[Events, Columns]:
    """One for each person's first visit, and a long one for each stay."""
    rows = take(visits, (np.diff(visits["person"], prepend=-1) > 0) | (visits["nights"] > 0))
    stayed = (rows["nights"] > 0).astype(np.int64)
    reasons, reason = np.unique(rows["concept"], return_inverse=True)
    text = _joined(
        pa.array(people.age(rows["person"], rows["day"]).astype(np.int64)).cast(pa.string()),
        _picked(["-year-old male", "-year-old female"], people.female[rows["person"]].astype(np.int64)),
        _picked([", seen for ", ", admitted for "], stayed),
        _picked([CONCEPTS[one].name if one else "routine care" for one in reasons], reason),
        _picked([_FIRST_VISIT + _INVENTED, _STAY + _INVENTED], stayed),
    )
    title = _picked(["First visit", "Summary of a stay"], stayed)
    return rows, {"note_date": rows["day"], "note_title": title, "note_text": text}


def _picked(texts: Sequence[str], positions: Array) -> Any:
    return pa.array(texts, pa.string()).take(positions)


def _joined(*parts: Any) -> Any:
    return pc.call_function("binary_join_element_wise", [*parts, ""])
