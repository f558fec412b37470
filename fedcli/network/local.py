"""Reaches a site by starting its command and speaking over stdio."""

import os
import shutil
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import IO, Any, TextIO, cast

import anyio
from mcp import StdioServerParameters, stdio_client

from fedcli.network.failures import SiteFailure
from fedcli.network.sites import LocalSite

_LAST_BYTES = 1200
_LAST_LINES = 4


class LocalRoute:
    def __init__(self, site: LocalSite) -> None:
        self._site = site
        self._stderr: IO[bytes] | None = None

    @asynccontextmanager
    async def open(self) -> AsyncIterator[Any]:
        program, *arguments = self._site.command
        server = StdioServerParameters(
            command=self._find(program), args=arguments, env=dict(os.environ), cwd=self._site.folder
        )
        # asyncio does not wait for a process whose start was cancelled, and later complains of it on stderr.
        with tempfile.TemporaryFile("a+b") as self._stderr, anyio.CancelScope(shield=True) as starting:
            async with stdio_client(server, errlog=cast(TextIO, self._stderr)) as streams:
                starting.shield = False
                yield streams

    def explain(self, error: BaseException) -> SiteFailure:
        if isinstance(error, OSError):
            return SiteFailure(
                "unreachable", f"Its command could not be started: {error.strerror}. Correct it in the sites file."
            )
        said = f" It said: {words}" if (words := self._last_words()) else ""
        return SiteFailure(
            "unreachable",
            f"Its command stopped before it answered. To see why, run it yourself in {self._site.folder}.{said}",
        )

    def _find(self, program: str) -> str:
        if Path(program).name != program:
            found = shutil.which(self._site.folder / program)
        else:
            found = shutil.which(program) or shutil.which(program, path=Path(sys.executable).parent)
        if found is None:
            raise SiteFailure(
                "unreachable",
                f"Its command '{program}' was not found, or is no program. "
                "Install it, or give its path in the sites file.",
            )
        return str(Path(found).absolute())

    def _last_words(self) -> str:
        if self._stderr is None or self._stderr.closed:
            return ""
        self._stderr.seek(max(0, self._stderr.seek(0, os.SEEK_END) - _LAST_BYTES))
        lines = self._stderr.read(_LAST_BYTES).decode(errors="replace").strip().splitlines()
        return " ".join(line.strip() for line in lines[-_LAST_LINES:])
