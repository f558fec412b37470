"""Joins a person's records of one concept into eras, across gaps of up to 30 days."""

import numpy as np

from site_agent.synth.events import Events, events, take

PERSISTENCE = 30


def eras(records: Events) -> Events:
    """From "day", "end" and "concept"; the eras also have the number of their "records"."""
    records = take(records, np.lexsort((records["day"], records["concept"], records["person"])))
    day = records["day"]
    other = (np.diff(records["person"], prepend=-1) != 0) | (np.diff(records["concept"], prepend=-1) != 0)
    # Each person and concept gets a stretch of the number line, so one running maximum serves them all.
    offset = np.cumsum(other) * 2**16
    reach = np.maximum.accumulate(records["end"] + offset) - offset
    first = np.flatnonzero(other | (day > np.roll(reach, 1) + PERSISTENCE))
    count = np.diff(first, append=len(day))
    return events(
        records["person"][first],
        day[first],
        end=reach[first + count - 1],
        concept=records["concept"][first],
        records=count,
    )
