import pytest

from tests.warehouses.ward import SCHEMA, Ward


@pytest.fixture
def ward(postgres):
    url = postgres.host({})
    ward = Ward(postgres, url, url.rpartition("/")[2])
    ward.run(f"{SCHEMA} GRANT SELECT ON ALL TABLES IN SCHEMA cdm, vocab TO {ward.login}")
    return ward
