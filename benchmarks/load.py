"""One agent under load, and `fed` with many slow sites, on loopback. Run: uv run python -m benchmarks.load"""

import os
import random
import socket
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import anyio
import tomlkit
import uvicorn
from mcp.server import Server
from mcp.types import CallToolRequestParams, CallToolResult

from benchmarks.timing import medians, verdict
from fedcli.answers import SiteAnswer
from fedcli.network.fanout import Network
from fedcli.network.sites import RemoteSite
from site_agent.server.tokens import add_token
from site_agent.steward.audit import read_lines, verify
from specs.language.load import dumps
from specs.protocol.messages import StudyReply
from specs.protocol.tools import pack
from tests.commands import fed_json
from tests.network import Agent, count_of, counted, serving, until
from tests.tiny_site import make_site

CLIENTS, STUDIES_EACH, PERSONS, SLOW_SITES = 20, 100, 5000, 50


def planted_site(folder: Path) -> dict[int, int]:
    """Each study has a concept of its own, so a reply sent to the wrong client shows. Returns their true counts."""
    chance = random.Random(1)
    cases = {1000 + n: chance.sample(range(PERSONS), chance.randrange(1, 500)) for n in range(CLIENTS * STUDIES_EACH)}
    records = [(person, concept) for concept, persons in cases.items() for person in persons]
    make_site(
        folder,
        person=[(person, 8532, 1960, 1, 1) for person in range(PERSONS)],
        observation_period=[(person, "2010-01-01", "2020-12-31") for person in range(PERSONS)],
        condition_occurrence=[(n, *record, "2015-06-01") for n, record in enumerate(records)],
        concept=[(concept, f"Illness {concept}", "Condition", "SNOMED", "Disorder", "S", concept) for concept in cases],
    ).close()
    return {concept: len(persons) for concept, persons in cases.items()}


def crowd(agent: Agent, truth: dict[int, int]) -> bool:
    outcomes: list[str] = []
    waits: list[float] = []
    megabytes: list[float] = []

    def client(number: int) -> None:
        variable = f"LOAD_TOKEN_{number}"
        os.environ[variable] = add_token(agent.folder, f"client {number}")
        with Network([RemoteSite(agent.name, agent.url, variable)]) as network:
            for turn, concept in enumerate(list(truth)[number::CLIENTS]):
                started = time.perf_counter()
                (answer,) = network.submit(count_of(concept=concept), f"study-{turn}")  # all clients use these ids
                waits.append(time.perf_counter() - started)
                right = answer.status == "ok" and counted(answer.cells) == (truth[concept],) * 2
                outcomes.append("right" if right else f"wrong ({answer.status}: {answer.message})")
                if number == 0:
                    megabytes.append(sum(one.memory_info().rss for one in (agent.process, *agent.workers())) / 1e6)

    started = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(client, range(CLIENTS)))
    taken, cuts = time.perf_counter() - started, statistics.quantiles(waits, n=100)
    audited = sum(bool(entry and entry.get("released")) for _, _, entry in read_lines(agent.folder))
    fault, fifth = verify(agent.folder).fault, len(megabytes) // 5
    fifths = [statistics.median(megabytes[n * fifth : (n + 1) * fifth]) for n in range(5)]

    print(f"{len(truth):,} studies from {CLIENTS} clients in {taken:.0f} s: {dict(Counter(outcomes))}")
    print(f"wait: median {cuts[49]:.2f} s, 99th percentile {cuts[98]:.2f} s")
    print(f"audit log: {audited:,} releases, chain {fault or 'whole'}")
    print(f"MB of the agent and its workers in each fifth of the run: {', '.join(f'{one:.0f}' for one in fifths)}")
    verdict("memory, last fifth over second", fifths[4] / fifths[1], at_most=1.1)
    return outcomes.count("right") == audited == len(truth) and not fault


@contextmanager
def stand_ins(answer: SiteAnswer) -> Iterator[list[int]]:
    """Ports of one MCP server that waits 1 s and repeats a real site's reply. 50 agents would measure the cores."""

    async def call_tool(_: Any, params: CallToolRequestParams) -> CallToolResult:
        await anyio.sleep(1)
        study_id = (params.arguments or {})["request_id"]
        return pack(StudyReply(study_id=study_id, status="ok", site=answer.description), answer.arrow)

    mcp = Server("stand-in", on_call_tool=call_tool, get_tool_input_schema=lambda _: None)
    app = mcp.streamable_http_app(json_response=True, stateless_http=True)
    server = uvicorn.Server(uvicorn.Config(app, log_config=None))
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(SLOW_SITES)]
    for listener in listeners:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    thread = threading.Thread(target=server.run, args=(listeners,))
    thread.start()
    try:
        until(lambda: server.started)
        yield [listener.getsockname()[1] for listener in listeners]
    finally:
        server.should_exit = True
        thread.join()


def fan_out(agent: Agent, folder: Path, concept: int) -> None:
    os.environ.update(agent.env, FED_HOME=str(folder / "home"))
    study, spec = count_of(concept=concept), folder / "count.yaml"
    spec.write_text(dumps(study))
    with Network([agent.site]) as network:
        (answer,) = network.submit(study, "sample")

    def run_at(ports: list[int]) -> Callable[[], object]:
        path = folder / f"{len(ports)}.toml"
        sites = {f"site{port}": {"url": f"http://127.0.0.1:{port}/mcp", "token_env": agent.token_env} for port in ports}
        path.write_text(tomlkit.dumps({"sites": sites}))
        return lambda: fed_json("run", spec, "--sites", path)  # which fails unless every site answered

    with stand_ins(answer) as ports:
        one, many = medians(run_at(ports[:1]), run_at(ports), rounds=5)
    print(f"fed run, with stand-in sites that take 1 s: {one:.2f} s for one, {many:.2f} s for {SLOW_SITES}")
    verdict(f"{SLOW_SITES} sites over one", many / one, at_most=1.5)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        truth = planted_site(Path(scratch))
        with serving(Path(scratch) / "site") as (agent,):
            all_right = crowd(agent, truth)
            fan_out(agent, Path(scratch), next(iter(truth)))
    sys.exit(not all_right)


if __name__ == "__main__":
    main()
