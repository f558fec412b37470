"""Keeps a sample of each SQLite file of a site, with rows in its tables: python -m tests.release.sample_ledgers

Make a format's sample again until that format is released, and never afterwards.
"""

import datetime
import lzma
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from site_agent.config import load_config
from site_agent.jobs.admission import admit
from site_agent.privacy.allowance import Allowances
from site_agent.steward.ledger import Ledger, Told
from site_agent.steward.review import Review
from site_agent.study import Site
from specs.protocol.tools import SubmitStudy
from tests.network import count_of, tiny_site

SAMPLES = Path(__file__).with_name("ledgers")
UNTIL = datetime.date(2999, 1, 1)


def sample_of(database, version):
    return SAMPLES / f"{database.file.removesuffix('.sqlite')}-{version}.sqlite.xz"


def fill(folder):
    """Ann has paid for a count, and Bo is suspended. One of Ann's schedules is approved, and the other's run waits."""
    spec, ledger = count_of().as_data(), Ledger(folder)
    with closing(Site(folder)) as site:
        site.answer(spec, "ann", "paid", precision="noisy")
        for name in ("weekly", "daily"):
            admit(
                ledger,
                load_config(folder),
                "1",
                "ann",
                SubmitStudy(spec=spec, request_id=name, precision="precise", schedule=name),
            )
            reply = site.answer(spec, "ann", name, precision="precise").reply.model_dump_json()
            with ledger.transaction():
                ledger.move(ledger.find("ann", name), "held_before_run", reply=reply)
                ledger.keep_told(Told("sam@example.org", frozenset("12"), sent=1.0))
        with site.allowances.transaction():
            site.allowances.reserve("bo", "stopped", 0.25)
            site.allowances.reserve("bo", "running", 0.25)
        site.allowances.suspend("bo", "stopped")
    Review(folder).approve_schedule(1, "sam", UNTIL)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        fill(folder := tiny_site(Path(scratch, "west"), 42, public=False, trusted=False))
        SAMPLES.mkdir(exist_ok=True)
        for database in (Ledger, Allowances):
            with closing(sqlite3.connect(folder / database.file)) as opened:
                sample_of(database, len(database.versions)).write_bytes(lzma.compress(opened.serialize()))


if __name__ == "__main__":
    main()
