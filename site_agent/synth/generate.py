"""Writes a synthetic hospital as a folder of Parquet, a batch of persons at a time."""

import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np

from site_agent.synth.histories import live
from site_agent.synth.hospitals import Hospital
from site_agent.synth.output import Output
from site_agent.synth.people import Batch
from site_agent.synth.reference import reference_tables
from site_agent.synth.tables import tables
from specs.errors import InvalidInput

BATCH = 25_000


def generate(
    folder: Path, hospital: Hospital, persons: int, seed: int = 0, progress: Callable[[int], None] | None = None
) -> dict[str, int]:
    """Returns the rows of each table. `progress` is told how many persons are done."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if held := next(folder.iterdir(), None):
            raise InvalidInput(f"{folder} already holds {held.name!r}.", "Give a new or empty folder.")
        # The tables appear only when all are whole, so an interrupted run cannot pass for a small hospital.
        with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder) as scratch:
            output = Output(Path(scratch))
            for table, columns in reference_tables(hospital, seed).items():
                output.write(table, columns)
            for done in range(0, persons, BATCH):
                rng = np.random.default_rng([seed, zlib.crc32(hospital.name.encode()), done])
                people = Batch(hospital, min(BATCH, persons - done), rng)
                for table, columns in tables(people, live(people), done, output.rows["visit_occurrence"]):
                    output.write(table, columns)
                if progress:
                    progress(done + people.count)
            for table in output.rows:
                (output.folder / table).rename(folder / table)
    except OSError as error:
        raise InvalidInput(
            f"{folder}: {error.strerror or error}.",
            "Give a folder that you can write to, on a disk with room.",
        ) from None
    return dict(output.rows)
