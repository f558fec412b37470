"""The profile of a live warehouse, on disk, so that it stays as it is while the rows beneath it change."""

from site_agent.database import Database


class KeptFacts(Database):
    """Each fact is JSON text, under a name and an *edition*: the import and the declared release that it is of."""

    file, synchronous = "profile.sqlite", "FULL"
    versions = ("CREATE TABLE facts (edition TEXT, name TEXT, fact TEXT NOT NULL, PRIMARY KEY (name, edition));",)
    if_damaged = "stop the agents and delete it"

    def get(self, edition: str | None, name: str) -> str | None:
        """Without an edition, of the latest."""
        query = "SELECT fact FROM facts WHERE name = ? AND edition = COALESCE(?, edition) ORDER BY rowid DESC LIMIT 1"
        return next((fact for (fact,) in self._read(query, name, edition)), None)

    def keep(self, edition: str, name: str, fact: str, replacing: str | None = None) -> str:
        """Returns the fact that holds, which is another worker's if that was first."""
        with self.transaction():
            if (kept := self.get(edition, name)) not in (None, replacing):
                return str(kept)
            self._database.execute("INSERT OR REPLACE INTO facts VALUES (?, ?, ?)", (edition, name, fact))
        return fact

    def forget(self) -> None:
        if self.path.exists():
            with self.transaction():
                self._database.execute("DELETE FROM facts")
