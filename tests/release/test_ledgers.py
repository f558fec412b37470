"""Each format of a site's SQLite files opens. The first of jobs.sqlite is in the folder of 0.1.0."""

import lzma

import pytest

from site_agent.config import SiteConfig
from site_agent.privacy.allowance import Account, Allowances
from site_agent.steward.covers import Run, why_uncovered
from site_agent.steward.ledger import Ledger
from specs.protocol import draws
from tests.release.sample_ledgers import UNTIL, sample_of


def opened(database, version, folder):
    (folder / database.file).write_bytes(lzma.decompress(sample_of(database, version).read_bytes()))
    return database(folder)


@pytest.mark.parametrize("version", range(2, len(Ledger.versions) + 1))
def test_studies_approvals_and_notices_are_kept(tmp_path, version):
    ledger = opened(Ledger, version, tmp_path)
    (approved,), (held,), (cover,) = ledger.jobs("queued"), ledger.jobs("held_before_run"), ledger.covers()
    assert (approved.approved, held.precision, held.schedule) == (1, "precise", "daily")
    assert (cover.requester, cover.schedule, cover.steward, cover.until) == ("ann", "weekly", "sam", UNTIL)
    assert not why_uncovered(cover, Run.of(held, ledger), SiteConfig(name="west", source="cdm"))  # it has the same spec
    assert ledger.told("sam@example.org").matters == {"1", "2"}


@pytest.mark.parametrize("version", range(1, len(Allowances.versions) + 1))
def test_spending_suspensions_and_paid_answers_are_kept(tmp_path, version):
    allowances = opened(Allowances, version, tmp_path)
    ann, bo = allowances.accounts()
    assert (ann.spent, ann.ever, ann.studies) == (pytest.approx(0.02, abs=0.002), ann.spent, 1)
    assert (bo, allowances.reserved("bo")) == (Account("bo", suspended_by="stopped"), 0.25)
    ((key,),) = allowances._read("SELECT key FROM answers")
    size = draws.from_arrow(allowances.paid(key).arrow)[0]
    assert (size.value, size.sd) == (pytest.approx(42, abs=20), 5)
