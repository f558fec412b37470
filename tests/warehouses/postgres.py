"""A real PostgreSQL server, on which each test gets a database of its own and a login that can only SELECT."""

import io
import os
import secrets

import pyarrow.csv
import pytest

_TYPES = {"int64": "bigint", "int32": "integer", "double": "numeric", "date32[day]": "date", "string": "text"}


class Server:
    def __init__(self, url):
        self.url, self.made = url, []

    def connect(self, **changed):
        import psycopg

        return psycopg.connect(self.url, autocommit=True, **changed)

    def host(self, tables):
        """The URL of a new database with these Arrow tables, in the schemas `cdm` and `vocab`."""
        name, password = f"fed_{secrets.token_hex(6)}", secrets.token_hex(8)
        with self.connect() as admin:
            admin.execute(f"CREATE ROLE {name} LOGIN PASSWORD '{password}'")
            admin.execute(f"CREATE DATABASE {name}")
            admin.execute(f"REVOKE TEMPORARY ON DATABASE {name} FROM PUBLIC")
            self.made.append(name)
        with self.connect(dbname=name) as owner:
            owner.execute("CREATE SCHEMA cdm; CREATE SCHEMA vocab")
            for table, rows in tables.items():
                _load(owner, f"{'vocab' if table.startswith(('concept', 'vocabulary')) else 'cdm'}.{table}", rows)
            owner.execute(f"GRANT USAGE ON SCHEMA cdm, vocab TO {name}")
            owner.execute(f"GRANT SELECT ON ALL TABLES IN SCHEMA cdm, vocab TO {name}; ANALYZE")
            return f"postgresql://{name}:{password}@{owner.info.host}:{owner.info.port}/{name}"

    def clear(self):
        with self.connect() as admin:
            for name in self.made:
                admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
                admin.execute(f"DROP ROLE {name}")


def _load(owner, table, rows):
    columns = ", ".join(f'"{one.name}" {_TYPES.get(str(one.type), "timestamp")}' for one in rows.schema)
    owner.execute(f"CREATE TABLE {table} ({columns})")
    pyarrow.csv.write_csv(rows, text := io.BytesIO())
    with owner.cursor().copy(f"COPY {table} FROM STDIN (FORMAT csv, HEADER)") as copy:
        copy.write(text.getvalue())


@pytest.fixture(scope="session")
def postgres():
    if not (url := os.environ.get("FED_TEST_POSTGRES")):
        pytest.skip("FED_TEST_POSTGRES does not hold a superuser's URL")
    server = Server(url)
    yield server
    server.clear()
