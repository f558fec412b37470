import shutil

import anyio
import pytest
from mcp import ClientSession

from site_agent.server.tools import build_server
from specs.protocol.tools import CheckStudy, SubmitStudy
from tests.federation import _connected, _WorkersHere
from tests.network import tiny_site


@pytest.fixture(scope="package")
def unused_site(tmp_path_factory):
    return tiny_site(tmp_path_factory.mktemp("steward") / "west", 42, public=False, trusted=False)


@pytest.fixture
def west(unused_site, tmp_path):
    """The folder of a site with 42 diabetics among 100 persons, under the default policy."""
    return shutil.copytree(unused_site, tmp_path / "west")


@pytest.fixture
def send(west):
    """Calls that site as the requester `(local)`, and returns its reply. Without an id, the study is only checked."""

    def send(study, request_id=None, **options):
        arguments = {"spec": study.as_data(), **options} | ({"request_id": request_id} if request_id else {})

        async def call():
            async with _connected(build_server(_WorkersHere(west))) as streams, ClientSession(*streams) as session:
                await session.initialize()
                reply = (
                    await session.call_tool((SubmitStudy if request_id else CheckStudy).tool, arguments)
                ).structured_content
                while reply.get("status") == "running":
                    reply = (await session.call_tool("get_study", {"study_id": request_id})).structured_content
                return reply

        return anyio.run(call)

    return send
