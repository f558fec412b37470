"""The noisy lane at a site with the default policy: who gets what, at what cost, and through which faults."""

import base64
import json
import resource
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import duckdb
import pytest

from fedcli.network.fanout import Network
from site_agent.config import load_config
from site_agent.jobs.admission import admit
from site_agent.jobs.workers import OverLimit
from site_agent.privacy.allowance import Allowances
from site_agent.privacy.noise import Pricing
from site_agent.steward.ledger import Ledger
from site_agent.steward.notices import failure
from site_agent.study import Site
from specs.errors import InvalidInput
from specs.protocol import cells, draws
from specs.protocol.tools import SubmitStudy
from tests.commands import command
from tests.network import count_of, local_site, serving, tiny_site
from tests.site_agent.operation.exports import export
from tests.steward import configure, entries

SMALL = 0.02 + sum(1 / (2 * sd**2) for sd in (1280, 320, 80, 20)) + 2 / (2 * 34**2)  # with its probes and attrition
COUNT = count_of().as_data()


def count(n):
    """The same 42 persons, asked for in other words."""
    return COUNT | {"cohort": COUNT["cohort"] | {"where": [{"age": {"lt": 100 + n / 100}}]}}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    return tiny_site(tmp_path_factory.mktemp("lane") / "east", 42, public=False, trusted=False)


@pytest.fixture
def folder(made, tmp_path):
    return shutil.copytree(made, tmp_path / "east")


@pytest.fixture
def opened(folder):
    """Opens the site, with some sections of its settings replaced."""
    with ExitStack() as stack:

        def opened(**sections):
            configure(folder, **sections)
            return stack.enter_context(closing(Site(folder)))

        yield opened


def ask(site, spec=COUNT, study_id="1", precision="noisy", requester="ann", approved=False):
    return site.answer(spec, requester, study_id, approved, precision)


def spent(folder, requester="ann"):
    allowances = Allowances(folder)
    assert allowances.reserved(requester) == 0
    return allowances.account(requester).spent


def test_by_default_a_count_is_noisy_and_paid_for_and_in_the_audit_log(opened, folder):
    site = opened()
    quoted, answer = site.check(COUNT, "ann", "noisy"), ask(site)
    members = draws.from_arrow(answer.release.arrow)[0]
    assert 5 <= members.sd < 7 and abs(members.value - 42) < 42
    assert (
        quoted.cost.amount == pytest.approx(SMALL, abs=0.0005) and 0.01 < answer.reply.cost.amount <= quoted.cost.amount
    )
    assert (
        answer.reply.site.standing.left == pytest.approx(1 - spent(folder))
        and spent(folder) == answer.reply.cost.amount
    )
    assert base64.b64decode(entries(folder, "1")[-1]["released"]) == answer.release.arrow
    assert site.describe("bo").standing.left == 1


def test_an_allowance_buys_45_small_tables_and_then_only_repeats(opened, folder):
    site = opened()
    answers = [ask(site, count(n), str(n)) for n in range(52)]
    assert all(draws.from_arrow(one.release.arrow)[0].sd < 7 and not one.reply.warnings[1:] for one in answers[:45])
    assert 0.99 < spent(folder) <= 1
    refusal = answers[-1].reply
    assert (refusal.status, answers[-1].release) == ("refused", None)
    assert "--precise" in refusal.error.suggestion and "renew" in refusal.error.suggestion
    assert site.check(count(60), "ann", "noisy").error == refusal.error
    assert ask(site, count(0), "again").release == answers[0].release
    assert ask(site, count(60), requester="bo").reply.status == "ok"


def test_a_low_allowance_gives_coarser_noise_until_it_is_renewed(opened, folder):
    site = opened(access={"allowance": 0.005})
    coarser = ask(site)
    assert 10 < draws.from_arrow(coarser.release.arrow)[0].sd < 11 and "coarser" in coarser.reply.warnings[-1]
    assert spent(folder) <= 0.005
    with site.allowances.transaction():
        site.allowances.renew("ann")
    assert draws.from_arrow(ask(opened(access={"allowance": "unlimited"})).release.arrow)[0].sd < 7


def test_a_repeat_is_free_and_the_same_until_the_rules_change(opened, folder):
    first = ask(opened())
    again = ask(opened(access={"allowance": 3}), COUNT | {"title": "In other words"}, "2")
    assert (again.release, again.reply.cost.repeat, spent(folder)) == (first.release, True, first.reply.cost.amount)
    assert not ask(opened(), requester="bo").reply.cost.repeat
    assert not ask(opened(), precision="coarse").reply.cost.repeat
    assert not ask(opened(access={"excluded_concepts": [7]})).reply.cost.repeat


def test_a_refresh_renews_nothing(tmp_path):
    site, source = tmp_path / "north", export(tmp_path / "cdm")
    assert command("site-agent", "init", site, "--name", "north", "--cdm", source).returncode == 0
    with closing(Site(site)) as before:
        first = ask(before).reply.cost.amount
    (source / "cdm_source.csv").write_text("source_release_date,cdm_version\n2024-04-01,5.4\n")
    assert command("site-agent", "refresh", site).returncode == 0
    with closing(Site(site)) as after:
        second = ask(after).reply.cost
    assert not second.repeat and spent(site) == pytest.approx(first + second.amount)


def test_only_trust_public_data_or_approval_gives_an_answer_without_noise(opened, folder):
    site = opened()
    for precision, why in (("precise", "without noise"), (None, "cannot read noise")):
        waiting = ask(site, precision=precision)
        assert (waiting.reply.status, waiting.release) == ("held", None) and why in waiting.reply.error.message
        assert site.check(COUNT, "ann", precision).status == "held"
    rounded = ask(site, precision="precise", approved=True).release
    assert cells.from_arrow(rounded.arrow)[0].persons.low == 41
    assert draws.holds_draws(ask(site, approved=True).release.arrow)
    site = opened(requesters={"cy": {"trusted": True}})
    assert ask(site, requester="cy").release == rounded and spent(folder, "cy") == 0
    assert ask(site, precision="precise", requester="dee").reply.status == "held"


def test_only_a_synthetic_site_has_a_seed_and_approves_at_once(opened, folder):
    configure(folder, policy={"seed": 1})
    with pytest.raises(InvalidInput, match="synthetic"):
        load_config(folder)
    site = opened(policy={"seed": 1, "synthetic": True})
    assert ask(site).release == ask(site, requester="bo").release
    assert ask(site, precision="precise").reply.status == "ok"
    assert ask(opened(access={"review": "before_run"}), precision="precise").reply.status == "held"


def test_a_study_that_stops_in_the_engine_suspends_the_lane_until_the_steward_looks(opened, folder, monkeypatch):
    site = opened()
    earlier = ask(site, count(1))
    with monkeypatch.context() as patch:
        patch.setattr("site_agent.plan.read_tables", lambda *_: duckdb.sql("SELECT CAST('x' AS INT)").fetchall())
        assert ask(site, study_id="stops").reply.error.code == "engine_error"
    refused = ask(site, study_id="next").reply
    assert (refused.error.code, refused.site.standing.suspended) == (
        "suspended",
        True,
    ) and "stops" in refused.error.message
    assert ask(site, count(1)).release == earlier.release and spent(folder) == earlier.reply.cost.amount
    assert ask(site, requester="bo").reply.status == "ok"
    with site.allowances.transaction():
        site.allowances.reinstate("ann")
    assert ask(site).reply.status == "ok"


def test_a_study_past_the_time_limit_suspends_it_too(folder, monkeypatch):
    async def reserve_and_stall(self, spec, requester, study_id, *_):
        allowances = Allowances(folder)
        with allowances.transaction():
            allowances.reserve(requester, study_id, SMALL)
        raise OverLimit("timed_out")

    with Network([local_site(folder)]) as network:
        with monkeypatch.context() as patch:
            patch.setattr("site_agent.jobs.workers.Workers.answer", reserve_and_stall)
            assert "time limit" in network.submit(count_of(), "slow")[0].message
        assert "suspended" in network.submit(count_of(), "next")[0].message


def test_what_is_left_does_not_tell_the_size_of_a_result_that_waits_for_release(opened, folder):
    site = opened(access={"review": "before_run_and_release"})
    worst, waiting = site.check(COUNT, "ann", "noisy").cost.amount, ask(site, approved=True)
    assert (waiting.release, waiting.reply.site.standing.left) == (None, pytest.approx(1 - worst))


def test_an_approval_does_not_outlast_a_withdrawal(folder):
    call, ledger = SubmitStudy(spec=COUNT, request_id="1", precision="precise"), Ledger(folder)
    for code, is_approved in (("crashed", True), ("cancelled", False)):
        admit(ledger, load_config(folder), "agent", "ann", call)
        with ledger.transaction():
            ledger.update(job := ledger.find("ann", "1"), approved=1)
            ledger.end(job, "failed", failure("1", code).model_dump_json())
        admit(ledger, load_config(folder), "agent", "ann", call)
        assert ledger.find("ann", "1").approved == is_approved


def racing(opened, specs, monkeypatch):
    """Each worker has reserved before either pays."""
    both, fetch = threading.Barrier(2, timeout=30), Site._measured
    monkeypatch.setattr(Site, "_measured", lambda *given: (fetch(*given), both.wait())[0])
    with ThreadPoolExecutor() as workers:
        return list(workers.map(ask, [opened(), opened()], specs, "ab"))


def test_two_workers_with_one_study_draw_once(opened, folder, monkeypatch):
    drawn, draw = [], Pricing.draw
    monkeypatch.setattr(Pricing, "draw", lambda *given: drawn.append(1) or draw(*given))
    first, second = racing(opened, [COUNT, COUNT], monkeypatch)
    assert first.release == second.release and drawn == [1]
    assert spent(folder) == first.reply.cost.amount + second.reply.cost.amount <= SMALL


def test_two_workers_share_what_is_left(opened, folder, monkeypatch):
    configure(folder, access={"allowance": 0.03})
    answers = racing(opened, [count(1), count(2)], monkeypatch)
    owed = sum(1 / (2 * draws.from_arrow(one.release.arrow)[0].sd ** 2) for one in answers)
    assert owed < spent(folder) <= 0.03


KILLED = """
import json, os, pathlib, sys
from site_agent.privacy.allowance import Allowances
from site_agent.steward.audit import AuditLog
from site_agent.jobs.admission import admit
from site_agent.steward.ledger import Ledger
from site_agent.steward.notices import failure
from specs.protocol.tools import SubmitStudy
from site_agent.study import Site

folder, spec, steps = pathlib.Path(sys.argv[1]), json.loads(sys.argv[2]), sys.argv[3:]
for step in steps:
    if not (child := os.fork()):
        owner = {"_measured": Site, "keep": Allowances, "write_release": AuditLog}[step]
        setattr(owner, step, lambda *_, **__: os.kill(os.getpid(), 9))
        Site(folder).answer(spec, "ann", "1", False, "noisy")
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 9
    print(Allowances(folder).account("ann").spent, flush=True)
"""


def test_a_kill_9_at_any_step_charges_once_and_a_retry_is_a_repeat(opened, folder):
    steps = ["_measured", "keep", "write_release", "write_release"]
    told = subprocess.check_output([sys.executable, "-c", KILLED, folder, json.dumps(COUNT), *steps], text=True)
    running, drawing, paid, paid_again = map(float, told.split())
    assert running == drawing == 0 < paid == paid_again
    retry = ask(opened())
    assert retry.reply.cost.repeat and spent(folder) == paid
    assert [entry["event"] for entry in entries(folder, "1")] == ["released"]


def test_on_a_full_disk_nothing_leaves_unpaid(folder, monkeypatch):
    """A limit on the size of files rises step by step, so that each of a study's writes fails in its turn."""
    unlimited, released, statuses = resource.RLIM_INFINITY, {}, set()
    with serving(folder) as (agent,):
        monkeypatch.setenv(agent.token_env, agent.token)
        with Network([agent.site]) as network:
            released["warm"] = network.submit(count_of(), "warm")[0].arrow
            for n, room in enumerate(range(0, 60_000, 6000)):
                size = (folder / "allowance.sqlite-wal").stat().st_size
                for worker in agent.workers():
                    worker.rlimit(resource.RLIMIT_FSIZE, (size + room, unlimited))
                study = count_of().model_validate(count(n))
                answers = network.submit(study, f"full-{n}")
                for worker in agent.workers():
                    worker.rlimit(resource.RLIMIT_FSIZE, (unlimited, unlimited))
                answers += network.submit(study, f"full-{n}")
                assert answers[1].status == "ok" and answers[0].arrow in (None, answers[1].arrow)
                released[n] = answers[1].arrow
                statuses.add(answers[0].status)
    assert statuses == {"failed", "ok"}
    owed = sum(1 / (2 * draws.from_arrow(arrow)[0].sd ** 2) for arrow in released.values())
    assert owed < spent(folder, "tester") <= len(released) * SMALL * (1 + 1e-9)
    assert Allowances(folder).account("tester").studies == len(released)
