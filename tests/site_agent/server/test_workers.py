import psutil
import pytest

from site_agent.jobs import workers


@pytest.mark.anyio
async def test_a_worker_is_reused_and_then_retired(north, monkeypatch):
    monkeypatch.setattr(workers, "TASKS_IN_A_LIFE", 2)
    me = psutil.Process()
    others = set(me.children())
    with workers.Workers(north) as pool:
        alive = []
        for _ in range(3):
            assert (await pool.describe()).name == "north"
            alive.append(set(me.children()) - others)
    assert [len(processes) for processes in alive] == [1, 0, 1] and alive[0] != alive[2]
