"""The site as it is on disk: opened again when its settings have changed or its store was replaced."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from site_agent.warehouse import STORE_FILE

if TYPE_CHECKING:
    from site_agent.study import Site


class CurrentSite:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._site: Site | None = None
        self._store: tuple[int, int] | None = None

    def abandon(self) -> None:
        if site := self._site:
            with suppress(Exception):  # it may just have been closed
                site.abandon()

    def close(self) -> None:
        if self._site:
            self._site.close()
            self._site = None

    def get(self) -> "Site":
        from site_agent.config import load_config

        config = load_config(self._folder)  # a wrong folder is refused before the slow imports
        from site_agent.study import Site

        store = None
        with suppress(OSError):  # opening it says what is wrong
            facts = (self._folder / STORE_FILE).stat()
            store = facts.st_ino, facts.st_mtime_ns
        if self._site and (config, store) != (self._site.config, self._store):
            self.close()  # while it is open, the engine gives the old store for the same path
        if not self._site:
            self._site, self._store = Site(self._folder), store
        return self._site
